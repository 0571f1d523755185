"""Table cells made from estimates. Each records which numbers it prints, for `verify` and the workbook."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Note
from rocaudit.model.results import Results
from rocaudit.report import numbers
from rocaudit.report.numbers import ABSENT
from rocaudit.report.wording.criteria import CriterionText
from rocaudit.report.wording.names import Names
from rocaudit.report.wording.notes import note_text

_FORMATS: dict[str, Callable[[float | None], str]] = {
    "std_error": numbers.significant,
    "statistic": lambda value: numbers.number(value, 2),
    "df": numbers.count,
    "numerator": numbers.count,
    "denominator": numbers.count,
}


@dataclass(frozen=True)
class Cell:
    lines: tuple[str, ...] = (ABSENT,)
    # For each number in the text, the estimate's place in the results and its field: "12.value".
    # A final % means that it is printed times 100.
    marks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Its class in the style sheet.
    style: str = ""
    # The measure and the method of each interval or test in it, which the table then names.
    methods: tuple[tuple[str, str], ...] = ()
    # The place of the criterion whose outcome it states.
    criterion: int | None = None
    # The colour of its value by the plan's limits, which is printed after it as a word.
    light: str = ""
    # What it shows, and the first field of that which it prints. A long table picks its lines by these.
    estimate: Estimate | None = None
    field: str = ""

    def styled(self, style: str) -> "Cell":
        return replace(self, style=f"{self.style} {style}".strip())

    def set_right(self) -> "Cell":
        """For text in a column of numbers."""
        return replace(self, style="")

    def unlit(self) -> "Cell":
        """For a table that gives the light elsewhere."""
        return replace(self, light="")

    def unnoted(self) -> "Cell":
        """For a row in which another cell shows the same estimate's notes."""
        return replace(self, notes=())


def text_cell(content: Cell | str, *notes: str) -> Cell:
    """Words, set left. A document that has no results makes all of its cells this way."""
    return content if isinstance(content, Cell) else Cell((content,), notes=tuple(filter(None, notes)), style="text")


class Cells:
    """Each method takes an estimate, or None for a dash."""

    def __init__(self, results: Results, names: Names) -> None:
        self._places = {id(estimate): place for place, estimate in enumerate(results.marked)}
        self._places |= {id(estimate): place for place, estimate in enumerate(results.estimates)}
        self._first_judged = len(results.estimates)
        self._criteria = results.criteria
        self._names = names
        self._limits = limits = results.plan.credit.traffic_lights
        self._p_limits = [0.05, *(limits.p_value.model_dump().values() if limits and limits.p_value else ())]

    def cell(self, content: Cell | Estimate | str | None) -> Cell:
        """Whatever a template puts in a row."""
        return text_cell(content) if isinstance(content, Cell | str) else self.estimate(content)

    def estimate(self, estimate: Estimate | None, stacked: bool = False) -> Cell:
        """The value, and its interval in brackets, beneath it if `stacked`."""
        if estimate is None or estimate.interval is None:
            return self.value(estimate)
        text = numbers.shown(estimate, self._limits_of(estimate), "estimate" if estimate.light else "bound")
        lines = (text.point, text.brackets) if stacked else (str(text),)
        return self._cell(estimate, lines, "value", "lower", "upper").styled("estimate")

    def counted(self, estimate: Estimate | None) -> Cell:
        """As `estimate`, after the fraction if there is one."""
        whole, fraction = self.estimate(estimate), self.fraction(estimate)
        if not (whole.marks and fraction.marks):
            return whole
        return replace(whole, lines=(f"{fraction.lines[0]}, {whole.lines[0]}",), marks=fraction.marks + whole.marks)

    def judged(self, position: int, text: CriterionText) -> Cell:
        """What a criterion was judged on. That estimate may be reversed or at its own level, so it is stored with the
        criterion, and its place counts on from the last of the other estimates."""
        judgement = self._criteria[position]
        estimate = judgement.estimate
        fields = ["value", "lower", "upper"] if estimate.interval else ["value"]
        fields = ["p_value"] if judgement.criterion.on == "p_value" else fields
        notes = (text.note,) if text.note else ()
        if getattr(estimate, fields[0]) is None:
            return Cell(notes=notes, estimate=estimate)
        marks = _marks(self._first_judged + position, estimate, fields)
        return Cell((text.found,), marks, notes, "estimate", estimate=estimate)

    def outcome(self, position: int, text: CriterionText) -> Cell:
        return Cell((text.outcome,), style=f"outcome {text.state}", criterion=position)

    def value(self, estimate: Estimate | None, goals: Sequence[float] = ()) -> Cell:
        if estimate is None:
            return Cell()
        goals = self._limits_of(estimate) or goals
        return self._cell(estimate, [numbers.shown(estimate, goals, "estimate").point], "value")

    def interval(self, estimate: Estimate | None) -> Cell:
        if estimate is None:
            return Cell()
        return self._cell(estimate, [numbers.shown(estimate).interval], "lower", "upper")

    def fraction(self, estimate: Estimate | None) -> Cell:
        if estimate is None or estimate.numerator is None or estimate.denominator is None:
            return Cell()
        text = f"{numbers.count(estimate.numerator)}/{numbers.count(estimate.denominator)}"
        return self._cell(estimate, [text], "numerator", "denominator").unnoted()

    def p(self, estimate: Estimate | None, adjusted: bool = False, named: bool = False) -> Cell:
        """The p-value: with `named`, as in "p = 0.012"."""
        if estimate is None:
            return Cell()
        field = "p_adjusted" if adjusted else "p_value"
        value = getattr(estimate, field)
        as_text = numbers.p_equals if named and value is not None else numbers.p_value
        return self._cell(estimate, [as_text(value, self._p_limits)], field)

    def field(self, estimate: Estimate | None, name: str) -> Cell:
        """One of std_error, statistic, df, numerator and denominator."""
        if estimate is None:
            return Cell()
        return self._cell(estimate, [_FORMATS[name](getattr(estimate, name))], name).unnoted()

    def light(self, estimate: Estimate | None) -> Cell:
        """The light of a p-value. That of a value stands in the value's own cell."""
        return Cell() if estimate and self._limits_of(estimate) else self.any_light(estimate)

    def any_light(self, estimate: Estimate | None) -> Cell:
        if estimate is None or estimate.light is None:
            return Cell()
        return Cell((estimate.light.capitalize(),), style=f"light {estimate.light}", estimate=estimate)

    def text(self, text: str, about: Estimate) -> Cell:
        """Words, set left, with the notes of the estimate that they are `about`."""
        return text_cell(text, *self._texts(about.notes))

    def _cell(self, estimate: Estimate, lines: Sequence[str], *fields: str) -> Cell:
        notes = self._texts(estimate.notes)
        if getattr(estimate, fields[0]) is None:
            return Cell(notes=notes, estimate=estimate)
        by_method = estimate.method and {"lower", "p_value", "p_adjusted"} & set(fields)
        methods = ((estimate.metric, estimate.method),) if by_method else ()
        light = estimate.light if "value" in fields and self._limits_of(estimate) else None
        marks = _marks(self._places[id(estimate)], estimate, fields)
        return Cell(tuple(lines), marks, notes, methods=methods, light=light or "", estimate=estimate, field=fields[0])

    def _limits_of(self, estimate: Estimate) -> list[float]:
        """Those on its value, if they gave it a light."""
        own = self._limits.on_value(estimate) if self._limits and estimate.light else None
        return own.ends if own else []

    def _texts(self, notes: Iterable[Note]) -> tuple[str, ...]:
        return tuple(note_text(note, self._names) for note in notes)


def _marks(place: int, estimate: Estimate, fields: Sequence[str]) -> tuple[str, ...]:
    scaled = ("value", "lower", "upper") if numbers.is_percent(estimate.metric) else ()
    return tuple(f"{place}.{name}%" if name in scaled else f"{place}.{name}" for name in fields)
