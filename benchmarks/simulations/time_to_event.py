"""Intervals at a horizon under censoring, from 30 events, and what improving one case does to them."""

from collections import defaultdict

import numpy as np
from cohorts import Cohort
from tally import AUC_DROP, LEVEL, POWER, PROPORTION_DROP, Drops, Intervals, command, generator, limits, near_goal

from rocaudit.stats.classification.net_benefit import over_default
from rocaudit.stats.survival import weighted
from rocaudit.stats.survival.calibration import Recalibration, observed_over_expected
from rocaudit.stats.survival.concordance import Pairs, ranks_of
from rocaudit.stats.survival.incidence import Incidence, risk_groups
from rocaudit.stats.survival.measure import compare
from rocaudit.stats.survival.net_benefit import gain, net_benefit, treat_all

REAL_SIZE = Cohort(200, 0.3, 1, 0.4, competing=0.15)
COHORTS = (
    Cohort(30, 0.2, 1, 0.3),
    Cohort(30, 0.05, 0.5, 0.5, slope=0.7),
    Cohort(30, 0.15, 3.5, 0.3),
    Cohort(30, 0.3, 1, 0.8),
    Cohort(30, 0.5, 1.5, 0.2, early=True),
    Cohort(30, 0.15, 1.2, 0.5, competing=0.3, visits=8),
    Cohort(100, 0.2, 1.5, 0.7, slope=1.3, early=True),
    REAL_SIZE,
)
# The truth is each measure's value in a cohort this large.
POPULATION = 1_000_000
LOWER_IS_BETTER = ("brier", "brier_difference", "group_rate")
# At the threshold used here the two defaults are equally good, so a model must be shown to beat both. And the lowest
# tenth expects a few events at most; its routine is judged for power as the observed risk.
NO_POWER_GOAL = ("net_benefit_over_default", "group_rate")
C_STATISTICS = ("c_harrell", "c_uno", "c_wolbers")


def main(runs):
    table, drops = Intervals("Time to event", runs), Drops("Time to event, one case improved")
    for cohort in COHORTS:
        rng = generator("time to event", cohort)
        truths = {found[0].metric: found[0].value for found in _estimates(*cohort.study(rng, POPULATION), cohort)}
        intervals = defaultdict(lambda: defaultdict(list))
        for _ in range(runs):
            for primary, *published in _estimates(*cohort.study(rng), cohort):
                intervals[primary.metric]["primary"].append(limits(primary))
                for other in published:
                    intervals[primary.metric][f"`{other.method}`"].append(limits(other))
        for metric, methods in intervals.items():
            goal = near_goal(methods["primary"], truths[metric], 1 if metric in LOWER_IS_BETTER else -1)
            power = POWER if cohort == REAL_SIZE and metric not in NO_POWER_GOAL else 0
            table.add(metric, cohort, metric, ["independent"], truths[metric], goal, methods, power)
        _add_drops(drops, cohort, rng, runs // 10)
    return table.report() + drops.report()


def _estimates(follow_up, risks, cohort):
    """Each measure of the first model, and its difference from the second's, by each method."""
    threshold, observed = cohort.risk, Incidence(follow_up).measure()
    calls, ranks = [risk >= threshold for risk in risks], [ranks_of(risk) for risk in risks]
    briers = [weighted.brier(follow_up, risk) for risk in risks]
    scored = [[weighted.auc(follow_up, weighted.ranking_of(follow_up, risk)) for risk in risks], briers]
    scored.append([weighted.scaled_brier(follow_up, score) for score in briers])
    for metric in C_STATISTICS if cohort.competing else C_STATISTICS[:2]:
        scored.append(list(map(Pairs(follow_up, metric).concordance, ranks)))
    benefits, of_all = [net_benefit(follow_up, called, threshold) for called in calls], treat_all(follow_up, threshold)
    called = [[weighted.share(follow_up, metric, each) for each in calls] for metric in weighted.SHARES[:2]]
    for pairs, of_calls in ((scored, False), ([*called, benefits], True)):
        for first, second in pairs:
            yield first.estimates(LEVEL)
            yield compare(first, second, LEVEL, of_calls)
    values = [weighted.share(follow_up, metric, calls[0]) for metric in weighted.SHARES[2:]]
    over_all = gain(benefits[0], of_all)
    for measure in (*values, observed, of_all, over_all):
        yield measure.estimates(LEVEL)
    yield observed_over_expected(follow_up, observed, risks[0], LEVEL)
    yield Recalibration(follow_up, risks[0]).slope(LEVEL)
    yield [over_default(benefits[0].primary(LEVEL), over_all.primary(LEVEL))]
    # The lowest tenth often has no event, and may have no row that reaches the horizon.
    yield Incidence(follow_up.take(risk_groups(risks[0], 10)[0])).measure("group_rate").estimates(LEVEL)


def _add_drops(drops, cohort, rng, runs):
    """The case with the lowest risk is given the highest."""
    bounds = defaultdict(list)
    for _ in range(runs):
        follow_up, (risk, _) = cohort.study(rng)
        improved = risk.copy()
        improved[np.where(follow_up.cases, risk, np.inf).argmin()] = 1
        for x in (risk, improved):
            measures = [weighted.auc(follow_up, weighted.ranking_of(follow_up, x))]
            measures += [Pairs(follow_up, metric).concordance(ranks_of(x)) for metric in C_STATISTICS]
            measures += [
                weighted.share(follow_up, metric, x >= cohort.risk) for metric in ("sensitivity", "ppv", "npv")
            ]
            for measure in measures:
                bounds[measure.metric].append(limits(measure.primary(LEVEL))[0])
    for metric, found in bounds.items():
        drops.add(metric, cohort, found[::2], found[1::2], PROPORTION_DROP if metric in weighted.SHARES else AUC_DROP)


if __name__ == "__main__":
    command(main)
