"""The one training loop, for any network that learns from blurred data."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from tqdm import tqdm

from lidbench_estimators.arrays import FloatArray

CHECKS = 20
AVERAGED_SHARE = 0.03  # of the steps; checks see a running average, or the steps' own noise would hide a gain
HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 1000
WARM_UP = 0.05
GRADIENT_LIMIT = 5.0
SMALL_NETWORK = 150_000  # with less work per row than this, a second thread costs more than it gives
FARTHEST = 1e3  # a query further out than this would overflow float32 in a gated network
MOST_WORK = 4e11  # weights × rows seen in training: about half a minute of one core
GIVE_UP_AT = 6  # the check at which a network that has gained nothing stops


class Network(nn.Module, ABC):
    """A model of the data blurred by Gaussian noise of any scale in a range.

    It starts out as a Gaussian, and `trained` is set once it does better. It models the leading `axes` axes.
    """

    trained: Tensor
    scale_range: Tensor

    def __init__(self, axes: int) -> None:
        super().__init__()
        self.axes = axes
        self.register_buffer("trained", torch.tensor(False))
        self.register_buffer("scale_range", torch.ones(2))

    @abstractmethod
    def loss(self, clean: Tensor, noise: Tensor, scale: Tensor) -> Tensor:
        """The mean loss per row on `clean + scale * noise`, with one scale per row, as a column."""

    @abstractmethod
    def denoise(self, noisy: Tensor, scale: Tensor) -> Tensor:
        """The expected clean point."""

    def untrained_loss(self, clean: Tensor, noise: Tensor, scale: Tensor) -> Tensor:
        """The loss of the Gaussian that training has to beat."""
        return self.loss(clean, noise, scale)

    def tensor(self, values: FloatArray) -> Tensor:
        """The leading axes of rows in the network's frame, on its device."""
        leading = values[:, : self.axes].clip(-FARTHEST, FARTHEST)
        return torch.tensor(leading, dtype=torch.float32, device=self.trained.device)

    def affordable(self, steps: float, batch: int) -> int:
        """Fewer steps for a network so large that the usual number would take minutes."""
        return max(int(min(steps, MOST_WORK / (self.work * batch))), 1)

    @property
    def work(self) -> int:
        """About how many multiplications one row takes."""
        return sum(weights.numel() for weights in self.parameters())


@dataclass(frozen=True)
class Schedule:
    """How to train.

    Attributes:
        coarse_bias: Above 1, large noise scales are drawn more often than small ones.
        least_gain: A network whose loss falls by less than this times sqrt(axes) has found nothing to learn.
        gives_up: Whether to stop early if it has found nothing.
    """

    steps: int
    learning_rate: float
    batch: int = 256
    coarse_bias: float = 1.0
    weight_decay: float = 0.0
    held_out_rows: int = 2048
    least_gain: float = 2e-3
    gives_up: bool = True


@contextmanager
def tuned_torch(network: Network) -> Iterator[None]:
    """Torch's settings for a network of this size, put back afterwards."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if network.work < SMALL_NETWORK else threads)
    torch.set_flush_denormal(True)  # the tails of mixtures underflow, and denormal numbers are slow
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def train(network: Network, data: Tensor, schedule: Schedule) -> None:
    """Train with fresh noise in every batch, and keep the weights that do best on noisy held-out rows."""
    data = data[torch.randperm(len(data), device=data.device)]
    count = max(min(int(HELD_OUT_SHARE * len(data)), MOST_HELD_OUT), 1)
    held_out, data = data[:count], data[count:]
    repeated = held_out[torch.arange(schedule.held_out_rows // 2, device=data.device) % count]
    validation = _blur(repeated, network, schedule)
    weights, gradient = _flatten(network)
    optimiser = torch.optim.AdamW(
        [weights], betas=(0.9, 0.99), weight_decay=schedule.weight_decay, fused=True
    )

    with torch.no_grad():
        first = network.untrained_loss(*validation).item()
    best, best_weights = first - schedule.least_gain * math.sqrt(data[0].numel()), weights.clone()
    average = weights.clone()
    checks = {math.ceil(schedule.steps * check / CHECKS): check for check in range(1, CHECKS + 1)}
    for step in tqdm(range(1, schedule.steps + 1), desc="Training", leave=False, delay=2, disable=None):
        rows = torch.randint(len(data), (schedule.batch // 2,), device=data.device)
        gradient.zero_()
        loss = network.loss(*_blur(data[rows], network, schedule))
        torch.autograd.backward(loss)
        gradient *= (GRADIENT_LIMIT / gradient.norm()).clamp(max=1)
        done = step / schedule.steps
        optimiser.param_groups[0]["lr"] = schedule.learning_rate * min(done / WARM_UP, 1.01 - done)
        optimiser.step()
        average.lerp_(weights, min(1 / (AVERAGED_SHARE * schedule.steps), 1))
        if step in checks:
            current = weights.clone()
            weights.copy_(average)
            with torch.no_grad():
                score = network.loss(*validation).item()
            weights.copy_(current)
            if math.isnan(score) or not loss.item() < first + 100 * data[0].numel():
                raise FloatingPointError(f"Training diverged by step {step}. Lower learning_rate.")
            if score < best:
                best, best_weights = score, average.clone()
                network.trained.fill_(True)
            elif schedule.gives_up and checks[step] >= GIVE_UP_AT and not network.trained:
                break
    weights.copy_(best_weights)
    network.zero_grad()
    network.requires_grad_(False).eval()


def _blur(clean: Tensor, network: Network, schedule: Schedule) -> tuple[Tensor, Tensor, Tensor]:
    """Each row twice, with opposite noise, which cancels most of the noise's share in the gradient."""
    low, high = network.scale_range
    position = torch.rand(len(clean), 1, device=clean.device) ** (1 / schedule.coarse_bias)
    scale, noise = low * (high / low) ** position, torch.randn_like(clean)
    return torch.cat([clean, clean]), torch.cat([noise, -noise]), torch.cat([scale, scale])


def _flatten(network: Network) -> tuple[Tensor, Tensor]:
    """Make all weights views of one vector, and all gradients of another: a step is then one operation."""
    parameters = list(network.parameters())
    weights = nn.utils.parameters_to_vector(parameters).detach()
    gradient = weights.grad = torch.zeros_like(weights)
    sizes = [parameter.numel() for parameter in parameters]
    for parameter, own, own_gradient in zip(
        parameters, torch.split(weights, sizes), torch.split(gradient, sizes), strict=True
    ):
        parameter.data, parameter.grad = own.view(parameter.shape), own_gradient.view(parameter.shape)
    return weights, gradient
