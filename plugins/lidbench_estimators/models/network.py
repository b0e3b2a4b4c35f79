"""A network, and the builder that says how one kind of network is made."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor, nn

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.models.atlas import Region
from lidbench_estimators.models.frame import Frame
from lidbench_estimators.spaces import Points

SMALL_NETWORK = 150_000  # with less work per row than this, a second thread costs more than it gives
FARTHEST = 1e3  # a query further out than this would overflow float32 in a gated network
COARSE_SCALE = 0.015  # bfloat16 would blur finer noise scales
NATIVE_BFLOAT16 = hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get(
    "avx512_bf16", False
)


class Network(nn.Module):
    """A denoiser or a density on the leading `axes` axes of a frame. It takes one noise scale per row."""

    def __init__(self, axes: int) -> None:
        super().__init__()
        self.axes = axes

    @property
    def work(self) -> int:
        """About how many multiplications one row takes."""
        return sum(weights.numel() for weights in self.parameters())

    def tensor(self, values: FloatArray) -> Tensor:
        """The leading axes of rows in the network's frame, on its device."""
        device = next(iter([*self.buffers(), *self.parameters()])).device
        return torch.tensor(
            values[:, : self.axes].clip(-FARTHEST, FARTHEST), dtype=torch.float32, device=device
        )

    def arrays(self) -> dict[str, Any]:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}

    def load(self, arrays: Mapping[str, Any]) -> None:
        """Become the network that gave these `arrays`."""
        for name, buffer in self.named_buffers(recurse=False):
            buffer.resize_(arrays[name].shape)  # a mixture's size is known only once it is fitted
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


N = TypeVar("N", bound=Network)


class Builder(Protocol[N]):
    """A frozen dataclass of all that decides a network, but for the data and the seed."""

    @property
    def splits(self) -> bool:
        """Whether parts of the data that lie far apart get a network each."""

    def frame(self, values: FloatArray, points: Points) -> Frame:
        """The coordinates to learn in, for standardised rows of `points`."""

    def build(self, frame: Frame) -> N:
        """An untrained network."""

    def train(self, network: N, region: Region, scales: FloatArray) -> bool:
        """Train for noise from the first scale to the last. True if that beats the frame's Gaussian."""


def fit(builder: Builder[N], region: Region, scales: FloatArray, seed: int, device: str) -> dict[str, Any]:
    """The weights of a trained network, or none where the Gaussian is as good."""
    with torch.random.fork_rng(devices=[] if device == "cpu" else [device]):
        torch.manual_seed(seed)
        network = builder.build(region.frame).to(device)
        with tuned_torch(network):
            return network.arrays() if builder.train(network, region, scales) else {}


def restore(builder: Builder[N], frame: Frame, weights: Mapping[str, Any], device: str) -> N | None:
    """The network that has the weights from `fit`, ready to be read."""
    if not weights:
        return None
    with torch.random.fork_rng(devices=[]):
        network = builder.build(frame)
        network.load(weights)
    return network.requires_grad_(False).eval().to(device)


def coarsely(wanted: bool) -> AbstractContextManager[object]:
    """Multiply in bfloat16, if that is wanted and the processor does it natively."""
    return torch.autocast("cpu", torch.bfloat16) if wanted and NATIVE_BFLOAT16 else nullcontext()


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
