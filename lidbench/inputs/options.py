"""The user's choices, declared once for the command line, for Python and for the dataset `file`."""

# ruff: noqa: RUF009  (`_option` is `dataclasses.field`)
import argparse
import codecs
import csv
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, get_args

from lidbench.errors import InputError, unknown

Metric = Literal["euclidean", "cosine", "manhattan", "hamming", "periodic", "precomputed"]
Scale = Literal["none", "columns"]
Decimal = Literal["point", "comma"]
Quotes = Literal["enclose", "plain"]
Subtotals = Literal["drop", "keep"]


def _option(purpose: str, default: Any = None, **argument: Any) -> Any:
    return field(default=default, metadata={"help": purpose, **argument})


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """The options that the dataset `file` takes under the same names and types."""

    scale: Scale | None = _option("columns gives every column the same spread", choices=get_args(Scale))
    decimal: Decimal | None = _option(
        "the decimal mark, where the file does not show it", choices=get_args(Decimal)
    )
    drop_incomplete: bool = _option(
        "leave out rows with a blank or non-numeric cell", False, action="store_true"
    )
    sheet: str | None = _option("the worksheet, or the file in a zip archive", metavar="NAME")
    encoding: str | None = _option("of a text file, such as shift_jis or cp1251", metavar="NAME")
    header: int | None = _option("the header's line from 1, or 0 for no header", type=int, metavar="LINE")
    footer: int | None = _option("how many rows at the foot are no data", type=int, metavar="N")
    subtotals: Subtotals | None = _option(
        "what to do with rows of sums or means above the foot", choices=get_args(Subtotals)
    )
    quotes: Quotes | None = _option(
        "whether quotation marks enclose cells or are plain text", choices=get_args(Quotes)
    )
    transpose: bool = _option("the points are the columns, not the rows", False, action="store_true")
    size: int | None = _option("crop and shrink images to a square of this size", type=int, metavar="PIXELS")


@dataclass(frozen=True, kw_only=True)
class Options(FileOptions):
    """How to read the data. A column is given by its name, or by its position from 0."""

    columns: Sequence[str] = _option("the coordinates, by name or position from 0", (), metavar="A,B")
    include: Sequence[str] = _option("columns that are coordinates, beside those found", (), metavar="A,B")
    exclude: Sequence[str] = _option("columns that are no coordinates", (), metavar="A,B")
    id: str | None = _option("the column that identifies a row", metavar="COLUMN")
    label: str | None = _option("the column to group by", metavar="COLUMN")
    metric: Metric | None = _option("default: euclidean", choices=get_args(Metric))
    period: float | None = _option("where periodic coordinates wrap round", type=float, metavar="P")
    series: bool = _option("the rows are the steps of a time series", False, action="store_true")

    def __post_init__(self) -> None:
        tidied: dict[str, Any] = {
            key: _names(getattr(self, key)) for key in ("columns", "include", "exclude")
        }
        tidied |= {
            key: str(name) for key in ("id", "label", "sheet") if (name := getattr(self, key)) is not None
        }
        if self.period is not None and self.metric is None:
            tidied["metric"] = "periodic"
        for key, value in tidied.items():
            object.__setattr__(self, key, value)
        self._check()

    def _check(self) -> None:
        for option in fields(self):
            value, choices = getattr(self, option.name), option.metadata.get("choices")
            if choices and value is not None and value not in choices:
                raise unknown(option.name, str(value), choices)
        for key, least in (("header", 0), ("footer", 0), ("size", 1)):
            if (value := getattr(self, key)) is not None and not (isinstance(value, int) and value >= least):
                raise InputError(f"--{key} must be a whole number of at least {least}, not {value!r}.")
        if self.period is not None and not 0 < self.period < math.inf:
            raise InputError(f"--period must be a positive number, not {self.period}.")
        if self.period is not None and self.metric != "periodic":
            raise InputError(f"--period belongs to --metric periodic, not to {self.metric}.")
        if self.scale == "columns" and self.metric in ("periodic", "precomputed"):
            raise InputError(f"--scale columns cannot be combined with --metric {self.metric}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Use a name such as cp1250, cp1251, shift_jis or gbk."
            ) from None

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> Self:
        return cls(**{option.name: getattr(arguments, option.name) for option in fields(cls)})


def add_options(parser: argparse.ArgumentParser) -> None:
    """Give a command every field of `Options` as a flag."""
    shared = len(fields(FileOptions))
    group = parser.add_argument_group("reading the data")
    for option in (*fields(Options)[shared:], *fields(FileOptions)):
        group.add_argument(f"--{option.name.replace('_', '-')}", default=option.default, **option.metadata)


def _names(given: str | int | Iterable[str | int] | None) -> tuple[str, ...]:
    if isinstance(given, str | int):
        return tuple(name.strip() for name in next(csv.reader([str(given)])))
    return () if given is None else tuple(map(str, given))
