"""What LIDL needs of a density."""

from abc import abstractmethod

import torch
from torch import Tensor

from lidbench_estimators.learned.training import Network


class Density(Network):
    """A model of the density of the data blurred by Gaussian noise of standard deviation δ."""

    @abstractmethod
    def log_density(self, values: Tensor, delta: Tensor) -> Tensor:
        """log q_δ at each row, with one δ per row, as a column."""

    def loss(self, clean: Tensor, noise: Tensor, scale: Tensor) -> Tensor:
        return -self.log_density(torch.addcmul(clean, scale, noise), scale).mean()

    def denoise(self, noisy: Tensor, scale: Tensor) -> Tensor:
        """Tweedie's formula: y + δ² ∇ log q_δ(y)."""
        (score,) = torch.autograd.grad(self.log_density(noisy, scale).sum(), noisy, create_graph=True)
        return noisy + scale**2 * score
