"""From a path to points: choose the reader, and gather and check the coordinates."""

import csv
import shutil
import sys
import tempfile
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from lidbench.errors import InputError, describe
from lidbench.inputs import binary, text, units
from lidbench.inputs.images import find_images, read_images
from lidbench.inputs.model import Array, Column, Data, Options, Sheet
from lidbench.inputs.roles import assign, counts_rows

UNREADABLE = (
    OSError,
    ValueError,
    EOFError,
    KeyError,
    csv.Error,
    zipfile.BadZipFile,
    zlib.error,
    pa.ArrowException,
)


def read(path: str | Path, options: Options | None = None, like: Data | None = None) -> Data:
    """Read a file, a folder of images, or standard input as "-". `like` gives the columns and scaling."""
    options = options or Options()
    try:
        is_piped = str(path) == "-"
        sheet = _spooled(sys.stdin.buffer, options) if is_piped else _open(Path(path).expanduser(), options)
        if like:
            options = _match(sheet, options, like)
        data = _gather(_split_array(sheet, options), options)
        if like and data.points.shape[1] != like.points.shape[1]:
            raise InputError(
                f"It has {data.points.shape[1]} coordinates, but the data has {like.points.shape[1]}."
            )
        if options.scale is None and not (like or sheet.has_one_unit or data.image_shape):
            units.refuse_mixed(data)
        return units.rescale(data, options, like)
    except UNREADABLE as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or describe(error)}") from error


def _spooled(stream: BinaryIO, options: Options) -> Sheet:
    with tempfile.NamedTemporaryFile() as file:
        shutil.copyfileobj(stream, file)
        file.flush()
        return _open(Path(file.name), options)


def _open(path: Path, options: Options) -> Sheet:
    if path.is_dir():
        paths, classes = find_images(path)
        images = read_images(paths, options.size)
        columns = [
            Column("file", [p.relative_to(path) for p in paths], None),
            Column("pixels", images, images),
        ]
        return Sheet(columns if classes is None else [*columns, Column("class", classes, None)])
    with path.open("rb") as file:
        if not file.seekable():  # a pipe, as from the shell's <(…)
            return _spooled(file, options)
        start = file.read(6)
    if start == b"\x93NUMPY":
        return binary.read_npy(path)
    if start.startswith(b"PAR1") and path.suffix not in (".csv", ".tsv", ".txt"):
        return binary.read_parquet(path, options.decimal)
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            is_npz = all(name.endswith(".npy") for name in archive.namelist())
        return binary.read_npz(path) if is_npz else text.read_workbook(path, options.decimal)
    if start.startswith(b"\x80") or path.suffix in (".pkl", ".pickle", ".pt", ".joblib"):
        raise InputError("It is a pickle, which is never loaded. Save the array with numpy.save.")
    return text.read_text(path, options.decimal, gzipped=start.startswith(b"\x1f\x8b"))


def _match(sheet: Sheet, options: Options, like: Data) -> Options:
    """Choose the same columns by name, where the file has such names."""
    names = {column.name for column in sheet.columns}
    by_name = names >= set(like.used) and len(set(like.used)) == len(like.used)
    if not by_name and sheet.has_header and names & set(like.used):
        raise InputError(
            f"It lacks the columns {', '.join(name for name in like.used if name not in names)}."
        )
    id_, label = (name if name in names else None for name in (options.id, options.label))
    return replace(options, columns=like.used if by_name else (), exclude=(), id=id_, label=label)


def _split_array(sheet: Sheet, options: Options) -> Sheet:
    """A plain array stays one block, mapped from its file, unless some of its columns are no coordinates."""
    array = sheet.columns[0].numbers if len(sheet.columns) == 1 else None
    if array is None or array.ndim != 2 or not array.size or list(options.columns) == [sheet.columns[0].name]:
        return sheet
    if options.columns or options.exclude or options.id or options.label or counts_rows(array[:, 0]):
        columns = [Column(str(place), cells, cells) for place, cells in enumerate(array.T)]
        return Sheet(columns, has_header=False)
    return sheet


def _gather(sheet: Sheet, options: Options) -> Data:
    if not sheet.columns or not any(len(column.cells) for column in sheet.columns):
        raise InputError("It holds no rows.")
    roles = assign(sheet, options)
    arrays = [column.numbers for column in roles.coordinates if column.numbers is not None]
    flat = [array.reshape(len(array), -1) for array in arrays]
    points = np.asarray(flat[0]) if len(flat) == 1 else np.hstack(flat)
    complete = np.concatenate([np.isfinite(rows).all(axis=1) for rows in np.array_split(points, 16)])
    if not complete.all() and not (options.drop_incomplete and complete.any()):
        raise _incomplete(sheet, roles.coordinates, complete)
    shape = arrays[0].shape[1:]
    is_image = len(arrays) == 1 and (len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4)))
    return Data(
        points=points if complete.all() else points[complete],
        complete=complete,
        ids={column.name or f"id{place or ''}": column.text() for place, column in enumerate(roles.ids)},
        labels={roles.label.name: roles.label.text()} if roles.label else {},
        used=[column.name for column in roles.coordinates],
        unused=roles.unused,
        image_shape=shape if is_image else None,
        footer=sheet.footer,
    )


def _incomplete(sheet: Sheet, coordinates: list[Column], complete: Array) -> InputError:
    row = int(np.argmin(complete))
    column = next(c for c in coordinates if c.numbers is not None and not np.isfinite(c.numbers[row]).all())
    name, cell = repr(column.name), str(column.cells[row])
    if column.is_block:
        values = np.ravel(column.cells[row])
        place = np.argmin(np.isfinite(values))
        name, cell = f"{place} of {name}", str(values[place])
    where = f"{row} (counting from 0)" if sheet.lines is None else str(sheet.lines[row])
    what = f"holds {cell!r}, which is not a finite number" if cell.strip() else "is blank"
    return InputError(
        f"Row {where}, column {name} {what}. "
        f"Incomplete rows: {np.count_nonzero(~complete)} of {len(complete)}. "
        "Mend them, leave them out with --drop-incomplete, or --exclude the column."
    )
