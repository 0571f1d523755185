"""Random plans on awkward tables: each is refused, or gives the right numbers in a folder that `verify` accepts."""

import json
import os
import re

import numpy as np
import polars as pl
import pytest
from random_studies import pick, plain_study, reader_study, study_with_steps, time_to_event_study

import rocaudit

# To search further, give a range of seeds such as 100-400.
FURTHER = os.environ.get("ROCAUDIT_RANDOM_PLANS")
EVERY_FORMAT = "html,pdf,docx,xlsx,figures"
WRITERS = ("write_csv", "write_parquet", "write_ndjson", "write_excel")
# None of these is refused, and between them they have every step. The first of each kind goes through every format.
SEEDS = {
    # In 14 and 32 a section has no further tables to point to.
    plain_study: (5, 1, 14, 32),
    study_with_steps: (2, 0, 8, 9),
    # In 0 a whole modality is below chance.
    reader_study: (9, 0, 7),
    # In 2 the scaled Brier score has too few cases for an interval.
    time_to_event_study: (0, 2, 12),
}
STUDIES = [
    (kind, seed, EVERY_FORMAT if seed == seeds[0] else "html") for kind, seeds in SEEDS.items() for seed in seeds
]


def written(rng, rows, path):
    with path.open("wb") as file:
        getattr(pl.DataFrame(rows, infer_schema_length=None), pick(rng, *WRITERS))(file)
    return path


def check_study(kind, seed, formats, folder, cli):
    rng = np.random.default_rng(seed)
    study = kind(rng)
    data, out = written(rng, study.rows, folder / "data"), folder / "out"
    if study.joined:
        study.plan["data"]["join"][0]["file"] = written(rng, study.joined, folder / "joined")
    found = rocaudit.validate(data, plan=study.plan)

    for estimate in found.estimates:
        assert not estimate.interval or estimate.lower <= estimate.upper, estimate
        assert estimate.p_value is None or 0 <= estimate.p_value <= 1, estimate
    for value, what, where in study.expected:
        assert found.find(*what, **where).value == pytest.approx(value, abs=1e-9), (what, where)

    found.write(out, formats=formats)
    json.loads((out / "results.json").read_bytes(), parse_constant=pytest.fail)
    if (out / "report.html").exists():
        # A link that leads nowhere would stop the PDF.
        page = (out / "report.html").read_text(encoding="utf-8")
        assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))
    verified = cli("verify", out, "--data", data)
    assert verified.status == 0, verified.err


@pytest.mark.parametrize(("kind", "seed", "formats"), STUDIES)
def test_a_random_study_is_right_and_verified(tmp_path, cli, kind, seed, formats):
    check_study(kind, seed, formats, tmp_path, cli)


if FURTHER:

    @pytest.mark.parametrize("kind", SEEDS)
    @pytest.mark.parametrize("seed", range(*map(int, FURTHER.split("-"))))
    def test_a_further_study_is_refused_or_right(tmp_path, cli, kind, seed):
        try:
            check_study(kind, seed, EVERY_FORMAT if seed % 50 == 49 else "json" if seed % 3 else "html", tmp_path, cli)
        except rocaudit.InputError as refusal:
            pytest.skip(f"refused: {refusal}")


def test_a_rival_with_no_result_in_one_class_leaves_the_difference_undefined():
    table = {"y": [0, 1, 1], "a": [0.2, 0.6, 0.9], "b": [None, 0.5, 0.7], "k": [5000, 4000, 3000]}
    plan = {"data": {"label": "y", "count": "k", "missing": "worst_case"}}
    found = rocaudit.validate(table, plan=plan, scores=["a", "b"])
    assert found.find("auc", "a").value == 1
    assert found.find("auc_difference", "a", versus="b").value is None
