"""Bootstrap intervals for an AUC and for the difference of two."""

from collections.abc import Callable, Sequence

from rocaudit.array_types import Floats
from rocaudit.model.estimate import Estimate
from rocaudit.stats.bootstrap.intervals import bootstrap_estimate
from rocaudit.stats.roc.auc import TOO_FEW
from rocaudit.stats.roc.comparison import RANK_ALIKE
from rocaudit.stats.roc.ranking import Ranking

METHODS = ("bootstrap_percentile", "bootstrap_bca")


def bootstrap_auc(methods: Sequence[str], ranking: Ranking, replicates: Floats, level: float) -> list[Estimate]:
    return [_estimate("auc", m, ranking.auc, ranking, ranking.auc_influence, replicates, level) for m in methods]


def bootstrap_difference(
    methods: Sequence[str], first: Ranking, second: Ranking, replicates: Floats, level: float
) -> list[Estimate]:
    def influence() -> Floats:
        return first.auc_influence() - second.auc_influence()

    found = [
        _estimate("auc_difference", m, first.auc - second.auc, first, influence, replicates, level) for m in methods
    ]
    return [e.with_(notes=RANK_ALIKE) if e.p_value == 1 and not e.interval else e for e in found]


def _estimate(
    metric: str,
    method: str,
    value: float,
    ranking: Ranking,
    influence: Callable[[], Floats],
    replicates: Floats,
    level: float,
) -> Estimate:
    design = ranking.design
    # Resampling one case returns that case, which would hide all of its class's uncertainty.
    if min(design.units(ranking.positive), design.units(~ranking.positive)) < 2:
        return Estimate(metric, method=method, value=value, notes=TOO_FEW)
    acceleration = design.acceleration(influence()) if method == "bootstrap_bca" else None
    return bootstrap_estimate(metric, value, replicates, level, acceleration, test=metric == "auc_difference")
