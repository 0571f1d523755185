"""Warnings that the table may not mean what the plan takes it to mean."""

import numpy as np

from rocaudit import limits
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Floats
from rocaudit.data.cells import class_key, folded, number_in
from rocaudit.data.classes import is_conventional
from rocaudit.data.request import prediction_columns, score_columns
from rocaudit.data.scores import is_nines
from rocaudit.plan import Model
from rocaudit.stats.intervals.added_unit import FEWEST_SITES

_FEW_CLUSTERS = 30


def add_cautions(study: Study, store: Store) -> None:
    # Among classes that are words, `NA` may be one of them.
    keys = [class_key(name) for name in study.sample.label.levels]
    if study.account.missing_codes and not is_conventional(keys) and any(number_in(key) is None for key in keys):
        store.warn("class_read_as_missing")
    if study.account.reader_columns:
        store.warn("looks_like_reader_study")
    if study.account.follow_up_columns and study.binary:
        store.warn("looks_like_follow_up")
    if study.account.repeated_id_columns:
        store.warn("repeated_ids")
    _warn_of_steps(study, store)
    if study.design.cluster is not None:
        _warn_of_clusters(study, store)
    for model in study.scored:
        warn_of_scores(study, store, model)


def _warn_of_steps(study: Study, store: Store) -> None:
    for step, join in enumerate(study.account.joins, 1):
        if join.nearly_matched:
            store.warn("keys_nearly_match", step=step)
        if join.gives_label and join.unused:
            store.warn("joined_labels_unused", step=step)
    outputs = {folded(column) for column in (*score_columns(study.plan), *prediction_columns(study.plan))}
    if reasons := [rule.reason for rule in study.plan.data.exclude if folded(rule.column) in outputs]:
        store.warn("excluded_by_result", reasons=reasons)
    aggregation = study.account.aggregation
    if aggregation and (aggregation.partly_labelled or aggregation.partly_scored):
        store.warn("aggregated_in_part")


def _warn_of_clusters(study: Study, store: Store) -> None:
    clusters, kind = study.design.units(), study.plan.data.cluster_kind
    if kind == "site":
        if clusters < FEWEST_SITES:
            store.warn("too_few_sites", least=FEWEST_SITES)
    elif kind is None and study.account.analysed / clusters >= limits.LARGE_CLUSTER_ROWS:
        store.warn("cluster_kind_unstated")
    elif clusters < _FEW_CLUSTERS:
        store.warn("few_clusters")


def _warn_of_thresholds(study: Study, store: Store, model: Model) -> None:
    # Rows without an outcome count too, since applicants whom the cut-off declined have none.
    scores = (study.scored_rows or study.labelled or study.sample).scores[model.score or ""]
    lowest, highest = float(np.fmin.reduce(scores)), float(np.fmax.reduce(scores))
    # At the scores' own precision, as when rows are called.
    with np.errstate(over="ignore"):
        outside = [t for t in model.threshold if scores.dtype.type(t) < lowest or scores.dtype.type(t) > highest]
    if outside:
        ends = [model.as_written(end) if model.levels else f"{end:.6g}" for end in (lowest, highest)]
        store.warn(
            "threshold_outside_scores", model=model.name, ends=ends, thresholds=list(map(model.as_written, outside))
        )


def warn_of_scores(study: Study, store: Store, model: Model) -> None:
    _warn_of_thresholds(study, store, model)
    # The labelled rows hold NaN for an absent score, where the analysed ones may hold a stand-in.
    scores = (study.labelled or study.sample).scores[model.score or ""]
    lowest, highest = float(np.fmin.reduce(scores)), float(np.fmax.reduce(scores))
    for code in filter(is_nines, (lowest, highest)):
        if _lies_apart(code, scores):
            store.warn("score_looks_like_code", model=model.name, value=f"{code:.7g}")
    if model.probability and not model.confidence_in and 0.5 <= lowest < highest and _stops_at_half(study, scores):
        store.warn("score_looks_like_confidence", model=model.name)
    if (lowest, highest) == (0, 1) and np.array_equal(study.sample.scores[model.score or ""], study.positive):
        store.warn("score_equals_label", model=model.name)


def _lies_apart(code: float, scores: Floats) -> bool:
    """Whether a value such as -999 lies further from the other scores than they spread."""
    others = scores[(scores != code) & np.isfinite(scores)]
    return bool(len(others) and 0 < np.ptp(others) < np.abs(others - code).min())


def _stops_at_half(study: Study, scores: Floats) -> bool:
    """To have no score below 0.5 is natural only where nearly all rows are positive, and scores thin out above it."""
    overstates = np.nanmean(scores) - study.design.mean(study.positive) > 0.2
    return bool(overstates or np.count_nonzero(scores < 0.55) >= 8)
