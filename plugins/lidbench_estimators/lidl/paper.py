"""LIDL as published: the reproduction, and the baseline for speed. It is not to be tuned."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.base import at_least
from lidbench_estimators.lidl.base import LIDL
from lidbench_estimators.models.atlas import Region
from lidbench_estimators.models.frame import Frame
from lidbench_estimators.models.separate import SeparateFlowsBuilder

PUBLISHED_WINDOW = (0.08, 0.12)


@dataclass(eq=False, kw_only=True)
class LIDLPaper(LIDL):
    """LIDL as published: a separate flow for each δ, with δ in the data's own units.

    Each flow has 4 autoregressive layers of width 5·D. It is trained by Adam for at most `epochs`, and stops
    after `patience` epochs with no gain on a clean held-out quarter of the rows. `steps` caps its updates.
    The shared input preparation centres the data and sets far outliers aside, which the paper does not.
    """

    flow: Literal["maf", "nsf"] = "maf"
    learning_rate: float = 1e-4
    epochs: int = 2000
    patience: int = 40

    def check_settings(self) -> None:
        super().check_settings()
        at_least(1, epochs=self.epochs, patience=self.patience)

    def builder(self) -> SeparateFlowsBuilder:
        deltas = tuple(np.geomspace(*(self.window or PUBLISHED_WINDOW), self.n_deltas).tolist())
        return SeparateFlowsBuilder(
            self.flow, deltas, self.epochs, self.patience, self.steps, self.learning_rate
        )

    def window_in(self, frame: Frame) -> tuple[float, float]:
        return self.window or PUBLISHED_WINDOW

    def deltas(self, region: Region) -> FloatArray:
        return np.array(self.builder().deltas)
