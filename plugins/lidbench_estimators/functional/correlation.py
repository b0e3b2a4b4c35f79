"""The correlation sum C(r), the number of pairs within r, and its slope where it is a power law."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lidbench_estimators.arrays import FloatArray

BINS = 1 << 15  # a float32's leading 16 bits: 128 bins to an octave
FEWEST_PAIRS, LARGEST_SHARE = 10, 0.2  # the counts that a window may span
STEP, WINDOW_STEPS = np.log(10) / 4, 6  # a window spans 1.5 decades of the count
NOISE_COST = 0.3  # higher moves the window to larger counts, and further from the limit of small r
EDGE_COST = 0.03  # higher moves it away from the size of the whole set, where the slope falls off
SHARPNESS = 4  # higher listens to the one best window alone, whose slope is noisier


def correlation_sum(distances: Iterable[FloatArray]) -> tuple[FloatArray, FloatArray]:
    """Rising radii, and how many of the finite distances are below each."""
    counts = np.zeros(BINS, np.int64)
    for block in distances:
        counts += np.bincount(block.astype(np.float32).view(np.int32).ravel() >> 16, minlength=BINS)[:BINS]
    edges = (np.arange(1, BINS + 1, dtype=np.uint32) << 16).view(np.float32)
    filled = (counts > 0) & np.isfinite(edges)
    return edges[filled].astype(float), counts[filled].cumsum().astype(float)


def scaling_slope(radii: FloatArray, counts: FloatArray, pairs: float) -> float:
    """The slope of log C on log r where that is straightest, in the scaling region.

    Each window costs its departure from a line, its sampling noise, and its nearness to the size of the whole
    set, which has that many `pairs`. Their slopes are averaged with weights that fall steeply with the cost.
    It is NaN if there are too few pairs.
    """
    top = np.log(min(LARGEST_SHARE * pairs, counts.max(initial=1)))
    levels = np.arange(top, np.log(FEWEST_PAIRS), -STEP)[::-1]
    if len(levels) < 3:
        return np.nan
    size = min(WINDOW_STEPS + 1, len(levels))
    log_radii = sliding_window_view(np.interp(levels, np.log(counts), np.log(radii)), size)
    log_counts = sliding_window_view(levels, size)
    x, y = (each - each.mean(axis=1, keepdims=True) for each in (log_radii, log_counts))
    slopes = (x * y).sum(axis=1) / (x * x).sum(axis=1).clip(min=1e-300)
    bend = (y - slopes[:, None] * x).var(axis=1)
    noise = NOISE_COST**2 / np.exp(log_counts[:, 0])
    edge = EDGE_COST**2 * (np.exp(log_counts[:, -1]) / pairs) ** (2 / slopes.clip(min=1))
    weights = (bend + noise + edge) ** -SHARPNESS
    return float(weights @ slopes / weights.sum())
