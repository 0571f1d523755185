"""How well each score ranks positives above negatives."""

from typing import Any

import numpy as np

from rocaudit.formats import spelled
from rocaudit.model.estimate import Estimate
from rocaudit.plan import Model
from rocaudit.sections.discrimination.findings import describe_aucs
from rocaudit.sections.discrimination.histogram import histogram
from rocaudit.sections.section import Part, Section
from rocaudit.stats.bootstrap.intervals import bootstrap_estimate, pointwise_band
from rocaudit.stats.roc import auc_bootstrap
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.precision import average_precision
from rocaudit.study import Study

_KS_CAUTION = "KS is a maximum, so it and its interval lean high in small samples."


def compute(study: Study) -> Part:
    part = Part(details={"models": {}, "partial_at": f"specificity={spelled(_partial_specificity(study))}"})
    primaries = []
    for model, auc in zip(study.scored, study.paired.aucs, strict=True):
        primary = part.add(_aucs(study, model, auc), model=model.name)[0]
        gini, ks, _ = part.add(
            [primary.rescaled("gini", 2, -1), _ks(study, model), _average_precision(study, model)], model=model.name
        )
        part.add(_partial_aucs(study, model), model=model.name, at=part.details["partial_at"])
        part.details["models"][model.name] = _curves(study, model)
        part.headlines += [primary, gini, ks] if study.plan.profile == "credit" else [primary]
        primaries.append(primary)
    describe_aucs(part, study, primaries)
    return part


def _aucs(study: Study, model: Model, auc: Auc) -> list[Estimate]:
    ranking, replicates = study.rankings[model.name], study.replicates[model.name]
    resampled = auc_bootstrap.bootstrap_auc(auc_bootstrap.METHODS, ranking, replicates.auc, study.level)
    return [*auc.closed_forms(study.level), *(estimate.with_(primary=False) for estimate in resampled)]


def _ks(study: Study, model: Model) -> Estimate:
    ks = bootstrap_estimate("ks", study.rankings[model.name].ks, study.replicates[model.name].ks, study.level)
    return ks if ks.note else ks.with_(note=_KS_CAUTION)


def _average_precision(study: Study, model: Model) -> Estimate:
    if study.prevalence_obstacle:
        return Estimate("average_precision", note=study.prevalence_obstacle)
    return average_precision(study.rankings[model.name], study.level)


def _partial_specificity(study: Study) -> float:
    return study.plan.analysis.partial_auc_specificity


def _partial_aucs(study: Study, model: Model) -> list[Estimate]:
    specificity = _partial_specificity(study)
    width = 1 - specificity
    replicates = study.replicates[model.name].partial_area[np.searchsorted(study.roc_grid, width)]
    raw = bootstrap_estimate(
        "partial_auc", study.rankings[model.name].partial_auc(specificity), replicates, study.level
    )
    chance = width**2 / 2
    stretch = 0.5 / (width - chance)
    return [raw, raw.rescaled("partial_auc_standardised", stretch, 0.5 - chance * stretch)]


def _curves(study: Study, model: Model) -> dict[str, Any]:
    ranking = study.rankings[model.name]
    points = ranking.outline()
    tp, fp = ranking.tp[points], ranking.fp[points]
    lower, upper = pointwise_band(study.replicates[model.name].sensitivity, study.level)
    curves = {
        "fpr": fp / ranking.n,
        "tpr": tp / ranking.m,
        "band_fpr": np.append(study.roc_grid, 1),
        "band_lower": np.append(lower, 1),
        "band_upper": np.append(upper, 1),
    }
    if not study.prevalence_obstacle:
        curves["precision"] = tp[1:] / (tp + fp)[1:]
    distribution = histogram(study.sample.scores[model.score or ""], study.positive, study.design)
    return {name: values.round(5) for name, values in curves.items()} | {"histogram": distribution}


SECTION = Section(
    "discrimination", "Discrimination", compute, lambda study: bool(study.scored), figures=f"{__name__}.figures"
)
