"""The lines and histograms that figures draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rocaudit.model.keys import Subset
from rocaudit.model.messages import Note

# A histogram ("scores", "probabilities") has one more x than y: the edges of its bins.
Kind = Literal[
    "roc",
    "roc_band",
    "precision_recall",
    "scores",
    "calibration",
    "probabilities",
    "net_benefit",
    "treat_all",
    "cap",
    "incidence",
]


@dataclass(frozen=True)
class Curve:
    kind: Kind
    model: str = ""
    subset: Subset = ()
    x: tuple[float, ...] = ()
    y: tuple[float, ...] = ()
    # The pointwise band, if there is one.
    lower: tuple[float, ...] = ()
    upper: tuple[float, ...] = ()
    notes: tuple[Note, ...] = ()
    endpoint: str = ""


def coordinates(values: Iterable[Any], decimals: int | None = 5) -> tuple[float, ...]:
    """As plain floats, with no more digits than a drawing can show."""
    array = np.asarray(values, dtype=np.float64)
    return tuple((array if decimals is None else array.round(decimals)).tolist())
