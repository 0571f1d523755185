"""The 2×2 table and the measures drawn from it."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocaudit.array_types import Bools, Floats
from rocaudit.model.estimate import Estimate
from rocaudit.model.messages import note
from rocaudit.stats.design import Design
from rocaudit.stats.distributions import critical_value
from rocaudit.stats.intervals.added_unit import class_unit_masses
from rocaudit.stats.intervals.mover import Share, function_limits, ratio_limits
from rocaudit.stats.intervals.proportions import counted_proportion, proportion, wilson_overreaches
from rocaudit.stats.subgroups import Level

# Tables with the true class in rows and the called class in columns, in the last two axes.
Tables = NDArray[Any]

_TN, _FP, _FN, _TP = range(4)
_CELLS = {"tp": _TP, "fp": _FP, "fn": _FN, "tn": _TN}
# Each is a share: the cells that count, the cells among which, and the note for when those are empty.
_SHARES = {
    "sensitivity": ([_TP], [_TP, _FN], "no_positives"),
    "specificity": ([_TN], [_TN, _FP], "no_negatives"),
    "fnr": ([_FN], [_TP, _FN], "no_positives"),
    "fpr": ([_FP], [_TN, _FP], "no_negatives"),
    "ppv": ([_TP], [_TP, _FP], "no_positive_calls"),
    "npv": ([_TN], [_TN, _FN], "no_negative_calls"),
    "accuracy": ([_TP, _TN], [_TP, _FP, _FN, _TN], "no_rows"),
    "alert_rate": ([_TP, _FP], [_TP, _FP, _FN, _TN], "no_rows"),
    "jaccard": ([_TP], [_TP, _FP, _FN], "no_positives_or_calls"),
    "prevalence": ([_TP, _FN], [_TP, _FP, _FN, _TN], "no_rows"),
}
_MARKS = {name: [np.isin(range(4), cells) for cells in share[:2]] for name, share in _SHARES.items()}
# With a cell below this, large-sample bounds pass a model at its goal more than 5% of the time.
_SPARSE_CELL = 10
_MOVER = "mover_exact"
_NO_LIMIT = note("too_few_cases")


def kappa(tables: Tables) -> Tables:
    """Cohen's kappa: (agreement − chance agreement)/(1 − chance agreement)."""
    total, truth, called = tables.sum((-2, -1)), tables.sum(-1), tables.sum(-2)
    chance = (truth * called).sum(-1)
    return np.asarray((total * np.trace(tables, axis1=-2, axis2=-1) - chance) / (total**2 - chance))


def mcc(tables: Tables) -> Tables:
    """Matthews' correlation: Pearson's, between indicators of the true class and of the called one."""
    total, truth, called = tables.sum((-2, -1)), tables.sum(-1), tables.sum(-2)
    covariance = total * np.trace(tables, axis1=-2, axis2=-1) - (truth * called).sum(-1)
    spreads = [(margin * (total[..., None] - margin)).sum(-1) for margin in (truth, called)]
    return np.asarray(covariance / np.sqrt(spreads[0] * spreads[1]))


def _likelihood_ratio(tables: Tables, result: int) -> Tables:
    rates = tables[..., result] / tables.sum(-1)
    return np.asarray(rates[..., 1] / rates[..., 0])


_RATIOS: dict[str, Callable[[Tables], Tables]] = {
    "lr_positive": lambda tables: _likelihood_ratio(tables, 1),
    "lr_negative": lambda tables: _likelihood_ratio(tables, 0),
    "odds_ratio": lambda tables: tables[..., 0, 0] * tables[..., 1, 1] / (tables[..., 0, 1] * tables[..., 1, 0]),
}
_AGREEMENTS = {"mcc": mcc, "kappa": kappa}


class Confusion:
    """True classes against calls. Rows are pooled by cell, so each measure costs next to nothing."""

    def __init__(self, positive: Bools, called: Bools, design: Design, level: float) -> None:
        self.design, self.cell = design.pooled(positive.view(np.uint8) * np.uint8(2) + called, 4)
        self.table = np.bincount(self.cell, self.design.mass, minlength=4).reshape(2, 2)
        self.level = level
        # Equal weights, and clusters of one row, change no interval.
        self._design = self.design.as_simple() if self.design.is_simple() else self.design
        self._table = np.bincount(self.cell, self._design.mass, minlength=4).reshape(2, 2)
        self._unpooled = positive, design
        self._shares: dict[str, list[Estimate]] = {}

    def measure(self, metric: str) -> list[Estimate]:
        """One metric by each of its methods, the primary one first."""
        if metric in _CELLS:
            return [Estimate(metric, value=float(self.table.flat[_CELLS[metric]]))]
        if metric in _SHARES:
            return list(self._share(metric))
        if metric == "f1":
            return [self._f1()]
        textbook = self._ratio(metric) if metric in _RATIOS else self._agreement(metric)
        if self._large or textbook.value is None:
            return [textbook]
        return self._led_by_mover(textbook, self._ratio_limits(metric) if metric in _RATIOS else self._limits(metric))

    def predictive_values(self, prevalence: float) -> list[Estimate]:
        """PPV and NPV where the given share is positive: Bayes' rule (Mercaldo and others 2007)."""

        def predictive(metric: str, *ratios: float | None) -> Floats:
            with np.errstate(all="ignore"):
                odds = np.array(ratios, dtype=np.float64) * prevalence / (1 - prevalence)
                return 1 / (1 + 1 / odds) if metric == "ppv" else 1 / (1 + odds[[0, 2, 1]])

        estimates = []
        for metric, ratio in (("ppv", "lr_positive"), ("npv", "lr_negative")):
            found = self._ratio(ratio)
            with np.errstate(all="ignore"):
                observed = float(_RATIOS[ratio](self.table))
            value, lower, upper = predictive(metric, observed, found.lower, found.upper)
            notes = () if found.interval else note("empty_cell")
            textbook = Estimate(metric, method="mercaldo", value=value, lower=lower, upper=upper, notes=notes)
            if self._large or textbook.value is None:
                estimates.append(textbook)
            else:
                _, lower, upper = predictive(metric, observed, *self._ratio_limits(ratio))
                estimates += self._led_by_mover(textbook, (lower, upper))
        return estimates

    def as_level(self, share: Estimate) -> Level:
        """One of this table's shares, ready to be compared with other subgroups'."""
        hit, among = self._rows(share.metric)
        if share.value is None or share.std_error is None:
            return Level.of(share, 0, 0, self.design, None)
        influence = None if self.design.cluster is None else (hit - share.value) * among
        return Level.of(share, share.std_error**2, self.design.observations(among), self.design, influence, among)

    def _share(self, metric: str) -> list[Estimate]:
        hits, among, empty = _SHARES[metric]
        if self._design.simple:
            counts = self._table.ravel().tolist()
            totals = sum(counts[cell] for cell in hits), sum(counts[cell] for cell in among)
            return list(counted_proportion(metric, *totals, self.level, empty))
        if metric not in self._shares:
            self._shares[metric] = proportion(
                metric, *self._rows(metric), self._design, self.level, empty, self._unit_masses(metric)
            )
        return self._shares[metric]

    def _unit_masses(self, share: str) -> tuple[float, float]:
        """The mass of one more unit of misses, and of hits. Any unit of a class could fall in either of its cells."""
        if share == "prevalence":
            return class_unit_masses(*self._unpooled)
        hits, among = (set(cells) for cells in _SHARES[share][:2])
        of_misses, of_hits = (frozenset(cell >= _FN for cell in cells) for cells in (among - hits, hits))
        return self._unit_mass[of_misses], self._unit_mass[of_hits]

    @cached_property
    def _unit_mass(self) -> dict[frozenset[bool], float]:
        """By the true classes that the unit may hold."""
        positive = self.cell >= _FN
        rows = {(True,): positive, (False,): ~positive, (False, True): None}
        return {frozenset(classes): self._design.unit_mass(among) for classes, among in rows.items()}

    def _exact(self, share: str) -> Estimate:
        """The share with an interval that does not fall short of its level, as Wilson's can."""
        primary, *others = self._share(share)
        return others[0] if primary.method == "wilson" and others else primary

    def _rows(self, share: str) -> tuple[Bools, Bools]:
        """The pooled rows that count towards a share, and those among which it is taken."""
        hit, among = _MARKS[share]
        return hit[self.cell], among[self.cell]

    def _f1(self) -> Estimate:
        # F1 rises with TP / (TP + FP + FN), which is a plain proportion, so it inherits that interval.
        share = self._share("jaccard")[0]
        if any(wilson_overreaches(share, bound, self.level) for bound in share.interval or ()):
            share = self._exact("jaccard")
        value, lower, upper = (None if j is None else 2 * j / (1 + j) for j in (share.value, share.lower, share.upper))
        std_error = None if share.std_error is None else 2 * share.std_error / (1 + (share.value or 0)) ** 2
        return Estimate(
            "f1", method=share.method, value=value, std_error=std_error, lower=lower, upper=upper, notes=share.notes
        )

    def _ratio(self, metric: str) -> Estimate:
        """The Wald interval on the log scale (Simel and others 1991; for the odds ratio, Woolf 1955)."""
        value, std_error = self._delta(_RATIOS[metric])
        estimate = Estimate(metric, method="woolf" if metric == "odds_ratio" else "log_ratio", value=value)
        if not math.isfinite(value):
            return estimate.with_(notes=note("divides_by_empty_cell"))
        if not (value > 0 and std_error > 1e-12 * value):
            return estimate.with_(notes=note("empty_cell"))
        factor = math.exp(min(self._critical * std_error / value, 700))
        return estimate.with_(std_error=std_error, lower=value / factor, upper=value * factor)

    def _agreement(self, metric: str) -> Estimate:
        """The Wald interval on Fisher's z scale, with the variance by the delta method."""
        value, std_error = self._delta(_AGREEMENTS[metric])
        estimate = Estimate(metric, method="delta_fisher", value=value)
        if not math.isfinite(value):
            return estimate.with_(notes=note("empty_margin"))
        if not (abs(value) < 1 - 1e-12 and std_error > 1e-12):
            return estimate.with_(notes=note("two_empty_cells"))
        centre, half = math.atanh(value), self._critical * std_error / (1 - value**2)
        return estimate.with_(std_error=std_error, lower=math.tanh(centre - half), upper=math.tanh(centre + half))

    @property
    def _large(self) -> bool:
        """Whether the large-sample intervals can be trusted."""
        return self._design.simple and self._table.min() >= _SPARSE_CELL

    @cached_property
    def _parts(self) -> tuple[list[Share], Floats]:
        """The three shares that fix the table, each with its exact interval, and their correlation."""
        shares, influence = [], []
        for metric in ("sensitivity", "fpr", "prevalence"):
            hit, among = self._rows(metric)
            shares.append(Share.of(self._exact(metric)))
            influence.append((hit - shares[-1].value) * among)
        if self._design.simple:
            return shares, np.eye(3)
        covariance = self._design.covariance(np.array(influence))
        spread = np.sqrt(covariance.diagonal())
        correlation = np.divide(covariance, np.outer(spread, spread), np.eye(3), where=np.outer(spread, spread) > 0)
        return shares, correlation

    def _ratio_limits(self, metric: str) -> tuple[float, float]:
        """MOVER (Zou and Donner 2008) for a ratio of the two classes' rates, or of their odds."""
        (sensitivity, fpr, _), correlation = self._parts
        if metric == "lr_negative":
            sensitivity, fpr = sensitivity.complement, fpr.complement
        if metric == "odds_ratio":
            if not self._table.all():
                return math.nan, math.nan
            sensitivity, fpr = sensitivity.odds, fpr.odds
        return ratio_limits(sensitivity, fpr, correlation[0, 1])

    def _limits(self, metric: str) -> tuple[float, float]:
        """MOVER for MCC or kappa, as a function of sensitivity, false-positive rate and prevalence."""

        def of_shares(shares: Floats) -> Floats:
            sensitivity, fpr, prevalence = shares.T
            rates = np.array([[1 - fpr, fpr], [1 - sensitivity, sensitivity]])
            return _AGREEMENTS[metric](np.moveaxis(rates * np.array([[1 - prevalence], [prevalence]]), -1, 0))

        lower, upper = function_limits(of_shares, *self._parts)
        # Near 1 the shortfall is proportional to the errors, and a few errors add up as counts do, not in squares.
        right = self._exact("accuracy")
        if right.value is not None and right.upper is not None and right.value < 1 and math.isfinite(upper):
            shortfall = 1 - float(_AGREEMENTS[metric](self._table))
            upper = max(upper, 1 - shortfall * (1 - right.upper) / (1 - right.value))
        return max(lower, -1), min(upper, 1)

    @property
    def _critical(self) -> float:
        return critical_value(self.level, math.inf if self._design.simple else self._design.units() - 1)

    def _delta(self, formula: Callable[[Tables], Tables]) -> tuple[float, float]:
        """A smooth function of the table, with its standard error by the delta method."""
        # An imaginary step gives the derivative to full precision, with no formula to get wrong.
        step = 1e-30 * self._table.sum()
        with np.errstate(all="ignore"):
            value = float(formula(self._table))
            gradient = formula(self._table + 1j * step * np.eye(4).reshape(4, 2, 2)).imag / step
        if not math.isfinite(value) or not np.isfinite(gradient[self.cell]).all():
            return value, math.nan
        variance = self._design.variance(gradient[self.cell])
        # The published formulas for independent rows divide by n, not n - 1.
        return value, math.sqrt(variance * (1 - 1 / self._design.units()) if self._design.simple else variance)

    def _led_by_mover(self, textbook: Estimate, limits: tuple[float, float]) -> list[Estimate]:
        if not all(map(math.isfinite, limits)):
            # The textbook interval must not become primary just where it is least to be trusted.
            reason = textbook.notes or self._exact("sensitivity").notes or self._exact("fpr").notes or _NO_LIMIT
            return [textbook.with_(lower=None, upper=None, notes=reason)]
        return [
            textbook.with_(method=_MOVER, lower=limits[0], upper=limits[1], notes=()),
            textbook.with_(primary=False),
        ]
