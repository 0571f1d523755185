"""Measures at a fixed sensitivity or specificity, gains, and alert budgets."""

from functools import cache

import numpy as np
from curve_studies import SETTINGS, TIED, gathered, least_power, population, studies
from designs import group_of
from tally import LEVEL, Intervals, command, limits

from rocaudit.stats.roc.gains import gain, positives_in_top, value_detected, value_within_budget
from rocaudit.stats.roc.operating_points import OperatingPoint

TARGETS = {"specificity": 0.9, "sensitivity": 0.9, "alert_rate": 0.1}
# The measures that have an interval where each share is fixed.
MEASURES = {"specificity": ["sensitivity"], "sensitivity": ["specificity"], "alert_rate": ["sensitivity", "ppv"]}
GAINS = (0.1, 0.5)
AS_FOUND, GIVEN = "of the threshold that was found", "at a given threshold"
# The standard deviation of the amounts' logarithms. They bear on nothing, so the true value detected is the recall.
AMOUNT_SPREAD = 1.0


def main(runs):
    # Each study gives eleven intervals, so these get half of the runs.
    runs //= 2
    table = Intervals("Operating points, gains and alert budgets", runs)
    for design, model in SETTINGS:
        whole = population(model, design.prevalence)
        targets = _at_edges(whole) if model == TIED else TARGETS
        truths, drawn = _truths(whole, targets), studies("operating points", design, model, runs)
        for (metric, at), found in gathered(_measures(*study, whole, targets) for study in drawn).items():
            group, setting = f"{metric} {at}, {group_of(design)}", f"{model}, {design}"
            if at == AS_FOUND:
                table.add(group, setting, metric, design.kinds, 0, -0.1, {"primary": found})
                continue
            if metric == "ppv":
                # A budget may leave too few alerts for any interval. The goals are for those that are printed.
                found = [ends for ends in found if ends.method]
            # Precision rests on the few alerts, and the value detected on the few large amounts. A budget is meant
            # for rare positives: where it is far below their share, the interval for recall is cautious.
            exempt = metric in ("ppv", "value_detected") or ("alert_rate" in at and design.prevalence >= 0.5)
            power = 0 if exempt else least_power(design, model)
            table.add(group, setting, metric, design.kinds, truths[metric, at], None, {"primary": found}, power)
    return table.report()


def _at_edges(whole):
    """The hardest targets for tied scores: one step of the curve only just meets, or only just misses, each."""
    second, third = _shares(whole, 2), _shares(whole, 3)
    edges = second["specificity"] - 1e-4, third["sensitivity"] + 1e-4, second["alert_rate"] - 1e-4
    return dict(zip(TARGETS, edges, strict=True))


def _shares(ranking, point):
    tp, fp, m, n = ranking.tp[point], ranking.fp[point], ranking.m, ranking.n
    with np.errstate(invalid="ignore"):
        predictive = {"ppv": tp / (tp + fp), "npv": (n - fp) / (m + n - tp - fp)}
    return predictive | {"sensitivity": tp / m, "specificity": 1 - fp / n, "alert_rate": (tp + fp) / (m + n)}


def _truths(whole, targets):
    truths = {("gain", f"at {share}"): positives_in_top(whole, np.array(share)) / whole.m for share in GAINS}
    for fixed, target in targets.items():
        shares = _shares(whole, OperatingPoint(whole, fixed, target, LEVEL).point)
        truths |= {(metric, f"at a fixed {fixed}"): shares[metric] for metric in MEASURES[fixed]}
    truths["value_detected", "at a fixed alert_rate"] = shares["sensitivity"]
    truths["value_detected", GIVEN] = _shares(whole, whole.youden_point())["sensitivity"]
    return truths


def _measures(ranking, z, whole, targets):
    found = {("gain", f"at {share}"): limits(gain(ranking, share, LEVEL)) for share in GAINS}
    for fixed, target in targets.items():
        cut = OperatingPoint(ranking, fixed, target, LEVEL)
        found |= {(metric, f"at a fixed {fixed}"): limits(cut.measure(metric)) for metric in MEASURES[fixed]}
        # This truth moves with the sample's threshold, so the interval is measured from it.
        truth = _shares(whole, _point_of(whole, ranking.threshold(cut.point)))[fixed]
        found[fixed, AS_FOUND] = limits(cut.measure(fixed).rescaled(fixed, 1, -truth))
    amount = np.exp(AMOUNT_SPREAD * z) * ranking.positive
    found["value_detected", "at a fixed alert_rate"] = limits(value_within_budget(cut, amount))
    called = ranking.score >= _given_threshold(whole)
    found["value_detected", GIVEN] = limits(value_detected(called, amount, ranking.design, LEVEL))
    return found


@cache
def _given_threshold(whole):
    return whole.threshold(whole.youden_point())


def _point_of(whole, threshold):
    return len(_levels(whole)) - np.searchsorted(_levels(whole), threshold)


@cache
def _levels(whole):
    return np.unique(whole.score)


if __name__ == "__main__":
    command(main)
