"""Totals and means at the top of a table, or between its groups of rows.

Amid the data a label proves nothing, since "average" may be a grade and "total" a word with its vector. So
a row is left out if its label and its values agree beyond chance, and any weaker evidence is a question.
"""

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from lidbench.errors import InputError
from lidbench.inputs.model import Array, Column, Sheet, listed
from lidbench.inputs.tables.summaries import (
    LABEL_COLUMNS,
    STATISTIC_WORDS,
    TOTAL_WORDS,
    VALUE_COLUMNS,
    are_most,
    as_matrix,
    coincidence,
    is_total,
    leave_out,
    rounding,
    summary_in,
)

_TOTAL = rf"(sub-? ?)?({TOTAL_WORDS})"
TOTAL = rf"^\W*{_TOTAL}([\W_]|$)|[\W_]{_TOTAL}\W*$"  # as in "Mean of batch 2" and "North Total"
STATISTIC = rf"^\W*({STATISTIC_WORDS}|[257][05]%)\W*$|[\W_](sd|std|std?dev|sem|median)\W*$"
NEAR = 0.1  # of a column's spread: the most that a labelled total may be off, however coarse its digits
SMALLEST_GROUP, USUAL_GROUP, LARGEST_GROUP = 3, 100, 5000  # rows above a total that has no label
COMMON = 0.01  # values that a larger share of the data has too may equal a summary by chance
COMPARED_TOTALS, COMPARED_ROWS = 50, 1000  # on which that share is measured
END_ROWS = 3  # of other summaries, such as standard deviations or a grand total, at either end


def without_subtotals(sheet: Sheet, choice: str | None) -> Sheet:
    """`choice` is the user's word: "drop" or "keep"."""
    numeric = [column for column in sheet.columns if column.numbers is not None]
    if choice == "keep" or not numeric:
        return sheet
    values = as_matrix([column.first_numbers for column in numeric[:VALUE_COLUMNS]])
    labels = _labels(sheet.columns)
    rows, is_sure = _labelled(labels, values, sheet.has_header)
    if not rows:
        rows, is_sure = _at_top(values) or _after_groups(values), False
    if rows and not is_sure and choice is None:
        raise InputError(
            f"Sums or means of the other rows seem to stand in {listed(map(sheet.row_name, rows), 6)}. "
            "To leave them out, use --subtotals drop. If they are data, use --subtotals keep."
        )
    left_out = {row: labels.get(row, "") for row in rows}
    return leave_out(sheet, left_out, "subtotal", "Totals or means left out within the table")


def _labels(columns: list[Column]) -> dict[int, str]:
    """The cells that may name a summary, by row. One that two adjacent rows share names a class."""
    labels: dict[int, str] = {}
    for column in columns[:LABEL_COLUMNS]:
        has_only_numbers = column.numbers is not None and np.isfinite(column.first_numbers).all()
        if column.is_block or column.problem or has_only_numbers:
            continue
        rows = np.flatnonzero(pc.match_substring_regex(column.cells, f"(?i){TOTAL}|{STATISTIC}"))
        cells = dict(zip(rows.tolist(), column.cells.take(rows).to_pylist(), strict=True))
        classes = {cell for row, cell in cells.items() if cells.get(row + 1) == cell}
        labels = {row: cell.strip() for row, cell in cells.items() if cell not in classes} | labels
    return dict(sorted(labels.items()))


def _labelled(labels: dict[int, str], values: Array, has_header: bool) -> tuple[list[int], bool]:
    """The labelled totals that the values bear out, with their statistics; and whether that is sure."""
    totals = {row: label for row, label in labels.items() if re.search(TOTAL, label, re.IGNORECASE)}
    if not totals:
        return [], False
    is_summary = _with_statistics(list(totals), list(labels), len(values))
    data = np.where(is_summary[:, None], np.nan, values)
    uses = Counter(totals.values())
    is_unique = np.array([uses[label] == 1 for label in totals.values()])
    agreeing = np.compress(_agree_with_groups(values, is_summary, list(totals), is_unique), list(totals))
    # One subtotal may be out of date, so those with the same label stand or fall together.
    votes = Counter(totals[row] for row in agreeing)
    borne_out = [row for row, label in totals.items() if 2 * votes[label] > uses[label]]
    # Above the data a label is enough, as it is in a footer.
    above = range(np.argmin(is_summary) if has_header else 0)
    heading = [row for row in above if row in totals and uses[totals[row]] == 1 and is_total(totals[row])]
    rows = np.flatnonzero(_in_runs_with(borne_out + heading, np.flatnonzero(is_summary), len(values)))
    if not len(rows) or not _has_values(data[rows[0] :]).any():  # nothing, or only a footer
        return [], False
    inner = [row for row in borne_out if row not in heading]
    is_sure = not inner or (2 * len(borne_out) > len(totals) and _are_rare(values[inner], data))
    return rows.tolist(), is_sure


def _with_statistics(totals: list[int], labelled: list[int], count: int) -> Array:
    """Which rows are totals, or statistics next to them. Beside few of them, "SD" may be South Dakota."""
    is_total_row, is_summary = np.isin(np.arange(count), totals), _in_runs_with(totals, labelled, count)
    runs = _run_numbers(is_summary)
    runs_with_statistics = np.unique(runs[is_summary & ~is_total_row])
    return is_summary if 2 * len(runs_with_statistics) > runs[-1] else is_total_row


def _run_numbers(is_summary: Array) -> Array:
    """A number from 1 for each run of summaries, which the data below it shares."""
    return np.cumsum(is_summary & np.diff(is_summary, prepend=False))


def _are_rare(written: Array, data: Array) -> bool:
    """Whether hardly any row of data could stand in for most of these totals."""
    written, data = written[:COMPARED_TOTALS], data[:: len(data) // COMPARED_ROWS + 1]
    is_telling, tolerance = _evidence(written, data)
    is_near = (np.abs(written - data[:, None]) <= tolerance) & is_telling
    shares = (2 * is_near.sum(axis=2) > is_telling.sum(axis=1)).mean(axis=0)
    return bool(np.mean(shares <= COMMON) > 0.5)


def _evidence(written: Array, data: Array) -> tuple[Array, Array]:
    """Which values of the totals can show anything, and how far each may be off."""
    spreads = np.ma.masked_invalid(data).std(axis=0).filled(0)
    is_telling = np.isfinite(written) & (written != 0) & (spreads > 0)
    return is_telling, np.minimum(rounding(written, data), NEAR * spreads)


def _in_runs_with(some: list[int], rows: list[int] | Array, count: int) -> Array:
    """Of `count` rows, those in a run of consecutive `rows` that has `some` of them."""
    is_listed = np.isin(np.arange(count), rows)
    runs = np.cumsum(~is_listed)
    return np.asarray(is_listed & np.isin(runs, runs[some]))


def _agree_with_groups(values: Array, is_summary: Array, totals: list[int], is_unique: Array) -> Array:
    """Whether each total holds the sums or means of the group above it, the group below, or the table."""
    data = np.where(is_summary[:, None], np.nan, values)
    is_known = np.isfinite(data)
    groups = _run_numbers(is_summary)
    sums, counts = np.zeros((2, groups[-1] + 1, values.shape[1]))
    np.add.at(sums, groups, np.nan_to_num(data))
    np.add.at(counts, groups, is_known)
    written, own = values[totals], groups[totals]
    is_telling, tolerance = _evidence(written, data)

    def agree(sums: Array, counts: Array) -> Array:
        is_sum = np.abs(written - sums) <= tolerance * np.sqrt(counts)
        is_mean = np.abs(written * counts - sums) <= tolerance * counts
        is_near = (is_sum | is_mean) & is_telling & (counts > 0)
        return np.asarray(2 * is_near.sum(axis=1) > is_telling.sum(axis=1))

    of_table = is_unique & agree(sums.sum(axis=0), counts.sum(axis=0))
    return np.asarray(agree(sums[own - 1], counts[own - 1]) | agree(sums[own], counts[own]) | of_table)


def _at_top(values: Array) -> list[int]:
    """The rows above the data, if the first holds its sums or means."""
    starts = (start for start in range(1, END_ROWS + 1) if summary_in(values[0], values[start:]))
    return list(range(next(starts, 0)))


def _after_groups(values: Array) -> list[int]:
    """The rows that close a group with its sums or means, if the whole table is made of such groups."""
    rows, start = [], 0
    while size := _group_size(values[start:][:USUAL_GROUP]) or _group_size(values[start:][:LARGEST_GROUP]):
        rows.append(start + size)
        start += size + 1
    if len(rows) < 2 or np.count_nonzero(_has_values(values[start:])) > END_ROWS:
        return []
    # Small whole numbers add up by chance, but then to values that the other rows have too.
    numbers = np.nan_to_num(values)
    return [] if np.isin(numbers[rows], np.delete(numbers, rows, 0)).all() else rows


def _group_size(values: Array) -> int:
    """The number of rows above the first that holds their sums or means, or 0 if none does."""
    if len(values) <= SMALLEST_GROUP:
        return 0
    above, written = values[:-1], values[1:]
    sums, counts = np.nancumsum(above, axis=0), np.isfinite(above).cumsum(axis=0).clip(1)
    ranges = np.fmax.accumulate(above) - np.fmin.accumulate(above)
    is_telling = np.isfinite(written) & (ranges > 0)
    limit, unit = coincidence(values.shape[1]) * ranges, rounding(written, values)
    is_sum = np.abs(written - sums) <= np.minimum(unit * np.sqrt(counts), limit)
    is_mean = np.abs(written - sums / counts) <= np.minimum(unit, limit)
    sizes = 1 + np.flatnonzero(are_most((is_sum | is_mean) & is_telling, is_telling.sum(axis=1)))
    return int(next(iter(sizes[sizes >= SMALLEST_GROUP]), 0))


def _has_values(values: Array) -> Array:
    """A note below the table may hold one number."""
    return np.asarray(np.isfinite(values).sum(axis=1) >= min(2, values.shape[1]))
