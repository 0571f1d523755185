"""`rocaudit report`."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rocaudit.cli.common import NOT_MET, Encoding, Force, Formats, Jobs, Out, Sheet, say
from rocaudit.errors import InputError, quoted

if TYPE_CHECKING:
    from rocaudit.model.results import Results
    from rocaudit.plan.build import Flags


def _column(purpose: str, *names: str) -> object:
    return typer.Option(*names, metavar="COL", help=purpose)


def report(
    out: Out,
    data: Annotated[
        list[str] | None,
        typer.Argument(metavar="[DATA]", help="The table, or - for standard input. A plan may name it."),
    ] = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML plan. Flags override one that has no criteria.")
    ] = None,
    label: Annotated[str | None, _column("The true class.")] = None,
    positive: Annotated[str | None, typer.Option(metavar="VALUE", help="The positive class's label.")] = None,
    score: Annotated[list[str] | None, _column("A model's score. Repeatable.")] = None,
    direction: Annotated[str | None, typer.Option(metavar="higher|lower", help="Which scores mean positive.")] = None,
    threshold: Annotated[list[float] | None, typer.Option(metavar="T", help="Once for all, or once per score.")] = None,
    prediction: Annotated[list[str] | None, _column("A model's hard labels. Repeatable.")] = None,
    class_score: Annotated[list[str] | None, typer.Option(metavar="CLASS=COL", help="One per class.")] = None,
    group: Annotated[list[str] | None, _column("Subgroups to report. Repeatable.")] = None,
    period: Annotated[str | None, _column("Dates or periods, for results over time.")] = None,
    period_unit: Annotated[str | None, typer.Option(metavar="month|quarter|year", help="To group dates by.")] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="FILE", help="The table to measure stability against.")
    ] = None,
    grade: Annotated[str | None, _column("Rating grades.")] = None,
    feature: Annotated[list[str] | None, _column("A model's input, for its stability. Repeatable.")] = None,
    cluster: Annotated[str | None, _column("What correlated rows share, such as the patient.")] = None,
    cluster_kind: Annotated[
        str | None, typer.Option(metavar="subject|site", help="What the clusters are. [default: subject]")
    ] = None,
    count: Annotated[str | None, _column("How many rows each line stands for.")] = None,
    weight: Annotated[str | None, _column("Sampling weights.")] = None,
    id_column: Annotated[str | None, _column("An id that must not repeat.", "--id")] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="general, clinical or credit.")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The report's title.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Annotated[str | None, typer.Option(metavar=".|,", help="The decimal mark, if ambiguous.")] = None,
    n_resamples: Annotated[int | None, typer.Option(metavar="N", help="200 to 100000. [default: 2000]")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The bootstrap's seed. [default: 1]")] = None,
    confidence_level: Annotated[float | None, typer.Option(metavar="P", help="[default: 0.95]")] = None,
    jobs: Jobs = None,
    formats: Formats = "html,pdf",
    force: Force = False,
) -> None:
    """Analyse a table and write its report."""
    if data and len(data) > 1:
        raise InputError(
            f"A report reads one main table, and {quoted(data)} were given.",
            'Add the others to a plan, under [data]: join = [{ file = "scores.csv", on = "id" }]. '
            "rocaudit init, given all the files, writes such a plan.",
        )
    flags: Flags = {
        "profile": profile,
        "title": title,
        "label": label,
        "positive": positive,
        "scores": score,
        "predictions": prediction,
        "class_scores": _class_scores(class_score) if class_score else None,
        "direction": direction,
        "threshold": threshold,
        "groups": group,
        "id": id_column,
        "period": period,
        "period_unit": period_unit,
        "baseline": baseline,
        "grade": grade,
        "features": feature,
        "cluster": cluster,
        "cluster_kind": cluster_kind,
        "count": count,
        "weight": weight,
        "sheet": sheet,
        "encoding": encoding,
        "decimal": decimal,
        "n_resamples": n_resamples,
        "seed": seed,
        "confidence_level": confidence_level,
    }
    if run_report(data[0] if data else None, plan, flags, out, formats, force, jobs).verdict == "not_met":
        raise typer.Exit(NOT_MET)


def run_report(
    data: str | None, plan: Path | None, flags: "Flags", out: Path, formats: str, force: bool, jobs: int | None
) -> "Results":
    from rocaudit.cli.background import background_documents
    from rocaudit.plan.build import build_plan
    from rocaudit.progress import progress_bar
    from rocaudit.record.files import FORMATS
    from rocaudit.record.folder import check_target, chosen_formats, write_report

    built = build_plan(plan, flags)
    chosen = chosen_formats(formats, FORMATS)
    check_target(out, force)
    with background_documents(chosen, jobs) as (check_can_make, make), progress_bar() as progress:
        _load_only_if_used("numpy.f2py", "numpy.testing")
        from rocaudit.api.validation import results_of
        from rocaudit.report.summary import plain_lines

        check_can_make()
        results = results_of(data, built, progress, jobs)
        write_report(results, out, formats, force, progress, make)
    for line in plain_lines(results, brief=True):
        say(line)
    say(f"Wrote {out}")
    return results


def _load_only_if_used(*modules: str) -> None:
    """SciPy asks for every part of NumPy, among them a Fortran wrapper and a test kit."""
    for name in set(modules) - sys.modules.keys():
        spec = find_spec(name)
        assert spec is not None
        assert spec.loader is not None
        spec.loader = LazyLoader(spec.loader)
        sys.modules[name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        package, _, part = name.rpartition(".")
        setattr(sys.modules[package], part, module)


def _class_scores(pairs: list[str]) -> dict[str, str]:
    split = [pair.rpartition("=") for pair in pairs]
    if malformed := [pair for pair, (name, _, column) in zip(pairs, split, strict=True) if not (name and column)]:
        raise InputError(f"--class-score cannot be {quoted(malformed)}.", "Write it as CLASS=COLUMN.")
    class_scores = {name: column for name, _, column in split}
    if len(class_scores) < len(pairs):
        raise InputError("--class-score names a class twice.", "To compare multiclass models, list them in a plan.")
    return class_scores
