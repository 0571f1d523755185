"""The latest period against the earlier ones, for every AUC and every rate at a pre-specified rule."""

from rocaudit import formats
from rocaudit.model import catalogue
from rocaudit.model.estimate import Key
from rocaudit.model.results import reported_as
from rocaudit.sections.section import Part
from rocaudit.stats.distributions import with_holm
from rocaudit.stats.periods import has_fallen, latest_change
from rocaudit.stats.subgroups import Level
from rocaudit.study import Study


def add_latest_changes(part: Part, study: Study, series: dict[Key, list[Level]]) -> None:
    """`series` holds each measure's levels, one for each period."""
    names = [period["name"] for period in part.details["periods"]]
    positions, changes = [], []
    for key, periods in series.items():
        position, change = latest_change(f"{reported_as(key.metric, study.plan)}_latest_change", periods, study.level)
        positions.append(position)
        changes.append(change.with_(model=key.model, at=key.at))
    part.details["latest"], falls = [], []
    for (key, periods), position, change in zip(series.items(), positions, part.add(with_holm(changes)), strict=True):
        period = "" if position is None else names[position]
        part.details["latest"].append({"metric": change.metric, "model": key.model, "at": key.at, "period": period})
        if position is not None and has_fallen(change, study.level):
            now = periods[position].estimate
            before = now.rescaled(now.metric, 1, -(change.value or 0))
            subject = catalogue.metric(reported_as(key.metric, study.plan)).in_text
            subject += f" of {key.model}" if key.model else ""
            subject += f" at {formats.where(key.at)}" if key.at else ""
            falls.append(f"the {subject} from {formats.shown(before).value} to {formats.shown(now).value} in {period}")
    if falls:
        text = f"Performance has fallen below that of the earlier periods, beyond chance: {formats.listed(falls, 3)}."
        part.warn(text, "latest_period_worse")
