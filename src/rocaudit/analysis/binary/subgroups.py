"""What is measured in each subgroup of two classes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rocaudit.analysis.binary.calibration import probabilities
from rocaudit.analysis.binary.comparison import auc_differences
from rocaudit.analysis.leads import explained
from rocaudit.analysis.rows import add_class_sizes
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Rule, Study
from rocaudit.analysis.subgroups import analyse_subgroups, pairs_to_compare
from rocaudit.plan import Model
from rocaudit.stats.probabilities.calibration import observed_over_expected
from rocaudit.stats.subgroups import Level


def analyse(study: Study, store: Store) -> None:
    rules, pairs = study.all_rules(), pairs_to_compare(study)
    analyse_subgroups(study, store, lambda view: measure_level(view, store, rules, pairs))


def measure_level(
    view: Study, store: Store, rules: Sequence[Rule], pairs: Iterable[tuple[Model, Model]]
) -> Iterator[Level]:
    add_class_sizes(view, store)
    for model, auc in zip(view.scored, view.paired.aucs if view.scored else (), strict=True):
        primary = store.add(auc.closed_forms(view.level), model=model.name, subset=view.subset)[0]
        store.add(primary.rescaled("gini", 2, -1))
        yield Level.of_auc(view.rankings[model.name], auc, primary)
    for pair in pairs:
        store.add((explained(found, view.level) for found in auc_differences(view, *pair)), subset=view.subset)

    for rule in rules:
        confusion, tags = view.confusion(rule), rule.tags | {"subset": view.subset}
        for metric in ("sensitivity", "specificity"):
            estimates = confusion.measure(metric)
            kept = store.add(rule.reported(estimates), **tags)[0]
            yield replace(confusion.as_level(estimates[0]), estimate=kept)
        if not (view.why_no_prevalence or rule.exploratory):
            store.add([*confusion.measure("ppv"), *confusion.measure("npv")], **tags)
    for name, probability in () if view.why_no_prevalence else probabilities(view).items():
        ratio = observed_over_expected(view.positive, probability, view.design, view.level)
        store.add(ratio, model=name, subset=view.subset)
