"""Proportional hazards regression up to the horizon."""

from typing import NamedTuple

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.stats.survival.follow_up import COMPETING, FollowUp, from_the_end

_MOST_STEPS, _TOLERANCE = 40, 1e-10
# A fit whose log hazards spread further than this is running off to infinity.
_WIDEST_SPREAD = 300


class Fit(NamedTuple):
    coefficients: Floats
    # The inverse of the information.
    covariance: Floats
    # The cumulative hazard by the horizon where every covariate is 0, and the variance of its logarithm if the
    # coefficients were known.
    baseline: float
    baseline_variance: float
    # The covariates at which the log cumulative hazard does not depend on the coefficients.
    pivot: Floats

    def log_hazard(self, covariates: Floats) -> Floats:
        return np.asarray(np.log(self.baseline) + np.einsum("k,ki->i", self.coefficients, covariates))

    def log_hazard_variance(self, covariates: Floats) -> Floats:
        apart = covariates - self.pivot[:, None]
        return np.asarray(self.baseline_variance + np.einsum("ki,kl,li->i", apart, self.covariance, apart))


class Hazards:
    """Cox's (1972) model, with Efron's rule for tied events. Covariates have one line each, and a column per row.

    With competing events it is Fine and Gray's (1999): such a row stays in the risk sets of later times u, with the
    weight G(u−)/G(its time−), so that 1 − exp(−cumulative hazard) is still the risk.
    """

    def __init__(self, follow_up: FollowUp) -> None:
        self._cases, self._competing = np.flatnonzero(follow_up.cases), np.flatnonzero(follow_up.status == COMPETING)
        places, self._time_of_case, tied = np.unique(
            follow_up.place[self._cases], return_inverse=True, return_counts=True
        )
        # How many of the event times each row's follow-up reaches.
        self._reached = np.cumsum(np.bincount(places, minlength=len(follow_up.times) + 1))[follow_up.place]
        self._uncensored, self._competing_weight = follow_up.uncensored[places], follow_up.weight[self._competing]
        # Efron takes d tied events in turn, each time with a further 1/d of them gone from the risk set.
        self._tied = tied
        self._time = np.repeat(np.arange(len(places)), tied)
        self._gone = (np.arange(len(self._cases)) - (np.cumsum(tied) - tied)[self._time]) / tied[self._time]

    def fit(self, covariates: Floats) -> Fit | None:
        """By Newton's method, with steps halved until they gain. None if the likelihood has no single maximum."""
        coefficients = np.zeros(len(covariates))
        best, gradient, information, totals, means = self._likelihood(covariates, coefficients)
        least = 1e-9 * len(self._cases) * covariates.var(axis=1).max()
        share = 1.0
        for _ in range(_MOST_STEPS):
            if np.linalg.eigvalsh(information)[0] <= least:
                return None
            step = np.linalg.solve(information, gradient)
            if np.abs(step).max() < _TOLERANCE * (1 + np.abs(coefficients).max()):
                baseline = float((1 / totals).sum())
                pivot = (means / totals).sum(axis=1) / baseline
                return Fit(coefficients, np.linalg.inv(information), baseline, (totals**-2).sum() / baseline**2, pivot)
            trial = coefficients + share * step
            spread = np.abs(trial) @ np.abs(covariates).max(axis=1)
            found = self._likelihood(covariates, trial) if spread < _WIDEST_SPREAD else None
            if found and found[0] >= best - 1e-12 * abs(best):
                coefficients, share, (best, gradient, information, totals, means) = trial, 1.0, found
            else:
                share /= 2
        return None

    def sandwich_variance(self, covariate: Floats, fit: Fit) -> float:
        """Lin and Wei's (1989) variance of a single coefficient, which holds where hazards are not proportional."""
        *_, totals, (means,) = self._likelihood(covariate[None], fit.coefficients)
        expected = covariate * self._sums_over_events(1 / totals) - self._sums_over_events(means / totals)
        residuals = -np.exp(fit.coefficients[0] * covariate) * expected
        residuals[self._cases] += (
            covariate[self._cases] - (np.bincount(self._time, means) / self._tied)[self._time_of_case]
        )
        return float(np.square(residuals).sum() * fit.covariance[0, 0] ** 2)

    def _likelihood(self, covariates: Floats, coefficients: Floats) -> tuple[float, Floats, Floats, Floats, Floats]:
        """The log partial likelihood, its gradient and information, and each event's risk set's total and means."""
        linear = np.einsum("k,ki->i", coefficients, covariates)
        hazard = np.exp(linear)
        totals = self._risk_set_sums(hazard)
        weighted = covariates * hazard
        means = np.array([self._risk_set_sums(line) for line in weighted]) / totals
        exposed = np.einsum("ki,li->kl", weighted * self._sums_over_events(1 / totals), covariates)
        information = exposed - np.einsum("ki,li->kl", means, means)
        gradient = covariates[:, self._cases].sum(axis=1) - means.sum(axis=1)
        return float(linear[self._cases].sum() - np.log(totals).sum()), gradient, information, totals, means

    def _risk_set_sums(self, values: Floats) -> Floats:
        """For each event, the sum over its risk set."""
        size = len(self._uncensored) + 1
        followed = from_the_end(np.bincount(self._reached, values, size))[1:]
        kept = np.bincount(self._reached[self._competing], values[self._competing] * self._competing_weight, size)
        at_risk = followed + self._uncensored * np.cumsum(kept)[:-1]
        tied = np.bincount(self._time_of_case, values[self._cases])
        return np.asarray(at_risk[self._time] - self._gone * tied[self._time])

    def _sums_over_events(self, values: Floats) -> Floats:
        """For each row, the sum over the events whose risk sets hold it, with its weight in each."""
        by_time = np.bincount(self._time, values)
        sums = np.append(0, np.cumsum(by_time))[self._reached]
        afterwards = np.append(from_the_end(by_time * self._uncensored), 0)
        sums[self._competing] += self._competing_weight * afterwards[self._reached[self._competing]]
        sums[self._cases] -= np.bincount(self._time, values * self._gone)[self._time_of_case]
        return np.asarray(sums)
