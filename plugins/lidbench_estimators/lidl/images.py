"""LIDL on images."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lidbench import Unsupported
from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.base import at_least
from lidbench_estimators.lidl.base import LIDL
from lidbench_estimators.models.atlas import Region
from lidbench_estimators.models.fitted import FittedDensity
from lidbench_estimators.models.frame import Frame
from lidbench_estimators.models.glow import GlowBuilder
from lidbench_estimators.models.noise import generator_for
from lidbench_estimators.spaces import Points

PHOTO_WINDOW = (0.063, 0.095)  # as shares of the range of the pixel values


@dataclass(eq=False, kw_only=True)
class LIDLGlow(LIDL):
    """LIDL on a multi-scale Glow, for images of shape (n, H, W) or (n, H, W, C).

    δ is a share of the range of the pixel values, by default from 0.063 to 0.095. On real images the estimate
    falls steadily as δ grows, so compare only estimates made at one δ. Simple images, such as smooth
    renderings, fill few principal axes: they are whitened along those, and δ is chosen as in `lidl-maf`.

    The flow never sees a clean image, so its density there depends on the seed. Unless the images are simple,
    log q_δ is therefore averaged over `noises` pairs of copies x ± δε, which has the same slope as δ → 0.
    `noises=0` reads it at the image itself, as published.

    `size=small` suits two cores, and `size=large` a GPU.
    """

    size: Literal["small", "large"] = "small"
    noises: int = 2
    learning_rate: float = 4e-3

    takes_images = True

    def check_settings(self) -> None:
        super().check_settings()
        at_least(0, noises=self.noises)

    def probe_count(self, rows: int, axes: int) -> int:
        """Few, since a probe takes hundreds of passes through the flow."""
        return int(np.clip(12_000 / np.prod(self.layout_.shape[:2]), 4, 40))

    def builder(self) -> GlowBuilder:
        return GlowBuilder(self.layout_.shape, self.size, self.steps, self.learning_rate)

    def window_in(self, frame: Frame) -> tuple[float, float] | None:
        return self.window or (None if _is_simple(frame) else PHOTO_WINDOW)

    def deltas(self, region: Region) -> FloatArray:
        if window := self.window_in(region.frame):
            return np.geomspace(window[0] / 1.6, window[1] * 1.6, 5)
        return np.geomspace(0.1, 1.4, 8) * region.frame.spread

    def log_densities(self, density: FittedDensity, values: FloatArray, deltas: FloatArray) -> FloatArray:
        if not self.noises or _is_simple(density.frame):
            return density.log_densities(values, deltas)
        # One ε serves every δ, so that its own length cancels in the slope.
        shape = (self.noises, values.shape[1])
        noises = np.stack(
            [generator_for(row, self.random_state).normal(size=shape) for row in values], axis=1
        )
        found = np.zeros(deltas.shape)
        for noise in (*noises, *-noises):
            found += np.hstack([density.log_densities(values + d * noise, d) for d in deltas.T[..., None]])
        return found / (2 * self.noises)

    def learn(self, points: Points) -> None:
        shape = points.layout.shape
        if len(shape) not in (2, 3) or min(shape[:2]) < 2 or (len(shape) == 3 and shape[2] > 4):
            raise Unsupported(
                f"Glow needs images, as (n, H, W) or (n, H, W, C), but a row has shape {shape}."
            )
        super().learn(points)


def _is_simple(frame: Frame) -> bool:
    return frame.axes.size > 0
