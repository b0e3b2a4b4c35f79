"""Totals at the top of a table and between its groups are no data, and data is no total."""

import numpy as np
import pandas as pd
import pytest

from lidbench import InputError

POINTS = np.random.default_rng(0).normal(5, 1, (60, 3)).round(4)
FRAME = pd.DataFrame(POINTS, [f"s{row}" for row in range(60)], list("xyz")).rename_axis("name")
GROUPS = {"North": FRAME[:7], "South": FRAME[7:40], "East": FRAME[40:]}


def summaries(rows, how):
    """`how` gives each label's summary, by its name in pandas."""
    return rows.agg(list(how.values())).set_axis(list(how))


def grouped(how, is_above=False, groups=GROUPS):
    parts = []
    for name, rows in groups.items():
        totals = summaries(rows, how).rename(lambda label, name=name: label.format(name))
        parts += [totals, rows] if is_above else [rows, totals]
    return pd.concat(parts)


LABELLED = {
    "subtotals": grouped({"Subtotal": "sum"}),
    "as Excel makes them": pd.concat(
        [grouped({"{} Total": "sum"}), summaries(FRAME, {"Grand Total": "sum"})]
    ),
    "as a pivot table has them": grouped({"Total {}": "sum"}, is_above=True),
    "means and deviations": grouped({"n": "count", "mean": "mean", "SD": "std"}),
    "rounded means": grouped({"Average": lambda column: round(column.mean(), 1)}),
    "means at the top": pd.concat([FRAME.agg(["mean"]), FRAME]),
    "describe at the top": pd.concat([FRAME.describe(), FRAME]),
    "weighted at the top": pd.concat([1.1 * summaries(FRAME, {"Total": "mean"}), FRAME]),
    "one that is out of date": grouped({"Subtotal": lambda column: column.sum() + (len(column) == 7)}),
}


@pytest.mark.parametrize("kind", LABELLED)
def test_labelled_totals_are_left_out_with_a_notice(load, kind):
    table = LABELLED[kind]
    data = load(table.to_csv() + "Source: our lab\n")
    np.testing.assert_array_equal(data.points, POINTS)
    assert data.lines == {"data": 60, "header": 1, "subtotal": len(table) - 60, "footer": 1}
    assert data.notices[0].startswith("Totals or means left out within the table: row ")


def test_a_worksheet_whose_subtotals_fill_one_column(load):
    table = grouped({"Subtotal": "sum"})
    table.loc["Subtotal", ["x", "y"]] = np.nan
    data = load(table.to_excel, "a.xlsx")
    np.testing.assert_array_equal(data.points, POINTS)
    assert "row 9 ('Subtotal'), row 43 ('Subtotal'), row 64 ('Subtotal')" in data.notices[0]


def test_the_user_has_the_last_word(load):
    text = LABELLED["as Excel makes them"].to_csv()
    assert len(load(text, subtotals="keep", scale="none").points) == 63
    np.testing.assert_array_equal(load(text, footer=2).points, POINTS)
    assert len(load(pd.concat([FRAME, FRAME.agg(["mean"])]).to_csv(), footer=0).points) == 61


@pytest.mark.parametrize("has_labels", [True, False])
@pytest.mark.parametrize(
    "table",
    [
        grouped({"Summe {}": "sum"}),
        grouped({"": "mean"}).round(4),
        pd.concat([summaries(FRAME, {"Mittel": "mean"}), FRAME]),
        pd.concat([summaries(FRAME, {"Mittel": "mean", "Streuung": "std"}), FRAME]),
    ],
    ids=["sums", "means", "top", "top with deviations"],
)
def test_totals_without_a_known_label_are_a_question(load, table, has_labels):
    text = table.to_csv(index=has_labels)
    with pytest.raises(InputError, match=r"row \d.*--subtotals drop.*--subtotals keep"):
        load(text)
    np.testing.assert_array_equal(load(text, subtotals="drop").points, POINTS)
    assert len(load(text, subtotals="keep").points) == len(table)


def ordinary_tables(random):
    along = random.normal(size=(60, 1))
    yield along * random.normal(size=8) + 3  # all columns are near their means at once
    yield np.repeat(random.normal(size=(15, 3)), 4, axis=0)  # a copy is the mean of the copies above it
    yield random.integers(-1, 2, (60, 2))
    yield random.normal(size=(60, 3)).cumsum(axis=0).round(1)


@pytest.mark.parametrize("seed", range(8))
def test_ordinary_rows_are_no_totals(load, seed):
    for points in ordinary_tables(np.random.default_rng(seed)):
        table = pd.DataFrame(points, FRAME.index).add_prefix("x")
        assert len(load(table.to_csv(), scale="none", metric="euclidean").points) == 60


@pytest.mark.parametrize("seed", range(8))
def test_data_that_is_named_like_totals_is_at_worst_a_question(load, seed):
    random = np.random.default_rng(seed)
    grades = random.choice(["poor", "average", "good", "total loss"], 60)
    words = ["the", *random.permutation(["total", "mean", "sum", "max", *FRAME.index[:54]]), "end"]
    for points in ordinary_tables(random):
        table = pd.DataFrame(points, words).add_prefix("x").assign(grade=grades)
        try:
            outcome = len(load(table.to_csv(), scale="none", metric="euclidean").points)
        except InputError as question:
            outcome = str(question)
        assert outcome == 60 or "--subtotals keep" in str(outcome)


def test_south_dakota_beside_a_subtotal_is_data(load):
    data = load(LABELLED["as Excel makes them"].rename({"s6": "SD"}).to_csv())
    np.testing.assert_array_equal(data.points, POINTS)


def test_a_last_row_near_the_middle_of_a_line_is_data(load):
    along = np.random.default_rng(0).normal(size=(60, 1))
    along[-1] = along[:-1].mean() + 0.003
    assert len(load(pd.DataFrame(along * np.arange(1, 9) + 3).to_csv()).points) == 60
