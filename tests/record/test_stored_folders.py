"""Folders as earlier releases wrote them. scripts/store_format_sample.py adds those of a new format."""

from pathlib import Path

import pytest

STORED = sorted((Path(__file__).parent / "stored").glob("format-*/*/"))


@pytest.mark.parametrize("home", STORED, ids=lambda home: f"{home.parent.name}-{home.name}")
def test_its_files_have_their_hashes(cli, home):
    assert "have their hashes" in cli("verify", home / "report").err
