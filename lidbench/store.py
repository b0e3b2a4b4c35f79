"""The store: a folder of results that needs no locks and merges by copying.

    cells/KEY-LABELS.npz           a finished or skipped cell
    cells/KEY-LABELS.failed.npz    a failed attempt, which so never replaces a success
    cells/runs/ID.json             what one run asked for
    cells/modules/VERSION-ID.json  the files that an estimator imported only as it ran, with their hashes
    cells/samples/DIGEST.npz       a sample's query points, for figures

KEY covers all that decides a cell's numbers, and LABELS the names that the user gave it.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lidbench.system.files import expand, replacing

FORMAT = 2

TUNING_SEEDS = 1000
"""Seeds from this one up are for tuning, and are never published."""

Arrays = Mapping[str, NDArray[Any]]
Status = Literal["ok", "skipped", "failed"]

DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)
"""What reading a truncated or overwritten file can raise."""


def digest(*parts: object) -> str:
    """A short hash of plain data."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class EstimatorInfo:
    """An estimator as reports know it. Most fields are its entry's.

    Attributes:
        version: A digest of its settings, source and libraries, which decides whether a cell is reused.
        revision: What published results are tied to, since it changes only when the output does.
    """

    label: str
    name: str
    version: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    pointwise: bool = True
    family: str = "other"
    citation: str = ""
    tuned_on: list[str] = field(default_factory=list)
    libraries: Mapping[str, str] = field(default_factory=dict)
    revision: int = 1
    summary: str = ""
    bibtex: str = ""
    scale_from: str = ""
    in_house: bool = False


@dataclass(frozen=True)
class DatasetInfo:
    """A dataset as reports know it. Most fields are its entry's.

    Attributes:
        files: A digest of the files that its settings name, if they name any.
        base: For a changed copy of another dataset, that one's label.
    """

    label: str
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    revision: int = 1
    summary: str = ""
    citation: str = ""
    bibtex: str = ""
    family: str = ""
    files: str = ""
    base: str = ""


@dataclass(frozen=True)
class Cell:
    """One estimator on one sample.

    Attributes:
        sample: The digest of the sample's arrays; empty if it could not be drawn.
        shape: The sample's (n, D).
        created: When the cell finished, in seconds since the epoch.
        peak_memory: The most bytes that the cell's process held.
        base_memory: The bytes that it held before `fit`: the libraries and the data.
        hardware: The machine that ran the estimator. `drawn_on` is the one that drew the sample.
        arrays: One value per query under "lid" (the estimates), "truth", "labels" and "row" (its place in
            the sample), "change" (of its truth from the base's), and whatever else the estimator gave.
    """

    estimator: EstimatorInfo
    dataset: DatasetInfo
    seed: int
    sample: str
    status: Status = "ok"
    reason: str = ""
    shape: list[int] = field(default_factory=list)
    created: float = 0.0
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    peak_memory: int = 0
    base_memory: int = 0
    threads: int = 1
    device: str = "cpu"
    hardware: str = ""
    drawn_on: str = ""
    log: str = ""
    arrays: Arrays = field(default_factory=dict)

    @property
    def key(self) -> str:
        return digest(self.estimator.version, self.seed, self.sample)


@dataclass(frozen=True)
class Run:
    """What a run asked for, so that reports know the order, the suites and what is still missing.

    Attributes:
        samples: The digest of each sample drawn, by dataset label and then by seed.
        statistics: A few numbers of each of those samples, by its digest.
        suites: The "description" and "datasets" of the run's suite, and of each suite that included it.
        tuning: Whether it was a run of `lidbench tune`, whose cells tables leave out.
        tuned: For each label that a tuning chose: its "sweep", "suites", "seeds" and the number "tried".
        oracles: Sweeps, as "estimator:setting", of which a board shows the best against the truth, unranked.
    """

    created: float
    estimators: list[EstimatorInfo]
    datasets: list[DatasetInfo]
    seeds: list[int]
    command: str = ""
    hardware: str = ""
    suite: str = ""
    published: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    samples: dict[str, dict[str, str]] = field(default_factory=dict)
    statistics: dict[str, list[float]] = field(default_factory=dict)
    suites: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    tuning: bool = False
    tuned: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    oracles: list[str] = field(default_factory=list)


class Store:
    """Reads and writes one results folder. The names of unreadable files gather in `damaged`."""

    def __init__(self, root: str | Path) -> None:
        self.root = expand(root)
        self.folder = self.root / "cells"
        self.damaged: list[Path] = []
        self._finished: dict[str, list[Path]] | None = None

    def path(self, cell: Cell) -> Path:
        labels = digest(cell.estimator.label, cell.dataset.label)[:8]
        return self.folder / f"{cell.key}-{labels}{'.failed' if cell.status == 'failed' else ''}.npz"

    def write(self, cell: Cell) -> None:
        described = {"estimator": asdict(cell.estimator), "dataset": asdict(cell.dataset), "format": FORMAT}
        meta = {name: value for name, value in vars(cell).items() if name != "arrays"} | described
        _save(self.path(cell), {**cell.arrays, "meta": np.frombuffer(json.dumps(meta).encode(), np.uint8)})

    def read(self, path: Path, only: Collection[str] | None = None, flat: bool = False) -> Cell | None:
        try:
            arrays = _load(path, None if only is None else {"meta", *only}, flat)
            meta = _upgrade(json.loads(arrays.pop("meta").tobytes()))
            estimator, dataset = EstimatorInfo(**meta.pop("estimator")), DatasetInfo(**meta.pop("dataset"))
            return Cell(estimator, dataset, **meta, arrays=arrays)
        except DAMAGE:
            self.damaged.append(path)
            return None

    def cells(self, only: Collection[str] | None = None, flat: bool = False) -> list[Cell]:
        """Every readable cell, even outdated or failed, with `only` the named, or the `flat` (1-D) arrays."""
        return [cell for path in sorted(self.folder.glob("*.npz")) if (cell := self.read(path, only, flat))]

    def last_attempts(self) -> dict[tuple[str, str, int], Cell]:
        """The newest cell, without arrays, of each estimator, dataset and seed, even if it failed."""
        cells = sorted(self.cells(only=()), key=lambda cell: cell.created)
        return {(cell.estimator.label, cell.dataset.label, cell.seed): cell for cell in cells}

    def find(self, wanted: Cell) -> Cell | None:
        """A finished cell with the same key, under the same labels if there is one."""
        if self._finished is None:
            self._finished = {}
            for path in self.folder.glob("*.npz"):
                if not path.name.endswith(".failed.npz"):
                    self._finished.setdefault(path.name.partition("-")[0], []).append(path)
        paths = sorted(self._finished.get(wanted.key, []), key=lambda path: path != self.path(wanted))
        return next(filter(None, map(self.read, paths)), None)

    def write_run(self, run: Run) -> None:
        with replacing(self.folder / "runs" / f"{digest(run.created, run.command, run.suite)}.json") as file:
            file.write(json.dumps(asdict(run) | {"format": FORMAT}).encode())

    def runs(self) -> list[Run]:
        """Every run, oldest first."""
        runs = []
        for path in self.folder.glob("runs/*.json"):
            try:
                content = _upgrade(json.loads(path.read_bytes()))
                estimators = [EstimatorInfo(**info) for info in content.pop("estimators")]
                datasets = [DatasetInfo(**info) for info in content.pop("datasets")]
                runs.append(Run(estimators=estimators, datasets=datasets, **content))
            except DAMAGE:
                self.damaged.append(path)
        return sorted(runs, key=lambda run: run.created)

    def write_modules(self, version: str, hashes: Mapping[str, str]) -> None:
        if not (path := self.folder / "modules" / f"{version}-{digest(hashes)}.json").exists():
            with replacing(path) as file:
                file.write(json.dumps(hashes).encode())

    def modules(self, version: str) -> list[tuple[str, str]]:
        """Each file that cells of an estimator's version have imported as they ran, with its hash then."""
        files: list[tuple[str, str]] = []
        for path in self.folder.glob(f"modules/{version}-*.json"):
            try:
                files += json.loads(path.read_bytes()).items()
            except DAMAGE:
                files.append((str(path), "damaged"))  # it matches no file, so those cells run again
        return files

    def write_preview(self, sample: str, arrays: Arrays) -> None:
        _save(self._preview_path(sample), arrays)

    def preview(self, sample: str) -> Arrays | None:
        """A sample's queries as "plane", a 2-D projection, and where they are images, as uint8 "images"."""
        try:
            return _load(self._preview_path(sample))
        except DAMAGE:
            return None

    def _preview_path(self, sample: str) -> Path:
        return self.folder / "samples" / f"{sample}.npz"


def _upgrade(content: dict[str, Any]) -> dict[str, Any]:
    """A cell's or a run's fields in today's format. Those that an older one lacks take their defaults."""
    version = content.pop("format", 1)
    if version not in (1, FORMAT):
        raise ValueError("another format")
    if version == 1:
        datasets = content.get("datasets") or [content["dataset"]]
        for dataset in datasets:
            dataset["family"] = dataset["name"]
        if content.get("suite"):
            labels = [dataset["label"] for dataset in datasets]
            content["suites"] = {content["suite"]: {"description": "", "datasets": labels}}
    return content


def _save(path: Path, arrays: Arrays) -> None:
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def _load(path: Path, only: Collection[str] | None = None, flat: bool = False) -> dict[str, NDArray[Any]]:
    """What `np.load` gives. That parses each array's header anew, which is most of a large report's time."""
    arrays = {}
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            if only is None or name in only:
                content = archive.read(member)
                start = 10 + int.from_bytes(content[8:10], "little")
                shape, by_column, dtype = _header(content[8:start])
                if not flat or len(shape) == 1:
                    values = np.frombuffer(content, dtype, offset=start)
                    arrays[name] = values.reshape(shape, order="F" if by_column else "C").copy()
    return arrays


@lru_cache(1024)
def _header(content: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    return np.lib.format.read_array_header_1_0(io.BytesIO(content))
