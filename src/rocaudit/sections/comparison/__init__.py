"""Paired comparisons of models on the same rows."""

from collections.abc import Iterator
from itertools import combinations, product

from rocaudit.model.estimate import Estimate
from rocaudit.sections.comparison.findings import describe_calls, describe_lead
from rocaudit.sections.section import Part, Section
from rocaudit.stats.classification.paired_proportions import paired_difference
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.roc import auc_bootstrap
from rocaudit.study import Rule, Study


def compute(study: Study) -> Part:
    part = Part(details={"auc_pairs": [], "rule_pairs": []})
    if len(study.scored) > 1:
        by_pair = [_auc_differences(study, *pair) for pair in combinations(range(len(study.scored)), 2)]
        by_method = [with_holm(family) for family in zip(*by_pair, strict=True)]
        for estimates in zip(*by_method, strict=True):
            part.add(estimates)
        part.details["auc_pairs"] = [(e.model, e.versus) for e in by_method[0]]
        if len(study.scored) > 2:
            part.add(study.paired.omnibus())
        describe_lead(part, study, by_method[0])

    pairs = list(_rule_pairs(study))
    families = [
        part.add(with_holm([_call_difference(study, metric, *pair) for pair in pairs]))
        for metric in ("sensitivity_difference", "specificity_difference")
    ]
    part.details["rule_pairs"] = [{"model": e.model, "versus": e.versus, "at": e.at} for e in families[0]]
    if len(study.scored) < 2 and pairs:
        describe_calls(part, study, families[0][0], families[1][0])
    return part


def _auc_differences(study: Study, first: int, second: int) -> list[Estimate]:
    a, b = study.scored[first].name, study.scored[second].name
    difference = study.paired.difference(first, second)
    replicates = study.replicates[a].auc - study.replicates[b].auc
    others = [difference.wald(study.level)]
    others += auc_bootstrap.bootstrap_difference(
        auc_bootstrap.METHODS, study.rankings[a], study.rankings[b], replicates, study.level
    )
    estimates = [difference.primary(study.level), *(other.with_(primary=False) for other in others)]
    return [estimate.with_(model=a, versus=b) for estimate in estimates]


def _rule_pairs(study: Study) -> Iterator[tuple[Rule, Rule]]:
    """Two models' rules in step where they have equally many, and otherwise each with each."""
    for first, second in combinations([study.rules(model) for model in study.plan.models], 2):
        yield from zip(first, second, strict=True) if len(first) == len(second) else product(first, second)


def _call_difference(study: Study, metric: str, first: Rule, second: Rule) -> Estimate:
    truth = metric == "sensitivity_difference"
    right = [rule.calls(study.sample) == truth for rule in (first, second)]
    difference = paired_difference(metric, right[0], right[1], study.positive == truth, study.design, study.level)
    return difference.with_(
        model=first.model.name,
        versus=second.model.name,
        at="/".join(dict.fromkeys(filter(None, (first.at, second.at)))),
        exploratory=first.exploratory or second.exploratory,
    )


SECTION = Section(
    "comparison",
    "Comparison of models",
    compute,
    lambda study: study.binary and len(study.plan.models) > 1,
    figures=f"{__name__}.figures",
)
