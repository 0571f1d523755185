"""Paired comparisons of models on the same rows."""

from collections.abc import Iterator
from itertools import combinations

from rocaudit.analysis.leads import add_differences, conclude_on_lead
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Rule, Study, rule_pairs
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import of_class
from rocaudit.plan import Model
from rocaudit.stats.classification.paired_proportions import paired_difference
from rocaudit.stats.roc import auc_bootstrap
from rocaudit.stats.roc.operating_points import without_interval


def analyse(study: Study, store: Store) -> None:
    penalised = [model.name for model in study.plan.models if study.counted_as_wrong(model) is not None]
    if len(study.scored) > 1:
        by_pair = [auc_differences(study, *pair, every_method=True) for pair in combinations(study.scored, 2)]
        families = [add_differences(store, family, study.level) for family in zip(*by_pair, strict=True)]
        if len(study.scored) > 2:
            store.add(Estimate("auc_omnibus").noted("omnibus_absent") if penalised else study.paired.omnibus())
        conclude_on_lead(store, families[0], study.level, penalised)

    pairs = list(rule_pairs(map(study.rules, study.plan.models)))
    for metric in ("sensitivity_difference", "specificity_difference"):
        found = add_differences(store, (call_difference(study, metric, *pair) for pair in pairs), study.level)
        if len(study.scored) < 2:
            first_rules: dict[tuple[str, str], Estimate] = {}
            for difference in found:
                first_rules.setdefault((difference.model, difference.versus), difference)
            conclude_on_lead(store, [e for e in first_rules.values() if not e.exploratory], study.level, penalised)
    for first, second in pairs:
        if not (first.exploratory or second.exploratory):
            store.add(_paired_table(study, first, second), **first.against(second))


def auc_differences(study: Study, first: Model, second: Model, every_method: bool = False) -> list[Estimate]:
    """The first AUC minus the second, by the primary method and then, if asked, by the others."""
    view, a, b = comparable(study, first, second), first.name, second.name
    names = list(view.rankings)
    difference = view.paired.difference(names.index(a), names.index(b))
    others = [difference.wald(view.level)]
    if every_method:
        replicates = view.replicates[a].auc - view.replicates[b].auc
        others += auc_bootstrap.bootstrap_difference(
            auc_bootstrap.METHODS, view.rankings[a], view.rankings[b], replicates, view.level
        )
    estimates = [difference.primary(view.level), *(other.with_(primary=False) for other in others)]
    return [noting_left_out(estimate.with_(model=a, versus=b), study, view) for estimate in estimates]


def comparable(study: Study, first: Model, second: Model) -> Study:
    """The rows on which two models are compared.

    Counting an absent result as wrong is the worst case for the model under review, but for its rival it is the best.
    So rows that the later model lacks are left out, unless a criterion puts that model under review itself.
    """
    lacking = study.counted_as_wrong(second)
    return study if lacking is None or study.is_judged(first, second) else study.take(~lacking)


def noting_left_out(difference: Estimate, study: Study, view: Study) -> Estimate:
    if view is study:
        return difference
    left_out = study.design.observations() - view.design.observations()
    return difference.noted("rival_absent", size=left_out, model=difference.versus)


def call_difference(study: Study, metric: str, first: Rule, second: Rule) -> Estimate:
    view, truth = comparable(study, first.model, second.model), metric == "sensitivity_difference"
    right = [rule.calls(view.sample) == truth for rule in (first, second)]
    found = paired_difference(metric, right[0], right[1], view.positive == truth, view.design, view.level)
    found = noting_left_out(found.with_(**first.against(second)), study, view)
    return without_interval(found) if found.exploratory else found


def _paired_table(study: Study, first: Rule, second: Rule) -> Iterator[Estimate]:
    """In each class, how many rows both models, one of them or neither call rightly."""
    view = comparable(study, first.model, second.model)
    a, b = (rule.calls(view.sample) == view.positive for rule in (first, second))
    cells = {"both_right": a & b, "only_first_right": a & ~b, "only_second_right": ~a & b, "both_wrong": ~a & ~b}
    negative, positive = view.sample.label.levels
    for label, rows in ((positive, view.positive), (negative, ~view.positive)):
        for metric, cell in cells.items():
            yield Estimate(metric, subset=of_class(label), value=view.design.total(cell & rows))
