"""A cut-off that was in force leaves every declined applicant without an outcome."""

import rocaudit

SCORES = list(range(400, 700))
TABLE = {"score": SCORES, "bad": [None if score <= 520 else int(score % 7 == 0) for score in SCORES]}


def findings(threshold):
    plan = {"profile": "credit", "models": [{"score": "score", "direction": "lower", "threshold": threshold}]}
    found = rocaudit.validate(TABLE, label="bad", plan=plan, n_resamples=200).findings
    return {finding.code: finding.text for finding in found}


def test_the_cut_off_in_force_is_not_said_to_be_off_the_scale_or_to_detect_nothing():
    found = findings(520)
    assert "approval rate of 59.7%" in found["approvals"]  # 179 of 300
    assert not found.keys() & {"threshold_outside_scores", "calls"}


def test_other_cut_offs_keep_those_findings():
    assert "calls" in findings(560)
    assert "from 400 to 699" in findings(0.5)["threshold_outside_scores"]


def test_groups_get_no_error_rates_at_the_cut_off_in_force():
    model = {"score": "score", "direction": "lower", "threshold": [520, 560]}
    plan = {"models": [model], "fairness": {"reference": {"sex": "F"}, "favourable": "negative"}}
    found = rocaudit.validate(TABLE | {"sex": ["F", "M"] * 150}, label="bad", plan=plan, n_resamples=200)
    in_force, stricter = (found.find("fnr", "score", subset="sex=F", at=f"threshold={cut}") for cut in (520, 560))
    assert (in_force.value, "has an outcome" in in_force.note) == (None, True)
    # The even multiples of 7 from 532 to 686 default, and 574 is the first to be approved.
    assert stricter.value == 9 / 12
