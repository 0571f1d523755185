import warnings

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from rocaudit.stats.bootstrap.resampling import Resampling, Units, resample
from rocaudit.stats.classification.multiclass import top_class
from rocaudit.stats.classification.multiclass_bootstrap import (
    Resampled,
    balanced_size,
    bootstrap_calls,
    bootstrap_scores,
)
from rocaudit.stats.design import Design
from rocaudit.stats.sorting import canonical_order

RESAMPLING = Resampling(32, seed=3)


def by_pairs(truth, scores, mass):
    """Hand and Till's, the macro and the weighted AUC, from every pair of rows."""

    def auc(own, others):
        ours, score = truth == own, scores[own]
        wins = (score[ours, None] > score[others]) + 0.5 * (score[ours, None] == score[others])
        return mass[ours] @ wins @ mass[others] / mass[ours].sum() / mass[others].sum()

    present = np.unique(truth[mass > 0])
    against_rest = [auc(own, truth != own) for own in present]
    return {
        "auc_hand_till": np.mean([auc(own, truth == other) for own in present for other in present if other != own]),
        "macro_auc": np.mean(against_rest),
        "weighted_auc": np.average(against_rest, weights=[mass[truth == own].sum() for own in present]),
    }


def by_scikit_learn(truth, called, mass):
    given = {"y_true": truth[mass > 0], "y_pred": called[mass > 0], "sample_weight": mass[mass > 0]}
    with warnings.catch_warnings(action="ignore"):
        macro, weighted = (metrics.precision_recall_fscore_support(**given, average=a) for a in ("macro", "weighted"))
        return {
            "kappa": metrics.cohen_kappa_score(truth, called, sample_weight=mass),
            "mcc": metrics.matthews_corrcoef(**given),
            "macro_sensitivity": metrics.balanced_accuracy_score(**given),
            "macro_ppv": macro[0],
            "macro_f1": macro[2],
            "weighted_ppv": weighted[0],
            "weighted_f1": weighted[2],
        }


def drawn_masses(design, columns, stream):
    """What each replicate makes each row weigh, read straight from the resampler's draws."""
    units = Units.of(design, columns)
    draws = resample(units, lambda blocks: blocks.astype(float), RESAMPLING, stream)
    if units.of_row is not None:
        return draws[units.of_row].T * design.mass
    masses = np.zeros((design.rows, draws.shape[1]))
    np.add.at(masses, np.arange(design.rows) if units.rows is None else units.rows, draws)
    return masses.T * (1 if design.weight is None else design.weight)


def designed(kind, rng, rows):
    return Design(
        rows,
        count=rng.integers(1, 500 if kind == "large count" else 4, rows).astype(float) if "count" in kind else None,
        weight=rng.uniform(0.2, 3, rows) if "weight" in kind else None,
        cluster=rng.integers(0, 25, rows) if "cluster" in kind else None,
    )


DESIGNS = ["simple", "count", "large count", "weight", "cluster", "count weight", "count weight cluster"]


@pytest.mark.parametrize("kind", DESIGNS)
def test_every_replicate_of_the_aucs_equals_counting_pairs(kind):
    rng = np.random.default_rng(1)
    truth = rng.choice([0, 1, 3, 4], 70, p=[0.5, 0.3, 0.17, 0.03])
    scores = (rng.normal(size=(5, 70)) + (truth == np.arange(5)[:, None])).round(1)
    scores[0, :3] = np.inf, np.inf, -np.inf
    order = canonical_order(truth, scores)
    truth, scores, design = truth[order], scores[:, order], designed(kind, rng, 70)

    rising, falling = bootstrap_scores(truth, [list(scores), list(-scores)], [True, False], design, RESAMPLING)

    masses = [design.mass, *drawn_masses(design, [truth, *scores], "class scores")]
    expected = [by_pairs(truth, scores, mass) for mass in masses]
    for metric, found in rising.items():
        assert [found.value, *found.replicates] == pytest.approx([each[metric] for each in expected], abs=1e-12)
        assert np.array_equal(found.replicates, falling[metric].replicates)


@pytest.mark.parametrize("kind", DESIGNS)
def test_replicates_of_the_calls_equal_scikit_learn(kind):
    rng = np.random.default_rng(2)
    # Class 3 is never called, class 4 is called but never true, and class 2 is neither.
    truth = rng.choice([0, 1, 3], 80)
    called = np.where((rng.random(80) < 0.6) & (truth != 3), truth, rng.choice([0, 1, 4], 80, p=[0.5, 0.45, 0.05]))
    design = designed(kind, rng, 80)
    order = canonical_order(truth, [called, *(c for c in (design.weight, design.cluster) if c is not None)])
    truth, called, design = truth[order], called[order], design.take(order)

    (found,) = bootstrap_calls(truth, [called], design, RESAMPLING, "calls")

    masses = [design.mass, *drawn_masses(design, [truth, called], "calls")[:4]]
    expected = [by_scikit_learn(truth, called, mass) for mass in masses]
    for metric in expected[0]:
        observed = [found[metric].value, *found[metric].replicates[:4]]
        assert observed == pytest.approx([each[metric] for each in expected], abs=1e-12)
    specificities = [np.average(called[truth != k] != k, weights=design.mass[truth != k]) for k in (0, 1, 3)]
    assert found["macro_specificity"].value == pytest.approx(np.mean(specificities))


def test_the_earliest_class_wins_a_tie_for_the_top_score_alone():
    rows = np.array([[1, 1, 0], [0, 2, 2], [1, 1, 3], [-np.inf] * 3, [0, np.inf, 5]])
    called, tied = top_class(rows.T)
    assert called.tolist() == [0, 1, 2, 0, 1]
    assert tied.tolist() == [True, True, False, True, False]


def test_a_constant_call_has_no_matthews_correlation_under_weights():
    rng = np.random.default_rng(3)
    design = Design(200, weight=rng.random(200))
    (found,) = bootstrap_calls(rng.integers(0, 12, 200), [np.full(200, 5)], design, RESAMPLING)
    assert found["mcc"].percentile("mcc", 0.95).value is None


def test_a_summary_that_is_a_proportion_gets_its_exact_interval():
    spread = np.sqrt(0.9 * 0.1 / 200) * stats.zscore(np.arange(1000.0), ddof=1)
    exact = stats.binomtest(180, 200).proportion_ci()
    primary, percentile = Resampled(0.9, 0.9 + spread).estimates("macro_f1", 0.95, 10**9, 50)
    assert primary.interval == pytest.approx(exact)
    assert (primary.primary, percentile.primary, percentile.method) == (True, False, "bootstrap_percentile")
    kappa, _ = Resampled(0.8, 0.8 + 2 * spread).estimates("kappa", 0.95, 10**9, 50)
    assert kappa.interval == pytest.approx([2 * end - 1 for end in exact])


def test_a_perfect_summary_has_an_interval_that_rests_on_the_small_classes():
    size = balanced_size(np.repeat([0, 2], [10, 90]), Design(100))
    assert size == pytest.approx(4 / (1 / 10 + 1 / 90))
    primary, percentile = Resampled(1.0, np.ones(200)).estimates("macro_f1", 0.95, 10**9, size)
    assert primary.interval == pytest.approx((0.025 ** (1 / 36), 1))
    assert percentile.interval is None
