"""Traffic lights, for every analysis. They are the bank's own rule, so they are facts and not warnings."""

from collections.abc import Sequence

from rocaudit.errors import InputError
from rocaudit.model.estimate import Estimate, Light
from rocaudit.plan import Plan

_BY_P_VALUE = ("default_rate", "grade_chi_square", "auc_change", "herfindahl", "migration_reversals")
# A test that cannot fail earns no green light, and one that fails without a default, or on few periods, no other.
_NO_GREEN, _NO_LIGHT = "cannot_reject", ("rejects_without_defaults", "normal_few_periods")


def light(estimate: Estimate, plan: Plan) -> Light | None:
    """The colour that the plan's limits give an estimate, if any. Limits on its value go before those on p-values."""
    limits = plan.credit.traffic_lights
    if limits is None:
        return None
    if own := limits.on_value(estimate):
        return None if estimate.value is None else own.light(estimate.value)
    if not limits.p_value or estimate.p_value is None or not _is_lit_test(estimate, plan):
        return None
    colour = limits.p_value.light(estimate.p_value)
    withheld = (colour == "green" and estimate.has_note(_NO_GREEN)) or any(map(estimate.has_note, _NO_LIGHT))
    return None if withheld else colour


def _is_lit_test(estimate: Estimate, plan: Plan) -> bool:
    """With an asset correlation, the tests of PDs that take defaults as independent get no light."""
    if estimate.method in ("vasicek", "normal"):
        return estimate.metric == "default_rate"
    if plan.credit.asset_correlation is not None and estimate.metric in ("default_rate", "grade_chi_square"):
        return False
    return estimate.primary and estimate.metric in _BY_P_VALUE


def check_limits_apply(plan: Plan, estimates: Sequence[Estimate]) -> None:
    """Limits that select no estimate would leave a committee thinking that all is well."""
    limits = plan.credit.traffic_lights
    if limits is None:
        return
    held = {estimate.metric for estimate in estimates if limits.on_value(estimate)}
    for metric in sorted(limits.by_metric.keys() - held):
        raise InputError(
            f"credit.traffic_lights.{metric} selects no estimate of this analysis.",
            "Check its metric, model and at against estimates.csv. A result at a threshold needs a pre-specified one.",
        )
