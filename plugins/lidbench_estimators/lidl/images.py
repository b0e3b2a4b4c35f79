"""LIDL on images."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch

from lidbench import Unsupported
from lidbench_estimators.arrays import FloatArray, IntArray, some_rows
from lidbench_estimators.learned.frame import Frame
from lidbench_estimators.learned.training import Schedule, train
from lidbench_estimators.lidl.density import Density
from lidbench_estimators.lidl.estimator import LIDL
from lidbench_estimators.lidl.glow import Glow
from lidbench_estimators.prepare import Points
from lidbench_estimators.spread import principal_axes

# Couplings per level, their channels, training steps, and pixels in a batch.
SIZES = {"small": (4, 48, 1200, 50_000), "large": (8, 192, 12_000, 200_000)}
SMOOTH = 0.35  # images whose principal axes hold less than this share of their pixels' freedom are smooth
MOST_DIRECTIONS = 256


@dataclass(eq=False, kw_only=True)
class LIDLGlow(LIDL):
    """LIDL on a multi-scale Glow, for images of shape (n, H, W) or (n, H, W, C).

    δ is a share of the range of the pixel values, by default from 0.063 to 0.095. An estimate falls steadily
    as δ grows, so compare only estimates made at one δ. `size=small` suits two cores, and `large` a GPU.
    """

    size: Literal["small", "large"] = "small"
    learning_rate: float = 4e-3

    takes_images = True

    @property
    def window(self) -> tuple[float, float]:
        return super().window or (0.063, 0.095)

    @property
    def curve_deltas(self) -> FloatArray:
        return np.geomspace(self.window[0] / 1.6, self.window[1] * 1.6, 5)

    def learn(self, points: Points) -> None:
        shape = points.layout.shape
        if len(shape) not in (2, 3) or min(shape[:2]) < 2 or (len(shape) == 3 and shape[2] > 4):
            raise Unsupported(
                f"Glow needs images, as (n, H, W) or (n, H, W, C), but a row has shape {shape}."
            )
        super().learn(points)

    def split(self, landmarks: FloatArray) -> IntArray:
        return np.zeros(len(landmarks), np.intp)

    def frame(self, values: FloatArray) -> Frame:
        offsets = self.centre_ / self.scale_
        return Frame.unrotated(
            values, (values.max(axis=0) + offsets).max() - (values.min(axis=0) + offsets).min()
        )

    def build(self, frame: Frame) -> Density:
        return Glow(
            torch.tensor(frame.variances, dtype=torch.float32), self.layout_.shape, *SIZES[self.size][:2]
        )

    def fit_density(self, density: Density, values: FloatArray, share: float) -> None:
        assert isinstance(density, Glow)
        self._choose_whitening(density, values)
        *_, steps, pixels = SIZES[self.size]
        batch = 2 * int(np.clip(pixels // density.pixels // 2, 2, 64))
        schedule = Schedule(self.steps or steps, self.learning_rate, batch, held_out_rows=4 * batch)
        train(density, density.tensor(values), schedule)

    def _choose_whitening(self, glow: Glow, values: FloatArray) -> None:
        """Whitening along principal axes does most of the work on smooth images, but smears sharp ones."""
        sample = values[some_rows(len(values), max(1000, 5_000_000 // values.shape[1]))]
        variances, directions = principal_axes(sample)
        count = min(MOST_DIRECTIONS, len(sample) // 4)
        rest = variances[count:].sum() / max(values.shape[1] - count, 1)
        along = np.concatenate([variances[:count], np.full(max(values.shape[1] - count, 0), rest)])
        freedom = [np.sum(each / (each + np.prod(self.window))) for each in (along, sample.var(axis=0))]
        if freedom[0] < SMOOTH * freedom[1]:
            glow.directions = glow.variances.new_tensor(directions[:, :count].copy())
            glow.direction_variances = glow.variances.new_tensor(variances[:count].copy())
            glow.variances.fill_(rest)
