"""Checked data, ready to analyse."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.model.provenance import RowAccount, Source
from rocaudit.stats.design import Design

if TYPE_CHECKING:
    from rocaudit.data.features import FeatureRows

NO_RESULT = -1
# The periods' key in `Sample.factors`. A plan strips names, so no column can be called this.
PERIOD = " period"
# In a reader study, the key in `Sample.numbers` of each row's place in the table.
ROW = " row"
# The level of an empty cell.
EMPTY = "(empty)"
# The level that `data.pool_below` makes of the small ones.
POOLED = "(other)"


@dataclass(frozen=True, eq=False)
class Factor:
    """A column of text: its levels in display order, and each row's position among them."""

    levels: tuple[str, ...]
    codes: Ints

    def take(self, rows: Bools | Ints) -> "Factor":
        return Factor(self.levels, self.codes[rows])


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of data. The dictionaries are keyed by column name as the plan spells it.

    With two classes, `label.levels` is (negative, positive), and without outcomes it is empty.
    Predictions are codes of
    `label.levels`. Scores keep single precision if they came in it, so that a threshold is
    compared at the precision of the data.
    """

    label: Factor
    design: Design
    scores: dict[str, Floats] = field(default_factory=dict)
    predictions: dict[str, Ints] = field(default_factory=dict)
    factors: dict[str, Factor] = field(default_factory=dict)
    numbers: dict[str, Floats] = field(default_factory=dict)

    def take(self, rows: Bools | Ints) -> "Sample":
        return replace(
            self,
            label=self.label.take(rows),
            design=self.design.take(rows),
            scores={name: column[rows] for name, column in self.scores.items()},
            predictions={name: column[rows] for name, column in self.predictions.items()},
            factors={name: factor.take(rows) for name, factor in self.factors.items()},
            numbers={name: column[rows] for name, column in self.numbers.items()},
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table as read: the rows to analyse, and an account of all the others."""

    sample: Sample
    source: Source
    account: RowAccount
    # Every row with a label, where some lack a result: such a score is NaN and such a
    # prediction is NO_RESULT. None when all labelled rows are complete.
    labelled: Sample | None = None
    # Every row with a score or a grade, with or without a label: what stability is measured on. An absent
    # label is NO_RESULT, an absent score or amount is NaN, and an absent grade or period is the last level,
    # EMPTY. The levels are its own, so match them by name. None when these are the rows of `sample`, and
    # when the plan has no baseline, grade or period.
    scored: Sample | None = None
    # The joined files, by their roles: "join 1" and so on.
    joined: dict[str, Source] = field(default_factory=dict)
    # With `data.sample`, each sample but the main one, by name. These have labels and outputs, and no groups.
    others: dict[str, "Dataset"] = field(default_factory=dict)
    features: "FeatureRows | None" = None
