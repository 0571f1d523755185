"""A commented first plan for a file."""

import json
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from rocaudit.data.preview import Preview
from rocaudit.errors import quoted
from rocaudit.plan.base import UNDECIDED
from rocaudit.starter.roles import propose_roles


def starter_plan(preview: Preview, file: str, profile: str, encoding: str | None = None) -> str:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters.update(toml=_toml, quoted=quoted)
    environment.globals.update(undecided=UNDECIDED)
    template = environment.from_string(files("rocaudit.templates").joinpath("plan.toml.j2").read_text(encoding="utf-8"))
    roles = propose_roles(preview, profile)
    return template.render(file=file, sheet=preview.source.sheet, encoding=encoding, profile=profile, roles=roles)


def _toml(value: object) -> str:
    """JSON's strings and lists are TOML's too, except for the delete character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
