"""Warnings that a model does no better than chance. Two classes and many share these."""

from collections.abc import Iterable

from rocaudit.analysis.store import Store
from rocaudit.model.estimate import Estimate


def warn_of_reversed_scores(store: Store, aucs: Iterable[Estimate]) -> None:
    if below := [auc for auc in aucs if auc.value is not None and auc.value < 0.5]:
        store.warn("auc_below_half", *below)


def warn_of_guessing(store: Store, accuracies: Iterable[Estimate], largest: str) -> bool:
    """Of each model, at each of its thresholds, that is not shown to beat always naming the largest class."""
    baseline = store.get("no_information_rate")
    poor = [e for e in accuracies if ((e.lower if e.interval else e.value) or 0) <= (baseline.value or 0)]
    if poor:
        store.warn("no_better_than_guessing", baseline, *poor, largest=largest)
    return bool(poor)
