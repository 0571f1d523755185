"""How well each score ranks positives above negatives."""

from typing import Any

from rocaudit.formats import spelled
from rocaudit.model.estimate import Estimate
from rocaudit.plan import Model
from rocaudit.sections.discrimination.findings import describe_aucs
from rocaudit.sections.discrimination.histogram import histogram
from rocaudit.sections.section import Part, Section
from rocaudit.stats.roc import auc_bootstrap
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.ks import ks
from rocaudit.stats.roc.operating_points import roc_band
from rocaudit.stats.roc.partial_auc import partial_auc
from rocaudit.stats.roc.precision import average_precision
from rocaudit.study import Study


def compute(study: Study) -> Part:
    specificity = study.plan.analysis.partial_auc_specificity
    part = Part(details={"models": {}, "partial_at": f"specificity={spelled(specificity)}"})
    primaries = []
    for model, auc in zip(study.scored, study.paired.aucs, strict=True):
        primary = part.add(_aucs(study, model, auc), model=model.name)[0]
        ranking = study.rankings[model.name]
        gini, gap, _ = part.add(
            [primary.rescaled("gini", 2, -1), ks(ranking, study.level), _average_precision(study, model)],
            model=model.name,
        )
        part.add(partial_auc(ranking, specificity, study.level), model=model.name, at=part.details["partial_at"])
        part.details["models"][model.name] = _curves(study, model)
        part.headlines += [primary, gini, gap] if study.plan.profile == "credit" else [primary]
        primaries.append(primary)
    describe_aucs(part, study, primaries)
    return part


def _aucs(study: Study, model: Model, auc: Auc) -> list[Estimate]:
    ranking, replicates = study.rankings[model.name], study.replicates[model.name]
    resampled = auc_bootstrap.bootstrap_auc(auc_bootstrap.METHODS, ranking, replicates.auc, study.level)
    return [*auc.closed_forms(study.level), *(estimate.with_(primary=False) for estimate in resampled)]


def _average_precision(study: Study, model: Model) -> Estimate:
    if study.prevalence_obstacle:
        return Estimate("average_precision", note=study.prevalence_obstacle)
    return average_precision(study.rankings[model.name], study.level)


def _curves(study: Study, model: Model) -> dict[str, Any]:
    ranking = study.rankings[model.name]
    points = ranking.outline()
    tp, fp = ranking.tp[points], ranking.fp[points]
    curves = {"fpr": fp / ranking.n, "tpr": tp / ranking.m}
    curves |= dict(zip(("band_fpr", "band_lower", "band_upper"), roc_band(ranking, study.level), strict=True))
    if not study.prevalence_obstacle:
        curves["precision"] = tp[1:] / (tp + fp)[1:]
    distribution = histogram(study.sample.scores[model.score or ""], study.positive, study.design)
    return {name: values.round(5) for name, values in curves.items()} | {"histogram": distribution}


SECTION = Section(
    "discrimination", "Discrimination", compute, lambda study: bool(study.scored), figures=f"{__name__}.figures"
)
