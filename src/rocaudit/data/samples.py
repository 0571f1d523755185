"""`data.sample`: which rows are of development, of the test and out of time."""

import re
from collections.abc import Sequence

import numpy as np

from rocaudit import limits
from rocaudit.array_types import Bools
from rocaudit.data.cells import class_key, folded, natural_order
from rocaudit.data.table import Table
from rocaudit.data.texts import is_missing
from rocaudit.errors import InputError, quoted, suggest
from rocaudit.plan.data import Data

# The usual names, from the rows that a model was fitted to, to those furthest from them.
_STAGES = (
    r"train(ing)?|dev(elopment)?|derivation|build|fit|insample|intime",
    r"val(id|idation)?|tun(e|ing)|calibration|internal(validation)?",
    r"test(ing)?|holdout|heldout|oos|outofsample|internaltest",
    r"oot|outoftime|temporal|external(test|validation)?|prospective",
)


def stage_of(name: str) -> int | None:
    """Where a sample's name puts it in the usual order, if it is one of the usual names."""
    word = re.sub(r"[\W_]|(set|data)$", "", folded(name))
    return next((place for place, names in enumerate(_STAGES) if re.fullmatch(names, word)), None)


def in_usual_order(names: Sequence[str]) -> list[str]:
    """Other names follow the usual ones, in natural order."""
    stages = {name: stage_of(name) for name in names}
    return sorted(names, key=lambda name: (stages[name] is None, stages[name], natural_order(name)))


def sample_rows(table: Table, data: Data, column: str, eligible: Bools) -> tuple[str, dict[str, Bools]]:
    """The main sample's name, and each sample's rows, in order. An excluded row that is in none goes with the main."""
    cells = table.categories[column]
    blank = is_missing(cells.texts)
    table.refuse_any(
        blank[cells.codes] & eligible,
        column,
        "names no sample",
        "Give every row its sample, or leave such rows out with missing = true in a [[data.exclude]] table.",
    )
    used = cells.used(eligible)
    if len(used) > limits.SAMPLES:
        raise InputError(
            f"The column {quoted([column])} has {len(used):,} samples, and the limit is {limits.SAMPLES}.",
            "Check that it is the right column. For results by site or by month, use groups or period.",
        )
    # `OOT` and `oot` are one sample, since a model's rows must not be split by a slip of typing.
    codes: dict[str, list[int]] = {}
    for code in used:
        codes.setdefault(class_key(cells.texts[code]), []).append(code)
    names = {key: cells.texts[same[0]] for key, same in codes.items()}

    def key_of(name: str, setting: str) -> str:
        if class_key(name) not in names:
            raise InputError(
                f"data.{setting} names {quoted([name])}, which no row that is not excluded has in {quoted([column])}.",
                suggest(name, names.values()),
            )
        return class_key(name)

    main = key_of(data.main_sample or "", "main_sample")
    order = [key_of(name, "sample_order") for name in data.sample_order]
    if order and sorted(order) != sorted(names):
        raise InputError("data.sample_order must list every sample once.", f"They are {quoted(names.values(), 10)}.")
    order = order or [class_key(name) for name in in_usual_order(list(names.values()))]
    places = {code: place for place, key in enumerate(order) for code in codes[key]}
    row_places = cells.recoded(places, order.index(main))
    return names[main], {names[key]: np.asarray(row_places == place) for place, key in enumerate(order)}


def shared_subjects(table: Table, data: Data, samples: dict[str, Bools], main: str, kept: Bools) -> dict[str, int]:
    """For each other sample that has any, how many of the main sample's subjects, or else ids, occur in it too."""
    column = data.cluster if data.cluster and data.cluster_kind != "site" else data.id
    if len(samples) < 2 or column is None or column not in {*table.categories, *table.identifiers}:
        return {}
    cells = table.texts(column)
    ids = {name: cells.filter(rows & kept).unique() for name, rows in samples.items()}
    ours = ids.pop(main)
    ours = ours.filter(~is_missing(ours))
    shared = {name: int(ours.is_in(theirs.implode()).sum()) for name, theirs in ids.items()}
    return {name: size for name, size in shared.items() if size}
