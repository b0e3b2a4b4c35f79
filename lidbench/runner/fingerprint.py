"""Find the code that a target depends on, so that an edit reruns its cells and no others."""

import ast
import hashlib
import importlib.util
import io
import pickletools
import platform
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from lidbench.errors import InputError, describe, is_installed
from lidbench.registry.component import Component
from lidbench.registry.files import is_plugin_file
from lidbench.registry.sources import Source
from lidbench.runner import session
from lidbench.system.files import expand

MEASURING = ["registry/component.py", "wrappers/functions.py", "wrappers/pooling.py"]
MEASURING += [f"runner/{name}.py" for name in ("draw", "fit", "measure", "sharing")]
MOST_FILES_READ = 1000  # a larger folder is known by its files' sizes and times

# cloudpickle gives each class a random id, which is no part of its code.
_CLASS_ID = rb"\x8c\x20[0-9a-f]{32}\x94N"


@dataclass
class Code:
    """What a target runs.

    Attributes:
        hashes: A hash of each module of the plugin that the target imports, directly or not.
        sources: Those modules, as they were when they were hashed.
        libraries: The version of each library that they import.
        preload: The library modules that they import at once, which a supervisor can import ahead.
        changes: A pickle of what the session has changed in those modules, if anything.
        followed: Each module met so far, and whether it was imported at once. It may be met both ways.
    """

    hashes: dict[str, str] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    preload: set[str] = field(default_factory=set)
    changes: bytes = b""
    followed: set[tuple[str, bool]] = field(default_factory=set)


def trace(component: Component, in_session: bool = False) -> Code:
    """Follow the imports of every module that a target and its parameters come from.

    `in_session` says that the user's own code has run in this process, and may have changed those modules.
    """
    target, given = component.recipe.target, component.recipe.given
    code = Code(libraries={"python": ".".join(platform.python_version_tuple()[:2])})
    home = getattr(target, "__module__", "").partition(".")[0]
    objects = [value for value in given.values() if not isinstance(value, str | int | float | Path | None)]
    _follow_objects("", [target, *objects], home, code)
    if in_session and (changes := session.changes(code.sources)):
        _follow_objects("the session's changes", changes, home, code)
        code.changes = cloudpickle.dumps(changes)
    if "torch" in code.preload:
        code.preload.add("torch._dynamo")  # torch's optimisers import it on first use, which takes a second
    return code


@cache
def harness() -> list[str]:
    """The hashes of the harness's own modules that stand between an estimator and its cell."""
    paths = [Path(__file__).parents[1] / name for name in MEASURING]
    return [_analyse(path, path.read_bytes(), "")[0] for path in paths]


def of_files(settings: Mapping[str, Any]) -> str:
    """A hash of the files and folders that the settings name, or nothing if they name none."""
    values = [
        one for value in settings.values() for one in (value if type(value) in (list, tuple) else [value])
    ]
    hashes = [_of_path(expand(value)) for value in values if isinstance(value, str | Path)]
    return _hash("".join(hashes).encode())[:24] if any(hashes) else ""


def changed(files: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The hash that each file has now, where that is not the one given."""
    return {name: now for name, then in files if (now := _of_path(Path(name))) != then}


def _of_path(path: Path) -> str:
    with suppress(OSError, ValueError):  # most text names no file
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        # The working folder and a store change with every run, and a word can name either by chance.
        if path.is_dir() and not Path.cwd().is_relative_to(path.resolve()) and not (path / "cells").is_dir():
            files = sorted(one for one in path.rglob("*") if one.is_file() and one.suffix != ".pyc")
            marks = map(_of_path, files) if len(files) <= MOST_FILES_READ else map(_stamp, files)
            return _hash(repr([[one.relative_to(path).as_posix() for one in files], list(marks)]).encode())
    return ""


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves out where code stands in its file or notebook. Its pickles are for hashing alone."""

    def reducer_override(self, one: object) -> Any:
        if isinstance(one, CodeType):
            constants = [sorted(map(repr, c)) if isinstance(c, frozenset) else c for c in one.co_consts]
            names = one.co_names, one.co_varnames, one.co_freevars, one.co_cellvars
            signature = one.co_argcount, one.co_kwonlyargcount, one.co_flags
            return tuple, ([one.co_code, one.co_exceptiontable, constants, names, signature],)
        reduced = super().reducer_override(one)
        if isinstance(one, type) and isinstance(reduced, tuple) and len(reduced) > 2:
            reduced[2][0].pop("__firstlineno__", None)
        return reduced


def _follow_objects(name: str, objects: object, home: str, code: Code) -> None:
    # A pickle names what can be imported. What comes from a script or a notebook it holds whole, with the
    # values that it closes over and the names of the modules that it uses.
    try:
        _Pickler(buffer := io.BytesIO()).dump(objects)
    except Exception as error:
        raise InputError(f"Cannot send {objects!r:.200} to another process: {describe(error)}") from error
    code.hashes[name] = _hash(re.sub(_CLASS_ID, b"", buffer.getvalue()))
    for _, word, _ in pickletools.genops(buffer.getvalue()):
        if isinstance(word, str) and word in sys.modules and word != "__main__":
            _follow(word, home, code, eager=True)


def _follow(name: str, home: str, code: Code, eager: bool) -> None:
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or (name, eager) in code.followed:
        return
    code.followed.add((name, eager))
    if top == "lidbench" and not is_plugin_file(name):
        return
    if top != home and _is_library(top):
        code.libraries.update(_versions(top))
        if eager:
            code.preload.add(name)
        return
    if "." in name:  # importing a module runs its packages first
        _follow(name.rpartition(".")[0], home, code, eager)
    spec = _find(name)
    if spec is None or not spec.has_location or spec.origin is None:
        return
    path = Path(spec.origin)
    text = path.read_bytes()
    if path.suffix != ".py":
        code.hashes[name] = _hash(text)
        return
    package = name if spec.submodule_search_locations else name.rpartition(".")[0]
    code.hashes[name], code.sources[name], imports = _analyse(path, text, package)
    for imported, at_once in imports:
        _follow(imported, home, code, eager and at_once)


@cache
def _analyse(path: Path, text: bytes, package: str) -> tuple[str, Source, list[tuple[str, bool]]]:
    """A module's hash, which comments, docstrings and layout do not affect, its source, and its imports."""
    try:
        tree = ast.parse(text, path)
    except SyntaxError as error:
        raise InputError(f"Cannot read {path}: {describe(error)}") from error
    imports = [
        (name, isinstance(statement, ast.Import | ast.ImportFrom))
        for statement in tree.body
        for node in ast.walk(statement)
        for name in _imported(node, package)
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return _hash(ast.unparse(tree).encode()), Source.of(path, text), imports


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and (package or not node.level):
        module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            yield f"{module}.{alias.name}" if _find(f"{module}.{alias.name}") else module


def _find(name: str) -> ModuleSpec | None:
    """Locate a module without importing it or its packages."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    package, _, last = name.rpartition(".")
    if not package:
        return importlib.util.find_spec(name)
    parent = _find(package)
    folders = parent.submodule_search_locations if parent else None
    return PathFinder.find_spec(last, list(folders)) if folders else None


def _is_library(top: str) -> bool:
    spec = _find(top)
    places = [*(spec.submodule_search_locations or [spec.origin or ""])] if spec else []
    return bool(places) and all(is_installed(Path(place)) for place in places)


@cache
def _versions(top: str) -> dict[str, str]:
    return {name: metadata.version(name) for name in _distributions().get(top, [])}


_distributions = cache(metadata.packages_distributions)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
