"""Making users' text safe to print, and joining it into phrases."""

import re
from collections.abc import Iterable

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff\ud800-\udfff]")


def printable(text: str) -> str:
    """Characters that print nothing, or reorder their neighbours, become visible escapes."""
    return _UNPRINTABLE.sub(lambda found: found.group().encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def listed(names: Iterable[str], most: int = 4) -> str:
    """Such as "a, b and c", or "a, b, c and 5 others". A name that repeats is given once."""
    kept = list(dict.fromkeys(names))
    if len(kept) > most:
        kept = [*kept[: most - 1], f"{len(kept) - most + 1} others"]
    return "".join(kept) if len(kept) < 2 else f"{', '.join(kept[:-1])} and {kept[-1]}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
