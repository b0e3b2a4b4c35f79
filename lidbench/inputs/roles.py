"""Give each column its role: coordinate, id, label, or left out. The user's word comes before any guess."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from lidbench.errors import InputError, unknown
from lidbench.inputs import guesses
from lidbench.inputs.model import Column, Sheet, listed
from lidbench.inputs.names import hint, is_class
from lidbench.inputs.options import Options

MOST_QUESTIONS = 10


@dataclass
class Roles:
    """`questions` are the guesses that could be wrong, each with its way on."""

    coordinates: list[Column] = field(default_factory=list)
    ids: list[Column] = field(default_factory=list)
    label: Column | None = None
    unused: dict[str, str] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)


def assign(sheet: Sheet, options: Options) -> Roles:
    columns = sheet.columns
    excluded = find(options.exclude, columns)
    ids, labels = (find([] if name is None else [name], columns) for name in (options.id, options.label))
    chosen = find(options.columns, columns) or _only_block([c for c in columns if c not in excluded])
    given = dict.fromkeys(chosen | find(options.include, columns), "") | dict.fromkeys(excluded, "not chosen")
    given |= dict.fromkeys(ids, "id") | dict.fromkeys(labels, "label")
    rows = _row_count(column for column in (*(chosen or columns), *given) if column not in excluded)

    beside_array = any(column.is_block for column in chosen)
    free = [
        column for column in columns if column not in given and not column.is_block and len(column) == rows
    ]
    hints = {column: hint(column.name, beside_array) if sheet.has_header else "" for column in free}
    guessed = guesses.roles(hints, options.series)
    if len(columns) == len(free) == 1 and free[0].numbers is not None:
        guessed = {free[0]: ""}
    unchosen = [column for column, role in guessed.items() if chosen and not role]

    role_of = dict.fromkeys([*chosen, *columns], "not chosen")  # the chosen first, in the user's order
    role_of |= guessed | given | dict.fromkeys(unchosen, "not chosen")
    roles = _sorted_out(role_of, ids, labels)
    if not chosen:
        doubts = [*guesses.doubts(guessed, hints).items()][:MOST_QUESTIONS]
        roles.questions = [_question(column, columns.index(column), why) for column, why in doubts]
    elif not options.columns:
        roles.questions = _rivals(next(iter(chosen)), unchosen)
    if not roles.coordinates and not roles.questions:
        others = listed(f"{name} ({role})" for name, role in roles.unused.items())
        roles.questions = [f"No column looks like a coordinate: {others}. Name them with --columns."]
    return roles


def _sorted_out(role_of: dict[Column, str], ids: Collection[Column], labels: Collection[Column]) -> Roles:
    """`ids` and `labels` are the user's choices."""
    groupings = [column for column, role in role_of.items() if role in ("label", "categories")]
    label = min(
        groupings, key=lambda c: (c not in labels, role_of[c] != "label", not is_class(c.name)), default=None
    )
    coordinates = [column for column, role in role_of.items() if not role]
    for column in coordinates:
        if column.numbers is None:
            why = column.problem or "it is not numbers"
            raise InputError(f"Column {column.name!r} cannot be a coordinate, since {why}.")
    unused = {
        column.name or "(unnamed)": "label" if column is label else role
        for column, role in role_of.items()
        if role and (column.name or role != "empty")
    }
    guessed_ids = [column for column, role in role_of.items() if role == "id"]
    return Roles(coordinates, list(ids) or guessed_ids, label, unused)


def find(names: Sequence[str], columns: Sequence[Column]) -> dict[Column, None]:
    """The columns of these names or positions, in order. `obsm/X_pca` is also found as `X_pca`."""
    by_name: dict[str, list[Column]] = {}
    for column in columns if names else ():
        by_name.setdefault(column.name, []).append(column)
    if "/".join(names) in by_name:  # the dataset `file` takes a slash to part two names
        names = ["/".join(names)]
    found: list[Column] = []
    for name in names:
        if name in by_name:
            found += by_name[name]
        elif name.isdecimal() and int(name) < len(columns):
            found.append(columns[int(name)])
        elif len(nested := [c for c in columns if f"/{c.name}".endswith(f"/{name.lstrip('/')}")]) == 1:
            found += nested
        else:
            raise unknown("column", name, by_name)
    return dict.fromkeys(found)


def _only_block(columns: list[Column]) -> dict[Column, None]:
    blocks = [column for column in columns if column.is_block]
    if len(blocks) > 1:
        raise InputError(
            f"It holds several arrays: {listed((block.name for block in blocks), 60)}. "
            f"Their shapes are {listed((str(block.numbers.shape) for block in blocks), 60)}. "
            "Choose with --columns NAME, or compare them with `lidbench profile`."
        )
    return dict.fromkeys(blocks)


def _row_count(columns: Iterable[Column]) -> int:
    lengths = {len(column): column.name for column in columns}
    if len(lengths) > 1:
        found = listed(f"{name} has {length:,}" for length, name in lengths.items())
        raise InputError(f"Its arrays differ in their number of rows: {found}. Choose with --columns.")
    return next(iter(lengths), 0)


def _rivals(block: Column, numeric: list[Column]) -> list[str]:
    """A short list in a table of text, such as a position, may be one field among many."""
    if block.mark != "printed" or len(numeric) < block.numbers.shape[-1]:
        return []
    name, others = shlex.quote(block.name), listed(column.name for column in numeric)
    return [
        f"Column {block.name!r} holds short lists of numbers, beside the columns {others}. "
        f"Take it with --columns {name}, or them with --exclude {name}."
    ]


def _question(column: Column, place: int, why: str) -> str:
    is_typable = column.name and not re.search(r'[,"\n]|^-', column.name)
    name = shlex.quote(column.name) if is_typable else place
    if column.numbers is None:
        return f"Column {column.name!r} {why}. Mend it, or leave it out with --exclude {name}."
    return (
        f"Column {column.name!r} {why}. Leave it out with --exclude {name} (or --id, or --label), "
        f"or keep it as a coordinate with --include {name} (or --columns)."
    )
