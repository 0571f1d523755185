"""Each model's performance within the levels of each group column."""

from collections import defaultdict
from itertools import combinations

from rocaudit import formats
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate, Key
from rocaudit.model.results import reported_as
from rocaudit.sections.section import Part, Section
from rocaudit.stats import subgroups
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.subgroups import Level
from rocaudit.study import Rule, Study

SMALL_CLASS = 15
MOST_LEVELS_IN_PAIRS = 8


def compute(study: Study) -> Part:
    rules = [rule for model in study.plan.models for rule in study.rules(model)]
    details = {"columns": {}, "rules": [rule.tags for rule in rules], "small_class": SMALL_CLASS}
    part = Part(details=details | {"most_levels_in_pairs": MOST_LEVELS_IN_PAIRS})
    tests: list[Estimate] = []
    for column in study.plan.data.groups:
        tests += _add_column(part, study, column, rules)
    _warn(part, study, [test for test in tests if not test.exploratory])
    return part


def _add_column(part: Part, study: Study, column: str, rules: list[Rule]) -> list[Estimate]:
    """Returns the column's tests of heterogeneity."""
    factor = study.sample.factors[column]
    levels: dict[Key, list[Level]] = defaultdict(list)
    described = []
    for name, view in study.views(column, factor):
        classes = [view.design.observations(among) for among in (view.positive, ~view.positive)]
        counts = {"n": sum(classes), "positives": classes[0], "negatives": classes[1]}
        part.add([Estimate(metric, value=value) for metric, value in counts.items()], subset=view.subset)
        fewest = min(view.design.units(among) for among in (view.positive, ~view.positive))
        share = sum(classes) / study.account.analysed
        described.append(
            {"column": column, "name": name, "subset": view.subset, "small": fewest < SMALL_CLASS, "share": share}
        )
        for level in [*_add_aucs(part, view), *(level for rule in rules for level in _add_rates(part, view, rule))]:
            levels[level.estimate.key._replace(subset="")].append(level)

    pairs = list(combinations(range(len(described)), 2)) if len(described) <= MOST_LEVELS_IN_PAIRS else []
    part.details["columns"][column] = {"levels": described, "pairs": pairs}
    tests = []
    for key, found in levels.items():
        if key.metric == "auc":
            test = subgroups.auc_heterogeneity(found)
            differences = [
                difference.with_(subset=described[a]["subset"], at=f"against={factor.levels[b]}")
                for a, b in pairs
                for difference in subgroups.auc_difference(found[a], found[b], study.level)
            ]
            for primary in (True, False):
                part.add(with_holm([each for each in differences if each.primary == primary]), model=key.model)
        else:
            test = subgroups.share_heterogeneity(f"{key.metric}_heterogeneity", found)
        tests += part.add(test, model=key.model, subset=column, at=key.at, exploratory=found[0].estimate.exploratory)
    return tests


def _add_aucs(part: Part, view: Study) -> list[Level]:
    if not view.scored:
        return []
    levels = []
    for model, auc in zip(view.scored, view.paired.aucs, strict=True):
        primary = part.add(auc.closed_forms(view.level), model=model.name, subset=view.subset)[0]
        part.add(primary.rescaled("gini", 2, -1))
        levels.append(Level.of_auc(view.rankings[model.name], auc, primary))
    for (i, first), (j, second) in combinations(enumerate(view.scored), 2):
        difference = view.paired.difference(i, j).primary(view.level)
        part.add(difference, model=first.name, versus=second.name, subset=view.subset)
    return levels


def _add_rates(part: Part, view: Study, rule: Rule) -> list[Level]:
    confusion = view.confusion(rule)
    return [
        confusion.as_level(part.add(confusion.measure(metric), **rule.tags, subset=view.subset)[0])
        for metric in ("sensitivity", "specificity")
    ]


def _warn(part: Part, study: Study, tests: list[Estimate]) -> None:
    uneven: dict[str, list[str]] = defaultdict(list)
    for test in subgroups.differing(tests, study.level):
        measure = catalogue.metric(reported_as(test.metric.removesuffix("_heterogeneity"), study.plan)).in_text
        uneven[test.subset].append(f"the {measure} of {test.model}")
    clauses = [f"{column} ({formats.listed(list(dict.fromkeys(what)), 3)})" for column, what in uneven.items()]
    if clauses:
        part.warn(
            f"Performance differs by {formats.listed(clauses)}, by more than chance explains.", "subgroups_differ"
        )
    small = [
        level["subset"] for column in part.details["columns"].values() for level in column["levels"] if level["small"]
    ]
    if small:
        named = formats.listed([subset.replace("=", " = ", 1) for subset in small], 3)
        part.warn(
            f"Little can be said of {named}, with under {SMALL_CLASS} independent cases in a class.", "small_subgroups"
        )


SECTION = Section(
    "subgroups",
    "Subgroups",
    compute,
    lambda study: study.binary and bool(study.plan.data.groups),
    figures=f"{__name__}.figures",
)
