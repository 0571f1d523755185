"""The PSI of grades and scores against a reference sample, for all rows and for each period alike."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from rocaudit import formats
from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import portfolio
from rocaudit.sections.credit.scale import Scale, scale_of_population
from rocaudit.sections.section import Part
from rocaudit.stats.credit.stability import (
    MODERATE_PSI,
    Spread,
    adjusted_shifts,
    binned,
    decile_edges,
    has_shifted,
    psi,
    shift_test,
)
from rocaudit.stats.design import Design
from rocaudit.study import Study

NO_GRADES = "Not estimable: the baseline has no column of grades."
_CASE_CONTROL = "Case-control sampling distorts the shares."


@dataclass(frozen=True, eq=False)
class Reference:
    """The bins of the grades (`scale`) or of one model's score (`edges`), and the reference sample's spread."""

    model: str
    spread: Spread
    scale: Scale | None = None
    edges: Floats | None = None
    obstacle: str = ""
    note: str = ""

    @classmethod
    def of_score(cls, model: str, score: Floats, design: Design, obstacle: str) -> Self:
        missing, note = np.isnan(score), ""
        if missing.any():
            lacking = formats.counted(design.observations(missing), "row")
            note = f"The reference sample has {lacking} without this score, left out."
            score, design = score[~missing], design.take(~missing)
        edges = decile_edges(score, design)
        return cls(model, binned(score, edges, design), edges=edges, obstacle=obstacle, note=note)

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
        if self.note == NO_GRADES:
            return found.with_(note=NO_GRADES)
        found = portfolio.untested(found, self.obstacle or portfolio.obstacle_to_tests(view))
        distorted = view.plan.data.sampling == "case_control" and view.design.weight is None
        return found.with_(note=" ".join(filter(None, (found.note, self.note, _CASE_CONTROL * distorted))))


def from_baseline(study: Study) -> list[Reference]:
    baseline = study.baseline
    assert baseline
    obstacle = "" if baseline.design.weight is None else portfolio.DEPENDENT
    references = []
    if study.plan.credit.grade:
        scale = scale_of_population(study)
        if baseline.grade:
            spread = scale.spread(baseline.grade, baseline.design)
            references.append(Reference("", spread, scale, obstacle=obstacle))
        else:
            references.append(Reference("", Spread(np.zeros(len(scale.names)), 0), scale, note=NO_GRADES))
    return references + [
        Reference.of_score(model.name, baseline.scores[model.score], baseline.design, obstacle)
        for model in study.scored
        if model.score in baseline.scores
    ]


def from_period(study: Study, period: Study) -> list[Reference]:
    """For want of a baseline, one of the study's own periods."""
    obstacle = "No test: borrowers recur across periods." if portfolio.borrowers_recur(study) else ""
    obstacle = obstacle or portfolio.obstacle_to_tests(period)
    references = []
    if study.plan.credit.grade:
        scale = scale_of_population(study)
        spread = scale.spread(period.sample.factors[scale.column], period.design)
        references.append(Reference("", spread, scale, obstacle=obstacle))
    return references + [
        Reference.of_score(model.name, period.sample.scores[model.score or ""], period.design, obstacle)
        for model in study.scored
    ]


def add_shift_tests(part: Part, study: Study, tests: list[Estimate]) -> None:
    """Keep the tests, adjusted, and warn of the shifts that they confirm."""
    shifted: dict[str, list[str]] = defaultdict(list)
    for test in part.add(adjusted_shifts(tests)):
        if has_shifted(test, study.level):
            shifted[test.model or "the grades"].append(test.subset)
    if shifted:
        clauses = [f"for {subject} in {portfolio.places(study, subsets)}" for subject, subsets in shifted.items()]
        text = f"The population has shifted beyond chance, with a PSI above {MODERATE_PSI:.2f} {'; '.join(clauses)}."
        part.warn(text, "population_shifted")
