"""Estimate several parts at one sample size and by one method, and say which differences hold."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from lidbench.errors import InputError, describe
from lidbench.explore.cases import PRECISE
from lidbench.explore.findings import Finding, Scales
from lidbench.explore.job import Job
from lidbench.explore.panel import REFUSALS, Panel
from lidbench.explore.parts import account, read_all
from lidbench.explore.verdict import Verdict
from lidbench.explore.weighing import weigh
from lidbench.inputs import Data, Options
from lidbench.registry.component import Component

FEWEST_ROWS, MOST_ROWS = 30, 20_000  # of the matched size; more would narrow no interval
MOST_REPEATS, ENOUGH_ROWS = 10, 4000  # a larger part is averaged over disjoint subsamples, up to either
Z, LEVEL = 1.96, 0.05  # of a 95% interval, and of all the tests together

Samples = dict[str, list[Panel]]  # each part's subsamples
Curves = dict[str, list[Scales]]


class Comparison(Job):
    def of(
        self, sources: Any, options: Options, by: str | None, size: int | None, neighbours: int | None
    ) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
        """A record for each part, and the scale curves of those that have one."""
        if len(self.named) > 1:
            raise InputError(f"A profile compares parts by one estimator, not {len(self.named)}. Name one.")
        if self.named and neighbours:
            raise InputError("--neighbours picks a scale of the curve, so it does not go with --estimators.")
        if options.series:
            raise InputError("A profile takes no --series. Run `lidbench estimate --series` on each.")
        parts = read_all(sources, options, by, self.registry)
        self.say(*account(parts))
        wholes = {name: self._distinct(name, data) for name, data in parts.items()}
        size = self._matched_size({name: len(panel) for name, panel in wholes.items()}, size)
        samples = {name: _subsamples(panel, size) for name, panel in wholes.items() if len(panel) >= size}
        curves = self._curves(samples)
        verdicts = _by_curves(samples, curves, neighbours) if neighbours else self._verdicts(samples, curves)
        if not verdicts:
            scale = f" and {neighbours:,} neighbours" if neighbours else ""
            raise InputError(f"No part has an estimate at {size:,} rows{scale}.")
        lower = _lower_parts(verdicts)
        table = pd.DataFrame(_record(name, verdicts.get(name), size, lower.get(name, [])) for name in wholes)
        table.attrs["notices"] = self.notices
        return table, {name: _pooled(repeats) for name, repeats in curves.items()}

    def _distinct(self, name: str, data: Data) -> Panel:
        """Copies would count towards the matched size, and add nothing to the sample."""
        panel = self.panel(data).distinct()
        if copies := data.points.shape[0] - len(panel):
            self.say(f"{name}: Duplicate rows left out: {copies:,}")
        return panel

    def _matched_size(self, sizes: dict[str, int], wanted: int | None) -> int:
        fewest = wanted or FEWEST_ROWS
        large = [size for size in sizes.values() if size >= fewest]
        if not large:
            raise InputError(
                f"No part has {fewest:,} rows. The largest has {max(sizes.values(), default=0):,}."
            )
        if small := [f"{name} ({size:,})" for name, size in sizes.items() if size < fewest]:
            self.say(f"Parts with fewer than {fewest:,} rows, which get no estimate: {', '.join(small)}")
        size = wanted or min(*large, MOST_ROWS)
        self.say(f"Estimates drift with the sample's size, so each part is read at {size:,} rows (--sample).")
        return size

    def _curves(self, samples: Samples) -> Curves:
        component, curves = self.in_role("scales"), {}
        for name, panels in samples.items():
            try:
                curves[name] = [panel.scales(component) for panel in panels]
            except REFUSALS as refusal:
                self.say(f"{name} has no scale curve. {describe(refusal)}")
        return curves

    def _verdicts(self, samples: Samples, curves: Curves) -> dict[str, Verdict]:
        """By the one method that suits all parts."""
        if self.named:
            return self._by_mean(self.named[0], samples, curves)
        lattices = {name: [*filter(None, map(Panel.as_lattice, panels))] for name, panels in samples.items()}
        if all(lattices.values()) and any(repeats[0].skips_finest for repeats in curves.values()):
            return self._by_mean(self.in_role("discrete"), lattices, {})
        counters = self.in_roles("quick-count", "count")
        counted = (_by_counts(counter, samples, curves) for counter in counters)
        return next(filter(None, counted), {}) or _by_curves(samples, curves)

    def _by_mean(self, component: Component, samples: Samples, curves: Curves) -> dict[str, Verdict]:
        verdicts = {}
        for name, panels in samples.items():
            try:
                verdicts[name] = _mean_verdict(component, panels, curves.get(name))
            except Exception as error:
                self.say(f"{name} has no estimate from {component.label}. {describe(error)}")
        return verdicts


def _subsamples(panel: Panel, size: int) -> list[Panel]:
    if len(panel) == size:
        return [panel]
    return panel.pieces(min(len(panel) // size, MOST_REPEATS, -(-ENOUGH_ROWS // size)), size)


def _mean_verdict(component: Component, panels: list[Panel], curves: list[Scales] | None) -> Verdict:
    first = panels[0].own_finding(component)
    counts = [first] if {"confidence", "low", "high"} <= set(first.arrays) else []
    if counts:  # which come with an interval, and are unsure on the small subsamples that would give another
        best = first.mean
        low, high = (float(np.nanmean(first.arrays[end])) for end in ("low", "high"))
    else:
        best = float(np.mean([first.mean, *(panel.own_finding(component).mean for panel in panels[1:])]))
        low, high = best + (np.array(panels[0].interval(component, best)) - best) / np.sqrt(len(panels))
    return _trusted(Verdict("none", best, low, high, "low", component.label, ""), curves, panels[0], counts)


def _by_counts(component: Component, samples: Samples, curves: Curves) -> dict[str, Verdict]:
    """Counts, if every part is a manifold. A count and a curve's reading are not to be compared."""
    verdicts = {}
    # One part that is no manifold makes all counts useless, so the likeliest such part goes first.
    readings = {name: repeats[0].dimension for name, repeats in curves.items()}
    for name in sorted(samples, key=lambda name: -readings.get(name, np.inf)):
        panel = samples[name][0]
        try:
            finding = panel.own_finding(component)
        except REFUSALS:
            return {}
        verdict = verdicts[name] = _own_verdict([finding], curves.get(name), panel)
        if verdict.source != finding.label or verdict.case not in ("manifold", "noise"):
            return {}
    return {name: verdicts[name] for name in samples}


def _by_curves(samples: Samples, curves: Curves, finest: int = 1) -> dict[str, Verdict]:
    """The mean of the first two scales from `finest` neighbours that all curves have."""
    pooled = {name: _pooled(repeats) for name, repeats in curves.items()}
    start = max([finest, *(curve["neighbours"].iloc[0] for curve in pooled.values())])
    verdicts = {}
    for name, curve in pooled.items():
        if len(readings := curve[curve["neighbours"] >= start][:2]):
            inner, best = readings["neighbours"], readings["dimension"].mean()
            margin = np.linalg.norm(readings["high"] - readings["dimension"]) / len(readings)
            source = f"the scale curve at {inner.min():.0f} to {2 * inner.max():.0f} neighbours"
            measured = Verdict("none", best, best - margin, best + margin, "low", source, "")
            verdicts[name] = _trusted(measured, curves[name], samples[name][0])
    return verdicts


def _pooled(repeats: list[Scales]) -> pd.DataFrame:
    """The mean of the curves of disjoint subsamples."""
    table = pd.concat([scales.table for scales in repeats])
    table = table.assign(
        neighbours=table["neighbours"].round(), square=(table["high"] - table["dimension"]) ** 2
    )
    scales = table.groupby("neighbours")
    dimension, margin = scales["dimension"].mean(), scales["square"].sum() ** 0.5 / scales.size()
    columns = {"dimension": dimension, "low": dimension - margin, "high": dimension + margin}
    return pd.DataFrame(columns).reset_index()


def _own_verdict(findings: Sequence[Finding], curves: list[Scales] | None, panel: Panel) -> Verdict:
    return weigh(findings, curves[0] if curves else None, panel.largest_dimension)


def _trusted(
    measured: Verdict, curves: list[Scales] | None, panel: Panel, counts: Sequence[Finding] = ()
) -> Verdict:
    """A reading at one scale is trusted as the part's dimension only as far as its verdict agrees."""
    own = _own_verdict(counts, curves, panel) if curves or counts else measured
    agrees = max(abs(end - own.best) for end in (measured.low, measured.high)) <= 2 * PRECISE * own.best
    return replace(measured, trust=own.trust if agrees else "low").within(panel.largest_dimension)


def _lower_parts(verdicts: dict[str, Verdict]) -> dict[str, list[str]]:
    """For each part, those that it is higher than: by a z-test on every pair, with Holm's correction."""
    chances = {}
    for low, high in combinations(sorted(verdicts, key=lambda name: verdicts[name].best), 2):
        lower, higher = verdicts[low], verdicts[high]
        # Intervals can be lopsided, and only the sides that face each other bear on the difference.
        error = np.hypot(lower.high - lower.best, higher.best - higher.low) / Z
        chances[low, high] = np.nan_to_num(2 * ndtr((lower.best - higher.best) / (error + 1e-12)), nan=1)
    supported = set()
    for place, pair in enumerate(sorted(chances, key=chances.__getitem__)):
        if chances[pair] > LEVEL / (len(chances) - place):
            break
        supported.add(pair)
    return {high: [low for low in verdicts if (low, high) in supported] for high in verdicts}


def _record(part: str, verdict: Verdict | None, rows: int, lower: list[str]) -> dict[str, Any]:
    verdict = verdict or Verdict("none", np.nan, np.nan, np.nan, "low", "", "")
    values = {name: getattr(verdict, name) for name in ("best", "low", "high", "trust", "source")}
    return {"part": part, **values, "rows": rows if verdict.source else 0, "higher_than": lower}
