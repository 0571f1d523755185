"""How well each score ranks positives above negatives."""

from rocaudit.analysis.binary.histogram import score_histograms
from rocaudit.analysis.chance import warn_of_reversed_scores
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at
from rocaudit.stats.roc import auc_bootstrap
from rocaudit.stats.roc.ks import ks
from rocaudit.stats.roc.operating_points import roc_band
from rocaudit.stats.roc.partial_auc import partial_auc
from rocaudit.stats.roc.precision import average_precision
from rocaudit.stats.roc.ranking import Ranking


def analyse(study: Study, store: Store) -> None:
    specificity, level = study.plan.analysis.partial_auc_specificity, study.level
    primaries = []
    for (name, ranking), auc in zip(study.rankings.items(), study.paired.aucs, strict=True):
        primary = store.add(auc.closed_forms(level), model=name)[0]
        resampled = auc_bootstrap.bootstrap_auc(auc_bootstrap.METHODS, ranking, study.replicates[name].auc, level)
        store.add(resampled, model=name, primary=False)
        store.add([primary.rescaled("gini", 2, -1), ks(ranking, level)], model=name)
        if study.why_no_prevalence:
            store.add(Estimate("average_precision", name).noted(study.why_no_prevalence))
        else:
            store.add(average_precision(ranking, level), model=name)
        store.add(partial_auc(ranking, specificity, level), model=name, at=at(specificity=specificity))
        store.curves += _curves(study, name, ranking)
        primaries.append(primary)
    store.curves += score_histograms(study)
    store.conclude("ranking", primaries[0])
    warn_of_reversed_scores(store, primaries)


def roc_curves(name: str, ranking: Ranking, level: float) -> list[Curve]:
    """The ROC curve and its band."""
    points = ranking.outline()
    tp, fp = ranking.tp[points], ranking.fp[points]
    fpr, lower, upper = map(coordinates, roc_band(ranking, level))
    return [
        Curve("roc", name, x=coordinates(fp / ranking.n), y=coordinates(tp / ranking.m)),
        Curve("roc_band", name, x=fpr, lower=lower, upper=upper),
    ]


def _curves(study: Study, name: str, ranking: Ranking) -> list[Curve]:
    curves = roc_curves(name, ranking, study.level)
    if not study.why_no_prevalence:
        points = ranking.outline()[1:]
        precision = coordinates(ranking.tp[points] / (ranking.tp[points] + ranking.fp[points]))
        curves.append(Curve("precision_recall", name, x=curves[0].y, y=(precision[0], *precision)))
    return curves
