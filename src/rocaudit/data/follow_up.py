"""Follow-up times, and how each one ended."""

import numpy as np

from rocaudit import limits
from rocaudit.array_types import Bools, Floats
from rocaudit.data.cells import MISSING, class_key
from rocaudit.data.classes import class_keys, named_class
from rocaudit.data.sample import NO_RESULT, Factor, Sample
from rocaudit.data.table import Table
from rocaudit.data.units import read_amounts
from rocaudit.errors import InputError, quoted
from rocaudit.plan.data import Data
from rocaudit.plan.time_to_event import status_codes
from rocaudit.stats.survival.follow_up import CENSORED, EVENT

_UNKNOWN = -2


def read_status(table: Table, data: Data, present: Bools | None) -> tuple[Factor, Bools]:
    """The status, and the rows in which it is one of `data.unknown`.

    Its codes are those of `stats.survival.follow_up`, and each level is the first label that the plan gives it.
    """
    cells, kinds = table.categories[data.label], status_codes(data)
    used = cells.used(present)
    keys = dict(zip(used, class_keys(cells.texts.gather(used)), strict=True))
    found = set(keys.values()) - MISSING
    meaning = dict.fromkeys(MISSING, NO_RESULT)
    for kind, names in (*enumerate(kinds), (_UNKNOWN, data.unknown)):
        for key in (named_class(name, found) or class_key(name) for name in names):
            if meaning.get(key, NO_RESULT) not in (kind, NO_RESULT):
                raise InputError(f"The plan gives the label {quoted([key])} two meanings.", "Give each its own labels.")
            meaning[key] = kind
    competing = f", a competing event ({quoted(kinds[2])})" if kinds[2] else ""
    table.refuse_any(
        np.isin(cells.codes, [code for code, key in keys.items() if key not in meaning]),
        data.label,
        f"is not the event ({quoted(kinds[EVENT])}){competing} or censoring ({quoted(kinds[CENSORED])})",
        "Say what it means with positive, censored, competing or unknown under [data].",
    )
    codes = cells.recoded({code: meaning[key] for code, key in keys.items()}, NO_RESULT)
    return Factor(tuple(names[0] for names in kinds if names), np.maximum(codes, NO_RESULT)), codes == _UNKNOWN


def read_times(table: Table, column: str, horizon: float | None, needed: Bools | None) -> Floats:
    """In double precision. A time that is the horizon at the column's own precision stays equal to it."""
    given = table.numbers[column].values
    times = read_amounts(table, column, "follow-up time", needed)
    with np.errstate(over="ignore"):
        return np.where(given == horizon, horizon or 0, times)


def check_horizon(sample: Sample, data: Data) -> None:
    """Refuse a horizon that leaves no event, or too few rows to stand for all that are free of one."""
    assert data.time
    assert data.horizon
    time, design, horizon = sample.numbers[data.time], sample.design, data.horizon
    if design.count is not None and design.observations() > limits.FOLLOWED_ROWS:
        raise InputError(
            f"The table stands for {design.observations():,} rows, and with a time to event the limit for counted "
            f"rows is {limits.FOLLOWED_ROWS:,}.",
            "Use a simple random sample of them.",
        )
    unit = f"Check that the horizon is in the unit of {quoted([data.time])}, which runs to {time.max():g}"
    beyond, least = design.observations(time > horizon), limits.BEYOND_HORIZON
    if beyond < least:
        stopped = design.observations((time == horizon) & (sample.label.codes == CENSORED))
        advice = f"{unit}, or choose an earlier one."
        if beyond + stopped >= least:
            advice = (
                f"Follow-up stops exactly there in {stopped:,} rows. If they were free of the event through that "
                f"time, give them a later one, or set the horizon just below {horizon:g}."
            )
        raise InputError(
            f"Too few rows are followed beyond the horizon of {horizon:g}: {beyond:,}, where {least} are needed.",
            advice,
        )
    if not ((sample.label.codes == EVENT) & (time <= horizon)).any():
        raise InputError(
            f"No row has the event, {quoted([sample.label.levels[EVENT]])}, by the horizon of {horizon:g}.",
            f"{unit}, and that positive names the event.",
        )
