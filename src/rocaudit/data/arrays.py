"""Labels and scores given as arrays. This is a hot path: plain NumPy input needs nothing but NumPy."""

from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rocaudit.array_types import Bools, Floats
from rocaudit.data.cells import MISSING, class_key, folded, text_of
from rocaudit.data.classes import class_keys, listed, negative_and_positive, one_class_only, spellings
from rocaudit.errors import InputError, quoted

_ONE_CELL = (str, bytes, type(np.ma.masked))


def read_arrays(
    y_true: ArrayLike, scores: Mapping[str, ArrayLike], positive: object = None
) -> tuple[Bools, list[Floats]]:
    """Which rows are positive, and each score as floats. The results may be the caller's own arrays."""
    given = {"y_true": y_true, **scores}
    check_same_index(given)
    arrays = {name: as_array(name, values) for name, values in given.items()}
    check_same_length({name: len(array) for name, array in arrays.items()})
    if not len(arrays["y_true"]):
        raise InputError("y_true has no rows.", "Give a label and a score for each observation.")
    is_positive = _labels(arrays["y_true"], None if positive is None else text_of(positive))
    return is_positive, [_scores(name, arrays[name]) for name in scores]


def check_same_index(columns: Mapping[str, Any]) -> None:
    """pandas pairs rows by index and NumPy by position, so Series are accepted only where the two agree."""
    indexed = [(name, values.index) for name, values in columns.items() if hasattr(values, "iloc")]
    for name, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise InputError(
                f"{indexed[0][0]} and {name} are pandas Series with different indexes, so their rows may not match.",
                "Align them with reindex, or pass .to_numpy() of each to pair them by position.",
            )


def check_same_length(lengths: Mapping[str, int]) -> None:
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The lengths differ: {found}.", "Give one value per observation in each.")


def as_array(name: str, values: Any) -> NDArray[Any]:
    """One dimension, with whatever was masked or null as NaN or None."""
    if hasattr(type(values), "detach"):
        # A torch tensor. NumPy takes none that has gradients or is on a GPU, and it has no bfloat16.
        values = values.detach().cpu()
        values = values.float() if str(values.dtype) == "torch.bfloat16" else values
    kinds = set(map(type, values)) if isinstance(values, list | tuple) else set()
    if not (kinds <= {int, float} or (len(kinds) == 1 and isinstance(values[0], Number | np.bool_))):
        # Left to itself, NumPy would turn the numbers among text into text, and True among numbers into 1.
        array = np.fromiter(values, object, len(values))
        nested = any(issubclass(kind, Iterable) for kind in kinds if not issubclass(kind, _ONE_CELL))
        shape = (len(values), "...") if nested else array.shape
    else:
        # Arrow's dictionary arrays lose their nulls on the way to NumPy.
        has_nulls = isinstance(getattr(values, "null_count", None), int) and values.null_count
        array = np.asarray(values.to_pylist() if has_nulls and hasattr(values, "to_pylist") else values)
        shape = array.shape
    if len(shape) != 1:
        found = f"has the shape ({', '.join(map(str, shape))})" if shape else f"is a {type(values).__name__}"
        raise InputError(
            f"{name} must have one dimension, but it {found}.",
            "Pass one column, such as predict_proba(X)[:, 1].",
        )
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        array = array.astype(array.dtype if array.dtype.kind == "f" else object)
        array[values.mask] = None
    return array


def _labels(labels: NDArray[Any], positive: str | None) -> Bools:
    if labels.dtype.kind in "biuf":
        ones = labels if labels.dtype.kind == "b" else labels == 1
        count = np.count_nonzero(ones)
        if 0 < count < len(labels) and (ones is labels or count + np.count_nonzero(labels == 0) == len(labels)):
            _, chosen = negative_and_positive({"0": "0", "1": "1"}, positive, "y_true")
            return ones if chosen == "1" else ~ones
        distinct, codes = np.unique(labels, return_inverse=True)
        texts = [text_of(value) for value in distinct]
    else:
        seen: dict[str, int] = {}
        cells = (value if isinstance(value, str) else text_of(value) for value in labels.tolist())
        codes = np.fromiter((seen.setdefault(cell, len(seen)) for cell in cells), np.intp, len(labels))
        texts = list(seen)

    keys = class_keys(texts)
    absent = MISSING - {class_key(positive)} if positive else MISSING
    _refuse_missing("y_true", np.array([key in absent for key in keys])[codes])
    classes = spellings(keys, texts)
    if len(classes) == 1:
        raise one_class_only("y_true", classes[keys[0]])
    if len(classes) > 2:
        raise InputError(
            f"y_true holds {len(classes):,} classes, {listed(classes)}, where two are needed.",
            "Check that the labels come first and the scores second; rocaudit.validate takes more classes.",
        )
    _, chosen = negative_and_positive(classes, positive, "y_true")
    return np.array([key == chosen for key in keys])[codes]


def _scores(name: str, scores: NDArray[Any]) -> Floats:
    if scores.dtype.kind not in "biuf":
        cells = scores.tolist() if scores.dtype.kind in "OUST" else scores.astype(str)
        scores = np.array([_score(name, value) for value in cells])
    if scores.dtype not in (np.float32, np.float64):
        scores = scores.astype(np.float32 if scores.dtype == np.float16 else np.float64)
    # A minimum is NaN if any value is, and takes no temporary array.
    if np.isnan(scores.min()):
        _refuse_missing(name, np.isnan(scores))
    return scores


def _score(name: str, value: Any) -> float:
    if isinstance(value, Number | np.bool_) and not isinstance(value, complex):
        return float(value)  # type: ignore[arg-type]
    if folded(text_of(value)) in MISSING:
        return np.nan
    raise InputError(
        f"{name} holds {quoted([value])}, which is {type(value).__name__} and not a number.",
        "Convert it to numbers, or use rocaudit.validate, which reads numbers from text.",
    )


def _refuse_missing(name: str, missing: Bools) -> None:
    if count := int(np.count_nonzero(missing)):
        raise InputError(
            f"{name} has {count:,} missing value{'s' * (count != 1)} in {len(missing):,} rows, "
            f"the first at position {missing.argmax()}.",
            "Drop those rows from every array, or use rocaudit.validate, which excludes and reports them.",
        )
