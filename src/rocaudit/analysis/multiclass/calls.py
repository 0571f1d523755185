"""Each model's confusion matrix, the measures of each class, and their averages."""

import numpy as np

from rocaudit.analysis.chance import warn_of_guessing, warn_of_reversed_scores
from rocaudit.analysis.multiclass.classes import Classes, classes_of, noted
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.model.curve import Curve, coordinates
from rocaudit.model.estimate import Estimate
from rocaudit.model.keys import at, of_class
from rocaudit.plan import Model
from rocaudit.stats.classification.confusion import Confusion

_PER_CLASS = ("sensitivity", "specificity", "ppv", "npv", "f1")
_OVERALL = (
    *("accuracy", "kappa", "mcc", "macro_sensitivity", "macro_specificity", "macro_ppv", "macro_f1"),
    *("weighted_sensitivity", "weighted_ppv", "weighted_f1"),
)
_AUCS = ("auc_hand_till", "macro_auc", "weighted_auc")
_SMALL_CLASS = 30
# Ties in a smaller share of the rows cannot move a result by much.
_MANY_TIES = 0.01


def analyse(study: Study, store: Store) -> None:
    classes = classes_of(study)
    masses = np.bincount(classes.truth, study.design.mass, len(classes.names))
    store.add(Estimate("no_information_rate", value=masses.max() / masses.sum()))
    for code, subset, rows in classes.each():
        size = Estimate("positives", value=study.design.observations(rows))
        size = size.noted("small_level", least=_SMALL_CLASS) if classes.units[code] < _SMALL_CLASS else size
        store.add([size, Estimate("share_of_rows", value=masses[code] / masses.sum())], subset=subset)
    for model in study.plan.models:
        _add_calls(store, classes, model)
    _add_rankings(store, classes)

    _conclude(store, study.plan.models[0].name, study.plan.leading_metrics[0])
    _warn_of_classes(store, classes)
    if tied := [tie for tie in store.select("tied") if (tie.value or 0) >= _MANY_TIES * study.design.observations()]:
        store.warn("tied_scores", *tied)
    warn_of_reversed_scores(store, store.select("auc"))
    warn_of_guessing(store, store.select("accuracy"), classes.names[masses.argmax()])


def _add_calls(store: Store, classes: Classes, model: Model) -> None:
    design, name, size = classes.study.design, model.name, len(classes.names)
    cell = classes.truth.astype(np.int16) * size + classes.calls[name]
    table = np.bincount(cell, design.mass, size * size).reshape(size, size)
    store.add(
        Estimate("confusion", name, subset=of_class(truth), at=at(called=called), value=value)
        for truth, row in zip(classes.names, table, strict=True)
        for called, value in zip(classes.names, row, strict=True)
    )
    sizes, calls = table.sum(1), table.sum(0)
    store.add(Estimate("called", name, at=at(called=c), value=n) for c, n in zip(classes.names, calls, strict=True))
    if model.class_scores:
        store.add(Estimate("tied", name, value=classes.ties[name]))

    per_class, overall = (_PER_CLASS[:2], _OVERALL[:2]) if classes.agreement_only else (_PER_CLASS, _OVERALL)
    for metric in overall + (_AUCS if model.class_scores else ()):
        # Sensitivity weighted by class size is accuracy, so it has the same interval.
        if metric in ("accuracy", "weighted_sensitivity"):
            estimates = [e.with_(metric=metric) for e in classes.scorecard(classes.right[name]).measure("accuracy")]
        else:
            estimates = classes.summary(metric, classes.summaries[name][metric])
        if metric.endswith("_ppv") and (sizes[calls == 0] > 0).any():
            estimates = noted(estimates, "never_called_is_zero")
        store.add(classes.as_sampled(estimates), model=name)
    for code, subset, rows in classes.each():
        confusion = Confusion(rows, classes.calls[name] == code, design, classes.study.level)
        lacking = {"ppv": "" if calls[code] else "never_called", "sensitivity": "" if sizes[code] else "empty_class"}
        for metric in per_class:
            estimates = confusion.measure(metric)
            if lacking.get(metric):
                estimates = [estimate.with_(notes=()).noted(lacking[metric]) for estimate in estimates]
            store.add(classes.as_sampled(estimates), model=name, subset=subset)


def _add_rankings(store: Store, classes: Classes) -> None:
    """Each class against the rest."""
    for label, (paired, outlines) in zip(classes.names, classes.against_the_rest, strict=False):
        for model, auc, outline in zip(classes.scored, paired.aucs, outlines, strict=True):
            store.add(
                classes.as_sampled(auc.closed_forms(classes.study.level)), model=model.name, subset=of_class(label)
            )
            if outline:
                fpr, tpr = (coordinates(rates, 4) for rates in outline)
                store.curves.append(Curve("roc", model.name, of_class(label), fpr, tpr))


def _conclude(store: Store, model: str, metric: str) -> None:
    rates = [rate for rate in store.select("sensitivity", model=model) if rate.value is not None]
    rates.sort(key=lambda rate: rate.value or 0)
    extremes = [rates[0], rates[-1]] if rates[0].value != rates[-1].value else []
    store.conclude("class_performance", store.get(metric, model), *extremes)


def _warn_of_classes(store: Store, classes: Classes) -> None:
    sizes = dict(zip(classes.names, store.select("positives"), strict=True))
    if empty := [size for size in sizes.values() if not size.value]:
        store.warn("empty_classes", *empty)
    if never := [total for total in store.select("called", value=0) if sizes[str(total.at[0][1])].value]:
        store.warn("never_called", *never)
    if small := sorted(
        (size for size in sizes.values() if size.value and size.notes), key=lambda size: size.value or 0
    ):
        store.warn("small_classes", *small, least=_SMALL_CLASS)
