"""Each input row's estimates, as a table and in a copy of a single-cell file."""

import shutil
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lidbench.errors import InputError
from lidbench.explore.findings import Finding, Queried, groups
from lidbench.inputs.model import Array
from lidbench.report.formats import to_csv
from lidbench.system.files import atomic, expand


def row_table(findings: Sequence[Finding], queried: Queried) -> pd.DataFrame:
    data, estimates = queried.data, _estimates(findings, queried)
    carried = (data.ids or {"row": np.arange(len(data.complete))}) | data.labels
    names = _free_names(estimates, carried)
    return pd.DataFrame({names[name]: values for name, values in carried.items()} | estimates)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    with atomic(path) as file:
        if path.suffix.lower() == ".parquet":
            frame.to_parquet(file, index=False)
        else:
            file.write(to_csv(frame).encode(errors="backslashreplace"))


def write_h5ad(findings: Sequence[Finding], queried: Queried, path: Path) -> None:
    """A copy of the .h5ad file that was read, with the estimates in `obs`."""
    require_cells(queried.source)
    import h5py

    with tempfile.TemporaryDirectory() as folder:  # HDF5 reads back what it writes, and a pipe cannot
        copy = shutil.copyfile(expand(queried.source), Path(folder, "cells.h5ad"))
        with h5py.File(copy, "r+") as cells:
            add = _add_fields if isinstance(cells["obs"], h5py.Dataset) else _add_columns
            add(cells, _estimates(findings, queried))
        with copy.open("rb") as content, atomic(path) as file:
            shutil.copyfileobj(content, file)


def _add_columns(cells: Any, estimates: dict[str, Array]) -> None:
    """Straight into the file, since anndata would load every matrix and cannot write pandas 3's strings."""
    obs = cells["obs"]
    names = _free_names(estimates, list(obs.attrs["column-order"]))
    for old, new in names.items():
        obs.move(old, new)
    for name, values in estimates.items():
        obs[name] = values
        obs[name].attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
    obs.attrs["column-order"] = [*names.values(), *estimates]


def _add_fields(cells: Any, estimates: dict[str, Array]) -> None:
    """Before anndata 0.7, `obs` was one array of records."""
    records = cells["obs"][()]
    names = _free_names(estimates, records.dtype.names)
    fields = {new: records[old] for old, new in names.items()} | estimates
    del cells["obs"]
    cells["obs"] = np.rec.fromarrays(
        list(fields.values()), dtype=[(name, values.dtype) for name, values in fields.items()]
    )


def require_cells(source: Any) -> None:
    if not (isinstance(source, str | Path) and str(source).lower().endswith(".h5ad")):
        raise InputError(
            "Only an .h5ad input can be copied to an .h5ad file. Write .csv or .parquet instead."
        )


def _estimates(findings: Sequence[Finding], queried: Queried) -> dict[str, Array]:
    """Rows that were dropped or not sampled have no estimate."""
    columns = {}
    for finding in findings:
        values = {finding.label: finding.arrays["lid"]}
        if finding.of_labels:
            own = values[finding.label] = np.full(len(queried.rows), np.nan)
            for label, rows in groups(queried.labels).items():
                own[rows] = finding.of_labels.get(label, [np.nan])[0]
        if "confidence" in finding.arrays:
            values[f"{finding.label}_confidence"] = finding.arrays["confidence"]
        for name, at_queries in values.items():
            columns[name] = np.full(len(queried.data.complete), np.nan)
            columns[name][queried.input_rows] = at_queries
    return columns


def _free_names(estimates: Collection[str], inputs: Collection[str]) -> dict[str, str]:
    """The input's column names, with a new one for each that an estimate takes."""
    names = {}
    for name in inputs:
        names[name] = name
        while name in estimates and (names[name] in estimates or names[name] in inputs):
            names[name] += "_input"
    return names
