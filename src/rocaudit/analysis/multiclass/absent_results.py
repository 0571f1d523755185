"""Accuracy on all labelled rows, at both extremes of what the absent results could have been."""

from dataclasses import replace

from rocaudit.analysis.multiclass.classes import Classes
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.data.sample import NO_RESULT
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at


def analyse(study: Study, store: Store) -> None:
    assert study.labelled is not None
    whole = Classes(replace(study, sample=study.labelled))
    for name, right in whole.right.items():
        lacking = whole.calls[name] == NO_RESULT
        store.add(Estimate("no_result", name, value=study.labelled.design.observations(lacking)))
        for way, counted in (("wrong", right), ("right", right | lacking)):
            store.add(whole.scorecard(counted).measure("accuracy"), model=name, at=at(absent=way))
