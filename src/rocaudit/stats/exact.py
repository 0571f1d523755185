"""Tests of counts that keep their error rate where the counts are small."""

import math

import numpy as np
from scipy import special

from rocaudit.array_types import Floats

# Cochran's rule: with fewer expected in some cell, the chi-square distribution is a poor guide.
_FEW_EXPECTED = 5
# Beyond this variance the normal curve stands in for the hypergeometric distribution's many terms.
_LARGE_VARIANCE = 1e6


def fisher_p(hits: float, size: float, other_hits: float, other_size: float) -> float:
    """Fisher's one-sided exact test that the first share is the larger: the hypergeometric upper tail."""
    total, drawn = size + other_size, hits + other_hits
    if hits <= max(drawn - other_size, 0):
        return 1.0
    mean = drawn * size / total
    variance = mean * (1 - drawn / total) * other_size / (total - 1)
    if variance > _LARGE_VARIANCE:
        return float(special.ndtr((mean - hits + 0.5) / math.sqrt(variance)))
    # Counts farther from the mean than this have chances that a float cannot hold.
    reach = 40 * math.sqrt(variance) + 200
    counts = np.arange(max(drawn - other_size, 0, math.floor(mean - reach)), min(drawn, size, mean + reach) + 1)
    below = counts[:-1]
    ratios = (size - below) * (drawn - below) / ((below + 1) * (other_size - drawn + below + 1))
    logarithms = np.append(0, np.cumsum(np.log(ratios)))
    chances = np.exp(logarithms - logarithms.max())
    return float(chances[counts >= hits].sum() / chances.sum())


def is_sparse(hits: Floats, sizes: Floats) -> bool:
    """Whether some level expects too few hits, or too few misses, for Pearson's test of equal shares."""
    pooled = hits.sum() / sizes.sum()
    return bool(sizes.min() * min(pooled, 1 - pooled) < _FEW_EXPECTED)


def sparse_table_p(hits: Floats, sizes: Floats) -> float:
    """A test of equal shares for levels of any size.

    Each level is set against all the others by Fisher's exact test, in both directions, and the levels that are large
    enough are set against each other by Pearson's, which sees a difference that is spread over many. The smallest
    p-value is multiplied as Bonferroni's rule asks. Counts that are not whole, as effective ones, are rounded.
    """
    sizes = np.maximum(sizes.round(), 1)
    hits = np.minimum(hits.round(), sizes)
    all_hits, total = hits.sum(), sizes.sum()
    tails = [
        min(fisher_p(hit, size, all_hits - hit, total - size), fisher_p(all_hits - hit, total - size, hit, size))
        for hit, size in zip(hits, sizes, strict=True)
    ]
    # With two levels, both comparisons are the same one.
    one_by_one = 2 * min(tails) * (len(tails) if len(tails) > 2 else 1)
    large = sizes * min(all_hits, total - all_hits) / total >= _FEW_EXPECTED
    if large.sum() < 3:
        return min(one_by_one, 1.0)
    return min(2 * one_by_one, 2 * _pearson_p(hits[large], sizes[large]), 1.0)


def equal_shares_p(hits: Floats, sizes: Floats) -> float:
    """Pearson's chi-square test that two or more levels have the same share of hits, unless the table is sparse."""
    return sparse_table_p(hits, sizes) if is_sparse(hits, sizes) else _pearson_p(hits, sizes)


def _pearson_p(hits: Floats, sizes: Floats) -> float:
    pooled = hits.sum() / sizes.sum()
    if pooled in (0, 1):
        return 1.0
    statistic = ((hits - sizes * pooled) ** 2 / (sizes * pooled * (1 - pooled))).sum()
    return float(special.chdtrc(len(sizes) - 1, statistic))
