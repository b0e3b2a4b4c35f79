"""Make columns of the rows of data."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from lidbench.errors import InputError
from lidbench.inputs.cells import VALUES, kind
from lidbench.inputs.model import Array, Column, Sheet, listed
from lidbench.inputs.numbers import parse_columns
from lidbench.inputs.options import Options
from lidbench.inputs.tables.footers import without_footer
from lidbench.inputs.tables.layout import Layout
from lidbench.inputs.tables.rows import LOOKED_AT, Row
from lidbench.inputs.tables.subtotals import without_subtotals

CHUNK_CELLS = 1_000_000


@dataclass
class Body:
    """The rows from the first of data on.

    Attributes:
        texts: The cells of each column, in Arrow.
        lines: How many of the lines are of each kind.
        odd: The lines of rows that were not as wide as the others.
    """

    texts: list[Any]
    row_lines: Array
    lines: Counter[str]
    odd: set[int] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)


def collect(rows: Iterable[Row], layout: Layout, separator: str = " ") -> Body:
    """The body, row by row. `separator` joins the parts of a text cell that it split."""
    body = Body([], np.empty(0), Counter())
    fitted = _data_rows(rows, layout, separator, body)
    lines: list[int] = []
    chunks = []
    while chunk := list(islice(fitted, CHUNK_CELLS // layout.width + 1)):
        lines += [row.line for row in chunk]
        cells = pa.array(list(chain.from_iterable(row.cells for row in chunk)), pa.large_string())
        by_column = cells.take(np.arange(len(cells)).reshape(-1, layout.width).T.ravel())
        chunks.append([by_column.slice(place * len(chunk), len(chunk)) for place in range(layout.width)])
    body.texts = [pa.chunked_array(parts) for parts in zip(*chunks, strict=True)]
    body.row_lines = np.array(lines)
    return body


def _data_rows(rows: Iterable[Row], layout: Layout, separator: str, body: Body) -> Iterator[Row]:
    cut = 0
    for row in rows:
        if row.line < layout.start.line:
            continue
        found = layout.kind_of(row.cells)
        body.lines[found] += row.span
        if found == "data" and len(row.cells) == layout.width:
            yield row
        elif found == "data":
            cells = _fitted(row, layout, separator)
            cut += any(map(str.strip, cells[layout.width :]))
            body.odd.add(row.line)
            yield row._replace(cells=(cells + [""] * layout.width)[: layout.width])
    if cut:
        body.notices.append(f"Text beyond the last column is left out of {cut:,} rows.")


def _fitted(row: Row, layout: Layout, separator: str) -> list[str]:
    """The cells of a row of another width, with its values in their places."""
    cells, extra, pattern = row.cells, len(row.cells) - layout.width, layout.pattern
    values, words = pattern.tally(cells)
    note = [separator.join(cells)]  # which is in no column
    if words > values and sum(kind(cell) in VALUES for cell in cells) < len(pattern.places):
        return note
    if not any(map(str.strip, cells[layout.width :])):
        return cells
    # Tags at the end, or a separator in a text cell that has no quotation marks.
    texts = [place for place in range(min(layout.width, LOOKED_AT)) if place not in pattern.places]
    for place in (*reversed(texts), layout.width):
        parts = cells[place : place + extra + 1]
        joined = [*cells[:place], separator.join(parts), *cells[place + extra + 1 :]]
        beside_values = parts[:1] * (place > 0) + parts[-1:] * (place < pattern.last)
        if not any(kind(part) in VALUES for part in beside_values) and not pattern.tally(joined)[1]:
            return joined
    if values <= 1 and (words or not values):
        return note
    raise InputError(
        f"Row {row.line} has {len(cells)} cells, but the other rows have {layout.width}. "
        "Mend it, or put # and a space before it."
    )


def to_sheet(layout: Layout, body: Body, options: Options, separator: str | None) -> Sheet:
    """`separator` is None for a worksheet."""
    names = [name.strip() for name in layout.header or map(str, range(layout.width))] + [""] * layout.width
    columns = parse_columns(names[: layout.width], body.texts, options.decimal, separator)
    lines, notices = body.lines.copy(), [*layout.notices, *body.notices]
    for row, found in layout.above:
        lines[found] += row.span
    if titles := [row for row, found in layout.above if found == "title"]:
        quoted = (f"line {row.line} ({' '.join(row.cells[:5]).strip()[:30]!r})" for row in titles)
        notices.append(f"Titles left out above the table: {listed(quoted, 4)}")
    sheet = Sheet(columns, layout.header is not None, body.row_lines, dict(lines), notices)
    if layout.counts is None:
        return _without_totals(sheet, body.odd, options)
    rows, values = layout.counts
    if rows != len(body.row_lines):
        notices = [*notices, f"Its first line promises {rows:,} rows, and it has {len(body.row_lines):,}."]
    if sum(bool(cell.strip()) for cell in layout.start.cells) > values:
        columns = [Column("token", body.texts[0], mark="id"), *columns[1:]]
    return replace(sheet, columns=columns, notices=notices)


def _without_totals(sheet: Sheet, odd: set[int], options: Options) -> Sheet:
    if options.footer is not None:  # which counts the rows as the file has them
        return without_subtotals(without_footer(sheet, odd, options.footer), options.subtotals)
    # Subtotals go first, since a grand total does not include them.
    return without_footer(without_subtotals(sheet, options.subtotals), odd, None)
