"""Validation reports for classifiers: labels and scores in, a traceable document out."""

from importlib import import_module
from typing import TYPE_CHECKING

from rocaudit.errors import InputError

if TYPE_CHECKING:
    from rocaudit.functions import auc, compare
    from rocaudit.model.estimate import Estimate
    from rocaudit.validation import Validation, validate

__version__ = "0.2.0.dev0"
__all__ = ["Estimate", "InputError", "Validation", "auc", "compare", "validate"]

# Imported on first use, so that `rocaudit --help` does not wait for NumPy.
_HOMES = {
    "Estimate": "model.estimate",
    "auc": "functions",
    "compare": "functions",
    "Validation": "validation",
    "validate": "validation",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'rocaudit' has no attribute {name!r}")
    return getattr(import_module(f"rocaudit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
