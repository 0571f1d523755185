"""How much of the positives the riskiest cases hold: the CAP curve, and gains and lift by decile."""

import numpy as np

from rocaudit.model.estimate import Estimate
from rocaudit.sections.section import Part, Section
from rocaudit.stats.roc.auc import ONE_CLASS
from rocaudit.stats.roc.gains import gain, positives_in_top
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.study import Study

_DECILES = 10


def compute(study: Study) -> Part:
    part = Part(details={"curves": {}, "obstacle": study.prevalence_obstacle})
    for name, ranking in study.rankings.items():
        obstacle = study.prevalence_obstacle or ("" if ranking.has_both_classes else ONE_CLASS)
        for decile, estimates in enumerate(_deciles(ranking, study.level, obstacle), 1):
            part.add(estimates, model=name, at=f"decile={decile}")
        if not obstacle:
            points = ranking.outline()
            tp, fp = ranking.tp[points], ranking.fp[points]
            curve = {"cases": (tp + fp) / (ranking.m + ranking.n), "positives": tp / ranking.m}
            part.details["curves"][name] = {axis: values.round(5) for axis, values in curve.items()}
    return part


def _deciles(ranking: Ranking, level: float, obstacle: str) -> list[list[Estimate]]:
    if obstacle:
        return [[Estimate(metric, note=obstacle) for metric in ("decile_rate", "gain", "lift")]] * _DECILES
    shares = np.arange(1, _DECILES + 1) / _DECILES
    reached = positives_in_top(ranking, shares)
    size = (ranking.m + ranking.n) / _DECILES
    rows = []
    for share, own in zip(shares, np.diff(reached, prepend=0).round(9), strict=True):
        found = gain(ranking, share, level)
        lift = found.rescaled("lift", 1 / share).with_(numerator=None, denominator=None)
        rows.append([Estimate("decile_rate", value=min(own / size, 1.0), numerator=own, denominator=size), found, lift])
    return rows


def applies(study: Study) -> bool:
    return bool(study.scored) and (study.plan.profile == "credit" or study.plan.fraud is not None)


SECTION = Section("gains", "Gains and lift", compute, applies, f"{__name__}.figures")
