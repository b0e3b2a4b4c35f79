"""Every ranking that the page's filters can ask for, as plain data. The script only shows them."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import pandas as pd

from lidbench.report import boards, ranking
from lidbench.report.field import Field
from lidbench.report.metrics import Metric
from lidbench.report.plots.errors import dataset_metric
from lidbench.report.plots.pareto import on_front
from lidbench.report.plots.shades import Shades
from lidbench.report.ranking import Section
from lidbench.report.standings import Board
from lidbench.system.terminal import printable

VALUES = ["rank", "error", "low", "high", "mean_rank", "answered", "coverage", "seconds"]
SORTED_BY = {"score": "error", "95% interval": "low", "mean rank": "mean_rank"}  # else by its namesake
BOARD_NAMES = {
    "per-point": "Per point",
    "whole-dataset": "Whole dataset",
    "change": "Change, per point",
    "mean-change": "Change of the mean",
}


class Views:
    """A view is one board on one section's datasets."""

    def __init__(self, field: Field, metric: Metric | None) -> None:
        self._boards = ranking.boards_by_section(ranking.sections(field, by_suite=True), metric)
        self.first = self._boards[0][1]
        estimators = {label for _, board in self._boards for label in board.field.estimators}
        datasets = {label for _, board in self._boards for label in board.field.datasets}
        scores = field.scores
        # The data counts estimators and datasets by their places in this field.
        self.field = field.with_scores(
            scores[scores["estimator"].isin(estimators) & scores["dataset"].isin(datasets)]
        )
        self._estimators, self._datasets = _places(self.field.estimators), _places(self.field.datasets)
        self._families = [info.family for info in self.field.estimators.values()]
        self._texts: dict[str, int] = {}  # notes recur in many views, so each is stored once

    @property
    def options(self) -> dict[str, dict[str, str]]:
        """The values and captions of each filter."""
        return {
            "suite": {_key(section): _caption(section) for section, _ in self._boards},
            "board": {board.name: BOARD_NAMES[board.name] for _, board in self._boards},
            "family": {"": "All families"} | {printable(name): name for name in sorted(self._families)},
        }

    def data(self) -> dict[str, Any]:
        views = [self._view(section, board) for section, board in self._boards]
        columns = {name for view in views for name in view["header"]}
        tables = {name: self._table(name) for name in self.options["board"]}
        return {
            "estimators": [*map(printable, self._estimators)],
            "families": [*map(printable, self._families)],
            "datasets": [*map(printable, self._datasets)],
            "values": VALUES,
            "columns": {
                name: {"help": text, "value": SORTED_BY.get(name, name)}
                for name, text in boards.COLUMNS.items()
                if name in columns
            },
            "boards": tables,
            "views": views,
            "texts": [*map(printable, self._texts)],
        }

    def _view(self, section: Section, board: Board) -> dict[str, Any]:
        """The ranking of all estimators, and that of each family, whose rows hold only what differs."""
        header, everyone = self._ranking(board)
        rows = {row[0]: row for row in everyone["rows"]}
        members: dict[str, list[str]] = {}
        for label, info in board.field.estimators.items():
            members.setdefault(printable(info.family), []).append(label)
        families = {name: self._ranking(board.among(labels), header)[1] for name, labels in members.items()}
        for family in families.values():
            family["rows"] = [_differences(row, rows[row[0]]) for row in family["rows"]]
        datasets, samples = board.field.datasets, board.by_sample.values
        extent = f"{section.heading(board)}. Datasets: {len(datasets)}. Samples: {len(samples)}."
        return {
            "suite": _key(section),
            "board": board.name,
            "extent": self._text(extent),
            "datasets": [self._datasets[label] for label in datasets],
            "header": header,
            "families": families | {"": everyone},
        }

    def _ranking(self, board: Board, header: Sequence[str] = ()) -> tuple[Sequence[str], dict[str, Any]]:
        """A row is the estimator's number, whether it is on the Pareto front, its `VALUES` and its texts."""
        table = boards.table(board)
        header, rows = header or table.header, []
        for line, front, cells in zip(board.lines, on_front(board), table.rows, strict=True):
            values = [_number(getattr(line, name)) for name in VALUES]
            texts = {name: printable(cell.value) for name, cell in zip(table.header, cells, strict=True)}
            rows.append([self._estimators[line.estimator], int(front), *values, *map(texts.get, header)])
        notes = [*map(self._text, table.notes)]
        return header, {"rows": rows, "headline": self._text(boards.headline(board)), "notes": notes}

    def _table(self, name: str) -> dict[str, Any]:
        """One board's errors on each dataset, which no filter changes."""
        own = sorted((board for _, board in self._boards if board.name == name), key=lambda b: -b.errors.size)
        metric = dataset_metric(own[0])
        cells: list[list[Any]] = [[None] * len(self._estimators) for _ in self._datasets]
        truths: list[Any] = [None] * len(self._datasets)
        for board in own:
            rows = [self._datasets[label] for label in board.errors.index]
            columns = [self._estimators[label] for label in board.errors.columns]
            if all(cells[row][column] for row in rows for column in columns):
                continue
            tables = (
                table.to_numpy() for table in (board.errors, board.answered, board.reasons, _blanks(board))
            )
            for row, truth, *entries in zip(rows, board.truth, *tables, strict=True):
                truths[row] = [_number(truth), f"{truth:.4g}"]
                for column, *entry in zip(columns, *entries, strict=True):
                    cells[row][column] = self._cell(metric, *entry)
        shades = Shades.of(own[0].errors.to_numpy(), metric)
        edges = [f"{100 * bound:g}%" if metric.percent else f"{bound:g}" for bound in shades.bounds]
        captions = [f"< {edges[0]}", *(f"{a.rstrip('%')}–{b}" for a, b in pairwise(edges)), f"≥ {edges[-1]}"]
        steps = zip([None, *shades.bounds], shades.colours, shades.inks, captions, strict=True)
        return {
            "title": own[0].title,
            "measure": own[0].metric.title,
            "percent": own[0].metric.percent,
            "entries": metric.title,
            "truth": "true change" if own[0].is_change else "true LID",
            "truths": truths,
            "cells": cells,
            "steps": [dict(zip(("from", "background", "ink", "text"), step, strict=True)) for step in steps],
        }

    def _cell(self, metric: Metric, error: float, answered: float, reason: str, blank: str) -> list[Any]:
        """The exact value, its text and, if answers are lacking, why."""
        if answered == 1:
            return [_number(error), metric.show(error)]
        why = self._text(
            f"{reason} With the worst answers in their place, it counts as {metric.show(error)}."
        )
        return [_number(error), f"{metric.show(error)}*", why] if answered else [None, blank, why]

    def _text(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))


def _differences(row: list[Any], full_row: list[Any]) -> dict[int, Any]:
    """The estimator's number, and what else the row has that differs, by place."""
    return {0: row[0]} | {
        place: value for place, value in enumerate(row) if value not in (None, full_row[place])
    }


def _blanks(board: Board) -> pd.DataFrame:
    """Datasets by estimators: the word that stands in for an error where nothing was answered."""
    statuses = board.field.scores.groupby(["dataset", "estimator"])["status"].first().unstack()
    return statuses.replace({"ok": "NaN"}).reindex_like(board.errors).fillna("missing")


def _key(section: Section) -> str:
    return printable(section.name) or "all-datasets"


def _caption(section: Section) -> str:
    return "Untuned suites" if section.name == "untuned" else section.title


def _places(labels: Iterable[str]) -> dict[str, int]:
    return {label: place for place, label in enumerate(labels)}


def _number(value: float | None) -> float | None:
    """With enough digits to sort by, and few enough to keep the page small."""
    return float(f"{value:.7g}") if value is not None and math.isfinite(value) else None
