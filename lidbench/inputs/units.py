"""Put the coordinates on the scale that the user means, and stop where their units look mixed or wrap."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from lidbench.errors import InputError
from lidbench.inputs.model import Array, Data, is_sparse
from lidbench.inputs.options import Options

UNLIKE_THE_NEXT, UNLIKE_THE_MEDIAN = 20, 100  # a column with this much more spread decides all distances
NARROW_TABLE = 50  # in a wider one, such as pixels or genes, some columns hardly vary whatever the unit
SAMPLE_ROWS = 5000  # which show a column's spread
PERIODS = {"radians": math.tau, "degrees": 360.0}


def settle(data: Data, options: Options, has_one_unit: bool) -> Data:
    """Ask what the user has left open and the values put in doubt, and rescale."""
    if not (is_sparse(data.points) or data.row_shape):
        if options.metric is None and not options.series:
            _refuse_angles(data)
        if options.scale is None and data.metric not in ("periodic", "hamming") and not has_one_unit:
            _refuse_mixed(data)
    if data.metric == "periodic" and data.period is None:
        data = _with_period(data)
    return rescale(data, options.scale == "columns", None)


def _sample(points: Array) -> Array:
    return points[:: max(len(points) // SAMPLE_ROWS, 1)].astype(float)


def _spreads(points: Array) -> Array:
    """Each column's range without its outer 5% on either side, so that no outlier decides it."""
    low, high = np.quantile(_sample(points), [0.05, 0.95], axis=0)
    return np.asarray(high - low)


def _name(data: Data, place: int) -> str:
    return repr(data.used[place]) if len(data.used) == data.points.shape[1] else str(place)


def _refuse_mixed(data: Data) -> None:
    """Stop at a column that drowns the others and, where columns have names, at one that is drowned."""
    spreads = _spreads(data.points)
    # A column that varies by rounding alone is constant.
    order = np.argsort(-spreads)[: np.count_nonzero(spreads > 1e-9 * spreads.max())]
    if len(order) < 2 or data.points.dtype == np.uint8:
        return
    varying = spreads[order]
    ratio, steps = varying[0] / np.median(varying[1:]), varying[:-1] / varying[1:]
    widest, narrowest = _name(data, order[0]), _name(data, order[-1])
    is_drowned = len(order) <= NARROW_TABLE and varying[0] > UNLIKE_THE_MEDIAN * varying[-1]
    if ratio > UNLIKE_THE_MEDIAN or steps[0] > UNLIKE_THE_NEXT:
        finding = (
            f"Column {widest} varies {ratio:,.0f} times as much as the others, "
            "so it would decide all distances"
        )
    elif any(data.header) and len(data.used) > 1 and (is_drowned or steps.max() > UNLIKE_THE_NEXT):
        finding = (
            f"Column {widest} varies {varying[0] / varying[-1]:,.0f} times as much as column {narrowest}, "
            "which would not count in the distances"
        )
    else:
        return
    raise InputError(
        f"{finding}. If the columns differ in units, use --scale columns. If not, use --scale none. "
        "If it is no coordinate, --exclude it."
    )


def _refuse_angles(data: Data) -> None:
    """Stop where all values fit one turn of a circle, and a column runs up to both of its ends."""
    sample = _sample(data.points[:, :1000])
    for unit, period in PERIODS.items():
        for start in (-period / 2, 0):
            turns = (sample - start) / period
            if turns.min() < -1e-4 or turns.max() > 1 + 1e-4:
                continue
            near = np.minimum((turns < 0.02).sum(axis=0), (turns > 0.98).sum(axis=0))
            # The gap across the seam is no wider than the gaps beside it, or than whole degrees leave.
            gap = turns.min(axis=0) + 1 - turns.max(axis=0)
            wraps = (near >= max(3, len(turns) / 500)) & (
                gap < np.maximum(0.12 / np.maximum(near, 1), 1.01 / 360)
            )
            if wraps.any():
                raise InputError(
                    f"Column {_name(data, int(wraps.argmax()))} runs from {start:.4g} to "
                    f"{start + period:.4g}, like an angle in {unit} that wraps round. If so, use "
                    f"--metric periodic --period {period:.9g}. If not, use --metric euclidean."
                )


def _with_period(data: Data) -> Data:
    span = float(data.points.max()) - float(data.points.min())
    for unit, period in PERIODS.items():
        if period / 2 < span <= period * 1.0001:
            notice = f"The values are taken as angles in {unit}. --period gives another period."
            return replace(data, period=period, notices=[*data.notices, notice])
    raise InputError(
        f"The values span {span:.4g}, which shows no period. Give it with --period, such as 360."
    )


def rescale(data: Data, by_columns: bool, like: Data | None) -> Data:
    points, divisors = data.points, like.divisors if like else None
    if by_columns and divisors is None:
        divisors = _divisors(points)
    if divisors is not None:
        points = _divided(points, divisors[None, :])
    if data.metric == "cosine":
        squares = (
            points.multiply(points).sum(axis=1)
            if is_sparse(points)
            else np.einsum("ij,ij->i", points, points, dtype=float)
        )
        if not squares.all():
            row = np.flatnonzero(data.complete)[np.argmin(squares)]
            raise InputError(
                f"Data row {row} (counting from 0) is all zeros, so it has no direction for cosine."
            )
        points = _divided(points, np.sqrt(squares)[:, None])
    return replace(data, points=points, divisors=divisors)


def _divisors(points: Any) -> Array:
    if is_sparse(points):  # most of a column is zero, and so is the range between its percentiles
        spreads = ranges = abs(points).max(axis=0).toarray().ravel()
    else:
        spreads, ranges = _spreads(points), points.max(axis=0).astype(float) - points.min(axis=0)
    return np.where(spreads > 0, spreads, np.where(ranges > 0, ranges, 1))


def _divided(points: Any, divisors: Array) -> Any:
    divisors = divisors.astype(np.result_type(points.dtype, np.float32))
    return points.multiply(1 / divisors).tocsr() if is_sparse(points) else points / divisors
