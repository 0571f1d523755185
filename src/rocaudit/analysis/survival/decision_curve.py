"""Whether acting on each predicted risk does more good than treating everyone or no one."""

from itertools import combinations

import numpy as np

from rocaudit.analysis.binary.decision_curve import FEW_MODELS, outline, steps_to
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.array_types import Bools
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.keys import at
from rocaudit.stats.classification.net_benefit import over_default
from rocaudit.stats.survival.incidence import Incidence
from rocaudit.stats.survival.measure import compare
from rocaudit.stats.survival.net_benefit import gain, net_benefit, net_benefit_value, treat_all

# Each interval costs several passes over the rows, so the band's width is interpolated between every so many steps.
_STRIDE = 10


def analyse(study: Study, store: Store) -> None:
    follow_up, level = study.cohort.follow_up, study.level
    names = [model.name for model in study.plan.models if model.probability]
    listed = sorted(set(study.plan.analysis.decision_thresholds))
    for threshold in listed:
        _add_threshold(study, store, names, threshold)

    steps = steps_to(listed[-1])
    thresholds = sorted({*steps, *listed})
    for name in names:
        values = [
            net_benefit_value(Incidence(follow_up.at_event_times, _treated(study, name, t)), follow_up.rows, t)
            for t in thresholds
        ]
        benefits = {
            t: store.find("net_benefit", name, at=at(threshold=t))
            or net_benefit(follow_up, _treated(study, name, t), t).primary(level)
            for t in (sorted({*steps[::_STRIDE], *listed}) if name == names[0] or len(names) <= FEW_MODELS else ())
        }
        store.curves.append(outline(name, thresholds, values, benefits))
    everyone = Incidence(follow_up)
    of_all = [net_benefit_value(everyone, follow_up.rows, t) for t in thresholds]
    store.curves.append(Curve("treat_all", x=tuple(thresholds), y=coordinates(of_all, 7)))


def _add_threshold(study: Study, store: Store, names: list[str], threshold: float) -> None:
    follow_up, level, where = study.cohort.follow_up, study.level, at(threshold=threshold)
    of_all = treat_all(follow_up, threshold)
    store.add(of_all.estimates(level), at=where)
    benefits = {name: net_benefit(follow_up, _treated(study, name, threshold), threshold) for name in names}
    for name, benefit in benefits.items():
        gains = [store.add(each.estimates(level), model=name, at=where)[0] for each in (benefit, gain(benefit, of_all))]
        store.add(over_default(*gains))
    for first, second in combinations(names, 2):
        if first == names[0] or len(names) <= FEW_MODELS:
            found = compare(benefits[first], benefits[second], level, of_calls=True)
            store.add(found, model=first, versus=second, at=where, versus_at=where)


def _treated(study: Study, name: str, threshold: float) -> Bools:
    # A Python float is compared at the column's own precision.
    return np.asarray(study.cohort.scores[name] >= float(threshold))
