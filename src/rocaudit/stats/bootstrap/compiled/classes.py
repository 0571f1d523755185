"""Tables over many classes, for LANES replicates at once.

`blocks[block]` holds the number of times that each lane drew each unit. `weight` is empty where rows have none.
"""

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.stats.bootstrap.compiled import kernel, lanes

_PREFETCH_ROWS = 32


@kernel
def total_cells(blocks: Ints, unit: Ints, weight: Floats, cell: Ints, out: Floats) -> None:
    """Add each row's drawn mass to `out[block, cell[row]]`."""
    for block in range(len(blocks)):
        drawn, totals = blocks[block], out[block]
        for row in range(len(unit)):
            mass = lanes.cast(lanes.load(drawn, unit[row]), np.float64)
            if len(weight):
                mass = mass * lanes.fill(weight[row])
            lanes.store(totals, cell[row], lanes.load(totals, cell[row]) + mass)


@kernel
def sweep_classes(blocks: Ints, unit: Ints, weight: Floats, truth: Ints, starts: Bools, own: int, out: Floats) -> None:
    """One class's ROC area against each other class, in one pass where binary sweeps would take one per pair.

    Rows run from the highest score for the class `own`; `starts` marks each new score, and one past the end.
    `out[block, k]` gets twice the mass of the pairs in which `own` outranks class k, with ties counted as
    one half, and `out[block, own]` the mass of `own`.
    """
    last = len(unit) - 1
    for block in range(len(blocks)):
        drawn, areas = blocks[block], out[block]
        above = through = lanes.fill(0.0)
        first = 0
        for row in range(len(unit)):
            lanes.prefetch(drawn, unit[np.uint64(min(row + _PREFETCH_ROWS, last))])
            if truth[row] == own:
                mass = lanes.cast(lanes.load(drawn, unit[row]), np.float64)
                through += mass * lanes.fill(weight[row]) if len(weight) else mass
            if starts[row + 1]:
                while first <= row:
                    at = np.uint64(first)
                    mass = lanes.cast(lanes.load(drawn, unit[at]), np.float64)
                    if len(weight):
                        mass = mass * lanes.fill(weight[at])
                    lanes.store(areas, truth[at], lanes.load(areas, truth[at]) + mass * (above + through))
                    first += 1
                above = through
        lanes.store(areas, own, through)
