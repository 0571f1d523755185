"""What the layout, page one and the templates need for a time to event."""

from typing import Any

from rocaudit.model.keys import At, planned
from rocaudit.model.results import Results
from rocaudit.plan import Model
from rocaudit.plan.time_to_event import status_codes
from rocaudit.report import numbers
from rocaudit.report.wording.horizon import event_text, horizon_text, time_unit

LEADING = ("discrimination", "incidence", "calibration", "classification", "comparison", "decision_curve", "subgroups")
TITLES = {"rows": "Data and follow-up", "classification": "Results at the thresholds", "checklist": "TRIPOD+AI"}


def leading_measures(results: Results, model: Model, decided_at: At) -> dict[str, At]:
    """Page one's measures, and where each is read."""
    concordance = "c_wolbers" if results.plan.data.competing else "c_uno"
    wanted: dict[str, At] = dict.fromkeys(("auc", concordance, "observed_over_expected", "calibration_slope"), ())
    if model.threshold:
        wanted |= dict.fromkeys(("sensitivity", "specificity"), planned(model)[0])
    return wanted | {"net_benefit": decided_at}


def outcome_text(results: Results) -> str:
    """The end of page one's sentence on the data."""
    events, censored = (results.index.get(metric).value or 0 for metric in ("events", "censored"))
    competing = results.index.find("competing_events")
    others = f", {numbers.count(competing.value or 0)} with a competing event" if competing else ""
    had = f"{numbers.count(events)} with {event_text(results.plan)} by {horizon_text(results.plan)}"
    return f"{had}{others} and {numbers.count(censored)} censored by then"


def states_at_horizon(results: Results) -> list[str]:
    """The lines of the flow diagram's last box."""
    states = {
        "events": "Event",
        "competing_events": "Competing",
        "censored": "Censored",
        "followed_beyond": "Event-free",
    }
    found = ((name, results.index.find(metric)) for metric, name in states.items())
    return [f"{name}: {numbers.count(size.value or 0)}" for name, size in found if size]


def variables(results: Results) -> dict[str, Any]:
    """For templates. A section's `survival_` template, if it has one, stands in for its usual one."""
    plan = results.plan
    if not plan.data.time:
        return {"templates_of": lambda name: [f"{name}.html.j2"]}
    return {
        "templates_of": lambda name: [f"survival_{name}.html.j2", f"{name}.html.j2"],
        "horizon": horizon_text(plan),
        "event": event_text(plan),
        "time_unit": time_unit(plan),
        "status_codes": status_codes(plan.data),
    }
