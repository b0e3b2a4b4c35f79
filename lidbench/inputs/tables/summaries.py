"""What footers and subtotals share: a summary's labels, its values, and leaving its row out."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lidbench.inputs.model import Array, Sheet, listed
from lidbench.inputs.numbers import parse_columns

TOTAL_WORDS = "totals?|sum|mean|average|avg"
_TOTAL = re.compile(rf"((grand|overall|column) )?({TOTAL_WORDS})( (values?|(of )?all|n ?=.*))?")
STATISTIC_WORDS = (
    "std?|std? ?dev|sd|sem?|standard (deviation|error)|var(iance)?|m(in|ax)(imum)?|median|count|n"
)
LABEL_COLUMNS, VALUE_COLUMNS = 5, 12  # the first ones, which are looked at
FEWEST_SUMMARISED = 10  # rows; one of fewer is near the mean of the others too often
MOST_DECIMALS = 8

Summaries = dict[str, Callable[..., Array]]
TOTALS: Summaries = {"sums": np.nansum, "means": np.nanmean}
STATISTICS: Summaries = {
    "medians": np.nanmedian,
    "standard deviations": np.nanstd,
    "minima": np.nanmin,
    "maxima": np.nanmax,
}


def leave_out(sheet: Sheet, labels: dict[int, str], line_kind: str, notice: str) -> Sheet:
    """The sheet without the rows that `labels` has, which its account gives as lines of another kind."""
    if not labels:
        return sheet
    lines = np.asarray(sheet.row_lines)
    kept = np.delete(np.arange(len(lines)), list(labels))
    columns = [column.take(kept) for column in sheet.columns]
    if columns[0].numbers is None:  # the labels may have hidden that it holds numbers
        columns[0] = parse_columns([columns[0].name], [columns[0].cells], "point")[0]
    named = (sheet.row_name(row) + (label and f" ({label[:30]!r})") for row, label in labels.items())
    return replace(
        sheet,
        columns=columns,
        row_lines=lines[kept],
        lines=sheet.lines | {"data": sheet.lines["data"] - len(labels), line_kind: len(labels)},
        notices=[*sheet.notices, f"{notice}: {listed(named, 10)}"],
    )


def is_total(label: str) -> bool:
    """Whether a label says "total" or "mean", and names nothing else."""
    return bool(_TOTAL.fullmatch(plain_words(label)))


def plain_words(label: str) -> str:
    return " ".join(re.sub(r"[_.:*()%]", " ", label.lower()).split())


def summary_in(row: Array, others: Array, is_statistic: bool = False) -> str:
    """Which summary of the other rows a row holds, if any. `is_statistic` says that its label names one."""
    is_given = np.isfinite(row) & np.isfinite(others).any(axis=0)
    row, others = row[is_given], others[:, is_given]
    if len(others) < FEWEST_SUMMARISED or len(row) < 2 or not row.any():
        return ""
    for name, summarise in (TOTALS | STATISTICS if is_statistic else TOTALS).items():
        errors, terms = np.abs(row - summarise(others, axis=0)), len(others) if name == "sums" else 1
        # A statistic has variants, such as n or n − 1 in a standard deviation, so its digits may differ.
        is_near = is_statistic | (errors <= rounding(row, others) * terms**0.5)
        if not are_most(is_near, len(row)):  # which spares ordinary tables the passes below
            continue
        spreads = np.nanstd(others, axis=0)
        is_near &= (errors <= (3 if is_statistic else 1) * coincidence(len(row)) * spreads) & (spreads > 0)
        # Small whole numbers add up by chance, but then to a row that the table has already.
        if are_most(is_near, len(row)) and (is_statistic or not (others == row).all(axis=1).any()):
            return name
    return ""


def coincidence(columns: int) -> float:
    """The share of each column's spread that independent columns all come within once in 100,000 rows."""
    return float(min(10 ** (-5 / columns), 0.01))


def are_most(is_near: Array, columns: int | Array) -> Array:
    """Whether enough of a row's values agree with a summary for it to be one, whatever its label."""
    return np.asarray(is_near.sum(axis=-1) >= np.maximum(0.75 * columns, 2))


def rounding(written: Array, table: Array) -> Array:
    """How far rounding may have moved summaries as `written` from those of the table's rows.

    Columns of a low dimension move together, so being near in all of them is no rare coincidence. Being
    equal to the last digit is.
    """
    unit = np.maximum(_last_digit(written), _last_digit(table[:100]).min(axis=0))
    return np.asarray(unit + 1e-5 * np.abs(written))  # %g keeps six figures


def _last_digit(numbers: Array) -> Array:
    """0.01 for 3.14, and 1 for a whole number."""
    decimals = np.zeros(numbers.shape)
    with np.errstate(over="ignore"):
        for count in range(MOST_DECIMALS):
            decimals += np.abs(numbers.round(count) - numbers) > 1e-12
    return 10.0**-decimals


def as_matrix(columns: list[Array]) -> Array:
    """Columns side by side, with NaN for all that is not finite."""
    matrix = np.array(columns, float).T
    matrix[np.isinf(matrix)] = np.nan
    return matrix
