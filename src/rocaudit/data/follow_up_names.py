"""Recognising a column of follow-up times, in a table whose plan does not name one."""

import re
from collections.abc import Mapping

import polars as pl

from rocaudit.data.cells import letters
from rocaudit.data.texts import is_missing

_UNIT = "(times?|duration|hours|days?|weeks?|months?|years?|yrs?|mos?)"
_SPAN = f"{_UNIT}((in)?{_UNIT})?"
_EVENT = "(event|death|dead|died|recur(rence)?|relapse|progression|fail(ure)?|cens(or(ed|ing)?)?)"
_FOLLOW_UP = f"(fu|fup|follow(up)?|lastfollowup|surv(ival)?|overallsurvival|os|pfs|dfs|rfs|efs|dss|{_EVENT})"
# These say what they are, as `futime`, `os_months` and `days_to_death` do.
_EXPLICIT = re.compile(f"{_FOLLOW_UP}{_SPAN}|{_SPAN}(to|of|until)?{_FOLLOW_UP}({_UNIT})?|tte|followup")
# These may be a loan's term or the hour of a payment, so they count only beside a label that sounds like a status.
_PLAIN = re.compile(f"{_SPAN}|[sfrdt]time|obs(ervation)?time|t|t?stop|tenure|os|pfs|dfs|rfs")
_STATUS = re.compile(f".*{_EVENT}.*|({_FOLLOW_UP}|vital|f)?stat(us)?|delta|churn(ed)?")
_ANY_OUTCOME = ("outcome", "label", "y")
_FEWEST_TIMES = 5


def may_name_follow_up(name: str) -> bool:
    return bool(_EXPLICIT.fullmatch(letters(name)) or _PLAIN.fullmatch(letters(name)))


def names_a_status(name: str) -> bool:
    return bool(_STATUS.fullmatch(letters(name))) and not may_name_follow_up(name)


def follow_up_columns(columns: Mapping[str, pl.Series], label: str) -> tuple[str, ...]:
    """Those that, beside this label, have the name and the values of follow-up times."""
    plain_counts = names_a_status(label) or letters(label) in _ANY_OUTCOME
    named = (name for name in columns if (may_name_follow_up if plain_counts else _is_explicit)(name))
    return tuple(name for name in named if _holds_times(columns[name]))


def _is_explicit(name: str) -> bool:
    return bool(_EXPLICIT.fullmatch(letters(name)))


def _holds_times(cells: pl.Series) -> bool:
    """Varied numbers, of which some are near 0 as calendar years and timestamps are not."""
    given = cells.filter(~is_missing(cells)).str.replace(",", ".").cast(pl.Float64, strict=False)
    times = given.drop_nulls().to_numpy()
    return given.n_unique() >= _FEWEST_TIMES and len(times) > 0.9 * len(given) and abs(times.min()) < times.max() / 2
