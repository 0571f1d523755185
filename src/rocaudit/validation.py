"""`validate`: the whole analysis from Python."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from rocaudit.analysis import analyse
from rocaudit.model.estimate import Estimate
from rocaudit.model.results import Finding, Judgement, Results, Verdict
from rocaudit.plan.build import Flags, PlanSource, build_plan
from rocaudit.progress import progress_bar
from rocaudit.record.folder import DOCUMENTS, write_report


@dataclass(frozen=True, repr=False)
class Validation:
    """A finished analysis. In a notebook it shows its report."""

    results: Results

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        """Every number, in the order of estimates.csv."""
        return self.results.estimates

    @property
    def verdict(self) -> Verdict:
        return self.results.verdict

    @property
    def criteria(self) -> tuple[Judgement, ...]:
        return self.results.criteria

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.results.findings

    def find(
        self, metric: str, model: str = "", *, versus: str = "", subset: str = "", at: str = "", method: str = ""
    ) -> Estimate:
        """One estimate, named as in estimates.csv: the primary one, unless a method is given."""
        return self.results.get(metric, model, versus=versus, subset=subset, at=at, method=method)

    def write(self, out: str | Path, *, formats: str | Sequence[str] = DOCUMENTS, force: bool = False) -> Path:
        """Write the report folder, whole or not at all, and return its path."""
        with progress_bar() as progress:
            write_report(self.results, Path(out), formats, force, progress)
        return Path(out)

    def __repr__(self) -> str:
        return f"<Validation: {len(self.estimates)} estimates, verdict {self.verdict!r}>"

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
    with progress_bar() as progress:
        return Validation(analyse(data, built, progress, jobs))
