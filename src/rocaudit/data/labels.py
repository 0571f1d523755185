"""The classes, and the labels and hard predictions as codes of them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocaudit import limits
from rocaudit.array_types import Bools, Ints
from rocaudit.data import classes as rules
from rocaudit.data.cells import MISSING, class_key, natural_order
from rocaudit.data.request import prediction_columns
from rocaudit.data.sample import NO_RESULT, Factor
from rocaudit.data.table import Table
from rocaudit.errors import InputError, quoted
from rocaudit.plan.schema import Plan

EQUIVOCAL = -2
# Far more than the spellings of any real set of classes.
_MOST_SPELLINGS = 20 * limits.CLASSES


class Labels(NamedTuple):
    """A missing label or prediction has the code NO_RESULT, and an equivocal prediction EQUIVOCAL."""

    label: Factor
    predictions: dict[str, Ints]
    multiclass: bool


@dataclass(frozen=True)
class _Column:
    """A column of classes. `keys` gives the class of each code that stands for one."""

    name: str
    table: Table
    keys: dict[int, str]
    equivocal: list[int]
    spelled: dict[str, str]

    def rows_of(self, keys: Collection[str]) -> Bools:
        return np.isin(self.table.categories[self.name].codes, [code for code, key in self.keys.items() if key in keys])

    def codes(self, order: Collection[str], advice: str, classes: Collection[str]) -> Ints:
        """Each row's position in `order`, outside which no class may lie."""
        if strangers := self.spelled.keys() - set(order):
            problem = f"is not one of the classes {quoted(classes)}"
            self.table.refuse_any(self.rows_of(strangers), self.name, problem, advice)
        position = {key: place for place, key in enumerate(order)}
        new_codes = {code: position[key] for code, key in self.keys.items()} | dict.fromkeys(self.equivocal, EQUIVOCAL)
        return self.table.categories[self.name].recoded(new_codes, NO_RESULT)


def read_labels(table: Table, plan: Plan, present: Bools | None) -> Labels:
    """`present` marks the rows that count; None is all."""
    data = plan.data
    planned = _planned_classes(plan)
    # A class that the plan names is a class even if it is called NA.
    missing = MISSING - planned.keys() - {class_key(data.positive or "?")}
    equivocal = {class_key(word) for word in data.equivocal}
    label = _column(table, data.label, present, missing, ())
    predictions = [_column(table, name, present, missing, equivocal) for name in prediction_columns(plan)]
    if not label.spelled:
        raise InputError(f"The column {quoted([data.label])} holds no labels.", "Check that it is the right column.")

    only_predictions = all(model.prediction for model in plan.models)
    has_class_scores = any(model.class_scores for model in plan.models)
    binary_plan = len(planned) == 2 and not has_class_scores
    if binary_plan and (data.positive or not only_predictions or rules.is_conventional(planned)):
        classes, multiclass = _in_order(planned, plan), False
    elif planned:
        classes, multiclass = planned, True
    elif only_predictions and data.positive is None and len(label.spelled) > 2:
        classes, multiclass = _found_classes(label, predictions), True
    else:
        classes, multiclass = _in_order(_two_classes(label, predictions if only_predictions else [], plan), plan), False
    if multiclass and any(model.score for model in plan.models):
        raise InputError(
            "A single score cannot be judged beside a list of several classes.",
            "Give that model class_scores, or validate it in a report of its own.",
        )
    if predictions and (clash := equivocal & classes.keys()):
        raise InputError(f"data.equivocal lists {quoted(clash)}, which is a class.", "Remove it from the list.")

    levels = tuple(classes.values())
    codes = label.codes(classes, "Correct it, or add the class to the plan.", levels)
    advice = "Spell predictions as the labels are spelled; list a value in data.equivocal if it means no result."
    predicted = {
        column.name: column.codes(classes if multiclass else _binary_coding(column, list(classes)), advice, levels)
        for column in predictions
    }
    return Labels(Factor(levels, codes), predicted, multiclass)


def _column(
    table: Table, name: str, present: Bools | None, missing: Collection[str], equivocal: Collection[str]
) -> _Column:
    cells = table.categories[name]
    used = cells.used(present)
    if len(used) > _MOST_SPELLINGS:
        raise _too_many_classes(name, len(used), cells.texts.gather(used[:4]).to_list())
    texts = dict(zip(used, cells.texts.gather(used), strict=True))
    unclear = [code for code in used if class_key(texts[code]) in equivocal]
    kept = {code: text for code, text in texts.items() if code not in unclear and class_key(text) not in missing}
    keys = rules.class_keys(kept.values())
    return _Column(name, table, dict(zip(kept, keys, strict=True)), unclear, rules.spellings(keys, kept.values()))


def _planned_classes(plan: Plan) -> dict[str, str]:
    lists = [names for names in (*(tuple(model.class_scores) for model in plan.models), plan.data.classes) if names]
    if not lists:
        return {}
    if other := next((names for names in lists if set(names) != set(lists[0])), None):
        raise InputError(
            f"The plan lists the classes as {quoted(lists[0])} and as {quoted(other)}.",
            "Name the same classes everywhere.",
        )
    classes = {class_key(name): name for name in lists[0]}
    if len(classes) < len(lists[0]) or not 2 <= len(classes) <= limits.CLASSES:
        raise InputError(
            f"The plan lists the classes {quoted(lists[0])}.",
            f"List from 2 to {limits.CLASSES} classes, each once.",
        )
    return classes


def _found_classes(label: _Column, predictions: list[_Column]) -> dict[str, str]:
    classes = label.spelled
    for column in (label, *predictions):
        if column.spelled and not column.spelled.keys() & label.spelled.keys():
            raise InputError(
                f"The column {quoted([column.name])} holds {rules.listed(column.spelled)}, "
                f"none of which is among the labels {rules.listed(label.spelled)}.",
                "Spell predictions as the labels are spelled.",
            )
        classes = column.spelled | classes
        if len(classes) > limits.CLASSES:
            raise _too_many_classes(column.name, len(classes), list(column.spelled.values())[:4])
    names = [column.rows_of({class_key(column.name)}) for column in (label, *predictions)]
    label.table.refuse_any(np.logical_and.reduce(names), label.name, "repeats the header", "Remove that row.")
    return dict(sorted(classes.items(), key=lambda item: natural_order(item[1])))


def _two_classes(label: _Column, predictions: list[_Column], plan: Plan) -> dict[str, str]:
    """`predictions` may supply the second class, where they are all that the plan has."""
    classes, positive = label.spelled, plan.data.positive
    if len(classes) > 2:
        raise _third_label(label, positive)
    if len(classes) == 2:
        return classes
    [(key, name)] = classes.items()
    if predictions:
        # Codes such as 0 and 1 name a class only beside the label's own spelling.
        others = {
            other: spelling
            for column in predictions
            for other, spelling in column.spelled.items()
            if other != key and (other not in rules.PARTNER or key in column.spelled)
        }
        by_convention = classes | {rules.PARTNER[key]: rules.PARTNER[key]} if key in rules.PARTNER else classes
        for pair in (classes | others, by_convention):
            if len(pair) == 2 and (positive is None or rules.named_class(positive, pair)):
                return pair
        if positive is not None and not rules.named_class(positive, classes):
            return classes | {class_key(positive): positive}
    raise rules.one_class_only(f"The column {quoted([label.name])}", name)


def _in_order(classes: dict[str, str], plan: Plan) -> dict[str, str]:
    order = rules.negative_and_positive(classes, plan.data.positive, f"column {quoted([plan.data.label])}")
    return {key: classes[key] for key in order}


def _binary_coding(column: _Column, classes: list[str]) -> Collection[str]:
    """How a column spells (negative, positive): as the labels do, or else by a convention such as 0/1.

    A convention is no help where the labels use one of its words, as with 1/2, or where they use
    such a word against its meaning, as when the positive class is `no`.
    """
    if column.spelled.keys() <= set(classes):
        return classes
    contrary = any(rules.MEANS_POSITIVE.get(key, bool(side)) != side for side, key in enumerate(classes))
    for pair in rules.CONVENTIONS:
        if column.spelled.keys() <= set(pair) and not contrary and not set(pair) & set(classes):
            return pair
    return classes


def _third_label(label: _Column, positive: str | None) -> InputError:
    """Point at a stray value, taking the commonest two for the intended ones."""
    codes = label.table.categories[label.name].codes
    rows_by_code = np.bincount(codes, label.table.repeats)
    sizes = dict.fromkeys(label.spelled, 0.0)
    for code, key in label.keys.items():
        sizes[key] += rows_by_code[code]
    named = class_key(positive or "")
    intended = sorted(sizes, key=lambda key: (key != named, -sizes[key], key not in rules.PARTNER, key))[:2]
    row = int(label.rows_of(sizes.keys() - intended).argmax())
    return label.table.places.refusal(
        row,
        label.name,
        label.table.categories[label.name].texts[int(codes[row])],
        f"is a third label; the column holds {rules.listed(label.spelled)}",
        "Correct it, or leave the cell empty if the outcome is unknown. More classes need a score per class.",
    )


def _too_many_classes(column: str, count: int, examples: list[str]) -> InputError:
    return InputError(
        f"The column {quoted([column])} gives {count:,} classes, such as {quoted(examples)}, "
        f"and the limit is {limits.CLASSES}.",
        "Check that it holds classes, and not scores or ids.",
    )
