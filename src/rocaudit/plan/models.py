"""The plan's [[models]], and the [[endpoints]] that hold their own."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_serializer, model_validator

from rocaudit import limits
from rocaudit.errors import quoted
from rocaudit.plan.base import Name, OneOrMore, Proposed, as_sequence, as_text, repeated

Direction = Literal["higher", "lower"]


class Model(Proposed):
    """One model: a score column, a column of hard labels, or a score column per class."""

    name: Name
    version: Name | None = None
    score: Name | None = None
    prediction: Name | None = None
    class_scores: dict[Name, Name] = Field(default_factory=dict)
    direction: Direction = "higher"
    threshold: Annotated[OneOrMore[float], Field(max_length=limits.THRESHOLDS_PER_MODEL)] = ()
    probability: bool | None = None
    # A column of called classes, where the score is the probability of the class called there.
    confidence_in: Name | None = None
    # A score in words, lowest first. A level's score is its place here, from 1, and `threshold` holds such places.
    levels: Annotated[tuple[Name, ...], Field(max_length=limits.GROUP_LEVELS)] = ()

    @model_validator(mode="before")
    @classmethod
    def _thresholds_name_levels(cls, given: object) -> object:
        if isinstance(given, dict) and isinstance(given.get("levels"), list | tuple) and given["levels"]:
            levels = [str(as_text(level)).strip() for level in given["levels"]]
            places = [_place_among(levels, threshold) for threshold in as_sequence(given.get("threshold", ()))]
            return given | {"threshold": places}
        return given

    @field_serializer("threshold")
    def _thresholds_as_written(self, thresholds: tuple[float, ...]) -> tuple[float | str, ...]:
        return tuple(map(self.as_written, thresholds))

    def as_written(self, threshold: float) -> float | str:
        """A threshold as the author names it: by its level, if the score is in words."""
        return self.levels[int(threshold) - 1] if self.levels else threshold

    @model_validator(mode="before")
    @classmethod
    def _named_after_column(cls, given: object) -> object:
        if isinstance(given, dict) and "name" not in given:
            return {"name": given.get("score") or given.get("prediction") or "model", **given}
        return given

    @model_validator(mode="after")
    def _one_output(self) -> Self:
        if [bool(self.score), bool(self.prediction), bool(self.class_scores)].count(True) != 1:
            raise ValueError("give exactly one of score, prediction and class_scores")
        if self.threshold and not self.score:
            raise ValueError("a threshold needs a score. Remove it, or name a score column")
        if self.confidence_in and (not self.score or self.direction == "lower"):
            raise ValueError('confidence_in needs a score, with direction = "higher"')
        if self.levels and (not self.score or self.probability or self.confidence_in):
            raise ValueError("levels needs a score that is neither a probability nor a confidence")
        if len(self.levels) == 1 or repeated(level.casefold() for level in self.levels):
            raise ValueError("levels must list two or more levels, each once")
        if self.prediction and self.direction == "lower":
            raise ValueError("hard labels have no direction. Remove it")
        if len(set(self.threshold)) < len(self.threshold):
            raise ValueError("a threshold is given twice. Give each once")
        if self.probability and self.direction == "lower":
            raise ValueError('a probability of the positive class needs direction = "higher"')
        return self


def _place_among(levels: list[str], threshold: object) -> int:
    """A number may stand for a place only if no level starts with a digit, since 3 could then mean either."""
    text = str(as_text(threshold)).strip().casefold()
    names = [level.casefold() for level in levels]
    places = [] if any(name[:1].isdigit() for name in names) else [str(place + 1) for place in range(len(names))]
    for spellings in (names, places):
        for spelling in (text, text.removesuffix(".0")):
            if spelling in spellings:
                return spellings.index(spelling) + 1
    raise ValueError(f"the threshold {quoted([threshold])} is not a level. Choose from {quoted(levels, 20)}")


Models = Annotated[tuple[Model, ...], Field(max_length=limits.MODELS)]


class Endpoint(Proposed):
    """One of several outcomes in a table. A key that it leaves out is taken from [data]."""

    name: Name
    label: Name
    positive: Name | None = None
    classes: tuple[Name, ...] | None = None
    unknown: OneOrMore[Name] | None = None
    models: Annotated[Models, Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _named_after_label(cls, given: object) -> object:
        return {"name": given["label"], **given} if isinstance(given, dict) and "label" in given else given
