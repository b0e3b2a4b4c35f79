"""The random family: sample a manifold, record it as an instrument would, and keep it if resolved."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from lidbench_estimators.arrays import FloatArray, squared_norms
from lidbench_estimators.unbend.training import gapless, lifelike, manifolds
from lidbench_estimators.unbend.training.parts import Manifold, Source, between, count, pick, widths

MANIFOLDS: dict[str, Callable[[Generator, Source], Manifold]] = {
    "simple": manifolds.simple,
    "linear": manifolds.linear,
    "network": manifolds.network,
    "warped": manifolds.warped,
    "high": manifolds.high,
    "sparse": manifolds.sparse,
    "deep": lifelike.deep,
    "field": lifelike.field,
    "product": manifolds.product,
    "graded": manifolds.graded,
    "driven": lifelike.driven,
    "limbs": lifelike.limbs,
    "wound": manifolds.wound,
    "matrices": manifolds.matrices,
    "mechanism": lifelike.mechanism,
    "cornered": manifolds.cornered,
    "tuned": lifelike.tuned,
    "picture": lifelike.picture,
    "signal": lifelike.signal,
}
GAPLESS = {
    "fractal": gapless.fractal,
    "lattice": gapless.lattice,
    "fading": gapless.fading,
    "scribbles": gapless.scribbles,
}
# The sets of each kind in a batch.
SHARES = {
    "simple": 10,
    "network": 17,
    "warped": 4,
    "high": 3,
    "sparse": 10,
    "wound": 7,
    "matrices": 5,
    "mechanism": 6,
    "cornered": 4,
    "tuned": 5,
    "picture": 4,
    "signal": 4,
    "deep": 4,
    "field": 4,
    "limbs": 4,
    "graded": 6,
    "driven": 3,
    "linear": 2,
    "product": 3,
    "fractal": 5,
    "lattice": 2,
    "fading": 4,
    "scribbles": 1,
}

CHECKED_POINTS, STEP = 8, 1e-6  # where, and by what finite difference, the tangent space is found
THINNEST = 1 / 300  # a resolved direction's width, relative to the widest
LOUDEST = 0.4  # noise, relative to the thinnest direction


@dataclass(frozen=True, eq=False)
class Drawn:
    """Distinct points, and their dimension, which is 0 if they have no whole one."""

    points: FloatArray
    dim: int


def draw(kind: str, random: Generator, most_rows: int = 10_000) -> Drawn:
    """One set of that kind."""
    while True:
        rows = count(random, 25, 600) if random.random() < 0.18 else count(random, 800, 7000)
        rows = min(rows, most_rows, 3000 if kind in ("picture", "scribbles") else rows)
        if kind in GAPLESS:
            rows = max(rows, 400)
            points, dim = GAPLESS[kind](random, rows), 0
            points = np.pad(points, [(0, 0), (0, pick(random, [0, 0, 0, 0, 5]) * (kind != "fading"))])
        elif found := _manifold(kind, random, rows):
            points, dim = found
        else:
            continue
        distinct = np.unique((points @ random.normal(size=points.shape[1])).round(10), return_index=True)[1]
        if len(distinct) > 0.7 * rows:
            return Drawn(points[np.sort(distinct)], dim)


def _manifold(kind: str, random: Generator, rows: int) -> Manifold | None:
    def source(columns: int) -> FloatArray:
        # After the sample come small steps from its first points, which give the Jacobian there.
        sample = _gaussians(random, rows, columns)
        stepped = sample[:CHECKED_POINTS, None] + STEP * np.eye(columns)
        return np.vstack([sample, stepped.reshape(-1, columns)])

    points, dim = MANIFOLDS[kind](random, source)
    positive = kind in ("tuned", "picture", "signal")
    if not positive and random.random() < 0.15:  # columns in other units, or standardised
        points = points * pick(random, [widths(random, points.shape[1], 1), 1 / (points.std(axis=0) + 1e-6)])
    points = points / (points.std(axis=0).max() + 1e-300)
    clean, steps = points[:rows], points[rows:].reshape(CHECKED_POINTS, -1, points.shape[1])
    if rows < 6 * dim + 12 or points.shape[1] < dim:
        return None
    jacobians = (steps - clean[:CHECKED_POINTS, None]) / STEP
    squares, mixes = np.linalg.eigh(jacobians @ jacobians.mT)
    extents = np.sqrt(squares[:, -dim:].clip(min=1e-30))
    tangents = mixes[..., -dim:].mT @ jacobians / extents[..., None]
    thinnest = float(np.median(extents[:, 0]))
    if not thinnest > THINNEST * np.median(extents[:, -1]):
        return None
    thinnest = min(thinnest, float(np.sqrt(clean.var(axis=0).sum() / dim)))
    measured, noise = _measure(random, kind, clean, thinnest, positive)
    if noise > LOUDEST * thinnest or not _follows_tangents(clean, tangents, noise):
        return None
    return _mingle(random, measured), dim


def _gaussians(random: Generator, rows: int, columns: int) -> FloatArray:
    """Independent draws or, now and then in few dimensions, a grid or an evenly spread sequence."""
    if columns > 5 or random.random() > 0.15:
        return random.normal(size=(rows, columns))
    if random.random() < 0.35:
        return np.asarray(
            ndtri((np.arange(1, rows + 1)[:, None] * random.random(columns) % 1).clip(1e-4, 1 - 1e-4))
        )
    sides = np.exp(random.normal(size=columns) * pick(random, [0, 0.5]))
    sides = np.ceil(sides * (rows / sides.prod()) ** (1 / columns)).astype(int).clip(min=4)
    cells = np.unravel_index(random.permutation(sides.prod())[:rows], tuple(sides))
    return np.asarray(ndtri((np.column_stack(cells) + 0.5) / sides))


def _follows_tangents(points: FloatArray, tangents: FloatArray, noise: float) -> bool:
    """Whether the chords to the nearest points beyond the noise lie mostly in the tangent space.

    If not, the sample jumps between sheets, and another dimension would be the better reading of it.
    """
    shares, norms = [], squared_norms(points)
    for point, tangent in zip(points, tangents, strict=False):
        squares = norms - 2 * points @ point + point @ point
        chords = points[np.where(squares > (6 * noise) ** 2 + 1e-9, squares, np.inf).argsort()[:8]] - point
        shares.append(np.mean(squared_norms(chords @ tangent.T) / (squared_norms(chords) + 1e-300)))
    return bool(np.mean(shares) > 0.5 + 0.4 / tangents.shape[1])


def _measure(
    random: Generator, kind: str, clean: FloatArray, thinnest: float, positive: bool
) -> tuple[FloatArray, float]:
    """The points as recorded, and the deviation of the error: counts, 8 bits, noise, or few digits."""
    if positive and random.random() < (0.7 if kind == "tuned" else 0.2):
        noise, level = thinnest * between(random, 0.03, LOUDEST), np.quantile(clean.mean(axis=0), 0.9)
        counts = random.poisson(clean * min(level / noise**2, 1e6)).astype(float)
        if kind == "tuned":
            counts = pick(random, [counts, counts, np.sqrt(counts), np.log1p(counts)])
        return counts, noise
    width, noise = clean.shape[1], 0.0
    extra = 0 if positive or random.random() < 0.5 else count(random, 1, pick(random, [width + 8, 200]))
    points = np.pad(clean, [(0, 0), (0, extra)])
    if random.random() < 0.35 and (extra or random.random() < 0.8):
        noise = thinnest * between(random, pick(random, [1e-4, 0.01, 0.03]), LOUDEST)
        uneven = np.exp(pick(random, [0, 0, 0, 0.3]) * random.normal(size=points.shape[1]))
        points = points + noise * uneven / uneven.max() * random.standard_normal(points.shape, np.float32)
    if random.random() < (0.75 if kind == "picture" else 0.08):
        step = float(np.ptp(clean)) / (255 if kind == "picture" else between(random, 255, 1e5))
        points = np.rint(points.clip(min=0 if positive else -np.inf) / step) * step
        noise = max(noise, step / 12**0.5)
    return points, noise


def _mingle(random: Generator, points: FloatArray) -> FloatArray:
    """Now and then, add a few strays or cut a piece off, as happens where regions meet."""
    chance = random.random()
    if chance < 0.08:
        strays = points[: count(random, 1, len(points) / 25)]
        spread = np.sqrt(points.var(axis=0).mean()) * between(random, 0.03, 1.5)
        return np.vstack([points[len(strays) :], strays + spread * random.normal(size=strays.shape)])
    if chance < 0.12 and len(points) > 400:
        heights = points @ random.normal(size=points.shape[1])
        return np.asarray(points[heights > np.quantile(heights, random.uniform(0.05, 0.28))])
    return points
