"""The report as one self-contained HTML file."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from rocaudit.errors import InputError, quoted
from rocaudit.model.results import Results
from rocaudit.report import layout
from rocaudit.report.abridged import outline_for
from rocaudit.report.context import context, section_context
from rocaudit.report.filters import FILTERS, result_filters
from rocaudit.report.outline import Outline
from rocaudit.report.template_cache import COMPILED
from rocaudit.text import one_line, printable


def render_html(results: Results, template: str = "report.html.j2", outline: Outline | None = None) -> str:
    """It is abridged if it is large. With a plain `Outline` it has every line, table and figure."""
    replaced, outline = results.assets.templates, outline or outline_for(results)
    try:
        variables = context(results, outline)
        variables["endpoint_annex"] = lambda name: _endpoint_annex(results, name, variables)
        return printable(outline.finished(_rendered(template, variables, results, results)))
    except Exception as error:
        if not replaced:
            raise
        place = f" ({error.name}, line {error.lineno})" if isinstance(error, TemplateSyntaxError) else ""
        cause = one_line(str(error)) + place
        raise InputError(
            f"The report could not be made with the templates {quoted(replaced)}: {cause}.",
            "Compare them with rocaudit's own.",
        ) from None


def _endpoint_annex(results: Results, name: str, of_document: Mapping[str, Any]) -> Markup:
    """The sections' own templates, which see one endpoint as if it were the whole study."""
    view, annex = results.of_endpoint(name), of_document["sections"][layout.endpoint_anchor(results, name)]
    outline = of_document["outline"]
    own = section_context(view, outline) | {
        "sections": layout.arrange_endpoint(view, annex),
        "in_brief": name in layout.endpoints_in_brief(results),
        "with_details": False,
    }
    outline.endpoint = name
    annex_html = _rendered("endpoint.html.j2", {**of_document, **own}, view, results)
    outline.endpoint = ""
    return Markup(annex_html)


def _rendered(template: str, variables: Mapping[str, Any], results: Results, whole: Results) -> str:
    sandbox = environment(variables, whole.assets.templates)
    sandbox.filters.update(result_filters(results, whole))
    return sandbox.get_template(template).render()


def environment(variables: Mapping[str, Any], replaced: Mapping[str, str]) -> ImmutableSandboxedEnvironment:
    """The templates, which all see `variables`. `replaced` holds sources that stand in for rocaudit's own."""
    own = {file.name: file for file in files("rocaudit.templates").iterdir() if file.name.endswith((".j2", ".css"))}

    def source(name: str) -> str | tuple[str, str, None] | None:
        if name in replaced:
            return replaced[name]
        return (own[name].read_text(encoding="utf-8"), name, None) if name in own else None

    sandbox = ImmutableSandboxedEnvironment(
        loader=FunctionLoader(source),
        bytecode_cache=COMPILED,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    sandbox.filters.update(FILTERS)
    sandbox.globals.update(variables)
    return sandbox
