"""The filters that templates can use. docs/templates.md lists them."""

import base64
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from rocaudit import text
from rocaudit.model.keys import of_class
from rocaudit.model.results import Results
from rocaudit.report import authored, fitting, numbers
from rocaudit.report.cells import Cell, Cells, text_cell
from rocaudit.report.changes import as_change
from rocaudit.report.wording import names

Filter = Callable[..., Any]


def data_uri(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def flattened(items: Iterable[Any]) -> Iterator[Any]:
    """Lists within lists as one run, so that a row can take a list of cells among single ones."""
    for item in items:
        if isinstance(item, list):
            yield from flattened(item)
        else:
            yield item


def _over_lists(make: Filter) -> Filter:
    def apply(given: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(given, list):
            return [apply(item, *arguments, **options) for item in given]
        return make(given, *arguments, **options)

    return apply


FILTERS: dict[str, Filter] = {
    function.__name__: function
    for function in (
        *(numbers.shown, numbers.number, numbers.exact, numbers.percent, numbers.share, numbers.p_equals),
        *(text.listed, text.one_line, text.capitalised, names.counted),
        *(fitting.in_blocks, fitting.in_pages, fitting.longest_word, data_uri, flattened),
    )
} | {
    # `count` is one of Jinja's own filters.
    "amount": numbers.count,
    "cell": text_cell,
    "as_change": as_change,
    "markdown": authored.as_html,
    "looked_up": lambda key, table: table[key],
}


def result_filters(results: Results, whole: Results) -> dict[str, Filter]:
    """`results` may be one endpoint's. Cells give their estimates' places in the `whole`."""
    named, index = names.Names.of(results), results.index
    cells = Cells(whole, named)
    # Each of these takes an estimate and gives a cell, or takes a list and gives a list.
    makers: dict[str, Filter] = {
        "cell": cells.cell,
        "value": cells.value,
        "interval": cells.interval,
        "stacked": lambda estimate: cells.estimate(estimate, stacked=True),
        "fraction": cells.fraction,
        "with_fraction": cells.counted,
        "p": cells.p,
        "field": cells.field,
        "light": cells.light,
        "any_light": cells.any_light,
        "unlit": Cell.unlit,
        "styled": Cell.styled,
        "unnoted": Cell.unnoted,
        "unnamed": lambda estimate: replace(cells.estimate(estimate), methods=()),
    }
    return {name: _over_lists(make) for name, make in makers.items()} | {
        "judged": cells.judged,
        "outcome": cells.outcome,
        "with_notes_of": cells.text,
        "rule": named.rule,
        "measure": lambda estimate: named.measure(estimate).name,
        "metric_name": lambda key: named.metric(key).name,
        "class_name": named.of_class,
        "level_name": lambda estimate: estimate.subset[-1][1],
        "goals_of": results.goals_of,
        "of_same": lambda metric, other: index.find(**other.key._replace(metric=metric)._asdict()),
        "class_of": lambda label, other, metric="": index.find(
            **other.key._replace(metric=metric or other.metric, subset=of_class(label))._asdict()
        ),
    }
