"""The areas under the ROC curves of LANES replicates, in one pass over the sorted rows."""

import numpy as np

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.stats.bootstrap.compiled import kernel, lanes

# The rows of a block's output.
POSITIVES, NEGATIVES, TWICE_AREA = range(3)

_PREFETCH_ROWS = 32


@kernel
def sweep_roc(blocks: Ints, unit: Ints, weight: Floats, middles: Ints, ends: Ints, tied: Bools, out: Floats) -> None:
    """Fill `out[block]` from `blocks[block]`, the number of times that each lane drew each unit.

    Rows run from the highest score, in steps: positives up to the step's middle, then negatives up
    to its end. The curve rises and then runs, or in a tied step goes diagonally. `weight` is empty
    where rows have none.
    """
    last = len(unit) - 1
    for block in range(len(blocks)):
        drawn, found = blocks[block], out[block]
        tp = fp = twice_area = lanes.fill(0.0)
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
            twice_area += (fp - fp_before) * (base + tp)

        lanes.store(found, POSITIVES, tp)
        lanes.store(found, NEGATIVES, fp)
        lanes.store(found, TWICE_AREA, twice_area)
