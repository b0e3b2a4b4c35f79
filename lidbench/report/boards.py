"""Lay a board out as a table, with notes on its ties, gaps and tuning."""

from collections.abc import Collection, Iterator
from math import isnan

from lidbench.report import tunings
from lidbench.report.choice import grouped
from lidbench.report.formats import Table, Text
from lidbench.report.metrics import METRICS
from lidbench.report.standings import Board, Standing

GAP_NOTE = (
    "* A failed, skipped, missing or NaN answer counts as the worst that anyone gave there, "
    "the ambient dimension included."
)

COLUMNS = {
    "rank": "Its place. = marks a tie: the bootstrap does not separate it from the first of that rank.",
    "estimator": "Its name, with any settings that are not the defaults.",
    "error": "The mean over the datasets. A lacking answer counts as the worst one that was given.",
    "score": "The mean over the datasets; higher is better. A lacking answer counts as the worst one given.",
    "95% interval": "From 2,000 resamples of the families of datasets, and of the seeds within each dataset.",
    "mean rank": "Its place on each dataset, averaged.",
    "answered": "The share of the queries that it answered.",
    "coverage": "How often its own interval holds the true LID, if it gives intervals.",
    "seconds": "The mean time of a cell, to fit and to answer.",
}
_SILENT = {"mean rank": [""], "answered": ["100%"], "coverage": [""]}  # a column of only these is left out


def table(board: Board, explained: Collection[str] = ()) -> Table:
    """A row for each of the standings. The notes skip the tuning of estimators that were `explained`."""
    rows = [_row(line, board) for line in board.lines]
    header = [name for name in rows[0] if any(row[name] not in _SILENT.get(name, ()) for row in rows)]
    cells = [[Text(row[name]) for name in header] for row in rows]
    labels = [label for label in board.labels if label not in explained]
    return Table(board.title, header, cells, [*_notes(board), *tunings.notes(board.field, labels)])


def headline(board: Board) -> str:
    """The best of lidbench's own estimators beside the best rival that was tuned, if the board has both."""
    ranked = [line for line in board.lines if not line.uses_truth]
    ours = [line for line in ranked if board.field.estimators[line.estimator].in_house]
    rivals = [line for line in ranked if line not in ours and not line.scale_from]
    if not ours or not rivals:
        return ""
    tuned = [line for line in rivals if line.tuning or line.tuned_on]
    best = {"The best of lidbench's own": ours[0]} | ({"The best tuned rival": tuned[0]} if tuned else {})
    if rivals[0] not in tuned:
        best["The best rival at its defaults"] = rivals[0]
    shown = [
        f"{role} is {line.estimator}, at {board.metric.show(line.error)}." for role, line in best.items()
    ]
    return " ".join(shown if tuned else [*shown, "No rival here was tuned."])


def _notes(board: Board) -> Iterator[str]:
    """What its marks mean, and who is not on it."""
    lines = board.lines
    if board.is_change:
        yield "0% is perfect. 100% is the worst, and is what a constant answer gets."
    if any(line.tied for line in lines):
        yield "= Tied: the bootstrap does not separate it from the first with that rank."
    if any(line.answered < 1 for line in lines):
        yield GAP_NOTE
    if failed := [line.estimator for line in lines if line.rerun_failed]:
        yield f"! Failed when run again, so earlier results are ranked: {', '.join(failed)}."
    if any(line.other_hardware for line in lines):
        yield "+ Timed on other hardware."
    if any(line.fewer_seeds for line in lines):
        yield "§ Run on fewer seeds than others on some datasets, where its error is the mean over its own."
    for leader, labels in grouped((line.estimator, line.scale_from) for line in lines):
        yield f"† Scale matched to the counts of {leader}, so no independent check: {labels}."
    if oracles := [line.estimator for line in lines if line.uses_truth]:
        yield f"‡ Not ranked, since the truth chose its setting on each dataset: {', '.join(oracles)}."
    yield from left_out_notes(board)


def left_out_notes(board: Board) -> list[str]:
    return [f"Left out, since {reason}: {labels}." for reason, labels in grouped(board.left_out.items())]


def _row(line: Standing, board: Board) -> dict[str, str]:
    show = board.metric.show
    gaps = "*" * (line.answered < 1) + "!" * line.rerun_failed
    marks = " §" * line.fewer_seeds + " †" * bool(line.scale_from) + " ‡" * line.uses_truth
    answered = 1 if line.answered == 1 else min(line.answered, 0.999)  # a gap never shows as 100%
    return {
        "rank": "" if line.rank is None else "=" * line.tied + str(line.rank),
        "estimator": line.estimator + marks,
        "score" if board.metric.higher_is_better else "error": show(line.error) + gaps,
        "95% interval": "" if isnan(line.low) else f"{show(line.low)} to {show(line.high)}",
        "mean rank": "" if isnan(line.mean_rank) else f"{line.mean_rank:.1f}",
        "answered": f"{round(100 * answered, 1):g}%",
        "coverage": "" if isnan(line.coverage) else METRICS["coverage"].show(line.coverage),
        "seconds": "" if isnan(line.seconds) else f"{line.seconds:.3f}" + "+" * line.other_hardware,
    }
