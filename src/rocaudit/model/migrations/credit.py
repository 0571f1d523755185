"""What format 1 kept in the credit sections' details, as estimates, lights and curves."""

from typing import Any

from rocaudit.model.curve import Curve
from rocaudit.model.estimate import Estimate
from rocaudit.model.migrations.keys import Keys


def credit_facts(stored: dict[str, Any], keys: Keys) -> tuple[list[Estimate], list[Curve]]:
    """All the stored estimates, in their order and with their lights, then the added ones; and the curves."""
    return [keys.estimate(estimate) for estimate in stored["estimates"]], []
