"""Where a row stands in the user's own file, for messages."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rocaudit.array_types import Ints
from rocaudit.errors import InputError, quoted


@dataclass
class Places:
    """Numbers rows as an editor or a spreadsheet does. The first `{}` in `pattern` is the number."""

    pattern: str
    batches: list[Sequence[int] | Ints] = field(default_factory=list)
    # For a column of a joined file: that file's places, and each row's position there, or -1 if it has none.
    joined: dict[str, tuple["Places", Ints]] = field(default_factory=dict)

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def of(self, row: int) -> str:
        for numbers in self.batches:
            if row < len(numbers):
                return self.pattern.replace("{}", str(numbers[row]), 1)
            row -= len(numbers)
        raise IndexError(row)

    def take(self, rows: Ints) -> "Places":
        numbers = np.concatenate([_as_array(batch) for batch in self.batches])[rows]
        joined = {column: (places, positions[rows]) for column, (places, positions) in self.joined.items()}
        return Places(self.pattern, [numbers], joined)

    def of_cell(self, row: int, column: str) -> str:
        if column not in self.joined:
            return self.of(row)
        places, positions = self.joined[column]
        return places.of(int(positions[row])) if positions[row] >= 0 else f"{self.of(row)}, which has no match"

    def refusal(self, row: int, column: str, value: str | None, problem: str, advice: str) -> InputError:
        cell = "the missing value" if value is None else quoted([value]) if value else "the empty cell"
        return InputError(f"In {self.of_cell(row, column)}, column {quoted([column])}: {cell} {problem}.", advice)


def _as_array(numbers: Sequence[int] | Ints) -> Ints:
    return np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else np.asarray(numbers)
