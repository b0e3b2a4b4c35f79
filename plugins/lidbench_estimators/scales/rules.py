"""Rules that read a formula at some noise scale for each row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from kneed import KneeLocator
from scipy.spatial.distance import cdist

from lidbench_estimators.arrays import FloatArray, IntArray, some_rows
from lidbench_estimators.estimate import Estimate

Formula = Callable[[FloatArray, FloatArray], FloatArray]
"""Takes rows and a scale for each, and gives each row's LID."""

Rule = Callable[[Formula, FloatArray], Estimate]

PILOTS = 24  # a dear formula is tried at all scales on this many probes
SHORTLIST = 4  # and at this many scales on the rest
TIMES = np.linspace(0.05, 0.5, 24)  # FLIPD's range; each time costs a Jacobian for every query
CLOSE = 0.1  # mismatches below this are about as good as none


@dataclass(frozen=True)
class Fixed:
    scale: float

    def __call__(self, formula: Formula, values: FloatArray) -> Estimate:
        scales = np.full(len(values), self.scale)
        return Estimate(formula(values, scales), scale=scales)


@dataclass(frozen=True, eq=False)
class Matched:
    """The scale at which the formula agrees best with the counts of tangent directions at nearby probes.

    Attributes:
        candidates: Scales or, for LIDL, rows that each hold the ends of a window.
        mismatch: For each probe, the formula at each of the `candidates`, less the probe's count.
        near: About this many probes choose a query's scale.
    """

    probes: FloatArray
    candidates: FloatArray
    mismatch: FloatArray
    near: int = 8

    @classmethod
    def tried(cls, formula: Formula, probes: FloatArray, counts: IntArray, scales: FloatArray) -> Self:
        """The rule for a dear formula, among the few scales that do best on some of the probes."""
        pilots = some_rows(len(probes), PILOTS)
        misses = np.abs(_curves(formula, probes[pilots], scales) - counts[pilots, None]) + CLOSE
        candidates = scales[serving_all(misses.min(axis=1, keepdims=True) / misses, SHORTLIST)]
        return cls(probes, candidates, _curves(formula, probes, candidates) - counts[:, None])

    def __call__(self, formula: Formula, values: FloatArray) -> Estimate:
        scales = self.choose(values)
        return Estimate(formula(values, scales), scale=scales)

    def choose(self, values: FloatArray) -> FloatArray:
        """The best candidate for each row."""
        ranks = cdist(values, self.probes).argsort(axis=1).argsort(axis=1)
        weights, mismatch = 1 / (ranks + self.near) ** 2, np.nan_to_num(self.mismatch, nan=1e9)
        cost = weights @ np.abs(mismatch) + np.abs(weights @ mismatch)
        return np.asarray(self.candidates[cost.argmin(axis=1)])


@dataclass(frozen=True, eq=False)
class Knee:
    """The scale at which a row's own falling curve lies furthest below its chord."""

    scales: FloatArray

    def __call__(self, formula: Formula, values: FloatArray) -> Estimate:
        curves = _curves(formula, values, self.scales)
        along = (self.scales - self.scales[0]) / np.ptp(self.scales)
        chord = curves[:, :1] + (curves[:, -1:] - curves[:, :1]) * along
        knees = (chord - curves).argmax(axis=1)
        lid = curves[np.arange(len(values)), knees]
        return Estimate(lid, scale=self.scales[knees], curve=curves, axis=self.scales)


@dataclass(frozen=True)
class FirstKnee:
    """FLIPD's published rule: Kneedle's first knee against diffusion time, and D where there is none.

    Time t has the noise of the variance-preserving process with β(t) = 0.1 + 20t.
    """

    ambient: int

    def __call__(self, formula: Formula, values: FloatArray) -> Estimate:
        scales = np.sqrt(np.expm1(0.1 * TIMES + 10 * TIMES**2))
        curves = _curves(formula, values, scales)
        lid, scale = np.full(len(values), float(self.ambient)), np.full(len(values), np.nan)
        for row in np.flatnonzero(np.ptp(curves, axis=1)):
            found = KneeLocator(TIMES, curves[row], curve="convex", direction="decreasing")
            if found.knee is not None:
                lid[row], scale[row] = found.knee_y, np.interp(found.knee, TIMES, scales)
        return Estimate(lid, scale=scale, curve=curves, axis=scales)


def serving_all(merit: FloatArray, how_many: int) -> IntArray:
    """The few scales that between them serve every probe, given each one's merit, up to 1, for each probe."""
    chosen: list[int] = []
    for _ in range(how_many):
        served = merit[:, chosen].max(axis=1, keepdims=True, initial=0)
        # Once every probe is served, the small second term prefers scales that serve many of them again.
        worth = (np.maximum(merit, served) + 0.01 * merit).sum(axis=0)
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
    return np.sort(chosen)


def _curves(formula: Formula, values: FloatArray, scales: FloatArray) -> FloatArray:
    return np.column_stack([formula(values, np.full(len(values), scale)) for scale in scales])
