"""The one resampler: it draws rows, counted rows or clusters, and hands blocks of draws to a statistic."""

import math
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from queue import SimpleQueue

import numpy as np
from numpy.typing import NDArray

from rocaudit.array_types import Bools, Floats, Ints
from rocaudit.stats.bootstrap.counted_draws import CountedDraws
from rocaudit.stats.design import Design
from rocaudit.stats.sorting import starts_of_runs
from rocaudit.stats.threads import available_cores

# Blocks of draws, shaped (blocks, units, lanes), to values shaped (blocks, values, lanes).
Statistic = Callable[[Ints], Floats]

# One binomial draw costs about as much as drawing and sweeping this many single rows.
_ROWS_PER_BINOMIAL = 64
_MOST_EXPANDED_ROWS = 16_000_000
_BATCH_BYTES = 1 << 21
_MEMORY_FOR_DRAWS = 700_000_000


@dataclass(frozen=True)
class Resampling:
    """`jobs` and `advance`, which is told each finished share of the work, change no number."""

    n_resamples: int
    seed: int
    jobs: int | None = None
    advance: Callable[[float], None] | None = None


@dataclass(frozen=True, eq=False)
class Units:
    """What the bootstrap draws. A statistic works on `rows` of the data; row k belongs to unit `of_row[k]`."""

    rows: Ints | None  # None is every row, in order
    of_row: Ints | None  # None is row k to unit k
    strata: tuple[int, ...]  # boundaries; each stratum is drawn from on its own
    sizes: Floats | None = None  # how many identical observations each unit stands for

    @classmethod
    def of(cls, design: Design, columns: Sequence[Floats | Ints | Bools], within: Bools | None = None) -> "Units":
        """Rows must be in `canonical_order` of the columns, which are all that the statistic reads.

        `within` draws within each class, and applies only without clusters.
        """
        if design.cluster is not None:
            present = np.bincount(design.cluster) > 0
            return cls(None, (np.cumsum(present, dtype=np.int32) - 1)[design.cluster], (0, int(present.sum())))

        total = design.observations()
        starts = starts_of_runs([*columns, *(c for c in (within, design.weight) if c is not None)])
        rows, sizes = None, None
        if total >= _ROWS_PER_BINOMIAL * np.count_nonzero(starts) or total > max(design.rows, _MOST_EXPANDED_ROWS):
            rows = np.flatnonzero(starts)
            sizes = np.add.reduceat(np.ones(design.rows) if design.count is None else design.count, rows)
        elif design.count is not None:
            rows = np.repeat(np.arange(design.rows), design.count.astype(np.int64))
        size = design.rows if rows is None else len(rows)
        if within is None:
            return cls(rows, None, (0, size), sizes)
        return cls(rows, None, (0, int(np.count_nonzero(within if rows is None else within[rows])), size), sizes)

    def weights(self, design: Design) -> Floats | None:
        """What one draw of its unit makes each of the statistic's rows weigh. None is 1."""
        if design.cluster is not None:
            return None if design.count is None and design.weight is None else design.mass
        return design.weight if design.weight is None or self.rows is None else design.weight[self.rows]


def resample(units: Units, statistic: Statistic, resampling: Resampling, stream: str) -> Floats:
    """A statistic's values in each replicate, shaped (values, n_resamples).

    Each block has its own key, from the seed and the stream's name, so neither threads nor batches
    change a number.
    """
    from rocaudit.stats.bootstrap.compiled.lanes import LANES

    blocks, size = math.ceil(resampling.n_resamples / LANES), units.strata[-1]
    sequence = np.random.SeedSequence([zlib.crc32(stream.encode()), resampling.seed])
    keys = sequence.generate_state(blocks * (len(units.strata) - 1), np.uint64).reshape(blocks, -1)
    dtype = np.dtype(np.uint8 if units.sizes is None else np.uint32 if units.sizes.sum() < 2**31 else np.uint64)
    block_bytes = size * LANES * dtype.itemsize
    batch = min(max(_BATCH_BYTES // block_bytes, 1), blocks)
    workers = min(resampling.jobs or available_cores(), math.ceil(blocks / batch))
    workers = max(min(workers, _MEMORY_FOR_DRAWS // block_bytes), 1)
    draws = [_drawer(units, start, stop) for start, stop in pairwise(units.strata)]
    buffers: SimpleQueue[Ints] = SimpleQueue()
    for _ in range(workers):
        buffers.put(np.empty((batch, size, LANES), dtype))

    def run(first: int) -> Floats:
        buffer = buffers.get()
        try:
            drawn = buffer[: blocks - first]
            for stratum, draw in enumerate(draws):
                draw(drawn, keys[first : first + batch, stratum].astype(np.uint64))
            return statistic(drawn)
        finally:
            buffers.put(buffer)

    found = []
    pool = ThreadPoolExecutor(workers)
    try:
        for values in pool.map(run, range(0, blocks, batch)):
            found.append(values)
            if resampling.advance:
                resampling.advance(len(values) / blocks)
    finally:
        pool.shutdown(cancel_futures=True)
    replicates = np.concatenate(found).transpose(1, 0, 2)
    return replicates.reshape(len(replicates), -1)[:, : resampling.n_resamples]


def _drawer(units: Units, start: int, stop: int) -> Callable[[Ints, NDArray[np.uint64]], None]:
    from rocaudit.stats.bootstrap.compiled.draw import draw_multinomial, poisson_tables

    if units.sizes is None:
        tables = poisson_tables(stop - start)
        return lambda blocks, keys: draw_multinomial(blocks, start, stop, keys, *tables)
    return CountedDraws(units.sizes[start:stop], start)
