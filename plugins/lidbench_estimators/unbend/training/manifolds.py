"""Kinds of random manifolds from geometry and random layers. Each returns its points and its dimension."""

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from lidbench_estimators.unbend.training.parts import (
    Manifold,
    Source,
    between,
    count,
    frame,
    layer,
    marginals,
    maybe_bent,
    pick,
    standard,
    stretched,
    unit,
    widths,
)


def simple(random: Generator, source: Source) -> Manifold:
    """A latent with no bend but its own."""
    dim = count(random, 1.5, 100)
    return stretched(random, source, dim), dim


def linear(random: Generator, source: Source) -> Manifold:
    """A flat set under a random linear map, of any dimension."""
    dim = count(random, 5, 700)
    width = count(random, 1.1 * dim + 1, min(6 * dim, 900))
    return marginals(random, source(dim)) @ random.normal(size=(dim, width)), dim


def network(random: Generator, source: Source) -> Manifold:
    """The features of one to four random layers, which may be normalised."""
    dim = count(random, 1.5, pick(random, [12, 30, 60]))
    points, depth = stretched(random, source, dim), pick(random, [1, 1, 1, 2, 2, 3, 3, 4])
    width = min(count(random, dim / 2 + 1, pick(random, [4 * dim, 10 * dim, 400])), 400)
    for _ in range(depth):
        points = layer(random, points, width, between(random, 0.4, 2.4) / depth**0.25)
    if random.random() < 0.12 and points.shape[1] > dim + 2:
        points = unit(points + random.normal(size=points.shape[1]))
    if random.random() < 0.03:
        points = layer(random, points, count(random, 500, 1500), between(random, 0.3, 1))
    return points, dim


def warped(random: Generator, source: Source) -> Manifold:
    """A latent in a space that is bent again and again, a little each time."""
    dim = count(random, 1.5, 70)
    points = standard(stretched(random, source, dim, 0.25))
    width = points.shape[1] + count(random, 1, pick(random, [dim + 5, 100]))
    points, strength = points @ frame(random, points.shape[1], width), random.uniform(0.15, 0.7)
    for _ in range(random.integers(1, 6)):
        turned = points @ frame(random, width, width) + random.normal(size=width)
        speed = between(random, 0.6, 2)
        points = turned + strength / speed * pick(random, [np.sin, np.tanh, np.cos])(speed * turned)
    return points, dim


def high(random: Generator, source: Source) -> Manifold:
    """A manifold of very high dimension, flat or bent once."""
    dim = count(random, 40, 400)
    points = stretched(random, source, dim, 0.15)
    if random.random() < 0.75:
        points = layer(random, points, count(random, dim / 3, min(4 * dim, 600)), between(random, 0.4, 2))
    return points, dim


def sparse(random: Generator, source: Source) -> Manifold:
    """Strong bends, each of which involves one or two latent coordinates."""
    dim = count(random, 2, 32)
    gaussians = source(dim)
    cube = ndtr(gaussians) if random.random() < 0.65 else ndtr(marginals(random, gaussians))
    cube = cube ** pick(random, [1, 1, 1, between(random, 0.1, 4)])
    top, blocks = between(random, 1.5, 9), []
    for _ in range(pick(random, [1, 1, 1, 2, 3])):
        angle = top * random.uniform(0.7, 1) * cube + random.uniform(0, 7, pick(random, [1, dim]))
        partner = cube[:, random.permutation(dim)] if random.random() < 0.75 else cube
        radius = partner ** pick(random, [1, 1, 2]) + pick(random, [0, 0.5]) * random.random()
        options = [
            [radius * np.cos(angle), radius * np.sin(angle)],
            [radius * np.cos(angle), radius * np.sin(angle)],
            [cube, radius * np.sin(angle)],
            [cube + np.sin(angle) * partner / top, np.tanh(2 * partner * cube)],
            [cube, (cube - partner) ** 2 + cube ** random.uniform(1.5, 4)],
            [radius * np.cos(np.cos(angle)), cube * np.sin(np.sin(angle + 1))],
        ]
        first, second = pick(random, options)
        blocks += [first, second[:, : pick(random, [dim, dim, count(random, 1, dim)])]]
    points = np.hstack(blocks)
    return maybe_bent(random, points * widths(random, points.shape[1], 0.15), 0.15), dim


def product(random: Generator, source: Source) -> Manifold:
    """Independent small systems side by side, each of which is strongly bent."""
    each, copies = count(random, 1, 3), count(random, 2, 12)
    cubes, top = np.split(ndtr(source(each * copies)), copies, axis=1), between(random, 2.5, 9)
    width, blocks = each + count(random, 1, 2 * each), []
    for cube in cubes:
        angles = top * cube @ unit(random.normal(size=(width, each))).T + random.uniform(0, 7, width)
        blocks.append(np.sin(angles) * (cube[:, random.integers(each, size=width)] + random.random() ** 2))
    return maybe_bent(random, np.hstack(blocks), 0.15), each * copies


def graded(random: Generator, source: Source) -> Manifold:
    """Directions in steps of width, the last of which are thinner than the bends of the first."""
    steps, each = count(random, 2, 6), count(random, 1, 6)
    dim = steps * each
    levels = between(random, 12, 200) ** -np.r_[0, np.sort(random.random(steps - 2)), 1]
    points = marginals(random, source(dim)) * np.tile(levels, each)
    parts = np.split(points, pick(random, [1, each]), axis=1)  # as one system, or as several alike
    width = count(random, 2, 10) * parts[0].shape[1]
    gain, depth = between(random, 0.2, 1), count(random, 1, 2)
    for _ in range(depth):
        parts = [layer(random, part, width, gain) for part in parts]
    return np.hstack(parts), dim


def wound(random: Generator, source: Source) -> Manifold:
    """Coils, rolls, screws, tubes and curves of many harmonics, times a few plain directions."""
    dim = pick(random, [1, 1, 2, 2, 2, 2, 3, 3, 4, 6])
    cube = ndtr(source(dim)) ** pick(random, [1, 1, between(random, 0.5, 2)])
    along, across = cube[:, :1], cube[:, 1:] * between(random, 0.2, 4)
    angle = 2 * np.pi * between(random, 0.6, 10) * along
    other = cube[:, 1:2] if dim > 1 else along
    ring = np.hstack([np.cos(angle), np.sin(angle)])
    once, around = (np.hstack([np.cos(2 * np.pi * t), np.sin(2 * np.pi * t)]) for t in (along, other))
    tube, rest = random.uniform(0.1, 0.7), across[:, 1:]
    harmonics = np.arange(1, count(random, 3, 40))
    waves = np.cos(2 * np.pi * along * harmonics + random.uniform(0, 7, len(harmonics)))
    taper = np.exp(-random.uniform(0, 4) * along)
    options = [
        [ring, along * between(random, 0.2, 10), across],
        [ring * (along + random.uniform(0.05, 1)), across],
        [ring * (other + pick(random, [0, 0.3])), along * between(random, 0.3, 6), rest],
        [once * (1 + tube * ring[:, :1]), tube * ring[:, 1:], across],
        [waves * harmonics ** -random.uniform(0, 1.5), across],
        [np.sin(angle) * between(random, 0.05, 0.5), along, across],
    ]
    if dim > 1:
        twist = random.integers(1, 8) * np.pi * along
        options += [
            [once * (1 + tube * around[:, :1]), tube * around[:, 1:], rest],
            [around * taper, along * between(random, 0.5, 6), rest],
            [
                once * (1 + tube * (2 * other - 1) * np.cos(twist)),
                tube * (2 * other - 1) * np.sin(twist),
                rest,
            ],
        ]
    return maybe_bent(random, np.hstack(pick(random, options)), 0.25), dim


def matrices(random: Generator, source: Source) -> Manifold:
    """Algebraic sets: matrices of low rank, Gram matrices, orthonormal frames and their spans."""
    rows = count(random, 3, 10)
    rank, kind = count(random, 1, min(rows - 1, 4)), random.integers(4)
    if kind == 0:
        columns = count(random, rank + 1, 12)
        factors = marginals(random, source(rank * (rows + columns))).reshape(-1, rows + columns, rank)
        factors = factors + pick(random, [0, 0, 2]) * random.normal(size=factors.shape[1:])
        found, dim = factors[:, :rows] @ factors[:, rows:].mT, rank * (rows + columns - rank)
    else:
        factors = source(rows * rank).reshape(-1, rows, rank)
        factors = factors + pick(random, [0, 0.5, 2]) * random.normal(size=(rows, rank))
        frames, triangles = np.linalg.qr(factors)
        frames = frames * np.sign(triangles.diagonal(axis1=1, axis2=2))[:, None]
        found, dim = [
            (factors @ factors.mT, rows * rank - rank * (rank - 1) // 2),
            (frames @ random.normal(size=(rank, rank + 2)), rows * rank - rank * (rank + 1) // 2),
            (frames @ frames.mT * np.exp(0.2 * random.normal(size=(rows, rows))), rank * (rows - rank)),
        ][kind - 1]
    return maybe_bent(random, found.reshape(len(found), -1), 0.15), dim


def cornered(random: Generator, source: Source) -> Manifold:
    """Surfaces of polytopes and rounded boxes, folded sheets, and pieces of one dimension that cross."""
    dim, kind = count(random, 1.5, 40), random.integers(4)
    gaussians = source(dim + 2)
    solid = pick(random, [gaussians, 2 * ndtr(gaussians) - 1, 2 * ndtr(gaussians) - 1])[:, 1:]
    if kind == 0:
        points = unit(solid, pick(random, [1, between(random, 3, 100), between(random, 10, 100)]))
    elif kind == 1:
        faces = unit(random.normal(size=(count(random, 2 * dim + 2, 6 * dim), dim + 1)))
        points = solid / np.abs(solid @ faces.T).max(axis=1, keepdims=True)
    elif kind == 2:
        folds = np.abs(solid[:, 1:] @ random.normal(size=(dim, count(random, 1, 2 * dim))) / dim**0.5 + 0.2)
        points = np.hstack([solid[:, 1:], folds * between(random, 0.5, 2)])
    else:
        pieces, width = count(random, 2, 6), dim + count(random, 1, 3 * dim)
        label = (ndtr(gaussians[:, 0]) * pieces).astype(int)
        points = np.zeros((len(solid), width))
        for piece in range(pieces):
            shift = random.normal(size=width) * pick(random, [0, 0.3, 1])
            points[label == piece] = solid[label == piece, 1:] @ frame(random, dim, width) + shift
    return maybe_bent(random, points * widths(random, points.shape[1], 0.2), 0.3), dim
