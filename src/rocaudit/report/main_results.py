"""The measures that page one leads with."""

from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import At, at
from rocaudit.model.results import Results
from rocaudit.plan import Model
from rocaudit.report.layout import is_risk_model


def main_results(results: Results, model: Model) -> dict[str, Estimate]:
    """What this kind of reader looks at first, as far as the model has it."""
    index, plan = results.index, results.plan
    wanted: dict[str, At] = {}
    if plan.data.positive is None:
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


def _decided_at(results: Results) -> At:
    """Where page one gives net benefit: at the first model's threshold if it is listed, or else near the prevalence."""
    plan, prevalence = results.plan, results.index.get("prevalence").value or 0
    listed = plan.analysis.decision_thresholds
    own = [threshold for threshold in plan.models[0].threshold[:1] if threshold in listed]
    return at(threshold=min(own or listed or [0.0], key=lambda threshold: abs(threshold - prevalence)))
