"""Traffic lights. They are the bank's own rule, so page one states them as facts and not as warnings."""

from collections import defaultdict

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.plan.credit import TrafficLights
from rocaudit.sections.credit import portfolio
from rocaudit.sections.section import Part
from rocaudit.study import Study

_BY_VALUE = ("psi", "score_psi")
_BY_P_VALUE = ("default_rate", "grade_chi_square", "auc_change", "herfindahl", "migration_reversals")


def light(estimate: Estimate, study: Study) -> str:
    """The colour that the plan's limits give an estimate, or else nothing."""
    limits = study.plan.credit.traffic_lights or TrafficLights()
    if estimate.primary and estimate.metric in _BY_VALUE and limits.psi and estimate.value is not None:
        return limits.psi.light(estimate.value)
    if estimate.primary and estimate.metric in _BY_P_VALUE and limits.p_value and estimate.p_value is not None:
        return limits.p_value.light(estimate.p_value)
    return ""


def with_lights(part: Part, study: Study) -> Part:
    """Keep the colours of the section's estimates, and name every red one on page one."""
    lights: dict[str, str] = {}
    red: dict[str, list[str]] = defaultdict(list)
    for estimate in part.estimates:
        if colour := light(estimate, study):
            lights["|".join((estimate.metric, estimate.model, estimate.subset))] = colour
        if colour == "Red":
            name = catalogue.metric(estimate.metric).in_text + (f" ({estimate.model})" if estimate.model else "")
            red[name].append(estimate.subset)
    if red:
        clauses = [f"{name} in {portfolio.places(study, subsets, len(subsets))}" for name, subsets in red.items()]
        part.conclude(f"Red lights: {'; '.join(clauses)}.", "red_light")
    part.details |= {"lights": lights, "significance": portfolio.significance(study)}
    return part
