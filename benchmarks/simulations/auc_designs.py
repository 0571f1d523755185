"""Coverage of the AUC's intervals with clusters or weights."""

from itertools import product

from auc_intervals import simulate
from designs import CLUSTERED, COPIES, WEIGHTED, group_of, power_shortfall
from tally import RUNS, Intervals, command

MODELS = (("binormal", 0.75), ("binormal", 0.9), ("binormal", 0.97), ("mixture", 0.9))


def main(runs=RUNS):
    table = Intervals("AUC, clusters and weights", runs)
    for design, (family, auc) in product((*CLUSTERED, *COPIES, *WEIGHTED), MODELS):
        simulate(table, group_of(design), family, auc, design)
    return table.report() + power_shortfall(table, "auc")


if __name__ == "__main__":
    command(main)
