"""What missing and equivocal results could do to the findings."""

from dataclasses import replace

import numpy as np

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study, absent, oriented
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at, of_class
from rocaudit.plan import Model
from rocaudit.stats.classification.confusion import Confusion
from rocaudit.stats.roc.ranking import Ranking

# A range of possible AUCs wider than this is worth a warning.
_WIDE = 0.05


def analyse(study: Study, store: Store) -> None:
    assert study.labelled is not None
    whole = replace(study, sample=study.labelled)
    for model in study.plan.models:
        lacking = absent(model, whole.sample)
        store.add(Estimate("no_result", model.name, value=whole.design.observations(lacking)))
        for code, label in enumerate(whole.sample.label.levels):
            size = whole.design.observations(lacking & (whole.sample.label.codes == code))
            store.add(Estimate("no_result", model.name, subset=of_class(label), value=size))
        if model.score:
            worst, best = store.add(_auc_bounds(whole, model), model=model.name)
            unaddressed = model is study.scored[0] and study.plan.data.missing != "worst_case"
            if unaddressed and (best.value or 0) - (worst.value or 0) > _WIDE:
                store.warn("absent_results_matter", worst, best)
        for rule in study.rules(model):
            calls = rule.calls(whole.sample)
            for way, called in (("positive", calls | lacking), ("negative", calls)):
                confusion = Confusion(whole.positive, called, whole.design, study.level)
                for metric in ("sensitivity", "specificity"):
                    store.add(rule.reported(confusion.measure(metric)), **rule.tags | {"at": rule.at + at(absent=way)})


def _auc_bounds(whole: Study, model: Model) -> list[Estimate]:
    """Every pair that involves an absent score is ranked wrongly, or else rightly."""
    known = ~absent(model, whole.sample)
    ranking = Ranking(whole.positive[known], oriented(model, whole.sample)[known], whole.design.take(known))
    pairs = whole.design.total(whole.positive) * whole.design.total(~whole.positive)
    known_share = ranking.m * ranking.n / pairs if pairs else np.nan
    worst = ranking.auc * known_share
    bounds = {"auc_worst_case": worst, "auc_best_case": min(worst + 1 - known_share, 1)}
    return [Estimate(metric, value=value).noted("bound_on_estimate") for metric, value in bounds.items()]
