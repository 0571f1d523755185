"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

import atexit
import gc
import os
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

import rocaudit
from rocaudit.cli import check, demo, email, init, overview, qualify, render, report, sample_size, sign, verify
from rocaudit.cli.common import INTERRUPTED, REFUSED, say
from rocaudit.errors import InputError


class _Command(TyperCommand):
    """Refuses a repeat of an option that takes one value, where Typer would keep the last in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if isinstance(option, TyperOption) and not (option.multiple or option.is_flag) and given.count(option) > 1:
                example = f", as in {option.opts[0]} html,pdf" if option.metavar == "LIST" else ""
                advice = f"Give it once{example}."
                raise InputError(f"{option.opts[0]} is given more than once, and takes one value.", advice)
        return super().parse_args(ctx, args)


app = typer.Typer(
    name="rocaudit",
    help="Validation reports for classifiers. Exit status: 0 done; 2 input refused, nothing written; "
    "3 done, but a criterion or a check was not met; 4 verify could not decide.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    init.init,
    check.check,
    sample_size.sample_size,
    report.report,
    render.render,
    overview.overview,
    verify.verify,
    sign.sign,
    email.email,
    qualify.qualify,
):
    app.command(cls=_Command)(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"rocaudit {rocaudit.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    from rocaudit.model.provenance import report_date

    # SciPy fails to import where SOURCE_DATE_EPOCH is empty or no number, so that is settled first.
    if os.environ.get("SOURCE_DATE_EPOCH") == "":
        del os.environ["SOURCE_DATE_EPOCH"]
    report_date()


def main() -> None:
    # No matrix here is large enough to repay a pool of BLAS threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Finding pydantic's plugins means reading every installed package's metadata, and none should see a plan.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Jupyter names its own backend here, and matplotlib fails to import without it. Our figures need none.
    os.environ.pop("MPLBACKEND", None)
    # Imports make many lasting objects, which need not be searched for garbage, during the run or at its end.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # Being terminated should clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(app(standalone_mode=False))
    except InputError as error:
        say(f"Error: {error}")
        sys.exit(REFUSED)
    except (typer.Abort, KeyboardInterrupt):
        say("Interrupted.")
        sys.exit(INTERRUPTED)
    except typer.TyperException as error:
        if not sys.argv[1:]:
            typer.echo(error.format_message())
        else:
            say(f"Error: {error.format_message()} Try --help.")
        sys.exit(REFUSED)
