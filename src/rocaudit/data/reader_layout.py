"""Telling a table of reads from an ordinary one, by the names and first rows of its columns."""

import re
from collections.abc import Mapping

import polars as pl

from rocaudit.data.cells import letters
from rocaudit.data.subjects import names_a_subject

_ID = "(id|no|nr|num|number|name|code)?"
_READER = re.compile(
    rf"(reader|rater|observer|radiologist|pathologist|cardiologist|dermatologist|grader|annotator|clinician|rdr){_ID}"
)
_IMAGE = re.compile(rf"(image|img|scan|slide|exam|study|lesion|accession){_ID}")
# A second opinion on a few cases does not make a reader study.
_SHARE_OF_CASES = 0.5
_FEWEST_CASES = 5


def names_a_reader(name: str) -> bool:
    return bool(_READER.fullmatch(letters(name)))


def names_a_case(name: str) -> bool:
    return names_a_subject(name) or bool(_IMAGE.fullmatch(letters(name)))


def reader_and_case(columns: Mapping[str, pl.Series]) -> tuple[str, ...]:
    """The names of a column of readers and one of cases, if most cases have several readers."""
    for reader in filter(names_a_reader, columns):
        shared = {name: _shared(columns[reader], columns[name].alias(name)) for name in filter(names_a_case, columns)}
        # The finest id decides, since a patient's two images may each have had one reader.
        case = max(shared, key=lambda name: len(shared[name]), default=None)
        if case and len(shared[case]) >= _FEWEST_CASES and shared[case].sum() > _SHARE_OF_CASES * len(shared[case]):
            return reader, case
    return ()


def _shared(readers: pl.Series, cases: pl.Series) -> pl.Series:
    """For each case, whether it has several readers. An id of the row is no id of a case, and gives nothing."""
    size = min(len(readers), len(cases))
    reads = pl.DataFrame({"reader": readers[:size], "case": cases[:size]})
    if letters(cases.name) == "id" and reads["case"].is_unique().all():
        return pl.Series(dtype=pl.Boolean)
    return reads.group_by("case").agg(pl.col("reader").n_unique() > 1)["reader"]
