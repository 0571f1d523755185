"""Which rows were analysed, and what became of the rest."""

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.sections.rows.cautions import add_cautions
from rocaudit.sections.section import Part, Section
from rocaudit.stats.intervals.proportions import class_rate
from rocaudit.study import Study

REASONS = {
    "no_label": "no label",
    "zero_weight": "a weight of zero",
    "equivocal": "an equivocal result",
    "no_result": "no result from a model",
}
# A common minimum for the events, and the non-events, of a validation study.
_FEW_EVENTS = 100


def compute(study: Study) -> Part:
    part, account, design = Part(), study.account, study.design
    part.details["reasons"] = REASONS
    part.details["read_by_class"] = {
        name: analysed + sum(exclusion.by_class.get(name, 0) for exclusion in account.exclusions)
        for name, analysed in account.analysed_by_class.items()
    }
    part.add([Estimate("n", value=account.analysed), Estimate("excluded", value=account.excluded)])
    if design.cluster is not None:
        part.add(Estimate("clusters", value=design.units()))
    if study.binary:
        positives = design.observations(study.positive)
        part.add([Estimate("positives", value=positives), Estimate("negatives", value=account.analysed - positives)])
        part.add(class_rate("prevalence", study.positive, design, study.level))
    if study.plan.data.round_scores is not None:
        _add_rounding(part, study)
    add_cautions(part, study)
    _warn_of_exclusions(part, study)
    _warn_of_size(part, study)
    return part


def _add_rounding(part: Part, study: Study) -> None:
    bounds = [Estimate("auc_rounding_bound", name, value=r.tied_share / 2) for name, r in study.rankings.items()]
    part.add(bounds)
    step = formats.exact(10.0 ** -(study.plan.data.round_scores or 0))
    effect = ""
    if bounds:
        effect = f", which moves an AUC by at most {formats.shown(max(bounds, key=lambda e: e.value or 0)).value}"
    part.details["rounded_to"] = step
    part.warn(f"Scores were rounded to the nearest {step} before any analysis{effect}.")


def _warn_of_exclusions(part: Part, study: Study) -> None:
    account, data = study.account, study.plan.data
    if account.excluded:
        reasons = []
        for exclusion in account.exclusions:
            classes = [f"{formats.count(n)} “{name}”" for name, n in exclusion.by_class.items() if n]
            among = f" ({formats.listed(classes)})" if classes else ""
            reasons += [f"{formats.count(exclusion.total)} with {REASONS[exclusion.reason]}{among}"] * bool(
                exclusion.total
            )
        part.warn(
            f"{formats.count(account.excluded)} of {formats.counted(account.read, 'row')} "
            f"{'was' if account.excluded == 1 else 'were'} excluded"
            f"{', as the plan directs' if data.missing == 'exclude' else ''}: {formats.listed(reasons)}."
        )
    if account.counted_as_wrong:
        part.warn(
            f"As the plan directs, the worst case is assumed for {formats.counted(account.counted_as_wrong, 'row')} "
            "without a result: each counts as wrong."
        )


def _warn_of_size(part: Part, study: Study) -> None:
    name, fewest = min(study.account.analysed_by_class.items(), key=lambda item: item[1])
    if fewest < _FEW_EVENTS and study.binary:
        part.warn(
            f"Few events: only {formats.counted(fewest, 'row is', 'rows are')} “{name}”, where at least "
            f"{_FEW_EVENTS} are commonly advised. Rely on the intervals, not the estimates."
        )


SECTION = Section("rows", "Data", compute, figures=f"{__name__}.figures")
