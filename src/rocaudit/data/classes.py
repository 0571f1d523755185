"""Which of two classes is the positive one. It is named or follows from a convention, and is never guessed."""

from collections.abc import Collection, Iterable, Mapping

from rocaudit.data.cells import class_key, natural_order, tidy
from rocaudit.errors import InputError, quoted

# Each as (negative, positive).
CONVENTIONS = (("0", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"))
MEANS_POSITIVE = {word: bool(side) for pair in CONVENTIONS for side, word in enumerate(pair)}
PARTNER = {word: pair[1 - side] for pair in CONVENTIONS for side, word in enumerate(pair)}


def class_keys(texts: Iterable[str]) -> list[str]:
    """Each text's class. A spreadsheet shows one value as 1 or TRUE, so these agree where they are mixed."""
    keys = [class_key(text) for text in texts]
    digits = dict(zip(CONVENTIONS[1], CONVENTIONS[0], strict=True))
    if set(keys) & set(digits.values()) and all(key in PARTNER for key in keys if key.isdigit()):
        return [digits.get(key, key) for key in keys]
    return keys


def spellings(keys: Iterable[str], texts: Iterable[str]) -> dict[str, str]:
    """One spelling per class, whatever the order of the rows: the shortest, then the first in code order."""
    ranked = sorted(zip(keys, map(tidy, texts), strict=True), key=lambda pair: (len(pair[1]), pair[1]), reverse=True)
    return dict(ranked)


def listed(classes: Mapping[str, str]) -> str:
    return quoted(sorted(classes.values(), key=natural_order))


def is_conventional(keys: Collection[str]) -> bool:
    return any(set(keys) <= set(pair) for pair in CONVENTIONS)


def named_class(name: str, keys: Collection[str]) -> str | None:
    """The class that a name stands for. `positive = true` also names the 1 of 0/1."""
    key = tidy(name) if tidy(name) in keys else class_key(name)
    if key in keys:
        return key
    if key in MEANS_POSITIVE and is_conventional(keys):
        return next((other for other in keys if MEANS_POSITIVE[other] == MEANS_POSITIVE[key]), None)
    return None


def negative_and_positive(classes: Mapping[str, str], positive: str | None, column: str) -> tuple[str, str]:
    """Put two classes, given as spellings by key, in order."""
    if positive is None and not is_conventional(classes):
        raise InputError(
            f"The positive class cannot be inferred from {column}, which holds {listed(classes)}.",
            "Name it with positive (--positive on the command line).",
        )
    chosen = named_class("1" if positive is None else positive, classes)
    if chosen is None:
        raise InputError(
            f"The positive class {quoted([positive])} is not in {column}, which holds {listed(classes)}.",
            "Name one of these.",
        )
    return next(key for key in classes if key != chosen), chosen


def one_class_only(column: str, name: str, among: str = "") -> InputError:
    return InputError(
        f"{column} holds one class only{among}, {quoted([name])}.",
        "Scores are judged on how they separate classes: include rows of each class.",
    )
