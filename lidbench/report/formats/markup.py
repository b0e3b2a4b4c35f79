"""Write a table as Markdown or LaTeX. Users' text stays text."""

import re
import unicodedata
from collections.abc import Sequence

from lidbench.report.formats.table import NAMES, Table, Text, one_line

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
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "§": r"\S{}",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "’": "'",
    '"': "''",
}
_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
_GREEK += " phi chi psi omega"
_LATEX |= {
    letter: f"$\\{name}$" for letter, name in zip("αβγδεζηθικλμνξπρστφχψω", _GREEK.split(), strict=True)
}


def markdown(table: Table) -> str:
    def escape(text: str) -> str:
        inert = re.sub(r"([\\`*_\[\]|$~])", r"\\\1", one_line(text))
        return inert.replace("&", "&amp;").replace("<", "&lt;")

    rule = [":--" if name in NAMES else "--:" for name in table.header]
    body = [[f"**{escape(c.value)}**" if c.bold else escape(c.value) for c in row] for row in table.rows]
    lines = [f"| {' | '.join(row)} |" for row in [[*map(escape, table.header)], rule, *body]]
    return "\n\n".join([escape(table.title), "\n".join(lines), *map(escape, table.notes)])


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is."""
    escaped = re.sub(r"(?<![^ =])''", "``", "".join(map(_latex_character, one_line(text))))
    return re.sub(r"(?<![^ ])-(?=\d)", "$-$", escaped)


def latex(table: Table) -> str:
    def line(cells: Sequence[Text]) -> str:
        shown = (rf"\textbf{{{latex_text(c.value)}}}" if c.bold else latex_text(c.value) for c in cells)
        return " & ".join(shown) + r" \\"

    lines = [*map(line, table.rows)]
    if table.totals:
        lines.insert(-table.totals, r"\midrule")
    columns = "".join("l" if name in NAMES else "r" for name in table.header)
    return "\n".join(
        [
            rf"% {latex_text(table.title)}. Needs \usepackage{{booktabs}}.",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line([Text(name) for name in table.header]),
            r"\midrule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}",
            *(rf"\par\smallskip{{\footnotesize {latex_text(note)}}}" for note in table.notes),
        ]
    )


def _latex_character(character: str) -> str:
    """pdflatex stops at most characters beyond accented Latin letters, so those appear as code points."""
    if character in _LATEX:
        return _LATEX[character]
    parts = unicodedata.normalize("NFD", character)
    plain = parts[0].isascii() and ord(character) < 0x180 and "\u0328" not in parts
    return character if plain else f"(U+{ord(character):04X})"
