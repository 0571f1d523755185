"""Validation reports for classifiers: labels and scores in, a traceable document out."""

from importlib import import_module
from typing import TYPE_CHECKING

from rocaudit.errors import InputError

if TYPE_CHECKING:
    from rocaudit.api.functions import auc, compare
    from rocaudit.api.validation import Validation, validate
    from rocaudit.report.flat import FlatEstimate as Estimate

__version__ = "0.2.0.dev0"
__all__ = ["Estimate", "InputError", "Validation", "auc", "compare", "validate"]

# Imported on first use, so that `rocaudit --help` does not wait for NumPy.
_HOMES = {
    "Estimate": ("report.flat", "FlatEstimate"),
    "auc": ("api.functions", "auc"),
    "compare": ("api.functions", "compare"),
    "Validation": ("api.validation", "Validation"),
    "validate": ("api.validation", "validate"),
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'rocaudit' has no attribute {name!r}")
    module, attribute = _HOMES[name]
    return getattr(import_module(f"rocaudit.{module}"), attribute)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
