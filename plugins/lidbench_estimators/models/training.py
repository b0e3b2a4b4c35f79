"""The one training loop, for any network that learns from blurred data."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw
from tqdm import tqdm

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.models import Denoiser, Density
from lidbench_estimators.models.network import Network

Loss = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Takes clean rows, unit noise, and a column of scales, and gives the mean loss on the blurred rows."""

AVERAGED_SHARE = 0.03  # of the steps; checks see a running average, or the steps' own noise would hide a gain
HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 1000
WARM_UP = 0.05
GRADIENT_LIMIT = 5.0
MOST_WORK = 4e11  # weights × rows seen in training: about half a minute of one core
GIVE_UP_AT = 6  # the check at which a network that has gained nothing stops


@dataclass(frozen=True)
class Schedule:
    """How to train.

    Attributes:
        coarse_bias: Above 1, large noise scales are drawn more often than small ones.
        least_gain: A network whose loss falls by less than this times sqrt(axes) has found nothing to learn.
        gives_up: Whether to stop early if it has found nothing.
        checks: How often the held-out rows are scored.
    """

    steps: int
    learning_rate: float
    batch: int = 256
    coarse_bias: float = 1.0
    weight_decay: float = 0.0
    held_out_rows: int = 2048
    least_gain: float = 2e-3
    gives_up: bool = True
    checks: int = 20


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows to learn from, the least and the greatest scale, and held-out rows as a loss takes them."""

    rows: Tensor
    ends: Tensor
    held_out: tuple[Tensor, Tensor, Tensor]

    @classmethod
    def of(cls, rows: Tensor, scales: FloatArray, schedule: Schedule) -> Self:
        ends = rows.new_tensor(scales[[0, -1]])
        rows = rows[torch.randperm(len(rows), device=rows.device)]
        count = max(min(int(HELD_OUT_SHARE * len(rows)), MOST_HELD_OUT), 1)
        repeated = rows[torch.arange(schedule.held_out_rows // 2, device=rows.device) % count]
        return cls(rows[count:], ends, _blur(repeated, ends, schedule))

    def leading(self, axes: int) -> Self:
        clean, noise, scale = self.held_out
        return replace(self, rows=self.rows[:, :axes], held_out=(clean[:, :axes], noise[:, :axes], scale))


def affordable(network: Network, steps: float, batch: int) -> int:
    """Fewer steps for a network so large that the usual number would take minutes."""
    return max(int(min(steps, MOST_WORK / (network.work * batch))), 1)


def squared_error(denoiser: Denoiser, clean: Tensor, noise: Tensor, scale: Tensor) -> Tensor:
    error = (denoiser(clean + scale * noise, scale) - clean) / scale
    return error.square().sum() / len(clean)


def negative_log_likelihood(density: Density, clean: Tensor, noise: Tensor, scale: Tensor) -> Tensor:
    return -density.log_prob(torch.addcmul(clean, scale, noise), scale).mean()


def train(network: Network, loss: Loss, values: FloatArray, scales: FloatArray, schedule: Schedule) -> bool:
    """Train once on these rows. Returns whether that does better than the untrained network."""
    return optimise(network, loss, Examples.of(network.tensor(values), scales, schedule), schedule) > 0


def optimise(
    network: Network, loss: Loss, examples: Examples, schedule: Schedule, to_beat: Loss | None = None
) -> float:
    """Train with fresh noise in every batch, and keep the weights that do best on the held-out rows.

    Returns their gain over `to_beat`, which is by default the network as it was, or 0 if there is none.
    """
    data, ends, validation = examples.rows, examples.ends, examples.held_out
    weights, gradient = _flatten(network)
    descend = _optimiser(weights, gradient, schedule.weight_decay)

    with torch.no_grad():
        first = (to_beat or loss)(*validation).item()
    best, best_weights = first - schedule.least_gain * math.sqrt(data[0].numel()), weights.clone()
    average, improved = weights.clone(), False
    checks = {
        math.ceil(schedule.steps * (check + 1) / schedule.checks): check + 1
        for check in range(schedule.checks)
    }
    for step in tqdm(range(1, schedule.steps + 1), desc="Training", leave=False, delay=2, disable=None):
        rows = torch.randint(len(data), (schedule.batch // 2,), device=data.device)
        gradient.zero_()
        batch_loss = loss(*_blur(data[rows], ends, schedule))
        torch.autograd.backward(batch_loss)
        done = step / schedule.steps
        descend(schedule.learning_rate * min(done / WARM_UP, 1.01 - done))
        average.lerp_(weights, min(1 / (AVERAGED_SHARE * schedule.steps), 1))
        if step in checks:
            current = weights.clone()
            weights.copy_(average)
            with torch.no_grad():
                score = loss(*validation).item()
            weights.copy_(current)
            # One unlucky batch is no divergence, as long as the held-out rows do not bear it out.
            if not min(score, batch_loss.item()) < first + 100 * data[0].numel():
                raise FloatingPointError(f"Training diverged by step {step}. Lower learning_rate.")
            if score < best:
                best, best_weights, improved = score, average.clone(), True
            elif schedule.gives_up and checks[step] >= GIVE_UP_AT and not improved:
                break
    weights.copy_(best_weights)
    return first - best if improved else 0.0


def _optimiser(weights: Tensor, gradient: Tensor, weight_decay: float) -> Callable[[float], None]:
    """A step of AdamW at a given rate, on the clipped gradient. torch's own class is slow to call."""
    means, squares, steps = [torch.zeros_like(weights)], [torch.zeros_like(weights)], [weights.new_zeros(())]
    update = partial(adamw, fused=True, amsgrad=False, maximize=False, beta1=0.9, beta2=0.99, eps=1e-8)

    def descend(rate: float) -> None:
        gradient.mul_(torch.linalg.vector_norm(gradient).reciprocal_().mul_(GRADIENT_LIMIT).clamp_(max=1))
        update([weights], [gradient], means, squares, [], steps, lr=rate, weight_decay=weight_decay)

    return descend


def _blur(clean: Tensor, ends: Tensor, schedule: Schedule) -> tuple[Tensor, Tensor, Tensor]:
    """Each row twice, with opposite noise, which cancels most of the noise's share in the gradient."""
    low, high = ends.unbind()
    position = torch.rand(len(clean), 1, device=clean.device).pow_(1 / schedule.coarse_bias)
    scale, noise = low * (high / low).pow(position), torch.randn_like(clean)
    return torch.cat([clean, clean]), torch.cat([noise, -noise]), torch.cat([scale, scale])


def _flatten(network: Network) -> tuple[Tensor, Tensor]:
    """Make all weights views of one vector, and all gradients of another: a step is then one operation."""
    parameters = list(network.parameters())
    weights = nn.utils.parameters_to_vector(parameters).detach()
    gradient = torch.zeros_like(weights)
    sizes = [parameter.numel() for parameter in parameters]
    for parameter, own, own_gradient in zip(
        parameters, torch.split(weights, sizes), torch.split(gradient, sizes), strict=True
    ):
        parameter.data, parameter.grad = own.view(parameter.shape), own_gradient.view(parameter.shape)
    return weights, gradient
