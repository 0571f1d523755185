"""A study of many classes: each model's calls, and which measures the plan allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.sample import NO_RESULT
from rocaudit.model.estimate import Estimate
from rocaudit.plan import Model
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.classification.multiclass import top_class
from rocaudit.stats.classification.multiclass_bootstrap import (
    Resampled,
    balanced_size,
    bootstrap_calls,
    bootstrap_scores,
)
from rocaudit.study import Study

SMALL_CLASS = 30
# benchmarks/multiclass_coverage.py tests the summaries' intervals from this many independent cases in a class.
_TESTED_FROM = 15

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

    def each(self) -> Iterator[tuple[int, str, Bools]]:
        """Each class's code, its `subset` and its rows."""
        for code, name in enumerate(self.names):
            yield code, f"class={name}", self.truth == code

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
        return [self.study.design.units(rows) for _, _, rows in self.each()]

    @cached_property
    def call_summaries(self) -> dict[str, dict[str, Resampled]]:
        study, calls = self.study, list(self.calls.values())
        found = bootstrap_calls(self.truth, calls, study.design, study.resampling, f"class calls {study.subset}")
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

    def scorecard(self, right: Bools) -> Confusion:
        """A 2×2 table whose accuracy is the share of these rows."""
        return Confusion(np.ones_like(right), right, self.study.design, self.study.level)

    @cached_property
    def _sizes(self) -> tuple[int, float]:
        return self.study.design.units(), balanced_size(self.truth, self.study.design)

    def summary(self, metric: str, found: Resampled) -> list[Estimate]:
        return [self.cautioned(e) for e in found.estimates(metric, self.study.level, *self._sizes)]

    def cautioned(self, resampled: Estimate) -> Estimate:
        if resampled.interval and any(0 < units < _TESTED_FROM for units in self.units):
            return noted(
                resampled, f"A class has under {_TESTED_FROM} independent cases, so the interval may be too narrow."
            )
        return resampled

    def as_sampled(self, estimates: list[Estimate]) -> list[Estimate]:
        """One metric's estimates, withheld or marked where the sampling fixed the mix of classes."""
        metric, study = estimates[0].metric.removesuffix("_difference"), self.study
        if study.prevalence_obstacle and metric in _PREDICTIVE:
            return [Estimate(metric, note=study.prevalence_obstacle)]
        if study.plan.data.sampling == "case_control" and study.design.weight is None and metric not in _FREE_OF_MIX:
            return [noted(e, "It holds only for this sample’s mix of the classes.") for e in estimates]
        return estimates


def noted(estimate: Estimate, note: str) -> Estimate:
    return estimate.with_(note=f"{estimate.note} {note}".strip()) if estimate.value is not None else estimate
