"""Traffic lights. They are the bank's own rule, so they are stated as facts and not as warnings."""

from collections.abc import Iterable

from rocaudit.analysis.credit.portfolio import latest_first
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.estimate import Estimate, Light

_BY_VALUE = ("psi", "score_psi")
_BY_P_VALUE = ("default_rate", "grade_chi_square", "auc_change", "herfindahl", "migration_reversals")


def light(estimate: Estimate, study: Study) -> Light | None:
    """The colour that the plan's limits give an estimate, if any."""
    limits = study.plan.credit.traffic_lights
    if not (limits and estimate.primary):
        return None
    if estimate.metric in _BY_VALUE and limits.psi and estimate.value is not None:
        return limits.psi.light(estimate.value)
    if estimate.metric in _BY_P_VALUE and limits.p_value and estimate.p_value is not None:
        colour = limits.p_value.light(estimate.p_value)
        # A test that cannot fail earns no green light.
        return None if colour == "green" and estimate.has_note("cannot_reject") else colour
    return None


def add_with_lights(study: Study, store: Store, estimates: Iterable[Estimate]) -> None:
    """Store all of an analysis's estimates that may have a light, and name the red ones in one finding."""
    kept = store.add(estimate.with_(light=light(estimate, study)) for estimate in latest_first(estimates, study))
    if red := [estimate for estimate in kept if estimate.light == "red"]:
        store.conclude("red_light", *red)
