"""The report as one self-contained HTML file."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from rocaudit.errors import InputError, quoted
from rocaudit.model.results import Results
from rocaudit.report.context import context
from rocaudit.report.filters import FILTERS, result_filters
from rocaudit.text import one_line, printable


def render_html(results: Results, template: str = "report.html.j2") -> str:
    replaced = results.assets.templates
    try:
        sandbox = environment(context(results), replaced)
        sandbox.filters.update(result_filters(results, results))
        return printable(sandbox.get_template(template).render())
    except Exception as error:
        if not replaced:
            raise
        place = f" ({error.name}, line {error.lineno})" if isinstance(error, TemplateSyntaxError) else ""
        cause = one_line(str(error)) + place
        raise InputError(
            f"The report could not be made with the templates {quoted(replaced)}: {cause}.",
            "Compare them with rocaudit's own.",
        ) from None


def environment(variables: Mapping[str, Any], replaced: Mapping[str, str]) -> ImmutableSandboxedEnvironment:
    """The templates, which all see `variables`. `replaced` holds sources that stand in for rocaudit's own."""
    own = {file.name: file for file in files("rocaudit.templates").iterdir() if file.name.endswith((".j2", ".css"))}

    def source(name: str) -> str | tuple[str, str, None] | None:
        if name in replaced:
            return replaced[name]
        return (own[name].read_text(encoding="utf-8"), name, None) if name in own else None

    sandbox = ImmutableSandboxedEnvironment(
        loader=FunctionLoader(source),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    sandbox.filters.update(FILTERS)
    sandbox.globals.update(variables)
    return sandbox
