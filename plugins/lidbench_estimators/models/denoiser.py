"""The small noise-conditioned denoiser that `tangent`, `flipd`, `nb` and `lhsd` read."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.models.atlas import Region
from lidbench_estimators.models.frame import Frame
from lidbench_estimators.models.network import COARSE_SCALE, Network, coarsely
from lidbench_estimators.models.training import Schedule, affordable, squared_error, train
from lidbench_estimators.spaces import Points

# Thinner axes than those learned keep the linear denoiser. Too many slow the network, and add noise.
LEARNED_AXES = (192, 512)
AXES_PER_WIDE_AXIS = 5  # between those bounds, for each axis of typical width that the variance would fill
NARROWEST, WIDEST = 128, 256
WAVES = 48
BLOCKS = 2

SCALES = 1.3 / 1.45 ** np.arange(15, -1, -1)  # from 0.005 to 1.3, in units of the data's spread
FEWEST_SCALES = 11
STEPS = 3000  # for the whole of the data; small parts and small samples get fewer
TRIMMED_STEPS = 2000  # enough for data with few wide axes, once its many thin ones are left out
BATCH = 192
MANY_AXES = 64  # with more, a network does worse than the Gaussian for long before it does better
WIDE_RATE = 0.5  # and needs a lower learning rate
COARSE_AXES = 128  # bfloat16 gains little on fewer axes


class WaveDenoiser(Network):
    """x̂(y, σ) = w·y + σ·sqrt(w)·net(y, σ), where w = λ / (λ + σ²) is the exact denoiser for a Gaussian.

    The network sees the whitened point and sine waves of it, which let it follow tight windings. The waves'
    frequencies are learned, and they fade with σ as blurring would fade them. It also sees the point's
    radius, and can stretch along it, since so much data is normalised.

    If it is marked `coarse`, its layers multiply in bfloat16 on a processor that does so natively.
    """

    variances: Tensor
    base_waves: Tensor
    phases: Tensor
    gain_powers: Tensor
    coarse: Tensor

    def __init__(self, variances: Tensor) -> None:
        super().__init__(len(variances))
        self.register_buffer("variances", variances)
        width = min(max(NARROWEST, 2 * self.axes), WIDEST)
        self.register_buffer("base_waves", torch.zeros(self.axes, WAVES))
        self.register_buffer("phases", 2 * math.pi * torch.rand(WAVES))
        self.wave_shifts = nn.Parameter(torch.zeros(self.axes, WAVES))
        self.first = nn.Linear(self.axes + WAVES + 3, width)
        self.gates = nn.ModuleList(nn.Linear(width, 2 * width) for _ in range(BLOCKS))
        self.mixes = nn.ModuleList(nn.Linear(width, width) for _ in range(BLOCKS))
        self.last = nn.Linear(width, self.axes + 1)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)
        # Pulling a point onto the manifold takes a gain of 1/σ. Units that have such gains built in carry
        # what is learned at large σ, where the signal is strong, down to small σ.
        self.register_buffer("gain_powers", torch.linspace(0, -0.5, width))
        self.register_buffer("coarse", torch.tensor(False))

    def tune_waves(self, top_frequency: float) -> None:
        """Spread the frequencies up to the given one. Every other wave favours the thin axes."""
        frequencies = torch.logspace(math.log10(min(top_frequency / 8, 3)), math.log10(top_frequency), WAVES)
        self.base_waves.copy_(functional.normalize(torch.randn(self.axes, WAVES), dim=0) * frequencies)
        self.base_waves[:, ::2] *= (self.variances[:, None] + 0.05).rsqrt()

    def forward(self, noisy: Tensor, scale: Tensor) -> Tensor:
        variances, log_scale = self.variances, (2 * scale).log()
        blurred = variances + scale**2
        frequencies = torch.add(self.base_waves, self.wave_shifts, alpha=2)
        fade = torch.exp(-0.5 * scale**2 * frequencies.square().sum(0))
        waves = torch.addmm(self.phases, noisy, frequencies).sin() * fade
        white = noisy * blurred.rsqrt()
        radius = (noisy.square() - blurred).sum(1, keepdim=True) / blurred.norm(dim=1, keepdim=True)
        features = torch.cat([white, waves, 4 * torch.tanh(radius / 4), log_scale + 1, scale], dim=1)
        with coarsely(bool(self.coarse)):
            hidden = self.first(features)
            for gate, mix in zip(self.gates, self.mixes, strict=True):
                switch, value = gate(hidden).chunk(2, dim=1)
                hidden = hidden + mix(functional.silu(switch) * value)
            outputs = self.last(hidden * torch.exp(self.gain_powers * log_scale))
        shift, stretch = outputs.float().split(self.axes, dim=1)
        correction: Tensor = shift + stretch * white
        kept = variances / blurred
        return kept * noisy + scale * kept.sqrt() * correction


@dataclass(frozen=True)
class DenoiserBuilder:
    """`axes` is the number of axes to learn, which by default follows from the variances."""

    steps: int | None
    learning_rate: float
    axes: int | None = None

    splits = True

    def frame(self, values: FloatArray, points: Points) -> Frame:
        return Frame.of(values).compressed(values)

    def build(self, frame: Frame) -> WaveDenoiser:
        wide_axes = frame.variances.sum() / frame.spread**2
        axes = self.axes or int(np.clip(AXES_PER_WIDE_AXIS * wide_axes, *LEARNED_AXES))
        return WaveDenoiser(torch.tensor(frame.variances[:axes], dtype=torch.float32))

    def train(self, network: WaveDenoiser, region: Region, scales: FloatArray) -> bool:
        network.tune_waves(min(region.top_frequency, 1 / scales[0]))
        network.coarse.fill_(bool(network.axes >= COARSE_AXES and scales[0] >= COARSE_SCALE))
        trimmed = network.axes < min(len(region.frame.variances), LEARNED_AXES[1])
        usual = min((TRIMMED_STEPS if trimmed else STEPS) * region.share**0.5, 400 + 2 * len(region.values))
        steps, wide = self.steps or affordable(network, usual, BATCH), network.axes > MANY_AXES
        rate = self.learning_rate * (WIDE_RATE if wide else 1)
        schedule = Schedule(steps, rate, BATCH, coarse_bias=2, weight_decay=0.2, gives_up=not wide)
        return train(network, partial(squared_error, network), region.values, scales, schedule)


def resolved_scales(region: Region) -> FloatArray:
    """The last of SCALES. Dense data shows finer ones; on sparse data, training on them only adds noise."""
    finest = int(np.searchsorted(SCALES, region.finest_scale))
    return SCALES[min(finest, len(SCALES) - FEWEST_SCALES) :]
