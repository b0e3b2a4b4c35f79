"""A dataset: a frozen dataclass of its parameters, with `sample`."""

from dataclasses import dataclass

import numpy as np

import lidbench


@dataclass(frozen=True)
class Cylinder:
    """The side of a cylinder with radius 1."""

    n: int = 1000
    height: float = 2.0

    def sample(self, seed: int) -> lidbench.Sample:
        angle, level = np.random.default_rng(seed).uniform(0, [2 * np.pi, self.height], (self.n, 2)).T
        return lidbench.Sample(np.column_stack([np.cos(angle), np.sin(angle), level]), np.full(self.n, 2.0))
