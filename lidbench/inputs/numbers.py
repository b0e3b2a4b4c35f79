"""Read numbers as people write them: with either decimal mark, grouped thousands, and a unit."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidbench.errors import InputError
from lidbench.inputs.model import Array, Column

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "."]

_UNITS = "$€£%"
_GAPS = " '’\u00a0\u202f"


def _pattern(mark: str, group: str) -> str:
    unit = f"([{_GAPS}]?[{_UNITS}][{_GAPS}]?)?"
    whole = f"([0-9]+|[1-9][0-9]{{0,2}}([{group}{_GAPS}][0-9]{{3}})+)"
    return f"^[-+−]?{unit}({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?{unit}$"


PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_EITHER = re.compile("|".join(PATTERNS.values()))


def is_number(cell: str) -> bool:
    return bool(_EITHER.match(cell.strip()))


def parse_columns(
    names: Sequence[str], texts: Sequence[pa.ChunkedArray], decimal: str | None
) -> list[Column]:
    """Read each column that mostly holds numbers. One that shows no decimal mark takes the other columns'."""
    trimmed = [pc.utf8_trim_whitespace(text) for text in texts]
    marks = [decimal or _mark(text) for text in trimmed]
    shown = {mark for mark in marks if mark in PATTERNS}
    columns = []
    for name, text, cells, mark in zip(names, texts, trimmed, marks, strict=True):
        if mark == "unclear" and len(shown) != 1:
            example = cells.filter(pc.match_substring(cells, ","))[0]
            raise InputError(
                f"In column {name!r}, the comma in {example} may mark decimals or thousands. "
                "Say which with --decimal comma or --decimal point."
            )
        if mark not in PATTERNS:
            mark = next(iter(shown)) if len(shown) == 1 else "point"
        columns.append(Column(name, text, _parse(cells, mark)))
    return columns


def _mark(cells: pa.ChunkedArray) -> str:
    """The decimal mark that the cells show, "unclear" if their commas allow both, and otherwise ""."""
    if not pc.any(pc.match_substring(cells, ",")).as_py():
        cells = cells[:200]
    point, comma = (pc.match_substring_regex(cells, pattern).to_numpy() for pattern in PATTERNS.values())
    only_point, only_comma = np.count_nonzero(point & ~comma), np.count_nonzero(comma & ~point)
    if only_point or only_comma:
        return "point" if only_point >= only_comma else "comma"
    return "unclear" if (pc.match_substring(cells, ",").to_numpy() & point).any() else ""


def _parse(cells: pa.ChunkedArray, mark: str) -> Array | None:
    if mark == "point":
        try:
            return np.asarray(pc.cast(cells, pa.float64()))
        except pa.ArrowInvalid:
            pass  # some cell is not a plain number, so each is looked at below
    valid = pc.match_substring_regex(cells, PATTERNS[mark])
    filled = len(cells) - pc.sum(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING))).as_py()
    if 2 * pc.sum(valid).as_py() < max(filled, 1):
        return None
    ignored = f"[{_GAPS}{_UNITS}{',' if mark == 'point' else '.'}]"
    plain = pc.replace_substring_regex(pc.if_else(valid, cells, "nan"), ignored, "")
    plain = pc.replace_substring(pc.replace_substring(plain, ",", "."), "−", "-")
    return np.asarray(pc.cast(plain, pa.float64()))
