"""Bring the contents of saved estimators from earlier formats to today's. No other module knows them."""

from dataclasses import MISSING, fields
from typing import Any

import numpy as np

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.models.denoiser import SCALES
from lidbench_estimators.scales.rules import Matched
from lidbench_estimators.scales.survey import Survey

Content = dict[str, Any]


def _from_format_1(kind: str, described: Content, old: Content) -> tuple[Content, Content]:
    """Format 1 kept untrained networks too, and all that any estimator found at its probes, as "notes"."""
    new = {"centre": old["centre"], "landmarks": old["landmarks"], "owners": old["landmark_parts"]}
    rule = Survey if kind == "Tangent" else Matched
    for part in range(new["owners"].max() + 1):
        trained = old.pop(f"{part}/network/trained") or kind == "LIDLPaper"
        ends = old.pop(f"{part}/network/scale_range").astype(float)
        kept = (f"{part}/frame/", f"{part}/network/") if trained else f"{part}/frame/"
        new |= {name: array for name, array in old.items() if name.startswith(kept)}
        if trained and not kind.startswith("LIDL"):
            new[f"{part}/network/coarse"] = np.array(False)
        surveyed = f"{part}/notes/probes" in old
        new[f"{part}/scales"] = _scales(kind, described["settings"], ends, surveyed)
        for field in fields(rule) if surveyed else []:
            if field.default is MISSING:
                new[f"{part}/{rule.__name__}/{field.name}"] = old[f"{part}/notes/{field.name}"]
        if surveyed and kind.startswith("LIDL"):  # its windows had one width, and were known by their centres
            new[f"{part}/Matched/candidates"] = np.outer(
                old[f"{part}/notes/candidates"], [1.5**-0.5, 1.5**0.5]
            )
        if trained and kind in ("LIDLMAF", "LIDLNSF"):
            _as_deep_flow(new, f"{part}/network/")
    if kind == "LHSD":
        described["settings"]["negative"] = "mirrored"
    if kind == "LIDLGlow":
        described["settings"]["noises"] = 0
    return described, new


def _as_deep_flow(arrays: Content, prefix: str) -> None:
    """Format 1 had one kind of flow: today's deep one, with no linear maps between its two layers."""
    flow = f"{prefix}flows.deep."
    for name in [name for name in arrays if name.startswith(prefix)]:
        array, own = arrays.pop(name), name.removeprefix(prefix)
        own = own.replace("transform._transforms.0", "layers.0").replace(
            "transform._transforms.2", "layers.1"
        )
        if not own.endswith("_permutation"):
            arrays[flow + own] = array
    axes = len(arrays[f"{flow}variances"])
    arrays[f"{flow}mixing"] = np.zeros((3, axes, axes), np.float32)


def _scales(kind: str, settings: Content, ends: FloatArray, surveyed: bool) -> FloatArray:
    if not kind.startswith("LIDL"):
        return SCALES[np.abs(SCALES - ends[0]).argmin() :]
    counts = {"LIDLPaper": settings["n_deltas"], "LIDLGlow": 8 if surveyed else 5}
    return np.geomspace(ends[0], ends[1], counts.get(kind, 12))


MIGRATIONS = {"lidbench-estimator-1": _from_format_1}
