"""What a large report says of the lines, tables and figures that it does not print."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from rocaudit.report import numbers
from rocaudit.report.outline import Entry
from rocaudit.report.selection import FIRST_LINES, Flag, Line
from rocaudit.report.wording.names import counted
from rocaudit.text import listed

_WORKBOOK = "tables.xlsx (which rocaudit render makes with the format “xlsx”)"
_FLAGS: dict[Flag, str] = {
    "criterion": "behind a criterion",
    "warning": "behind a caution",
    "red": "with a red light",
    "amber": "with an amber light",
}


@dataclass(eq=False)
class LeftOut:
    # Each with the number of its lines that have each flag.
    tables: list[tuple[Entry, Counter[Flag | None]]] = field(default_factory=list)
    figures: list[Entry] = field(default_factory=list)

    def add_table(self, entry: Entry, lines: Sequence[Line]) -> None:
        self.tables.append((entry, Counter(line.flag for line in lines if line.style != "group")))


def extent(lines: Sequence[Line], kept: Collection[int]) -> str:
    """Such as "23 of 240 lines"."""
    printed = sum(lines[place].is_result for place in kept)
    return f"{printed} of {counted(sum(line.is_result for line in lines), 'line')}"


def of_table(entry: Entry, lines: Sequence[Line], kept: Collection[int]) -> str:
    return f"{_of_lines(lines, kept)} All are in the sheet “{entry.number}” of {_WORKBOOK}, and in estimates.csv."


def of_plot(lines: Sequence[Line], kept: Collection[int]) -> str:
    return f"The plot has {extent(lines, kept)}. {_of_lines(lines, kept)} All are in estimates.csv."


def of_left_out(left_out: LeftOut) -> str:
    tables, figures = [entry for entry, _ in left_out.tables], left_out.figures
    spans = [_span(entries, kind) for entries, kind in ((tables, "table"), (figures, "figure")) if entries]
    sentences = [f"Not printed, for length: {'; and '.join(spans)}."]
    flags = sum((own for _, own in left_out.tables), Counter[Flag | None]())
    if flagged := _flagged(flags):
        gravest = sorted(left_out.tables, key=lambda table: [-table[1][flag] for flag in _FLAGS])[:3]
        named = listed(_named(entry) for entry, own in gravest if _flagged(own))
        sentences.append(f"Their {counted(flags.total(), 'line')} include {flagged}; see first {named}.")
    if tables:
        sentences.append(f"Each table is a sheet of {_WORKBOOK}, and estimates.csv has every number.")
    if figures:
        sentences.append("The command rocaudit render makes each figure with the format “figures”.")
    return " ".join(sentences)


def _of_lines(lines: Sequence[Line], kept: Collection[int]) -> str:
    any_flagged = ", the gravest of those that are flagged," if any(line.flag for line in lines) else ""
    chosen = f"Shown are {FIRST_LINES} lines from the top{any_flagged} and those that lie most clearly low or high."
    if flagged := _flagged(Counter(line.flag for place, line in enumerate(lines) if place not in kept)):
        return f"{chosen} The others include {flagged}."
    has_lights = any(cell.estimate.light for line in lines for cell in line.cells if cell.estimate)
    lights = ", or is red or amber" if has_lights else ""
    return f"{chosen} No number in the others is behind a criterion or a caution{lights}."


def _flagged(flags: Counter[Flag | None]) -> str:
    return listed(f"{numbers.count(flags[flag])} {words}" for flag, words in _FLAGS.items() if flags[flag])


def _span(entries: Sequence[Entry], kind: str) -> str:
    if len(entries) < 3:
        return listed(map(_named, entries))
    first, last = entries[0], entries[-1]
    start = first.number if first.title == last.title else _named(first)
    return f"{counted(len(entries), kind)}, from {start} to {_named(last)}"


def _named(entry: Entry) -> str:
    return f"{entry.number} (“{entry.title}”)"
