"""Each model's accuracy and average over classes within the levels of each group column."""

from dataclasses import replace

from rocaudit.model.estimate import Estimate
from rocaudit.sections.multiclass.classes import Classes, noted
from rocaudit.sections.section import Part
from rocaudit.stats.subgroups import Level, share_heterogeneity

SMALL_LEVEL = 30
_UNLIKE = "This level has no rows of some class, so it is not like for like."


def add_subgroups(part: Part, classes: Classes) -> None:
    # F1 rests on PPV, which a comparator cannot give.
    summary = "kappa" if classes.agreement_only else "macro_f1"
    part.details |= {"groups": {}, "by_group": ["accuracy", summary], "small_level": SMALL_LEVEL}
    study = classes.study
    study = replace(study, resampling=replace(study.resampling, advance=None))
    for column in study.plan.data.groups:
        levels: dict[str, list[Level]] = {name: [] for name in classes.calls}
        described = part.details["groups"].setdefault(column, [])
        for name, view in study.views(column, study.sample.factors[column]):
            within = Classes(view)
            part.add(Estimate("n", value=view.design.observations()), subset=view.subset)
            small = view.design.units() < SMALL_LEVEL
            described.append({"column": column, "name": name, "subset": view.subset, "small": small})
            lacks_a_class = any(
                anywhere and not here for anywhere, here in zip(classes.units, within.units, strict=True)
            )
            for model, right in within.right.items():
                scorecard, tags = within.scorecard(right), {"model": model, "subset": view.subset}
                accuracy = part.add(within.as_sampled(scorecard.measure("accuracy")), **tags)[0]
                levels[model].append(scorecard.as_level(accuracy))
                average = within.summary(summary, within.call_summaries[model][summary])
                if lacks_a_class:
                    average = [noted(e, _UNLIKE) for e in average]
                part.add(within.as_sampled(average), **tags)
        for model, found in levels.items():
            part.add(share_heterogeneity("accuracy_heterogeneity", found), model=model, subset=column)
