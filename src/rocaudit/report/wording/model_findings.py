"""What is said of the models. Each public function words the finding whose code is its name."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from rocaudit.model.estimate import Estimate
from rocaudit.plan import Plan
from rocaudit.report import numbers
from rocaudit.report.numbers import shown, with_interval
from rocaudit.report.wording.context import Context
from rocaudit.text import listed

CONVENTIONAL_BANDS = {"weak": 0.5, "acceptable": 0.7, "very good": 0.8, "excellent": 0.9}
# With very many rows even a trivial fault is beyond chance.
_SLIGHT = 0.05
_NOT_ALIKE = "which does not make them equivalent"


def ranking(context: Context, auc: Estimate) -> str:
    negative, positive = map(context.names.member, context.classes)
    return (
        f"Given {positive} and {negative}, {auc.model} ranks them rightly {numbers.percent(auc.value)} of the time."
        f"{band_text(context.plan, auc)}"
    )


def band_text(plan: Plan, auc: Estimate) -> str:
    own = plan.report.auc_bands
    bands = sorted((CONVENTIONAL_BANDS if own is None else own).items(), key=lambda band: band[1])
    if not bands or auc.value is None:
        return ""
    names = [f"below {bands[0][0]}" if own else "worse than chance", *(name for name, _ in bands)]
    point, lowest = (names[bisect_right([start for _, start in bands], x)] for x in (auc.value, auc.lower or auc.value))
    doubt = "" if lowest == point else f", though the data allow for {lowest}"
    return f" By {'the author’s scale' if own else 'convention'} that AUC is {point}{doubt}."


def auc_below_half(context: Context, *aucs: Estimate) -> str:
    models = listed(auc.model for auc in aucs)
    if classes := [context.names.quoted_class(name or "") for auc in aucs for _, name in auc.subset]:
        return (
            f"An AUC of {models} is below 0.5, for {listed(classes, 3)}, and is reported as it is. "
            "Check that each class has its own column, and the scores’ direction."
        )
    return (
        f"The AUC of {models} is below 0.5, and is reported as it is. Check the positive class, and the score’s "
        f"direction (direction = “lower” means that {context.positives} have the low scores)."
    )


def calls(context: Context, sensitivity: Estimate, specificity: Estimate) -> str:
    agreement = context.plan.data.reference == "comparator"
    verbs = ("agrees with the comparator on", "agrees on") if agreement else ("detects", "clears")
    clauses = [
        f"was given no {members}" if e.value is None else f"{verb} {shown(e).point} of {members}"
        for verb, e, members in zip(
            verbs, (sensitivity, specificity), (context.positives, context.negatives), strict=True
        )
    ]
    opening = f"At {context.names.where(sensitivity.at)}, " if sensitivity.at else ""
    return f"{opening}{sensitivity.model} {' and '.join(clauses)}."


def threshold_chosen(context: Context, models: Sequence[str]) -> str:
    return (
        f"No threshold was pre-specified for {listed(models)}. Youden’s point was chosen on these same data, so "
        "results at it are exploratory and lean high."
    )


def no_better_than_guessing(context: Context, baseline: Estimate, *accuracies: Estimate, largest: str) -> str:
    rules = listed((context.names.rule(accuracy.with_(exploratory=False)) for accuracy in accuracies), 3)
    return (
        f"The {context.measure(accuracies[0])} of {rules} is not shown to beat the {shown(baseline).point} of always "
        f"answering {context.names.quoted_class(largest)}."
    )


def imbalanced(context: Context, baseline: Estimate, largest: str) -> str:
    return (
        f"The classes are imbalanced, which flatters {context.names.metric('accuracy').in_text}: always answering "
        f"{context.names.quoted_class(largest)} gives {shown(baseline).point}."
    )


def ahead(context: Context, *leads: Estimate, over: Sequence[str]) -> str:
    if len(leads) == 1:
        return f"{_lead(context, leads[0])} The data show this lead."
    others = [lead.versus for lead in leads if lead.versus not in over]
    rest = f", but not of {listed(others)}, {_NOT_ALIKE}" if others else ""
    return (
        f"In paired tests of {context.measure(leads[0])} with Holm’s adjustment, the data show {leads[0].model} "
        f"ahead of {listed(over)}{rest}."
    )


def no_lead_shown(context: Context, *leads: Estimate) -> str:
    if len(leads) > 1:
        return (
            f"In paired tests of {context.measure(leads[0])} with Holm’s adjustment, the data do not show "
            f"{leads[0].model}, the highest, ahead of any other {'modality' if context.plan.readers else 'model'}, "
            f"{_NOT_ALIKE}."
        )
    if leads[0].value == 0:
        return f"{leads[0].model} and {leads[0].versus} have the same {context.measure(leads[0])} on these data."
    return f"{_lead(context, leads[0])} The data do not show a difference, {_NOT_ALIKE}."


def lead_not_tested(context: Context, *leads: Estimate, over: Sequence[str]) -> str:
    if len(leads) == 1:
        return f"{_lead(context, leads[0])} No criterion establishes superiority, so none is claimed."
    return (
        f"{leads[0].model} has the highest {context.measure(leads[0])}. No criterion establishes its superiority "
        f"to {listed(over)}, so none is claimed."
    )


def lead_by_absence(context: Context, *leads: Estimate, over: Sequence[str]) -> str:
    return (
        f"{leads[0].model} has a higher {context.measure(leads[0])} than {listed(over)}, whose absent results count "
        "as wrong. That rule alone can open such a gap, so no lead is claimed."
    )


def _lead(context: Context, lead: Estimate) -> str:
    where = f", at {context.names.where(*lead.key.sides)}," if lead.key.sides else ""
    return f"The {context.measure(lead)} of {lead.model} minus that of {lead.versus}{where} is {with_interval(lead)}."


def absent_results_matter(context: Context, worst: Estimate, best: Estimate) -> str:
    return (
        f"Had its absent results been known, the AUC of {worst.model} could be from {shown(worst).point} to "
        f"{shown(best).point}."
    )


def subgroups_differ(context: Context, *tests: Estimate) -> str:
    by_column = defaultdict(list)
    for test in tests:
        by_column[test.subset[0][0]].append(f"the {context.measure(test)} of {test.model}")
    columns = listed(f"{column} ({listed(measures, 3)})" for column, measures in by_column.items())
    return f"Performance differs by {columns}, by more than chance explains."


def small_subgroups(context: Context, *sizes: Estimate) -> str:
    levels = listed((context.names.subset(size.subset) for size in sizes), 3)
    return f"Too few cases to say much of {levels}."


def class_performance(context: Context, overall: Estimate, *extremes: Estimate) -> str:
    text = f"The {context.measure(overall)} of {overall.model} is {with_interval(overall)}."
    if not extremes:
        return text
    (weakest, low), (strongest, high) = ((_class_of(context, e), e) for e in extremes)
    return (
        f"{text} Its {context.measure(low)} runs from {with_interval(low)} for {weakest} to {shown(high).point} for "
        f"{strongest}."
    )


def empty_classes(context: Context, *sizes: Estimate) -> str:
    classes = listed((_class_of(context, size) for size in sizes), 3)
    return f"No {context.names.row} is of {classes}, so the results do not show how such cases are called."


def small_classes(context: Context, *sizes: Estimate, least: int) -> str:
    classes = listed((_class_of(context, size) for size in sizes), 3)
    return (
        f"{classes} {'has' if len(sizes) == 1 else 'have'} under {least} independent cases. Rely on the intervals of "
        "the classes, not their estimates."
    )


def never_called(context: Context, *totals: Estimate) -> str:
    classes = defaultdict(list)
    for total in totals:
        classes[total.model].append(context.names.quoted_class(str(total.at[0][1])))
    models = defaultdict(list)
    for model, never in classes.items():
        models[listed(never, 3)].append(model)
    clauses = [f"{never} by {listed(names, 3)}" for never, names in models.items()]
    more = "; and others by other models" if len(clauses) > 2 else ""
    return f"Never predicted, so every such case is missed: {'; '.join(clauses[:2])}{more}."


def tied_scores(context: Context, *ties: Estimate) -> str:
    most = context.names.counted(max(tie.value or 0 for tie in ties))
    return (
        f"The top score of {listed((tie.model for tie in ties), 3)} is tied in {'up to ' if len(ties) > 1 else ''}"
        f"{most}. A tie goes to the class listed first, which favours it."
    )


def miscalibrated(
    context: Context, ratio: Estimate, slope: Estimate, gap: Estimate, *proved_wrong: Estimate, others: Sequence[str]
) -> str:
    faults = [_fault(ratio, "O/E", "too high", "too low"), _fault(slope, "slope", "too extreme", "too moderate")]
    if any(faults):
        fault = f"are {' and '.join(filter(None, faults))}"
    elif proved_wrong:
        fault = f"are exactly 0 or 1, and wrong, in {context.names.counted(proved_wrong[0].value or 0)}"
    else:
        fault = f"differ from the observed rates by more than chance explains, by {shown(gap).point} on average"
    is_model = any(model.name == ratio.model and model.probability for model in context.plan.models)
    also = f" Those of {listed(others, 3)} are also miscalibrated." if others else ""
    return f"{f'The probabilities of {ratio.model}' if is_model else 'The PDs'} {fault}.{also}"


def _fault(estimate: Estimate, name: str, below: str, above: str) -> str:
    """What a value that is shown to lie below or above 1 says of the probabilities."""
    if not (estimate.interval and estimate.excludes(1)):
        return ""
    meaning = below if estimate.interval[1] < 1 else above
    if estimate.interval[1] < 0:
        meaning = "in reverse order"
    elif abs((estimate.value or 0) - 1) < _SLIGHT:
        meaning = f"slightly {meaning}"
    return f"{meaning} ({name} {shown(estimate).point}, ideally 1)"


def calibrated(context: Context, ratio: Estimate, slope: Estimate) -> str:
    return f"Over all {context.names.rows}, {ratio.model} is well calibrated{_calibration(ratio, slope)}."


def calibration_unclear(context: Context, ratio: Estimate, slope: Estimate) -> str:
    return f"The data cannot tell whether {ratio.model} is well calibrated{_calibration(ratio, slope)}."


def _calibration(ratio: Estimate, slope: Estimate) -> str:
    known = ratio.value is not None and slope.value is not None
    return f": O/E {shown(ratio)} and slope {shown(slope)}, both ideally 1" if known else ""


def fitted_to_these_data(context: Context, *ratios: Estimate) -> str:
    return (
        f"The probabilities of {listed((ratio.model for ratio in ratios), 3)} add up to the number of "
        f"{context.positives} almost exactly, which is the mark of the data that a model was fitted or recalibrated "
        "on. If these are such data, the results are too good."
    )


def worse_than_treating_none(context: Context, *benefits: Estimate) -> str:
    harms = listed(f"{shown(benefit).point} for {context.names.rule(benefit)}" for benefit in benefits)
    return (
        f"A criterion is met against treating everyone, but treating no one does better still: net benefit is {harms}."
    )


def _class_of(context: Context, estimate: Estimate) -> str:
    return context.names.quoted_class(estimate.subset[0][1] or "")
