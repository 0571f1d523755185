"""The 2×2 table of each model's rules, and the measures drawn from it."""

from rocaudit import formats
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.results import reported_as
from rocaudit.sections.section import Part, Section
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.study import Rule, Study

_CELLS = ("tp", "fp", "fn", "tn")
# In the order that clinical reviewers ask for.
_MEASURES = (
    *("sensitivity", "specificity", "lr_positive", "lr_negative", "ppv", "npv"),
    *("fpr", "fnr", "odds_ratio", "accuracy", "f1", "mcc", "kappa"),
)
_AGREEMENTS = ("sensitivity", "specificity", "accuracy", "kappa")
_PREDICTIVE = ("ppv", "npv")
_SWAYED_BY_PREVALENCE = ("accuracy", "f1", "mcc", "kappa")
# With the larger class at least this share of the rows, accuracy says little.
_IMBALANCED = 0.8


def compute(study: Study) -> Part:
    measures = _AGREEMENTS if study.plan.data.reference == "comparator" else _MEASURES
    part = Part(details={"rules": [], "measures": measures})
    prevalence = study.design.mean(study.positive)
    (baseline,) = part.add(Estimate("no_information_rate", value=max(prevalence, 1 - prevalence)))
    accuracies, chosen = [], []
    for model in study.plan.models:
        for position, rule in enumerate(study.rules(model)):
            found = _add_rule(part, study, rule, measures)
            accuracies.append(found["accuracy"])
            chosen += [model.name] * rule.exploratory
            if position == 0 and not (rule.exploratory and study.plan.profile == "credit"):
                if study.plan.profile != "credit" or model.prediction:
                    part.headlines += [found["sensitivity"], found["specificity"]]
                if model is study.plan.models[0]:
                    part.conclude(_in_words(study, rule, found["sensitivity"], found["specificity"]))
    if study.plan.profile != "credit":
        _warn(part, study, accuracies, baseline, chosen)
    return part


def _add_rule(part: Part, study: Study, rule: Rule, measures: tuple[str, ...]) -> dict[str, Estimate]:
    confusion = study.confusion(rule)
    found = {
        metric: part.add(rule.reported(_measure(study, confusion, metric)), **rule.tags)[0]
        for metric in (*_CELLS, *measures)
    }
    if rule.exploratory:
        part.add(rule.threshold_estimate)
    stated = []
    for prevalence in study.plan.analysis.prevalence if measures == _MEASURES else ():
        stated.append(f"{rule.at};prevalence={formats.spelled(prevalence)}".lstrip(";"))
        values = confusion.predictive_values(prevalence)
        for metric in _PREDICTIVE:
            part.add(rule.reported([e for e in values if e.metric == metric]), **rule.tags | {"at": stated[-1]})
    totals = {"rows": confusion.table.sum(0)[::-1], "columns": confusion.table.sum(1)[::-1]}
    part.details["rules"].append(rule.tags | totals | {"stated": stated})
    return found


def _measure(study: Study, confusion: Confusion, metric: str) -> list[Estimate]:
    if study.prevalence_obstacle and metric in _PREDICTIVE:
        return [Estimate(metric, note=study.prevalence_obstacle)]
    estimates = confusion.measure(metric)
    if study.plan.data.sampling == "case_control" and study.prevalence_obstacle and metric in _SWAYED_BY_PREVALENCE:
        return [e if e.note else e.with_(note="It holds only for this sample’s mix of the classes.") for e in estimates]
    return estimates


def _in_words(study: Study, rule: Rule, sensitivity: Estimate, specificity: Estimate) -> str:
    negative, positive = study.sample.label.levels
    verbs = ("agrees on", "and on") if study.plan.data.reference == "comparator" else ("detects", "and clears")
    clauses = [
        f"{verb} {formats.shown(estimate).value} of “{name}” cases"
        f" ({catalogue.metric(reported_as(estimate.metric, study.plan)).in_text})"
        if estimate.value is not None
        else f"{'and ' * (name == negative)}was given no “{name}” case"
        for verb, estimate, name in zip(verbs, (sensitivity, specificity), (positive, negative), strict=True)
    ]
    opening = f"At {formats.where(rule.at)}, " if rule.at else ""
    return f"{opening}{rule.model.name} {' '.join(clauses)}."


def _warn(part: Part, study: Study, accuracies: list[Estimate], baseline: Estimate, chosen: list[str]) -> None:
    if chosen:
        part.warn(
            f"No threshold was pre-specified for {formats.listed(chosen)}. Youden’s point was chosen on these same "
            "data, so results at it are exploratory and lean high."
        )
    rate = baseline.value or 0
    larger = study.sample.label.levels[study.design.mean(study.positive) > 0.5]
    no_better = list(
        dict.fromkeys(e.model for e in accuracies if ((e.value if e.exploratory else e.lower) or 0) <= rate)
    )
    always = f"always answering “{larger}”, which is right {formats.shown(baseline).value} of the time"
    opening = "The classes are imbalanced, which flatters accuracy" if rate >= _IMBALANCED else ""
    if no_better:
        claim = f"accuracy of {formats.listed(no_better)} is not shown to beat {always}."
        part.warn(f"{opening}: the {claim}" if opening else f"The {claim}")
    elif opening and study.plan.profile != "clinical":
        part.warn(f"{opening}: compare it with {always}.")


SECTION = Section("classification", "Classification", compute, lambda study: study.binary)
