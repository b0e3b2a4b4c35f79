"""What the readers take and give."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Options:
    """The user's choices. A column is given by its name, or by its position from 0."""

    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    id: str | None = None
    label: str | None = None
    metric: Literal["euclidean", "cosine"] = "euclidean"
    scale: Literal["none", "columns"] | None = None
    decimal: Literal["point", "comma"] | None = None
    drop_incomplete: bool = False
    size: int | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """A named column, or a block of them such as a list of embeddings.

    Attributes:
        cells: The values as typed, in anything that numpy can convert.
        numbers: The values as numbers, with NaN where a cell holds none. None for a column of text.
        problem: Why a column that was meant to hold coordinates cannot.
    """

    name: str
    cells: Any
    numbers: Array | None
    problem: str = ""

    @property
    def is_block(self) -> bool:
        return self.numbers is not None and self.numbers.ndim > 1

    def text(self) -> Array:
        return np.array(["" if cell is None else str(cell) for cell in np.asarray(self.cells)], dtype=object)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file's columns.

    Attributes:
        lines: Where each row stands in a text file or worksheet, counted from 1.
        footer: The first cell of each total or note below the table, by its line.
    """

    columns: list[Column]
    lines: Array | None = None
    has_header: bool = True
    has_one_unit: bool = False
    footer: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Data:
    """A file as points.

    Attributes:
        points: The complete rows, of shape (n, D).
        complete: Which of the file's rows those are.
        ids: The columns that identify a row, for all of the file's rows and as typed. `labels` is the same.
        used: The names of the coordinates' columns, and `unused` why each other one is not among them.
        divisors: What each column was divided by, if anything.
        footer: As in `Sheet`.
    """

    points: Array
    complete: NDArray[np.bool_]
    ids: dict[str, Array] = field(default_factory=dict)
    labels: dict[str, Array] = field(default_factory=dict)
    used: list[str] = field(default_factory=list)
    unused: dict[str, str] = field(default_factory=dict)
    image_shape: tuple[int, ...] | None = None
    divisors: Array | None = None
    footer: dict[int, str] = field(default_factory=dict)

    @property
    def point_labels(self) -> Array | None:
        labels = next(iter(self.labels.values()), None)
        return None if labels is None else np.strings.strip(labels[self.complete].astype(str))
