"""How much of the positives the riskiest cases hold: the CAP curve, and gains and lift by decile."""

from collections.abc import Iterator

import numpy as np

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at
from rocaudit.plan import Model
from rocaudit.stats.roc.gains import gain, positives_in_top

_DECILES = 10
_METRICS = ("decile_rate", "gain", "lift", "decile_cut")


def applies(study: Study) -> bool:
    return bool(study.scored) and (study.plan.profile == "credit" or study.plan.fraud is not None)


def analyse(study: Study, store: Store) -> None:
    for model in study.scored:
        ranking = study.rankings[model.name]
        reason = study.why_no_prevalence or ("" if ranking.has_both_classes else "one_class")
        absent = [Estimate(metric).noted(reason) for metric in _METRICS]
        for decile, estimates in enumerate([absent] * _DECILES if reason else _deciles(study, model), 1):
            store.add(estimates, model=model.name, at=at(decile=float(decile)))
        if not reason:
            points = ranking.outline()
            tp, fp = ranking.tp[points], ranking.fp[points]
            cases, positives = coordinates((tp + fp) / (ranking.m + ranking.n)), coordinates(tp / ranking.m)
            store.curves.append(Curve("cap", model.name, x=cases, y=positives))


def _deciles(study: Study, model: Model) -> Iterator[list[Estimate]]:
    ranking = study.rankings[model.name]
    shares = np.arange(1, _DECILES + 1) / _DECILES
    reached = positives_in_top(ranking, shares)
    size = (ranking.m + ranking.n) / _DECILES
    # The first point of the curve that takes in each decile, with a margin for the rounding of the product.
    points = np.searchsorted(ranking.called, shares * ranking.called[-1] * (1 - 1e-12))
    for share, own, point in zip(shares, np.diff(reached, prepend=0).round(9), points, strict=True):
        found = gain(ranking, share, study.level)
        cut = study.chosen_rule(model, (), int(point)).threshold_estimate
        yield [
            Estimate("decile_rate", value=min(own / size, 1.0), numerator=own, denominator=size),
            found,
            found.rescaled("lift", 1 / share).with_(numerator=None, denominator=None),
            Estimate("decile_cut", value=cut.value, notes=cut.notes),
        ]
