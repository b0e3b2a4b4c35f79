"""Kinds of random manifolds that imitate what people measure. Each returns its points and its dimension."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.unbend.training.parts import (
    Manifold,
    Source,
    between,
    count,
    frame,
    marginals,
    pick,
    standard,
    stretched,
    unit,
    widths,
)


def deep(random: Generator, source: Source) -> Manifold:
    """The output of a wide residual network with normalisation and gates, or of a plain rectified one."""
    dim = count(random, 3, 48)
    points, width = stretched(random, source, dim, 0.6), count(random, max(2 * dim, 24), 200)
    points, gain = standard(points) @ frame(random, points.shape[1], width + dim), between(random, 0.3, 1.3)
    points = standard(points) + random.random() * random.normal(size=width + dim)
    gated = random.random() < 0.6
    for _ in range(random.integers(2, 5)):
        first, second = random.normal(size=(2, width + dim, width + dim)) / (width + dim) ** 0.5
        normed = unit(points) * (width + dim) ** 0.5
        hidden = (normed @ first).clip(min=0)
        points = points + gain * (hidden * normed) @ second if gated else hidden + (1.3 - gain) * normed
    points = pick(random, [points, unit(points)])
    return points * np.exp(random.normal(size=width + dim) * random.random()), dim


def field(random: Generator, source: Source) -> Manifold:
    """A field of a few ever weaker waves, after rounds of a pointwise reaction and of diffusion."""
    dim, cells = count(random, 2, 20), count(random, 48, 200)
    orders, places = np.arange(dim)[:, None] / 2 + 1, np.linspace(0, 2 * np.pi, cells, endpoint=False)
    waves = np.cos(np.floor(orders) * places + random.uniform(0, 7, (dim, 1)))
    waves /= orders ** random.uniform(0, 2)
    state: FloatArray = marginals(random, source(dim)) @ waves
    frequencies = np.arange(cells // 2 + 1)
    for _ in range(random.integers(1, 4)):
        state = standard(state) * between(random, 0.3, 1.3)
        carried = state * standard(np.roll(state, 1, axis=1) - state)
        state = state + between(random, 0.1, 1) * pick(
            random, [carried, np.exp(state.clip(max=4)), np.sin(2 * state)]
        )
        damping = np.exp(-((frequencies / (dim * between(random, 0.35, 4))) ** 2))
        state = np.fft.irfft(np.fft.rfft(state) * damping, cells)
    return state, dim


def driven(random: Generator, source: Source) -> Manifold:
    """Ever weaker modes, each the sum of a part of its own and of products of stronger modes."""
    dim, each = count(random, 4, 20), pick(random, [1, 2, 2, 3])
    modes, own = dim + count(random, 4, 40), marginals(random, source(dim))
    free, state = between(random, 0.12, 0.7), np.zeros((len(own), modes))
    for mode in range(modes):
        if mode >= each:
            first = random.integers(mode, size=4)
            second = (mode - each - first + random.integers(each, size=4)).clip(0, mode - 1)
            state[:, mode] = standard(np.tanh(state[:, first] * state[:, second] / 8) @ random.normal(size=4))
        if mode < dim:
            state[:, mode] = standard(state[:, mode] + own[:, mode] * free ** (mode / dim))
    return state * between(random, 4, 60) ** -(np.arange(modes) // each * each / dim), dim


def mechanism(random: Generator, source: Source) -> Manifold:
    """The positions of jointed chains in two or three dimensions, or the distances between their parts."""
    dim, space = count(random, 1.5, 26), pick(random, [2, 3, 3])
    angles = marginals(random, source(dim)) * min(between(random, 0.2, 3), 1.8) * widths(random, dim, 0.4)
    return _chains(random, angles, space, pick(random, [0, 0, 0.3])), dim


def limbs(random: Generator, source: Source) -> Manifold:
    """Several chains alike, whose joints swing very differently."""
    joints, chains, space = count(random, 2, 6), count(random, 1.5, 5), pick(random, [2, 3, 3])
    swings = between(random, 0.15, 0.7) * between(random, 3, 40) ** -(
        random.permutation(joints) / (joints - 1)
    )
    angles = np.split(marginals(random, source(joints * chains)), chains, axis=1)
    seed = random.integers(2**32)
    alike = [_chains(np.random.default_rng(seed), each * swings, space, 0) for each in angles]
    return np.hstack(alike), joints * chains


def _chains(random: Generator, angles: FloatArray, space: int, branching: float) -> FloatArray:
    dim = angles.shape[1]
    axes = np.tile(np.eye(space), (len(angles), 1, 1))
    markers, reach = [np.zeros((len(angles), 1, space))], widths(random, dim, 0.3) ** 0.5
    for angle, length in zip(angles.T[..., None, None], reach, strict=True):
        if random.random() < branching:
            axes = np.tile(np.eye(space), (len(angles), 1, 1))
            markers.append(markers[0])
        first, second = frame(random, 2, space)
        spin = np.outer(first, second) - np.outer(second, first)
        axes = axes @ (np.eye(space) + np.sin(angle) * spin + (1 - np.cos(angle)) * (spin @ spin))
        offsets = random.normal(size=(random.integers(1, 4), space)) * length
        markers.append(markers[-1][:, -1:] + offsets @ axes.mT)
    places = np.concatenate(markers, axis=1)
    if random.random() < 0.25:
        places = np.concatenate([places, 0 * places[:, :1] + random.normal(size=(3, space))], axis=1)
        ends = random.integers(places.shape[1], size=(2, 8 * dim))
        return np.asarray(np.linalg.norm(places[:, ends[0]] - places[:, ends[1]], axis=2))
    return places.reshape(len(places), -1)


def tuned(random: Generator, source: Source) -> Manifold:
    """Positive rates: cells that each prefer a place in the latent space, or log-linear ones."""
    dim = count(random, 1, 16)
    points = standard(stretched(random, source, dim, 0.25))
    cells = count(random, 8 * dim + 10, 500)
    drive = points @ random.normal(size=(points.shape[1], cells)) / points.shape[1] ** 0.5
    if random.random() < (0.6 if dim < 7 else 0.15):
        centres = points[random.integers(len(points), size=cells)] + 0.2 * random.normal(size=(cells, 1))
        squares = (points**2).sum(axis=1, keepdims=True) - 2 * points @ centres.T + (centres**2).sum(axis=1)
        rates = np.exp(-squares / (2 * dim * between(random, 0.2, 1.2) ** 2)) + between(random, 0.003, 0.3)
    elif random.random() < 0.6:
        rates = np.exp(between(random, 0.25, 1.2) * drive.clip(-5, 5))
    else:
        rates = np.log1p(np.exp((between(random, 0.7, 3) * drive + random.normal(size=cells)).clip(max=50)))
    rates = rates * np.exp(pick(random, [0, 0.4, 1]) * random.normal(size=cells))
    return unit(rates, 1) if random.random() < 0.25 else rates, dim


def _settings(random: Generator, source: Source, dim: int, kinds: int) -> FloatArray:
    """For each of a few objects, `kinds` settings from −1 to 1, of which `dim` in all vary between rows."""
    objects = -(-dim // random.integers(2, kinds + 1))
    cube = np.tanh(marginals(random, source(dim)) * 0.6) * widths(random, dim, 0.3)
    settings = np.tile(random.uniform(-0.7, 0.7, objects * kinds), (len(cube), 1))
    settings[:, random.permutation(objects * kinds)[:dim]] = cube
    return np.asarray(settings.reshape(-1, objects, kinds).transpose(1, 2, 0))


def picture(random: Generator, source: Source) -> Manifold:
    """Images of blobs, boxes, rings and gratings that move, turn, stretch and fade."""
    dim, side = count(random, 1.5, 12), count(random, 10, 26)
    x, y = np.indices((side, side)).reshape(2, -1) / (side - 1) - 0.5
    objects = _settings(random, source, dim, 6)
    image, travel, turn = np.zeros(1), between(random, 0.05, 0.3), between(random, 0.3, 3)
    for left, up, angle, long, short, light in objects[..., None]:
        place, size = random.uniform(-0.25, 0.25, 2) * (len(objects) > 1), between(random, 0.08, 0.25)
        across, down = x - (travel * left + place[0]), y - (travel * up + place[1])
        cos, sin = np.cos(turn * angle) / size, np.sin(turn * angle) / size
        u = (across * cos + down * sin) * np.exp(0.3 * long - 0.3)
        v = (down * cos - across * sin) * np.exp(0.3 * short + 0.3)
        sharp, kind = size * side * between(random, 0.7, 4), random.integers(5)
        if kind == 0:
            shape = np.exp(-(u**2 + v**2))
        elif kind == 1:
            shape = (0.5 + sharp / 4 * (1 - np.maximum(np.abs(u), np.abs(v)))).clip(0, 1)
        elif kind == 2:
            shape = np.exp(-(u**2 + v**2) / 4) * np.cos(between(random, 1, 3) * u + 1)
        else:
            edge = sharp * (1 - np.sqrt(u**2 + v**2))
            shape = expit(edge) if kind == 3 else np.exp(-(edge**2) / 8)
        image = image + (0.7 + 0.3 * light) * shape * (1 - image.clip(0, 1) * random.integers(2))
    return image - image.min(), dim


def signal(random: Generator, source: Source) -> Manifold:
    """Spectra and time series: peaks, fronts and damped waves that shift, widen and grow."""
    dim, time = count(random, 1.5, 16), np.linspace(0, 1, count(random, 24, 400))
    total, travel, kind = np.zeros(1), between(random, 0.3, 3), random.integers(4)
    for shift, spread, height in _settings(random, source, dim, 3)[..., None]:
        size = between(random, 0.03, 0.15)
        u = ((time - random.uniform(0.15, 0.85)) / size - travel * shift) * np.exp(0.4 * spread)
        if kind == 3:
            phase = (between(random, 5, 40) + 2 * travel * shift) * time + random.uniform(0, 7)
            shape = np.exp(-time * np.exp(spread)) * np.sin(phase)
        else:
            shape = np.exp(-(u**2) / 2) if kind == 0 else 1 / (1 + u**2) if kind == 1 else np.tanh(u)
        total = total + (1 + 0.6 * height) * shape * between(random, 0.3, 1)
    return total - total.min(), dim
