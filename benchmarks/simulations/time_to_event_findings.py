"""With a time to event: the findings on calibration and on subgroups, and the bands of the curves."""

import numpy as np
from alarms import Alarms
from cohorts import Cohort
from tally import LEVEL, Intervals, command, generator, limits

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.analysis.survival import calibration, subgroups
from rocaudit.data.sample import Factor, Sample
from rocaudit.model.provenance import RowAccount
from rocaudit.plan import Plan
from rocaudit.stats.bootstrap.resampling import Resampling
from rocaudit.stats.design import Design
from rocaudit.stats.roc.operating_points import roc_band
from rocaudit.stats.survival.calibration import Recalibration
from rocaudit.stats.survival.weighted import ranking_of

FAULTLESS = {
    "30 events": Cohort(30, 0.2, 1, 0.3),
    "30 events, 80% censoring": Cohort(30, 0.3, 1, 0.8),
    "200 events, competing": Cohort(200, 0.3, 1, 0.4, competing=0.15),
    "200 events, hazards not proportional": Cohort(200, 0.3, 1, 0.5, early=True),
}
TOO_EXTREME = Cohort(200, 0.3, 1, 0.4, slope=0.7)
SITES = (0.5, 0.35, 0.15)
FALSE_POSITIVE_RATES, RISK_QUANTILES = (0.1, 0.3), (0.1, 0.5, 0.9)
# These are slow, and get one study in so many.
EVERY = 4


def main(runs):
    runs //= EVERY
    alarms, pairs = Alarms("Findings with a time to event"), Intervals("AUC difference between subgroups", runs)
    bands = Intervals("Bands of the curves at the horizon", runs, band=True)
    for name, cohort in FAULTLESS.items():
        rng = generator("time to event findings", cohort)
        stores = [_analysed(cohort, rng, calibration.analyse, subgroups.analyse) for _ in range(runs)]
        for code in ("miscalibrated", "subgroups_differ"):
            alarms.add(code, name, True, _found(code, stores))
        differences = {"primary": [limits(store.select("auc_subgroup_difference")[0]) for store in stores]}
        pairs.add("two largest of three", name, "auc_subgroup_difference", ["independent"], 0, None, differences)
        _add_bands(bands, name, cohort, rng, runs)

    rng = generator("time to event findings")
    stores = [_analysed(TOO_EXTREME, rng, calibration.analyse) for _ in range(runs)]
    alarms.add("miscalibrated", "200 events, slope 0.7", False, _found("miscalibrated", stores))
    alarms.add("calibrated", "200 events, slope 0.7", True, _found("calibrated", stores))
    cohort = FAULTLESS["200 events, competing"]
    stores = [_analysed(cohort, rng, subgroups.analyse, skilled_sites=2) for _ in range(runs)]
    alarms.add("subgroups_differ", "200 events, no skill in 15%", False, _found("subgroups_differ", stores))
    return alarms.report() + pairs.report() + bands.report()


def _found(code, stores):
    return [any(finding.code == code for finding in store.findings) for store in stores]


def _analysed(cohort, rng, *analyses, skilled_sites=3):
    time, status, (risk, _) = cohort.draw(rng)
    site = rng.choice(len(SITES), len(time), p=SITES)
    risk = np.where(site < skilled_sites, risk, rng.permutation(risk))
    model = {"score": "risk", "probability": True, "threshold": cohort.risk}
    plan = Plan(data={"label": "status", "time": "time", "horizon": 1, "groups": "site"}, models=[model])
    factors = {"site": Factor(("a", "b", "c"), site)}
    sample = Sample(Factor(("0", "1", "2"), status), Design(len(time)), {"risk": risk}, {}, factors, {"time": time})
    study = Study(plan, sample, RowAccount(len(time), len(time), (), len(time), {}), Resampling(0, 0))
    store = Store(plan)
    for analyse in analyses:
        analyse(study, store)
    return store


def _add_bands(bands, name, cohort, rng, runs):
    """The truth of the calibration curve is the population's smoothed one."""
    follow_up, (risk, _) = cohort.study(rng, 500_000)
    ranking, places = ranking_of(follow_up, risk), np.quantile(risk, RISK_QUANTILES)
    sensitivities = np.interp(FALSE_POSITIVE_RATES, ranking.fp / ranking.n, ranking.tp / ranking.m)
    truths = {"ROC": sensitivities, "calibration": Recalibration(follow_up, risk).curve(places, LEVEL)[0]}
    found = {"ROC": [], "calibration": []}
    for _ in range(runs):
        follow_up, (risk, _) = cohort.study(rng)
        rates, *ends = roc_band(ranking_of(follow_up, risk), LEVEL)
        found["ROC"].append([np.interp(FALSE_POSITIVE_RATES, rates, end) for end in ends])
        curve = Recalibration(follow_up, risk).curve(places, LEVEL)
        found["calibration"].append(curve[1:] if curve else np.full((2, len(places)), np.nan))
    for curve, ends in found.items():
        for truth, intervals in zip(truths[curve], np.transpose(ends, (2, 0, 1)), strict=True):
            bands.add(curve, f"{name}, at {truth:.2f}", "band", (), truth, truth + 0.15, {"primary": intervals})


if __name__ == "__main__":
    command(main)
