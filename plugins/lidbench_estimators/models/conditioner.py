"""Masked networks, whose numbers for an axis depend only on the axes before it.

Axis i, counted from 0, has degree i + 1 as an input and degree i as an output. log δ has degree 0.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lidbench_estimators.models.network import coarsely


class _Masked(nn.Linear):
    """A linear layer whose outputs see only the inputs of no higher degree."""

    mask: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.register_buffer("mask", torch.zeros(outputs, inputs))

    def connect(self, in_degrees: Tensor, out_degrees: Tensor) -> None:
        self.mask.copy_(out_degrees[:, None] >= in_degrees)

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self.weight * self.mask, self.bias)


class Conditioner(nn.Module):
    """A gated network with `count` numbers per axis, from log δ, the axes before it and `extra` features.

    nflows' own never lets the context reach the first axis, and does not start at zero. While it is marked
    `coarse`, which is not saved, it multiplies in bfloat16.
    """

    def __init__(self, axes: int, count: int, width: int, extra: int = 0) -> None:
        super().__init__()
        self.axes, self.count, self.width = axes, count, width
        self.coarse = False
        self.first = _Masked(1 + axes + extra, width)
        self.gate = _Masked(width, 2 * width)
        self.mix = _Masked(width, width)
        self.last = _Masked(width, count * axes)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)
        self.first.weight.data *= 2  # a few inputs are all that most units see
        self.connect(axes, torch.full((extra,), axes))

    def connect(self, reach: int, extra_degrees: Tensor) -> None:
        """Spread the hidden units evenly over the degrees below `reach`."""
        hidden = torch.arange(self.width) * reach // self.width
        self.first.connect(torch.cat([torch.arange(self.axes + 1), extra_degrees]), hidden)
        self.gate.connect(hidden, hidden.repeat(2))
        self.mix.connect(hidden, hidden)
        self.last.connect(hidden, torch.arange(self.axes).repeat(self.count))

    def forward(self, inputs: Tensor, context: Tensor, *extra: Tensor) -> Tensor:
        """The numbers, of shape (count, rows, axes)."""
        with coarsely(self.coarse):
            hidden = self.first(torch.cat([context, inputs, *extra], dim=1))
            switch, value = self.gate(hidden).chunk(2, dim=1)
            outputs: Tensor = self.last(hidden + self.mix(functional.silu(switch) * value))
        return outputs.view(len(inputs), self.count, self.axes).transpose(0, 1).to(inputs.dtype).contiguous()
