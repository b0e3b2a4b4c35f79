"""A multi-scale Glow conditioned on δ."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from nflows import transforms
from torch import Tensor, nn
from torch.nn import functional

from lidbench_estimators.arrays import FloatArray, some_rows
from lidbench_estimators.models.atlas import Region
from lidbench_estimators.models.frame import Frame
from lidbench_estimators.models.network import Network
from lidbench_estimators.models.training import Schedule, negative_log_likelihood, train
from lidbench_estimators.spaces import Points

# Couplings per level, their channels, training steps, and pixels in a batch.
SIZES = {"small": (4, 48, 1200, 50_000), "large": (8, 192, 12_000, 200_000)}
FEW_AXES = 128  # images with nearly all their variance on this many principal axes are simple
NEARLY_ALL = 0.999


class _Conditioner(nn.Module):
    """The convolutions in a coupling. log δ scales and shifts each channel, and the output starts at 0."""

    def __init__(self, inputs: int, outputs: int, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(inputs, width, 3, padding=1)
        self.modulation = nn.Linear(1, 2 * width)
        self.middle = nn.Conv2d(width, width, 1)
        self.last = nn.Conv2d(width, outputs, 3, padding=1)
        for weights in (*self.last.parameters(), *self.modulation.parameters()):
            nn.init.zeros_(weights)

    def forward(self, inputs: Tensor, context: Tensor) -> Tensor:
        scale, shift = self.modulation(context)[..., None, None].chunk(2, dim=1)
        hidden = self.first(inputs.contiguous(memory_format=torch.channels_last))
        hidden = self.middle(functional.silu(torch.addcmul(shift, hidden, 1 + scale)))
        outputs: Tensor = self.last(functional.silu(hidden))
        return outputs


class _Coupling(transforms.AffineCouplingTransform):  # type: ignore[misc]
    """nflows' own scale can only shrink, and does not start at 1."""

    def _scale_and_shift(self, numbers: Tensor) -> tuple[Tensor, Tensor]:
        shift, log_scale = numbers.chunk(2, dim=1)
        return torch.exp(2 * torch.tanh(log_scale / 2)), shift


def _level(channels: int, depth: int, width: int) -> transforms.Transform:
    steps = [transforms.SqueezeTransform()]
    for _ in range(depth):
        norm = transforms.ActNorm(channels)
        norm.initialized.fill_(True)  # its input is standardised already
        mask = torch.arange(channels) >= channels // 2
        coupling = _Coupling(mask, lambda inputs, outputs: _Conditioner(inputs, outputs, width))
        mixing = transforms.OneByOneConvolution(channels)
        # nflows shuffles the channels at random, which can leave some pixels out of every coupling.
        mixing.permutation = transforms.Permutation(torch.arange(channels).roll(channels // 4))
        steps += [norm, mixing, coupling]
    return transforms.CompositeTransform(steps)


class Glow(Network):
    """An exact whitening, then levels of squeeze, (ActNorm, 1×1 convolution, coupling) × `depth`, and split.

    Its inputs are pixels or, if `directions` has rows, the coordinates along those principal axes. Either way
    the whitening divides each by sqrt(variance + δ²).
    """

    variances: Tensor
    directions: Tensor

    def __init__(
        self, variances: Tensor, directions: Tensor, shape: tuple[int, ...], depth: int, width: int
    ) -> None:
        super().__init__(len(directions) or len(variances))
        self.register_buffer("variances", variances[: self.axes])
        self.register_buffer("directions", directions)
        height, breadth, channels = self.shape = (*shape, 1)[:3]
        levels = max(2, math.ceil(math.log2(min(height, breadth) / 8)))
        self.padding = (0, -breadth % 2**levels, 0, -height % 2**levels)
        size = (channels, height + self.padding[3], breadth + self.padding[1])
        self.pixels: int = size[1] * size[2]
        self.transform = transforms.MultiscaleCompositeTransform(levels)
        for _ in range(levels):
            size = (4 * size[0], size[1] // 2, size[2] // 2)
            size = self.transform.add_transform(_level(size[0], depth, width), size)

    @property
    def work(self) -> int:
        return super().work * self.pixels // 8

    def to_noise(self, values: Tensor, delta: Tensor) -> tuple[Tensor, Tensor]:
        """The base's variables, and the log-determinant of the map to them.

        The padding and the directions that the data leaves empty are filled with unit noise in training. They
        are the same at every δ, and are scored at their mean, so they add nothing to the slope.
        """
        scales = (self.variances + delta**2).rsqrt()
        white = values * scales
        if len(self.directions):
            filler = self._filler(white.new_empty(len(white), self.directions.shape[1]))
            white = filler + (white - filler @ self.directions.T) @ self.directions
        images = white.view(-1, *self.shape).permute(0, 3, 1, 2)
        if any(self.padding):
            border = functional.pad(torch.zeros_like(images), self.padding, value=1.0)
            images = functional.pad(images, self.padding) + border * self._filler(border)
        noise, log_determinant = self.transform(images, (13 * delta).log())
        return noise, scales.log().sum(1) + log_determinant

    def _filler(self, like: Tensor) -> Tensor:
        return torch.randn_like(like) if self.training else torch.zeros_like(like)

    def log_prob(self, values: Tensor, delta: Tensor) -> Tensor:
        noise, log_determinant = self.to_noise(values, delta)
        return log_determinant - 0.5 * (noise.square() + math.log(2 * math.pi)).sum(1)


@dataclass(frozen=True)
class GlowBuilder:
    """Its frame's unit is the range of the pixel values, and it has axes only if the images are simple."""

    shape: tuple[int, ...]
    size: Literal["small", "large"]
    steps: int | None
    learning_rate: float

    splits = False

    def frame(self, values: FloatArray, points: Points) -> Frame:
        offsets = points.centre / points.scale
        pixel_range = (values.max(axis=0) + offsets).max() - (values.min(axis=0) + offsets).min()
        sample = values[some_rows(len(values), max(1000, 5_000_000 // values.shape[1]))]
        principal = Frame.of(sample)
        few = min(FEW_AXES, values.shape[1] // 2, len(sample) // 4)
        if principal.variances[:few].sum() < NEARLY_ALL * principal.variances.sum():
            return Frame.unrotated(values, pixel_range)
        variances = principal.variances * (principal.unit / pixel_range) ** 2
        kept = 2 * few
        unit = np.asarray(pixel_range)
        return replace(principal, axes=principal.axes[:, :kept], unit=unit, variances=variances[:kept])

    def build(self, frame: Frame) -> Glow:
        variances = torch.tensor(frame.variances, dtype=torch.float32)
        directions = torch.tensor(frame.axes.T.copy(), dtype=torch.float32)
        return Glow(variances, directions, self.shape, *SIZES[self.size][:2])

    def train(self, network: Glow, region: Region, scales: FloatArray) -> bool:
        def loss(clean: Tensor, noise: Tensor, delta: Tensor) -> Tensor:
            if torch.is_grad_enabled():
                return negative_log_likelihood(network, clean, noise, delta)
            with torch.random.fork_rng(devices=[clean.device] if clean.is_cuda else []):
                torch.manual_seed(0)  # checkpoints can be compared only on the same filler
                return negative_log_likelihood(network, clean, noise, delta)

        *_, steps, pixels = SIZES[self.size]
        batch = 2 * int(np.clip(pixels // network.pixels // 2, 2, 64))
        schedule = Schedule(self.steps or steps, self.learning_rate, batch, held_out_rows=4 * batch)
        return train(network, loss, region.values, scales, schedule)
