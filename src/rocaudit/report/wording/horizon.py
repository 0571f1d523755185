"""What the report calls the horizon and the event."""

import re

from rocaudit.model.catalogue import in_text
from rocaudit.plan import Plan
from rocaudit.plan.time_to_event import status_codes
from rocaudit.report import numbers
from rocaudit.report.wording.names import Names, name_given_to


def time_unit(plan: Plan) -> str:
    """In the plural, if the author gave one or the column's name holds just one."""
    named = set(re.findall("hour|day|week|month|year", (plan.data.time or "").casefold()))
    return plan.report.time_unit or (f"{named.pop()}s" if len(named) == 1 else "")


def horizon_text(plan: Plan) -> str:
    """As in "5 years", or "time 5" where the unit is unknown."""
    horizon, unit = plan.data.horizon or 0, time_unit(plan)
    if not unit:
        return f"time {numbers.exact(horizon)}"
    return f"{numbers.exact(horizon)}{numbers.NO_BREAK}{unit.removesuffix('s') if horizon == 1 else unit}"


def event_text(plan: Plan) -> str:
    name = name_given_to(status_codes(plan.data)[1][0], plan.report.class_names)
    return in_text(name) if name else "the event"


def with_event(plan: Plan, names: Names, size: float | None = None) -> str:
    """As in "12 patients with recurrence by 5 years"."""
    return f"{names.rows if size is None else names.counted(size)} with {event_text(plan)} by {horizon_text(plan)}"
