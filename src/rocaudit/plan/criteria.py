"""What can be found wrong with a plan's criteria before there are any data."""

from rocaudit.errors import InputError, quoted, suggest
from rocaudit.model import catalogue
from rocaudit.plan.readers import READER
from rocaudit.plan.schema import Criterion, Plan


def check_criteria(plan: Plan) -> None:
    for position, criterion in enumerate(plan.criteria, 1):
        key = f"criteria[{position}]"
        known = catalogue.names("metrics")
        if criterion.metric not in known:
            raise InputError(
                f"{key}.metric is {quoted([criterion.metric])}, which this analysis does not give.",
                suggest(criterion.metric, known),
            )
        _check_models(criterion, key, plan)
        _check_threshold(criterion, key, plan)
        _check_subset(criterion, key, plan)
        _check_goals(criterion, key)
        _check_evidence(criterion, key, plan)


def _check_models(criterion: Criterion, key: str, plan: Plan) -> None:
    # A credit plan's PDs and grades are assessed under their columns' names.
    names = [*(model.name for model in plan.models), *filter(None, (plan.credit.pd, plan.credit.grade))]
    for field, name in (("model", criterion.model), ("versus", criterion.versus)):
        # Only the data can tell a reader study's modalities.
        if name and name not in names and not plan.readers:
            raise InputError(
                f"{key} selects no estimate: there is no {criterion.metric} with {field} {quoted([name])}.",
                suggest(name, names),
            )
    if catalogue.metric(criterion.metric).difference:
        return
    if criterion.versus:
        raise InputError(f"{key} selects no estimate: {criterion.metric} is not a difference.", "Remove versus.")
    scored = [model.name for model in plan.models if model.score]
    if criterion.metric in ("auc", "gini") and len(scored) > 1 and not criterion.model:
        raise InputError(f"{key} selects {len(scored)} estimates.", f"Set model to one of {quoted(scored)}.")


def _check_threshold(criterion: Criterion, key: str, plan: Plan) -> None:
    """Only for the measures that are always read at a model's own threshold."""
    if criterion.metric not in ("sensitivity", "specificity", "ppv", "npv", "accuracy"):
        return
    if (criterion.at or "").strip().startswith("alert_budget"):
        return
    models = [model for model in plan.models if criterion.model in (None, model.name)]
    if not models or not all(model.score for model in models):
        return
    thresholds = [threshold for model in models for threshold in model.threshold]
    if not thresholds:
        raise InputError(
            f"{key} would rest on a threshold chosen from the same data, which can meet no criterion.",
            "Give the model its pre-specified threshold.",
        )
    if any(model.levels for model in models):
        # A threshold in words is checked when its estimate is selected.
        return
    name, _, value = (criterion.at or "").partition(";")[0].partition("=")
    try:
        unplanned = name.strip() == "threshold" and float(value) not in thresholds
    except ValueError:
        unplanned = True
    if unplanned:
        raise InputError(
            f"{key} selects no estimate: there is no {criterion.metric} with at {quoted([criterion.at])}.",
            f"Choose from {quoted(f'threshold={threshold:g}' for threshold in thresholds)}.",
        )


def _check_subset(criterion: Criterion, key: str, plan: Plan) -> None:
    subset = (criterion.subset or "").strip()
    columns = [
        *plan.group_columns,
        *filter(None, (plan.data.period, plan.data.sample, plan.credit.grade)),
        "class",
        "grade",
        "feature",
        "period",
    ]
    columns += [READER] if plan.readers else []
    if "=" in subset and not any(subset.startswith(column) for column in columns):
        raise InputError(
            f"{key} selects no estimate: there is no {criterion.metric} with subset {quoted([subset])}.",
            f"Add {quoted([subset.partition('=')[0].strip()])} to groups under [data], or correct its spelling.",
        )


def _check_goals(criterion: Criterion, key: str) -> None:
    """A goal of 80 for 80% could never be met or, with at_most, never be missed."""
    scale = catalogue.metric(criterion.metric).scale
    if (
        criterion.on == "p_value"
        or scale == "percent"
        or criterion.metric in ("auc", "c_harrell", "c_uno", "c_wolbers")
    ):
        lowest = 0
    elif scale == "points" or "auc" in criterion.metric or criterion.metric in ("gini", "kappa", "mcc", "ks"):
        lowest = -1
    else:
        return
    if not all(lowest <= goal <= 1 for goal in criterion.goals):
        raise InputError(f"{key} has a goal outside the range of its measure, {lowest} to 1.", "Write 80% as 0.80.")


def _check_evidence(criterion: Criterion, key: str, plan: Plan) -> None:
    metric = catalogue.metric(criterion.metric)
    if metric.test and criterion.on != "p_value":
        raise InputError(f"{key} names a test, which has no value to judge.", 'Add on = "p_value".')
    if criterion.method:
        if criterion.method not in catalogue.names("methods"):
            advice = suggest(criterion.method, catalogue.names("methods"))
            raise InputError(f"{key}.method is {quoted([criterion.method])}, which is not a method.", advice)
        # The plan's own method is followed, and page one says where the primary one disagrees.
        return
    for design in plan.designs:
        if criterion.on == "bound" and not catalogue.bound_is_tested(criterion.metric, design):
            raise InputError(
                f"{key} is on a confidence bound, but that of {metric.in_text} is not shown to keep false passes "
                f"under 5% with {design} rows.",
                'Add on = "estimate" to judge the estimate itself.',
            )
