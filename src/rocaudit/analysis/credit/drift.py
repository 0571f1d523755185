"""The PSI of grades and scores against a reference sample, for all rows and for each period alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rocaudit.analysis.credit import portfolio
from rocaudit.analysis.credit.scale import Scale, scale_of_population
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Notes, note
from rocaudit.stats.credit.stability import (
    Spread,
    adjusted_shifts,
    binned,
    decile_edges,
    has_shifted,
    psi,
    shift_test,
)
from rocaudit.stats.design import Design

_NO_GRADES = note("baseline_has_no_grades")


@dataclass(frozen=True, eq=False)
class Reference:
    """The bins of the grades (`scale`) or of one model's score (`edges`), and the reference sample's spread."""

    model: str
    spread: Spread
    scale: Scale | None = None
    edges: Floats | None = None
    # The code of a note, if the reference sample allows no test.
    why_no_test: str = ""
    notes: Notes = ()

    @classmethod
    def of_score(cls, model: str, score: Floats, design: Design, why_no_test: str) -> Self:
        missing = np.isnan(score)
        notes = note("reference_lacks_scores", size=design.observations(missing)) if missing.any() else ()
        if notes:
            score, design = score[~missing], design.take(~missing)
        edges = decile_edges(score, design)
        return cls(model, binned(score, edges, design), edges=edges, why_no_test=why_no_test, notes=notes)

    @property
    def metric(self) -> str:
        return "psi" if self.scale else "score_psi"

    def spread_of(self, view: Study) -> Spread:
        if self.scale:
            return self.scale.spread(view.sample.factors[self.scale.column], view.design)
        assert self.edges is not None
        score, design = view.sample.scores[view.plan.model(self.model).score or ""], view.design
        if (missing := np.isnan(score)).any():
            score, design = score[~missing], design.take(~missing)
        return binned(score, self.edges, design)

    def compare(self, view: Study, current: Spread) -> tuple[Estimate, Estimate]:
        """The PSI, and the same with the test behind the warning."""
        index = self._psi(view, current)
        return index, shift_test(index, current, self.spread)

    def _psi(self, view: Study, current: Spread) -> Estimate:
        found = psi(self.metric, current, self.spread).with_(model=self.model, subset=view.subset)
        if self.notes == _NO_GRADES:
            return found.with_(notes=_NO_GRADES)
        found = portfolio.untested(found, self.why_no_test or portfolio.why_no_test(view))
        return found.with_(notes=found.notes + self.notes).noted("shares_distorted" if view.mix_is_fixed else "")


def from_baseline(study: Study) -> list[Reference]:
    baseline = study.baseline
    assert baseline
    why_no_test = "" if baseline.design.weight is None else "needs_independent_rows"
    references = []
    if study.plan.credit.grade:
        scale = scale_of_population(study)
        if baseline.grade:
            spread = scale.spread(baseline.grade, baseline.design)
            references.append(Reference("", spread, scale, why_no_test=why_no_test))
        else:
            references.append(Reference("", Spread(np.zeros(len(scale.names)), 0), scale, notes=_NO_GRADES))
    return references + [
        Reference.of_score(model.name, baseline.scores[model.score], baseline.design, why_no_test)
        for model in study.scored
        if model.score in baseline.scores
    ]


def from_period(study: Study, period: Study) -> list[Reference]:
    """For want of a baseline, one of the study's own periods."""
    why_no_test = "samples_overlap" if portfolio.borrowers_recur(study) else portfolio.why_no_test(period)
    references = []
    if study.plan.credit.grade:
        scale = scale_of_population(study)
        spread = scale.spread(period.sample.factors[scale.column], period.design)
        references.append(Reference("", spread, scale, why_no_test=why_no_test))
    return references + [
        Reference.of_score(model.name, period.sample.scores[model.score or ""], period.design, why_no_test)
        for model in study.scored
    ]


def add_shifts(study: Study, store: Store, compared: Sequence[Estimate]) -> None:
    """Store the PSIs with their tests, adjusted, and warn of the shifts that those confirm."""
    tests = adjusted_shifts([estimate for estimate in compared if not estimate.primary])
    store.add(portfolio.latest_first([*(estimate for estimate in compared if estimate.primary), *tests], study))
    limits = study.plan.credit.limits_of_psi
    if shifted := [test for test in tests if has_shifted(test, study.level, limits(test.metric).amber)]:
        store.warn("population_shifted", *portfolio.latest_first(shifted, study))
