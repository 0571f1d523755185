"""The 2×2 table of each model's rules, and the measures drawn from it."""

from rocaudit.analysis.chance import warn_of_guessing
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Rule, Study
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at

_CELLS = ("tp", "fp", "fn", "tn")
_MEASURES = (
    *("sensitivity", "specificity", "lr_positive", "lr_negative", "ppv", "npv"),
    *("fpr", "fnr", "odds_ratio", "accuracy", "f1", "mcc", "kappa"),
)
_AGREEMENTS = ("sensitivity", "specificity", "accuracy", "kappa")
_SWAYED_BY_PREVALENCE = ("accuracy", "f1", "mcc", "kappa")
# With the larger class at least this share of the rows, accuracy says little.
_IMBALANCED = 0.8


def analyse(study: Study, store: Store) -> None:
    prevalence = study.design.mean(study.positive)
    (baseline,) = store.add(Estimate("no_information_rate", value=max(prevalence, 1 - prevalence)))
    rules = study.all_rules()
    for rule in rules:
        _add_rule(study, store, rule)

    # A rating system is judged by its PDs, and has a cut-off only if the plan gives it one.
    is_credit = study.plan.profile == "credit"
    # If nobody whom it declined has an outcome, its sensitivity is 0 by construction and says nothing.
    if not is_credit or (not rules[0].exploratory and rules[0].calls(study.sample).any()):
        store.conclude("calls", *(store.get(metric, rules[0].model.name, at=rules[0].at) for metric in _MEASURES[:2]))
    if is_credit:
        return
    if chosen := [rule.model.name for rule in rules if rule.exploratory]:
        store.warn("threshold_chosen", models=chosen)
    largest = study.sample.label.levels[prevalence > 0.5]
    accuracies = [accuracy for accuracy in store.select("accuracy") if not _screens(study, store, accuracy)]
    guesses = warn_of_guessing(store, accuracies, largest)
    if not guesses and max(prevalence, 1 - prevalence) >= _IMBALANCED and study.plan.profile != "clinical":
        store.warn("imbalanced", baseline, largest=largest)


def _screens(study: Study, store: Store, accuracy: Estimate) -> bool:
    """Whether this is a clinical test that is shown to tell the classes apart, and is not judged on its accuracy.

    For a rare disease, even a very good one is right less often than always answering "no".
    """
    plan = study.plan
    if (
        plan.profile != "clinical"
        or accuracy.metric != "accuracy"
        or any(c.metric == "accuracy" for c in plan.criteria)
    ):
        return False
    rates = (store.get(metric, accuracy.model, at=accuracy.at) for metric in ("sensitivity", "specificity"))
    return sum(rate.lower or 0 for rate in rates) > 1


def _add_rule(study: Study, store: Store, rule: Rule) -> None:
    confusion, agreement_only = study.confusion(rule), study.plan.data.reference == "comparator"
    for metric in (*_CELLS, *(_AGREEMENTS if agreement_only else _MEASURES)):
        estimates = study.measure(confusion, metric)
        if study.mix_is_fixed and metric in _SWAYED_BY_PREVALENCE:
            estimates = [estimate if estimate.notes else estimate.noted("sample_mix") for estimate in estimates]
        store.add(rule.reported(estimates), **rule.tags)
    negative, positive = confusion.table.sum(0)
    store.add([Estimate("called_positive", value=positive), Estimate("called_negative", value=negative)], **rule.tags)
    if rule.exploratory:
        store.add(rule.threshold_estimate)
    for prevalence in () if agreement_only else study.plan.analysis.prevalence:
        values, tags = confusion.predictive_values(prevalence), rule.tags | {"at": rule.at + at(prevalence=prevalence)}
        for metric in ("ppv", "npv"):
            store.add(rule.reported([value for value in values if value.metric == metric]), **tags)
