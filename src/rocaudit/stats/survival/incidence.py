"""The observed risk by the horizon."""

from functools import cached_property

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.model.messages import note
from rocaudit.stats.survival.follow_up import COMPETING, EVENT, FollowUp, from_the_end, just_before
from rocaudit.stats.survival.measure import NOT_FOLLOWED, Measure


class Incidence:
    """Aalen and Johansen's (1978) cumulative incidence, F(t) = Σ S(u−)·d₁/Y, of all rows or of those `among`.

    Without a competing event it is one minus Kaplan and Meier's survival. It stays level after the last row has left.
    """

    def __init__(self, follow_up: FollowUp, among: Bools | None = None) -> None:
        self._follow_up, self._among = follow_up, among
        counts = follow_up.counts if among is None else follow_up.counts_among(np.flatnonzero(among))
        self._events = counts[:, EVENT]
        self._ended = self._events + counts[:, COMPETING]
        self.at_risk = from_the_end(self._ended + counts[:, 0])
        self.rows = int(self.at_risk[0])
        self._divisor = np.maximum(self.at_risk, 1)
        self._free = np.cumprod(1 - self._ended / self._divisor)
        # What one event at each place adds to the risk.
        self._step = just_before(self._free, 1) / self._divisor
        self._risk = np.cumsum(self._step * self._events)
        self.value = min(float(self._risk[-1]), 1.0)

    @property
    def reaches_horizon(self) -> bool:
        """False where the longest follow-up is censored before the horizon."""
        last = int(np.count_nonzero(self.at_risk)) - 1
        times = self._follow_up.times
        return bool(last == len(times) or not self._free[-1] or times[last] == self._follow_up.horizon)

    @property
    def largest_step(self) -> float:
        """What an event in the row with the longest follow-up would add to the risk."""
        return float(self._step[np.count_nonzero(self.at_risk) - 1])

    @cached_property
    def influence(self) -> Floats:
        """The infinitesimal jackknife. Without a competing event its sum of squares is Greenwood's variance."""
        still_to_come = (self._risk[-1] - self._risk) / np.maximum(self.at_risk - self._ended, 1)
        expected = np.cumsum((self._step * self._events - still_to_come * self._ended) / self._divisor)
        by_status = np.column_stack([-expected, self._step - still_to_come - expected, -still_to_come - expected])
        values = by_status.ravel()[self._follow_up.cell]
        return values if self._among is None else values * self._among

    def measure(self, metric: str = "observed_risk") -> Measure:
        if not self.rows:
            return Measure(metric, notes=note("no_rows"))
        if not self.reaches_horizon:
            return Measure(metric, notes=NOT_FOLLOWED)
        return Measure(metric, self.value, self.influence, (self.largest_step,) * 2)

    def risk_by(self, times: Floats) -> Floats:
        return np.append(0.0, self._risk)[np.searchsorted(self._follow_up.times, times, side="right")]

    def at_risk_at(self, times: Floats) -> Floats:
        """The rows whose follow-up reaches each of these times, which are at most the horizon."""
        return self.at_risk[np.searchsorted(self._follow_up.times, times)]


def risk_groups(score: Floats, groups: int) -> list[Bools]:
    """The rows in groups of about equal size, from the lowest scores. Ties stay together, which may leave fewer."""
    cuts = np.unique(np.quantile(score, np.arange(1, groups) / groups, method="inverted_cdf"))
    group: Ints = np.searchsorted(cuts, score)
    return [rows for place in range(len(cuts) + 1) if (rows := group == place).any()]
