"""A sample's follow-up and its models' measures, each computed once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.data.sample import Sample
from rocaudit.plan.data import Data
from rocaudit.stats.roc.ranking import Ranking
from rocaudit.stats.sorting import sort_descending
from rocaudit.stats.survival import weighted
from rocaudit.stats.survival.concordance import Pairs, ranks_of
from rocaudit.stats.survival.follow_up import FollowUp
from rocaudit.stats.survival.incidence import Incidence
from rocaudit.stats.survival.measure import Measure


class Cohort:
    """A row that stands for several is written out that many times. `scores` are by model, and rise with risk."""

    def __init__(self, data: Data, sample: Sample, scores: dict[str, Floats]) -> None:
        assert data.time
        assert data.horizon
        # In order of time, since sums over risk sets then read memory in order.
        self._rows, count = sort_descending(sample.numbers[data.time])[0], sample.design.count
        if count is not None:
            self._rows = np.repeat(self._rows, count[self._rows].astype(np.int64))
        self.time: Floats = sample.numbers[data.time][self._rows]
        self.status: Ints = sample.label.codes[self._rows]
        self.scores: dict[str, Floats] = {name: score[self._rows] for name, score in scores.items()}
        self.follow_up = FollowUp.of(self.time, self.status, data.horizon)
        self._c_statistics = ("c_harrell", "c_uno", "c_wolbers") if data.competing else ("c_harrell", "c_uno")

    def risk(self, model: str) -> Floats:
        return self.scores[model].astype(np.float64, copy=False)

    @cached_property
    def observed(self) -> Measure:
        return Incidence(self.follow_up).measure()

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return {name: weighted.ranking_of(self.follow_up, score) for name, score in self.scores.items()}

    @cached_property
    def discrimination(self) -> dict[str, dict[str, Measure]]:
        """By metric and then by model: the AUC, and the C statistics."""
        found = {"auc": {name: weighted.auc(self.follow_up, ranking) for name, ranking in self.rankings.items()}}
        ranks = {name: ranks_of(score) for name, score in self.scores.items()}
        for metric in self._c_statistics:
            pairs = Pairs(self.follow_up, metric)
            found[metric] = {name: pairs.concordance(own) for name, own in ranks.items()}
        return found

    def brier_scores(self, models: Sequence[str]) -> list[dict[str, Measure]]:
        """By model: the plain scores, and then the scaled ones."""
        plain = {name: weighted.brier(self.follow_up, self.risk(name)) for name in models}
        return [plain, {name: weighted.scaled_brier(self.follow_up, score) for name, score in plain.items()}]

    def share(self, metric: str, called: Bools) -> Measure:
        """`called` has an entry for each row of the sample."""
        return weighted.share(self.follow_up, metric, called[self._rows])
