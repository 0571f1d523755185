"""Recognising a table of follow-up times and statuses."""

from typing import NamedTuple

from rocaudit.data.classes import MEANS_POSITIVE, is_conventional
from rocaudit.data.follow_up_names import follow_up_columns, names_a_status
from rocaudit.data.preview import ColumnPreview, Preview
from rocaudit.starter.names import mentions
from rocaudit.starter.roles import Choice

_MOST_STATUSES = 6


class FollowUpRoles(NamedTuple):
    time: Choice
    status: Choice
    # The labels of censoring and of the event, where a convention settles them.
    labels: tuple[str, str] | None


def propose_follow_up(preview: Preview) -> FollowUpRoles | None:
    """None unless the table has both a status and a time."""
    coded = [column for column in preview.columns if _may_be_status(column)]
    statuses = [column for column in coded if names_a_status(column.name)]
    statuses = statuses or [column for column in coded if mentions(column.name, "label")]
    names = {name for status in statuses for name in follow_up_columns(preview.cells, status.name)}
    if not names:
        return None
    time, status = Choice.only([column for column in preview.columns if column.name in names]), Choice.only(statuses)
    classes = preview.classes(status.column.name) if status.column and "cens" not in status.column.name.lower() else {}
    if not (classes and is_conventional(classes)):
        return FollowUpRoles(time, status, None)
    censored, event = sorted(classes, key=MEANS_POSITIVE.__getitem__)
    return FollowUpRoles(time, status, (classes[censored], classes[event]))


def _may_be_status(column: ColumnPreview) -> bool:
    is_coded = 1 < column.distinct <= _MOST_STATUSES and (column.whole_numbers or not column.numeric)
    return is_coded and not mentions(column.name, "output", "score")
