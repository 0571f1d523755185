"""Drawing the ordinary bootstrap, LANES replicates at a time."""

import math

import numpy as np
from numpy.typing import NDArray

from rocaudit.array_types import Floats, Ints
from rocaudit.stats.bootstrap.compiled import kernel, lanes
from rocaudit.stats.bootstrap.compiled.lanes import LANES
from rocaudit.stats.bootstrap.counted_draws import SHORTFALL

# Counts up to this come from 16 random bits; larger ones only from the correction.
_QUICK_COUNTS = 6

_CHUNK = 128
_STEP = np.uint64(0x9E3779B97F4A7C15)


def poisson_tables(size: int) -> tuple[NDArray[np.uint16], float, Floats]:
    """A Poisson law as a mixture: mostly one that 16 bits give exactly, and rarely its correction.

    Returns the cuts above which 16 bits count one more, the correction's share, and its CDF.
    """
    mean = max(1 - SHORTFALL / math.sqrt(max(size, 1)), 0.0)
    exact = math.exp(-mean) * np.cumprod(np.append(1.0, mean / np.arange(1, 24)))
    slots = np.floor(exact * 65536)
    slots[_QUICK_COUNTS + 1 :] = 0
    slots[0] += 65536 - slots.sum()
    share = 1 - exact[0] * 65536 / slots[0]
    correction = np.cumsum((exact - (1 - share) * slots / 65536).clip(0))
    cuts = (np.cumsum(slots[:_QUICK_COUNTS]) - 1).astype(np.uint16)
    return cuts, float(share), correction / correction[-1] if share > 0 else np.ones(1)


@kernel
def _bits(state: np.uint64) -> np.uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def _uniform(state: np.uint64) -> float:
    return float(np.int64(_bits(state) >> np.uint64(11)) * 2.0**-53)


@kernel
def draw_multinomial(
    blocks: Ints,
    start: int,
    stop: int,
    keys: NDArray[np.uint64],
    cuts: NDArray[np.uint16],
    correction_share: float,
    correction_cdf: Floats,
) -> None:
    """Count how often each unit from `start` to `stop` is hit by as many draws as there are units.

    Independent Poisson counts are multinomial given their total, and stay so when single uniform
    draws bring that total up to size. So Poisson counts with a mean just below 1 do nearly all the
    work, in order and without cache misses, and the result is exactly the ordinary bootstrap.
    """
    size = stop - start
    words = np.empty(_CHUNK * LANES // 4, np.uint64)
    uniforms = words.view(np.uint16)
    totals = np.empty(LANES, np.uint32)
    for block in range(len(keys)):
        state, drawn = keys[block], blocks[block, start:stop]
        total = lanes.fill(np.uint32(0))
        for first in range(0, size, _CHUNK):
            units = min(_CHUNK, size - first)
            for word in range(units * LANES // 4):
                state += _STEP
                words[word] = _bits(state)
            subtotal = lanes.fill(np.uint16(0))
            for unit in range(units):
                uniform, count = lanes.load(uniforms, unit), lanes.fill(np.uint16(0))
                for cut in range(_QUICK_COUNTS):
                    count += lanes.cast(uniform > lanes.fill(cuts[cut]), np.uint16)
                lanes.store(drawn, first + unit, lanes.cast(count, np.uint8))
                subtotal += count
            total += lanes.cast(subtotal, np.uint32)
        lanes.store(totals, 0, total)

        # Sixteen bits only come near the Poisson law; redrawing a random few cells makes it exact.
        cell = -1.0
        while correction_share > 0:
            state += _STEP
            cell += 1 + np.floor(np.log1p(-_uniform(state)) / np.log1p(-correction_share))
            if cell >= size * LANES:
                break
            state += _STEP
            unit, lane, redrawn = int(cell) // LANES, int(cell) % LANES, 0
            while _uniform(state) >= correction_cdf[redrawn]:
                redrawn += 1
            totals[lane] += redrawn - drawn[unit, lane]
            drawn[unit, lane] = redrawn

        for lane in range(LANES):
            if totals[lane] > size:
                totals[lane] = 0
                for unit in range(size):
                    drawn[unit, lane] = 0
            for _ in range(size - totals[lane]):
                state += _STEP
                drawn[int(_uniform(state) * size), lane] += 1


@kernel
def draw_counted(
    drawn: Ints, total: int, state: np.uint64, law_of_unit: Ints, cdf: Floats, guide: Ints, edges: Ints, lowest: Ints
) -> Ints:
    """Draw each unit's count from its law, then complete each lane's total by single draws from the last law.

    A unit whose law is -1 holds its count already. Returns the totals before completion.
    """
    totals = np.zeros(LANES, np.int64)
    for unit in range(len(law_of_unit)):
        law = law_of_unit[unit]
        if law >= 0:
            first, length = edges[law], edges[law + 1] - edges[law]
            for lane in range(LANES):
                state += _STEP
                drawn[unit, lane] = lowest[law] + _inverse(_uniform(state), cdf, guide, first, length)
        for lane in range(LANES):
            totals[lane] += drawn[unit, lane]
    for lane in range(LANES):
        for _ in range(total - totals[lane]):
            state += _STEP
            drawn[_inverse(_uniform(state), cdf, guide, edges[-2], len(law_of_unit)), lane] += 1
    return totals


@kernel
def _inverse(uniform: float, cdf: Floats, guide: Ints, first: int, length: int) -> int:
    place = guide[np.uint64(first + int(uniform * length))]
    # Most searches end within a step, which is quicker taken without a branch.
    place += cdf[np.uint64(place)] <= uniform
    while cdf[np.uint64(place)] <= uniform:
        place += 1
    return int(place - first)
