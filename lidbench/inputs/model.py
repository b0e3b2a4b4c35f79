"""What passes from the readers to the roles, and what the user gets."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from lidbench.system import machine

Array = NDArray[Any]
Mark = Literal["", "id", "label", "date", "empty", "flag", "padded", "images", "one unit", "printed"]

LINE_KINDS = ("data", "header", "comment", "title", "subtotal", "footer", "blank")


@dataclass(frozen=True)
class Stored:
    """An array that stays in its file until it is chosen, so that the others cost no memory."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    fetch: Callable[[], Any]
    count: int | None = None  # of the values that it stores, if it is sparse

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def load(self) -> Any:
        count = math.prod(self.shape) if self.count is None else self.count
        require_room(count, self.dtype.itemsize, f"An array of shape {self.shape}")
        return self.fetch()


@dataclass(frozen=True, eq=False)
class Column:
    """A named column, or a block of them such as a list of embeddings.

    Attributes:
        cells: The values as typed, in a numpy or pyarrow array.
        numbers: The values as numbers, with NaN where a cell holds none. None for a column of text.
            A block's may be a sparse matrix, or still `Stored`.
        mark: What the file itself says of the column. "flag" is true and false, and "padded" is whole numbers
            with leading zeros. A block whose columns cannot differ in their units, such as embeddings, is
            "one unit", or "printed" if it was read from text.
        problem: Why a column that seems meant to hold coordinates cannot.
    """

    name: str
    cells: Any
    numbers: Any = None
    mark: Mark = ""
    problem: str = ""

    def __len__(self) -> int:
        return len(self.cells) if self.numbers is None else int(self.numbers.shape[0])

    @property
    def is_block(self) -> bool:
        return self.numbers is not None and self.numbers.ndim > 1

    @property
    def first_numbers(self) -> Array:
        """Its numbers or, of a block, the first in each row."""
        return np.asarray(self.numbers.reshape(len(self), -1)[:, 0])

    def text(self, rows: slice = slice(None)) -> Array:
        cells = self.cells[rows]
        values = cells.to_pylist() if hasattr(cells, "to_pylist") else cells
        return np.array(["" if value is None else str(value) for value in values], dtype=object)

    def take(self, rows: Array) -> Self:
        """These rows, which are in order."""
        if rows[-1] == len(rows) - 1:  # the first ones need no copy
            cells = self.cells[: len(rows)]
        else:
            cells = self.cells[rows] if isinstance(self.cells, np.ndarray) else self.cells.take(rows)
        return replace(self, cells=cells, numbers=None if self.numbers is None else self.numbers[rows])


@dataclass(frozen=True, eq=False)
class Sheet:
    """A source's columns.

    Attributes:
        row_lines: Where each row stands in a text file or worksheet, counted from 1.
        lines: How many of its lines are of each of `LINE_KINDS`.
        embeddings: The file's own layouts of its rows in a plane, by name, with the preferred one first.
    """

    columns: list[Column]
    has_header: bool = True
    row_lines: Array | None = None
    lines: dict[str, int] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    embeddings: dict[str, Array] = field(default_factory=dict)

    def row_name(self, row: int) -> str:
        """A row as the user would find it."""
        return f"row {row} (counting from 0)" if self.row_lines is None else f"row {self.row_lines[row]}"


@dataclass(frozen=True, eq=False)
class Data:
    """A source as points.

    Attributes:
        points: The complete rows, of shape (n, D), in an array or a `scipy.sparse.csr_array`. For the metric
            "precomputed", their distances, of shape (n, n); a sparse matrix holds the known ones.
        complete: Which of the source's rows those are.
        ids: The columns that identify a row, for all of the source's rows and as typed. So is `labels`.
        used: The names of the coordinates' columns, and `unused` why each other one is not among them.
        header: The names of all columns, or None for each where the source gives none.
        row_shape: The shape of one row before it was flattened, where it had several axes.
        divisors: What each column was divided by, if anything.
        embedding: The file's own layout of the points in a plane, of shape (n, 2).
        lines: How many lines of a text file or worksheet are of each of `LINE_KINDS`.
        notices: What else the user should know of the reading.
    """

    points: Any
    complete: NDArray[np.bool_]
    ids: dict[str, Array] = field(default_factory=dict)
    labels: dict[str, Array] = field(default_factory=dict)
    used: list[str] = field(default_factory=list)
    unused: dict[str, str] = field(default_factory=dict)
    header: list[str | None] = field(default_factory=list)
    row_shape: tuple[int, ...] = ()
    divisors: Array | None = None
    metric: str = "euclidean"
    period: float | None = None
    embedding: Array | None = None
    embedding_name: str = ""
    lines: dict[str, int] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @property
    def image_shape(self) -> tuple[int, ...] | None:
        shape = self.row_shape
        return shape if len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4)) else None

    @property
    def point_labels(self) -> Array | None:
        labels = next(iter(self.labels.values()), None)
        return None if labels is None else np.strings.strip(labels[self.complete].astype(str))

    @property
    def distance(self) -> dict[str, Any]:
        """The settings that an estimator needs for these points. For cosine they are normalised already."""
        if self.metric in ("euclidean", "cosine"):
            return {}
        return {"metric": self.metric} | ({"period": self.period} if self.period else {})

    def account(self) -> list[str]:
        """What was read and what was left out, a sentence a line."""
        rows, width = self.points.shape
        what = "distances" if self.metric == "precomputed" else "coordinates"
        sentences = [f"Read {rows:,} rows of {width:,} {what} from: {listed(self.used)}"]
        if self.unused:
            sentences.append(
                f"Not coordinates: {listed(f'{name} ({why})' for name, why in self.unused.items())}"
            )
        if self.lines:
            counts = (f"{self.lines[kind]:,} {kind}" for kind in LINE_KINDS if self.lines.get(kind))
            sentences.append(f"Lines: {', '.join(counts)}")
        if dropped := len(self.complete) - rows:
            sentences.append(f"Incomplete rows left out: {dropped:,}")
        return sentences + self.notices

    def take(self, rows: NDArray[np.bool_]) -> Self:
        """The part that these rows of the source make up."""
        kept = np.flatnonzero(rows[self.complete])
        points = self.points[kept]
        return replace(
            self,
            points=points[:, kept] if self.metric == "precomputed" else points,
            complete=self.complete[rows],
            ids={name: cells[rows] for name, cells in self.ids.items()},
            labels={name: cells[rows] for name, cells in self.labels.items()},
            embedding=None if self.embedding is None else self.embedding[kept],
        )


def joined(columns: list[Column]) -> Any:
    """The numbers of columns and blocks side by side. One array alone is not copied."""
    arrays = [column.numbers for column in columns]
    if any(map(is_sparse, arrays)):
        from scipy.sparse import csr_array, hstack

        parts = [array if is_sparse(array) else csr_array(array.reshape(len(array), -1)) for array in arrays]
        return parts[0] if len(parts) == 1 else hstack(parts, format="csr")
    flat = [array.reshape(len(array), -1) for array in arrays]
    if len(flat) == 1:
        return np.asarray(flat[0])
    matrix = np.concatenate([array.T for array in flat]).T.copy()
    matrix.flags.writeable = False  # which spares the estimators a copy
    return matrix


def listed(names: Iterable[str], most: int = 20) -> str:
    names = list(names)
    return ", ".join(names if len(names) <= most else [*names[: most // 2], "…", names[-1]])


def natural_order(name: str) -> str:
    """A key that sorts layer 2 before layer 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def is_sparse(matrix: object) -> bool:
    """Whether this is a matrix of scipy.sparse, which is too slow to import only to ask."""
    return type(matrix).__module__.startswith("scipy.sparse")


def is_whole(numbers: Array) -> bool:
    """Whether no number has a fraction. Most columns show one in their first rows."""
    if numbers.dtype.kind != "f":
        return True
    return not any(((part != np.trunc(part)) & ~np.isnan(part)).any() for part in (numbers[:32], numbers))


def require_room(count: int, itemsize: int, what: str) -> None:
    """Room for the numbers as stored, and for the two float32 copies that an estimator works on."""
    advice = "Save a random subset of the rows or fewer columns, or use a larger machine."
    machine.require_memory(count * (itemsize + 8), what, advice)
