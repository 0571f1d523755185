"""What a check can find, and naming the places where two records differ."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import rocaudit
from rocaudit.errors import quoted
from rocaudit.record.manifest import installed

# "undecided": this installation can tell neither way. "limit": something that the checks do not prove.
Outcome = Literal["passed", "mismatch", "undecided", "limit"]

# Processors and maths libraries differ in the last digits of exp and log.
TOLERANCE = 1e-9
_ABOUT_ZERO = 1e-12
_MOST_NAMED = 8


@dataclass(frozen=True)
class Check:
    outcome: Outcome
    text: str
    details: tuple[str, ...] = ()
    # For a command that must tell this finding from the others.
    code: str = ""


def first_few(details: Iterable[str]) -> tuple[str, ...]:
    remaining = iter(details)
    named = tuple(islice(remaining, _MOST_NAMED))
    more = sum(1 for _ in remaining)
    return (*named, f"and {more:,} more") if more else named


def other_versions(recorded: Mapping[str, str], names: Sequence[str]) -> str:
    """Those of the packages whose installed version is not the recorded one, in words."""
    here = installed(name for name in names if name in recorded)
    return ", ".join(f"{name} {recorded[name]} (here {here[name]})" for name in here if here[name] != recorded[name])


def release_number(version: str) -> tuple[int, ...]:
    """0.2.0.dev0 counts as 0.2.0."""
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def later_release(recorded: Mapping[str, str]) -> str:
    """In words, the recorded rocaudit if it is later than this one, which cannot know what it changed."""
    is_later = release_number(recorded.get("rocaudit", "")) > release_number(rocaudit.__version__)
    return other_versions(recorded, ["rocaudit"]) if is_later else ""


def differing(text: str, details: Iterable[str], versions: str) -> Check:
    """A difference is a mismatch, unless other software could account for it."""
    if not versions:
        return Check("mismatch", text, first_few(details))
    advice = f"The folder records {versions}, which may be the cause. Install what it records to decide."
    return Check("undecided", f"{text} {advice}", first_few(details))


def differences(stored: Any, fresh: Any, place: str = "") -> Iterator[str]:
    """Between two trees of plain data."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in stored | fresh:
            below = f"{place}.{key}".lstrip(".")
            if key in stored and key in fresh:
                yield from differences(stored[key], fresh[key], below)
            else:
                yield f"{below}: {'stored, but not expected' if key in stored else 'not stored'}"
    elif isinstance(stored, list | tuple) and isinstance(fresh, list | tuple):
        if len(stored) != len(fresh):
            yield f"{place}: {len(stored):,} entries stored, {len(fresh):,} expected"
        else:
            for position, pair in enumerate(zip(stored, fresh, strict=True), 1):
                yield from differences(*pair, f"{place}[{position}]")
    elif stored != fresh and not _close(stored, fresh, place):
        yield f"{place}: stored {_shown(stored, fresh)}, expected {_shown(fresh, stored)}"


def _close(stored: Any, fresh: Any, place: str) -> bool:
    if not (isinstance(stored, float) and isinstance(fresh, float)):
        return False
    about_zero = 0 if place.endswith(("p_value", "p_adjusted")) else _ABOUT_ZERO
    return math.isclose(stored, fresh, rel_tol=TOLERANCE, abs_tol=about_zero)


def _shown(value: Any, other: Any) -> str:
    if not isinstance(value, str):
        return "nothing" if value is None else str(value)[:70]
    start = max(first_difference(value, str(other)) - 30, 0)
    return quoted([f"...{value[start:]}" if start else value])


def first_difference(a: str, b: str) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
