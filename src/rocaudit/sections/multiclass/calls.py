"""Each model's confusion matrix, the measures of each class, and their averages."""

from dataclasses import replace

import numpy as np

from rocaudit.array_types import Floats
from rocaudit.data.sample import NO_RESULT
from rocaudit.model.estimate import Estimate
from rocaudit.sections.multiclass.classes import Classes, noted
from rocaudit.sections.section import Part
from rocaudit.stats.classification.confusion import Confusion

_PER_CLASS = ("sensitivity", "specificity", "ppv", "npv", "f1")
_OVERALL = (
    *("accuracy", "kappa", "mcc", "macro_sensitivity", "macro_specificity", "macro_ppv", "macro_f1"),
    *("weighted_sensitivity", "weighted_ppv", "weighted_f1"),
)
_AUCS = ("auc_hand_till", "macro_auc", "weighted_auc")
_NEVER_CALLED = "Not estimable: the model never calls this class."
_NO_ROWS = "Not estimable: no row is of this class."


def add_calls(part: Part, classes: Classes) -> None:
    design = classes.study.design
    sizes = np.bincount(classes.truth, design.mass, len(classes.names))
    part.add(Estimate("no_information_rate", value=sizes.max() / sizes.sum()))
    for _, subset, rows in classes.each():
        part.add(Estimate("positives", value=design.observations(rows)), subset=subset)
    per_class, overall = (_PER_CLASS[:2], _OVERALL[:2]) if classes.agreement_only else (_PER_CLASS, _OVERALL)
    part.details |= {"true_totals": sizes, "called_totals": {}, "per_class": per_class, "overall": {}}

    for model in classes.study.plan.models:
        called = _add_matrix(part, classes, model.name).sum(0)
        part.details["called_totals"][model.name] = called
        part.details["overall"][model.name] = metrics = overall + _AUCS * bool(model.class_scores)
        for metric in metrics:
            estimates = _overall(classes, model.name, metric)
            if metric.endswith("_ppv") and (sizes[called == 0] > 0).any():
                estimates = [noted(e, "A class that is never called counts as 0.") for e in estimates]
            part.add(classes.as_sampled(estimates), model=model.name)
        for code, subset, rows in classes.each():
            confusion = Confusion(rows, classes.calls[model.name] == code, design, classes.study.level)
            lacking = {} if called[code] else {"ppv": _NEVER_CALLED}
            lacking |= {} if sizes[code] else {"sensitivity": _NO_ROWS}
            for metric in per_class:
                estimates = [e.with_(note=lacking.get(metric, e.note)) for e in confusion.measure(metric)]
                part.add(classes.as_sampled(estimates), model=model.name, subset=subset)


def add_absent_results(part: Part, classes: Classes) -> None:
    """Accuracy on all labelled rows, at both extremes of what the absent results could have been."""
    if (labelled := classes.study.labelled) is None:
        return
    whole = Classes(replace(classes.study, sample=labelled))
    for name, right in whole.right.items():
        lacking = whole.calls[name] == NO_RESULT
        part.details["lacking"][name] = labelled.design.observations(lacking)
        for way, counted in (("wrong", right), ("right", right | lacking)):
            part.add(whole.scorecard(counted).measure("accuracy"), model=name, at=f"absent={way}")


def _add_matrix(part: Part, classes: Classes, model: str) -> Floats:
    size = len(classes.names)
    cell = classes.truth.astype(np.int16) * size + classes.calls[model]
    table = np.bincount(cell, classes.study.design.mass, size * size).reshape(size, size)
    part.estimates += [
        Estimate("confusion", model, subset=f"class={truth}", at=f"called={called}", value=value)
        for truth, row in zip(classes.names, table, strict=True)
        for called, value in zip(classes.names, row, strict=True)
    ]
    return table.astype(np.float64)


def _overall(classes: Classes, model: str, metric: str) -> list[Estimate]:
    # Sensitivity weighted by class size is accuracy, so it has the same interval.
    if metric in ("accuracy", "weighted_sensitivity"):
        return [e.with_(metric=metric) for e in classes.scorecard(classes.right[model]).measure("accuracy")]
    return classes.summary(metric, classes.summaries[model][metric])
