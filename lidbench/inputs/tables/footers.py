"""Totals, means and notes below a table.

A row of values is left out only if it is labelled as a total or a mean, or as another statistic beside one.
"""

import re
from dataclasses import dataclass

import numpy as np

from lidbench.errors import InputError
from lidbench.inputs.cells import holds_fractions, kind
from lidbench.inputs.model import Array, Column, Sheet
from lidbench.inputs.tables.summaries import (
    LABEL_COLUMNS,
    STATISTIC_WORDS,
    VALUE_COLUMNS,
    as_matrix,
    is_total,
    leave_out,
    plain_words,
    summary_in,
)

MOST_ROWS, MOST_COLUMNS = 60, 200  # that are looked at
STATISTIC = re.compile(f"{STATISTIC_WORDS}|[27]5|50")
OTHER_LABELS = ("25%", "50%", "75%", "n", "N")  # which are no words


def without_footer(sheet: Sheet, odd: set[int], count: int | None) -> Sheet:
    """`odd` are the lines of rows of another width, and `count` is the user's word on the footer's rows."""
    foot = _Foot.of(sheet, odd)
    rows = len(foot.lines)
    if count is not None and count >= rows:
        raise InputError(f"--footer {count} leaves none of its {rows:,} rows.")
    end = foot.end_of_data() if count is None else rows - count
    labels = {row: foot.label(row)[1] for row in range(end, rows)}
    return leave_out(sheet, labels, "footer", "Totals or notes left out below the table")


@dataclass(frozen=True)
class _Foot:
    columns: list[Column]
    numbers: list[Array]
    lines: Array
    odd: set[int]
    has_header: bool

    @classmethod
    def of(cls, sheet: Sheet, odd: set[int]) -> "_Foot":
        columns = sheet.columns[:MOST_COLUMNS]
        numbers = [column.first_numbers for column in columns if column.numbers is not None]
        lines = np.asarray(sheet.row_lines)
        return cls([c for c in columns if not c.is_block], numbers, lines, odd, sheet.has_header)

    def end_of_data(self) -> int:
        """Go up from the last row until one is plainly data."""
        end = rows = len(self.lines)
        if not self.numbers or not self.columns:
            return end
        has_total = False
        for row in range(rows - 1, max(rows - MOST_ROWS, 0), -1):
            column, label = self.label(row)
            count = int(np.isfinite(self.values(row)).sum())
            if is_total(label) and self._is_no_data(column, row):
                end, has_total = row, True
            elif STATISTIC.fullmatch(plain_words(label)) and count:
                end = row if has_total and _is_unique(column, row) else end
            elif self._is_note(row, count):
                end = row
            elif count or not label:
                break
        self._refuse_summaries(end)
        return end

    def values(self, row: int) -> Array:
        return np.array([numbers[row] for numbers in self.numbers])

    def cells(self, row: int, most: int = MOST_COLUMNS) -> list[str]:
        return [column.text(slice(row, row + 1))[0].strip() for column in self.columns[:most]]

    def label(self, row: int) -> tuple[Column, str]:
        """The first cell of a row that holds words, and its column."""
        for column, cell in zip(self.columns, self.cells(row, LABEL_COLUMNS), strict=False):
            if kind(cell) == "word" or (cell in OTHER_LABELS and column is self.columns[0]):
                return column, cell
        return self.columns[0], ""

    def _is_no_data(self, column: Column, row: int) -> bool:
        if self.has_header or column.numbers is not None:
            return _is_unique(column, row)
        # Without a header it may be the vector of the word "total".
        return any(self._summary(row, end) for end in range(row, max(row - 8, 0), -1))

    def _is_note(self, row: int, count: int) -> bool:
        """Words that stand apart from the table or do not fill its row, with one number at most."""
        column, label = self.label(row)
        is_apart = self.lines[row] > self.lines[row - 1] + 1 or self.lines[row] in self.odd
        if not label or count > 1 or holds_fractions(label, len(self.numbers)):
            return False
        filled = [cell for cell in self.cells(row) if cell]
        if any(kind(cell) == "missing" for cell in filled):
            return False
        if count:
            return bool(is_apart and len(self.numbers) > 2 and len(filled) == 2 and not label[-1].isdigit())
        is_remark = len(filled) == 1 < len(self.columns) and (column.numbers is not None or " " in label)
        return bool(is_apart or is_remark)

    def _summary(self, row: int, end: int, is_statistic: bool = False) -> str:
        """Which summary of the rows before `end` a row holds, if any."""
        given = [numbers for numbers in self.numbers if np.isfinite(numbers[row])][:VALUE_COLUMNS]
        if not given:
            return ""
        values = as_matrix(given)
        return summary_in(values[row], values[:end], is_statistic)

    def _refuse_summaries(self, end: int) -> None:
        """Ask about last rows whose values summarise the columns, though no label says "total" or "mean"."""
        for row in range(max(end - 6, 1), end):
            column, label = self.label(row)
            is_statistic = bool(STATISTIC.fullmatch(label.lower())) and _is_unique(column, row)
            if name := self._summary(row, row, is_statistic):
                rows = len(self.lines)
                raise InputError(
                    f"Row {self.lines[row]} holds the {name} of the columns above it. To leave out the rows "
                    f"from there on, use --footer {rows - row}. If it is data, use --footer {rows - end}."
                )


def _is_unique(column: Column, row: int) -> bool:
    """A word that comes twice, such as the grade "average", names a class."""
    cells = column.text()
    return bool(np.count_nonzero(cells == cells[row]) == 1)
