"""The measures that page one leads with."""

from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import At, at
from rocaudit.model.results import Results
from rocaudit.plan import Model
from rocaudit.report import time_to_event
from rocaudit.report.layout import is_risk_model


def main_results(results: Results, model: Model) -> dict[str, Estimate]:
    """What this kind of reader looks at first, as far as the model has it."""
    index, plan = results.index, results.plan
    wanted: dict[str, At] = {}
    if results.has_no_defaults or not results.has_outcomes:
        return _without_ranking(results, model)
    if plan.data.time:
        wanted = time_to_event.leading_measures(results, model, _decided_at(results))
    elif plan.data.positive is None:
        wanted = dict.fromkeys((*plan.leading_metrics, "auc_hand_till"), ())
    else:
        rule = index.select("alert_rate" if plan.fraud else "tp", model=model.name, subset=())[0]
        if plan.fraud:
            wanted = dict.fromkeys(("alert_rate", "ppv", "sensitivity", "value_detected"), rule.at) | {"auc": ()}
        elif plan.profile == "credit" and model.score:
            wanted = dict.fromkeys(("auc", "gini", "ks"), ())
        else:
            rates = dict.fromkeys(("sensitivity", "specificity"), rule.at)
            wanted = rates | {"auc": ()} if plan.profile == "clinical" else {"auc": (), **rates}
        if is_risk_model(plan, model.name) and plan.profile != "credit" and not plan.fraud:
            wanted |= {
                "observed_over_expected": (),
                "calibration_slope": (),
                "net_benefit": _decided_at(results),
            }
    found = {metric: index.find(metric, model.name, at=where) for metric, where in wanted.items()}
    return {metric: estimate for metric, estimate in found.items() if estimate and estimate.value is not None}


def _without_ranking(results: Results, model: Model) -> dict[str, Estimate]:
    """With no outcomes or no defaults: the grades' results, which stand with the first model, and the score's PSI."""
    index, is_first = results.index, model == results.plan.models[0]
    found = [index.find(metric) for metric in ("default_rate", "mean_pd", "pd_upper_bound") if is_first]
    # Over several periods, what matters now is the latest.
    latest = max((size.subset for size in index.select("n_scored")), default=())
    found += [
        index.find("psi", subset=latest) if is_first else None,
        index.find("score_psi", model.name, subset=latest),
    ]
    found += index.select("approval_rate", model=model.name)[:1]
    return {estimate.metric: estimate for estimate in found if estimate and estimate.value is not None}


def _decided_at(results: Results) -> At:
    """Where page one gives net benefit: at the first model's threshold if it is listed, or else near the prevalence."""
    plan, prevalence = (
        results.plan,
        results.index.get("observed_risk" if results.plan.data.time else "prevalence").value or 0,
    )
    listed = plan.analysis.decision_thresholds
    own = [threshold for threshold in plan.models[0].threshold[:1] if threshold in listed]
    return at(threshold=min(own or listed or [0.0], key=lambda threshold: abs(threshold - prevalence)))


def chart_of_stability(results: Results) -> str:
    """Page one's figure where there is no performance to draw, or nothing."""
    index = results.index
    if len(index.select("n_scored")) > 1 and any(psi.value is not None for psi in index.select("score_psi")):
        return "trends.all_drift"
    return "stability.first" if any(size.value for size in index.select("n_baseline")) else ""
