"""The paired AUC difference: false passes at a margin, and the size and power of its test."""

from itertools import product

from designs import COPIES, FEWER, Independent, correlated, group_of
from scores import scores
from tally import LEVEL, RUNS, Intervals, Tests, command, generator, limits

from rocaudit.stats.roc.comparison import PairedAucs
from rocaudit.stats.roc.ranking import Ranking

SIZES = ((15, 15), (15, 200), (80, 80))
# The first model's family and AUC, the second's, and the correlation of their scores.
PAIRS = (
    ("binormal", 0.7, "binormal", 0.7, 0.5),
    ("mixture", 0.85, "binormal", 0.85, 0.5),
    ("binormal", 0.75, "binormal", 0.8, 0.9),
    ("binormal", 0.93, "binormal", 0.98, 0.5),
)
MORE_PAIRS = (
    ("binormal", 0.95, "binormal", 0.95, 0.9),
    ("binormal", 0.6, "binormal", 0.6, 0.0),
    ("five levels", 0.8, "binormal", 0.8, 0.9),
    ("binormal, SD ratio 2", 0.9, "binormal, SD ratio 0.5", 0.9, 0.5),
    ("binormal", 0.95, "binormal", 0.98, 0.9),
    ("binormal", 0.85, "binormal", 0.95, 0.9),
    ("mixture", 0.9, "binormal", 0.95, 0.5),
    ("five levels", 0.85, "five levels", 0.9, 0.9),
)
POWER_STEP = 0.1


def main(runs=RUNS):
    intervals, tests = Intervals("Paired AUC difference", runs), Tests("Paired AUC test", runs)
    settings = [
        *product((Independent(*size) for size in SIZES), PAIRS + MORE_PAIRS),
        *product((*FEWER, COPIES[0]), PAIRS),
    ]
    for design, pair in settings:
        found = list(_differences(design, pair, runs))
        methods = {"primary": [d.primary(LEVEL) for d in found], "Wald": [d.wald(LEVEL) for d in found]}
        truth, group, setting = pair[1] - pair[3], group_of(design), f"{pair}, {design}"
        ends = {name: [limits(e) for e in estimates] for name, estimates in methods.items()}
        intervals.add(group, setting, "auc_difference", design.kinds, truth, truth - POWER_STEP, ends)
        tests.add(group, setting, truth == 0, {name: [e.p_value for e in each] for name, each in methods.items()})
    return intervals.report() + tests.report()


def _differences(design, pair, runs):
    rng = generator("auc difference", pair, design)
    for _ in range(runs):
        positive, z, drawn = design.draw(rng)
        both = scores(*pair[:2], z[0], positive), scores(*pair[2:4], correlated(z, pair[4]), positive)
        yield PairedAucs([Ranking(positive, score, drawn) for score in both]).difference(0, 1)


if __name__ == "__main__":
    command(main)
