"""BibTeX for the estimators and datasets that results rest on."""

import re
from collections import defaultdict
from collections.abc import Iterable
from importlib.metadata import version
from typing import Protocol

from lidbench.report.choice import some
from lidbench.report.formats import latex_text
from lidbench.report.rivals import Notify

_START = re.compile(r"^(?=[ \t]*@\w+\s*[{(])", re.MULTILINE)
_KEY = re.compile(r"(@\w+\s*[{(]\s*)([^\s,=]+)(?=\s*,)")


class Cited(Protocol):
    """An estimator or a dataset."""

    @property
    def name(self) -> str: ...
    @property
    def citation(self) -> str: ...
    @property
    def bibtex(self) -> str: ...


def bibliography(used: Iterable[Cited], notify: Notify) -> str:
    """Each source once, under a comment that says what it is cited for."""
    users: dict[str, dict[str, None]] = defaultdict(dict, {_own_entry(): {"lidbench": None}})
    uncited: dict[str, None] = {}
    for item in used:
        entries = _entries(item)
        for entry in entries:
            users[entry][item.name] = None
        if not entries:
            uncited[item.name] = None
    if uncited:
        notify(f"There is nothing to cite for {some(uncited)}. An entry states its source in `bibtex`.")
    keys: set[str] = set()
    # To BibTeX, an @ starts an entry even in a comment.
    return "\n\n".join(
        f"% {latex_text(', '.join(names)).replace('@', '(at)')}\n{_with_free_key(entry, keys)}"
        for entry, names in users.items()
    )


def _entries(item: Cited) -> list[str]:
    if item.bibtex.strip():
        return [entry.strip() for entry in _START.split(item.bibtex) if entry.strip()]
    if not item.citation:
        return []
    key = re.sub(r"[^a-z0-9]+", "-", item.citation.lower()).strip("-")[:40].rstrip("-") or "source"
    # BibTeX counts braces even after a backslash.
    note = latex_text(item.citation).replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")
    return [f"@misc{{{key},\n  key = {{{key}}},\n  note = {{{note}}},\n}}"]


def _own_entry() -> str:
    return (
        "@misc{lidbench,\n"
        "  author = {{The lidbench contributors}},\n"
        "  title = {{lidbench: benchmarks for estimators of local intrinsic dimension}},\n"
        "  year = {2027},\n"
        f"  note = {{Version {version('lidbench')}}},\n"
        "}"
    )


def _with_free_key(entry: str, taken: set[str]) -> str:
    """Two different entries under one key would stop BibTeX, which ignores case, so one gets a letter."""

    def free(match: re.Match[str]) -> str:
        key = match[2]
        while key.lower() in taken:
            key += "b"
        taken.add(key.lower())
        return match[1] + key

    return _KEY.sub(free, entry, count=1)
