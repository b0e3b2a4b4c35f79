"""LIDL on images."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lidbench import Unsupported
from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.lidl.base import LIDL
from lidbench_estimators.models.atlas import Region
from lidbench_estimators.models.frame import Frame
from lidbench_estimators.models.glow import GlowBuilder
from lidbench_estimators.spaces import Points

PHOTO_WINDOW = (0.063, 0.095)  # as shares of the range of the pixel values


@dataclass(eq=False, kw_only=True)
class LIDLGlow(LIDL):
    """LIDL on a multi-scale Glow, for images of shape (n, H, W) or (n, H, W, C).

    δ is a share of the range of the pixel values, by default from 0.063 to 0.095. On real images the estimate
    falls steadily as δ grows, so compare only estimates made at one δ. Simple images, such as smooth
    renderings, fill few principal axes: they are whitened along those, and δ is chosen as in `lidl-maf`.

    `size=small` suits two cores, and `size=large` a GPU.
    """

    size: Literal["small", "large"] = "small"
    learning_rate: float = 4e-3

    takes_images = True

    def probe_count(self, rows: int, axes: int) -> int:
        """Few, since a probe takes hundreds of passes through the flow."""
        return int(np.clip(12_000 / np.prod(self.layout_.shape[:2]), 4, 40))

    def builder(self) -> GlowBuilder:
        return GlowBuilder(self.layout_.shape, self.size, self.steps, self.learning_rate)

    def window_in(self, frame: Frame) -> tuple[float, float] | None:
        simple = frame.axes.size > 0
        return self.window or (None if simple else PHOTO_WINDOW)

    def deltas(self, region: Region) -> FloatArray:
        if window := self.window_in(region.frame):
            return np.geomspace(window[0] / 1.6, window[1] * 1.6, 5)
        return np.geomspace(0.1, 1.4, 8) * region.frame.spread

    def learn(self, points: Points) -> None:
        shape = points.layout.shape
        if len(shape) not in (2, 3) or min(shape[:2]) < 2 or (len(shape) == 3 and shape[2] > 4):
            raise Unsupported(
                f"Glow needs images, as (n, H, W) or (n, H, W, C), but a row has shape {shape}."
            )
        super().learn(points)
