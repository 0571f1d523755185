"""What templates can see. They run in a sandbox and get plain data, never an object that can reach a file."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib import import_module
from typing import Any

from rocaudit.model import catalogue, keys
from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Results
from rocaudit.report import changes, checklist, fitting, layout, numbers, time_to_event
from rocaudit.report.appendix import appendix
from rocaudit.report.endpoints import endpoint_table
from rocaudit.report.outline import Outline
from rocaudit.report.page_one import page_one
from rocaudit.report.summary import summarise
from rocaudit.report.wording import names, notes, steps


def context(results: Results, outline: Outline | None = None) -> dict[str, Any]:
    """For the whole document."""
    summary, outline = summarise(results), outline or Outline()
    return section_context(results, outline) | {
        "summary": summary,
        "criteria": summary.criteria,
        "page_one": page_one(results, summary),
        "sections": layout.arrange(results),
        "headline_changes": lambda: changes.headline_changes(results, summary),
        "other_changes": lambda: changes.other_changes(results),
        "with_details": True,
        "endpoint_table": lambda: endpoint_table(results)[1],
        "endpoint_anchor": lambda name: layout.endpoint_anchor(results, name),
        "endpoint_of": {layout.endpoint_anchor(results, own.name): own.name for own in results.endpoints},
        "of_endpoint": lambda name: section_context(results.of_endpoint(name), outline),
    }


def section_context(results: Results, outline: Outline) -> dict[str, Any]:
    """What a section needs. `results` may be one endpoint's."""
    plan, index, named = results.plan, results.index, names.Names.of(results)

    def like(estimate: Estimate, **changes: Any) -> Estimate | None:
        """The estimate whose key differs from this one's by the changes."""
        return index.find(**estimate.key._asdict() | changes)

    def each(metric: str, others: Sequence[Estimate], also: keys.At = (), **changes: Any) -> list[Estimate | None]:
        """This metric for the model, rows and rule of each of the others. `also` is added to where they were read."""
        return [like(other, **{"metric": metric, "at": other.at + also} | changes) for other in others]

    def in_levels(overall: Sequence[Estimate], sizes: Sequence[Estimate]) -> list[list[Estimate | None]]:
        """Each of the `overall` estimates in each level whose size is given."""
        return [[like(estimate, subset=size.subset) for estimate in overall] for size in sizes]

    def differences(**fields: Any) -> list[Estimate]:
        """The paired differences that have a test."""
        paired = (
            key for key in index.metrics() if catalogue.metric(key).difference and key != "net_benefit_difference"
        )
        return [estimate for key in paired for estimate in index.select(key, **fields)]

    def levels(*columns: str, metric: str = "n") -> list[Estimate]:
        """The size of each level of these columns, or another metric of it."""
        return [own for own in index.select(metric) if len(own.subset) == 1 and own.subset[0][0] in columns]

    def divided(metric: str) -> set[tuple[str, str | None]]:
        """The levels within which the metric is given by a second column, such as the periods that have grades."""
        return {own.subset[0] for own in index.select(metric) if len(own.subset) > 1}

    def weakest_first(model: str) -> list[str]:
        """The classes by their AUCs. Those that have none come last."""
        aucs = {label: index.get("auc", model, subset=keys.of_class(label)).value for label in results.classes}
        return sorted(aucs, key=lambda label: (aucs[label] is None, aucs[label] or 0))

    return {
        "results": results.model_dump(exclude={"estimates", "curves", "criteria", "findings", "plan", "assets"}),
        "plan": plan.model_dump(),
        "rows": asdict(results.rows) | {"excluded": results.rows.excluded},
        **time_to_event.variables(results),
        "binary": results.binary,
        "reader_metrics": plan.readers.metrics if plan.readers else (),
        "logo": results.assets.logo,
        "replaced_templates": sorted(results.assets.templates),
        "ci": numbers.interval_name(plan.analysis.confidence_level),
        "findings": list(results.findings),
        "names": named,
        "metric": named.metric,
        "method": catalogue.method,
        "steps": steps.StepWords(plan, results.rows, named),
        "notes_of": lambda *noted: notes.notes_text(dict.fromkeys(n for x in noted if x for n in x.notes), named),
        "appendix": lambda: appendix(results),
        "guidelines": lambda: checklist.guidelines(results),
        "class_headings": lambda: fitting.class_headings(results),
        "find": index.find,
        "methods_of": lambda estimate: index.methods_of(**estimate.key._asdict()),
        "select": index.select,
        "like": like,
        "each": each,
        "differences": differences,
        "interleaved": lambda *lists: [list(items) for items in zip(*lists, strict=True)],
        "levels": levels,
        "divided": divided,
        "in_levels": in_levels,
        "weakest_first": weakest_first,
        "curves": lambda kind: [curve for curve in results.curves if curve.kind == kind],
        "at": keys.at,
        "level": keys.level,
        "outline": outline,
        "draw": lambda name, *arguments: _draw(results, name, arguments) if outline.draws else {"svg": "", "width": 0},
    }


def _draw(results: Results, name: str, arguments: Sequence[object]) -> Any:
    """The picture made by a function of `report.figures`, named as "section.function"."""
    from rocaudit.report.drawing.canvas import picture

    section, _, function_name = name.partition(".")
    module = import_module(f"rocaudit.report.figures.{section}")
    function = getattr(module, function_name)
    if function_name.startswith("_") or function.__module__ != module.__name__:
        raise LookupError(f"there is no figure named {name!r}")
    return picture(lambda: function(results, *arguments))
