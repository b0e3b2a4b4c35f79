"""Let held-out likelihood choose which flow to train, and for how long."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, cast

import torch
from torch import Tensor, nn

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.models.atlas import Region
from lidbench_estimators.models.autoregressive import DeepFlow, Flow, WideFlow
from lidbench_estimators.models.conditioner import Conditioner
from lidbench_estimators.models.frame import Frame
from lidbench_estimators.models.network import COARSE_SCALE, Network
from lidbench_estimators.models.training import (
    Examples,
    Schedule,
    affordable,
    negative_log_likelihood,
    optimise,
)
from lidbench_estimators.spaces import Points

BASE_STEPS, MOST_STEPS = 350, 1300  # in a round; between these, one more step for every five rows
TRIAL, LONGER = 0.3, 1.5  # in rounds; a shorter trial picks the worse flow more often
WORTH_MORE = 0.1  # a round that gains this many nats for each dimension of the data earns a longer one
BATCH = 256
COARSE_WIDTH = 128  # bfloat16 gains little on narrower layers
FEWEST_SEEN, SEEN_PER_DIMENSION = 16, 3  # the axes that the wide flow's units see; fewer give each more units
TOP_FREQUENCY = 40
MANY_AXES, MANY_AXES_RATE = 128, 0.5  # a flow on more axes needs a lower learning rate


class Contest(Network):
    """Some flows by name, and after training only the best of them."""

    def __init__(self, flows: Mapping[str, Flow]) -> None:
        super().__init__(max(flow.axes for flow in flows.values()))
        self.flows = nn.ModuleDict(flows)

    def keep(self, name: str) -> None:
        self.flows = nn.ModuleDict({name: self.flows[name]})
        self.axes = self.winner.axes

    @property
    def winner(self) -> Flow:
        (flow,) = self.flows.values()
        return cast(Flow, flow)

    def load(self, arrays: Mapping[str, Any]) -> None:
        self.keep(next(name for name in self.flows if f"flows.{name}.variances" in arrays))
        super().load(arrays)

    def log_prob(self, values: Tensor, delta: Tensor) -> Tensor:
        return self.winner.log_prob(values, delta)


@dataclass(frozen=True)
class FlowBuilder:
    kind: Literal["maf", "nsf"]
    steps: int | None
    learning_rate: float

    splits = True

    def frame(self, values: FloatArray, points: Points) -> Frame:
        return Frame.of(values)

    def build(self, frame: Frame) -> Contest:
        variances = torch.tensor(frame.variances, dtype=torch.float32)
        if self.kind == "nsf":
            return Contest({"deep": DeepFlow(variances, bends=True)})
        return Contest({"deep": DeepFlow(variances, bends=False), "wide": WideFlow(variances)})

    def train(self, network: Contest, region: Region, scales: FloatArray) -> bool:
        """Give each flow a short trial, and the best a full round. If that gains much, add a longer one."""
        flows = cast(dict[str, Flow], dict(network.flows))
        for flow in flows.values():
            _prepare(flow, region, scales[0])
        examples = Examples.of(
            network.tensor(region.values), scales, self._schedule(flows["deep"], region, 1)
        )
        gains = dict.fromkeys(flows, 0.0)  # in nats, over the Gaussian

        def advance(name: str, length: float) -> float:
            flow = flows[name]
            loss, schedule = partial(negative_log_likelihood, flow), self._schedule(flow, region, length)
            to_beat = None if gains[name] else flow.gaussian_loss
            gain = optimise(flow, loss, examples.leading(flow.axes), schedule, to_beat)
            gains[name] += gain
            return gain

        leader = max(flows, key=lambda name: advance(name, TRIAL))
        if not gains[leader]:
            return False
        lead = gains[leader] - gains["deep"]
        rounds = {leader: advance(leader, 1)}
        # The deep flow starts slowly, so it stays in the race while one round could close the gap.
        if leader != "deep" and lead < rounds[leader] and flows["deep"].axes == flows[leader].axes:
            rounds["deep"] = advance("deep", 1)
        winner = max(rounds, key=gains.__getitem__)
        if rounds[winner] > WORTH_MORE * region.rough_dimension and not self.steps:
            advance(winner, LONGER)
        network.keep(winner)
        return True

    def _schedule(self, flow: Flow, region: Region, length: float) -> Schedule:
        """A round times `length`. All rounds of all parts share one budget of work."""
        usual = min(BASE_STEPS + len(region.values) / 5, MOST_STEPS)
        steps = self.steps or affordable(flow, usual, round(5 * BATCH / region.share**0.5))
        return Schedule(
            max(int(length * steps), 1),
            self.learning_rate * (MANY_AXES_RATE if flow.axes > MANY_AXES else 1),
            BATCH,
            weight_decay=0.1,
            held_out_rows=1024,
            least_gain=0.01,
            gives_up=False,
            checks=10,
        )


def _prepare(flow: Flow, region: Region, finest_scale: float) -> None:
    """Suit an untrained flow to the data."""
    if isinstance(flow, WideFlow):
        reach = min(max(round(SEEN_PER_DIMENSION * region.rough_dimension), FEWEST_SEEN), flow.axes)
        flow.tune(reach, min(region.top_frequency, TOP_FREQUENCY))
    for module in flow.modules():
        if isinstance(module, Conditioner):
            module.coarse = module.width >= COARSE_WIDTH and bool(finest_scale >= COARSE_SCALE)
