"""Put the coordinates on the scale that the user means, and stop where their units look mixed."""

from dataclasses import replace

import numpy as np

from lidbench.errors import InputError
from lidbench.inputs.model import Array, Data, Options

UNLIKE_THE_NEXT, UNLIKE_THE_MEDIAN = 20, 100  # a column with this much more spread decides all distances


def _spreads(points: Array) -> Array:
    """Each column's range without its outer 5% on either side, so that no outlier decides it."""
    low, high = np.quantile(points[:: max(len(points) // 5000, 1)].astype(float), [0.05, 0.95], axis=0)
    return np.asarray(high - low)


def refuse_mixed(data: Data) -> None:
    spreads = _spreads(data.points)
    # A column that varies by rounding alone is constant.
    varying = np.sort(spreads[spreads > 1e-9 * spreads.max()])[::-1]
    if len(varying) < 2 or data.points.dtype == np.uint8:
        return
    ratio = varying[0] / np.median(varying[1:])
    if ratio > UNLIKE_THE_MEDIAN or varying[0] > UNLIKE_THE_NEXT * varying[1]:
        widest = int(spreads.argmax())
        name = repr(data.used[widest]) if len(data.used) == len(spreads) else widest
        raise InputError(
            f"Column {name} varies {ratio:,.0f} times as much as the others, so it would decide all "
            "distances. If the columns differ in units, use --scale columns. If not, use --scale none."
        )


def rescale(data: Data, options: Options, like: Data | None) -> Data:
    points, divisors = data.points, like.divisors if like else None
    if options.scale == "columns" and divisors is None:
        spreads, ranges = _spreads(points), np.ptp(points.astype(float), axis=0)
        divisors = np.where(spreads > 0, spreads, np.where(ranges > 0, ranges, 1))
    if divisors is not None:
        points = points / divisors.astype(np.result_type(points, np.float32))
    if options.metric == "cosine":
        lengths = np.sqrt(np.einsum("ij,ij->i", points, points, dtype=float))[:, None]
        if not lengths.all():
            row = np.flatnonzero(data.complete)[np.argmin(lengths)]
            raise InputError(
                f"Data row {row} (counting from 0) is all zeros, so it has no direction for cosine."
            )
        points = points / lengths.astype(np.result_type(points, np.float32))
    return replace(data, points=points, divisors=divisors)
