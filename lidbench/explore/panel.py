"""Fit estimators to the user's points and to subsamples, and gather the evidence on each one's answer."""

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import stdtrit

from lidbench.errors import InputError, Unsupported, describe, locate
from lidbench.explore.findings import Finding, Scales, groups
from lidbench.inputs.model import Array, is_sparse, is_whole
from lidbench.registry.component import Component
from lidbench.runner.fit import ask, fit

PROBES = 500  # queries on which the evidence is gathered
LARGEST_HALF = 50_000  # larger refits would take longer than the estimate itself
PIECES = (10, 5, 3)  # an interval comes from the first of these numbers of disjoint subsamples that works
PIECE_ROWS = range(8, 2001)  # past 20,000 rows in all, the interval is wider than it need be
LATTICE_ROWS = 1000  # that show whether the values are whole
MOST_INTERVALS = 30  # labels; with more, each gets its estimate alone
REFUSALS = (InputError, Unsupported)


@dataclass(eq=False)
class Panel:
    """Points that several estimators are fitted to. They share one preparation and one neighbour search.

    A subsample can be too small for an estimator, so its failures there cost that piece of evidence alone.

    Attributes:
        distance: The settings that say how to measure, which an estimator must take. Empty for Euclidean.
        offered: Settings for those estimators that take them.
        columns: In a subsample of a distance matrix, the columns of the whole that it has.
    """

    points: Any
    distance: Mapping[str, Any] = field(default_factory=dict)
    offered: Mapping[str, Any] = field(default_factory=dict)
    image_shape: tuple[int, ...] | None = None
    columns: Array | None = None
    prepared: dict[Any, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return int(self.points.shape[0])

    @property
    def has_coordinates(self) -> bool:
        return self.distance.get("metric") != "precomputed"

    @property
    def largest_dimension(self) -> int:
        return int(self.points.shape[1])

    def subset(self, rows: Array) -> Self:
        exact = {name: value for name, value in self.offered.items() if name != "search"}
        if self.has_coordinates:
            return replace(self, points=self.points[rows], offered=exact)
        return replace(self, points=self.points[rows][:, rows], offered=exact, columns=rows)

    def pieces(self, count: int, size: int) -> list[Self]:
        """Disjoint random subsamples."""
        order = np.random.default_rng(0).permutation(len(self))
        return [self.subset(np.sort(rows)) for rows in order[: count * size].reshape(count, size)]

    def distinct(self) -> Self:
        """Without repeated rows, which a random projection tells apart."""
        direction = np.random.default_rng(0).normal(size=self.points.shape[1])
        parts = [self.points[start : start + PROBES] @ direction for start in range(0, len(self), PROBES)]
        first = np.unique(np.concatenate(parts), return_index=True)[1]
        return self if len(first) == len(self) else replace(self.subset(np.sort(first)), columns=None)

    def as_lattice(self, counts: bool = False) -> Self | None:
        """With a distance in whole numbers, if the rows are bits or categories, or may be `counts`."""
        values = self.points[sampled_rows(len(self), LATTICE_ROWS)]
        values = values.data if is_sparse(values) else values
        metric = self.distance.get("metric")
        if metric == "hamming" or (metric == "manhattan" and is_whole(values)):
            return self
        if metric is None and np.isin(values, (0, 1)).all():
            return replace(self, distance={"metric": "hamming"})
        if counts and is_whole(values):
            return replace(self, distance=self.distance or {"metric": "manhattan"})
        return None

    def fit(self, component: Component, **offered: Any) -> Any:
        if not set(self.distance) <= set(component.recipe.settings):
            raise Unsupported(f"It has no metric setting, so it cannot measure by {self.distance['metric']}.")
        with redirect_stdout(sys.stderr):
            estimator = component.recipe.build(random_state=0, **self.distance, **self.offered, **offered)
            fit(estimator, self.points, self.image_shape, self.prepared)
        return estimator

    def ask(self, estimator: Any, queries: Any) -> dict[str, Array]:
        queries = queries if self.columns is None else queries[:, self.columns]
        with redirect_stdout(sys.stderr):
            return ask(estimator, queries, self.image_shape)

    def ask_itself(self, estimator: Any, most: int = PROBES) -> dict[str, Array]:
        """The answer at some of its own points."""
        with redirect_stdout(sys.stderr):
            return ask(estimator, self.points[sampled_rows(len(self), most)], self.image_shape)

    def scales(self, component: Component, **offered: Any) -> Scales:
        estimator = self.fit(component, **offered)
        return Scales.of(component.label, estimator, self.ask_itself(estimator, 1))

    def own_finding(self, component: Component) -> Finding:
        return Finding(component.label, self.ask_itself(self.fit(component)))

    def interval(self, component: Component, value: float) -> tuple[float, float]:
        """The 95% interval of a whole-dataset estimate, from how it varies between disjoint subsamples.

        It is taken on the log scale, since smaller samples read lower and vary less by the same factor.
        """
        rows = self.distinct()  # copies would make the subsamples overlap
        for count in PIECES:
            size = min(len(rows) // count, PIECE_ROWS[-1])
            with suppress(Exception), np.errstate(divide="ignore", invalid="ignore"):
                if size in PIECE_ROWS:
                    logs = np.log([piece.own_finding(component).mean for piece in rows.pieces(count, size)])
                    factor = np.exp(stdtrit(count - 1, 0.975) * logs.std(ddof=1) / np.sqrt(count))
                    return float(value / factor), float(value * factor)
        return np.nan, np.nan

    def run(self, component: Component, queries: Any) -> Finding:
        """An estimator's answer at the queries. An error of its own is its reason for giving none."""
        try:
            estimator = self.fit(component)
            duplicates = getattr(estimator, "n_duplicates_", 0)
            finding = Finding(component.label, self.ask(estimator, queries), duplicates=duplicates)
            lid = finding.arrays["lid"]
            repeats_one_value = len(lid) > 1 and np.ptp(lid) == 0 and lid[0] % 1 != 0
            if repeats_one_value or not getattr(component.entry, "pointwise", True):
                finding.interval = self._own_interval(component, finding.arrays)
            if getattr(component.entry, "cost", "") == "search":
                self._add_drift(component, finding, queries)
        except Exception as error:
            place = "" if isinstance(error, REFUSALS) else locate(error)
            return Finding(component.label, reason=describe(error) + place)
        return finding

    def add_labels(self, component: Component, finding: Finding, labels: Array) -> None:
        """Give a whole-dataset estimator the rows of each label in turn."""
        members = groups(labels)
        for label, rows in members.items():
            part = self.subset(rows)
            with suppress(Exception):
                arrays = part.ask_itself(part.fit(component), 1)
                few = len(members) <= MOST_INTERVALS
                interval = part._own_interval(component, arrays) if few else (np.nan, np.nan)
                finding.of_labels[label] = (float(arrays["lid"][0]), *interval)

    def _own_interval(self, component: Component, arrays: dict[str, Array]) -> tuple[float, float]:
        if "low" in arrays and "high" in arrays:
            return float(arrays["low"][0]), float(arrays["high"][0])
        return self.interval(component, float(np.nanmean(arrays["lid"])))

    @cached_property
    def _refits(self) -> list[Self]:
        """Two disjoint halves, and an eighth."""
        half = min(len(self) // 2, LARGEST_HALF)
        return [*self.pieces(2, half), *self.pieces(1, half // 4)]

    def _add_drift(self, component: Component, finding: Finding, queries: Any) -> None:
        probes = sampled_rows(queries.shape[0], PROBES)
        estimates: dict[int, list[Array]] = {len(self): [finding.arrays["lid"][probes]]}
        for part in self._refits:
            with suppress(Exception):
                lid = part.ask(part.fit(component), queries[probes])["lid"]
                estimates.setdefault(len(part), []).append(lid)
        finding.drift = {rows: float(np.nanmean(estimates[rows])) for rows in sorted(estimates)}
        if len(halves := np.array(estimates.get(len(self._refits[0]), []))) == 2:
            halves = halves[:, ~np.isnan(halves).any(axis=0)]
            if halves.shape[1] > 20 and np.ptp(halves, axis=1).all():
                finding.repeatability = float(np.corrcoef(halves)[0, 1])


def sampled_rows(count: int, most: int) -> Array:
    """All row numbers or, if there are too many, a fixed random choice of them, in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
