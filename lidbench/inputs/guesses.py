"""What the columns are that the user has said nothing of.

What the file says of a column decides by itself, and so do its name and values together. Where only one of
these speaks against a column of numbers, that is a doubt, and the user is asked.
"""

from collections.abc import Mapping

import numpy as np

from lidbench.inputs.cells import holds_fractions
from lidbench.inputs.model import Array, Column, is_whole
from lidbench.inputs.names import Hint

Hints = Mapping[Column, Hint]

LABEL_HINTS = ("label", "like_label", "target")
FEW_CLASSES, MOST_CLASSES = 20, 50
RAREST_CODE = 0.05  # a group's size, against the largest one's
FEWEST_COUNTED = 10  # fewer rows are in order by chance
# Days as spreadsheets count them, as yyyymmdd, and seconds or milliseconds since 1970.
DATE_RANGES = ((2e4, 6e4), (1.9e7, 2.1e7), (1e8, 4e9), (1e11, 4e12))


def roles(hints: Hints, is_series: bool) -> dict[Column, str]:
    """Why each column is no coordinate, or "" if it is one."""
    role_of = {column: _role(column, hint) for column, hint in hints.items()}
    numeric = [column for column, role in role_of.items() if not role]
    role_of |= dict.fromkeys(_counters(numeric, hints), "id")
    if is_series and len(numeric) > 1 and _rises(numeric[0].numbers):
        role_of[numeric[0]] = "time"
    flags = [column for column, role in role_of.items() if column.mark == "flag" and role != "label"]
    if len(flags) > 2 * sum(not role for role in role_of.values()):
        role_of |= dict.fromkeys(flags, "")
    return role_of


def doubts(role_of: Mapping[Column, str], hints: Hints) -> dict[Column, str]:
    """What speaks against the role of some columns, as the end of a sentence."""
    reasons = {}
    for column in role_of:
        if column.problem:
            reasons[column] = f"cannot be used, since {column.problem}"
        elif column.numbers is None and _hides_vectors(column, hints[column]):
            reasons[column] = "seems to hold vectors, in a form that cannot be read"
    numeric = [column for column, role in role_of.items() if not role and column.mark != "flag"]
    whole = {column for column in numeric if is_whole(column.numbers)}
    for column in numeric if len(numeric) > 1 else ():
        if column in whole:
            reason = _doubt_of_whole(column.numbers, hints[column], stands_out=len(numeric) > 2 * len(whole))
        else:
            is_target = hints[column] == "like_label" and column.name.lower().endswith(("target", "label"))
            reason = "is named like a target, but may be a measurement" if is_target else ""
        if reason:
            reasons[column] = reason
    return reasons


def _role(column: Column, hint: Hint) -> str:
    if column.mark in ("id", "label", "date", "empty"):
        return column.mark
    if column.mark == "flag":
        return "label" if hint in LABEL_HINTS else "categories"
    if column.numbers is None:
        return _role_of_text(column.text(), hint)
    return _role_of_numbers(column.numbers[np.isfinite(column.numbers)], hint) if hint else ""


def _role_of_text(cells: Array, hint: Hint) -> str:
    distinct = len(set(cells))
    if distinct == 1 and not cells[0].strip():
        return "empty"
    if hint in LABEL_HINTS:
        return "label"
    if hint in ("id", "number") or distinct == len(cells):
        return "id"
    return "categories" if 1 < distinct <= MOST_CLASSES else "text"


def _role_of_numbers(numbers: Array, hint: Hint) -> str:
    if not len(numbers):
        return ""
    whole, low, high = is_whole(numbers), numbers.min(), numbers.max()
    match hint:
        case "id" if whole:
            return "id"
        case "like_id" if whole and len(np.unique(numbers)) > FEW_CLASSES:
            return "id"
        case "group" if whole and _are_codes(numbers):
            return "label"
        case "number" if whole and _rises(numbers):
            return "id"
        case "time" if _rises(numbers) and (whole or _is_even(numbers)):
            return "time"
        case "date":
            return "date"
        case "like_date" if whole and any(first < low and high < last for first, last in DATE_RANGES):
            return "date"
        case "year" if whole and low >= 1000 and high <= 2200:
            return "date"
        case "label" | "like_label" | "target" if whole and _are_classes(numbers, any_count=hint == "label"):
            return "label"
        case "label" | "target":
            return "target"
    return ""


def _doubt_of_whole(numbers: Array, hint: Hint, stands_out: bool) -> str:
    if (_rises(numbers) or _rises(numbers[::-1])) and not _counts_rows(numbers):
        return "holds whole numbers in order and each once, so it may be an id"
    if hint == "number" and len(np.unique(numbers)) == len(numbers) >= FEW_CLASSES:
        return "holds whole numbers that differ in every row, so it may be an id"
    if hint == "like_label":
        return "is named like a label, but has many values"
    if stands_out and hint != "quantity" and _are_codes(numbers):
        return "holds a few whole numbers beside fractional columns, so it may be a label"
    return ""


def _hides_vectors(column: Column, hint: Hint) -> bool:
    cells = column.text(slice(3))
    return all(holds_fractions(cell, 16, most=16) or (hint == "vectors" and len(cell) > 50) for cell in cells)


def _counters(numeric: list[Column], hints: Hints) -> list[Column]:
    """The columns that number the rows, in some order or with leading zeros, unless that is the data."""
    counters = [column for column in numeric if _counts_rows(column.numbers) and hints[column] != "rank"]
    shuffled = sum(not _rises(column.numbers) for column in counters)
    are_ranks = shuffled > 1 or (shuffled and len(counters) == len(numeric))
    padded = [column for column in numeric if column.mark == "padded"]
    return ([] if are_ranks else counters) + (padded if len(padded) < len(numeric) else [])


def _counts_rows(numbers: Array) -> bool:
    if len(set(numbers[:FEWEST_COUNTED].tolist())) < FEWEST_COUNTED or not is_whole(numbers):
        return False
    return bool((np.diff(np.sort(numbers.astype(float))) == 1).all())


def _rises(numbers: Array) -> bool:
    return len(numbers) >= FEWEST_COUNTED and bool((numbers[1:] > numbers[:-1]).all())


def _is_even(numbers: Array) -> bool:
    steps = np.diff(numbers.astype(float))
    return bool(np.allclose(steps, steps[0], rtol=1e-3, atol=0))


def _are_classes(numbers: Array, any_count: bool) -> bool:
    """Whether whole numbers are few, or evenly shared out as classes are and measurements are not."""
    counts = np.unique(numbers, return_counts=True)[1]
    if len(counts) <= FEW_CLASSES or any_count:
        return len(counts) <= max(len(numbers) / 2, 2)
    return len(counts) <= MOST_CLASSES and 2 * counts.min() > counts.max() > 1


def _are_codes(numbers: Array) -> bool:
    """Whether these may number groups: nearly consecutive, and without the rare extremes of a measurement.

    Two values only split the points in two, which hardly moves a local estimate.
    """
    values, counts = np.unique(numbers[np.isfinite(numbers)].astype(float), return_counts=True)
    if not 3 <= len(values) <= min(MOST_CLASSES, len(numbers) / 10):
        return False
    are_consecutive = values[-1] - values[0] <= 1.2 * len(values)
    are_few = len(values) <= FEW_CLASSES or values[0] in (0, 1)
    return bool(are_consecutive and are_few and counts.min() >= RAREST_CODE * counts.max())
