"""Autoregressive flows conditioned on δ: one flow serves every noise scale."""

import math
from abc import abstractmethod

import torch
from nflows.transforms.autoregressive import AutoregressiveTransform
from torch import Tensor, nn
from torch.nn import functional

from lidbench_estimators.models import spline
from lidbench_estimators.models.conditioner import Conditioner
from lidbench_estimators.models.network import Network

DEEP_AXES, WIDE_AXES = 128, 512  # thinner axes than these stay Gaussian
LAYERS = 2
DEEP_COMPONENTS = 4
MIXING_RATE = 2  # the linear maps have far to turn, so they move this many times as fast as other weights
MOST_COMPONENTS, COMPONENTS_IN_ALL = 8, 256  # for an axis of the wide flow, and for all of its axes
WAVES = 48


class Flow(Network):
    """The exact whitening (Σ + δ²I)^−½, and then a learned density."""

    variances: Tensor

    def __init__(self, variances: Tensor) -> None:
        super().__init__(len(variances))
        self.register_buffer("variances", variances)

    @abstractmethod
    def white_log_prob(self, white: Tensor, delta: Tensor) -> Tensor:
        """The log-density of whitened rows, plus ½ log 2π for each axis."""

    def log_prob(self, values: Tensor, delta: Tensor) -> Tensor:
        white, constant = self._whiten(values, delta)
        return constant + self.white_log_prob(white, delta)

    def gaussian_loss(self, clean: Tensor, noise: Tensor, delta: Tensor) -> Tensor:
        """The loss of the whitening alone. The untrained flow does worse, as its components start apart."""
        white, constant = self._whiten(clean + delta * noise, delta)
        return (0.5 * white.square().sum(1) - constant).mean()

    def _whiten(self, values: Tensor, delta: Tensor) -> tuple[Tensor, Tensor]:
        """The whitened rows, and the log of the Gaussian's normalising constant."""
        blurred = self.variances + delta.square()
        return values * blurred.rsqrt(), -0.5 * (2 * math.pi * blurred).log().sum(1)


class Layer(AutoregressiveTransform):  # type: ignore[misc]
    """Shift and scale each axis and, in a spline flow, bend it too. It starts as the identity."""

    def __init__(self, axes: int, width: int, bends: bool) -> None:
        super().__init__(Conditioner(axes, 2 + bends * spline.NUMBERS, width))
        self.bends = bends

    def _elementwise_forward(self, inputs: Tensor, numbers: Tensor) -> tuple[Tensor, Tensor]:
        shift, log_scale = numbers[:2] if self.bends else numbers
        log_scale = 3 * torch.tanh(log_scale / 3)
        outputs = (inputs - shift) * log_scale.exp()
        if self.bends:
            outputs, log_slope = spline.spline(outputs, numbers[2:] / 4)
            log_scale = log_scale + log_slope
        return outputs, log_scale.sum(1)


class DeepFlow(Flow):
    """Autoregressive layers in opposite orders, on an autoregressive mixture. It suits closed manifolds.

    A learned linear map comes before each, since the principal axes are seldom the best to predict one from
    another.
    """

    def __init__(self, variances: Tensor, bends: bool) -> None:
        super().__init__(variances[:DEEP_AXES])
        width = min(max(4 * self.axes, 32), 160)
        self.mixing = nn.Parameter(torch.zeros(LAYERS + 1, self.axes, self.axes))
        self.layers = nn.ModuleList(Layer(self.axes, width, bends) for _ in range(LAYERS))
        self.base = _mixture_conditioner(self.axes, DEEP_COMPONENTS, width)

    def white_log_prob(self, white: Tensor, delta: Tensor) -> Tensor:
        context = (6 * delta).log()
        maps = torch.eye(self.axes, device=white.device).add(self.mixing, alpha=MIXING_RATE)
        first, *later = maps
        noise, log_determinant = white @ first, maps.slogdet()[1].sum()
        for layer, mixing in zip(self.layers, later, strict=True):
            noise, log_slopes = layer(noise, context)
            noise, log_determinant = noise.flip(1) @ mixing, log_determinant + log_slopes
        logits, means, sharpness = self.base(noise, context).unflatten(0, (3, -1))
        return log_determinant + _mixture(noise, logits, means, 5 * torch.tanh(sharpness / 5))


class WideFlow(Flow):
    """One wide layer, in which each axis is a mixture given the leading axes and sine waves of them.

    It suits tight windings, and data that bends through hundreds of axes. A component's variance is
    δ² + λ·exp(−2s) on an axis of variance λ, so the network learns only the data's own part, s.
    """

    wave_mask: Tensor
    phases: Tensor

    def __init__(self, variances: Tensor) -> None:
        super().__init__(variances[:WIDE_AXES])
        components = min(max(COMPONENTS_IN_ALL // self.axes, 1), MOST_COMPONENTS)
        self.base = _mixture_conditioner(self.axes, components, min(max(2 * self.axes, 96), 256), WAVES)
        self.frequencies = nn.Parameter(torch.zeros(self.axes, WAVES))
        self.register_buffer("wave_mask", torch.zeros(self.axes, WAVES))
        self.register_buffer("phases", 2 * math.pi * torch.rand(WAVES))

    def tune(self, reach: int, top_frequency: float) -> None:
        """Let it see the axes before `reach`, in waves of frequencies up to the given one."""
        degrees = 1 + (torch.rand(WAVES) ** 2 * (reach - 1)).long()
        self.base.connect(reach, degrees)
        sees = torch.arange(self.axes)[:, None] < degrees
        lengths = torch.logspace(math.log10(min(top_frequency / 8, 2)), math.log10(top_frequency), WAVES)
        self.wave_mask.copy_(2 * sees)  # the factor doubles the pace at which the frequencies are learned
        self.frequencies.data.copy_(functional.normalize(torch.randn(sees.shape) * sees, dim=0) * lengths / 2)

    def white_log_prob(self, white: Tensor, delta: Tensor) -> Tensor:
        blur = delta.square()
        noise_share = blur / (self.variances + blur)
        signal_share = 1 - noise_share
        signal_spread = signal_share.sqrt()
        signal, frequencies = white * signal_spread, self.frequencies * self.wave_mask
        fade = torch.exp(-0.5 * blur * frequencies.square().sum(0))
        waves = torch.addmm(self.phases, signal, frequencies).sin() * fade
        logits, means, sharpness = self.base(signal, (6 * delta).log(), waves).unflatten(0, (3, -1))
        variances = torch.addcmul(noise_share, signal_share, torch.exp(-10 * torch.tanh(sharpness / 5)))
        return _mixture(white, logits, means * signal_spread, -0.5 * variances.log())


def _mixture_conditioner(axes: int, components: int, width: int, extra: int = 0) -> Conditioner:
    """It gives each component's logit, mean and sharpness. Components that start alike would stay alike."""
    conditioner = Conditioner(axes, 3 * components, width, extra)
    means = (torch.arange(components) - (components - 1) / 2) / 3
    conditioner.last.bias.data.view(3, components, axes)[1] = means[:, None]
    return conditioner


def _mixture(values: Tensor, logits: Tensor, means: Tensor, log_scales: Tensor) -> Tensor:
    """The log-density of a Gaussian mixture on each axis, plus ½ log 2π. The components come first."""
    terms = log_scales - 0.5 * ((values - means) * log_scales.exp()).square()
    return (terms[0] if len(terms) == 1 else (logits.log_softmax(0) + terms).logsumexp(0)).sum(1)
