"""Columns whose every cell is a vector, as in a table of embeddings."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lidbench.inputs.model import Column

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_ITEM = rf"(np\.\w+\(|')?({_NUMBER}|nan)"
_BRACKETED = re.compile(rf"([\w.]*\()?[\[({{][\[(\s]*{_ITEM}([,\s;)']+{_ITEM}|\s*\])")
_BARE = re.compile(rf"{_NUMBER}(?P<gap>[,;|] ?| +){_NUMBER}((?P=gap){_NUMBER})+")
# What Python prints around the numbers: array([…], dtype=float32), tensor([…], device='cpu'), np.float32(…)
_WRAPPING = re.compile(r"[A-Za-z][\w.]*\(|,\s*\w+=.*", re.DOTALL)
_PUNCTUATION = str.maketrans(dict.fromkeys("[](){},;|'", " "))


def is_list(cell: str) -> bool:
    """Whether a cell starts as a list of numbers does. An interval such as (0, 5] does not close as one."""
    if _BRACKETED.match(cell):
        return cell[0] + cell[-1] in ("[]", "()", "{}") or (cell[0].isalpha() and cell[-1] == ")")
    return bool(_BARE.fullmatch(cell if len(cell) < 200 else re.sub(r"\W+[\w.+-]*$", "", cell[:200])))


def from_text(name: str, text: Any) -> Column:
    """Lists as JSON, Python, numpy, torch or PostgreSQL print them, or as numbers with a separator."""
    cells = text.to_pylist()
    if any("..." in cell for cell in cells[:100]):
        problem = "numpy shortened its lists with '...' when they were saved. Save them with .tolist()"
        return Column(name, text, problem=problem)
    bare = [
        (_WRAPPING.sub(" ", cell) if "(" in cell else cell).translate(_PUNCTUATION).strip() for cell in cells
    ]
    filled = pa.array(
        [cell if " " in cell or cell[-1:].isdigit() else None for cell in bare], pa.large_string()
    )
    try:
        vectors = pc.ascii_split_whitespace(filled).cast(pa.large_list(pa.float64()))
    except pa.ArrowInvalid as error:
        problem = f"one of its lists holds more than numbers ({error})"
        return Column(name, text, problem=problem if _BRACKETED.match(cells[0]) else "")
    column = from_arrow(name, vectors)
    # A few whole numbers without brackets are more likely a telephone number or tags than a vector.
    is_short = max(map(len, bare[:100])) < 30 and not any("." in cell or "[" in cell for cell in cells[:100])
    is_interval = len(set(bare)) <= min(20, len(bare) / 2)
    if is_short or is_interval:
        return Column(name, text)
    return replace(column, mark="printed") if column.is_block else column


def is_arrow_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def from_arrow(name: str, cells: Any) -> Column:
    """A block of shape (rows, …) from lists, which may be nested. A row without a list is NaN."""
    present = np.asarray(pc.list_value_length(cells).fill_null(0)) > 0
    values, problem = cells if present.all() else cells.filter(present), ""
    shape: list[int] = []
    while is_arrow_list(values.type) and len(values):
        lengths = np.asarray(pc.list_value_length(values).fill_null(0))
        usual = int(np.median(lengths))
        if len(odd := np.flatnonzero(lengths != usual)) and not problem:
            row = np.flatnonzero(present)[odd[0] // int(np.prod(shape))]
            problem = f"its lists differ in length: row {row} (counting from 0) has {lengths[odd[0]]} values"
        values = pc.list_flatten(values)
        shape.append(usual)
    if values.type == pa.string() and len(values):  # numbers in quotation marks, or with an "n/a" among them
        is_number = pc.match_substring_regex(values, f"^{_NUMBER}$")
        if pc.mean(pc.and_(is_number, pc.match_substring(values, "."))).as_py() > 0.5:
            values = pc.if_else(is_number, values, None).cast(pa.float64())
    if not any(
        is_kind(values.type) for is_kind in (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean)
    ):
        return Column(name, cells)
    if problem:
        return Column(name, cells, problem=problem)
    if values.null_count:
        values = values.cast(pa.float64(), safe=False)
    block = np.asarray(values).reshape(np.count_nonzero(present), *[size for size in shape if size > 1])
    if not present.all():
        given = block
        block = np.full((len(cells), *given.shape[1:]), np.nan, np.result_type(given, np.float32))
        block[present] = given
    return Column(name, block, block, "one unit")
