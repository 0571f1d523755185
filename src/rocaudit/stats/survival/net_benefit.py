"""Net benefit under censoring (Vickers and others 2008)."""

from dataclasses import replace

import numpy as np

from rocaudit.array_types import Bools
from rocaudit.stats.survival.follow_up import FollowUp
from rocaudit.stats.survival.incidence import Incidence
from rocaudit.stats.survival.measure import Measure


def net_benefit_value(treated: Incidence, rows: int, threshold: float) -> float:
    """The share treated × (F − (1 − F) × the threshold's odds), where F is the observed risk of the treated."""
    return treated.rows / rows * (treated.value - threshold) / (1 - threshold)


def net_benefit(follow_up: FollowUp, treated: Bools, threshold: float) -> Measure:
    """Against treating no one. Its influence has a part from the share treated, and a part from their risk."""
    incidence, rows = Incidence(follow_up.at_event_times, treated), follow_up.rows
    share, value = incidence.rows / rows, net_benefit_value(incidence, rows, threshold)
    influence = ((treated - share) * (incidence.value - threshold) / rows + share * incidence.influence) / (
        1 - threshold
    )
    added = follow_up.heaviest / rows
    return Measure("net_benefit", value, influence, (added, added), (-threshold / (1 - threshold), 1))


def treat_all(follow_up: FollowUp, threshold: float) -> Measure:
    everyone = np.ones(follow_up.rows, dtype=np.bool_)
    return replace(net_benefit(follow_up, everyone, threshold), metric="net_benefit_treat_all")


def gain(benefit: Measure, of_all: Measure) -> Measure:
    """Against treating everyone. A row that is left untreated gains the threshold's odds, or loses 1."""
    return replace(benefit.minus(of_all), metric="net_benefit_gain", scale=(-1, -benefit.scale[0]))
