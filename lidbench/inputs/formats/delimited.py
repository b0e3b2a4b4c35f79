"""Text with a separator between its cells.

Arrow reads a regular table. Where any line is in doubt, Python's csv module reads it row by row, so that a
stray quotation mark or a comment costs time and never a row.
"""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lidbench.errors import InputError
from lidbench.inputs.formats.text import ADVICE, decoded
from lidbench.inputs.model import Sheet
from lidbench.inputs.options import Options
from lidbench.inputs.tables import triangles
from lidbench.inputs.tables.body import Body, collect, to_sheet
from lidbench.inputs.tables.dialect import Dialect, find_dialect, long_cells
from lidbench.inputs.tables.layout import Layout, find_layout
from lidbench.inputs.tables.rows import COMMENT, take_head
from lidbench.system import machine

LONGEST_LINE = 32_000_000  # bytes, which hold more than a million numbers at full precision
MOST_COLUMNS = 1_000_000
BYTES_PER_CELL, BYTES_PER_LINE, BYTES_PER_COLUMN = 30, 100, 3000  # beside the text itself


def read(path: Path, options: Options) -> Sheet:
    text, notices = decoded(path, options)
    if text[:100].lstrip()[:1] in (b"{", b"["):
        from lidbench.inputs.formats import records

        if records.starts_as_lines(text) or text.lstrip()[:2] in (b"[\n", b"{\n"):
            return records.parse(text, notices, options)
    try:
        with long_cells(LONGEST_LINE):
            sheet = _sheet(text, options)
    except InputError as error:  # which a wrong encoding may have caused
        raise InputError(" ".join([str(error), *notices])) from None
    return replace(sheet, notices=notices + sheet.notices)


def _sheet(text: bytes, options: Options) -> Sheet:
    line_count, longest = _measure(text)
    dialect = find_dialect(text, options)
    head = take_head(dialect.rows(text), options.header)
    if triangles.is_triangle(head):
        return triangles.to_sheet(dialect.rows(text), options.decimal)
    layout = find_layout(head, options.header)
    if layout.width > MOST_COLUMNS:
        raise InputError(f"It has {layout.width:,} columns, and text may have {MOST_COLUMNS:,}. {ADVICE}")
    size = BYTES_PER_CELL * min(line_count * layout.width, 2 * len(text)) + BYTES_PER_COLUMN * layout.width
    machine.require_memory(2 * len(text) + size, "This table", ADVICE)
    regular = _regular_body(text, dialect, layout, line_count, longest)
    body = regular or collect(dialect.rows(text), layout, dialect.separator)
    if layout.width > 1 and all(cell.startswith(" ") for cell in layout.start.cells[1:]):  # as in "a, b, c"
        body.texts = [pc.utf8_ltrim(cells, " ") for cells in body.texts]
    return to_sheet(layout, body, options, dialect.separator)


def _measure(text: bytes) -> tuple[int, int]:
    """The number of lines, and about the length of the longest."""
    count = text.count(b"\n") + 1
    machine.require_memory(len(text) + BYTES_PER_LINE * count, f"A file of {count:,} lines", ADVICE)
    longest = start = 0
    while start < len(text):  # in long strides, which pass over short lines
        end = text.find(b"\n", start + 100_000) + 1 or len(text)
        longest, start = max(longest, end - start), end
    if longest > LONGEST_LINE:
        raise InputError(
            f"One of its lines has {longest / 1e6:,.0f} MB, and a line may have {LONGEST_LINE / 1e6:.0f} MB. "
            "Put each point on a line of its own, or save it as .npy."
        )
    return count, longest


def _regular_body(
    text: bytes, dialect: Dialect, layout: Layout, line_count: int, longest: int
) -> Body | None:
    """The body, if each of its lines is one row of data, as wide as the others."""
    start, end = 0, len(text)
    for _ in range(layout.start.line - 1):
        start = text.index(b"\n", start) + 1
    while end > start and text[end - 1] == ord("\n"):
        end -= 1
    last_breaks = len(text) - end
    count = line_count - last_breaks - (layout.start.line - 1)
    separator = re.escape(dialect.separator.encode())
    is_quoted = dialect.quotes != "plain" and text.find(b'"', start) >= 0
    stray = re.compile(b'"(?<![%s\n"]")(?![%s\n"]|$)' % (separator, separator))
    if is_quoted and (text.count(b'"', start) % 2 or stray.search(text, start + 1)):
        return None
    if dialect.separator == " " and text.find(b"\t", start) >= 0:
        return None
    has_trailing_space = dialect.separator == " " and text[end - 1] == ord(" ")
    names = [str(place) for place in range(layout.width + has_trailing_space)]
    try:
        cells = pyarrow.csv.read_csv(
            pa.py_buffer(text)[start:end],
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=max(4 * longest, 1000 * layout.width, 1 << 22)
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char='"' if is_quoted else False,
                newlines_in_values=is_quoted,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
            ),
        )
    except pa.ArrowInvalid:
        return None
    texts, last = cells.columns[: layout.width], layout.pattern.last
    doubts = [pc.match_substring_regex(texts[0], COMMENT + r"|^\s*:?(---|===)")]
    doubts.append(pc.and_(*(pc.match_substring_regex(texts[place], r"^\s*$") for place in (0, last))))
    doubts += [pc.not_equal(beyond, "") for beyond in cells.columns[layout.width :]]
    if layout.header and last < len(layout.header):
        doubts.append(pc.and_(*(pc.equal(texts[place], layout.header[place]) for place in (0, last))))
    if len(cells) != count or any(pc.any(doubt).as_py() for doubt in doubts):
        return None
    return Body(
        texts, layout.start.line + np.arange(count), Counter(data=count, blank=max(last_breaks - 1, 0))
    )
