"""The plan: its schema, and building one from a file and flags."""

from rocaudit.plan.models import Model
from rocaudit.plan.schema import Criterion, Plan

__all__ = ["Criterion", "Model", "Plan"]
