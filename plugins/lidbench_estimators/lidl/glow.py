"""A multi-scale Glow conditioned on δ."""

import math

import torch
from nflows import transforms
from torch import Tensor, nn
from torch.nn import functional

from lidbench_estimators.lidl.density import Density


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
        steps += [norm, transforms.OneByOneConvolution(channels), coupling]
    return transforms.CompositeTransform(steps)


class Glow(Density):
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

    def loss(self, clean: Tensor, noise: Tensor, scale: Tensor) -> Tensor:
        if torch.is_grad_enabled():
            return super().loss(clean, noise, scale)
        with torch.random.fork_rng(devices=[clean.device] if clean.is_cuda else []):
            torch.manual_seed(0)  # checkpoints can be compared only on the same filler
            return super().loss(clean, noise, scale)

    def log_density(self, values: Tensor, delta: Tensor) -> Tensor:
        noise, log_determinant = self.to_noise(values, delta)
        return log_determinant - 0.5 * (noise.square() + math.log(2 * math.pi)).sum(1)
