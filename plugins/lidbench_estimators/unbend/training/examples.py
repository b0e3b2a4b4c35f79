"""What each network is taught."""

import numpy as np

from lidbench_estimators.arrays import FloatArray, IntArray
from lidbench_estimators.spaces import prepare
from lidbench_estimators.unbend import glance
from lidbench_estimators.unbend.evidence import Evidence
from lidbench_estimators.unbend.features import features, readings
from lidbench_estimators.unbend.training.fit import Example

ALWAYS, SAMPLED = 12, 12  # the lowest candidates, and how many stand in for those that are not near the truth
READS_HALF = 45  # neighbours read low in high dimensions, and about half of the truth where they read this
FADING_AXES, FADING_RATIO = 25, 10  # this many axes, whose variances fall this far, leave no gap
FILLED = 0.88  # of its axes, by the growth of a fractal that passes for a solid
GLANCES = 150  # on each set


def is_resolved(evidence: Evidence, dim: int) -> bool:
    """A fractal whose sample all but fills its few axes cannot be told from a solid, and is left out."""
    return bool(dim or _reading(evidence) < FILLED * evidence.rank)


def _reading(evidence: Evidence) -> float:
    return float(readings(evidence)[0, 1:4].mean())


def for_scorer(evidence: Evidence, dim: int, random: np.random.Generator) -> Example:
    """With no whole dimension, the target is spread around the one at which neighbourhoods grow."""
    dims = np.arange(1, evidence.rank + 1)
    target = np.zeros((len(dims), 2))
    # Many ever thinner directions that fill every axis have no gap, however they were made.
    if dim == evidence.width >= FADING_AXES and np.ptp(evidence.whole[: -dim // 8]) > np.log(FADING_RATIO):
        dim = 0
    reading = _reading(evidence)
    centre = min(dim or reading * (1 + reading / READS_HALF), evidence.rank)
    if dim:
        target[int(centre) - 1, 0] = 1
    else:
        log_spread = 0.1 + 0.3 / centre + 0.12 * np.log(centre)
        target[:, 1] = np.exp(-0.5 * (np.log(dims / centre) / log_spread) ** 2) / dims
    gaps = -np.diff(evidence.whole, append=-np.inf) * dims**0.5
    kept = (dims <= ALWAYS) | (abs(dims - centre) <= 3) | (dims >= evidence.rank - 1)
    kept[np.argsort(-gaps)[:4]] = True
    others = np.flatnonzero(~kept)
    chances = (SAMPLED / others / np.sum(1 / others)).clip(max=1) if len(others) else np.empty(0)
    offset = np.zeros(len(dims))
    offset[others] = -np.log(chances)
    kept[others] = random.random(len(others)) < chances
    target = target[kept] * np.exp(offset[kept, None])
    return Example(features(evidence)[kept].astype(np.float16), target / target.sum(), offset[kept])


def for_glance(values: FloatArray, dims: IntArray, random: np.random.Generator) -> list[Example]:
    """Points of a set, with more than their share from its small parts."""
    points = prepare(values)
    if len(points) <= glance.NEIGHBOURS:
        return []
    near = points.neighbours(points.everywhere, glance.NEIGHBOURS)
    dims = dims[points.first_rows]
    chances = np.bincount(dims)[dims] ** -0.5
    rows = random.choice(len(dims), min(GLANCES, len(dims)), replace=False, p=chances / chances.sum())
    targets = np.eye(len(glance.BANDS))[np.digitize(dims[rows], glance.BANDS) - 1]
    found = glance.features(near[rows], near.distances[:, -1]).astype(np.float16)
    return [Example(row[None], target[None], np.zeros(1)) for row, target in zip(found, targets, strict=True)]
