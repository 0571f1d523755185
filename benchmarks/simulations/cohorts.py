"""Simulated cohorts with censored follow-up, whose horizon is 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special

from rocaudit.stats.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp

_GRID = special.ndtri((np.arange(2000) + 0.5) / 2000)


@dataclass(frozen=True)
class Cohort:
    """The log cumulative hazard of the event is normal, with the standard deviation `spread`."""

    # The events that a study expects to see by the horizon.
    events: int
    risk: float
    spread: float
    # The chance of being censored by the horizon, were there no event.
    censored: float
    # The chance of a competing event by the horizon, for a row that escapes the event.
    competing: float = 0
    # The first model's calibration slope.
    slope: float = 1
    # Times are rounded up to so many visits, and risks to whole percents.
    visits: int = 0
    # Whether the events of high risks come earlier than proportional hazards would have them.
    early: bool = False

    @cached_property
    def _intercept(self):
        return optimize.brentq(lambda a: _risk(a + self.spread * _GRID).mean() - self.risk, -20, 5)

    @cached_property
    def rows(self):
        time, status, _ = self.draw(np.random.default_rng(0), 100_000)
        return round(self.events / np.mean((status == EVENT) & (time <= 1)))

    def draw(self, rng, rows=None):
        """Times, statuses and the risks of two models. The second sees the hazard through noise."""
        rows = rows or self.rows
        z, noise = rng.normal(size=(2, rows))
        hazard = np.exp(self._intercept + self.spread * z)
        event = (rng.exponential(size=rows) / hazard) ** (np.exp(z / 2) if self.early else 1)
        competing = np.where((event > 1) & (rng.random(rows) < self.competing), rng.random(rows), np.inf)
        censoring = rng.random(rows) / self.censored
        ends = np.array([event, competing, censoring])
        risks = [_risk(self._intercept + self.spread * x) for x in (z / self.slope, 0.8 * (0.8 * z + 0.6 * noise))]
        if self.visits:
            ends, risks = np.ceil(ends * self.visits) / self.visits, [x.round(2).clip(0.01, 0.99) for x in risks]
        return ends.min(axis=0), np.array([EVENT, COMPETING, CENSORED])[ends.argmin(axis=0)], risks

    def study(self, rng, rows=None):
        time, status, risks = self.draw(rng, rows)
        return FollowUp.of(time, status, 1), risks


def _risk(log_hazard):
    return (-np.expm1(-np.exp(log_hazard))).clip(max=1 - 1e-12)
