"""A study of many classes: each model's calls, and which measures the plan allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocaudit.analysis.study import Study
from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.sample import NO_RESULT
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import Subset, of_class, spelled
from rocaudit.plan import Model
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.classification.multiclass import top_class
from rocaudit.stats.classification.multiclass_bootstrap import (
    Resampled,
    balanced_size,
    bootstrap_calls,
    bootstrap_scores,
)
from rocaudit.stats.roc.comparison import PairedAucs
from rocaudit.stats.roc.ranking import Ranking

# The simulations test the summaries' intervals from this many independent cases in a class.
_TESTED_FROM = 15

# A curve's points are shared among the classes, whose panels shrink as they grow in number.
_CURVE_POINTS, _FEWEST_POINTS = 800, 60

_PREDICTIVE = ("ppv", "npv", "macro_ppv", "weighted_ppv")
_FREE_OF_MIX = ("sensitivity", "macro_sensitivity", "auc_hand_till")


@dataclass(frozen=True, eq=False)
class Classes:
    study: Study

    @property
    def names(self) -> tuple[str, ...]:
        return self.study.sample.label.levels

    @property
    def truth(self) -> Ints:
        return self.study.sample.label.codes

    @property
    def agreement_only(self) -> bool:
        return self.study.plan.data.reference == "comparator"

    @property
    def scored(self) -> list[Model]:
        return [model for model in self.study.plan.models if model.class_scores]

    def each(self) -> Iterator[tuple[int, Subset, Bools]]:
        """Each class's code, its `subset` and its rows."""
        for code, name in enumerate(self.names):
            yield code, of_class(name), self.truth == code

    def scores(self, model: Model) -> list[Floats]:
        """In the classes' order, which need not be the model's own."""
        return [self.study.sample.scores[model.class_scores[name]] for name in self.names]

    def oriented(self, model: Model, code: int) -> Floats:
        score = self.scores(model)[code]
        return score if model.direction == "higher" else -score

    @cached_property
    def _tops(self) -> dict[str, tuple[Ints, int]]:
        tops = {}
        for model in self.scored:
            called, tied = top_class(self.oriented(model, code) for code in range(len(self.names)))
            if self.study.sample is self.study.labelled:
                for score in self.scores(model):
                    called[np.isnan(score)] = NO_RESULT
            tops[model.name] = called, self.study.design.observations(tied)
        return tops

    @cached_property
    def calls(self) -> dict[str, Ints]:
        return {
            model.name: self.study.sample.predictions[model.prediction]
            if model.prediction
            else self._tops[model.name][0]
            for model in self.study.plan.models
        }

    @property
    def ties(self) -> dict[str, int]:
        """For each scored model, the number of rows whose top score is shared."""
        return {name: tied for name, (_, tied) in self._tops.items()}

    @cached_property
    def right(self) -> dict[str, Bools]:
        return {name: called == self.truth for name, called in self.calls.items()}

    @cached_property
    def units(self) -> list[int]:
        """The independent cases in each class."""
        return [self.study.design.cases(rows) for _, _, rows in self.each()]

    @cached_property
    def call_summaries(self) -> dict[str, dict[str, Resampled]]:
        study, calls = self.study, list(self.calls.values())
        found = bootstrap_calls(
            self.truth, calls, study.design, study.resampling, f"class calls {spelled(study.subset)}"
        )
        return dict(zip(self.calls, found, strict=True))

    @cached_property
    def summaries(self) -> dict[str, dict[str, Resampled]]:
        """By model and metric: those of the calls, and where there are scores those of the AUCs."""
        summaries, scored = dict(self.call_summaries), self.scored
        if scored:
            scores, higher = [self.scores(m) for m in scored], [m.direction == "higher" for m in scored]
            found = bootstrap_scores(self.truth, scores, higher, self.study.design, self.study.resampling)
            summaries |= {m.name: summaries[m.name] | aucs for m, aucs in zip(scored, found, strict=True)}
        return summaries

    @cached_property
    def against_the_rest(self) -> list[tuple[PairedAucs, list[tuple[Floats, Floats] | None]]]:
        """For each class, the scored models' AUCs and the outlines of their ROC curves. Empty without scores."""
        most, found = max(_CURVE_POINTS // len(self.names), _FEWEST_POINTS), []
        for code, _, rows in self.each() if self.scored else ():
            rankings = [Ranking(rows, self.oriented(model, code), self.study.design) for model in self.scored]
            found.append((PairedAucs(rankings), [_outline(ranking, most) for ranking in rankings]))
        return found

    def scorecard(self, right: Bools) -> Confusion:
        """A 2×2 table whose accuracy is the share of these rows."""
        return Confusion(np.ones_like(right), right, self.study.design, self.study.level)

    @cached_property
    def _sizes(self) -> tuple[int, float]:
        return self.study.design.units(), balanced_size(self.truth, self.study.design)

    def summary(self, metric: str, found: Resampled) -> list[Estimate]:
        return [self.cautioned(e) for e in found.estimates(metric, self.study.level, *self._sizes)]

    def cautioned(self, resampled: Estimate) -> Estimate:
        untested = resampled.interval and any(0 < units < _TESTED_FROM for units in self.units)
        return resampled.noted("untested_size", least=_TESTED_FROM) if untested else resampled

    def as_sampled(self, estimates: list[Estimate]) -> list[Estimate]:
        """One metric's estimates, withheld or marked where the sampling fixed the mix of classes."""
        metric, study = estimates[0].metric.removesuffix("_difference"), self.study
        if study.why_no_prevalence and metric in _PREDICTIVE:
            return [Estimate(metric).noted(study.why_no_prevalence)]
        return noted(estimates, "sample_mix") if study.mix_is_fixed and metric not in _FREE_OF_MIX else estimates


def _outline(ranking: Ranking, most: int) -> tuple[Floats, Floats] | None:
    if not ranking.has_both_classes:
        return None
    points = ranking.outline(most)
    return ranking.fp[points] / ranking.n, ranking.tp[points] / ranking.m


def noted(estimates: list[Estimate], code: str) -> list[Estimate]:
    """With a caution on each one that has a value."""
    return [estimate if estimate.value is None else estimate.noted(code) for estimate in estimates]


def classes_of(study: Study) -> Classes:
    """Kept on the study, so that its analyses share one bootstrap."""
    found: Classes = vars(study).setdefault("classes", Classes(study))
    return found
