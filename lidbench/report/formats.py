"""Write tables for a terminal, Markdown and LaTeX, and records as CSV and JSON. Users' text stays text."""

from __future__ import annotations

import json
import re
import shutil
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ["table", "markdown", "csv", "json", "latex"]

_NAMES = ("dataset", "estimator", "label")  # columns of names are set left, and all others right
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, LaTeX would read these two as options of the line break
    "*": "{*}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "δ": r"$\delta$",
    "σ": r"$\sigma$",
}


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


def render(form: str, records: pd.DataFrame, *tables: Table) -> str:
    """The records as CSV or JSON, or the tables that show them in any other format."""
    if form == "json":
        return json.dumps(records.astype(object).where(records.notna(), None).to_dict("records"), indent=2)
    if form == "csv":
        return to_csv(records).rstrip("\n")
    return "\n\n".join(map({"table": _terminal, "markdown": _markdown, "latex": _latex}[form], tables))


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which no text can start a spreadsheet formula."""
    safe = frame.apply(lambda column: column if column.dtype.kind in "biuf" else column.map(_inert))
    return str(safe.rename(columns=_inert).to_csv(index=False, lineterminator="\n"))


def _inert(value: Any) -> Any:
    risky = isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value)
    return f"'{value}" if risky and not re.fullmatch(r"[+-]?\d*\.?\d+([eE][+-]?\d+)?", value) else value


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _terminal(table: Table) -> str:
    width = shutil.get_terminal_size().columns
    grid = [[*map(_one_line, table.header)], *([_one_line(cell.value) for cell in row] for row in table.rows)]
    layouts = [_in_blocks(grid, table.keys, width)]
    if table.can_turn and "" in layouts[0]:
        turned = [list(column) for column in zip(*grid, strict=True)]
        layouts.append(_in_blocks(turned, 1, width))
    notes = [textwrap.fill(_one_line(note), width, subsequent_indent="  ") for note in table.notes]
    best = min(layouts, key=lambda lines: (lines.count(""), len(lines)))
    return "\n".join([textwrap.fill(table.title, width), "", *best, *([""] if notes else []), *notes])


def _in_blocks(grid: list[list[str]], keys: int, width: int) -> list[str]:
    """Lines no wider than `width`. Columns that do not fit go on in another block, under the same keys."""
    columns = [
        [
            fold_label(name, min(max(14, *map(len, cells)), 32)),
            *(fold_label(cell, width * 2 // 5) for cell in cells),
        ]
        for index, (name, *cells) in enumerate(zip(*grid, strict=True))
    ]
    widths = [max(len(line) for cell in column for line in cell) for column in columns]
    blocks = [list(range(keys))]
    for index in range(keys, len(columns)):
        if len(blocks[-1]) > keys and sum(widths[i] + 2 for i in blocks[-1]) + widths[index] > width:
            blocks.append(list(range(keys)))
        blocks[-1].append(index)
    lines = []
    for block in blocks:
        align = ["<" if grid[0][i] in _NAMES else ">" for i in block]
        for row in range(len(grid)):
            for parts in zip_longest(*(columns[i][row] for i in block), fillvalue=""):
                cells = (
                    f"{part:{side}{widths[i]}}" for part, side, i in zip(parts, align, block, strict=True)
                )
                lines.append("  ".join(cells).rstrip())
            if row == 0:
                lines.append("  ".join("-" * widths[i] for i in block))
        lines.append("")
    return lines[:-1]


def fold_label(text: str, width: int) -> list[str]:
    """Break a long label before its colons and spaces."""
    lines = [""]
    for piece in re.split(r"(?=[: ])", text):
        if lines[-1] and len(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    most = max(width, 32)
    return [line[start : start + most] for line in lines for start in range(0, max(len(line), 1), most)]


def _markdown(table: Table) -> str:
    def escape(text: str) -> str:
        return (
            re.sub(r"([\\`*_\[\]|$~])", r"\\\1", _one_line(text)).replace("&", "&amp;").replace("<", "&lt;")
        )

    rule = [":--" if name in _NAMES else "--:" for name in table.header]
    body = [[f"**{escape(c.value)}**" if c.bold else escape(c.value) for c in row] for row in table.rows]
    lines = [f"| {' | '.join(row)} |" for row in [[*map(escape, table.header)], rule, *body]]
    return "\n\n".join([escape(table.title), "\n".join(lines), *map(escape, table.notes)])


def _latex(table: Table) -> str:
    def escape(text: str) -> str:
        return re.sub(r"^-(?=\d)", "$-$", "".join(map(_latex_character, _one_line(text))))

    def line(cells: Sequence[Text]) -> str:
        return (
            " & ".join(rf"\textbf{{{escape(c.value)}}}" if c.bold else escape(c.value) for c in cells)
            + r" \\"
        )

    columns = "".join("l" if name in _NAMES else "r" for name in table.header)
    return "\n".join(
        [
            rf"% {escape(table.title)}. Needs \usepackage{{booktabs}}.",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line([Text(name) for name in table.header]),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            *(rf"\par{{\footnotesize {escape(note)}}}" for note in table.notes),
        ]
    )


def _latex_character(character: str) -> str:
    """pdflatex stops at most characters beyond accented Latin letters, so those appear as code points."""
    if character in _LATEX:
        return _LATEX[character]
    parts = unicodedata.normalize("NFD", character)
    plain = parts[0].isascii() and ord(character) < 0x180 and "\u0328" not in parts
    return character if plain else f"(U+{ord(character):04X})"
