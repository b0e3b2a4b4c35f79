"""Every line is accounted for, and none that reads like data is lost without a question."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lidbench import InputError
from lidbench.inputs import Options, read

POINTS = np.random.default_rng(0).normal(size=(40, 3)).round(5)
FRAME = pd.DataFrame(POINTS, columns=list("xyz"))
NAMED = FRAME.rename(index="s{}".format).rename_axis("name")
WIDE = np.random.default_rng(1).random((40, 12)).round(5)


def lines(points=POINTS, separator=",", before=None, after=None):
    rows = [[*map(str, row)] for row in points]
    for place, row in enumerate(rows):
        row[:0] = [before(place)] if before else []
        row += [after(place)] if after else []
    return "".join(separator.join(row) + "\n" for row in rows)


def texts(**odd):
    return lambda place: odd.get(f"at{place}", f"text{place}")


TOKENS = ['"', "#", "1990", ",", "'", '"?', "nan", "3.5", "%", "-", "a\u00a0b", ";", '"so', "|", "mean", "@x"]


def token(place):
    return (
        TOKENS[place % 20]
        if place % 20 < len(TOKENS) and place < 20
        else f"w{place}"
        if place < 39
        else "total"
    )


WHOLE = {
    "stray quotes": "t\tx\ty\tz\n"
    + lines(separator="\t", before=texts(at5='"Hello, he said', at30='a 5" disk')),
    "stray quotes that pair up": "x\ty\tz\tt\n"
    + lines(separator="\t", after=texts(at5='"Hello', at30='size 5"')),
    "stray quotes and commas": "t,x,y,z\n" + lines(before=texts(at5='"Hello, he said', at30='disk 5"')),
    "a quote that never closes": "x,y,z,t\n" + lines(after=texts(at39='"Hello')),
    "a quote in a comment": '# a,"b\n' + lines(after=texts(at30='5"')),
    "backslashes": "t,x,y,z\n" + lines(before=texts(at3='"a \\"b\\", 5, c"')),
    "line breaks in cells": FRAME.assign(t='a\n1,2,3\n\n# "b"').to_csv(index=False),
    "word vectors": lines(separator=" ", before=token),
    "word vectors with counts": "40 3\n" + lines(separator=" ", before=token).replace("\n", " \n"),
    "node vectors": "40 3\n" + lines(separator=" ", before=lambda place: str(place * 7919 % 1000)),
    "tokens with spaces": lines(separator=" ", before=texts(at7=". . .", at9="at home")),
    "ids with #": "id,x,y,z\n" + lines(before=lambda place: f"#{1001 + place}"),
    "ids with # and no header": lines(separator=" ", before=lambda place: f"#{1001 + place}"),
    "a column called #": "#,x,y,z\n" + lines(before=str),
    "comments between blocks": f"# batch 1\n{lines(POINTS[:9], ' ')}# batch 2\n{lines(POINTS[9:], ' ')}",
    "comments with commas": f"x,y,z\n{lines(POINTS[:9])}# batch,2,done\n% note\n{lines(POINTS[9:])}",
    "many comments": "# Size: 290 1.5\n" * 700 + lines(separator=" ", after=lambda _: "Head"),
    "gromacs": '# made by gmx\n@ title "PCA"\n@ s0 legend "x"\n' + lines(separator="   "),
    "tags": "x,y,z,tags\n" + lines(after=lambda place: ",".join(["red", "2020", "big"][: place % 4])),
    "tags after spaces": lines(separator=" ", after=lambda place: " ".join(["a", "b", "c"][: place % 4])),
    "a few tags": lines(after=lambda place: "a,b" * (place == 30)).replace(",\n", "\n"),
    "mean and std": pd.concat([NAMED, NAMED.agg(["mean", "std"])]).to_csv(),
    "describe": pd.concat([FRAME, FRAME.describe()]).to_csv(),
    "summary block": NAMED.to_csv() + ",,,\nSummary,,,\nMin,1,2,3\nAverage:,1,2,3\nSource: our lab,,,\n",
    "a person called Max": NAMED.rename(index={"s39": "Max"}).to_csv(),
    "units under the names": "x,y,z\nmm,kg,s\n" + lines(),
    "markdown": "| x | y | z |\n|---|---:|:---|\n"
    + lines(separator=" | ", before=lambda _: "", after=lambda _: ""),
    "psql": " x | y | z\n---+---+---\n" + lines(separator=" | ") + "(40 rows)\n",
    "sep=": "sep=;\nx;y;z\n" + lines(separator=";"),
    "a long preamble": "".join(f"setting {n},{n}\n" for n in range(30)) + "x,y,z\n" + lines(),
    "a title and no header": "Run 5\n\n" + lines(separator=" "),
    "years as names": "country,2019,2020,2021\n" + lines(before=texts()),
    "names that mean missing": "NA,EU,JP\n" + lines(),
    "ids with # and a space": "id,x,y,z\n" + lines(before="# {}".format),
    "brackets": "".join(f"{row}\n" for row in POINTS.tolist()),
    "printed by numpy": "".join(f"{row}\n" for row in POINTS),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_no_row_is_lost(load, kind):
    data = load(WHOLE[kind])
    np.testing.assert_array_equal(data.points, POINTS)
    assert sum(data.lines.values()) == WHOLE[kind].count("\n")


@pytest.mark.parametrize("row", [0, 40])
def test_a_row_with_another_separator_is_no_title_or_note(load, row):
    rows = lines(before=texts()).splitlines()
    rows.insert(row, "odd;0.1;0.2;0.3")
    with pytest.raises(InputError, match=f"(Line|Row) {row + 1}"):
        load("\n".join(rows))


def test_a_value_too_many_is_not_put_in_the_id(load):
    with pytest.raises(InputError, match="Row 42 has 5 cells"):
        load(NAMED.to_csv() + "s40,0.1,0.2,0.3,0.4\n")


def test_the_account_names_each_kind_of_line(load):
    data = load("Results\n\n# by hand\n" + NAMED.to_csv() + "Total,1,2,3\n")
    assert data.account()[2:] == [
        "Lines: 40 data, 1 header, 1 comment, 1 title, 1 footer, 1 blank",
        "Titles left out above the table: line 1 ('Results')",
        "Totals or notes left out below the table: row 45 ('Total')",
    ]


def test_tokens_and_stray_quotes_come_back_as_typed(load):
    assert list(load(WHOLE["word vectors with counts"]).ids["token"]) == [token(place) for place in range(40)]
    assert list(load(WHOLE["stray quotes"]).ids["t"][[5, 30]]) == ['"Hello, he said', 'a 5" disk']


@pytest.mark.parametrize("header", ["", "x,y,z\n"])
@pytest.mark.parametrize(
    "top", ["NA,NA,0.1\n", "0.3,,\n" * 5, "NA,NA,NA\n", "<LOD,<LOD,<LOD\n", "oops,0.1,0.2\n"]
)
def test_incomplete_first_rows_are_no_header_or_title(load, header, top):
    with pytest.raises(InputError, match=f"Row {1 + bool(header)}, .*--drop-incomplete"):
        load(header + top + lines())
    data = load(header + top + lines(), drop_incomplete=True)
    assert (len(data.points), len(data.complete)) == (40, 40 + top.count("\n"))


@pytest.mark.parametrize(
    "last", ["s40,NA,NA,NA", "s40,,,", "s40,0.5", "s40,error,error,error", "\ns40,NA,NA,NA"]
)
def test_an_incomplete_last_row_is_no_footer(load, last):
    with pytest.raises(InputError, match="Incomplete rows: 1 of 41"):
        load(NAMED.to_csv() + last + "\n")


@pytest.mark.parametrize(
    "axis", [np.arange(4000, 3976, -2), np.linspace(400, 700, 12), np.geomspace(50, 900, 12)]
)
def test_an_axis_is_the_header_with_a_notice(load, axis):
    data = load(lines([axis]) + lines(WIDE))
    np.testing.assert_array_equal(data.points, WIDE)
    assert "Line 1 is taken as the header" in data.notices[0]


@pytest.mark.parametrize(
    ("text", "question", "without", "within"),
    [
        ("450,550,650\n" + lines(), "--header 1.*--header 0", {"header": 1}, {"header": 0}),
        ("7157,672,1956\n" + lines(), "--header 1.*--header 0", {"header": 1}, {"header": 0}),
        (
            lines() + lines([POINTS.sum(axis=0)]),
            "Row 41 holds the sums.*--footer 1",
            {"footer": 1},
            {"footer": 0},
        ),
        (
            NAMED.to_csv() + lines([POINTS.mean(axis=0).round(3)], before=lambda _: "Mittel"),
            "means",
            {"footer": 1},
            {"footer": 0},
        ),
        (pd.concat([NAMED, NAMED.agg(["median"])]).to_csv(), "medians", {"footer": 1}, {"footer": 0}),
        (
            "0.5,1.5,2.5\nx,y,z\n" + lines(),
            "Line 1 reads like data",
            {"header": 2},
            {"header": 0, "drop_incomplete": True},
        ),
        (
            lines(after=texts(at39='"a\n0.5,1.5,2.5,b"')),
            "--quotes enclose",
            {"quotes": "enclose"},
            {"quotes": "plain"},
        ),
    ],
    ids=["rising", "genes", "sums", "means", "medians", "above the header", "quotes"],
)
def test_a_doubtful_line_is_a_question_with_both_answers(load, text, question, without, within):
    with pytest.raises(InputError, match=question):
        load(text)
    np.testing.assert_array_equal(load(text, **without).points, POINTS)
    assert len(load(text, **within).points) == 41


HOSTILE = st.lists(
    st.sampled_from(
        [*"\"\"''#%,;|\t \n\\=-é日😀\x1b\x85", "a", "word", "1", "2.5", "NA", "Total", "\n1,2,3"]
    ),
    max_size=6,
).map("".join)


@settings(max_examples=120)
@given(
    cells=st.lists(HOSTILE, min_size=1, max_size=12),
    place=st.integers(0, 3),
    separator=st.sampled_from(",;\t|"),
    has_header=st.booleans(),
    is_quoted=st.booleans(),
    seed=st.integers(0, 99),
)
def test_hostile_text_loses_no_row(tmp_path_factory, cells, place, separator, has_header, is_quoted, seed):
    """Whether a careful writer quotes the cells, or a careless one joins them as they are."""
    text = [f"text {row}" for row in range(len(POINTS))]
    # Not the first or last row, which the label "Total" would rightly take out.
    for row, cell in zip(1 + np.random.default_rng(seed).permutation(len(text) - 2), cells, strict=False):
        text[row] = cell if is_quoted else cell.replace("\n", "").replace(separator, "")
    frame = FRAME.astype(str)
    frame.insert(place, "note", text)
    rows = [list(frame)] * has_header + frame.to_numpy().tolist()
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    content = file.getvalue() if is_quoted else "".join(separator.join(row) + "\n" for row in rows)
    path = tmp_path_factory.getbasetemp() / "hostile.txt"
    path.write_bytes(content.encode())
    try:
        data = read(path, Options(id=place))
    except InputError as question:
        if "--quotes" not in str(question):
            raise
        data = read(path, Options(id=place, quotes="enclose" if is_quoted else "plain"))
    np.testing.assert_array_equal(data.points, POINTS)
    assert sum(data.lines.values()) == content.count("\n")
    if is_quoted:
        (ids,) = data.ids.values()
        assert [*map(str.strip, ids)] == [*map(str.strip, text)]


@pytest.mark.parametrize(
    ("encoding", "name"), [("shift_jis", "標本"), ("cp1251", "образец"), ("gbk", "样本")]
)
def test_another_encoding_is_named_and_can_be_given(load, encoding, name):
    content = NAMED.rename(index=lambda row: name + row).to_csv().encode(encoding)
    assert load(content, encoding=encoding).ids["name"][0] == f"{name}s0"
    try:
        said = " ".join(load(content).notices)
    except InputError as refusal:
        said = str(refusal)
    assert "--encoding" in said


@pytest.mark.parametrize(
    ("encoding", "said"), [("cp1252", "Windows-1252"), ("utf-16-le", "UTF-16"), ("utf-8", "")]
)
def test_the_encoding_is_told_unless_it_is_utf_8(load, encoding, said):
    data = load(NAMED.rename(index={"s3": "Zoë µ"}).to_csv().encode(encoding))
    assert data.ids["name"][3] == "Zoë µ"
    assert [said in notice for notice in data.notices] == [True] * bool(said)
