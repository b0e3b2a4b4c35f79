"""What `report` and `leaderboard` print, in any format."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from lidbench.report import boards, ranking, records
from lidbench.report.choice import seeds_in_words, some
from lidbench.report.field import Field
from lidbench.report.formats import DATA_FORMATS, render
from lidbench.report.metrics import Metric
from lidbench.report.ranking import Section
from lidbench.report.rivals import Notify
from lidbench.report.standings import Board
from lidbench.report.tables import table_of


def report(
    field: Field,
    metric: Metric,
    form: str,
    notify: Notify,
    *,
    quote: bool = False,
    by_suite: bool = False,
    transpose: bool = False,
) -> str:
    """The table of one metric. With `quote`, the figures that a suite quotes from a paper stand beside it."""
    is_data = form in DATA_FORMATS
    if not is_data:
        field = _with_values(field, metric, notify)
    spread_of = "mean" if is_data else metric.column
    if by_suite:
        table = records.by_suite(field.scores, field.suites, spread_of)
    else:
        table = records.records(field.scores, spread_of)
        if quote and spread_of == "mean":
            table = records.with_quoted(table, field.quoted)
    if field.sources:
        table = table.assign(source=[field.sources.get(label, "") for label in table["estimator"]])
    if field.oracles:
        table = table.assign(uses_truth=table["estimator"].isin(field.oracles))
    if is_data:
        return render(form, table)
    shown = table_of(table, metric, field.oracles, [*_report_notes(field, table)])
    return render(form, table, shown.transposed() if transpose else shown)


def leaderboard(
    field: Field, metric: Metric | None, form: str, notify: Notify, by_suite: bool = False
) -> str:
    """The boards of each section, the headline first."""
    sections = ranking.sections(field, by_suite)
    found = ranking.boards_by_section(sections, metric)
    samples = {sample for _, board in found for sample in board.by_sample.values.index}
    counts = {"sample": len(samples), "dataset": len({dataset for dataset, _ in samples})}
    notify(f"Compared on {' of '.join(f'{n} {noun}' + 's' * (n > 1) for noun, n in counts.items())}.")
    standings = pd.concat([_standings(section, board) for section, board in found], ignore_index=True)
    tables, explained = [], set[str]()
    for section, board in found:
        table = boards.table(board, explained)
        title = f"{section.heading(board)}. {table.title}" if len(sections) > 1 else table.title
        headline = boards.headline(board) if section is sections[0] else ""
        tables.append(replace(table, title=title, notes=[*filter(None, [headline]), *table.notes]))
        if form != "latex":  # whose tables go into a paper one by one
            explained.update(board.labels)
    return render(form, standings, *tables)


def _standings(section: Section, board: Board) -> pd.DataFrame:
    standings = board.standings.assign(metric=board.metric.column)
    standings.insert(0, "board", f"{section.name}/{board.name}" if section.name else board.name)
    return standings


def _with_values(field: Field, metric: Metric, notify: Notify) -> Field:
    """Leave out the rivals that would be a column of blanks."""
    scores = field.scores
    counts = scores[scores["status"] == "ok"].groupby("estimator")[metric.column].count()
    blank = [label for label in field.estimators if label in field.sources and counts.get(label) == 0]
    if not blank or len(blank) == len(field.estimators):
        return field
    notify(f"Left out, since their summaries lack this metric: {some(blank)}. Try --metric relative-mae.")
    return field.with_scores(scores[~scores["estimator"].isin(blank)])


def _report_notes(field: Field, table: pd.DataFrame) -> Iterator[str]:
    if "published_mean" in table and table["published_mean"].notna().any():
        yield "(paper) marks a figure quoted from a paper, as opposed to lidbench's own (published) results."
    scores = field.scores
    for source, rows in scores.groupby(scores["estimator"].map(field.sources), sort=False):
        timed = " Times are from other hardware." if rows["other_hardware"].any() else ""
        labels = ", ".join(rows["estimator"].unique())
        yield f"From the {source} results, on {seeds_in_words(rows['seed'])}: {labels}.{timed}"
    if oracles := [label for label in field.estimators if label in field.oracles]:
        yield f"Uses the truth to choose its setting on each dataset: {', '.join(oracles)}."
