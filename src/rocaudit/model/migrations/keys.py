"""Format 1 stored keys as text. This is the only code that reads such text back."""

from typing import Any

from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import At, Subset, level
from rocaudit.model.messages import note
from rocaudit.plan import Plan

# All that follows one of these is a user's name, which may hold any separator.
_NAMED = ("against", "to", "called")


def _as_it_was(method: str) -> str:
    """A method that has changed since keeps its old description, under a key of catalogue/retired.toml."""
    return retired if (retired := f"{method}@0.1") in catalogue.names("methods") else method


class Keys:
    """A level or a grade may hold any character, so the text is read with the plan's column names."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def estimate(self, stored: dict[str, Any]) -> Estimate:
        fields = {name: value for name, value in stored.items() if name not in ("subset", "at", "note", "method")}
        at, versus_at = self._sides(stored) if stored["versus"] else (self.at(stored["at"]), ())
        is_column = stored["metric"].endswith("_heterogeneity")
        return Estimate(
            **fields,
            subset=level(stored["subset"]) if is_column else self.subset(stored["subset"]),
            at=at,
            versus_at=versus_at,
            method=_as_it_was(stored["method"]),
            level=self.plan.analysis.confidence_level,
            notes=note("as_worded", text=stored["note"]) if stored["note"] else (),
        )

    def subset(self, text: str) -> Subset:
        if not text:
            return ()
        data, grade = self.plan.data, self.plan.credit.grade
        columns = filter(None, (*data.groups, data.period, grade, "class"))
        column = max((name for name in columns if text.startswith(f"{name}=")), key=len)
        name = text.removeprefix(f"{column}=")
        if column == data.period and grade and f";{grade}=" in name:
            period, _, within = name.partition(f";{grade}=")
            return level(column, period) + level(grade, within)
        return level(column, name)

    def at(self, text: str) -> At:
        setting, _, name = text.partition("=")
        if setting in _NAMED:
            return ((setting, name),)
        pairs = (part.partition("=") for part in text.split(";") if part)
        return tuple((key, value if key == "absent" else float(value) if value else None) for key, _, value in pairs)

    def _sides(self, stored: dict[str, Any]) -> tuple[At, At]:
        """A pair's text has one side where the two agree, or where only one model has a threshold."""
        sides = [self.at(side) for side in stored["at"].split("/")]
        first, second = (bool(self.plan.model(stored[model]).score) for model in ("model", "versus"))
        return sides[0] if first else (), sides[-1] if second else ()
