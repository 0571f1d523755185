"""What missing and equivocal results could do to the findings."""

from dataclasses import replace

import numpy as np

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.plan import Model
from rocaudit.sections.section import Part, Section
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.study import Study, absent, oriented

_BOUND = "A bound on the estimate, not an estimate, so it has no interval."


def compute(study: Study) -> Part:
    assert study.labelled is not None
    whole = replace(study, sample=study.labelled)
    part = Part(details={"rules": [], "lacking": {}})
    for model in study.plan.models:
        lacking = absent(model, whole.sample)
        part.details["lacking"][model.name] = [
            whole.design.observations(lacking & among) for among in (whole.positive, ~whole.positive)
        ]
        if model.score:
            part.add(_auc_bounds(whole, model), model=model.name)
        for rule in study.rules(model):
            ways = [f"{rule.at};absent={way}".lstrip(";") for way in ("positive", "negative")]
            calls = rule.calls(whole.sample)
            for at, called in zip(ways, (calls | lacking, calls), strict=True):
                confusion = Confusion(whole.positive, called, whole.design, study.level)
                found = [confusion.measure(metric)[0] for metric in ("sensitivity", "specificity")]
                part.add(found, **rule.tags | {"at": at})
            part.details["rules"].append(rule.tags | {"ways": ways})

    bounds = [e for e in part.estimates if e.metric.startswith("auc_") and e.model == study.scored[0].name]
    if bounds and study.plan.data.missing != "worst_case" and (bounds[1].value or 0) - (bounds[0].value or 0) > 0.05:
        worst, best = (formats.shown(bound).value for bound in bounds)
        part.warn(f"Had its absent results been known, the AUC of {bounds[0].model} could be from {worst} to {best}.")
    return part


def _auc_bounds(whole: Study, model: Model) -> list[Estimate]:
    """Every pair that involves an absent score is ranked wrongly, or else rightly."""
    known = ~absent(model, whole.sample)
    ranking = Ranking(whole.positive[known], oriented(model, whole.sample)[known], whole.design.take(known))
    pairs = whole.design.total(whole.positive) * whole.design.total(~whole.positive)
    known_share = ranking.m * ranking.n / pairs if pairs else np.nan
    worst = ranking.auc * known_share
    return [
        Estimate("auc_worst_case", value=worst, note=_BOUND),
        Estimate("auc_best_case", value=min(worst + 1 - known_share, 1), note=_BOUND),
    ]


SECTION = Section(
    "absent_results", "Missing and equivocal results", compute, lambda s: s.binary and s.labelled is not None
)
