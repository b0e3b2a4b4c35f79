"""Where the data starts among the first rows, and what stands above it."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from lidbench.errors import InputError
from lidbench.inputs.cells import VALUES, WHOLE, holds_fractions, kind
from lidbench.inputs.tables import headers
from lidbench.inputs.tables.rows import LOOKED_AT, Pattern, Row, candidates, later_half


@dataclass(frozen=True)
class Layout:
    """A table's shape, as its first rows show it.

    Attributes:
        start: The first row of data.
        above: The rows above it, each with its kind.
        header: The cells of the row that names the columns.
        counts: The numbers of rows and of values in each, where the first line gives them.
    """

    pattern: Pattern
    width: int
    start: Row
    above: list[tuple[Row, str]]
    header: list[str] | None = None
    counts: tuple[int, int] | None = None
    notices: list[str] = field(default_factory=list)

    def kind_of(self, cells: list[str]) -> str:
        return "header" if cells == self.header else self.pattern.kind_of(cells)


def find_layout(head: Sequence[Row], header_line: int | None) -> Layout:
    """`header_line` is the user's word on where the header is, with 0 for none."""
    valued = [cells for cells in candidates(head, header_line) if any(kind(cell) in VALUES for cell in cells)]
    pattern = Pattern.of(later_half(valued))
    below = [row for row in head if row.line > (header_line or 0) and pattern.places]
    rows = [row for row in below if pattern.kind_of(row.cells) == "data"]
    lengths = [len(row.cells) for row in rows if pattern.tally(row.cells)[0]]
    if not lengths:
        raise InputError("It holds no rows of numbers.")
    width = statistics.median_high(lengths[len(lengths) // 4 :])

    counts = None if header_line else _counts(rows[0], width)
    if header_line:
        start, names = 0, [row for row in head if row.line == header_line]
        if not names:
            raise InputError(f"No row starts on line {header_line}, which --header names.")
    elif counts and not headers.is_worded(pattern, rows[1], width, max(lengths)):
        start, names = 1, []
    else:
        start, names = _top(pattern, head, rows, width, max(lengths), may_have_header=header_line is None)
        counts = None

    lines = {row.line for row in (*names, *rows[: bool(counts)])}
    kinds = ((row, pattern.kind_of(row.cells)) for row in head if row.line < rows[start].line)
    above = [(row, "header" if row.line in lines else found.replace("data", "title")) for row, found in kinds]
    header = headers.names(pattern, names, rows[start:], width) if names else None
    named = max((place + 1 for place, name in enumerate(header or ()) if name.strip()), default=0)
    notices = headers.notices(pattern, names) if header_line is None else []
    return Layout(pattern, max(width, named), rows[start], above, header, counts, notices)


def _top(
    pattern: Pattern, head: Sequence[Row], rows: list[Row], width: int, longest: int, may_have_header: bool
) -> tuple[int, list[Row]]:
    """Where among `rows` the data starts, and the rows of the header."""
    sure = _first_sure_row(pattern, rows)
    if may_have_header and (names := headers.worded(pattern, rows[:sure], rows[sure:], width, longest)):
        _refuse_data_above(pattern, rows[: rows.index(names[0])], names[0], width)
        return rows.index(names[-1]) + 1, names
    start = next((place for place in range(sure) if _is_data(pattern, *rows[place : place + 2])), sure)
    for title in rows[:start]:
        if holds_fractions(" ".join(title.cells[:LOOKED_AT]), len(pattern.places)):
            raise InputError(
                f"Line {title.line} reads like data, but is not laid out as the rows below are. "
                "Mend it, or put # and a space before it."
            )
    if may_have_header and headers.is_numeric(pattern, rows[start], rows[start + 1 :]):
        return start + 1, [rows[start]]
    above = [row for row in head if row.line < rows[start].line and may_have_header]
    return start, headers.commented(pattern, above, width)


def _first_sure_row(pattern: Pattern, rows: list[Row]) -> int:
    """The first row that has most of its values and no word, and that more values follow."""
    values, words = zip(*(pattern.tally(row.cells) for row in rows), strict=True)
    usual = statistics.median_low(filter(None, values))
    for place, row in enumerate(rows):
        is_full = 2 * values[place] > usual and not words[place] and len(row.cells) > pattern.last
        if is_full and all(values[place : place + 3]):
            return place
    return values.index(max(values))


def _counts(row: Row, width: int) -> tuple[int, int] | None:
    """A first line with the numbers of rows and of values in each, as word2vec writes it."""
    cells = [cell for cell in row.cells if cell.strip()]
    if not (len(cells) == 2 < width and all(map(WHOLE.fullmatch, cells))):
        return None
    rows, values = map(int, cells)
    is_short = len(row.cells) < width
    return (rows, values) if is_short and rows > 1 and width - 2 <= values <= width else None


def _is_data(pattern: Pattern, row: Row, following: Row) -> bool:
    """Whether a row at the top of a table without a header is an incomplete one, rather than a title."""
    values, words = pattern.tally(row.cells)
    if len(row.cells) <= pattern.last:
        is_count = row.line == len(row.cells) == 1 and WHOLE.fullmatch(row.cells[0])
        is_setting = values == 1 and 0 not in pattern.places  # such as "Samples,60"
        return bool(values and not (words or is_count or is_setting))
    if values or words:
        return values >= words
    return any(map(str.strip, pattern.at_places(row.cells))) or following.line == row.line + row.span


def _refuse_data_above(pattern: Pattern, above: list[Row], header: Row, width: int) -> None:
    for row in above:
        is_full = len(row.cells) == width > 1 and pattern.tally(row.cells) == (len(pattern.places), 0)
        if is_full and (len(pattern.places) > 1 or row.line == header.line - 1):
            raise InputError(
                f"Line {row.line} reads like data, but line {header.line} below it like a header. If that is "
                f"the header, use --header {header.line}. If there is none, use --header 0."
            )
