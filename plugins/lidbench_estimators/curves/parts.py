"""Tell parts of different dimension apart by distances alone."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from lidbench_estimators.arrays import IntArray
from lidbench_estimators.functional.distances import log_growth
from lidbench_estimators.spaces import Neighbours

NEAR = 16  # neighbours that are read, and then averaged over: more would blur small parts
ROUNDS = 2  # of averaging, which leave about 10% of noise
BIN, BLUR = 0.02, 4  # the histogram of log dimensions: a bin's width, and the smoothing in bins
DIP = 0.4  # between two parts, the histogram falls below this share of the lower peak
SMALLEST_SHARE, FEWEST_ROWS = 0.05, 60  # of a part; fewer rows are a handful of neighbourhoods


def parts(neighbours: Neighbours) -> list[tuple[float, float]]:
    """The dimension and share of each part, given the neighbours of every row in order."""
    distances, near = neighbours.distances[:, :NEAR], neighbours.indices[:, :NEAR]
    inverse = log_growth(distances).clip(min=1e-6)
    smooth = -np.log(inverse)
    for _ in range(ROUNDS):
        smooth = smooth[near].mean(axis=1)
    bins = ((smooth - smooth.min()) / BIN).astype(np.intp)
    part = np.searchsorted(_dips(bins), bins)
    return [(float(1 / inverse[part == p].mean()), float(np.mean(part == p))) for p in np.unique(part)]


def _dips(bins: IntArray) -> list[int]:
    """The bins at which the histogram splits, with a peak and enough rows on either side."""
    counts = np.bincount(bins)
    height = gaussian_filter1d(counts.astype(float), BLUR, mode="constant")
    fewest = max(SMALLEST_SHARE * len(bins), FEWEST_ROWS)
    dips = [0]
    for here in np.flatnonzero((height[1:-1] <= height[:-2]) & (height[1:-1] < height[2:])) + 1:
        sides = slice(dips[-1], here), slice(here, None)
        if all(counts[s].sum() >= fewest and height[here] < DIP * height[s].max() for s in sides):
            dips.append(int(here))
    return dips[1:]
