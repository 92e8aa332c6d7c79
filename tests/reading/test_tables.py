import contextlib
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sealboard.errors import Report, SealboardError
from sealboard.reading.files import only, unpack
from sealboard.reading.source import Limits, Source
from sealboard.reading.tables import Column, read_table
from tests.reading.saving import (
    ENCODINGS,
    PACKINGS,
    TABLES,
    as_bytes,
    delimited,
    parquet,
    refusal,
    workbook,
)

COLUMNS = [Column("id"), Column("label", ("prediction",)), Column("score", numeric=True)]
PAIR = COLUMNS[:2]
VALUE = [Column("id"), Column("value", numeric=True)]
HEADER = ["id", "label", "score"]
ROWS = [["007", 3, 0.5], ["1e5", 0, -1.25], ["NA", 1, 2.0], ["null", 2, 1e-05], ["é#1", 3, 12.75]]
TREC = {"layouts": [("id", "", "label", "", "score", ""), ("id", "label")], "trailing": True}


def read(content, columns=COLUMNS, limits=None, **keywords):
    """Return a table's rows and its warnings. Any error is raised."""
    report = Report()
    source = only(unpack("run", as_bytes(content), limits or Limits()))
    table = read_table(source, columns, report, **keywords)
    convert = {"score": table.numbers, "value": table.numbers, "label": table.labels}
    values = [convert.get(c.name, table.text)(c.name) for c in columns if c.name in table]
    values += [table.numbers(name) for name in table.others]
    report.check()
    return list(zip(*values, strict=True)), [str(warning) for warning in report.warnings]


CLEAN = ([(key, str(label), score) for key, label, score in ROWS], [])


@pytest.mark.parametrize("form", TABLES)
def test_a_table_reads_the_same_however_it_is_laid_out(form):
    assert read(TABLES[form](HEADER, ROWS)) == CLEAN


@pytest.mark.parametrize("layout", ["commas", "spaces, no header", "tabs", "all quoted"])
@pytest.mark.parametrize("form", ENCODINGS)
def test_a_table_reads_the_same_however_it_is_encoded(form, layout):
    assert read(ENCODINGS[form](TABLES[layout](HEADER, ROWS))) == CLEAN


@pytest.mark.parametrize("layout", ["commas", "xlsx", "Parquet"])
@pytest.mark.parametrize("form", PACKINGS)
def test_a_table_reads_the_same_however_it_is_packed(form, layout):
    assert read(PACKINGS[form](as_bytes(TABLES[layout](HEADER, ROWS)))) == CLEAN


@pytest.mark.parametrize("form", TABLES)
def test_a_list_of_one_column_reads_the_same(form):
    rows, _ = read(TABLES[form](["id"], [["ann_lee"], ["007"], ["bo"]]), [Column("id")])
    assert rows == [("ann_lee",), ("007",), ("bo",)]


@pytest.mark.parametrize("text", ["sep=;\n1;0.5\n2;7.5\n", "1, 0.5\n2, 7.5\n"])
def test_other_rows_with_no_header(text):
    assert read(text, VALUE) == ([("1", 0.5), ("2", 7.5)], [])


def test_a_list_of_one_column_keeps_its_spaces():
    assert read("my cat.jpg\nmy dog.jpg\n", [Column("id")])[0] == [("my cat.jpg",), ("my dog.jpg",)]


@pytest.mark.parametrize(
    "text",
    [
        "a1,New York\na2,Los Angeles\n",
        "a1\tNew York\na2\tLos Angeles\n",
        "a1;New York\na2;Los Angeles\n",
        'a1 "New York"\na2 "Los Angeles"\n',
        '"a1" , "New York"\n"a2" , "Los Angeles"\n',
        '"id" "label"\n"1" "a1" "New York"\n"2" "a2" "Los Angeles"\n',
        'The id and label of each\nid label\na1 "New York"\na2 "Los Angeles"\n',
        "id,City\na1,New York\na2,Los Angeles\n",
        "Photo,Prediction\na1,New York\na2,Los Angeles\n",
        "Label Name,ID\nNew York,a1\nLos Angeles,a2\n",
        ",label\na1,New York\na2,Los Angeles\n",
    ],
)
def test_cells_with_spaces_and_headers_in_other_words(text):
    assert read(text, PAIR) == ([("a1", "New York"), ("a2", "Los Angeles")], [])


@pytest.mark.parametrize("header", ["PassengerId,Survived", "who,outcome", ",0,1"])
def test_a_header_of_unknown_names_is_read_by_position_and_said_so(header):
    index = "9," * header.startswith(",")
    rows, warnings = read(f"{header}\n{index}1,0\n{index}2,1\n{index}3,1\n", PAIR)
    assert rows == [("1", "0"), ("2", "1"), ("3", "1")]
    assert "line 1: this was taken for a header" in warnings[0]


@pytest.mark.parametrize(
    "text", ["t1,label\nt2,other\n", "x,label\ny,label\n", "q1,B\nq2,1\nq3,2\nq4,3\n", "0,1\n1,0\n"]
)
def test_a_first_row_of_data_is_never_taken_for_a_header(text):
    assert read(text, PAIR) == ([tuple(line.split(",")) for line in text.split()], [])


@pytest.mark.parametrize("text", ["p1,key\np2,door\n", "key,noun\ndoor,noun\n", "xaId,1\ny,1\n"])
def test_a_class_or_an_id_may_be_spelled_like_a_column(text):
    rows, _ = read(text, [Column("id", ("key",)), Column("label")])
    assert rows == [tuple(line.split(",")) for line in text.split()]


def test_a_row_with_its_number_is_data_whatever_its_words():
    assert read("id x 0.5\n")[0] == [("id", "x", 0.5)]
    assert read("a prediction 0.5\n")[0] == [("a", "prediction", 0.5)]


@pytest.mark.parametrize("separator", "\t;,")
def test_a_list_may_have_text_after_its_ids(separator):
    text = "# A note\n" * 70 + f"q1{separator}this, or that\nq2{separator}one, two\n"
    assert read(text, [Column("id")], trailing=True)[0] == [("q1",), ("q2",)]


def test_a_text_with_no_id_before_it_is_reported_on_its_line():
    text = "q1,one\n,two\nq3,three\n"
    assert "line 2: the id is empty" in refusal(read, text, [Column("id")], trailing=True)


def test_a_header_in_another_language_is_told_by_its_looks():
    assert len(read("Foto,Tier\neins,hund\nzwei,hund\ndrei,katze\n", PAIR)[0]) == 3
    run = "Anfrage Q0 Dokument Rang Wert Lauf\n1 Q0 d 1 2.5 mine\n"
    assert read(run, [*PAIR, Column("score", required=False, numeric=True)], **TREC)[0] == [
        ("1", "d", 2.5)
    ]


def test_a_sentence_that_names_columns_is_only_a_comment():
    assert read("# label and id\na b 1\n", [*PAIR, Column("x", required=False)])[0] == [
        ("a", "b", "1")
    ]


def test_a_mark_that_only_other_rows_explain_is_pointed_out():
    assert "'.' between thousands ('1.250')" in read("a;0,5\nb;1.250\n", VALUE)[1][0]
    assert "read as the decimal mark ('1.250')" in read("a;500\nb;1.250\n", VALUE)[1][0]
    assert read("a;0.125\nb;1.250\n", VALUE)[1] == []
    assert "a decimal comma ('1,250')" in read("a\t5\nb\t1,250\n", VALUE)[1][0]


def test_a_bad_value_in_the_first_row_is_not_a_header():
    assert "line 1: the value is not a number" in refusal(read, "q1,high\nq2,1\nq3,2\n", VALUE)
    assert "line 1: the value is NaN" in refusal(read, "a,nan\nb,1\nc,2\n", VALUE)


def test_the_name_wins_over_an_alias():
    assert read("prediction,label,id\nx,y,a\n", PAIR)[0] == [("a", "y")]


def test_unknown_columns_are_kept_on_request():
    columns = [Column("id"), Column("label", required=False)]
    for header in ("id,0,1\n", "image,cat,dog\n"):
        assert read(header + "a,0.2,0.8\nb,1,0\n", columns, others=True)[0][0] == ("a", 0.2, 0.8)
    assert read("a;0,2;0,8\nb;1;0\n", columns, others=True) == ([("a", 0.2, 0.8), ("b", 1, 0)], [])


def test_the_width_chooses_the_layout_and_junk_may_follow_the_widest():
    columns = [*PAIR, Column("score", required=False, numeric=True)]
    junk = "1\tQ0\td1\t1\t  2.5\trun more, junk\n1 Q0 d2 2 1.5 run and more\n1\tQ0\td3\t3\t1\trun\n"
    assert read(junk, columns, **TREC)[0] == [("1", "d1", 2.5), ("1", "d2", 1.5), ("1", "d3", 1)]
    assert "found 7" in refusal(read, "1,Q0,d1,1,2,5,run\n", columns, **TREC)
    assert read("1\td1\n1\td2\n", columns, **TREC)[0] == [("1", "d1"), ("1", "d2")]
    assert "line 3: expected 2 fields" in refusal(read, "1 a\n1 b\n1 c d\n", columns, **TREC)


def test_quoted_cells_span_lines_and_rows_keep_their_own_line():
    text = 'id,label\na,"Well,\n\n# Answer\n""B"""\n# a comment\nb,C\n'
    table = read_table(Source("run", text.encode()), PAIR, Report())
    assert table.text("label") == ['Well,\n\n# Answer\n"B"', "C"]
    assert table.lines.tolist() == [2, 7]


def test_quotes_that_were_not_escaped_stay_in_the_cell():
    assert read('a\t"B" is right\nb\t5" nail\n', PAIR)[0] == [
        ("a", '"B" is right'),
        ("b", '5" nail'),
    ]


@given(st.lists(st.text('ab ,;\t"#\n', min_size=1).filter(str.strip), min_size=1, max_size=4))
def test_any_reply_that_a_csv_writer_wrote_is_read_back(replies):
    rows = [(f"q{at}", reply.strip()) for at, reply in enumerate(replies)]
    for separator in ",;\t":
        assert read(delimited([("id", "label"), *rows], separator), PAIR)[0] == rows


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1.234.567", "2.000"], [1234567, 2000]),
        (["1,234", "5"], [1.234, 5]),
        (["1 234,5", "−2"], [1234.5, -2]),
        (["1,5E-3", "+.5e1".replace(".", ",")], [0.0015, 5]),
    ],
)
def test_numbers_as_spreadsheets_show_them(cells, values):
    rows, _ = read(delimited([("id", "value"), *zip("ab", cells, strict=True)], ";"), VALUE)
    assert [value for _, value in rows] == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,value\na,"1,234"\nb,5\n', "line 2: a comma in the value could mark decimals or"),
        ("id;value\na;0,5\nb;0.5\n", "line 2: a comma in the value could mark decimals or"),
        ("id;value\na;1.234.567\nb;0.5\n", "line 2: a point in the value could mark"),
        ("id,value\n1,0,5\n2,1,5\n", "lines 2, 3: expected 2 fields, found 3"),
        ("a 0,5\nb 1,5\n", "the commas could be separators or decimal marks"),
        ("a,1\nid,value\nb,1\n", "line 1: a row of data comes before the header"),
        ("id,value,Value\na,1,2\n", "line 1: two columns have the same name"),
        ("id,low,high\na,1,2\n", "line 1: the header has no column for: value"),
        (
            "a,1\nb,inf\nc,-Infinity\nd,NaN\ne,1e999\n",
            "lines 2, 3, 4, 5: the value is NaN or infinite",
        ),
        ("a,1\nb,1_0\nc,0x1\nd,٣\ne,5%\n", "lines 2, 3, 4, 5: the value is not a number"),
        ("id,value\na,\nb,1\n", "line 2: the value is empty"),
        ("id,value\na,1\nb\nc,2\n", "line 3: expected 2 fields, found 1 ('b')"),
        ("id,value\na,1\nb", "line 3: expected 2 fields, found 1: the file seems cut off"),
        ('id,value\na,1\n"b,2\nc,3\n', "line 3: a quote is not closed"),
        ("a b c\nd e f\n", "lines 1, 2: expected 2 fields, found 3"),
        ("My run\na,1\nb,2\n", "Start a title or a comment with #"),
        ("id,value\n", "the table is empty"),
        ("#1,2\n#2,3\n", "Put an id that starts with # in quotes"),
        ('{"id": "a", "value": 1}\n', "this is JSON, not a table"),
    ],
)
def test_a_faulty_or_ambiguous_table_gets_a_message_that_names_the_cause(text, message):
    assert message in refusal(read, text, VALUE)


def test_a_comment_that_could_be_a_row_is_pointed_out():
    rows, warnings = read('id,value\n#1,2\n"#2",3\n', VALUE)
    assert rows == [("#2", 3)]
    assert "line 2: a line that starts with #" in warnings[0]


def test_all_problems_are_told_at_once_by_kind_and_without_content_in_public():
    text = "id,value,marker\n" + "a,marker,1\nb,nan,1\nmarker\n" * 7
    report = Report()
    read_table(Source("run", text.encode()), VALUE, report).numbers("value")
    assert [(error.count, error.lines[:2]) for error in report.errors] == [
        (7, (4, 7)),
        (7, (2, 5)),
        (7, (3, 6)),
    ]
    assert "marker" not in "".join(str(error.redacted()) for error in report.errors)


def test_whole_numbers_are_exact():
    cells = ["000053", "3.0", "1e2", "9007199254740993", "2.5", "1e30"]
    report = Report()
    table = read_table(Source("run", delimited(enumerate(cells)).encode()), VALUE, report)
    assert table.integers("value").tolist() == [53, 3, 100, 9007199254740993, 0, 0]
    assert "lines 5, 6: the value is not a whole number" in str(report.errors[0])


def test_codes_number_texts_as_they_appear():
    codes = read_table(Source("run", b"b\na\nb\nc\n"), [Column("id")], Report()).codes("id")
    assert (codes.codes.tolist(), list(codes.labels)) == ([0, 1, 0, 2], ["b", "a", "c"])


def test_a_line_may_be_as_long_as_the_limit_and_no_longer():
    reply = "x" * ((1 << 20) - 4)
    assert read(f'a,b\nb,"{reply}"\n', PAIR)[0][1] == ("b", reply)
    message = refusal(read, f'a,b\nb,"{reply}x"\n', PAIR)
    assert "line 2: a line or a reply is too long: the limit is 1 MiB" in message
    lines = 'id,label\na,"' + "reply\n" * 20 + '"\n'
    assert "the limit of 64 bytes" in refusal(read, lines, PAIR, Limits(line_bytes=64))


def test_the_sheet_with_the_columns_is_chosen_or_else_none():
    rows = [HEADER, *ROWS]
    assert read(workbook(Notes=[["Made on Monday"]], Run=[[None, *row] for row in rows])) == CLEAN
    assert "several sheets" in refusal(read, workbook(Old=rows, New=rows))
    assert "row 3: the score is empty" in refusal(read, workbook(Run=[*rows[:2], ["a", 1]]))


def test_a_workbook_names_the_extra_that_it_needs(monkeypatch):
    saved = workbook(Run=ROWS)
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert "Install sealboard[xlsx]" in refusal(read, saved)


def test_parquet_keeps_an_index_of_ids_and_reports_nulls():
    frame = pd.DataFrame({"value": [0.1, 2]}, pd.RangeIndex(1, 3, name="id"), dtype="float32")
    assert read(frame.to_parquet(), VALUE) == ([("1", 0.1), ("2", 2)], [])
    saved = parquet(["id", "value"], [["a", 1.0], ["b", None]])
    assert "row 2: the value is empty" in refusal(read, saved, VALUE)


@pytest.mark.parametrize("form", ["xlsx", "Parquet"])
def test_a_cut_off_workbook_or_parquet_file_is_named(form):
    assert "cut off or damaged" in refusal(read, TABLES[form](HEADER, ROWS)[:-30])


def test_parquet_whose_footer_gives_a_column_another_type_does_not_end_the_process():
    saved = parquet(["id", "value"], [["a", 1.0]])
    at = saved.index(b"\x15\x0c", saved.index(b"schema"))  # The first column's type: bytes.
    while at >= 0:
        changed = saved[: at + 1] + b"\0" + saved[at + 2 :]
        with contextlib.suppress(SealboardError):
            assert read(changed, VALUE)[0] == [("a", 1.0)]
        at = saved.find(b"\x15\x0c", at + 1)


def test_parquet_that_repeats_a_long_text_is_measured_before_it_is_expanded():
    saved = parquet(["id", "label"], [["a", "x" * 1000]] * 1000)
    assert "the limit is 64 KiB" in refusal(read, saved, PAIR, Limits(run_bytes=1 << 16))


def test_an_ordinary_table_does_not_import_pandas():
    program = """
import sys
from sealboard.errors import Report
from sealboard.reading import arrays, documents, files, ids, memory, tables
source = files.only(files.unpack("run", b"a 0.5\\n" * 50_000))
tables.read_table(source, [tables.Column("id"), tables.Column("x")], Report()).numbers("x")
sys.exit("pandas" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
