"""LIDL on the tuned autoregressive flows."""

from dataclasses import dataclass

from lidbench_estimators.lidl.base import LIDL
from lidbench_estimators.models.contest import FlowBuilder


@dataclass(eq=False, kw_only=True)
class LIDLMAF(LIDL):
    """LIDL on one masked autoregressive flow for all δ, which starts from the exact Gaussian fit.

    Held-out likelihood chooses between a deep flow and a wide one, and how many rounds to train. `steps` sets
    the length of a round, which by default grows with the data from 350 to 1,300, and allows just one.
    """

    learning_rate: float = 1e-2

    def builder(self) -> FlowBuilder:
        return FlowBuilder("maf", self.steps, self.learning_rate)


@dataclass(eq=False, kw_only=True)
class LIDLNSF(LIDL):
    """LIDL on one rational-quadratic spline flow for all δ, which starts from the exact Gaussian fit.

    It is the deep flow of `lidl-maf` with splines in its layers, and is trained in the same rounds.
    """

    learning_rate: float = 1e-2

    def builder(self) -> FlowBuilder:
        return FlowBuilder("nsf", self.steps, self.learning_rate)
