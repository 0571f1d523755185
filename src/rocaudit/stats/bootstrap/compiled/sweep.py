"""Tracing the ROC curves of LANES replicates in one pass over the sorted rows."""

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.stats.bootstrap.compiled import kernel, lanes
from rocaudit.stats.bootstrap.compiled.lanes import LANES

# The rows of a block's output. Sensitivities at the grid's points follow, then twice the areas up to them.
POSITIVES, NEGATIVES, TWICE_AREA, WIDEST_GAP, ON_GRID = range(5)

_PREFETCH_ROWS = 32


@kernel
def sweep_roc(
    blocks: Ints,
    unit: Ints,
    weight: Floats,
    middles: Ints,
    ends: Ints,
    tied: Bools,
    totals: Floats,
    grid: Floats,
    out: Floats,
) -> None:
    """Fill `out[block]` from `blocks[block]`, the number of times that each lane drew each unit.

    Rows run from the highest score, in steps: positives up to the step's middle, then negatives up
    to its end. The curve rises and then runs, or in a tied step goes diagonally. `weight` is empty
    where rows have none. `grid` holds rising false-positive rates below 1, then infinity; unless
    that is all it holds, `totals[block]` must give each lane's positives and negatives.
    """
    points, last = len(grid) - 1, len(unit) - 1
    goal, stretch, reached = np.empty(LANES), np.empty((5, LANES)), np.empty(LANES, np.int64)
    for block in range(len(blocks)):
        drawn, found = blocks[block], out[block]
        m, n = lanes.load(totals, 2 * block), lanes.load(totals, 2 * block + 1)
        lanes.store(goal, 0, lanes.fill(grid[0]) * n)
        reached.fill(0)
        tp = fp = twice_area = gap = lanes.fill(0.0)
        row = 0
        for step in range(len(tied)):
            tp_before, fp_before = tp, fp
            while row < ends[step]:
                lanes.prefetch(drawn, unit[np.uint64(min(row + _PREFETCH_ROWS, last))])
                mass = lanes.cast(lanes.load(drawn, unit[np.uint64(row)]), np.float64)
                if len(weight):
                    mass = mass * lanes.fill(weight[np.uint64(row)])
                if row < middles[step]:
                    tp += mass
                else:
                    fp += mass
                row += 1
            base = tp_before if tied[step] else tp

            if points:
                gap = lanes.maximum(gap, lanes.maximum(base * n - fp_before * m, fp * m - tp * n))
                if lanes.bits(fp > lanes.load(goal, 0)):
                    lanes.store(stretch, 0, fp_before)
                    lanes.store(stretch, 1, fp)
                    lanes.store(stretch, 2, base)
                    lanes.store(stretch, 3, tp)
                    lanes.store(stretch, 4, twice_area)
                    for lane in range(LANES):
                        while stretch[1, lane] > goal[lane]:
                            left, low, point = stretch[0, lane], stretch[2, lane], reached[lane]
                            run = goal[lane] - left
                            height = low + run * (stretch[3, lane] - low) / (stretch[1, lane] - left)
                            found[ON_GRID + point, lane] = height
                            found[ON_GRID + points + point, lane] = stretch[4, lane] + run * (low + height)
                            reached[lane] = point + 1
                            goal[lane] = grid[point + 1] * totals[block, NEGATIVES, lane]
            twice_area += (fp - fp_before) * (base + tp)

        lanes.store(found, POSITIVES, tp)
        lanes.store(found, NEGATIVES, fp)
        lanes.store(found, TWICE_AREA, twice_area)
        lanes.store(found, WIDEST_GAP, gap)
