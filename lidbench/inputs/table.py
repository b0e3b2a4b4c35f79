"""Find the table in rows of text: below any title, with or without a header."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

import numpy as np
import pyarrow as pa

from lidbench.errors import InputError
from lidbench.inputs.model import Sheet
from lidbench.inputs.numbers import is_number, parse_columns

Row = tuple[int, list[str]]
"""A row's line in the file, and its cells."""

HEAD_ROWS = 100
SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}
CHUNK_CELLS = 1_000_000


def find_table(rows: Iterable[Row], decimal: str | None) -> Sheet:
    filled = (row for row in rows if any(cell.strip() for cell in row[1]) and not row[1][0].startswith("```"))
    head = list(islice(filled, HEAD_ROWS))
    start, width = _first_data_row([cells for _, cells in head])
    header = _header([cells for _, cells in head[:start]], width)
    if header is None and _is_numeric_header(head[start][1], [cells for _, cells in head[start + 1 :]]):
        header, start = head[start][1], start + 1
    width = max(width, len(header or ()))
    below: list[Row] = []
    body = _body(chain(head[start:], filled), header, width, below)
    lines: list[int] = []
    chunks: list[list[pa.Array]] = []
    while chunk := list(islice(body, CHUNK_CELLS // width + 1)):
        lines += [line for line, _ in chunk]
        columns = zip(*(cells for _, cells in chunk), strict=True)
        chunks.append([pa.array(cells, pa.string()) for cells in columns])
    if not chunks:
        raise InputError("It holds a header and no rows.")
    names = [name.strip() for name in header] if header else [str(place) for place in range(width)]
    texts = [pa.chunked_array(parts) for parts in zip(*chunks, strict=True)]
    names += [""] * (width - len(names))
    footer = {line: cells[0].strip() for line, cells in below}
    return Sheet(parse_columns(names, texts, decimal), np.array(lines), header is not None, footer=footer)


def _first_data_row(rows: Sequence[list[str]]) -> tuple[int, int]:
    """The first row with numbers in most places where the rows usually have them, and their usual length."""
    patterns = [frozenset(place for place, cell in enumerate(cells) if is_number(cell)) for cells in rows]
    usual = Counter(pattern for pattern in reversed(patterns) if pattern).most_common(1)
    if not usual:
        raise InputError("It holds no rows of numbers.")
    places = usual[0][0]
    width = max(len(cells) for cells, pattern in zip(rows, patterns, strict=True) if pattern == places)
    start = next(
        index
        for index, pattern in enumerate(patterns)
        if 2 * len(pattern & places) > len(places) and not _is_comment(rows[index])
    )
    return start, width


def _header(above: Sequence[list[str]], width: int) -> list[str] | None:
    """The fullest row above the data that has its width. Shorter rows are titles."""
    candidates = []
    for cells in above:
        if _is_comment(cells):  # numpy writes its header as a comment
            first = cells[0].lstrip("# ")
            cells = [first or "#", *cells[1:]] if first or len(cells) == width else cells[1:]
        count = sum(bool(cell.strip()) for cell in cells)
        if count <= width and len(cells) >= width - 1 and (count > 1 or width <= 2) and count >= width / 4:
            # R leaves out the header's cell over the row names.
            candidates.append((count, [""] * (width - len(cells)) + cells))
    return max(reversed(candidates), key=lambda candidate: candidate[0])[1] if candidates else None


def _is_numeric_header(cells: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a first row of numbers names the columns, as pandas' 0, 1, 2 or a list of wavelengths does."""

    def numbers(row: list[str]) -> list[float]:
        return [
            float(plain)
            for cell in row
            if (plain := cell.strip().replace(",", ".", 1)).replace(".", "", 1).isdigit()
        ]

    def rises(row: list[str]) -> bool:
        values = numbers(row)
        return len(values) == sum(map(is_number, row)) and all(a < b for a, b in pairwise(values))

    names = [cell.strip() for cell in cells if is_number(cell)]
    if not below or not rises(cells):
        return False
    whole_below = all(cell.strip().lstrip("-").isdigit() for row in below for cell in row if is_number(cell))
    counts = any(names == [str(first + place) for place in range(len(names))] for first in (0, 1))
    if all(name.isdigit() for name in names) and not whole_below:
        return counts or len(names) > 3
    return (counts and len(names) > 2) or (len(names) >= 8 and not any(map(rises, below)))


def _body(rows: Iterable[Row], header: list[str] | None, width: int, notes: list[Row]) -> Iterator[Row]:
    """Rows of `width` cells, without comments or repeated headers. Those below the table go to `notes`."""
    summaries = set(SUMMARIES)
    last = 0
    for line, cells in rows:
        is_comment = _is_comment(cells) and not (len(cells) == width and any(map(is_number, cells[1:])))
        if is_comment or cells == header:
            continue
        if len(cells) != width:
            if last and line > last + 1 and sum(map(is_number, cells)) <= 1:
                cells = [" ".join(cells)]
            if any(cell.strip() for cell in cells[width:]):
                raise InputError(f"Row {line} has {len(cells)} cells, but the other rows have {width}.")
            cells = (cells + [""] * width)[:width]
        is_note = last and line > last + 1 and not any(map(is_number, cells))
        word = cells[0].strip(" :").lower()
        if is_note or word in summaries:
            summaries.discard(word)  # a word that comes twice, such as the grade "average", names a class
            notes.append((line, cells))
        else:
            yield from notes  # more of the table follows, so they were rows after all
            yield line, cells
            notes.clear()
            last = line


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not cells[0].startswith("#N/A")
