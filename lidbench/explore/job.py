"""What `estimate` and `profile` share: the estimators to use, and the notices for the user."""

from collections.abc import Callable
from typing import Literal

from lidbench.errors import InputError
from lidbench.explore.panel import Panel
from lidbench.inputs import Data
from lidbench.registry import Registry, Selection
from lidbench.registry.component import Component

Role = Literal["scales", "local", "count", "quick-count", "discrete", "series"]
"""The curve against distance; a quick pointwise estimate; a whole number with its probability, and one that
trains nothing; the dimension of bits and counts; and the curve of a time series. "scales" and "series" leave
their curve in `scales_`."""


class Job:
    """`named` holds the estimators that the user chose. Without any, the entries' roles choose."""

    def __init__(
        self, registry: Registry, named: Selection | None, device: str, notify: Callable[[str], None] | None
    ) -> None:
        self.registry, self.device, self._notify = registry, device, notify
        self.named = [] if named is None else registry.select_estimators(named)
        self.notices: list[str] = []

    def say(self, *notices: str) -> None:
        for notice in notices:
            self.notices.append(notice)
            if self._notify:
                self._notify(notice)

    def in_roles(self, *roles: Role) -> list[Component]:
        """The first estimator in each of these roles that has one."""
        names = {offer.value.role: offer.name for offer in reversed(list(self.registry.estimators))}
        return [self.registry.select_estimators(names[role])[0] for role in roles if role in names]

    def in_role(self, role: Role) -> Component:
        for component in self.in_roles(role):
            return component
        raise InputError(f"No estimator has the role {role!r}. Reinstall lidbench, which comes with one.")

    def panel(self, data: Data, search: str = "exact") -> Panel:
        return Panel(data.points, data.distance, {"device": self.device, "search": search}, data.image_shape)
