"""Values for `qualify` of rocaudit's own two methods, by counting pairs and leaving cases out. It uses no rocaudit."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import stats

reads = pl.read_csv(Path(__file__).with_name("readers_crossed.csv")).filter(modality="aided").sort("reader", "case")
scores, truth = reads["score"].to_numpy().reshape(6, 80), reads["truth"].to_numpy()[:80] == 1


def aucs(kept):
    return (np.sign(scores[:, truth & kept, None] - scores[:, None, ~truth & kept]).mean((1, 2)) + 1) / 2


values = aucs(np.ones(80, bool))
covariance = 79 * np.cov([aucs(np.arange(80) != case) for case in range(80)], rowvar=False, ddof=0)
np.fill_diagonal(covariance, np.nan)

for end, tail in ((0, 0.025), (1, 0.975)):
    mean, side = values.mean(), values[(values > values.mean()) == end]
    b = 2 * ((side - mean) ** 2).sum() / 30
    variance = b * (stats.t.ppf(0.975, 5) / stats.norm.ppf(0.975)) ** 2 + max(np.nanmean(covariance), 0)
    h = np.sqrt((0.5 / truth.sum()) ** 2 + b / 4)
    centre = (mean + h * end) / (1 + h)
    spread = (variance + (h * (end - mean)) ** 2 / (1 + h)) / ((1 + h) * (1 + 2 * h))
    strength = centre * (1 - centre) / spread - 1
    print(f"{stats.beta.ppf(tail, centre * strength, (1 - centre) * strength):.8f}")

first, second = slice(3), slice(3, 6)
between = (values[first].var(ddof=1) + values[second].var(ddof=1)) / 3
shared = np.nanmean(covariance[first, first]) + np.nanmean(covariance[second, second])
variance = between + max(shared - 2 * covariance[first, second].mean(), 0)
t = (values[first].mean() - values[second].mean()) / np.sqrt(variance)
print(f"{2 * stats.t.sf(abs(t), 2 * (variance / between) ** 2):.8f}")
