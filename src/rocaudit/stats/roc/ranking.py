"""One model's rows in score order: the ROC curve and everything read from it."""

from decimal import ROUND_FLOOR, Context, Decimal
from functools import cached_property

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.stats.design import Design
from rocaudit.stats.sorting import sort_descending


class Ranking:
    """Higher scores mean positive. A level is one distinct score, counted from the highest.

    `tp[k]` and `fp[k]` are the masses of positives and negatives in the first k levels, so point k
    of the curve is the rule "positive if score >= threshold(k)", and point 0 calls nothing positive.
    """

    def __init__(self, positive: Bools, score: Floats, design: Design) -> None:
        self.positive, self.score, self.design = positive, score, design
        order, self.starts = sort_descending(score)
        self.sorted_positive = positive[order]
        if design.count is None and design.weight is None:
            self.tp = self.running_total(self.sorted_positive)
            self.fp: Floats = np.subtract(np.flatnonzero(np.append(self.starts, True)), self.tp)
        else:
            mass = design.mass[order]
            self.tp, self.fp = (
                self.running_total(mass * self.sorted_positive),
                self.running_total(mass * ~self.sorted_positive),
            )
        self.order: Ints = order.astype(np.int32)
        self.m, self.n = float(self.tp[-1]), float(self.fp[-1])

    def running_total(self, sorted_values: Floats | Bools) -> Floats:
        """The sum at each point of the curve, of values that are in the rows' sorted order."""
        running = np.zeros(len(sorted_values) + 1)
        running[1:] = sorted_values
        np.cumsum(running, out=running)
        return running if self.starts.all() else running[np.append(self.starts, True)]

    @property
    def has_both_classes(self) -> bool:
        return self.m > 0 and self.n > 0

    @cached_property
    def auc(self) -> float:
        """The chance that a positive outranks a negative, with ties counted as one half."""
        if not self.has_both_classes:
            return np.nan
        area = float(np.einsum("i,i", np.diff(self.fp), self.tp[1:] + self.tp[:-1]))
        return 1.0 if self.separates else min(area / (2 * self.m * self.n), 1.0)

    @property
    def separates(self) -> bool:
        """Whether every positive outranks every negative."""
        return bool(self.tp[np.searchsorted(self.fp, 0.0, side="right") - 1] == self.m)

    @property
    def tied_share(self) -> float:
        """The share of positive-negative pairs whose scores are equal."""
        tied = float(np.einsum("i,i", np.diff(self.tp), np.diff(self.fp)))
        return tied / (self.m * self.n) if self.has_both_classes else np.nan

    def auc_influence(self) -> Floats:
        """Each row's placement, less the AUC, over its class's mass (the components of DeLong et al. 1988)."""
        return self.by_row(
            (1 - self.auc - (self.fp[1:] + self.fp[:-1]) / (2 * self.n)) / self.m,
            ((self.tp[1:] + self.tp[:-1]) / (2 * self.m) - self.auc) / self.n,
        )

    def by_row(self, if_positive: Floats, if_negative: Floats) -> Floats:
        """Spread values given per level and class over the rows, in the rows' own order."""
        if len(if_positive) < len(self.order):
            level = np.cumsum(self.starts) - 1
            if_positive, if_negative = if_positive[level], if_negative[level]
        values = np.empty(len(self.order))
        values[self.order] = np.where(self.sorted_positive, if_positive, if_negative)
        return values

    def threshold(self, point: int) -> float:
        """The lowest score called positive at this point, less any digits past the sixth that move no row."""
        if point == 0:
            return np.inf
        lowest, *below = self.score[self.order[np.flatnonzero(self.starts)[point - 1 : point + 1]]]
        # Through text, so that a single-precision 0.7 reads 0.7.
        written = Decimal(str(lowest))
        shortened = (float(Context(digits, ROUND_FLOOR).create_decimal(written)) for digits in range(6, 18))
        return next((t for t in shortened if not below or t > below[0]), float(written))

    @cached_property
    def ks(self) -> float:
        """The two-sample Kolmogorov–Smirnov statistic: the largest |sensitivity − false-positive rate|."""
        return float(np.abs(self.tp * self.n - self.fp * self.m).max() / (self.m * self.n))

    def partial_auc(self, specificity: float) -> float:
        """The area over specificities from this one to 1 (McClish 1989)."""
        limit = (1 - specificity) * self.n
        inside = int(np.searchsorted(self.fp, limit, side="right"))
        height = np.interp(limit, self.fp[inside - 1 : inside + 1], self.tp[inside - 1 : inside + 1])
        area = np.trapezoid(np.append(self.tp[:inside], height), np.append(self.fp[:inside], limit))
        return float(area / (self.m * self.n))

    def cheapest_point(self, gain_per_positive: float, loss_per_negative: float, or_none: bool = False) -> int:
        """The highest threshold with the most gain net of loss. With `or_none`, calling nothing positive competes."""
        first = 0 if or_none or len(self.tp) == 1 else 1
        net = self.tp[first:] * gain_per_positive - self.fp[first:] * loss_per_negative
        return int(np.argmax(net >= net.max() - 1e-14 * self.m * gain_per_positive)) + first

    def youden_point(self) -> int:
        """The highest threshold with the largest sum of sensitivity and specificity."""
        return self.cheapest_point(self.n, self.m)

    def points_at_specificity(self, targets: Floats) -> Ints:
        """For each, the most sensitive threshold that keeps at least this specificity, and no lower than it need be."""
        allowed = np.searchsorted(self.fp, (1 - targets) * self.n * (1 + 1e-12), side="right") - 1
        return np.searchsorted(self.tp, self.tp[np.maximum(allowed, 0)])

    def points_at_sensitivity(self, targets: Floats) -> Ints:
        """For each, the most specific threshold that keeps at least this sensitivity, and no higher than it need be."""
        needed = np.searchsorted(self.tp, targets * self.m * (1 - 1e-12))
        return np.searchsorted(self.fp, self.fp[np.minimum(needed, len(self.fp) - 1)], side="right") - 1

    def points_within_budget(self, budgets: Floats) -> Ints:
        """For each, the threshold that calls the most cases positive without passing this share of them."""
        within = np.searchsorted(self.called, budgets * self.called[-1] * (1 + 1e-12), side="right") - 1
        return np.asarray(np.maximum(within, 0))

    @cached_property
    def called(self) -> Floats:
        """The mass that is called positive at each point."""
        return self.tp + self.fp

    def calls(self, point: int) -> Bools:
        """The rows that are called positive at a point."""
        if point == 0:
            return np.zeros(len(self.score), dtype=np.bool_)
        return np.asarray(self.score >= self.score[self.order[np.flatnonzero(self.starts)[point - 1]]])

    def outline(self, most: int = 400) -> Ints:
        """At most `most` points, evenly spaced along the curve, with both ends."""
        if len(self.tp) <= most:
            return np.arange(len(self.tp))
        along = self.tp / self.m + self.fp / self.n
        return np.unique(np.searchsorted(along, np.linspace(0, 2, most)).clip(max=len(along) - 1))
