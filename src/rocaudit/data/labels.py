"""The classes, and the labels and hard predictions as codes of them."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocaudit import limits
from rocaudit.array_types import Bools, Ints
from rocaudit.data import classes as rules
from rocaudit.data.cells import MISSING, class_key, natural_order, number_in, tidy
from rocaudit.data.follow_up import read_status
from rocaudit.data.request import prediction_columns
from rocaudit.data.sample import NO_RESULT, Factor
from rocaudit.data.stray_rows import FEWEST_ROWS, is_out_of_place, is_summary_word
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
    # The words, such as NA, that were read as missing.
    missing_codes: tuple[str, ...]
    # The rows whose label is one of `data.unknown`, if the plan lists any.
    unknown: Bools | None = None


@dataclass(frozen=True)
class _Column:
    """A column of classes. `keys` gives the class of each code that stands for one."""

    name: str
    table: Table
    keys: dict[int, str]
    equivocal: list[int]
    spelled: dict[str, str]
    missing_codes: set[str]

    def texts(self, key: str) -> list[str]:
        """Every way in which the column writes a class."""
        cells = self.table.categories[self.name].texts
        return sorted({" ".join(cells[code].split()) for code, other in self.keys.items() if other == key})

    def sizes(self) -> dict[str, float]:
        """Each class's number of rows."""
        rows_by_code = np.bincount(self.table.categories[self.name].codes, self.table.repeats)
        sizes = dict.fromkeys(self.spelled, 0.0)
        for code, key in self.keys.items():
            sizes[key] += rows_by_code[code]
        return sizes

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
    without_outcomes = Labels(Factor((), np.zeros(table.rows, np.int32)), {}, False, ())
    if not data.label:
        return without_outcomes
    if data.time:
        status, unknown_rows = read_status(table, data, present)
        return Labels(status, {}, False, (), unknown_rows)
    planned = _planned_classes(plan)
    # A class that the plan names is a class even if it is called NA.
    missing = MISSING - set(map(class_key, planned.values())) - {class_key(data.positive or "?")}
    equivocal = {class_key(word) for word in data.equivocal}
    apart = _alike(planned.values())
    unknown = {class_key(word) for word in data.unknown}
    if named := [name for name in (*planned.values(), data.positive) if name and class_key(name) in unknown]:
        raise InputError(f"data.unknown lists {quoted(named)}, which is a class.", "Remove it from the list.")
    label = _column(table, data.label, present, missing, unknown, apart)
    predictions = [_column(table, name, present, missing, equivocal, apart) for name in prediction_columns(plan)]
    if not label.spelled:
        if plan.can_monitor and not data.aggregate:
            return without_outcomes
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
        _check_no_stray_row(label, predictions, tallied=data.count is not None or data.weight is not None)
    else:
        classes, multiclass = _in_order(_two_classes(label, predictions if only_predictions else [], plan), plan), False
    if multiclass and any(model.score for model in plan.models):
        raise InputError(
            "A single score cannot be judged beside a list of several classes.",
            "Give that model class_scores, or validate it in a report of its own.",
        )
    if len(classes) > 2:
        _check_spellings(label, predictions, planned)
    if predictions and (clash := equivocal & classes.keys()):
        raise InputError(f"data.equivocal lists {quoted(clash)}, which is a class.", "Remove it from the list.")

    levels = tuple(classes.values())
    codes = label.codes(classes, "Correct it, add the class to the plan, or list it in data.unknown.", levels)
    is_unknown = codes == EQUIVOCAL if unknown else None
    if unknown:
        codes = np.maximum(codes, NO_RESULT)
    advice = "Spell predictions as the labels are spelled; list a value in data.equivocal if it means no result."
    predicted = {
        column.name: column.codes(classes if multiclass else _binary_coding(column, list(classes)), advice, levels)
        for column in predictions
    }
    missing_codes = {code for column in (label, *predictions) for code in column.missing_codes}
    return Labels(Factor(levels, codes), predicted, multiclass, tuple(sorted(missing_codes)), is_unknown)


def read_calls(table: Table, plan: Plan, name: str) -> Ints:
    """A column of two called classes, in a table with no labels: 1 for the positive class and 0 for the other."""
    if name not in table.categories:
        raise InputError(f"There is no column {quoted([name])}, which confidence_in names.", "Add it.")
    column = _column(table, name, None, MISSING, {class_key(word) for word in plan.data.equivocal}, ())
    if len(column.spelled) != 2:
        raise InputError(f"The column {quoted([name])} holds {rules.listed(column.spelled)}.", "It needs two classes.")
    positive = plan.data.positive
    if positive and not rules.named_class(positive, column.spelled) and rules.is_conventional(column.spelled):
        positive = None
    order = rules.negative_and_positive(column.spelled, positive, f"column {quoted([name])}")
    return column.codes(order, "", order)


def _column(
    table: Table,
    name: str,
    present: Bools | None,
    missing: Collection[str],
    equivocal: Collection[str],
    apart: Collection[str],
) -> _Column:
    """Texts whose class key is in `apart` are told apart by their exact spelling."""
    cells = table.categories[name]
    used = cells.used(present)
    if len(used) > _MOST_SPELLINGS:
        raise _too_many_classes(name, len(used), cells.texts.gather(used[:4]).to_list())
    texts = dict(zip(used, cells.texts.gather(used), strict=True))
    unclear = [code for code in used if class_key(texts[code]) in equivocal]
    kept = {code: text for code, text in texts.items() if code not in unclear and class_key(text) not in missing}
    keys = [
        text if key in apart else key for key, text in zip(rules.class_keys(kept.values()), kept.values(), strict=True)
    ]
    missing_codes = {text for code, text in texts.items() if text and code not in kept and code not in unclear}
    spelled = rules.spellings(keys, kept.values())
    return _Column(name, table, dict(zip(kept, keys, strict=True)), unclear, spelled, missing_codes)


def _alike(names: Iterable[str]) -> set[str]:
    """The class keys that several of the names share, as `a` and `A` do."""
    return {key for key, uses in Counter(map(class_key, names)).items() if uses > 1}


def _planned_classes(plan: Plan) -> dict[str, str]:
    lists = [names for names in (*(tuple(model.class_scores) for model in plan.models), plan.data.classes) if names]
    if not lists:
        return {}
    if other := next((names for names in lists if set(names) != set(lists[0])), None):
        raise InputError(
            f"The plan lists the classes as {quoted(lists[0])} and as {quoted(other)}.",
            "Name the same classes everywhere.",
        )
    apart = _alike(lists[0])
    classes = {tidy(name) if class_key(name) in apart else class_key(name): name for name in lists[0]}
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


def _check_no_stray_row(label: _Column, predictions: list[_Column], tallied: bool) -> None:
    """Refuse a class that only a row of totals, or a second header, gives. A `tallied` row stands for many."""
    sizes = {column.name: column.sizes() for column in (label, *predictions)}
    for column in (label, *predictions):
        for key in (key for key, size in sizes[column.name].items() if size == 1):
            rows = column.rows_of({key})
            is_stray = is_summary_word(key) and all(size.get(key, 0) <= 1 for size in sizes.values())
            if column is label and not tallied:
                is_stray |= is_out_of_place(key, sizes[label.name]) or _is_second_header(rows, key, predictions, sizes)
            if is_stray:
                label.table.refuse_any(
                    rows,
                    column.name,
                    "occurs in no other row, and looks like a total or a heading and not a class",
                    "Remove that row. If it is a class, list all the classes in data.classes.",
                )


def _is_second_header(rows: Bools, key: str, predictions: list[_Column], sizes: dict[str, dict[str, float]]) -> bool:
    """Whether the first row's label and predictions all differ, and none of them occurs anywhere else."""
    if not rows[0] or len(rows) < FEWEST_ROWS or predictions[0].table.repeats is not None:
        return False
    firsts = [key, *(column.keys.get(int(column.table.categories[column.name].codes[0])) for column in predictions)]
    return all(sum(size.get(first or "", 0) for size in sizes.values()) == 1 for first in firsts)


def _check_spellings(label: _Column, predictions: list[_Column], planned: dict[str, str]) -> None:
    """Among many classes, `1.1` and `1.10`, or `a` and `A`, may be two. Refuse them unless the plan settles it."""

    def refuse(column: _Column, text: str, other: str) -> None:
        cells = column.table.categories[column.name]
        rows = np.isin(cells.codes, [code for code in column.keys if " ".join(cells.texts[code].split()) == text])
        column.table.refuse_any(
            rows,
            column.name,
            f"and {quoted([other])} could be one class or two",
            "Spell them alike if they are one. If they are two, list both, in quotes, in data.classes.",
        )

    for column in (label, *predictions):
        # A list of classes says that `Cat` is its `cat`, but a code's last zero may have been overlooked.
        keys = [key for key in column.spelled if key not in planned or (number_in(key) or 0) % 1]
        for first, *others in map(column.texts, keys):
            if others:
                refuse(column, others[0], first)
        # A program may write every code with more decimals than the labels have, but hardly just some of them.
        codes = [key for key in keys if key in label.spelled and (number_in(key) or 0) % 1]
        pairs = [(column.texts(key)[0], label.texts(key)[0]) for key in codes]
        differing = [(text, other) for text, other in pairs if text != other]
        if 0 < len(differing) < len(pairs):
            refuse(column, *differing[0])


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
    if plan.is_about_defaults and (default := _absent_default(key, positive)):
        return classes | {class_key(default): default}
    raise rules.one_class_only(f"The column {quoted([label.name])}", name)


def _absent_default(key: str, positive: str | None) -> str | None:
    """What a default would be called, if the only label is surely that of no default."""
    if rules.MEANS_POSITIVE.get(key) or key in ("d", "bad", "default", "defaulted"):
        return None
    if key in rules.PARTNER:
        return rules.PARTNER[key] if positive is None or rules.MEANS_POSITIVE.get(class_key(positive)) else None
    # A code such as 1 beside labels in words is a slip of the plan.
    return positive if positive and class_key(positive) not in (key, *rules.PARTNER) else None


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
    sizes = label.sizes()
    named = class_key(positive or "")
    intended = sorted(sizes, key=lambda key: (key != named, -sizes[key], key not in rules.PARTNER, key))[:2]
    row = int(label.rows_of(sizes.keys() - intended).argmax())
    return label.table.places.refusal(
        row,
        label.name,
        label.table.categories[label.name].texts[int(codes[row])],
        f"is a third label; the column holds {rules.listed(label.spelled)}",
        "Correct it, or list it in data.unknown if it means no reference result. More classes need a score per class.",
    )


def _too_many_classes(column: str, count: int, examples: list[str]) -> InputError:
    return InputError(
        f"The column {quoted([column])} gives {count:,} classes, such as {quoted(examples)}, "
        f"and the limit is {limits.CLASSES}.",
        "Check that it holds classes, and not scores or ids.",
    )
