"""A table of text, which each format lays out in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass

NAMES = ("dataset", "estimator", "label")  # columns of names are set left, and all others right


@dataclass(frozen=True)
class Text:
    value: str
    bold: bool = False


@dataclass(frozen=True)
class Table:
    """Text in rows. The first `keys` columns name a row. `can_turn` lets a terminal swap rows and columns."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Text]]
    notes: Sequence[str] = ()
    keys: int = 2
    can_turn: bool = False


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
