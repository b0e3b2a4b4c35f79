"""Score each cell from its stored estimates: one row per slot, which all reports start from."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lidbench.report.metrics import METRICS
from lidbench.report.results import Results
from lidbench.store import Cell

ARRAYS = ("lid", "truth", "labels", "delta")
MEASURES = [metric.column for metric in METRICS.values()]
NUMBERS = ["true_lid", *MEASURES, "delta", "queries", "nan", "n", "ambient"]
COLUMNS = ["estimator", "dataset", "part", "seed", "status", "reason", "hardware", *NUMBERS]


def score(results: Results, by_part: bool = False) -> pd.DataFrame:
    """The scores of every slot, as the part "", and with `by_part` those of each labelled part too."""
    rows = []
    for (estimator, dataset, seed), cell in results.ordered():
        slot = {"estimator": estimator, "dataset": dataset, "part": "", "seed": seed}
        if cell is None:
            rows.append(slot | {"status": "missing", "reason": "", "hardware": ""})
            continue
        slot |= {"status": cell.status, "reason": cell.reason, "hardware": cell.hardware}
        slot |= dict(zip(("n", "ambient"), cell.shape, strict=False))
        rows.append(slot | _measure(cell, slice(None)))
        if by_part and (labels := cell.arrays.get("labels")) is not None and len(set(labels)) > 1:
            rows += [
                slot | {"part": str(part)} | _measure(cell, labels == part) for part in np.unique(labels)
            ]
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(NUMBERS, float))


def concordance(lid: NDArray[Any], truth: NDArray[Any]) -> float:
    """How often two points of different true LID are ordered correctly. A tie counts as half."""
    right = pairs = 0.0
    for level in np.unique(truth)[1:]:
        lower, higher = np.sort(lid[truth < level]), lid[truth == level]
        right += (np.searchsorted(lower, higher, "left") + np.searchsorted(lower, higher, "right")).sum() / 2
        pairs += len(lower) * len(higher)
    return right / pairs if pairs else np.nan


def _measure(cell: Cell, which: slice | NDArray[np.bool_]) -> dict[str, Any]:
    truth = cell.arrays["truth"][which] if "truth" in cell.arrays else None
    scores = {} if truth is None else {"true_lid": truth.mean()}
    if cell.status != "ok":
        return scores
    lid = cell.arrays["lid"][which]
    answered = ~np.isnan(lid)
    scores |= {
        "queries": len(lid),
        "nan": len(lid) - np.count_nonzero(answered),
        "seconds": cell.fit_seconds + cell.predict_seconds,
        "memory_mb": max(cell.peak_memory - cell.base_memory, 0) / 1e6,
    }
    if "delta" in cell.arrays:
        scores["delta"] = np.median(cell.arrays["delta"][which])
    if not answered.any():
        return scores
    lid = lid[answered]
    scores["mean"] = lid.mean()
    if truth is None:
        return scores
    truth = truth[answered]
    error, true_mean = np.abs(lid - truth), truth.mean()
    return scores | {
        "bias": scores["mean"] - true_mean,
        "mae": error.mean(),
        "relative_mae": (error / np.maximum(truth, 1)).mean(),
        "rounded_mae": np.abs(np.rint(lid) - truth).mean(),
        "mean_error": abs(scores["mean"] - true_mean) / max(true_mean, 1),
        "concordance": concordance(lid, truth) if truth.min() < truth.max() else np.nan,
    }
