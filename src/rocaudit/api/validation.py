"""`validate`: the whole analysis from Python."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Unpack

from rocaudit.analysis.run import analyse
from rocaudit.api.forks import check_polars_runs
from rocaudit.model.judgement import Verdict
from rocaudit.model.messages import Finding
from rocaudit.model.results import Results
from rocaudit.plan import Criterion
from rocaudit.plan.build import BuiltPlan, Flags, PlanSource, build_plan
from rocaudit.progress import Progress, progress_bar
from rocaudit.record.earlier import read_previous, with_previous
from rocaudit.record.folder import DOCUMENTS, write_report
from rocaudit.report.flat import FlatEstimate
from rocaudit.report.layout import check_report
from rocaudit.report.wording.findings import worded
from rocaudit.report.wording.names import Names


@dataclass(frozen=True)
class JudgedCriterion:
    criterion: Criterion
    # The one that was judged: by the criterion's method, at its level and in its order of a pair.
    estimate: FlatEstimate
    # None for a secondary criterion that was not tested.
    met: bool | None


@dataclass(frozen=True, repr=False)
class Validation:
    """A finished analysis. In a notebook it shows its report."""

    results: Results

    @cached_property
    def estimates(self) -> tuple[FlatEstimate, ...]:
        """Every number, in the order of estimates.csv."""
        names = Names.of(self.results)
        return tuple(FlatEstimate.of(estimate, names) for estimate in self.results.estimates)

    @property
    def verdict(self) -> Verdict:
        return self.results.verdict

    @property
    def criteria(self) -> tuple[JudgedCriterion, ...]:
        names = Names.of(self.results)
        return tuple(
            JudgedCriterion(j.criterion, FlatEstimate.of(j.estimate, names), j.met) for j in self.results.criteria
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.results.findings

    def find(
        self,
        metric: str,
        model: str = "",
        *,
        versus: str = "",
        subset: str = "",
        at: str = "",
        method: str = "",
        endpoint: str = "",
    ) -> FlatEstimate:
        """One estimate, named as in estimates.csv: the primary one, unless a method is given."""
        for estimate in self._by_name.get(
            (self.results.index.reported_as(metric), model, versus, subset, at, endpoint), ()
        ):
            if estimate.method == method if method else estimate.primary:
                return estimate
        where = {"model": model, "versus": versus, "subset": subset, "at": at, "method": method, "endpoint": endpoint}
        advice = " This plan has endpoints: name one with endpoint=." if self.results.endpoints and not endpoint else ""
        raise KeyError(f"There is no estimate of {metric!r} with { {k: v for k, v in where.items() if v} }.{advice}")

    def write(self, out: str | Path, *, formats: str | Sequence[str] = DOCUMENTS, force: bool = False) -> Path:
        """Write the report folder, whole or not at all, and return its path.

        The formats are any of html, pdf, docx, xlsx and figures, or json for no document.
        """
        with progress_bar() as progress:
            write_report(self.results, Path(out), formats, force, progress)
        return Path(out)

    @cached_property
    def _by_name(self) -> dict[tuple[str, ...], list[FlatEstimate]]:
        by_name: dict[tuple[str, ...], list[FlatEstimate]] = {}
        for e in self.estimates:
            by_name.setdefault((e.metric, e.model, e.versus, e.subset, e.at, e.endpoint), []).append(e)
        return by_name

    def __repr__(self) -> str:
        return f"<Validation: {len(self.results.estimates)} estimates, verdict {self.verdict!r}>"

    def _repr_html_(self) -> str:
        from rocaudit.report.html import render_html

        # A frame keeps the report's styles and the notebook's apart.
        page = html.escape(render_html(self.results))
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe sandbox title="Validation report" style="{style}" srcdoc="{page}"></iframe>'


def validate(
    data: object = None, *, plan: PlanSource = None, jobs: int | None = None, **flags: Unpack[Flags]
) -> Validation:
    """Analyse a table: a path, a data frame or a dict of columns.

    `plan` is a TOML file's path, or the same content as a dict. The keywords are shorthand for a
    plan, as the command line's flags are; docs/python.md lists them.
    """
    built = build_plan(plan, flags)
    check_polars_runs()
    with progress_bar() as progress:
        return Validation(results_of(data, built, progress, jobs))


def results_of(data: object, built: BuiltPlan, progress: Progress, jobs: int | None) -> Results:
    """The facts first, and then their words."""
    built, earlier = read_previous(built)
    results = with_previous(analyse(data, built, progress, jobs), earlier)
    check_report(results)
    return worded(results)
