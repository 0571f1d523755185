"""Warnings that the table may not mean what the plan takes it to mean."""

import numpy as np

from rocaudit import formats, limits
from rocaudit.array_types import Floats
from rocaudit.data.cells import class_key, number_in
from rocaudit.data.classes import is_conventional
from rocaudit.data.scores import is_nines
from rocaudit.plan import Model
from rocaudit.sections.section import Part
from rocaudit.study import Study

_FEW_CLUSTERS = 30
_FEWEST_SITES = 5


def add_cautions(part: Part, study: Study) -> None:
    _warn_of_missing_codes(part, study)
    _warn_of_repeated_ids(part, study)
    _warn_of_clusters(part, study)
    for model in study.scored:
        # The labelled rows hold NaN for an absent score, where the analysed ones may hold a stand-in.
        scores = (study.labelled or study.sample).scores[model.score or ""]
        ends = float(np.fmin.reduce(scores)), float(np.fmax.reduce(scores))
        _warn_of_thresholds(part, model, scores, *ends)
        _warn_of_score_codes(part, model, scores, *ends)
        if model.probability and not model.confidence_in and ends[0] >= 0.5:
            _warn_of_confidence(part, study, model, scores)
        if ends == (0, 1) and np.array_equal(study.sample.scores[model.score or ""], study.positive):
            part.warn(
                f"The score of {model.name} equals the label in every row. Check that it is not a copy of the label.",
                "score_equals_label",
            )


def _warn_of_missing_codes(part: Part, study: Study) -> None:
    """Among classes that are words, `NA` may be one of them."""
    keys = [class_key(name) for name in study.sample.label.levels]
    codes = study.account.missing_codes
    if codes and not is_conventional(keys) and any(number_in(key) is None for key in keys):
        part.warn(
            f"Labels or predictions written as {formats.listed([f'“{code}”' for code in codes])} were read as "
            "missing. If that is the name of a class, list all the classes in data.classes.",
            "class_read_as_missing",
        )


def _warn_of_repeated_ids(part: Part, study: Study) -> None:
    if columns := study.account.repeated_id_columns:
        part.warn(
            f"Rows are taken as independent, but ids recur in {formats.listed([f'“{name}”' for name in columns])}, "
            "which the plan does not use. If a subject has several rows, the intervals are too narrow: "
            "name its column in data.cluster.",
            "repeated_ids",
        )


def _warn_of_clusters(part: Part, study: Study) -> None:
    if study.design.cluster is None:
        return
    clusters, kind = study.design.units(), study.plan.data.cluster_kind
    counted, mean_rows = formats.counted(clusters, "cluster"), study.account.analysed / clusters
    if kind == "site":
        if clusters < _FEWEST_SITES:
            part.warn(
                f"With only {formats.counted(clusters, 'site')}, no interval can allow for differences between "
                f"sites: that takes at least {_FEWEST_SITES}. Name the column in data.groups, in place of "
                "data.cluster, for results that hold for these sites alone.",
                "too_few_sites",
            )
    elif kind is None and mean_rows >= limits.LARGE_CLUSTER_ROWS:
        part.warn(
            f"The intervals are wide because they treat each cluster as one subject, whose rows could all be wrong "
            f"together, and the data hold {counted} of {formats.count(round(mean_rows))} rows on average. "
            'If the clusters are sites, such as hospitals, set data.cluster_kind = "site"; if not, "subject".',
            "cluster_kind_unstated",
        )
    elif clusters < _FEW_CLUSTERS:
        part.warn(
            f"With only {counted}, the intervals are wide: they allow for all rows of a cluster being wrong together.",
            "few_clusters",
        )


def _warn_of_thresholds(part: Part, model: Model, scores: Floats, lowest: float, highest: float) -> None:
    # At the scores' own precision, as when rows are called.
    with np.errstate(over="ignore"):
        outside = [t for t in model.threshold if scores.dtype.type(t) < lowest or scores.dtype.type(t) > highest]
    if outside:
        part.warn(
            f"The scores of {model.name} run from {lowest:.6g} to {highest:.6g}, so every row gets the same call at a "
            f"threshold of {formats.listed([formats.exact(t) for t in outside])}. "
            "Check that the threshold is on the scale of the scores.",
            "threshold_outside_scores",
        )


def _warn_of_score_codes(part: Part, model: Model, scores: Floats, lowest: float, highest: float) -> None:
    """A value such as -999 that lies further from the other scores than they spread. Probabilities are refused."""
    for code in filter(is_nines, (lowest, highest)):
        others = scores[(scores != code) & np.isfinite(scores)]
        if len(others) and 0 < np.ptp(others) < np.abs(others - code).min():
            part.warn(
                f"The score {code:.7g} of {model.name} lies far from all its others. If it is a code for no result, "
                "list it in data.equivocal, since it now counts as a score.",
                "score_looks_like_code",
            )


def _warn_of_confidence(part: Part, study: Study, model: Model, scores: Floats) -> None:
    """No score is below 0.5. That is natural only where nearly all rows are positive, and scores thin out above it."""
    overstates = np.nanmean(scores) - study.design.mean(study.positive) > 0.2
    stops_at_half = np.count_nonzero(scores < 0.55) >= 8
    if (overstates or stops_at_half) and np.nanmin(scores) < np.nanmax(scores):
        part.warn(
            f"No score of {model.name} is below 0.5, as when a program saves the probability of whichever class it "
            "called. If so, the results are wrong: name the column of called classes in the model's confidence_in.",
            "score_looks_like_confidence",
        )
