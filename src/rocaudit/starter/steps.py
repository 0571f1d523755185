"""What a file suggests about samples, exclusions and codes for an unknown label."""

from dataclasses import dataclass

from rocaudit import limits
from rocaudit.data.classes import is_conventional
from rocaudit.data.preview import ColumnPreview, Preview
from rocaudit.data.samples import stage_of
from rocaudit.starter.names import mentions, says_only, words_of

_UNKNOWN = {"-1", "-9", "-99", "-999", "9", "99", "999", "?", "u", "unk", "unknown", "uncertain", "indeterminate"}
_UNKNOWN |= {"equivocal", "inconclusive", "ungradable", "pending", "not done", "not available"}
_LEFT_OUT = {"withdrawn", "withdrew", "excluded", "exclude", "ineligible", "duplicate"}


@dataclass(frozen=True)
class ProposedSample:
    column: ColumnPreview
    # Whether its values are the usual names of samples.
    is_clear: bool
    # The only sample that is not of development, if there is just one.
    main: str | None


def propose_sample(columns: list[ColumnPreview]) -> ProposedSample | None:
    few = [column for column in columns if 1 < column.distinct <= limits.SAMPLES]
    by_values = [column for column in few if len({stage_of(name) for name in column.examples} - {None}) > 1]
    if len(by_values) == 1:
        held_out = [name for name in by_values[0].examples if stage_of(name) != 0]
        return ProposedSample(by_values[0], True, held_out[0] if len(held_out) == 1 else None)
    by_name = [c for c in few if mentions(c.name, "sample") and says_only(c.name, "sample", "sample filler")]
    return next((ProposedSample(column, False, None) for column in by_values + by_name), None)


def exclusion_columns(columns: list[ColumnPreview]) -> list[ColumnPreview]:
    """Those whose name, or one of whose few values, says that some rows are not of the study."""
    return [
        column
        for column in columns
        if column.distinct + bool(column.missing) > 1 and column.distinct <= len(column.examples)
        if mentions(column.name, "exclusion") or any(_LEFT_OUT & {*words_of(value)} for value in column.examples)
    ]


def unknown_codes(preview: Preview, column: ColumnPreview) -> list[str]:
    """The values of a label that look like codes for no reference result, beside two that are classes."""
    classes = preview.classes(column.name) if column.distinct <= limits.CLASSES else {}
    rest = classes.keys() - _UNKNOWN
    are_two_classes = len(rest) == 2 and (is_conventional(rest) or not column.numeric)
    return [name for key, name in classes.items() if key in _UNKNOWN] if are_two_classes else []
