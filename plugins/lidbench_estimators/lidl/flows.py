"""LIDL on the tuned autoregressive flows."""

from dataclasses import dataclass

import torch

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.learned.frame import Frame
from lidbench_estimators.learned.training import Schedule, train
from lidbench_estimators.lidl.autoregressive import AutoregressiveFlow
from lidbench_estimators.lidl.density import Density
from lidbench_estimators.lidl.estimator import LIDL

BASE_STEPS, MOST_STEPS = 700, 2200  # between these, one more step for every five rows
BATCH = 256


@dataclass(eq=False, kw_only=True)
class LIDLMAF(LIDL):
    """LIDL on one masked autoregressive flow for all δ, which starts from the exact Gaussian fit.

    `steps` is the training budget; by default it grows with the data, from 700 to 2,200.
    """

    learning_rate: float = 1.5e-2

    def build(self, frame: Frame) -> Density:
        return AutoregressiveFlow(torch.tensor(frame.variances, dtype=torch.float32), "maf")

    def fit_density(self, density: Density, values: FloatArray, share: float) -> None:
        steps = self.steps or density.affordable(min(BASE_STEPS + len(values) / 5, MOST_STEPS), 2 * BATCH)
        schedule = Schedule(steps, self.learning_rate, BATCH, held_out_rows=1024, least_gain=0.015)
        train(density, density.tensor(values), schedule)


@dataclass(eq=False, kw_only=True)
class LIDLNSF(LIDLMAF):
    """LIDL on one rational-quadratic spline flow for all δ, which starts from the exact Gaussian fit.

    `steps` is the training budget; by default it grows with the data, from 700 to 2,200.
    """

    def build(self, frame: Frame) -> Density:
        return AutoregressiveFlow(torch.tensor(frame.variances, dtype=torch.float32), "nsf")
