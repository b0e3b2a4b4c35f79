"""LIDL on a Gaussian mixture, where blurring is exact."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from torch import Tensor

from lidbench_estimators.arrays import FloatArray, some_rows
from lidbench_estimators.base import at_least
from lidbench_estimators.learned.frame import Frame
from lidbench_estimators.lidl.density import Density
from lidbench_estimators.lidl.estimator import LIDL

MOST_LEARNED_AXES = 128
MOST_ROWS = 5000
SIZES = (1, 4, 16, 40, 100)
ROWS_PER_AXIS = 4  # a component with fewer rows would be flat for want of data


class Mixture(Density):
    """Blurring adds δ² to every eigenvalue of every component."""

    log_weights: Tensor
    means: Tensor
    directions: Tensor
    variances: Tensor

    def __init__(self, axes: int) -> None:
        super().__init__(min(axes, MOST_LEARNED_AXES))
        for name in ("log_weights", "means", "directions", "variances"):
            self.register_buffer(name, torch.empty(0))

    def adopt(self, fitted: GaussianMixture) -> None:
        variances, directions = np.linalg.eigh(fitted.covariances_)
        tensor = self.scale_range.new_tensor
        self.log_weights, self.means = tensor(np.log(fitted.weights_)), tensor(fitted.means_)
        self.directions = tensor(directions)
        self.variances = tensor((variances - fitted.reg_covar).clip(min=0))
        self.trained.fill_(fitted.n_components > 1)

    def log_density(self, values: Tensor, delta: Tensor) -> Tensor:
        own = (values - self.means[:, None]) @ self.directions
        blurred = self.variances[:, None] + delta**2
        costs = (own.square() / blurred + (2 * math.pi * blurred).log()).sum(2)
        return (self.log_weights[:, None] - 0.5 * costs).logsumexp(0)


@dataclass(eq=False, kw_only=True)
class LIDLGMM(LIDL):
    """LIDL on a Gaussian mixture, with δ²I added to each covariance.

    Unless `components` is set, their number is the one that best fits noisy held-out rows. `steps` caps the
    rounds of EM (default 20), and `learning_rate` has no effect.
    """

    components: int | None = None

    def check_settings(self) -> None:
        super().check_settings()
        at_least(1, components=self.components)

    def rows_needed(self) -> int:
        return max(super().rows_needed(), 2 * (self.components or 0))

    def build(self, frame: Frame) -> Density:
        return Mixture(len(frame.variances))

    def fit_density(self, density: Density, values: FloatArray, share: float) -> None:
        assert isinstance(density, Mixture)
        rows = some_rows(len(values), MOST_ROWS)
        data = values[np.random.default_rng(self.random_state).permutation(rows), : density.axes]
        size = min(self.components or self._best_size(density, data), len(data))
        density.adopt(self._fit(data if size > 1 else values[:, : density.axes], size))

    def _best_size(self, density: Mixture, data: FloatArray) -> int:
        held_out, data = np.split(data, [len(data) // 5])
        clean = density.tensor(held_out)
        noise = torch.randn_like(clean)
        delta = clean.new_tensor(np.resize(self.curve_deltas, (len(clean), 1)))
        best, lowest = 1, math.inf
        for size in (size for size in SIZES if size == 1 or size * ROWS_PER_AXIS * density.axes <= len(data)):
            density.adopt(self._fit(data, size))
            if (loss := density.loss(clean, noise, delta).item()) > lowest + 1:
                break
            if loss < lowest - 0.02:
                best, lowest = size, loss
        return best

    def _fit(self, data: FloatArray, size: int) -> GaussianMixture:
        # EM sees the data blurred by the smallest δ, so that no component collapses onto a few rows.
        blur, rounds = self.curve_deltas[0] ** 2, self.steps or 20
        mixture = GaussianMixture(
            size, reg_covar=blur, max_iter=rounds, tol=5e-3, random_state=self.random_state
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return mixture.fit(data)
