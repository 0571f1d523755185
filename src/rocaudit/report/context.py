"""What templates can see. They run in a sandbox and get plain data, never an object that can reach a file."""

import base64
import math
import re
from dataclasses import asdict
from importlib import import_module
from itertools import accumulate, groupby
from typing import Any

from rocaudit import formats
from rocaudit.model import catalogue
from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results, reported_as
from rocaudit.report.criteria import criterion_text, verdict_text
from rocaudit.report.outline import Outline, number_sections
from rocaudit.sections.registry import SECTIONS

_FOREST_LINES = 46
_FILTERS = (
    *(formats.shown, formats.number, formats.significant, formats.exact, formats.percent, formats.share),
    *(formats.p_value, formats.p_equals, formats.counted, formats.listed, formats.where, formats.one_line),
)


def data_uri(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def longest_word(html: object) -> int:
    words = re.findall(r"[^\s,/\-–]+", re.sub(r"<[^>]*>|&nbsp;", " ", str(html)))
    return max(map(len, words), default=0)


def in_pages(rows: list[Any], *label_keys: Any) -> list[list[Any]]:
    """A forest plot's rows, split evenly into as few figures as fit a page. Long labels take several lines."""
    heights = [1.3 + sum(len(row[key].encode()) for key in label_keys) // 24 for row in rows]
    per_page = sum(heights) / math.ceil(sum(heights) / _FOREST_LINES)
    tops = accumulate(heights[:-1], initial=0.0)
    pages = groupby(zip(tops, rows, strict=True), key=lambda placed: placed[0] // per_page)
    return [[row for _, row in page] for _, page in pages]


# `count` is one of Jinja's own filters.
FILTERS = {function.__name__: function for function in (*_FILTERS, data_uri, in_pages, longest_word)} | {
    "amount": formats.count
}


def context(results: Results) -> dict[str, Any]:
    registered = {section.name: section for section in SECTIONS}
    sections = [registered[name] for name in results.sections]
    plan = results.plan

    def draw(name: str, *arguments: object) -> Any:
        """The picture made by `section.function`."""
        from rocaudit.report.drawing.canvas import picture

        section, _, function_name = name.partition(".")
        module = import_module(registered[section].figures)
        function = getattr(module, function_name)
        if function_name.startswith("_") or function.__module__ != module.__name__:
            raise LookupError(f"there is no figure named {name!r}")
        return picture(lambda: function(results, *arguments))

    return {
        "results": results.model_dump(exclude={"estimates", "criteria", "sections", "plan", "assets", "headlines"}),
        "plan": plan.model_dump(),
        "logo": results.assets.logo,
        "replaced_templates": sorted(results.assets.templates),
        "details": results.sections,
        "rows": asdict(results.rows) | {"excluded": results.rows.excluded},
        "ci": formats.interval_name(plan.analysis.confidence_level),
        "verdict": verdict_text(results),
        "criteria": [criterion_text(judgement) for judgement in results.criteria],
        "headlines": headline_table(results),
        "sections": number_sections([(section.name, section.title, section.appendix) for section in sections]),
        "outline": Outline(),
        "appendix": _methods_appendix(results),
        "find": lambda *what, **where: results.find(*what, **where),
        "methods_of": lambda *what, **where: results.methods_of(*what, **where),
        "metric": lambda key: catalogue.metric(reported_as(key, plan)),
        "method": catalogue.method,
        "draw": draw,
    }


def headline_table(results: Results) -> dict[str, Any]:
    """Page one's key figures: `metrics` are its columns, and `models` gives each row's estimates."""
    metrics = list(dict.fromkeys(key.metric for key in results.headlines))
    models: dict[str, list[Estimate | None]] = {}
    for key in results.headlines:
        cells = models.setdefault(key.model, [None] * len(metrics))
        cells[metrics.index(key.metric)] = results.find(key.metric, key.model, subset=key.subset, at=key.at)
    return {"metrics": metrics, "models": {m.name: models[m.name] for m in results.plan.models if m.name in models}}


def _methods_appendix(results: Results) -> dict[str, Any]:
    """The metrics and methods that this report uses, with their references numbered as first cited."""
    metrics = [catalogue.metric(key) for key in dict.fromkeys(e.metric for e in results.estimates)]
    methods = [catalogue.method(key) for key in dict.fromkeys(e.method for e in results.estimates) if key]
    cited = dict.fromkeys(key for method in methods for key in method.cites)
    return {
        "metrics": [metric for metric in metrics if metric.definition],
        "methods": methods,
        "references": {key: (number, catalogue.reference(key)) for number, key in enumerate(cited, 1)},
    }
