"""Which columns to read, and where a table keeps them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median_low
from typing import TYPE_CHECKING

from rocaudit.data.cells import class_key, folded, number_in, tidy
from rocaudit.data.follow_up_names import may_name_follow_up
from rocaudit.data.reader_layout import names_a_case, names_a_reader
from rocaudit.data.subjects import names_a_subject
from rocaudit.errors import InputError, quoted, suggest

if TYPE_CHECKING:
    from rocaudit.plan.schema import Plan


@dataclass(frozen=True)
class Request:
    """Columns by what they hold; one column may be wanted in several ways. Naming none asks for all."""

    categories: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    # The levels of those scores that are in words.
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Whether any one of the columns is enough, besides those that are `required`.
    optional: bool = False
    required: tuple[str, ...] = ()
    # Where no column is named: which of the header's names to read.
    choose: Callable[[list[str]], Collection[str]] = list
    # Filled by the reading: the names of the columns that were not wanted.
    unused: list[str] = field(default_factory=list, init=False)
    # Each label with a column that is judged against it, and so cannot be the same one.
    judged: tuple[tuple[str, str], ...] = ()
    # Whether to fetch the unused columns that may name a subject.
    seek_subjects: bool = False
    # The same for those that may hold follow-up times.
    seek_times: bool = False
    equivocal: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None

    @cached_property
    def names(self) -> tuple[str, ...]:
        return named(*self.categories, *self.scores, *self.numbers, *self.identifiers)

    def matches(self, row: Sequence[str]) -> int:
        """How many of the wanted names a row holds."""
        cells = set(map(folded, set(row)))
        return sum(folded(name) in cells for name in self.names)

    def header_among(self, rows: Sequence[Sequence[str]]) -> int:
        """The position of the header, below any titles: the first row that holds the most wanted names."""
        matches = [self.matches(row) for row in rows]
        if any(matches):
            return matches.index(max(matches))
        # With no name to go by: the first row that is as wide as most, and mostly filled.
        filled = [[place for place, cell in enumerate(row, 1) if tidy(cell)] for row in rows]
        usual = median_low([places[-1] for places in filled if places] or [0])
        full = (row for row, places in enumerate(filled) if places and places[-1] >= usual and len(places) > usual / 2)
        return next(full, 0)

    def locate(self, header: Sequence[str], where: str) -> dict[str, int]:
        """Each wanted column's position."""
        positions = self.find(header, where)
        known = {position: name for position, cell in enumerate(header) if (name := tidy(cell))}
        used = set(positions.values())
        unused = [name for position, name in known.items() if position not in used]
        self.require(positions, unused or list(known.values()), where)
        return positions

    def require(self, found: Collection[str], candidates: Sequence[str], where: str) -> None:
        self.unused[:] = candidates
        needed = self.required if self.optional and (found or self.required) else self.names
        if absent := [name for name in needed if name not in found]:
            advice = suggest(absent[0], candidates) if candidates else "Give each column a name."
            if not found and any(number_in(class_key(name)) not in (None, *range(100)) for name in candidates):
                advice += " If that row holds data, the table has no header: add a row of column names."
            raise InputError(f"There is no column {quoted(absent[:1])} in {where}.", advice)

    def find(self, header: Sequence[str], where: str) -> dict[str, int]:
        """The positions of those wanted columns that are there. An exact name is preferred to one in another case."""
        cells = [tidy(cell) for cell in header]
        if not self.names:
            first = {cell: position for position, cell in reversed(list(enumerate(cells)))}
            return {cell: first[cell] for cell in self.choose([cell for cell in cells if cell])}
        loose = [folded(cell) for cell in cells]
        positions = {}
        for name in self.names:
            found = _positions(tidy(name), cells) or _positions(folded(name), loose)
            if len(found) > 1:
                raise InputError(
                    f"The column {quoted([name])} appears more than once in {where}, "
                    f"as columns {found[0] + 1} and {found[1] + 1}.",
                    "Rename or remove all but one.",
                )
            if found:
                positions[name] = found[0]
        for label, output in self.judged:
            if output in positions and positions[output] == positions.get(label):
                raise InputError(
                    f"The column {quoted([label])} is both the label and a model's output, "
                    "so the model would be judged against itself.",
                    "Name the column of true classes as the label, and the model's own column as its output.",
                )
        return positions

    def unused_subjects(self, header: Sequence[str]) -> dict[str, int]:
        """The positions of unused columns that may name a subject, and of any that may show another kind of study."""
        has_readers = any(map(names_a_reader, header))
        return {
            tidy(cell): position
            for position, cell in enumerate(header)
            if self.is_unused_subject(cell)
            or self._is_unused_time(cell)
            or (has_readers and (names_a_reader(cell) or names_a_case(cell)))
        }

    def _is_unused_time(self, name: str) -> bool:
        return self.seek_times and may_name_follow_up(name) and folded(name) not in map(folded, self.names)

    def is_unused_subject(self, name: str) -> bool:
        return self.seek_subjects and names_a_subject(name) and folded(name) not in map(folded, self.names)


def request_for(plan: "Plan") -> Request:
    data, credit = plan.data, plan.credit
    text_groups = [group for group in plan.group_columns if group not in data.breaks]
    divisions = (credit.grade, credit.end_grade, data.period, data.cluster, data.sample)
    steps = [rule.column for rule in data.exclude if rule.values or not rule.has_limits]
    steps += [data.aggregate.by] if data.aggregate else []
    limited = [rule.column for rule in data.exclude if rule.has_limits]
    outputs = named(*score_columns(plan), *prediction_columns(plan), credit.pd, plan.rating_as_score)
    return Request(
        categories=named(data.label, *prediction_columns(plan), *text_groups, *divisions, *steps, *credit.features),
        identifiers=named(data.id),
        numbers=named(data.time, data.count, data.weight, *data.breaks, *amount_columns(plan), credit.pd, *limited),
        scores=score_columns(plan),
        levels=score_levels(plan),
        judged=tuple((data.label, output) for output in outputs if data.label),
        seek_subjects=data.cluster is None and data.aggregate is None,
        seek_times=data.time is None,
        equivocal=data.equivocal,
        sheet=data.sheet,
        encoding=data.encoding,
        decimal=data.decimal,
    )


def request_for_all(plans: Sequence["Plan"]) -> Request:
    """The columns of several plans that read one table in the same way."""
    requests = [request_for(plan) for plan in plans]
    return replace(
        requests[0],
        categories=named(*(name for request in requests for name in request.categories)),
        scores=named(*(name for request in requests for name in request.scores)),
        levels={name: levels for request in requests for name, levels in request.levels.items()},
        judged=tuple(pair for request in requests for pair in request.judged),
    )


def role_count(plan: "Plan", column: str) -> int:
    """In how many ways the plan uses a column. Being the score of several models is one way."""
    data, credit = plan.data, plan.credit
    units = (
        data.id,
        data.cluster,
        data.count,
        data.weight,
        data.period,
        data.sample,
        *(r.column for r in data.exclude),
    )
    roles = (data.label, *units, *plan.group_columns, credit.grade, credit.end_grade, credit.pd, *amount_columns(plan))
    return (*roles, *credit.features, *score_columns(plan), *prediction_columns(plan)).count(column)


def score_columns(plan: "Plan") -> tuple[str, ...]:
    """The models' columns that hold numbers."""
    columns = named(*(column for model in plan.models for column in (model.score, *model.class_scores.values())))
    return tuple(column for column in columns if column != plan.rating_as_score)


def score_levels(plan: "Plan") -> dict[str, Sequence[str]]:
    return {model.score: model.levels for model in plan.models if model.score and model.levels}


def prediction_columns(plan: "Plan") -> tuple[str, ...]:
    """The models' columns that hold classes."""
    return named(*(model.prediction or model.confidence_in for model in plan.models))


def amount_columns(plan: "Plan") -> tuple[str, ...]:
    return named(plan.credit.exposure, plan.fraud.amount if plan.fraud else None)


def named(*names: str | None) -> tuple[str, ...]:
    """Those that are given, each once."""
    return tuple(dict.fromkeys(name for name in names if name))


def _positions(name: str, cells: Sequence[str]) -> list[int]:
    return [position for position, cell in enumerate(cells) if cell == name]
