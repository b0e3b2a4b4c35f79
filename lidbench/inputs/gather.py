"""From columns and their roles to points, with a question wherever their shape suggests something else."""

from dataclasses import replace
from typing import Any

import numpy as np

from lidbench.errors import InputError
from lidbench.inputs import distances, units
from lidbench.inputs.content import to_array
from lidbench.inputs.model import Array, Column, Data, Sheet, Stored, is_sparse, is_whole, joined
from lidbench.inputs.options import Options
from lidbench.inputs.roles import Roles, assign

FEWEST_ROWS = 21  # that any estimator works on, so a stack of fewer arrays is no set of images
SHORTEST_SERIES = 200  # a shorter single column gets a notice, and no question


def gather(sheet: Sheet, options: Options, are_queries: bool = False) -> Data:
    """Queries are neither questioned nor rescaled, since the data that they belong to settles both."""
    if not any(map(len, sheet.columns)):
        raise InputError("It holds no rows.")
    if options.transpose:
        sheet, options = _transposed(sheet, options)
    block = _only_matrix(sheet)
    if block is not None:
        sheet = _split(replace(sheet, columns=[block]), options)
    roles = assign(sheet, options)
    roles.coordinates = [loaded(column) for column in roles.coordinates]
    if not are_queries and not options.series and (pairs := distances.find(sheet, roles, options)):
        return _of_distances(pairs, sheet, roles)
    if roles.questions and not (are_queries and roles.coordinates):
        raise InputError(" ".join(roles.questions))
    if block is not None and roles.coordinates == sheet.columns:
        roles.coordinates = [block]  # which stays mapped from its file
    data = _of_coordinates(sheet, roles, options)
    if are_queries:
        return data
    if options.metric != "euclidean" and not options.series:
        _refuse_stack(roles.coordinates[0])
        data = _of_one_column(data) if data.points.shape[1] == 1 else data
    if data.points.shape[0] < FEWEST_ROWS <= data.points.shape[1] and not (
        options.transpose or data.row_shape
    ):
        data = replace(data, notices=[*data.notices, "If its points are the columns, use --transpose."])
    has_one_unit = any(column.mark in ("one unit", "printed") for column in roles.coordinates)
    return units.settle(data, options, has_one_unit)


def loaded(column: Column) -> Column:
    if not isinstance(column.numbers, Stored):
        return column
    array = to_array(column.numbers.load())
    return replace(column, cells=array, numbers=array)


def _only_matrix(sheet: Sheet) -> Column | None:
    (column, *others) = sheet.columns
    is_matrix = not others and column.is_block and column.numbers.ndim == 2 and not is_sparse(column.numbers)
    return loaded(column) if is_matrix else None


def _split(sheet: Sheet, options: Options) -> Sheet:
    """A plain array stays one block, unless some of its columns may be no coordinates."""
    (column,) = sheet.columns
    array = column.numbers
    if is_sparse(array) or not array.size or list(options.columns) == [column.name]:
        return sheet
    is_named = options.columns or options.include or options.exclude or options.id or options.label
    may_be_table = not column.mark and 1 < array.shape[1] <= len(array) and array.dtype.itemsize > 1
    if is_named or (may_be_table and (options.series or is_whole(array[:, 0]) or is_whole(array[:, -1]))):
        columns = [Column(str(place), cells, cells) for place, cells in enumerate(array.T)]
        return replace(sheet, columns=columns, has_header=False)
    return sheet


def _transposed(sheet: Sheet, options: Options) -> tuple[Sheet, Options]:
    """The coordinates' columns as rows, with their names as ids. The options have chosen those columns."""
    roles = assign(sheet, options)
    if not roles.coordinates:
        raise InputError(" ".join(roles.questions))
    matrix = to_array(joined([loaded(column) for column in roles.coordinates]).T)
    columns = [Column("columns", matrix, matrix)]
    if sheet.has_header and len(roles.coordinates) == matrix.shape[0]:
        columns.append(Column("column", np.array([column.name for column in roles.coordinates]), mark="id"))
    plain = replace(options, columns=(), include=(), exclude=(), id=None, label=None)
    return Sheet(columns, lines=sheet.lines, notices=sheet.notices), plain


def _of_distances(pairs: distances.Distances, sheet: Sheet, roles: Roles) -> Data:
    size = pairs.matrix.shape[0]
    data = replace(
        _described(pairs.matrix, np.ones(size, bool), sheet, roles),
        metric="precomputed",
        notices=sheet.notices + pairs.notices,
    )
    if pairs.names is not None:
        used = [column.name for column in sheet.columns]
        return replace(
            data, ids={"id": pairs.names.astype(str).astype(object)}, labels={}, used=used, unused={}
        )
    return data if size == len(roles.coordinates[0]) else replace(data, ids={}, labels={})


def _of_coordinates(sheet: Sheet, roles: Roles, options: Options) -> Data:
    points = joined(roles.coordinates)
    if options.series and points.shape[0] == 1:
        points, roles = points.T, Roles(roles.coordinates)
    if not points.shape[1]:
        raise InputError("Its rows hold no numbers.")
    if points.dtype == bool:
        points = points.astype(np.float32)
    complete = _finite_rows(points)
    kept = np.flatnonzero(complete)
    if not complete.all() and not (options.drop_incomplete and len(kept)):
        raise _incomplete(sheet, roles.coordinates, complete)
    if options.series and kept[-1] - kept[0] >= len(kept):
        raise InputError(
            "Rows are missing inside the series, and leaving them out would shift its steps. Fill them in."
        )
    data = _described(points if complete.all() else points[kept], complete, sheet, roles)
    shape = roles.coordinates[0].numbers.shape[1:] if len(roles.coordinates) == 1 else ()
    metric = options.metric or "euclidean"
    return replace(data, row_shape=shape if len(shape) > 1 else (), metric=metric, period=options.period)


def _described(points: Any, complete: Array, sheet: Sheet, roles: Roles) -> Data:
    plane = next((name for name, plane in sheet.embeddings.items() if len(plane) == len(complete)), "")
    return Data(
        points=points,
        complete=complete,
        ids={column.name or f"id{place or ''}": column.text() for place, column in enumerate(roles.ids)},
        labels={} if roles.label is None else {roles.label.name: roles.label.text()},
        used=[column.name for column in roles.coordinates],
        unused=roles.unused,
        header=[
            column.name if sheet.has_header and not column.is_block else None for column in sheet.columns
        ],
        embedding=sheet.embeddings[plane][complete] if plane else None,
        embedding_name=plane,
        lines=sheet.lines,
        notices=sheet.notices,
    )


def _finite_rows(points: Any) -> Array:
    if not is_sparse(points):
        return np.concatenate([np.isfinite(rows).all(axis=1) for rows in np.array_split(points, 16)])
    complete = np.ones(points.shape[0], bool)
    complete[np.searchsorted(points.indptr, np.flatnonzero(~np.isfinite(points.data)), "right") - 1] = False
    return complete


def _incomplete(sheet: Sheet, coordinates: list[Column], complete: Array) -> InputError:
    row = int(np.argmin(complete))
    for column in coordinates:
        values = column.numbers[row : row + 1]
        values = np.ravel(values.toarray() if is_sparse(values) else values)
        if not np.isfinite(values).all():
            break
    name, place = repr(column.name), np.argmin(np.isfinite(values))
    cell = str(values[place]) if column.is_block else column.text(slice(row, row + 1))[0]
    where = sheet.row_name(row).capitalize()
    dropping = "leave them out with --drop-incomplete, " if complete.any() else ""
    what = f"holds {cell[:60]!r}, which is not a finite number" if cell.strip() else "is blank"
    return InputError(
        f"{where}, column {f'{place} of {name}' if column.is_block else name} {what}. "
        f"Incomplete rows: {np.count_nonzero(~complete)} of {len(complete)}. "
        f"Mend them, {dropping}or --exclude the column."
    )


def _refuse_stack(block: Column) -> None:
    """Stop at an array that has the shape (parts, rows, coordinates) rather than that of many images."""
    parts, *rest = shape = block.numbers.shape
    is_long = len(rest) == 2 and parts < 100 and rest[0] > max(parts, 128) and rest[0] != rest[1]
    is_stack = parts < FEWEST_ROWS or (is_long and block.numbers.dtype.kind == "f")
    if len(rest) > 1 and block.mark != "images" and is_stack:
        raise InputError(
            f"An array of shape {shape} has only {parts} rows, which is too few. If it is a stack of "
            f"{parts} sets of points, `lidbench profile` estimates each. "
            "If each really is one point, use --metric euclidean."
        )


def _of_one_column(data: Data) -> Data:
    """A long column is most likely a series, and may be meant as it is only in a wider table."""
    remark = (
        f"Its only coordinate is {data.used[0]!r}, and one column has at most one dimension. "
        "If it is a time series, use --series."
    )
    if data.points.shape[0] >= SHORTEST_SERIES and not data.unused:
        raise InputError(f"{remark} To estimate it as it is, use --metric euclidean.")
    return replace(data, notices=[*data.notices, remark])
