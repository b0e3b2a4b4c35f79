"""The small noise-conditioned denoiser that `tangent`, `flipd`, `nb` and `lhsd` read."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from lidbench_estimators.learned.training import Network

MOST_LEARNED_AXES = 512  # thinner axes than these keep the linear denoiser
NARROWEST, WIDEST = 128, 256
WAVES = 48
BLOCKS = 2


class Denoiser(Network):
    """x̂(y, σ) = w·y + σ·sqrt(w)·net(y, σ), where w = λ / (λ + σ²) is the exact denoiser for a Gaussian.

    The network sees the whitened point and sine waves of it, which let it follow tight windings. The waves'
    frequencies are learned, and they fade with σ as blurring would fade them. It also sees the point's
    radius, and can stretch along it, since so much data is normalised.
    """

    variances: Tensor
    base_waves: Tensor
    phases: Tensor
    gain_powers: Tensor

    def __init__(self, variances: Tensor) -> None:
        super().__init__(min(len(variances), MOST_LEARNED_AXES))
        self.register_buffer("variances", variances[: self.axes])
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

    def tune_waves(self, top_frequency: float) -> None:
        """Spread the frequencies up to the given one. Every other wave favours the thin axes."""
        frequencies = torch.logspace(math.log10(min(top_frequency / 8, 3)), math.log10(top_frequency), WAVES)
        self.base_waves.copy_(functional.normalize(torch.randn(self.axes, WAVES), dim=0) * frequencies)
        self.base_waves[:, ::2] *= (self.variances[:, None] + 0.05).rsqrt()

    def denoise(self, noisy: Tensor, scale: Tensor) -> Tensor:
        variances, log_scale = self.variances, (2 * scale).log()
        blurred = variances + scale**2
        frequencies = torch.add(self.base_waves, self.wave_shifts, alpha=2)
        fade = torch.exp(-0.5 * scale**2 * frequencies.square().sum(0))
        waves = torch.addmm(self.phases, noisy, frequencies).sin() * fade
        white = noisy * blurred.rsqrt()
        radius = (noisy.square() - blurred).sum(1, keepdim=True) / blurred.norm(dim=1, keepdim=True)
        hidden = self.first(
            torch.cat([white, waves, 4 * torch.tanh(radius / 4), log_scale + 1, scale], dim=1)
        )
        for gate, mix in zip(self.gates, self.mixes, strict=True):
            switch, value = gate(hidden).chunk(2, dim=1)
            hidden = hidden + mix(functional.silu(switch) * value)
        shift, stretch = self.last(hidden * torch.exp(self.gain_powers * log_scale)).split(self.axes, dim=1)
        correction: Tensor = shift + stretch * white
        kept = variances / blurred
        return kept * noisy + scale * kept.sqrt() * correction

    def loss(self, clean: Tensor, noise: Tensor, scale: Tensor) -> Tensor:
        error: Tensor = (self.denoise(clean + scale * noise, scale) - clean) / scale
        return error.square().sum() / len(clean)
