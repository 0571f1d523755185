"""The columns of a table of reads."""

from dataclasses import dataclass

import polars as pl

from rocaudit import limits
from rocaudit.data.preview import ColumnPreview, Preview
from rocaudit.data.reader_layout import reader_and_case
from rocaudit.starter.names import mentions, words_of
from rocaudit.starter.roles import MOST_GROUP_LEVELS, Choice, label_among

_MODALITY = {"modality", "treatment", "condition", "arm", "mode", "aid", "aided", "assisted"}
_RATING = {"rating", "score", "confidence", "suspicion", "likelihood", "probability", "pom", "los", "birads"}
_DECISION = {"decision", "recall", "call", "called", "refer", "referral", "action", "prediction"}


@dataclass(frozen=True)
class ReaderRoles:
    # By the plan's key.
    choices: dict[str, Choice]
    # A reader who has a modality to themselves, and is in no other.
    standalone: str | None
    groups: list[str]


def propose_reader_roles(preview: Preview) -> ReaderRoles | None:
    """None unless most cases have several readers."""
    if not (found := reader_and_case(preview.cells)):
        return None
    reader, case = found
    frame, by_name = pl.DataFrame(preview.cells), {column.name: column for column in preview.columns}
    others = [column for column in preview.columns if column.name not in found]

    def describes(key: str, column: ColumnPreview) -> bool:
        filled = frame.select(key, column.name).filter(pl.col(column.name) != "")
        return filled.n_unique() == filled[key].n_unique()

    of_cases = [column for column in others if describes(case, column)]
    of_readers = [column for column in others if column not in of_cases and describes(reader, column)]
    of_reads = [column for column in others if column not in (*of_cases, *of_readers)]
    few_values = [column for column in (*of_reads, *of_readers) if column.distinct <= limits.MODELS]
    choices = {
        "label": label_among(of_cases),
        "reader": Choice.only([by_name[reader]]),
        "case": Choice.only([by_name[case]]),
        "modality": _named(few_values, _MODALITY),
    }
    outputs = [column for column in of_reads if column is not choices["modality"].column]
    choices["decision"] = _named([column for column in outputs if column.distinct == 2], _DECISION)
    choices["score"] = _named([c for c in outputs if c.numeric and c is not choices["decision"].column], _RATING)

    label, modality = choices["label"], choices["modality"].column
    taken = [modality, *([label.column] if label.column else label.candidates)]
    groups = [
        column.name
        for column in (*of_cases, *of_readers)
        if 1 < column.distinct <= MOST_GROUP_LEVELS and column not in taken and not mentions(column.name, "label")
    ]
    standalone = _standalone(frame, reader, modality.name) if modality else None
    return ReaderRoles(choices, standalone, groups[: limits.GROUP_COLUMNS])


def _named(possible: list[ColumnPreview], words: set[str]) -> Choice:
    """Clear if just one of the possible columns is called so."""
    named = [column for column in possible if words.intersection(words_of(column.name))]
    return Choice.only(named) if named else Choice(possible)


def _standalone(frame: pl.DataFrame, reader: str, modality: str) -> str | None:
    pairs = frame.select(reader, modality).unique()
    apart = pairs.filter(pl.col(reader).is_unique() & pl.col(modality).is_unique())[reader]
    return str(apart[0]) if len(apart) == 1 else None
