"""KS, the partial AUC, average precision and the band of the ROC curve."""

import numpy as np
from curve_studies import SETTINGS, SPREAD, gathered, least_power, population, studies
from designs import Sites, group_of
from tally import AUC_DROP, LEVEL, Drops, Intervals, command, limits

from rocaudit.stats.roc.ks import ks
from rocaudit.stats.roc.operating_points import roc_band
from rocaudit.stats.roc.partial_auc import partial_auc
from rocaudit.stats.roc.precision import average_precision
from rocaudit.stats.roc.ranking import Ranking

SPECIFICITY = 0.9
BAND_RATES = (0.02, 0.1, 0.3, 0.7)
# The band is the slow part, and gets one study in so many. So does the check that a better score is not punished.
BAND_EVERY, DROPS_EVERY = 4, 10
WITHOUT_INTERVAL = {"average_precision": "weighted", "ks": "sites"}
# The hardest setting at sites for the false passes of average precision.
FEW_SITES = Sites(5, 100, False, 0.2), SPREAD


def main(runs):
    table, bands = Intervals("KS, partial AUC and average precision", runs), Intervals("ROC band", runs, band=True)
    drops = Drops("KS, partial AUC and average precision, with one score improved")
    for design, model in (*SETTINGS, FEW_SITES):
        whole, setting = population(model, design.prevalence), f"{model}, {design}"
        rankings = [ranking for ranking, _ in studies("curves", design, model, runs)]
        improved = gathered(_measures(_improved(ranking)) for ranking in rankings[::DROPS_EVERY])
        truths, power = _measures(whole), least_power(design, model)
        for metric, found in gathered(map(_measures, rankings)).items():
            if WITHOUT_INTERVAL.get(metric) in design.kinds:
                continue
            group = f"{metric}, {group_of(design)}"
            table.add(group, setting, metric, design.kinds, truths[metric].value, None, {"primary": found}, power)
            scale = 1 - SPECIFICITY if metric == "partial_auc" else 1
            before, after = (np.array(ends)[:, 0] / scale for ends in (found[::DROPS_EVERY], improved[metric]))
            drops.add(group, setting, before, after, AUC_DROP)
        for rate, found in gathered(map(_band, rankings[::BAND_EVERY])).items():
            truth = np.interp(rate * whole.n, whole.fp, whole.tp) / whole.m
            bands.add(
                group_of(design), f"{setting}, at {rate}", "roc_band", (), truth, truth - 0.15, {"primary": found}
            )
    return table.report() + drops.report() + bands.report()


def _measures(ranking):
    found = ks(ranking, LEVEL), partial_auc(ranking, SPECIFICITY, LEVEL)[0], average_precision(ranking, LEVEL)
    return {estimate.metric: limits(estimate) for estimate in found}


def _band(ranking):
    rates, *ends = roc_band(ranking, LEVEL)
    return {rate: [np.interp(rate, rates, end) if len(rates) else np.nan for end in ends] for rate in BAND_RATES}


def _improved(ranking):
    """The lowest positive moves to the top."""
    score = ranking.score.copy()
    score[np.where(ranking.positive, score, np.inf).argmin()] = score.max() + 1
    return Ranking(ranking.positive, score, ranking.design)


if __name__ == "__main__":
    command(main)
