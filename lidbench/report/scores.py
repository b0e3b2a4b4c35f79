"""Score each cell from its stored estimates: one row per slot, which all reports start from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lidbench.report import measures
from lidbench.report.measures import OF_THE_MEAN, PER_POINT, Array
from lidbench.report.metrics import METRICS
from lidbench.report.results import Results, Slot
from lidbench.store import Cell

ARRAYS = ("lid", "truth", "labels", "low", "high", "change")
"""The arrays that the metrics read."""
OF_THE_SAMPLE = ("truth", "labels", "row", "change")
"""The arrays that come from the dataset. All others are the estimator's."""
DETAIL = "detail:"
"""What the columns start with that hold the medians of an estimator's own details."""

MEASURES = [metric.column for metric in METRICS.values()]
RANKED = [*PER_POINT, *OF_THE_MEAN, "concordance", "change_miss", "mean_change_miss"]
WORST = [f"worst_{name}" for name in RANKED]
GAPS = [f"gap_{name}" for name in PER_POINT]
OF_THE_CELL = [
    *dict.fromkeys([*MEASURES, *RANKED]),
    "change_size",
    "change_answered",
    *GAPS,
    "queries",
    "nan",
]
FACTS = ["true_lid", "true_change", "n", "ambient"]
"""The scores that describe the sample, whoever answered."""
NUMBERS = [*FACTS, *OF_THE_CELL, *WORST]
COLUMNS = ["estimator", "dataset", "part", "seed", "status", "reason", "rerun_failed", "hardware", *NUMBERS]

Row = dict[str, Any]


def score(results: Results, by_part: bool = False, details: bool = True) -> pd.DataFrame:
    """The scores of every slot, as the part "", and with `by_part` those of each labelled part too."""
    rows = {slot: [_describe(slot, cell, results)] for slot, cell in results.ordered()}
    for cells in _by_sample(results):
        bases = [_base(cell, results) for cell in cells]
        for part, which in _parts(cells[0], by_part):
            for cell, measured in zip(cells, _measure(cells, bases, which), strict=True):
                own = rows[cell.estimator.label, cell.dataset.label, cell.seed]
                measured |= _medians(cell, which) if details else {}
                if part is None:
                    own[0] |= measured
                else:
                    blank = dict.fromkeys([*OF_THE_CELL, *WORST], np.nan)
                    own.append(own[0] | blank | measured | {"part": part})
    frame = pd.DataFrame([row for own in rows.values() for row in own])
    extra = [name for name in frame.columns if name.startswith(DETAIL)]
    types = dict.fromkeys(COLUMNS, str) | dict.fromkeys(NUMBERS, float) | {"seed": int, "rerun_failed": bool}
    return frame.reindex(columns=[*COLUMNS, *extra]).astype(types)


def _describe(slot: Slot, cell: Cell | None, results: Results) -> Row:
    row: Row = {"estimator": slot[0], "dataset": slot[1], "part": "", "seed": slot[2], "rerun_failed": False}
    if cell is None:
        return row | {"status": "missing", "reason": "", "hardware": ""}
    row |= {"status": cell.status, "reason": cell.reason, "hardware": cell.hardware}
    if failure := results.failed_reruns.get(slot):
        row |= {"rerun_failed": True, "reason": failure.reason}
    return row | dict(zip(("n", "ambient"), cell.shape, strict=False))


def _by_sample(results: Results) -> Iterator[list[Cell]]:
    """The cells that answered the same queries. Their digests may differ, if two machines drew them."""
    groups = defaultdict(list)
    for cell in filter(None, results.slots.values()):
        known = [cell.arrays[name] for name in OF_THE_SAMPLE if name in cell.arrays and name != "row"]
        same = hash(b"".join(map(np.ndarray.tobytes, known))) if known else cell.sample
        groups[cell.dataset.label, cell.seed, same].append(cell)
    return iter(groups.values())


def _base(cell: Cell, results: Results) -> Cell | None:
    """The same estimator's cell on the unchanged dataset."""
    return results.slots.get((cell.estimator.label, results.datasets[cell.dataset.label].base, cell.seed))


def _parts(cell: Cell, by_part: bool) -> Iterator[tuple[str | None, slice | Array]]:
    yield None, slice(None)
    labels = cell.arrays.get("labels")
    if by_part and labels is not None and len(parts := np.unique(labels)) > 1:
        yield from ((str(part), labels == part) for part in parts)


def _measure(cells: Sequence[Cell], bases: Sequence[Cell | None], which: slice | Array) -> list[Row]:
    known = cells[0].arrays
    sizes = [len(cell.arrays[name]) for cell in cells for name in ARRAYS if name in cell.arrays]
    if not sizes:
        return [{} for _ in cells]
    lid = _stack(cells, "lid", sizes[0])[:, which]
    if not lid.size:
        return [{} for _ in cells]
    answered, ambient = ~np.isnan(lid), _ambient(cells)
    columns = {"mean": measures.mean_where(lid, answered)}
    if "truth" in known:
        truth = known["truth"][which]
        columns |= measures.accuracy_and_worst(lid, truth, ambient) | {
            "true_lid": np.full(len(lid), truth.mean())
        }
        if any("low" in cell.arrays for cell in cells):
            low, high = (_stack(cells, name, sizes[0])[:, which] for name in ("low", "high"))
            # The intervals are stored as float32, so the truth is compared as that.
            inside = (low <= truth.astype(np.float32)) & (truth.astype(np.float32) <= high)
            columns["coverage"] = measures.mean_where(inside, answered & ~np.isnan(low) & ~np.isnan(high))
    if "change" in known:
        true, measured = known["change"][which], lid - _stack(bases, "lid", sizes[0])[:, which]
        columns |= measures.change(measured, true, ambient - _ambient(bases))
        columns["true_change"] = np.full(len(lid), true.mean())
    rows = [dict(zip(columns, values, strict=True)) for values in np.array([*columns.values()]).T.tolist()]
    for cell, row, count in zip(cells, rows, answered.sum(axis=1).tolist(), strict=True):
        if cell.status == "ok":
            row["queries"], row["nan"] = lid.shape[1], lid.shape[1] - count
            row["seconds"] = cell.fit_seconds + cell.predict_seconds
            row["memory_mb"] = max(cell.peak_memory - cell.base_memory, 0) / 1e6
    return rows


def _stack(cells: Sequence[Cell | None], name: str, queries: int) -> Array:
    """One row for each cell, of NaN where it has no such array."""
    stacked = np.full((len(cells), queries), np.nan)
    for row, cell in zip(stacked, cells, strict=True):
        if cell and cell.status == "ok" and name in cell.arrays and cell.arrays[name].shape == (queries,):
            row[:] = cell.arrays[name]
    return stacked


def _ambient(cells: Sequence[Cell | None]) -> float:
    return next((cell.shape[1] for cell in cells if cell and cell.shape), np.nan)


def details_of(cell: Cell) -> dict[str, Array]:
    """What the estimator gave for each query besides its estimate."""
    shape = cell.arrays["lid"].shape if cell.status == "ok" else None
    return {
        name: values
        for name, values in cell.arrays.items()
        if values.shape == shape and name not in ("lid", *OF_THE_SAMPLE) and not name.startswith("axis_")
    }


def _medians(cell: Cell, which: slice | Array) -> Row:
    medians = {}
    for name, values in details_of(cell).items():
        if len(given := np.sort(values[which][~np.isnan(values[which])])):
            medians[DETAIL + name] = (float(given[len(given) // 2]) + float(given[~(len(given) // 2)])) / 2
    return medians
