"""Lay a ranking out as tables, with notes on its ties, gaps and tuning."""

from typing import Any

import pandas as pd

from lidbench.report.formats import Table, Text
from lidbench.report.ranking import BOARDS

HEADER = ["rank", "estimator", "error", "95% interval", "mean rank", "seconds"]


def tables(ranking: pd.DataFrame) -> list[Table]:
    """One table for each board."""
    return [
        Table(BOARDS[str(name)][1], HEADER, [*map(_row, board.to_dict("records"))], _notes(board))
        for name, board in ranking.groupby("board", sort=False)
    ]


def _row(entry: dict[Any, Any]) -> list[Text]:
    rank = f"{'=' if entry['tied'] else ''}{entry['rank']}"
    error = f"{entry['error']:.1%}{'*' if entry['answered'] < 1 else ''}"
    seconds = f"{entry['seconds']:.3f}{'+' if entry['other_hardware'] else ''}"
    cells = [
        rank,
        entry["estimator"],
        "n/a" if pd.isna(entry["error"]) else error,
        "" if pd.isna(entry["low"]) else f"{entry['low']:.1%} to {entry['high']:.1%}",
        f"{entry['mean_rank']:.1f}",
        "" if pd.isna(entry["seconds"]) else seconds,
    ]
    return [*map(Text, cells)]


def _notes(board: pd.DataFrame) -> list[str]:
    notes = []
    if board["tied"].any():
        notes.append("= Tied: the bootstrap does not separate it from the first with that rank.")
    if len(gaps := board[board["answered"] < 1]):
        # Rounded down, so that a gap never shows as 100%.
        answered = zip(gaps["estimator"], gaps["answered"], strict=True)
        shares = ", ".join(f"{name} {int(1000 * share) / 10:g}%" for name, share in answered)
        notes.append(f"* Ranked last for failed, skipped, missing or NaN answers. Answered: {shares}.")
    if board["other_hardware"].any():
        notes.append("+ Timed on other hardware.")
    for suites, tuned in board[board["tuned_on"] != ""].groupby("tuned_on"):
        notes.append(f"Tuned on other seeds of {suites}: {', '.join(tuned['estimator'])}.")
    return notes
