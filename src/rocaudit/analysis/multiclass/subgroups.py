"""What is measured in each subgroup of many classes: accuracy, and an average over the classes."""

from collections.abc import Iterator
from dataclasses import replace

from rocaudit.analysis.multiclass.classes import Classes, classes_of, noted
from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study
from rocaudit.analysis.subgroups import analyse_subgroups
from rocaudit.stats.subgroups import Level


def analyse(study: Study, store: Store) -> None:
    analyse_subgroups(study, store, lambda view: measure_level(Classes(view), classes_of(study), store))


def measure_level(within: Classes, whole: Classes, store: Store) -> Iterator[Level]:
    # F1 rests on PPV, which a comparator cannot give.
    summary = "kappa" if within.agreement_only else "macro_f1"
    lacks_a_class = any(anywhere and not here for anywhere, here in zip(whole.units, within.units, strict=True))
    for model, right in within.right.items():
        scorecard, tags = within.scorecard(right), {"model": model, "subset": within.study.subset}
        accuracies = scorecard.measure("accuracy")
        kept = store.add(within.as_sampled(accuracies), **tags)[0]
        average = within.summary(summary, within.call_summaries[model][summary])
        store.add(within.as_sampled(noted(average, "lacks_a_class") if lacks_a_class else average), **tags)
        yield replace(scorecard.as_level(accuracies[0]), estimate=kept)
