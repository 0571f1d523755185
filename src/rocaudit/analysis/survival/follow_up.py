"""The row account with follow-up, events and censoring, and the observed risk in groups of rising score."""

import math

import numpy as np

from rocaudit.analysis import rows
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at, level
from rocaudit.model.messages import note
from rocaudit.stats.survival.follow_up import CENSORED, COMPETING, EVENT, median_follow_up
from rocaudit.stats.survival.incidence import Incidence, risk_groups

# With a smaller chance than this of being followed past the horizon, no simulation vouches for the intervals.
_LEAST_FOLLOWED = 0.2
_RISK_GROUPS = 4


def account(study: Study, store: Store) -> None:
    rows.analyse(study, store)
    cohort, follow_up = study.cohort, study.cohort.follow_up
    events, *_ = add_counts(study, store)
    store.add(cohort.observed.estimates(study.level))
    median = median_follow_up(cohort.time, cohort.status)
    store.add(
        Estimate("median_follow_up", value=median, notes=note("median_not_reached") if math.isnan(median) else ())
    )
    (followed,) = store.add(Estimate("chance_of_follow_up", value=follow_up.uncensored[-1]))
    if (events.value or 0) < rows.FEW_EVENTS:
        store.warn("few_events_by_horizon", events, advised=rows.FEW_EVENTS)
    if follow_up.uncensored[-1] < _LEAST_FOLLOWED:
        store.warn("heavy_censoring", followed, store.get("followed_beyond"))


def add_counts(view: Study, store: Store) -> list[Estimate]:
    """How the rows stood at the horizon. The events come first."""
    counts = view.cohort.follow_up.counts
    ended = counts[:-1].sum(axis=0)
    found = {"events": ended[EVENT], "censored": ended[CENSORED], "followed_beyond": counts[-1].sum()}
    if view.plan.data.competing:
        found["competing_events"] = ended[COMPETING]
    return store.add((Estimate(metric, value=size) for metric, size in found.items()), subset=view.subset)


def incidence(study: Study, store: Store) -> None:
    """Of the first model's risk groups."""
    model, follow_up = study.plan.models[0], study.cohort.follow_up
    score, times = study.cohort.risk(model.name), np.array(_round_times(follow_up.horizon))
    groups, grid = risk_groups(score, _RISK_GROUPS), np.linspace(0, follow_up.horizon, 201)
    for number in range(1, _RISK_GROUPS + 1):
        where = at(risk_group=float(number))
        if number > len(groups):
            store.add(Estimate("risk_group_incidence", model.name, at=where).noted("no_such_risk_group"))
            continue
        found = Incidence(follow_up.take(groups[number - 1]))
        store.add(found.measure("risk_group_incidence").estimates(study.level), model=model.name, at=where)
        if model.probability:
            store.add(Estimate("risk_group_predicted", model.name, at=where, value=score[groups[number - 1]].mean()))
        for time, size in zip(times.tolist(), found.at_risk_at(times), strict=True):
            store.add(Estimate("at_risk", model.name, at=where + at(time=time), value=size))
        x = grid if found.reaches_horizon else grid[found.at_risk_at(grid) > 0]
        subset = level("risk_group", str(number))
        store.curves.append(
            Curve("incidence", model.name, subset, coordinates(x, 10), coordinates(found.risk_by(x), 7))
        )


def _round_times(horizon: float) -> list[float]:
    """A few times from 0 to the horizon: whole numbers at equal steps if there are such, and else round ones."""
    power = 10.0 ** math.floor(math.log10(horizon / 6))
    steps = [horizon / parts for parts in (5, 4, 6, 3) if horizon % parts == 0]
    step = next(iter(steps or (power * size for size in (1, 2, 5, 10) if 6 * power * size >= horizon * (1 - 1e-9))))
    return [*(float(f"{time:.12g}") for time in np.arange(0, horizon - step / 2, step)), horizon]
