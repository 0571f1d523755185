"""A study's reads as arrays by modality, reader and case."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rocaudit.analysis.study import Rule, Study, oriented
from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.reads import by_standalone, with_columns_as_models
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import At, at
from rocaudit.plan.readers import Readers
from rocaudit.stats.design import Design
from rocaudit.stats.intervals.proportions import proportion
from rocaudit.stats.readers.performance import Performance
from rocaudit.stats.roc.auc import Auc
from rocaudit.stats.roc.ranking import Ranking


@dataclass(frozen=True, eq=False)
class Reads:
    """Modalities and readers are in natural order. A standalone model is a modality in which every reader gave the
    model's result. Higher ratings mean positive, a decision is 1 or 0, and both are NaN where there is none."""

    plan: Readers
    modalities: tuple[str, ...]
    readers: tuple[str, ...]
    # The place of the standalone model's modality.
    standalone: int | None
    positive: Bools
    ratings: Floats
    decisions: Floats
    # For each group column, the level of each reader's reads of each case, or -1.
    groups: dict[str, Ints]

    @classmethod
    def of(cls, study: Study) -> "Reads":
        plan, sample = study.plan.readers, study.sample
        assert plan is not None
        modality, reader, case = (sample.factors[column] for column in plan.keys)
        by_model = by_standalone(sample, plan)
        is_person = np.array([name != plan.standalone for name in reader.levels])
        who = (np.cumsum(is_person) - 1)[reader.codes][~by_model]
        shape = len(modality.levels), int(is_person.sum()), len(case.levels)

        def spread(values: Floats) -> Floats:
            array = np.full(shape, np.nan)
            array[modality.codes[~by_model], who, case.codes[~by_model]] = values[~by_model]
            array[modality.codes[by_model], :, case.codes[by_model]] = values[by_model, None]
            return array

        positive = np.zeros(len(case.levels), np.bool_)
        positive[case.codes] = study.positive
        groups = {column: np.full(shape[1:], -1, np.int16) for column in study.plan.data.groups}
        for column, levels in groups.items():
            levels[who, case.codes[~by_model]] = sample.factors[column].codes[~by_model]
        return cls(
            plan,
            modality.levels,
            tuple(name for name in reader.levels if name != plan.standalone),
            int(modality.codes[by_model][0]) if plan.standalone else None,
            positive,
            spread(_ratings(study, plan)),
            spread(np.where(by_model, _decisions(study, plan, True), _decisions(study, plan, False))),
            groups,
        )

    @property
    def of_people(self) -> list[int]:
        """The places of the modalities in which the readers read."""
        return [place for place in range(len(self.modalities)) if place != self.standalone]

    @property
    def in_order(self) -> list[int]:
        """The places of all the modalities as the report shows them, with the standalone model's last."""
        return self.of_people if self.standalone is None else [*self.of_people, self.standalone]

    @cached_property
    def read(self) -> Bools:
        return ~np.isnan(self.ratings if self.plan.score else self.decisions)

    def within(self, level: Bools) -> "Reads":
        """The reads that `level` marks by reader and case. The standalone model keeps all the cases that remain."""
        cases = level.any(0)
        kept = np.repeat(level[None, :, cases], len(self.modalities), axis=0)
        if self.standalone is not None:
            kept[self.standalone] = level.any(1, keepdims=True)
        ratings, decisions = (np.where(kept, each[..., cases], np.nan) for each in (self.ratings, self.decisions))
        return replace(self, positive=self.positive[cases], ratings=ratings, decisions=decisions, groups={})

    @cached_property
    def performances(self) -> dict[str, Performance]:
        return {
            metric: Performance.of_scores(self.positive, self.ratings)
            if metric == "auc"
            else Performance.of_decisions(metric, self.positive, self.decisions)
            for metric in self.plan.metrics
        }

    def at(self, metric: str, modality: int) -> At:
        threshold = self.plan.threshold_of(modality == self.standalone)
        return () if metric == "auc" or threshold is None else at(threshold=threshold)

    def tags(self, metric: str, modality: int, versus: int | None = None) -> dict[str, object]:
        """What marks an estimate as of this modality, or of a pair."""
        own = {"model": self.modalities[modality], "at": self.at(metric, modality)}
        if versus is None:
            return dict(own)
        return {**own, "versus": self.modalities[versus], "versus_at": self.at(metric, versus)}

    def ranking(self, modality: int, reader: int) -> Ranking:
        read = self.read[modality, reader]
        return Ranking(self.positive[read], self.ratings[modality, reader, read], Design(int(read.sum())))

    def single(self, metric: str, modality: int, reader: int, level: float) -> list[Estimate]:
        """One reader's result, or the standalone model's, by the methods that any one model gets."""
        read = self.read[modality, reader]
        if not read.any():
            return [Estimate(metric).noted("too_few_reads")]
        if metric == "auc":
            return Auc.of(self.ranking(modality, reader)).closed_forms(level)
        positive = self.positive[read]
        right, among = self.decisions[modality, reader, read] == positive, positive == (metric == "sensitivity")
        return proportion(metric, right, among, Design(len(positive)), level, "too_few_reads")


def _ratings(study: Study, plan: Readers) -> Floats:
    if not plan.score:
        return np.full(study.design.rows, np.nan)
    return oriented(with_columns_as_models(study.plan, plan).models[0], study.sample)


def _decisions(study: Study, plan: Readers, standalone: bool) -> Floats:
    model, threshold = with_columns_as_models(study.plan, plan).models[-1], plan.threshold_of(standalone)
    if not plan.decision and threshold is None:
        return np.full(study.design.rows, np.nan)
    return Rule(model, threshold=threshold).calls(study.sample).astype(np.float64)
