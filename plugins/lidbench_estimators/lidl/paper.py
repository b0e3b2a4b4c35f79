"""LIDL as published: the reproduction, and the baseline for speed. It is not to be tuned."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from nflows import distributions, flows, transforms
from torch import Tensor, nn

from lidbench_estimators.arrays import FloatArray, IntArray
from lidbench_estimators.base import at_least
from lidbench_estimators.learned.frame import Frame
from lidbench_estimators.lidl.density import Density
from lidbench_estimators.lidl.estimator import LIDL

LAYERS = 4
BATCH = 256
HELD_OUT_SHARE = 0.25


class SeparateFlows(Density):
    """One flow for each δ."""

    def __init__(self, axes: int, kind: str, deltas: FloatArray) -> None:
        super().__init__(axes)
        self.deltas = deltas
        self.flows = nn.ModuleList(_flow(axes, kind) for _ in deltas)

    def log_density(self, values: Tensor, delta: Tensor) -> Tensor:
        flow: flows.Flow = self.flows[int(np.abs(self.deltas - delta[0].item()).argmin())]
        log_density: Tensor = flow.log_prob(values)
        return log_density


def _flow(axes: int, kind: str) -> flows.Flow:
    def layer() -> transforms.Transform:
        if kind == "maf":
            return transforms.MaskedAffineAutoregressiveTransform(axes, 5 * axes)
        return transforms.MaskedPiecewiseRationalQuadraticAutoregressiveTransform(
            axes, 5 * axes, num_bins=5, tails="linear", tail_bound=5, num_blocks=5
        )

    steps = [transform for _ in range(LAYERS) for transform in (transforms.ReversePermutation(axes), layer())]
    return flows.Flow(transforms.CompositeTransform(steps), distributions.StandardNormal([axes]))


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

    @property
    def window(self) -> tuple[float, float]:
        return super().window or (0.08, 0.12)

    @property
    def curve_deltas(self) -> FloatArray:
        return np.geomspace(*self.window, self.n_deltas)

    def split(self, landmarks: FloatArray) -> IntArray:
        return np.zeros(len(landmarks), np.intp)

    def frame(self, values: FloatArray) -> Frame:
        return Frame.unrotated(values, unit=1 / self.scale_)

    def build(self, frame: Frame) -> Density:
        return SeparateFlows(len(frame.centre), self.flow, self.curve_deltas)

    def fit_density(self, density: Density, values: FloatArray, share: float) -> None:
        assert isinstance(density, SeparateFlows)
        data = density.tensor(values)[torch.randperm(len(values))]
        count = round(HELD_OUT_SHARE * len(data))
        for flow, delta in zip(density.flows, density.deltas, strict=True):
            self._train(flow, data[count:], data[:count], float(delta))

    def _train(self, flow: flows.Flow, data: Tensor, held_out: Tensor, delta: float) -> None:
        optimiser = torch.optim.Adam(flow.parameters(), lr=self.learning_rate)
        batches = torch.split(data, BATCH)
        best, best_epoch, best_state = math.inf, 0, flow.state_dict()
        allowed = math.ceil(self.steps / len(batches)) if self.steps else self.epochs
        for epoch in range(min(self.epochs, allowed)):
            for batch in batches:
                optimiser.zero_grad()
                (-flow.log_prob(batch + delta * torch.randn_like(batch)).mean()).backward()
                optimiser.step()
            with torch.no_grad():
                score = -flow.log_prob(held_out).mean().item()
            if not math.isfinite(score):
                raise FloatingPointError(f"Training diverged in epoch {epoch + 1} at δ = {delta:.3g}.")
            if score < best:
                best, best_epoch = score, epoch
                best_state = {name: weights.clone() for name, weights in flow.state_dict().items()}
            elif epoch - best_epoch > self.patience:
                break
        flow.load_state_dict(best_state)
