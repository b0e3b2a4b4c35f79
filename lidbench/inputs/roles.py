"""Decide which columns are coordinates, which identify a row, and which is the label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lidbench.errors import InputError, unknown
from lidbench.inputs.model import Array, Column, Options, Sheet

ID_NAME = re.compile(
    r"(.* )?(ids?|uuid)( .*)?|(row|sample|subject|patient|participant|record|case|obs)( (no|nr|num|number))?"
    r"|index|idx|key|no|nr|name|#|unnamed 0( \d)?|index level \d|"
)
LABEL_NAME = re.compile(
    r"(.* )?(labels?|class|classes|targets?)( (id|name))?|category|cluster|group|species|digit"
)
DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)")
MOST_CLASSES = 50


@dataclass
class Roles:
    coordinates: list[Column] = field(default_factory=list)
    ids: list[Column] = field(default_factory=list)
    label: Column | None = None
    unused: dict[str, str] = field(default_factory=dict)


def assign(sheet: Sheet, options: Options) -> Roles:
    columns = sheet.columns
    chosen, excluded = _find(options.columns, columns), _find(options.exclude, columns)
    ids, labels = (_find([] if name is None else [name], columns) for name in (options.id, options.label))
    blocks = [column for column in columns if column.is_block and column not in excluded]
    if not chosen and len(blocks) > 1:
        raise InputError(
            f"It holds several arrays: {', '.join(b.name for b in blocks)}. Choose with --columns."
        )
    broken = next((column for column in columns if column.problem and column not in excluded), None)
    if broken and not chosen and not blocks:
        raise InputError(
            f"Column {broken.name!r} cannot be used, since {broken.problem}. Mend it, or --exclude it."
        )
    chosen = [column for column in chosen or blocks if column not in excluded]
    rows = len((chosen or columns)[0].cells)
    roles = Roles(coordinates=[column for column in chosen if column not in ids + labels])
    groupings: list[tuple[bool, bool, int, Column]] = []
    for column in columns:
        if column in roles.coordinates:
            continue
        if column in ids or column in labels:
            role = "id" if column in ids else "label"
        elif column in excluded or column.is_block or len(column.cells) != rows:
            role = "not chosen"
        else:
            role = _guess(column, sheet, beside_block=bool(blocks)) or ("not chosen" if chosen else "")
        if not role:
            roles.coordinates.append(column)
            continue
        if role == "id" and (not ids or column in ids):
            roles.ids.append(column)
        if role in ("label", "categories"):
            groupings.append((column not in labels, role != "label", len(groupings), column))
        if column.name or role != "empty":
            roles.unused[column.name or "(unnamed)"] = role
    if groupings:
        roles.label = min(groupings)[-1]
        roles.unused[roles.label.name] = "label"
    if text := next((column for column in roles.coordinates if column.numbers is None), None):
        raise InputError(
            f"Column {text.name!r} cannot be a coordinate, since {text.problem or 'it is not numbers'}."
        )
    if not roles.coordinates:
        found = ", ".join(f"{name} ({role})" for name, role in roles.unused.items())
        raise InputError(f"No column looks like a coordinate: {found}. Name them with --columns.")
    return roles


def counts_rows(numbers: Array) -> bool:
    """Whether these are whole numbers that rise from row to row, or that number the rows in some order."""
    if len(numbers) < 10 or not _is_whole(numbers[:100]) or not _is_whole(numbers):
        return False
    numbers = numbers.astype(float)
    return bool((np.diff(numbers) > 0).all() or (np.diff(np.sort(numbers)) == 1).all())


def _guess(column: Column, sheet: Sheet, beside_block: bool) -> str:
    """Why a column is no coordinate, or "" if it is one."""
    name = " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name))).lower()
    is_label = bool(LABEL_NAME.fullmatch(name)) or (beside_block and name == "y")
    is_id = sheet.has_header and bool(ID_NAME.fullmatch(name))
    if column.numbers is None:
        cells = column.text()
        distinct = len(set(cells))
        if distinct == 1 and not cells[0].strip():
            return "empty"
        if is_label or is_id:
            return "label" if is_label else "id"
        return "id" if distinct == len(cells) else "categories" if 1 < distinct <= MOST_CLASSES else "text"
    if DATE_NAME.fullmatch(name):
        return "date"
    if not _is_whole(column.numbers):
        return "target" if is_label else ""
    if is_label:
        return "label"
    is_padded = any(re.match(r"0\d", str(cell)) for cell in np.asarray(column.cells[:100]))
    return "id" if is_id or (len(sheet.columns) > 1 and (is_padded or counts_rows(column.numbers))) else ""


def _is_whole(numbers: Array) -> bool:
    return bool(np.all((numbers == np.trunc(numbers)) | np.isnan(numbers)))


def _find(names: Sequence[str], columns: list[Column]) -> list[Column]:
    found = []
    for name in names:
        matching = [column for column in columns if column.name == name]
        if not matching and name.isdigit() and int(name) < len(columns):
            matching = [columns[int(name)]]
        if not matching:
            raise unknown("column", name, [column.name for column in columns])
        found += [column for column in matching if column not in found]
    return found
