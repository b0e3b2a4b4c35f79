"""Estimators as functions of a batch of points, of shape (..., n, D), such as a network's activations.

Each searches the batch itself, or `reference`, of shape (..., m, D), on the batch's device, and has gradients
in both. A row's copies are not its neighbours. Nothing else is checked or merged: an estimator does that.
"""

import math

import numpy as np

from lidbench import InputError
from lidbench_estimators.arrays import blocks
from lidbench_estimators.functional import distances, shapes
from lidbench_estimators.functional.namespace import Array, namespace, smallest

DISTANCES_AT_ONCE = 1 << 24
ZERO_ROUNDINGS = 64  # a squared distance within this many roundings of the squared norm is 0
CLEAR_ROUNDINGS = 10_000  # and one above this many has four good digits


def mle(batch: Array, k: int = 20, reference: Array | None = None) -> Array:
    """Maximum likelihood at each row, averaged over k/2 to k neighbours, as the estimator `mle`."""
    lengths, _ = _search(batch, _at_least(3, k), reference)
    return _typed(distances.mle_curve(lengths, max(k // 2, 3)).mean(-1), batch)


def mom(batch: Array, k: int = 100, reference: Array | None = None) -> Array:
    """The method of moments at each row, as the estimator `mom`."""
    return _typed(distances.mom(_search(batch, _at_least(2, k), reference)[0]), batch)


def twonn(batch: Array, k: int = 2, reference: Array | None = None) -> Array:
    """The estimator `twonn`: one value for each batch, which is repeated for its rows."""
    if k != 2:
        raise InputError(f"twonn looks at k = 2 neighbours, not {k}.")
    value = _typed(distances.twonn(_search(batch, k, reference)[0]), batch)
    return value[..., None] + namespace(batch).zeros(batch.shape[-2], dtype=value.dtype, device=batch.device)


def tle(batch: Array, k: int = 20, reference: Array | None = None) -> Array:
    """Tight local estimation at each row, as the estimator `tle`."""
    return _typed(shapes.tle(_offsets(batch, _at_least(2, k), reference)), batch)


def ess(batch: Array, k: int = 100, reference: Array | None = None) -> Array:
    """Expected simplex skewness at each row, as the estimator `ess`."""
    return _typed(shapes.ess(_offsets(batch, _at_least(3, k), reference)), batch)


def _search(batch: Array, k: int, reference: Array | None) -> tuple[Array, Array]:
    """Each row's distances to its k neighbours, and their places."""
    others = batch if reference is None else reference
    if min(batch.ndim, others.ndim) < 2 or batch.shape[-1] != others.shape[-1]:
        given = f"{tuple(batch.shape)} and {tuple(others.shape)}"
        raise InputError(
            f"The batch and its reference must have shapes (..., n, D) and (..., m, D), not {given}."
        )
    if (needed := k + (reference is None)) > others.shape[-2]:
        raise InputError(f"k = {k} needs at least {needed} rows to search, not {others.shape[-2]}. Lower k.")
    xp = namespace(batch)
    if reference is None and batch.dtype in (xp.float32, xp.float64):
        # Usually each row's nearest is itself, and the next is far enough for the batch's own precision.
        rows = batch - batch[..., :1, :]
        norms = (rows * rows).sum(-1)
        squares, places = _nearest(rows, rows, norms, norms, k + 1)
        if (squares[..., 1] > CLEAR_ROUNDINGS * xp.finfo(batch.dtype).eps * norms).all():
            return xp.sqrt(squares[..., 1:]), places[..., 1:]
    origin = _precise(others[..., :1, :])  # without an offset, which would cost the products their digits
    rows, others = _precise(batch) - origin, _precise(others) - origin
    norms, other_norms = (rows * rows).sum(-1), (others * others).sum(-1)
    squares, places = _nearest(rows, others, norms, other_norms, k, ZERO_ROUNDINGS * xp.finfo(rows.dtype).eps)
    return xp.sqrt(squares), places


def _nearest(
    rows: Array, others: Array, norms: Array, other_norms: Array, k: int, zero: float | None = None
) -> tuple[Array, Array]:
    """The k smallest squared distances, but for any up to `zero` times the squared norm, and their places."""
    xp, found = namespace(rows), []
    for block in blocks(rows.shape[-2], math.prod(rows.shape[:-2]) * others.shape[-2], DISTANCES_AT_ONCE):
        # The row's own norm changes no rank, so it is added to the few that are kept.
        own, keys = norms[..., block, None], other_norms[..., None, :] - 2 * (rows[..., block, :] @ others.mT)
        keys, places = smallest(
            keys if zero is None else xp.where(keys <= (zero - 1) * own, math.inf, keys), k
        )
        found.append((keys + own, places))
    if len(found) == 1:
        return found[0]
    return tuple(xp.concat(each, axis=-2) for each in zip(*found, strict=True))


def _offsets(batch: Array, k: int, reference: Array | None) -> Array:
    xp, (_, places) = namespace(batch), _search(batch, k, reference)
    others = _precise(batch if reference is None else reference)
    # As one list of rows, in which each batch has its own start.
    count, width = others.shape[-2:]
    starts = count * xp.arange(math.prod(others.shape[:-2]), device=batch.device)
    neighbours = others.reshape(-1, width)[places + starts.reshape(*others.shape[:-2], 1, 1)]
    return neighbours - _precise(batch)[..., None, :]


def _precise(values: Array) -> Array:
    """In float64 where the device has it, since float32 products lose a tight cluster's distances."""
    xp = namespace(values)
    return xp.astype(values, xp.float32 if str(values.device).startswith("mps") else xp.float64, copy=False)


def _typed(lid: Array, batch: Array) -> Array:
    xp = namespace(batch)
    return xp.astype(
        xp.asarray(lid) if xp is np else lid,
        xp.float64 if batch.dtype == xp.float64 else xp.float32,
        copy=False,
    )


def _at_least(minimum: int, k: int) -> int:
    if k < minimum:
        raise InputError(f"k must be at least {minimum}, not {k}.")
    return k
