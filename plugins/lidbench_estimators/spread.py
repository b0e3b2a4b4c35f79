"""The principal axes of the bulk of the data, unmoved by far outliers."""

import numpy as np

from lidbench_estimators.arrays import FloatArray, squared_norms

OUTLIER_RADII = 6  # in units of the radius that holds 95% of the points; a Gaussian never gets there


def without_outliers(values: FloatArray) -> FloatArray:
    radii = squared_norms(values - np.median(values[:: max(len(values) // 1000, 1)], axis=0))
    return values[radii <= OUTLIER_RADII**2 * np.quantile(radii, 0.95)]


def principal_axes(centred: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The variances, largest first, and their axes as columns."""
    if len(centred) < centred.shape[1]:
        _, singular, rows = np.linalg.svd(centred, full_matrices=False)
        variances, axes = singular**2 / len(centred), rows.T
    else:
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        variances, axes = variances[::-1].clip(min=0), axes[:, ::-1]
    # An axis's sign is arbitrary. Taking it from the data keeps a fit the same when the data is rotated.
    return variances, axes * np.where(centred[0] @ axes < 0, -1, 1)
