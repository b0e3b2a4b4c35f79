"""From the user's data to its report: read it, run the panel, and weigh the evidence."""

from typing import Any

import numpy as np

from lidbench.errors import InputError, describe
from lidbench.explore.findings import Finding, Queried, Scales
from lidbench.explore.job import Job
from lidbench.explore.panel import REFUSALS, Panel, sampled_rows
from lidbench.explore.report import Report
from lidbench.explore.series import reconstruct
from lidbench.explore.weighing import weigh, weigh_lattice, weigh_series
from lidbench.inputs import Data, Options, read
from lidbench.inputs.model import is_sparse
from lidbench.registry.component import Component
from lidbench.system.machine import threads

EXACT_SECONDS = 120  # a longer exact search gives way to the approximate one
PRODUCTS_PER_SECOND = 4e10  # of one core in the exact search
PRODUCTS_PER_RANKING = 30  # ranking a pair's distance costs as much as this many more coordinates
TREE_COORDINATES = 12  # in up to this many, the exact search is not quadratic
LARGE, FEW_QUERIES, FEW_ANCHORS = 50_000, 4000, 1000  # rows, and those at which the curve is then read
WIDEST_COUNTED = 5000  # sparse columns
MOST_ROWS_NAMED = 5


class Study(Job):
    def of_points(
        self, source: Any, options: Options, query: Any, sample: int | None, search: str | None
    ) -> Report:
        data = asked = self._read(source, options)
        if query is not None:
            asked = read(query, options, like=data, readers=self.registry.readers)
            self.say(*(f"Queries: {line}" for line in asked.account()))
        count = asked.points.shape[0]
        rows = sampled_rows(count, sample or count)
        points = asked.points if len(rows) == count else asked.points[rows]
        queried = Queried(asked, rows, points, source if query is None else query)
        panel = self.panel(data, search or self._choose_search(data, len(rows)))

        def run(component: Component, panel: Panel = panel) -> Finding:
            finding = panel.run(component, points)
            if finding.interval and queried.labels is not None and data.point_labels is not None:
                panel.add_labels(component, finding, data.point_labels)
            return finding

        # The curve goes first, since its search for more neighbours serves the others too.
        scales, no_curve = self._scales(panel, len(rows))
        findings = [*map(run, self.named or self._default_panel(panel))]
        has_ties = scales is None or scales.skips_finest
        discrete = None
        if not self.named and (lattice := panel.as_lattice(counts=not findings[0].arrays)):
            findings.append(discrete := run(self.in_role("discrete"), lattice))
        if not self.named and scales and not any(finding.arrays for finding in findings):
            findings.append(run(self.in_role("scales")))
        answered = self._answered(findings, queried)
        if no_curve:
            self.say(f"There is no scale curve. {no_curve}")
        if has_ties and discrete and discrete.arrays:
            verdict = weigh_lattice(discrete, answered, panel.largest_dimension)
        else:
            verdict = weigh(answered, scales, panel.largest_dimension, named=bool(self.named))
        return Report(
            verdict, answered, scales, queried, self.notices, [source, query], self._refused(findings)
        )

    def of_series(self, source: Any, options: Options, delay: int | None) -> Report:
        data, component = self._read(source, options), self.in_role("series")
        series = reconstruct(self.panel(data), component, delay)
        self.say(series.describe())
        scales = series.scales
        # Estimators that know nothing of time get vectors that are a delay apart.
        rows, panel = series.every(series.delay if self.named else 1)
        queried = Queried(data, rows, panel.points, source)
        own = Finding(component.label, {"lid": np.full(len(rows), scales.dimension)})
        own.interval = scales.low, scales.high
        findings = [panel.run(named, panel.points) for named in self.named] or [own]
        answered, refused = self._answered(findings, queried), self._refused(findings)
        verdict = weigh_series(scales, series.settled, panel.largest_dimension)
        return Report(verdict, answered, scales, queried, self.notices, [source], refused, series)

    def _read(self, source: Any, options: Options) -> Data:
        data = read(source, options, readers=self.registry.readers)
        self.say(*data.account())
        return data

    def _default_panel(self, panel: Panel) -> list[Component]:
        """Bits and categories have no directions to count, and counting makes sparse rows dense."""
        lattice = panel.as_lattice()
        if lattice and lattice.distance["metric"] == "hamming":
            return self.in_roles("local")
        if is_sparse(panel.points) and panel.has_coordinates and panel.points.shape[1] > WIDEST_COUNTED:
            for counter in self.in_roles("count"):
                self.say(f"{counter.label} is slow on wide sparse rows, so it runs only if it is named.")
            return self.in_roles("local")
        return self.in_roles("local", "count")

    def _choose_search(self, data: Data, queries: int) -> str:
        rows, coordinates = data.points.shape
        # Searching for all rows at once takes half the products of searching for each.
        products = min(2 * queries, max(rows, queries)) * rows * (coordinates + PRODUCTS_PER_RANKING)
        seconds = products / (PRODUCTS_PER_SECOND * threads())
        can_gain = not data.distance and not is_sparse(data.points) and coordinates > TREE_COORDINATES
        if seconds < EXACT_SECONDS or not can_gain or self.device == "cuda":
            return "exact"
        self.say(
            f"An exact neighbour search would take about {seconds / 60:,.0f} minutes, so the search is "
            "approximate. --search exact overrides this."
        )
        return "approximate"

    def _scales(self, panel: Panel, queries: int) -> tuple[Scales | None, str]:
        # A few queries in large data are a quick job, which the curve must not make a slow one.
        is_quick = len(panel) > LARGE and queries < FEW_QUERIES
        try:
            return panel.scales(self.in_role("scales"), **({"anchors": FEW_ANCHORS} if is_quick else {})), ""
        except REFUSALS as refusal:
            return None, describe(refusal)

    def _answered(self, findings: list[Finding], queried: Queried) -> list[Finding]:
        """Those that gave an estimate, after saying what each left out."""
        answered = [finding for finding in findings if finding.arrays]
        if not answered:
            raise InputError("\n".join(dict.fromkeys(finding.reason for finding in findings)))
        for finding in findings:
            if not finding.arrays:
                self.say(f"{finding.label} gave no estimate. {finding.reason}")
            elif len(missing := queried.input_rows[np.isnan(finding.arrays["lid"])]):
                named = ", ".join(f"row {row}" for row in missing[:MOST_ROWS_NAMED])
                self.say(
                    f"Rows without an estimate from {finding.label} (NaN): {len(missing):,}. That happens at "
                    f"an outlier, far from all other rows. See {named}, counting from 0."
                )
        if copies := max(finding.duplicates for finding in answered):
            self.say(f"Duplicate rows: {copies:,}. Each counts once, and shares its original's estimate.")
        return answered

    def _refused(self, findings: list[Finding]) -> list[str]:
        return [finding.label for finding in findings if self.named and not finding.arrays]
