"""Each class against the rest: its ROC curves, AUCs and their paired differences."""

from itertools import combinations

from rocaudit.model.estimate import Estimate
from rocaudit.sections.multiclass.classes import Classes
from rocaudit.sections.section import Part
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.roc.comparison import PairedAucs
from rocaudit.stats.roc.ranking import Ranking

# Shared among the classes, whose panels shrink as they grow in number.
_CURVE_POINTS = 800
_FEWEST_POINTS = 60


def add_rankings(part: Part, classes: Classes) -> None:
    study, scored = classes.study, classes.scored
    curves: dict[str, list[object]] = {model.name: [] for model in scored}
    part.details["curves"] = curves
    if not scored:
        return
    differences: list[Estimate] = []
    for code, subset, rows in classes.each():
        rankings = [Ranking(rows, classes.oriented(model, code), study.design) for model in scored]
        paired = PairedAucs(rankings)
        for model, ranking, auc in zip(scored, rankings, paired.aucs, strict=True):
            part.add(classes.as_sampled(auc.closed_forms(study.level)), model=model.name, subset=subset)
            curves[model.name].append(_curve(ranking, max(_CURVE_POINTS // len(classes.names), _FEWEST_POINTS)))
        for (i, first), (j, second) in combinations(enumerate(scored), 2):
            (difference,) = classes.as_sampled([paired.difference(i, j).primary(study.level)])
            differences.append(difference.with_(model=first.name, versus=second.name, subset=subset))
    part.add(with_holm(differences))


def _curve(ranking: Ranking, most: int) -> dict[str, object] | None:
    if not ranking.has_both_classes:
        return None
    points = ranking.outline(most)
    return {"fpr": (ranking.fp[points] / ranking.n).round(4), "tpr": (ranking.tp[points] / ranking.m).round(4)}
