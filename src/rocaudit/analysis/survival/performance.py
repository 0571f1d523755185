"""How well each score ranks and calls the rows that have the event by the horizon, and which model does it better."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations

from rocaudit.analysis.binary.discrimination import roc_curves
from rocaudit.analysis.chance import warn_of_reversed_scores
from rocaudit.analysis.leads import add_differences, conclude_on_lead
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Rule, Study, rule_pairs
from rocaudit.model.estimate import Estimate
from rocaudit.stats.survival.measure import compare
from rocaudit.stats.survival.weighted import SHARES


def discrimination(study: Study, store: Store) -> None:
    add_discrimination(study, store)
    aucs = store.select("auc", subset=())
    for auc in aucs:
        if auc.value is not None:
            store.curves += roc_curves(auc.model, study.cohort.rankings[auc.model], study.level)
    store.conclude("ranking_at_horizon", aucs[0])
    warn_of_reversed_scores(store, aucs)


def add_discrimination(view: Study, store: Store) -> None:
    for by_model in view.cohort.discrimination.values():
        for name, measure in by_model.items():
            store.add(measure.estimates(view.level), model=name, subset=view.subset)


def classification(study: Study, store: Store) -> None:
    rules = list(chain(*study.planned_rules()))
    for rule in rules:
        add_shares(study, store, rule)
        called = study.design.mean(rule.calls(study.sample))
        store.add(Estimate("share_called", value=called), **rule.tags)
    store.conclude("calls_at_horizon", *(store.get(key, rules[0].model.name, at=rules[0].at) for key in SHARES[:2]))


def add_shares(view: Study, store: Store, rule: Rule) -> None:
    called = rule.calls(view.sample)
    for metric in SHARES:
        store.add(view.cohort.share(metric, called).estimates(view.level), **rule.tags, subset=view.subset)


def comparison(study: Study, store: Store) -> None:
    families = defaultdict(list)
    for difference in _differences(study):
        families[difference.metric, difference.method].append(difference)
    for family in families.values():
        add_differences(store, family, study.level)
    conclude_on_lead(store, store.select("auc_difference", subset=()), study.level)


def _differences(study: Study) -> Iterator[Estimate]:
    cohort = study.cohort
    briers = cohort.brier_scores([model.name for model in study.plan.models if model.probability])
    for by_model in (*cohort.discrimination.values(), *briers):
        for a, b in combinations(by_model, 2):
            yield from (found.with_(model=a, versus=b) for found in compare(by_model[a], by_model[b], study.level))
    for first, second in rule_pairs(study.planned_rules()):
        for metric in SHARES[:2]:
            ours, theirs = (cohort.share(metric, rule.calls(study.sample)) for rule in (first, second))
            yield from (e.with_(**first.against(second)) for e in compare(ours, theirs, study.level, of_calls=True))
