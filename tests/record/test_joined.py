"""A report whose table was joined from several files."""

import tomli_w
from record.reports import PASSWORD, certificate, lines, replace_in, write_p12
from support import simulated, write_csv

PLAN = {
    "data": {"file": "data.csv", "label": "y", "join": [{"file": "scores.csv", "on": "id"}]},
    "models": [{"score": "grade", "levels": ["low", "middle", "high"], "threshold": "middle"}],
    "analysis": {"n_resamples": 200},
    "criteria": [{"metric": "sensitivity", "at": "threshold=middle", "at_least": 0.3}],
}


def test_joined_files_are_hashed_recomputed_and_signed(cli, tmp_path, monkeypatch):
    table, ids = simulated(150), [f"p{number}" for number in range(150)]
    data = write_csv(tmp_path / "data.csv", {"id": ids, "y": table["y"]})
    grades = ["low" if score < 0.4 else "middle" if score < 0.6 else "high" for score in table["a"]]
    scores = write_csv(tmp_path / "scores.csv", {"id": ids, "grade": grades})
    (plan := tmp_path / "plan.toml").write_text(tomli_w.dumps(PLAN))
    run = cli("report", "--plan", plan, "--out", first := tmp_path / "first", "--format", "json")
    assert run.status == 0, run.err
    replace_in(first / "plan.toml", 'title = "', 'title = "Final: ')
    run = cli("render", first, "--plan", first / "plan.toml", "--out", report := tmp_path / "report")
    assert run.status == 0, run.err
    monkeypatch.setenv("ROCAUDIT_KEY_PASSWORD", PASSWORD)
    key = write_p12(tmp_path / "key.p12", certificate("Reviewer"))
    assert cli("sign", report, "--key", key, "--meaning", "approved").status == 0

    run = cli("verify", report, "--data", data)
    assert (run.status, "SHA-256 of the file in join 1" in lines(run, "Proved")) == (0, True), run.err
    moved = scores.rename(tmp_path / "moved.csv")
    assert cli("verify", report, "--data", data).status == 2
    run = cli("verify", report, "--data", data, "--join", moved)
    assert run.status == 0, run.err
    replace_in(moved, "high", "low")
    found = lines(cli("verify", report, "--data", data, "--join", moved), "Mismatch")
    assert "SHA-256 of the file in join 1 is not" in found
    assert "Estimates in results.json differ" in found
