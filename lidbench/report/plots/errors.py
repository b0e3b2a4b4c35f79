"""The numbers behind a figure of errors. They come from the leaderboard, so that the two always agree."""

import pandas as pd

from lidbench.errors import InputError, unknown
from lidbench.report import ranking
from lidbench.report.boards import left_out_notes
from lidbench.report.choice import some
from lidbench.report.field import Field
from lidbench.report.metrics import METRICS, RANKABLE, Metric
from lidbench.report.rivals import Notify
from lidbench.report.standings import Board


def is_ranked(metric: Metric | None) -> bool:
    return metric is None or metric in [METRICS[name] for name in RANKABLE]


def choose_board(field: Field, metric: Metric | None, name: str | None, notify: Notify) -> Board:
    """The board of that name, or else the one that holds every estimator."""
    if name is None:
        board = ranking.main_board(field, metric)
        whole = [label for label, info in field.estimators.items() if not info.pointwise]
        if whole and len(whole) < len(field.estimators) and board.name == "whole-dataset":
            notify(
                f"All are scored on their mean, since some give one value for a dataset: {some(whole, 3)}. "
                "--board per-point scores the others at each point."
            )
    else:
        boards = {board.name: board for board in ranking.boards(field, metric)}
        if name not in boards:
            raise unknown("board of these results:", name, boards)
        board = boards[name]
    _tell_of_gaps(field, board, notify)
    return board


def _tell_of_gaps(field: Field, board: Board, notify: Notify) -> None:
    """Say what a figure of the board does not show."""
    accounted_for = {*board.labels, *board.left_out}
    if absent := [label for label in field.estimators if label not in accounted_for]:
        notify(f"Not on the {board.name} board: {some(absent)}.")
    for note in left_out_notes(board):
        notify(note)
    if len(gaps := board.answered.columns[(board.answered < 1).any()]):
        notify(f"A lacking answer counts as the worst that anyone gave there: {some(gaps)}.")
    if fewer := [line.estimator for line in board.lines if line.fewer_seeds]:
        notify(f"Run on fewer seeds than the others: {some(fewer)}.")


def dataset_metric(board: Board) -> Metric:
    """What a board's errors on single datasets are. Only their sum is a share of the change."""
    return Metric("miss", "Error of the change in LID") if board.is_change else board.metric


def by_dataset(field: Field, metric: Metric) -> pd.DataFrame:
    """Datasets by estimators, for a measure that is no error: its mean over the finished seeds."""
    means = field.scores.groupby(["dataset", "estimator"])[metric.column].mean().unstack()
    if means.isna().all(axis=None):
        raise InputError(f"No finished cell has a value for {metric.title.lower()}.")
    return means.reindex(index=list(field.datasets), columns=list(field.estimators)).dropna(how="all")


def board_table(board: Board) -> pd.DataFrame:
    """Datasets by estimators, best first, and empty where nothing was answered."""
    return board.errors.where(board.answered > 0)[board.standings["estimator"]]


def suite_table(field: Field, name: str, metric: Metric | None) -> pd.DataFrame:
    """Suites by estimators: that board's errors in `leaderboard --by-suite`, in the first row's order."""
    rows, repeated = {}, ""
    for section, board in ranking.boards_by_section(ranking.sections(field, by_suite=True), metric):
        if board.name != name or (repeated and section.name == repeated):
            continue
        caption = section.name or section.title
        if len(suites := section.suites_on(board)) == 1:  # so this row stands for that suite's too
            repeated, caption = suites[0], f"{suites[0]} ({caption})"
        rows[caption] = {line.estimator: line.error for line in board.lines if line.answered}
    return pd.DataFrame(list(rows.values()), index=list(rows))
