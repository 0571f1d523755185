"""Sites as clusters: sensitivity, the AUC, and the difference between two models in each."""

from collections import defaultdict

import numpy as np
from designs import SITES, correlated, group_of
from scipy import special
from scores import scores
from tally import LEVEL, STANDARD_ERRORS, Intervals, Tests, command, generator, limits, near_goal, percent, print_table

from rocaudit.stats.classification.paired_proportions import paired_difference
from rocaudit.stats.intervals.proportions import proportion
from rocaudit.stats.roc.comparison import PairedAucs
from rocaudit.stats.roc.ranking import Ranking

# The first model's true value and the second's.
TRUTHS = {"sensitivity": ((0.85, 0.85), (0.97, 0.92)), "auc": ((0.85, 0.85), (0.98, 0.96))}
CORRELATION = 0.7
# In every setting, by the number of sites.
LEAST_POWER = {5: 0, 10: 0.6, 20: 0.7}


def main(runs):
    table, tests, powers = Intervals("Sites", runs), Tests("Sites, paired tests", runs), defaultdict(list)
    for design in SITES:
        rng = generator("sites", design)
        studies = [design.draw(rng) for _ in range(runs)]
        for metric, measure in (("sensitivity", _sensitivities), ("auc", _aucs)):
            for truth, other in TRUTHS[metric]:
                singles, differences = zip(*(measure(truth, other, *study) for study in studies), strict=True)
                group, setting = f"{metric}, {group_of(design)}", f"{truth} and {other}, {design}"
                found = [limits(single) for single in singles]
                goal, least = _goal_in_log_odds(found, truth), LEAST_POWER[design.sites]
                behaviour = table.add(group, setting, metric, design.kinds, truth, goal, {"primary": found}, least)
                plain = np.mean(np.array(found)[:, 0] > near_goal(found, truth))
                powers[group].append((behaviour["primary"].power, plain))

                metric_difference, group = f"{metric}_difference", f"{metric} difference, {group_of(design)}"
                found = [limits(difference) for difference in differences]
                table.add(group, setting, metric_difference, design.kinds, truth - other, None, {"primary": found})
                tests.add(group, setting, truth == other, {"primary": [d.p_value for d in differences]})
    misses = table.report() + tests.report()
    header = ["Group", "Log odds: lowest", "Mean", "Own scale: lowest", "Mean"]
    rows = [
        [group, *(percent(summary(scale)) for scale in zip(*found, strict=True) for summary in (min, np.mean))]
        for group, found in powers.items()
    ]
    print_table("Sites, power by the scale of the three standard errors", header, rows)
    return misses


def _goal_in_log_odds(intervals, truth):
    """Three standard errors below the truth in log odds.

    On its own scale the goal for 97% of 100 cases is 92%, which Wilson's bound clears in only 42% of studies.
    """
    std_error = np.std([ends.value for ends in intervals]) / (truth * (1 - truth))
    return special.expit(special.logit(truth) - STANDARD_ERRORS * std_error)


def _sensitivities(truth, other, positive, z, design):
    first, second = z[0] > -special.ndtri(truth), correlated(z, CORRELATION) > -special.ndtri(other)
    return (
        proportion("sensitivity", first, positive, design, LEVEL, "")[0],
        paired_difference("sensitivity_difference", first, second, positive, design, LEVEL),
    )


def _aucs(truth, other, positive, z, design):
    both = scores("binormal", truth, z[0], positive), scores("binormal", other, correlated(z, CORRELATION), positive)
    paired = PairedAucs([Ranking(positive, score, design) for score in both])
    return paired.aucs[0].primary(LEVEL), paired.difference(0, 1).primary(LEVEL)


if __name__ == "__main__":
    command(main)
