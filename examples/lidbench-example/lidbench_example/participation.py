"""An estimator with no base class."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree


class ParticipationRatio:
    """(Σλ)² / Σλ² over the eigenvalues λ of the covariance of the `k` points nearest to each query."""

    def __init__(self, k: int = 40) -> None:
        self.k = k

    def fit(self, X: NDArray[Any]) -> Self:
        self.tree_ = KDTree(np.unique(X, axis=0))
        return self

    def predict(self, Q: NDArray[Any]) -> NDArray[Any]:
        distances, indices = map(np.asarray, self.tree_.query(Q, self.k + 1))
        # A query that is a fitted row finds itself first, and is never its own neighbour.
        clouds = self.tree_.data[np.where(distances[:, :1] == 0, indices[:, 1:], indices[:, :-1])]
        variances = np.linalg.svd(clouds - clouds.mean(axis=1, keepdims=True), compute_uv=False) ** 2
        return np.asarray(variances.sum(axis=1) ** 2 / (variances**2).sum(axis=1))
