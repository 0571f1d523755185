"""Which columns are models' outputs, and what their numbers mean."""

import re
from dataclasses import dataclass, field

import numpy as np

from rocaudit import limits
from rocaudit.array_types import Bools, Floats
from rocaudit.data.cells import class_key
from rocaudit.data.classes import MEANS_POSITIVE, is_conventional
from rocaudit.data.preview import ColumnPreview, Preview
from rocaudit.starter.names import mentions, names_class, says_only

_MOST_OF_A_KIND = limits.MODELS // 2
_DEGREES = {"very low": 0, "low": 1, "mid": 2, "medium": 2, "moderate": 2, "intermediate": 2, "high": 3, "very high": 4}


@dataclass(frozen=True)
class ProposedScore:
    column: ColumnPreview
    # Whether higher scores clearly point to the positive class. If not, the author is asked; none is ever flipped.
    rises: bool
    confidence_in: str | None = None
    # Whether the score is in words, and then their order if that is plain.
    in_words: bool = False
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class ProposedModels:
    scores: list[ProposedScore] = field(default_factory=list)
    class_scores: dict[str, str] = field(default_factory=dict)
    predictions: list[str] = field(default_factory=list)
    # Columns of which the author must choose the score, because none clearly is one.
    candidates: list[str] = field(default_factory=list)

    @property
    def columns(self) -> set[str]:
        scores = (score.column.name for score in self.scores)
        return {*scores, *self.class_scores.values(), *self.predictions, *self.candidates}


def propose_models(
    preview: Preview, label: ColumnPreview | None, free: list[ColumnPreview], are_outputs: bool = False
) -> ProposedModels:
    """With `are_outputs`, the columns' names tie them to the label, so that any probability among them is a score."""
    classes = preview.classes(label.name) if label else {}
    calls = [column for column in free if _is_prediction(preview, column, classes)][:_MOST_OF_A_KIND]
    predictions = [column.name for column in calls]
    numeric = [column for column in free if column not in calls and _mostly_numbers(column) and column.distinct > 1]
    if len(classes) > 2:
        return _for_many_classes(numeric, classes, predictions)

    positive = next((key for key in classes if MEANS_POSITIVE[key]), None) if is_conventional(classes) else None
    if are_outputs:
        named = [column for column in numeric if _is_probability(column) or mentions(column.name, "score", "output")]
    else:
        named = [column for column in numeric if _is_named_score(column, classes)]
    named = named or [
        column for column in numeric if re.fullmatch(r"[a-z]\d*", column.name) and _is_probability(column)
    ]
    clear, doubtful = _of_the_positive_class(preview, named, classes, positive)
    ratings = [column for column in free if _is_rating(column) and column not in numeric]
    if label and len(ratings) == 1 and not (named or calls):
        return ProposedModels([_rating(preview, ratings[0], label.name, positive)])
    if doubtful or not (clear or calls):
        return ProposedModels(predictions=predictions, candidates=[c.name for c in named or numeric])

    is_positive = preview.rows_of(label.name, positive) if label and positive else None
    is_labelled = np.logical_or.reduce([preview.rows_of(label.name, key) for key in classes]) if label else None
    scores = []
    for column in clear[:_MOST_OF_A_KIND]:
        called = [call.name for call in calls if _is_confidence(preview, column, call)]
        if len(called) > 1:
            return ProposedModels(predictions=predictions, candidates=[c.name for c in named])
        if called:
            scores.append(ProposedScore(column, True, called[0]))
        elif is_positive is None or is_labelled is None:
            scores.append(ProposedScore(column, _is_probability(column)))
        else:
            values = preview.numbers(column.name)
            scores.append(ProposedScore(column, _is_higher(values[is_positive], values[is_labelled & ~is_positive])))
    return ProposedModels(scores, predictions=predictions)


def _is_rating(column: ColumnPreview) -> bool:
    """A score in words has a score's name, or a letter for a name and degrees for values."""
    if column.numeric or not 2 < column.distinct <= len(column.examples):
        return False
    if mentions(column.name, "rating") or (
        mentions(column.name, "score") and says_only(column.name, "score", "output", "score filler")
    ):
        return True
    return bool(re.fullmatch(r"[a-z]\d*", column.name)) and all(class_key(v) in _DEGREES for v in column.examples)


def _rating(preview: Preview, column: ColumnPreview, label: str, positive: str | None) -> ProposedScore:
    classes = preview.classes(column.name)
    if not positive or len({_DEGREES.get(key) for key in classes} - {None}) < len(classes):
        return ProposedScore(column, False, in_words=True)
    keys = sorted(classes, key=_DEGREES.__getitem__)
    values = np.select([preview.rows_of(column.name, key) for key in keys], list(range(len(keys))), np.nan)
    sides = (preview.rows_of(label, key) for key in (positive, *(preview.classes(label).keys() - {positive})))
    rises = _is_higher(*(values[rows] for rows in sides))
    return ProposedScore(column, rises, in_words=True, levels=tuple(classes[key] for key in keys))


def _for_many_classes(numeric: list[ColumnPreview], classes: dict[str, str], predictions: list[str]) -> ProposedModels:
    """Scores count only if there is just one for each class."""
    scores = [c for c in numeric if _is_probability(c) or mentions(c.name, "score", "output")]
    found = {name: [c.name for c in scores if names_class(c.name, name)] for name in classes.values()}
    if all(len(columns) == 1 for columns in found.values()):
        return ProposedModels(
            class_scores={name: columns[0] for name, columns in found.items()}, predictions=predictions
        )
    return ProposedModels(predictions=predictions, candidates=[] if predictions else [c.name for c in numeric])


def _of_the_positive_class(
    preview: Preview, columns: list[ColumnPreview], classes: dict[str, str], positive: str | None
) -> tuple[list[ColumnPreview], bool]:
    """The columns without those of the negative class, and whether any is left that could be of either class."""
    spellings = {key: [name, *(("0", "1")[key == positive] if positive else ())] for key, name in classes.items()}
    kept, doubtful = [], False
    for column in columns:
        has_twin = any(_add_to_one(preview, column, other) for other in columns if other is not column)
        # The 1 of `model1` is no class, unless another column completes it.
        ends = {key for key, names in spellings.items() for name in names if names_class(column.name, name)}
        has_class = has_twin or any(not key.isdigit() and names_class(column.name, classes[key]) for key in ends)
        if has_twin and positive and ends and positive not in ends:
            continue
        is_positive = positive in ends and not mentions(column.name, "negative")
        doubtful |= (has_class or mentions(column.name, "negative")) and not is_positive
        kept.append(column)
    return kept, doubtful


def _is_prediction(preview: Preview, column: ColumnPreview, classes: dict[str, str]) -> bool:
    if not mentions(column.name, "output") or mentions(column.name, "not a score") or column.distinct > limits.CLASSES:
        return False
    keys = preview.classes(column.name).keys()
    return len(keys) > 1 and (keys <= classes.keys() or (len(classes) <= 2 and is_conventional(keys)))


def _is_named_score(column: ColumnPreview, classes: dict[str, str]) -> bool:
    """A number in points needs a name with no other meaning, which `pain_score` has."""
    if mentions(column.name, "not a score"):
        return False
    if _is_probability(column):
        is_a_class = class_key(column.name).lstrip(".") in classes
        return is_a_class or mentions(column.name, "score", "output")
    return mentions(column.name, "score", "output") and says_only(column.name, "score", "output", "score filler")


def _mostly_numbers(column: ColumnPreview) -> bool:
    """A score column may hold a word such as "Ungradable", which the plan must then name."""
    numbers = [text for text in column.examples if re.fullmatch(r"-?\d*[.,]\d+", text)]
    return column.numeric or len(numbers) > len(column.examples) / 2


def _is_probability(column: ColumnPreview) -> bool:
    if column.minimum is None or column.maximum is None:
        return all(re.fullmatch(r"0?[.,]\d+|\D*", text) for text in column.examples)
    return column.minimum >= 0 and column.maximum <= 1 and not column.whole_numbers


def _add_to_one(preview: Preview, one: ColumnPreview, other: ColumnPreview) -> bool:
    if abs((one.minimum or 0) + (other.maximum or 0) - 1) > 0.011:
        return False
    return not (np.abs(preview.numbers(one.name) + preview.numbers(other.name) - 1) > 0.011).any()


def _is_confidence(preview: Preview, score: ColumnPreview, call: ColumnPreview) -> bool:
    """No score is below 0.5, and no threshold on the scores gives the calls."""
    keys = preview.classes(call.name)
    if not _is_probability(score) or (score.minimum or 0) < 0.5 or len(keys) != 2:
        return False
    values = preview.numbers(score.name)
    rows: list[Bools] = [preview.rows_of(call.name, key) & ~np.isnan(values) for key in keys]
    return bool(max(values[r].min(initial=1) for r in rows) < min(values[r].max(initial=0) for r in rows))


def _is_higher(positives: Floats, negatives: Floats) -> bool:
    positives, negatives = positives[np.isfinite(positives)], negatives[np.isfinite(negatives)]
    return bool(len(positives) and len(negatives) and positives.mean() > negatives.mean())
