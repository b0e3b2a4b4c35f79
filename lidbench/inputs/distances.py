"""Notice distances, in the forms that people save them, and make one square matrix of them."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lidbench.errors import InputError
from lidbench.inputs.model import Array, Column, Sheet, is_sparse, is_whole, joined, require_room
from lidbench.inputs.options import Options
from lidbench.inputs.roles import Roles
from lidbench.inputs.roles import find as find_columns

FEWEST_POINTS = 5
CORNER = 200  # rows and columns of a matrix, which show its kind without a pass over all of it
PAIRS_PER_POINT = 2  # lines of `i j distance` name a point again and again, and random coordinates do not


@dataclass(frozen=True, eq=False)
class Distances:
    """`form` says what was found, and `names` are the points' where the rows of the file are not points."""

    form: str
    matrix: Any
    names: Array | None = None
    notices: list[str] = field(default_factory=list)


def find(sheet: Sheet, roles: Roles, options: Options) -> Distances | None:
    """The distances that the user has declared. Those that were not are a question."""
    is_declared = options.metric == "precomputed"
    if options.metric and not is_declared:
        return None
    columns, matrix = _three_columns(sheet, roles, options), _matrix(sheet, roles)
    distances = _from_pairs(columns[0], columns[1], columns[2], is_declared) if columns else None
    if not distances and matrix is not None:
        distances = _from_matrix(matrix, is_declared)
    otherwise = "If its rows are coordinates, use --metric euclidean."
    if distances and is_declared:
        _check(distances)
    elif distances:
        raise InputError(f"It looks like {distances.form}. If so, use --metric precomputed. {otherwise}")
    elif matrix is not None and _is_similarity(matrix):
        raise InputError(
            "It is a symmetric matrix, but not of distances, which are never negative and are zero on the "
            f"diagonal. Turn similarities into distances and use --metric precomputed. {otherwise}"
        )
    elif is_declared:
        raise InputError(
            "--metric precomputed needs distances, none of them negative: a square or triangular matrix with "
            "zeros on its diagonal, a condensed one as scipy's pdist gives, or lines of `i j distance`."
        )
    return distances


def _three_columns(sheet: Sheet, roles: Roles, options: Options) -> list[Column]:
    """The columns, if there are as many as `i j distance` has, whatever roles their names gave them."""
    columns = roles.coordinates
    if any(column.is_block for column in columns):
        array = columns[0].numbers
        is_narrow = len(columns) == 1 and array.shape[1:] == (3,) and not is_sparse(array)
        return [Column("", cells, cells) for cells in array.T] if is_narrow else []
    if not options.columns:
        excluded = find_columns(options.exclude, sheet.columns)
        columns = [column for column in sheet.columns if column not in excluded]
        if len(columns) == 4 and columns[0] in roles.ids:
            del columns[0]
    return columns if len(columns) == 3 and not any(column.is_block for column in columns) else []


def _matrix(sheet: Sheet, roles: Roles) -> Any:
    """The coordinates as one matrix, if their shape allows that it holds distances."""
    columns = roles.coordinates
    if not columns or any(column.numbers.ndim > 2 for column in columns):
        return None
    rows = len(columns[0])
    if len(columns) == 1 and not columns[0].is_block and roles.label is not None:
        return None  # one measurement in groups, whose length may be that of a condensed matrix
    if len(columns) in (1, rows) or rows == 1:
        return joined(columns)
    if not rows - 2 <= len(columns) <= rows + 1:
        return None
    # A triangle without its diagonal has a blank column, and whole distances can pass for ids.
    numeric = [column for column in sheet.columns if column.numbers is not None or column.mark == "empty"]
    last = numeric[-rows:]
    if len(last) < rows or any(column.is_block or len(column) != rows for column in last):
        return None
    return np.column_stack([np.full(rows, np.nan) if c.numbers is None else c.numbers for c in last])


def _from_matrix(matrix: Any, is_declared: bool) -> Distances | None:
    """A square, triangular or condensed matrix. `is_declared` is for a user who says that it is one."""
    rows, width = matrix.shape
    if is_sparse(matrix):
        is_graph = rows == width and matrix.nnz and matrix.data.min() >= 0 and not matrix.diagonal().any()
        return Distances("a sparse matrix of distances", _symmetric(matrix.tocoo())) if is_graph else None
    if 1 in matrix.shape:
        return _condensed(matrix.ravel())
    if rows != width or rows < FEWEST_POINTS:
        return None
    corner = matrix[:CORNER, :CORNER].astype(float)
    rounding = 0.01 * np.abs(corner[np.isfinite(corner)]).mean() if np.isfinite(corner).any() else 0
    is_blank = np.isnan(corner) | (corner == 0)
    above, below = np.triu_indices(len(corner), 1), np.tril_indices(len(corner), -1)
    diagonal = np.diagonal(matrix)
    is_hollow = not (np.abs(diagonal[np.isfinite(diagonal)]) > rounding).any()
    if (corner < -rounding).any() or (is_blank[above].all() and is_blank[below].all()):
        return None
    if is_blank[above].all() or is_blank[below].all():
        lower = matrix if is_blank[above].all() else matrix.T
        triangle = [row[: place + (not is_hollow)] for place, row in enumerate(lower)]
        return Distances("a triangle of distances", from_triangle(triangle))
    if not is_hollow or (is_blank[above].mean() > 0.5 and not is_declared):
        return None
    square = np.array(matrix.T, np.result_type(matrix, np.float32), order="C")
    square += matrix
    square /= 2
    np.fill_diagonal(square, 0)
    notices = []
    if not np.allclose(corner, corner.T, atol=rounding):
        notices.append("The matrix is not symmetric, so each pair has the mean of its two distances.")
    return Distances("a square matrix of distances", np.maximum(square, 0, out=square), notices=notices)


def _is_similarity(matrix: Any) -> bool:
    """Whether a matrix is symmetric, as correlations, kernels and other scores of pairs are."""
    if is_sparse(matrix) or not FEWEST_POINTS <= len(matrix) == matrix.shape[1]:
        return False
    corner = matrix[:CORNER, :CORNER].astype(float)
    return bool(np.allclose(corner, corner.T, rtol=1e-3) and np.triu(corner, 1).any())


def from_triangle(rows: list[Array]) -> Array:
    """The square of a lower triangle whose rows grow by one, with or without the zeros of its diagonal."""
    if all(len(row) and row[-1] == 0 for row in rows):
        rows = [row[:-1] for row in rows]
    size = len(rows[-1]) + 1
    require_room(size**2, 8, f"A matrix of distances between {size:,} points")
    square = np.zeros((size, size))
    for row in rows:
        square[len(row), : len(row)] = square[: len(row), len(row)] = row
    return square


def _condensed(values: Array) -> Distances | None:
    size = (1 + math.isqrt(1 + 8 * len(values))) // 2
    if size < FEWEST_POINTS or size * (size - 1) // 2 != len(values) or not values.min() >= 0:
        return None
    from scipy.spatial.distance import squareform

    require_room(size**2, values.itemsize, f"A matrix of distances between {size:,} points")
    form = f"the condensed distances between {size:,} points (or a time series, for --series)"
    return Distances(form, squareform(values.astype(np.result_type(values, np.float32))))


def _from_pairs(first: Column, second: Column, distance: Column, is_declared: bool) -> Distances | None:
    """Lines of `i j distance`, where i and j are numbers or names."""
    values = distance.numbers
    ends = [first, second]
    if (
        values is None
        or not len(values)
        or any(c.numbers is not None and not is_whole(c.numbers) for c in ends)
    ):
        return None
    if not values.min() > -1e-6:
        return None
    are_numbers = all(column.numbers is not None and np.isfinite(column.numbers).all() for column in ends)
    keys = [column.numbers.astype(np.int64) if are_numbers else column.text().astype(str) for column in ends]
    names, places = np.unique(np.concatenate(keys), return_inverse=True)
    rows, columns = places.reshape(2, -1)
    size = len(names)
    if not is_declared and not _are_pairs(rows, columns, values, size):
        return None
    from scipy.sparse import coo_array

    matrix = _symmetric(coo_array((np.maximum(values, 0.0), (rows, columns)), (size, size)))
    is_complete = matrix.nnz == size * (size - 1)
    return Distances("lines of `i j distance`", matrix.toarray() if is_complete else matrix, names)


def _are_pairs(rows: Array, columns: Array, values: Array, size: int) -> bool:
    """Whether both ends name the same points, no pair comes twice, and no point is far from itself."""
    return bool(
        FEWEST_POINTS <= size <= len(values) / PAIRS_PER_POINT
        and len(np.intersect1d(rows, columns)) > size / 2
        and not (values[rows == columns] > 0.01 * values.mean()).any()
        and len(np.unique(rows * size + columns)) == len(values)
    )


def _symmetric(entries: Any) -> Any:
    """Each known pair in both orders, without the diagonal. A stored zero stays, as a distance of zero."""
    from scipy.sparse import csr_array

    size, apart = entries.shape[0], entries.row != entries.col
    ends = np.sort([entries.row[apart], entries.col[apart]], axis=0).astype(np.int64)
    first = np.unique(ends[0] * size + ends[1], return_index=True)[1]
    ends, values = ends[:, first], entries.data[apart][first]
    return csr_array((np.tile(values, 2), tuple(np.hstack([ends, ends[::-1]]))), (size, size))


def _check(distances: Distances) -> None:
    values = distances.matrix.data if is_sparse(distances.matrix) else distances.matrix
    if bad := np.count_nonzero(~(values >= 0) | np.isinf(values)):
        raise InputError(
            f"{bad:,} of its distances are blank, infinite or negative. "
            "Give the known ones as lines of `i j distance`, or as a sparse matrix."
        )
