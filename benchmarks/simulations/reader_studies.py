"""Reader studies under Roe and Metz's model: a modality's mean, a difference, and the test of subgroups."""

from collections import defaultdict
from itertools import product

import numpy as np
from roe_metz import SEPARATIONS, STRUCTURES, THRESHOLD, RoeMetz
from scipy import special
from tally import (
    AUC_DROP,
    LEVEL,
    NOT_JUDGED,
    POWER,
    PROPORTION_DROP,
    STANDARD_ERRORS,
    Drops,
    Intervals,
    Tests,
    command,
    generator,
    leeway,
    limits,
    percent,
    print_table,
)

from rocaudit.stats.readers.methods import ReaderMethods
from rocaudit.stats.readers.performance import Performance
from rocaudit.stats.readers.subgroups import Level, heterogeneity

GAIN = 0.3
SMALLEST = [RoeMetz(structure, separation, 5, 25) for structure, separation in product(STRUCTURES, SEPARATIONS)]
GROUPS = {
    "5 readers, 25 per class": [*SMALLEST, RoeMetz("HH", 1.5, 5, 25, GAIN), RoeMetz("LL", 2.5, 5, 25, GAIN)],
    "5 to 10 readers, 100 to 300 per class": [
        RoeMetz("HL", 0.75, 5, 100),
        RoeMetz("HH", 1.5, 5, 100, GAIN),
        RoeMetz("LL", 1.5, 10, 100, GAIN),
        RoeMetz("HH", 2.5, 10, 100),
        RoeMetz("LH", 2.5, 5, 300),
    ],
    "split-plot or missing reads": [
        RoeMetz("HH", 1.5, 6, 50, blocks=2),
        RoeMetz("HL", 2.5, 9, 75, GAIN, blocks=3, missing=0.1),
        RoeMetz("LH", 1.5, 5, 30, GAIN, missing=0.15),
    ],
    "against a standalone model": [
        RoeMetz("HH", 1.5, 5, 25, standalone=True),
        RoeMetz("LL", 1.5, 5, 100, standalone=True),
    ],
}
# Power is judged from this many cases per class.
REAL_SIZE = 100
# One study in so many is used for the drops and the subgroups.
EVERY = 4


def main(runs):
    table, tests, powers = (
        Intervals("Reader studies", runs),
        Tests("Reader studies, tests", 2 * runs),
        defaultdict(list),
    )
    for group, models in GROUPS.items():
        for model in models:
            rng = generator("readers", model)
            # The published test is nearest to its limit in the smallest studies, so they are measured more closely.
            studies = [model.draw(rng) for _ in range(2 * runs if model in SMALLEST else runs)]
            # Specificity is sensitivity with the classes swapped, so one separation is enough for it.
            for metric in ("auc", "sensitivity", *(["specificity"] if model.separation == SEPARATIONS[0] else [])):
                _judge(table, tests, powers, group, model, metric, studies)
    misses = table.report() + tests.report() + _report_powers(powers, runs)
    return misses + _drops(runs // EVERY) + _subgroups(runs // 2)


def _methods(metric, positive, ratings):
    return ReaderMethods(_performance(metric, positive, ratings), LEVEL)


def _performance(metric, positive, ratings):
    if metric == "auc":
        return Performance.of_scores(positive, ratings)
    return Performance.of_decisions(metric, positive, np.where(np.isnan(ratings), np.nan, ratings > THRESHOLD))


def _judge(table, tests, powers, group, model, metric, studies):
    means, published, differences = [], [], []
    for ratings in studies:
        methods = _methods(metric, model.positive, ratings)
        means.append(limits(methods.primary_mean(0)))
        published.append(limits(methods.jackknife.mean(0, LEVEL)))
        differences.append(methods.jackknife.difference(0, 1, LEVEL))
    truth, other = model.truth(metric, 0), model.truth(metric, 1)
    name, is_real = "AUC" if metric == "auc" else "proportion", model.per_class >= REAL_SIZE
    if not model.standalone:
        found = {"or_added_unit": means, "or_jackknife": published}
        plain = table.add(f"{name}, {group}", model, metric, ["readers"], truth, None, found)["or_added_unit"].power
        if is_real:
            std_error = np.std([ends.value for ends in means]) / (truth * (1 - truth))
            goal = special.expit(special.logit(truth) - STANDARD_ERRORS * std_error)
            powers[name].append((np.mean(np.array(means)[:, 0] > goal), plain))
    group, found = f"{name} difference, {group}", {"or_jackknife": [limits(each) for each in differences]}
    table.add(group, model, f"{metric}_difference", ["readers"], truth - other, None, found, POWER if is_real else 0)
    tests.add(f"{name} difference", model, truth == other, {"or_jackknife": [each.p_value for each in differences]})


def _report_powers(powers, runs):
    """Near 100% even Wilson's bound seldom clears a goal three standard errors away on the measure's own scale."""
    header = ["Mean of", "Log odds: lowest", "Mean", "Own scale: lowest", "Mean"]
    rows = [
        [name, *(percent(summary(scale)) for scale in zip(*found, strict=True) for summary in (min, np.mean))]
        for name, found in powers.items()
    ]
    print_table("Reader studies, power by the scale of the three standard errors", header, rows)
    lowest = {name: min(found)[0] for name, found in powers.items()}
    return [f"{name}: has a power of {percent(p)}" for name, p in lowest.items() if p < POWER - leeway(POWER, runs)]


def _drops(runs):
    """One reader corrects one miss, or improves one of their five worst ratings of a positive case."""
    table = Drops("Reader studies, a better result")
    for model, (metric, most) in product(SMALLEST, (("auc", AUC_DROP), ("sensitivity", PROPORTION_DROP))):
        rng, bounds = generator("readers, improved", model, metric), []
        for _ in range(runs):
            ratings = model.draw(rng)
            better = ratings.copy()
            own = better[0, rng.integers(model.readers), : model.per_class]
            if metric == "auc":
                own[rng.choice(np.argsort(own)[:5])] += rng.exponential(2)
            else:
                own[rng.permutation(np.flatnonzero(own <= THRESHOLD))[:1]] = np.inf
            bounds.append([_lower_bounds(_methods(metric, model.positive, each)) for each in (ratings, better)])
        groups = (
            "or_added_unit",
            f"or_jackknife {NOT_JUDGED}",
            "difference" if metric == "auc" else f"difference {NOT_JUDGED}",
        )
        for group, (before, after) in zip(groups, np.transpose(bounds, (2, 1, 0)), strict=True):
            table.add(f"{metric}, {group}", model, before, after, most)
    return table.report()


def _lower_bounds(methods):
    found = methods.primary_mean(0), methods.jackknife.mean(0, LEVEL), methods.jackknife.difference(0, 1, LEVEL)
    return [limits(estimate)[0] for estimate in found]


def _subgroups(runs):
    """Levels of unequal size. Where they differ, the first level's classes lie closer by one standard deviation."""
    table = Tests("Reader studies, subgroups", runs)
    models = RoeMetz("HH", 2.5, 6, 80), RoeMetz("LL", 1.5, 6, 80)
    for model, divided, shift in product(models, ("cases", "readers"), (0, 1)):
        rng, p_values = generator("readers, subgroups", model, divided), defaultdict(list)
        every_case = np.ones(2 * model.per_class, dtype=bool)
        if divided == "cases":
            codes = np.searchsorted([15, 35], np.arange(2 * model.per_class) % model.per_class, side="right")[None]
        else:
            codes = (np.arange(model.readers) >= 2)[:, None].astype(int)
        for _ in range(runs // EVERY if shift else runs):
            ratings = model.draw(rng)[0] - shift * (model.positive & (codes == 0))
            parts = [np.where(codes == code, ratings, np.nan)[None] for code in np.unique(codes)]
            for metric in ("auc", "sensitivity"):
                levels = [Level(_performance(metric, model.positive, part), every_case) for part in parts]
                p_values[metric].append(heterogeneity(levels).p_value)
        for metric, found in p_values.items():
            table.add(f"{metric}, levels of {divided}", model, not shift, {"or_pairwise": found})
    return table.report()


if __name__ == "__main__":
    command(main)
