"""Weigh the kinds of evidence against one another."""

import math
from collections.abc import Sequence
from dataclasses import replace

from lidbench.explore import cases
from lidbench.explore.findings import Finding, Scales
from lidbench.explore.verdict import Verdict, figures

VERY_WIDE = 5  # a fractional plateau across this ratio of distances overrules a count
AGREEMENT = 0.25  # estimators differ by about this much on easy data
UNCONFIRMED = 1.5  # distances read low in many dimensions, but a count this far above them stands alone
STEADY = 0.1  # a larger change with the sample's size is no noise


def weigh(findings: Sequence[Finding], scales: Scales | None, largest: float, named: bool = False) -> Verdict:
    """The verdict on data of at most `largest` dimensions. `named` estimators are the user's own choice."""
    possible = [finding for finding in findings if 0 <= finding.mean <= 2 * largest]
    counted = next(filter(None, map(cases.by_counts, possible)), None)
    if scales is None:
        verdict = counted or cases.by_means(possible or findings)
    elif counted:
        verdict = _checked(counted, scales)
    elif (verdict := cases.by_curve(scales)).case == "none" and named and possible:
        theirs = cases.by_means(possible)
        verdict = replace(verdict, best=theirs.best, source=theirs.source)
    for finding in findings if named else []:
        if finding not in possible:
            verdict = verdict.doubted(
                f"{finding.label} reads {figures(finding.mean)}, which cannot be", "low"
            )
        elif verdict.case != "parts" and not _agree(finding.mean, verdict.best):
            verdict = verdict.doubted(f"{finding.label} reads {figures(finding.mean)}")
    if largest == 1:
        verdict = verdict.doubted("one coordinate cannot show more")
    return verdict.within(largest)


def weigh_lattice(discrete: Finding, findings: Sequence[Finding], largest: float) -> Verdict:
    """The verdict on bits and counts, whose distances tie too often for the scale curve."""
    counted = next(filter(None, map(cases.by_counts, findings)), None)
    if counted and counted.trust == "high" and _agree(counted.best, discrete.mean):
        return counted.within(largest)
    reason = "the rows are points of a lattice, whose counts within two radii give its dimension"
    verdict = replace(cases.by_means([discrete]), case="lattice", trust="moderate", reason=reason)
    rows, reading = min(discrete.drift.items(), default=(0, discrete.mean))
    if abs(reading - discrete.mean) > STEADY * discrete.mean:
        verdict = verdict.doubted(
            f"{rows:,} of them read {figures(reading)}, so it depends on the scale", "low"
        )
    return verdict.within(largest)


def weigh_series(scales: Scales, settled: bool, coordinates: int) -> Verdict:
    verdict = replace(cases.by_curve(scales), source=scales.label)
    if not settled:
        reason = (
            f"there is no single dimension, since it has not settled in {coordinates} coordinates. The "
            "series may be noise, or have more dimensions than its length can show"
        )
        verdict = replace(verdict, case="none", high=coordinates, trust="low", reason=reason)
    return verdict.within(coordinates)


def _checked(counted: Verdict, scales: Scales) -> Verdict:
    """A count stands unless distances show something that counting directions cannot."""
    measured = cases.by_curve(scales)
    if counted.case == "parts":
        return counted
    if measured.case == "parts":
        return counted.doubted("distances show parts of different dimension")
    if scales.span >= cases.WIDE and not cases.allows(scales, counted.best):
        if measured.case == "fractional" and scales.span >= VERY_WIDE:
            return measured
        return counted.doubted(f"the scale curve is flat at {figures(scales.dimension)}")
    if counted.best > UNCONFIRMED * (highest := scales.table["dimension"].max()):
        doubt = (
            f"distances read at most {figures(highest)}, and fewer dimensions, strongly bent, look the same"
        )
        return counted.doubted(doubt)
    if floor := cases.noise_floor(scales, counted.best):
        return replace(counted, case="noise", reason=f"{counted.reason}, and {floor}")
    if counted.trust != "high" and measured.case == "manifold" and _confirms(scales, counted):
        return replace(counted, trust="high", reason=f"{counted.reason}, and the scale curve agrees")
    return counted


def _confirms(scales: Scales, counted: Verdict) -> bool:
    """Even a short plateau settles a count that holds at most rows, if its interval has no other."""
    whole = range(math.ceil(scales.low), math.floor(scales.high) + 1)
    return list(whole or [round(scales.dimension)]) == [counted.best] and not counted.is_doubted


def _agree(reading: float, dimension: float) -> bool:
    return abs(reading - dimension) <= AGREEMENT * max(dimension, 1)
