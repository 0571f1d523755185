"""Performance within the levels of each group column. Each kind of study says what to measure in a level."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Key, at, level
from rocaudit.plan import Model
from rocaudit.stats import subgroups
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.subgroups import Level

_SMALL_CLASS, _SMALL_LEVEL = 15, 30
_MOST_LEVELS_IN_PAIRS = 8
_MOST_DIFFERENCES = 10_000

# Stores a level's estimates, and returns those that are to be compared across the levels.
Measure = Callable[[Study], Iterable[Level]]


def analyse_subgroups(study: Study, store: Store, measure: Measure) -> None:
    sizes, tests, groups = [], [], study.plan.data.groups
    # No level needs its rows of the group columns.
    others = {name: factor for name, factor in study.sample.factors.items() if name not in groups}
    slim = replace(study, sample=replace(study.sample, factors=others))
    for column in groups:
        compared: dict[Key, list[Level]] = defaultdict(list)
        for _, view in slim.views(column, study.sample.factors[column]):
            if view.design.sites and column == study.plan.data.cluster:
                view = _within_one_site(view)
            sizes.append(_add_size(view, store))
            for found in measure(view):
                compared[found.estimate.key._replace(subset=())].append(found)
        for key, levels in compared.items():
            if key.metric == "auc":
                _add_pairs(store, levels, study.level)
                test = subgroups.auc_heterogeneity(levels)
            else:
                test = subgroups.share_heterogeneity(f"{key.metric}_heterogeneity", levels)
            exploratory = levels[0].estimate.exploratory
            tests += store.add(test, model=key.model, subset=level(column), at=key.at, exploratory=exploratory)

    if differing := subgroups.differing([test for test in tests if not test.exploratory], study.level):
        store.warn("subgroups_differ", *differing)
    if small := [size for size in sizes if size.notes]:
        store.warn("small_subgroups", *small)


def pairs_to_compare(study: Study) -> list[tuple[Model, Model]]:
    """The scored models whose AUCs are compared within each level.

    That is every pair, unless pairs times levels are too many. Then it is the first model with each other one, and any
    pair that a criterion names, so that the work grows with the models and not with their square.
    """
    pairs = list(combinations(study.scored, 2))
    levels = sum(len(study.sample.factors[column].levels) for column in study.plan.data.groups)
    if len(pairs) * levels <= _MOST_DIFFERENCES:
        return pairs
    return [
        (a, b)
        for a, b in pairs
        if a is study.scored[0] or study.is_judged(a, b) or (a.name, b.name) in study.wanted_pairs
    ]


def _within_one_site(view: Study) -> Study:
    """A site's own results describe that site, in which the rows are independent."""
    return replace(view, sample=replace(view.sample, design=replace(view.design, cluster=None, sites=False)))


def _add_size(view: Study, store: Store) -> Estimate:
    design = view.design
    size = Estimate("n", value=design.observations())
    if view.binary and min(design.cases(view.positive), design.cases(~view.positive)) < _SMALL_CLASS:
        size = size.noted("small_class_in_level", least=_SMALL_CLASS)
    elif view.plan.data.time and view.cohort.follow_up.fewest < _SMALL_CLASS:
        size = size.noted("few_events_in_level", least=_SMALL_CLASS)
    elif not view.binary and design.cases() < _SMALL_LEVEL:
        size = size.noted("small_level", least=_SMALL_LEVEL)
    counts = [size, Estimate("share_of_rows", value=design.observations() / view.account.analysed)]
    if design.cluster is not None:
        counts.append(Estimate("clusters", value=design.units()))
    return store.add(counts, subset=view.subset)[0]


def _add_pairs(store: Store, aucs: Sequence[Level], confidence_level: float) -> None:
    differences = [
        difference.with_(subset=first.estimate.subset, at=at(against=second.estimate.subset[-1][1] or ""))
        for first, second in (combinations(aucs, 2) if len(aucs) <= _MOST_LEVELS_IN_PAIRS else ())
        for difference in subgroups.auc_difference(first, second, confidence_level)
    ]
    for primary in (True, False):
        store.add(with_holm([each for each in differences if each.primary == primary]), model=aucs[0].estimate.model)
