"""Every method's result for a modality, a pair of modalities or a reader. In each list the primary one is first."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import Notes, note
from rocaudit.stats.readers import mean_interval, u_statistic
from rocaudit.stats.readers.obuchowski_rockette import ObuchowskiRockette
from rocaudit.stats.readers.performance import FEWEST, Performance, column_products

JACKKNIFE, DELONG, FIXED_READERS = "or_jackknife", "or_delong", "or_fixed_readers"


class ReaderMethods:
    """One metric in one or more modalities. A reader with too few cases in any of them is left out of all.

    Each list names the same methods whatever the data, and one that they cannot support has a note in place of numbers.
    """

    def __init__(self, performance: Performance, level: float) -> None:
        kept = np.asarray(performance.usable.all(0))
        self.metric, self.level = performance.metric, level
        self._performance = performance.take(readers=kept)
        left_out = np.count_nonzero(performance.read.any((0, 2)) & ~kept)
        self._notes = note("readers_left_out", readers=int(left_out)) if left_out else ()
        self.why_not: Notes = () if np.count_nonzero(kept) >= FEWEST else note("too_few_reads")

    @cached_property
    def jackknife(self) -> ObuchowskiRockette:
        covariance = column_products(self._performance.jackknife_terms())
        return ObuchowskiRockette(self.metric, JACKKNIFE, self._performance.values, covariance)

    def primary_mean(self, modality: int) -> Estimate:
        cases = self._performance.cases(modality)
        return mean_interval.mean_with_added_unit(self.jackknife, modality, cases, self.level)

    def mean(self, modality: int) -> list[Estimate]:
        if self.why_not:
            return self._absent(self.metric, mean_interval.METHOD)
        found = [self.primary_mean(modality), self.jackknife.mean(modality, self.level)]
        found += [self.jackknife.fixed_mean(modality, self.level)]
        found += [
            Estimate(self.metric, method=name, notes=by) if isinstance(by, tuple) else by.mean(modality, self.level)
            for name, by in self._others.items()
        ]
        return _ranked(found, self._notes)

    def difference(self, first: int, second: int) -> list[Estimate]:
        metric, pair = f"{self.metric}_difference", (first, second, self.level)
        if self.why_not:
            return self._absent(metric)
        found = [self.jackknife.difference(*pair), self.jackknife.fixed_difference(*pair)]
        found += [
            Estimate(metric, method=name, notes=by) if isinstance(by, tuple) else by.difference(*pair)
            for name, by in self._others.items()
        ]
        return _ranked(found, self._notes)

    def of_reader(self, modality: int, reader: int) -> list[Estimate]:
        """The published standard errors of one reader's result, none of them primary. No reader may be left out."""
        methods = [self.jackknife, self._others[u_statistic.METHOD]]
        found = [by.of_reader(modality, reader, self.level) for by in methods if not isinstance(by, tuple)]
        return [estimate.with_(primary=False) for estimate in found]

    @cached_property
    def _others(self) -> dict[str, ObuchowskiRockette | u_statistic.UStatistic | Notes]:
        """The methods that ask more of the design, or why each cannot be used."""
        performance = self._performance
        others: dict[str, ObuchowskiRockette | u_statistic.UStatistic | Notes] = {}
        if self.metric == "auc":
            others[DELONG] = (
                ObuchowskiRockette(self.metric, DELONG, performance.values, column_products(performance.delong_terms()))
                if performance.fully_crossed
                else note("not_fully_crossed")
            )
        has_pairs = ((performance.read & ~performance.classes[0]).sum(-1) >= FEWEST).all()
        others[u_statistic.METHOD] = u_statistic.UStatistic(performance) if has_pairs else note("too_few_reads")
        return others

    def _absent(self, metric: str, *leading: str) -> list[Estimate]:
        names = [*leading, JACKKNIFE, FIXED_READERS, *([DELONG] if self.metric == "auc" else []), u_statistic.METHOD]
        return _ranked((Estimate(metric, method=name) for name in names), self.why_not)


def _ranked(estimates: Iterable[Estimate], notes: Notes) -> list[Estimate]:
    return [each.with_(primary=not place, notes=each.notes + notes) for place, each in enumerate(estimates)]
