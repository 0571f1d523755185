"""What is said of a rating system. Each public function words the finding whose code is its name."""

from collections import defaultdict
from collections.abc import Sequence

from rocaudit.model.estimate import Estimate
from rocaudit.report import numbers
from rocaudit.report.numbers import shown, with_interval
from rocaudit.report.wording.context import Context
from rocaudit.report.wording.features import features_with_periods
from rocaudit.report.wording.names import counted
from rocaudit.text import listed

_MOST_PERIODS, _MOST_RED = 8, 40
_OF_FEATURES = ("feature_psi", "information_value")


def alerts(context: Context, rate: Estimate, *results: Estimate) -> str:
    clauses = {
        "ppv": "a precision of {}",
        "sensitivity": "a recall of {}",
        "value_detected": "{} of the value detected",
    }
    found = [clauses[e.metric].format(with_interval(e)) for e in results if e.metric in clauses]
    opening = f"At {context.names.where(rate.at)}, " if rate.at else ""
    text = f"{opening}{rate.model} alerts on {shown(rate).point} of {context.names.rows}"
    return f"{text}, with {listed(found)}." if found else f"{text}."


def approvals(context: Context, first: Estimate, *others: Estimate) -> str:
    clauses = {"approval_rate": "an approval rate of {}", "bad_rate_approved": "a bad rate of {} among the approved"}
    found = [clauses[estimate.metric].format(shown(estimate).point) for estimate in (first, *others)]
    return f"{context.names.rule(first)} has {listed(found)}."


def default_rate(context: Context, rate: Estimate, pd: Estimate, rejected: bool) -> str:
    name, p_value = _test_of_pd(context, rate)
    return f"{_against_pd(rate, pd)}{f', which the {name} rejects ({p_value})' if rejected else ''}."


def pd_not_rejected(context: Context, rate: Estimate, pd: Estimate) -> str:
    name, p_value = _test_of_pd(context, rate)
    return f"{_against_pd(rate, pd)}: no evidence that the PD is too low ({name.removesuffix(' test')}, {p_value})."


def _test_of_pd(context: Context, rate: Estimate) -> tuple[str, str]:
    """The name and the p-value of the test that the findings follow."""
    correlation = context.plan.credit.asset_correlation
    if correlation is None:
        return "Jeffreys test", numbers.p_equals(rate.p_value)
    test = context.index.get("default_rate", method="vasicek")
    return f"test with a correlation of {numbers.share(correlation)}", numbers.p_equals(test.p_value)


def _against_pd(rate: Estimate, pd: Estimate) -> str:
    return f"The default rate is {shown(rate).point} against a mean PD of {shown(pd).point}"


def pd_too_low(context: Context, *rates: Estimate) -> str:
    correlation = context.plan.credit.asset_correlation
    tests = "exact tests" if correlation is None else f"tests with a correlation of {numbers.share(correlation)},"
    return f"The PD is too low in {_places(context, rates)}, by {tests} adjusted for their number."


def pd_low_over_periods(context: Context, rate: Estimate) -> str:
    p_value = numbers.p_equals(context.index.get("default_rate", method="normal").p_value)
    return f"Over the periods, the default rate lies above the PD on average (normal test, {p_value})."


def calibration_if_independent(context: Context, ratio: Estimate, slope: Estimate, *others: Estimate) -> str:
    subject = "the PDs" if ratio.model == context.plan.credit.pd else f"the probabilities of {ratio.model}"
    return (
        f"Calibration tests reject {subject} (O/E {shown(ratio).point}, slope {shown(slope).point}), but unlike the "
        "back-test they do not allow for the plan’s asset correlation."
    )


def prudent_pd(context: Context, bound: Estimate) -> str:
    if bound.value is None:
        return "With no default, the back-test cannot find a PD too low."
    return (
        f"With no default, the back-test cannot find a PD too low. The data bound the portfolio’s PD at "
        f"{shown(bound).point}, with {numbers.share(context.plan.analysis.confidence_level)} confidence."
    )


def no_defaults(context: Context) -> str:
    return (
        f"No {context.names.row} defaulted: every label is “{context.classes[0]}”, and a default would be "
        f"“{context.classes[1]}”. Ranking cannot be measured."
    )


def no_outcomes(context: Context) -> str:
    label = context.plan.data.label
    shows = "only what needs none" if context.plan.fairness else "stability alone"
    return (
        f"{f'The column “{label}” holds no outcome' if label else 'The plan names no label'}, so this report shows "
        f"{shows}. It says nothing of how well any model performs."
    )


def awaiting_outcomes(context: Context, periods: Sequence[str], size: int) -> str:
    span = listed(periods) if len(periods) < 4 else f"{periods[0]} to {periods[-1]}"
    return f"The {context.names.counted(size)} of {span} have no outcomes yet, and count for stability only."


def features_shifted(context: Context, *indices: Estimate) -> str:
    (limit,) = shown(indices[0], [context.plan.credit.limits_of_psi("feature_psi").amber]).goals
    features = listed(features_with_periods(indices, 3), 5)
    return f"Features have shifted beyond chance, with a PSI above {limit}: {features}."


def feature_moved_most(context: Context, index: Estimate) -> str:
    *period, (_, name) = index.subset
    when = f" in {period[0][1]}" if period else ""
    return f"The feature with the highest PSI{when} is {name}, at {shown(index).point}."


def baseline_lacks_features(context: Context, features: Sequence[str]) -> str:
    return f"The baseline has no column for {listed(features, 5)}, so there is no PSI for that."


def grades_inverted(context: Context, *tests: Estimate, worse: Sequence[str]) -> str:
    pairs = [
        f"{test.subset[-1][1]} than {other}" + "".join(f" in {period}" for _, period in test.subset[:-1])
        for test, other in zip(tests, worse, strict=True)
    ]
    return f"A better grade defaults more often than a worse one, beyond chance: {listed(pairs, _MOST_PERIODS)}."


def pds_out_of_order(context: Context, better: Estimate, worse: Estimate) -> str:
    return (
        f"The PD falls from grade {better.subset[0][1]} to {worse.subset[0][1]}, though credit.grades must run from "
        "best to worst."
    )


def in_default_at_start(context: Context, count: Estimate) -> str:
    return (
        f"A PD of 100% marks {context.names.counted(count.value or 0)} as in default from the start. The back-test, "
        "exposure, test against development, concentration and migration leave them out, as the ECB’s tests ask. "
        "Other results include them, and may be flattered."
    )


def red_light(context: Context, *estimates: Estimate) -> str:
    by_measure = defaultdict(list)
    for estimate in estimates:
        rule = context.names.rule(estimate).strip()
        by_measure[context.names.metric(estimate.metric).in_text + (f" ({rule})" if rule else "")].append(estimate)
    clauses = [
        f"{name} {'for' if red[0].metric in _OF_FEATURES else 'in'} {_places(context, red, _MOST_RED)}"
        for name, red in by_measure.items()
    ]
    return f"Red lights: {'; '.join(clauses)}."


def auc_fallen(context: Context, initial: Estimate, change: Estimate) -> str:
    return f"{_against_initial(initial, change)}: it has fallen ({numbers.p_equals(change.p_value)})."


def auc_not_fallen(context: Context, initial: Estimate, change: Estimate) -> str:
    return f"{_against_initial(initial, change)}: no evidence of a fall ({numbers.p_equals(change.p_value)})."


def auc_change(context: Context, initial: Estimate, change: Estimate, pooled: bool) -> str:
    return f"{_against_initial(initial, change)}{', taking all periods together' if pooled else ''}."


def _against_initial(initial: Estimate, change: Estimate) -> str:
    now = shown(change.rescaled("auc", 1, initial.value or 0)).point
    return f"The AUC of {change.model or 'the grades'} is {now}, against {shown(initial).point} at development"


def psi(context: Context, index: Estimate, beyond_chance: bool) -> str:
    limits, value = context.plan.credit.limits_of_psi(index.metric), index.value or 0
    size = "large" if value > limits.red else "moderate" if value > limits.amber else "small"
    text = f"The PSI of {index.model or 'the grades'} is {shown(index, (limits.amber, limits.red), 'estimate').point}"
    if index.subset:
        text += f" in {index.subset[0][1]}{'' if context.plan.credit.baseline else ', against the first period'}"
    elif context.plan.data.period:
        text += " over all periods"
    # Only the plan's own limits give a light.
    text += f": by {'the plan’s limits' if index.light else 'convention'} a {size} shift"
    if index.p_value is None:
        return f"{text}."
    agrees = beyond_chance != (size == "small")
    return f"{text}, {'and' if agrees else 'but'} {'beyond' if beyond_chance else 'within'} chance."


def population_shifted(context: Context, *indices: Estimate) -> str:
    by_subject = defaultdict(list)
    for index in indices:
        by_subject[index.model or "the grades"].append(index)
    clauses = [f"for {subject} in {_places(context, shifted)}" for subject, shifted in by_subject.items()]
    (limit,) = shown(indices[0], [min(context.plan.credit.limits_of_psi(i.metric).amber for i in indices)]).goals
    return f"The population has shifted beyond chance, with a PSI above {limit} {'; '.join(clauses)}."


def concentration_risen(context: Context, *indices: Estimate) -> str:
    return f"The {context.names.rows} crowd into fewer grades than at development, in {_places(context, indices)}."


def migration_irregular(context: Context, *tests: Estimate) -> str:
    return f"Some long moves between grades outnumber shorter ones, in {_places(context, tests)}."


def default_counts_differ(context: Context, *counts: Estimate, states: Sequence[str]) -> str:
    both, by_label, by_state = (count.value or 0 for count in counts)
    return (
        f"The label gives {counted(both + by_label, 'default')}, and {listed(f'“{state}”' for state in states)} in "
        f"{context.plan.credit.end_grade} gives {numbers.count(both + by_state)}: {numbers.count(by_label)} by the "
        f"label alone, and {numbers.count(by_state)} by that column alone. Migration follows the column, and all else "
        "the label."
    )


def latest_period_worse(context: Context, *changes: Estimate, periods: Sequence[str]) -> str:
    falls = []
    for change, period in zip(changes, periods, strict=True):
        measure = context.names.metric(change.metric.removesuffix("_latest_change")).in_text
        subject = f"{measure} of {context.names.rule(change)}" if change.model else measure
        falls.append(f"the {subject} by {shown(change.rescaled(change.metric, -1)).point} in {period}")
    return f"Performance has fallen below that of the earlier periods, beyond chance: {listed(falls, 3)}."


def id_recurs(context: Context) -> str:
    return (
        f"The same {context.plan.data.id} recurs across periods, yet intervals over all periods take each occurrence "
        "as independent, and may be too narrow. Name that column as the cluster too."
    )


def _places(context: Context, estimates: Sequence[Estimate], most: int = _MOST_PERIODS) -> str:
    """Their subsets in words: all of those that span the periods, and at most so many of the others."""
    period = context.plan.data.period
    if estimates[0].metric in _OF_FEATURES:
        return listed(features_with_periods(estimates, 3), most)
    words = [
        " ".join(str(pair[1]) if pair[0] == period else context.names.subset((pair,)) for pair in estimate.subset)
        for estimate in estimates
    ]
    undated = sum(period not in dict(estimate.subset) for estimate in estimates)
    whole = "the portfolio" if context.plan.profile == "credit" else f"all {context.names.rows}"
    return listed(dict.fromkeys(word or whole for word in words), undated + most)
