"""Folders as earlier releases wrote them. scripts/store_format_sample.py adds one for a new format."""

from pathlib import Path

import pytest

import rocaudit
from rocaudit.model.results import Results
from rocaudit.record.folder import read_results

STORED = Path(__file__).parent / "stored"


def test_every_format_is_stored():
    for version in range(1, Results.model_fields["format_version"].default + 1):
        assert read_results(STORED / f"format-{version}" / "report").format_version == version


@pytest.mark.parametrize("home", sorted(STORED.glob("*/")), ids=lambda home: home.name)
def test_a_later_release_opens_verifies_and_renders_it(cli, home, tmp_path, monkeypatch):
    monkeypatch.setattr(rocaudit, "__version__", "a later release")
    run = cli("verify", home / "report", "--data", home / "data.csv")
    # Wording may change between releases, which leaves the documents undecided. The numbers may not.
    assert run.status in (0, 4), run.err
    for proof in ("have their hashes", "the verdict agree", "SHA-256 of the data is the one", "estimates were recomp"):
        assert proof in run.err, run.err

    for command in (["render", home / "report", "--out", tmp_path, "--format", "html"], ["verify", tmp_path]):
        run = cli(*command)
        assert run.status == 0, run.err
    for name in ("estimates.csv", "plan.toml"):
        assert (tmp_path / name).read_bytes() == (home / "report" / name).read_bytes()
