"""`auc` and `compare`: one estimate from arrays, with no plan and no report."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from rocaudit import limits
from rocaudit.array_types import Bools, Floats
from rocaudit.data.arrays import read_arrays
from rocaudit.errors import InputError, quoted
from rocaudit.model.estimate import Estimate
from rocaudit.report.flat import FlatEstimate
from rocaudit.report.wording.names import Names
from rocaudit.stats.bootstrap.resampling import Resampling
from rocaudit.stats.design import Design
from rocaudit.stats.roc import auc_bootstrap
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.comparison import PairedAucs
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.stats.roc.roc_bootstrap import bootstrap_roc
from rocaudit.stats.roc.single_auc import single_auc
from rocaudit.stats.sorting import canonical_order
from rocaudit.stats.threads import in_threads

_CLOSED_FORMS = {"auto": Auc.primary, "delong": Auc.wald, "delong_logit": Auc.logit}


def auc(
    y_true: Any,
    y_score: Any,
    method: str = "auto",
    *,
    positive: object = None,
    direction: str = "higher",
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    seed: int = 1,
    jobs: int | None = None,
) -> FlatEstimate:
    """The area under the ROC curve, with ties counted as one half, and its interval.

    `method` is "auto" (the primary interval of docs/methods.md), "delong", "delong_logit",
    "bootstrap_percentile" or "bootstrap_bca". Name the `positive` label unless the labels are
    0/1, true/false, yes/no or positive/negative. Missing values are refused.

    >>> found = auc([0, 0, 0, 0, 1, 1, 1, 1], [0.1, 0.2, 0.3, 0.6, 0.4, 0.5, 0.7, 0.8], "delong_logit")
    >>> found.value, round(found.lower, 3), round(found.upper, 3)
    (0.875, 0.345, 0.989)
    """
    _check(method, [*_CLOSED_FORMS, *auc_bootstrap.METHODS], direction, confidence_level, n_resamples, seed, jobs)
    labels, scores = _oriented(y_true, {"y_score": y_score}, positive, direction)
    if method in _CLOSED_FORMS:
        estimate = _CLOSED_FORMS[method](single_auc(labels, scores[0], jobs), confidence_level)
    else:
        (ranking,), (replicates,) = _resampled(labels, scores, Resampling(n_resamples, seed, jobs))
        (estimate,) = auc_bootstrap.bootstrap_auc([method], ranking, replicates, confidence_level)
    if estimate.value is not None and estimate.value < 0.5:
        estimate = estimate.noted("auc_below_half")
    return _flat(estimate, confidence_level)


def compare(
    y_true: Any,
    score_a: Any,
    score_b: Any,
    method: str = "auto",
    *,
    positive: object = None,
    direction: str = "higher",
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    seed: int = 1,
    jobs: int | None = None,
) -> FlatEstimate:
    """The AUC of `score_a` minus that of `score_b` on the same rows, with its interval and two-sided p-value.

    `method` is "auto" (MOVER, with a t test), "delong", "bootstrap_percentile" or "bootstrap_bca".
    The other arguments are as for `auc`.
    """
    _check(method, ["auto", "delong", *auc_bootstrap.METHODS], direction, confidence_level, n_resamples, seed, jobs)
    labels, scores = _oriented(y_true, {"score_a": score_a, "score_b": score_b}, positive, direction)
    if method in auc_bootstrap.METHODS:
        (first, second), (a, b) = _resampled(labels, scores, Resampling(n_resamples, seed, jobs))
        (found,) = auc_bootstrap.bootstrap_difference([method], first, second, a - b, confidence_level)
        return _flat(found, confidence_level)
    design = Design(len(labels))
    rankings = in_threads(lambda score: Ranking(labels, score, design), scores, design.rows, jobs)
    difference = PairedAucs(rankings, jobs).difference(0, 1)
    found = difference.primary(confidence_level) if method == "auto" else difference.wald(confidence_level)
    return _flat(found, confidence_level)


def _flat(estimate: Estimate, level: float) -> FlatEstimate:
    return FlatEstimate.of(estimate.with_(level=level), Names())


def _oriented(y_true: Any, scores: dict[str, Any], positive: object, direction: str) -> tuple[Bools, list[Floats]]:
    labels, columns = read_arrays(y_true, scores, positive)
    return labels, [-column for column in columns] if direction == "lower" else columns


def _resampled(labels: Bools, scores: list[Floats], resampling: Resampling) -> tuple[list[Ranking], list[Floats]]:
    order, design = canonical_order(labels, scores), Design(len(labels))
    labels = labels[order]
    rankings = [Ranking(labels, score[order], design) for score in scores]
    return rankings, [replicates.auc for replicates in bootstrap_roc(rankings, resampling)]


def _check(
    method: str, methods: Sequence[str], direction: str, level: object, n_resamples: object, seed: object, jobs: object
) -> None:
    if method not in methods:
        raise InputError(f"There is no method {quoted([method])}.", f"Choose from {quoted(methods)}.")
    if direction not in ("higher", "lower"):
        raise InputError(f"direction cannot be {quoted([direction])}.", "Use 'higher' or 'lower'.")
    if not (isinstance(level, Real) and 0.5 <= float(level) <= 0.9999):
        raise InputError(f"confidence_level cannot be {level!r}.", "Give a share from 0.5 to 0.9999, such as 0.95.")
    for name, number, least, most in (
        ("n_resamples", n_resamples, limits.MIN_RESAMPLES, limits.MAX_RESAMPLES),
        ("seed", seed, 0, 2**63 - 1),
        ("jobs", 1 if jobs is None else jobs, 1, 4096),
    ):
        if not (isinstance(number, Integral) and least <= int(number) <= most):
            raise InputError(f"{name} cannot be {number!r}.", f"Give a whole number from {least:,} to {most:,}.")
