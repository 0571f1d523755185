"""Follow-up to a horizon: risk sets, and the weights that make up for censoring."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints

CENSORED, EVENT, COMPETING = range(3)


def from_the_end(values: Floats | Ints) -> Floats:
    """Each value plus all those after it."""
    return np.cumsum(values[::-1], dtype=np.float64)[::-1]


def just_before(steps: Floats, start: float) -> Floats:
    """A step function's value just before each of its times."""
    return np.append(start, steps[:-1])


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Where times are tied, events of either kind come before censoring."""

    horizon: float
    # The distinct times up to the horizon, ascending.
    times: Floats
    # Each row's place in `times`. Rows followed beyond the horizon share one more place, and are censored there.
    place: Ints
    status: Ints

    @classmethod
    def of(cls, time: Floats, status: Ints, horizon: float) -> "FollowUp":
        within = time <= horizon
        times, places = np.unique(time[within], return_inverse=True)
        place = np.full(len(time), len(times))
        place[within] = places
        return cls(horizon, times, place, np.where(within, status, CENSORED).astype(np.int8))

    @property
    def rows(self) -> int:
        return len(self.place)

    @cached_property
    def cases(self) -> Bools:
        """The rows that had the event by the horizon."""
        return np.asarray(self.status == EVENT)

    @cached_property
    def beyond(self) -> Bools:
        return np.asarray(self.place == len(self.times))

    @cached_property
    def known(self) -> Bools:
        """The rows whose state at the horizon was seen. Those that are not cases are the controls."""
        return np.asarray(self.beyond | (self.status != CENSORED))

    @cached_property
    def fewest(self) -> int:
        """The number of cases or of controls, whichever is smaller."""
        return int(min(np.count_nonzero(self.cases), np.count_nonzero(self.known & ~self.cases)))

    @cached_property
    def cell(self) -> Ints:
        """Each row's position in the flattened `counts`."""
        return 3 * self.place + self.status

    def counts_among(self, rows: Ints | slice) -> Ints:
        """How many of these rows end at each place, by status."""
        return np.bincount(self.cell[rows], minlength=3 * len(self.times) + 3).reshape(-1, 3)

    @cached_property
    def counts(self) -> Ints:
        return self.counts_among(slice(None))

    @cached_property
    def at_risk(self) -> Floats:
        """The rows whose follow-up reaches each place."""
        return from_the_end(np.bincount(self.place, minlength=len(self.times) + 1))

    @cached_property
    def uncensored(self) -> Floats:
        """G(u−), the Kaplan–Meier chance of not being censored before each place. The last is G(horizon)."""
        censored = self.counts[:-1, CENSORED]
        return np.append(1.0, np.cumprod(1 - censored / np.maximum(self.at_risk[1:] + censored, 1)))

    @property
    def reaches_horizon(self) -> bool:
        """False where the longest follow-up is censored by the horizon, so that no row can stand for the controls."""
        return bool(self.rows and self.uncensored[-1] > 0)

    @cached_property
    def weight(self) -> Floats:
        """The inverse probability of censoring weights: 1/G(time−) for a known row, and 0 for the others."""
        return np.divide(1, self.uncensored[self.place], np.zeros(self.rows), where=self.known)

    @property
    def heaviest(self) -> float:
        """The weight of a row that is followed for as long as any."""
        return 1 / float(self.uncensored[self.place.max()])

    def effective_size(self, rows: Bools) -> float:
        """Kish's number of equal rows that would tell as much as these weighted ones."""
        weight = self.weight[rows]
        return float(weight.sum() ** 2 / np.square(weight).sum()) if weight.any() else 0.0

    def influence(self, terms: Floats) -> Floats:
        """Each row's part in the error of the mean of weighted terms φ, allowing for the weights being estimated.

        With H(u) the sum of φ over rows followed beyond u, the influence function is φ, plus H/Y at the row's time if
        it is censored, less the sum of c·H/Y² up to that time (Blanche, Dartigues and Jacqmin-Gadda 2013). It is
        scaled so that its sum of squares is the variance, with the divisor n − 1.
        """
        at_risk = np.maximum(self.at_risk, 1)
        later = np.append(from_the_end(np.bincount(self.place, terms, len(at_risk)))[1:], 0) / at_risk
        expected = np.cumsum(self.counts[:, CENSORED] * later / at_risk)
        values = terms + later[self.place] * (self.status == CENSORED) - expected[self.place]
        return np.asarray((values - values.mean()) / np.sqrt(self.rows * max(self.rows - 1, 1)))

    def take(self, rows: Bools) -> "FollowUp":
        """These rows as a cohort of their own."""
        return FollowUp.of(np.append(self.times, np.inf)[self.place[rows]], self.status[rows], self.horizon)

    @cached_property
    def at_event_times(self) -> "FollowUp":
        """With each censoring moved back to the last event's time. It has fewer places, and the same incidences."""
        kept = self.counts[:, EVENT] + self.counts[:, COMPETING] > 0
        kept[[0, -1]] = True
        return FollowUp(self.horizon, self.times[kept[:-1]], (np.cumsum(kept) - 1)[self.place], self.status)

    @cached_property
    def cause_specific(self) -> "FollowUp":
        """With competing events counted as censoring."""
        return FollowUp(self.horizon, self.times, self.place, self.cases.astype(np.int8))


def median_follow_up(time: Floats, status: Ints) -> float:
    """The median of the reverse Kaplan–Meier curve, in which censoring is the event. NaN if it stays above a half."""
    whole = FollowUp.of(time, status, np.inf)
    reached = np.flatnonzero(whole.uncensored[1:] <= 0.5 + 1e-12)
    return float(whole.times[reached[0]]) if len(reached) else np.nan
