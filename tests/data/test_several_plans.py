"""Several plans are served by one reading of a table."""

import io
import sys

import pytest

from rocaudit.data.dataset import read_datasets
from rocaudit.errors import InputError
from rocaudit.plan.schema import Plan

TEXT = b"a,b,score_a,score_b\n1,0,0.9,0.2\n0,1,0.1,0.7\n1,,0.8,0.3\n0,0,0.3,0.4\n"


def plan(label, score):
    return Plan.model_validate({"data": {"label": label}, "models": [{"score": score}]})


def test_standard_input_serves_every_plan(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT)))
    first, second = read_datasets("-", [plan("a", "score_a"), plan("b", "score_b")])
    assert first.sample.scores["score_a"].tolist() == [0.9, 0.1, 0.8, 0.3]
    assert second.sample.scores["score_b"].tolist() == [0.2, 0.7, 0.4]
    assert (first.account.excluded, second.account.excluded) == (0, 1)
    assert first.source == second.source


def test_a_later_plan_may_not_judge_a_label_against_itself(tmp_path):
    (tmp_path / "t.csv").write_bytes(TEXT)
    with pytest.raises(InputError, match="'b' is both the label"):
        list(read_datasets(tmp_path / "t.csv", [plan("a", "score_a"), plan("b", "b")]))
