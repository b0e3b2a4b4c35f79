"""Turn what users pass into rows of finite numbers, and check queries against the fitted rows."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

import lidbench
from lidbench import InputError
from lidbench_estimators.arrays import FloatArray, blocks, is_sparse, squared_norms


@dataclass(frozen=True)
class Layout:
    """What one row looks like.

    Attributes:
        shape: Its shape before flattening.
        columns: Its column names, if it had any.
        normalised: Whether it is brought to length 1, as for the cosine distance.
    """

    shape: tuple[int, ...]
    columns: tuple[str, ...] = ()
    normalised: bool = False

    def read(self, Q: Any) -> FloatArray:
        """Check queries against the fitted data, and flatten them."""
        values, layout = read(Q)
        self.check_shape(layout.shape)
        if self.columns and layout.columns and self.columns != layout.columns:
            if sorted(self.columns) != sorted(layout.columns):
                raise InputError(
                    f"The fitted columns are {self.columns}, but the queries' are {layout.columns}."
                )
            places = {name: place for place, name in enumerate(layout.columns)}
            values = values[:, [places[name] for name in self.columns]]
        return normalise(values) if self.normalised else values

    def check_shape(self, shape: tuple[int, ...]) -> None:
        """Flat rows may stand for images, but images whose axes are in another order may not."""
        ours, theirs = ([side for side in sides if side != 1] for sides in (self.shape, shape))
        if math.prod(ours) != math.prod(theirs) or (min(len(ours), len(theirs)) > 1 and ours != theirs):
            hint = " Put their axes in the same order." * (sorted(ours) == sorted(theirs))
            raise InputError(f"The fitted rows have shape {self.shape}, but the queries' is {shape}.{hint}")

    def describe(self) -> dict[str, Any]:
        """The layout as JSON can hold it."""
        return asdict(self)

    @classmethod
    def restore(cls, described: Mapping[str, Any]) -> Self:
        return cls(tuple(described["shape"]), tuple(described["columns"]), described.get("normalised", False))


def read(X: Any) -> tuple[FloatArray, Layout]:
    """The rows of an array, a table or a tensor, flattened. They are no copy unless they have to be."""
    # An Arrow table's `columns` are its data.
    columns = tuple(map(str, getattr(X, "column_names" if hasattr(X, "num_rows") else "columns", ())))
    array = _as_array(X)
    if array.ndim == 0 or 0 in array.shape[1:] or array.dtype.kind in "cmM":
        raise InputError(f"The data must be rows of real numbers, not {array.dtype} of shape {array.shape}.")
    flat = array.reshape(len(array), math.prod(array.shape[1:]))

    def refusal(row: int, column: int) -> InputError:
        return not_finite(row, repr(columns[column]) if columns else column, flat[row, column])

    try:
        values: FloatArray = np.ascontiguousarray(flat, float_type(flat.dtype))
    except (TypeError, ValueError):
        raise refusal(*next(at for at, cell in np.ndenumerate(flat) if not _is_number(cell))) from None
    for block in blocks(*values.shape):
        if not (finite := np.isfinite(values[block])).all():
            row, column = np.argwhere(~finite)[0]
            raise refusal(block.start + row, column)
    return values, Layout(array.shape[1:] or (1,), columns)


def read_sparse(X: Any) -> sparse.csr_array:
    """A copy of a sparse matrix, or of dense rows, in float64 and with each entry stored once."""
    if is_sparse(X) and (X.ndim != 2 or X.dtype.kind == "c"):
        raise InputError(f"The data must be rows of real numbers, not {X.dtype} of shape {X.shape}.")
    matrix: sparse.csr_array = sparse.csr_array(X if is_sparse(X) else read(X)[0], dtype=float, copy=True)
    matrix.sum_duplicates()
    if len(bad := np.flatnonzero(~np.isfinite(matrix.data))):
        row = int(np.searchsorted(matrix.indptr, bad[0], side="right")) - 1
        raise not_finite(row, matrix.indices[bad[0]], matrix.data[bad[0]])
    return matrix


def owned(values: FloatArray) -> FloatArray:
    """The values, copied if they lie in memory that their owner could change after a fit."""
    owner: Any = values
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    return values.copy() if owner.flags.writeable else values


def normalise(values: FloatArray) -> FloatArray:
    """Each row over its length."""
    unit = np.empty_like(values)
    for block in blocks(*values.shape):
        largest = np.abs(values[block]).max(axis=1, keepdims=True)
        if not largest.all():
            raise no_direction(block.start + int(largest.argmin()))
        rows = np.divide(values[block], largest, dtype=float)  # so that no square overflows
        unit[block] = rows / np.sqrt(squared_norms(rows))[:, None]
    return unit


def float_type(dtype: np.dtype[Any]) -> str:
    return "f4" if np.can_cast(dtype, "f4") else "f8"


def require_rows(rows: int, distinct: int | None = None) -> None:
    if rows < 2:
        raise InputError(f"At least 2 rows are needed, but the data has {rows}.")
    if distinct == 1:
        raise InputError(f"All {rows} rows are equal, so they have no dimension to estimate.")


def not_finite(row: int, column: object, value: object) -> InputError:
    return InputError(
        f"Row {row}, column {column} (counting from 0) holds {value!s:.40}, which is not a finite number. "
        "NaN, infinity and text cannot be coordinates: remove that row or column."
    )


def no_direction(row: int) -> InputError:
    return InputError(f"Row {row} (counting from 0) is all zeros, so it has no cosine distance. Remove it.")


def _as_array(X: Any) -> np.ndarray[Any, Any]:
    if hasattr(X, "detach"):  # a torch tensor, which may be on a GPU or have a type that numpy lacks
        X = (X.float() if X.element_size() < 4 else X).detach().cpu().to_dense()
    elif is_sparse(X):
        lidbench.require_memory(
            8.0 * math.prod(X.shape), "This sparse matrix, made dense,", "Use fewer rows."
        )
        X = X.toarray()
    elif np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(float), np.nan)
    try:
        array = np.asarray(X)
        holds_vectors = array.dtype == object and array.size == len(X) > 0 and np.ndim(array.flat[0]) > 0
        return np.stack(list(array.flat)) if holds_vectors else array
    except (TypeError, ValueError) as error:
        if not hasattr(X, "__len__"):
            raise InputError(f"The data must be rows of real numbers, not a {type(X).__name__}.") from error
        raise InputError("The rows differ in length. Give every row the same number of values.") from error


def _is_number(cell: Any) -> bool:
    try:
        float(cell)
    except (TypeError, ValueError):
        return False
    return True
