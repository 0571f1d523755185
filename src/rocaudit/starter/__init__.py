"""A commented first plan for a file."""

import json
from collections.abc import Sequence
from importlib import resources

from jinja2 import Environment, FunctionLoader, StrictUndefined

from rocaudit.data.preview import Preview
from rocaudit.errors import quoted
from rocaudit.plan.base import UNDECIDED
from rocaudit.starter.files import propose_joins
from rocaudit.starter.follow_up import propose_follow_up
from rocaudit.starter.readers import propose_reader_roles
from rocaudit.starter.roles import SMALL_LEVEL, propose_roles


def starter_plan(files: Sequence[tuple[str, Preview]], profile: str, encoding: str | None = None) -> str:
    """`files` are paths with their previews: the main table, and then those to join to it."""
    loader = FunctionLoader(lambda name: resources.files("rocaudit.templates").joinpath(name).read_text("utf-8"))
    environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters.update(toml=_toml, quoted=quoted)
    environment.globals.update(undecided=UNDECIDED, small_level=SMALL_LEVEL)
    (file, main), *others = files
    preview, joins = propose_joins(main, others)
    follow_up = None if profile == "credit" else propose_follow_up(preview)
    outcome = (follow_up.status, follow_up.time.candidates) if follow_up else (None, [])
    roles = propose_roles(preview, profile, *outcome)
    template = environment.get_template(
        "survival_plan.toml.j2" if follow_up else "plan.toml.j2", globals={"follow_up": follow_up}
    )
    environment.globals.update(readers=None if profile == "credit" else propose_reader_roles(preview))
    return template.render(
        file=file, sheet=preview.source.sheet, encoding=encoding, profile=profile, joins=joins, roles=roles
    )


def _toml(value: object) -> str:
    """JSON's strings and lists are TOML's too, except for the delete character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
