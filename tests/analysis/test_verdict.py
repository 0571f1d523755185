import pytest
from pytest import approx
from scipy.stats import binom
from support import said, simulated

import rocaudit
from rocaudit import InputError
from rocaudit.analysis import endpoint
from rocaudit.model.estimate import Estimate
from rocaudit.model.judgement import Judgement, holds
from rocaudit.plan import Criterion
from rocaudit.report.wording.criteria import criterion_text
from rocaudit.report.wording.names import Names
from rocaudit.stats.roc import roc_bootstrap

TABLE = simulated(600)
MODELS = [{"score": "a", "threshold": [0.3, 0.5]}, {"score": "b"}]


def judged(*criteria, table=TABLE, models=MODELS, **data):
    plan = {"data": {"label": "y", "groups": ["site"]} | data, "models": models, "criteria": list(criteria)}
    return rocaudit.validate(table, plan=plan | {"analysis": {"n_resamples": 200}})


def judge_one(estimate, **keys):
    criterion = Criterion(metric=estimate.metric, **keys)
    return Judgement(criterion, estimate, holds(criterion, estimate))


@pytest.mark.parametrize(
    ("criterion", "met"),
    [
        ({"at_least": 0.80}, False),
        ({"at_least": 0.79}, False),
        ({"at_least": 0.7899}, True),
        ({"at_least": 0.80, "on": "estimate"}, True),
        ({"at_most": 0.85}, False),
        ({"at_least": 0.7, "at_most": 0.9}, True),
        ({"at_least": 0.7, "at_most": 0.84}, False),
    ],
)
def test_the_bound_must_lie_strictly_beyond_the_goal(criterion, met):
    assert judge_one(Estimate("auc", value=0.82, lower=0.79, upper=0.85), **criterion).met is met


@pytest.mark.parametrize("side", ["at_least", "at_most"])
def test_a_model_at_its_goal_passes_at_most_one_time_in_twenty(side):
    # With 1 hit in 40, Wilson's lower bound is 0.0044, yet a true 0.004 gives a hit in 15% of studies.
    size, goal = 40, 0.004 if side == "at_least" else 0.996
    false_passes = 0
    for hits in (*range(4), *range(size - 3, size + 1)):
        table = {"y": [1] * size + [0] * 5, "call": [1] * hits + [0] * (size - hits + 5)}
        found = judged({"metric": "sensitivity", side: goal}, table=table, models=[{"prediction": "call"}], groups=[])
        false_passes += (found.verdict == "met") * binom.pmf(hits, size, goal)
        if hits == (1 if side == "at_least" else size - 1):
            assert found.results.criteria[0].estimate.method == "clopper_pearson"
    assert 0 < false_passes <= 0.05


def test_what_cannot_be_estimated_meets_nothing():
    assert not judge_one(Estimate("auc", value=0.99), at_least=0.5).met
    assert not judge_one(Estimate("auc"), at_most=0.5, on="estimate").met


def test_a_near_miss_never_prints_as_the_goal():
    text = criterion_text(judge_one(Estimate("auc", value=0.83, lower=0.7996, upper=0.86), at_least=0.8), Names())
    assert (text.found.split(), text.outcome) == (["0.830", "(0.7996", "to", "0.860)"], "Not met")


def test_all_criteria_must_hold():
    easy = {"metric": "sensitivity", "model": "a", "at": "threshold = 0.30", "subset": "site=north", "at_least": 0.5}
    assert judged(easy).verdict == "met"
    assert judged(easy, {"metric": "auc", "model": "b", "at_least": 0.95}).verdict == "not_met"
    assert judged().verdict == "none"


def test_a_pair_may_be_named_in_either_order():
    found = judged(
        {"metric": "auc_difference", "model": "a", "versus": "b", "at_least": 0},
        {"metric": "auc_difference", "model": "b", "versus": "a", "at_least": -0.03},
        {"metric": "auc_difference", "model": "b", "versus": "a", "at_least": 0.05, "on": "p_value"},
    )
    superior, non_inferior, _ = found.criteria
    assert [judgement.met for judgement in found.criteria] == [True, False, False]
    assert non_inferior.estimate.lower == -superior.estimate.upper


@pytest.mark.parametrize(
    ("criterion", "message"),
    [
        ({"metric": "auroc", "model": "a"}, "Did you mean 'auc'"),
        ({"metric": "auc"}, "selects 2 estimates. Set model"),
        ({"metric": "auc", "model": "c"}, "no auc with model 'c'"),
        ({"metric": "auc", "model": "a", "subset": "site=North"}, "Did you mean 'site=north'"),
        ({"metric": "sensitivity", "model": "a"}, "Set at to one of 'threshold=0.3', 'threshold=0.5'"),
        ({"metric": "sensitivity", "model": "b"}, "chosen from the same data"),
        ({"metric": "sensitivity", "model": "a", "at": "specificity=0.9"}, "chosen from the same data"),
        ({"metric": "ici", "model": "a"}, 'on = "estimate"'),
        ({"metric": "auc", "model": "a", "at_least": 80}, "80% as 0.80"),
        ({"metric": "auc", "model": "a", "on": "p_value"}, "has no test"),
        ({"metric": "auc_heterogeneity", "model": "a", "subset": "site"}, 'on = "p_value"'),
    ],
)
def test_a_criterion_that_cannot_be_judged_is_refused(criterion, message):
    with pytest.raises(InputError, match=rf"criteria\[1\].*{message}"):
        judged({"at_least": 0.5} | criterion)


def test_the_refusal_comes_before_long_work(monkeypatch):
    resampled_rows = []
    real = roc_bootstrap.resample
    monkeypatch.setattr(endpoint, "_LONG_WORK", 0)
    monkeypatch.setattr(
        roc_bootstrap, "resample", lambda units, *rest: resampled_rows.append(units.strata[-1]) or real(units, *rest)
    )
    with pytest.raises(InputError, match="selects 2"):
        judged({"metric": "sensitivity", "model": "a", "at_least": 0.5})
    assert max(resampled_rows) <= 200


def abstaining():
    """Model a gives no score for the 30 positives that it finds hardest."""
    hardest = sorted(range(600), key=lambda row: (-TABLE["y"][row], TABLE["a"][row]))[:30]
    return TABLE | {"a": [None if row in hardest else score for row, score in enumerate(TABLE["a"])]}


def test_a_model_cannot_pass_by_abstaining():
    criterion = {"metric": "auc", "model": "a", "at_least": 0.83}
    with pytest.raises(InputError, match=r"30 labelled rows lack.*worst_case"):
        judged(criterion, table=abstaining())
    excluded, worst = (judged(criterion, table=abstaining(), missing=way) for way in ("exclude", "worst_case"))
    assert (excluded.verdict, worst.verdict) == ("met", "not_met")
    assert worst.find("auc", "a").value == approx(excluded.find("auc_worst_case", "a").value)
    assert "30 of 600 rows were excluded" in said(excluded)["rows_excluded"]
    assert "plan directs" in said(worst)["counted_as_wrong"]


def test_the_worst_case_of_a_rival_helps_no_model():
    with pytest.raises(InputError, match="would help it pass"):
        judged(
            {"metric": "auc_difference", "model": "b", "versus": "a", "at_least": 0},
            table=abstaining(),
            missing="worst_case",
        )


def test_a_criterion_needs_a_goal():
    with pytest.raises(ValueError, match="at_least"):
        Criterion(metric="auc")
