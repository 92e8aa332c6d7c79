"""Delimited text is read as Python's csv module wrote it, each row with its own line."""

import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from sealboard.errors import Report
from sealboard.reading.source import Source
from sealboard.reading.tables import Column, read_table
from tests.reading.saving import refusal

COLUMNS = [Column("query"), Column("document"), Column("score", numeric=True)]
IDLE_LINES = ["", " ", '# a "note', "{0}{0}", "query{0}document{0}score"]


def read(text):
    table = read_table(Source("run", text.encode()), COLUMNS, report := Report())
    return table, report


@settings(max_examples=100)
@given(
    st.lists(
        st.tuples(
            st.text('aé ,;\t"#\n', min_size=1).filter(str.strip),
            st.sampled_from([None, "ragged", *IDLE_LINES]),
        ),
        min_size=1,
        max_size=20,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_cells_and_lines_are_those_of_the_csv_module(rows, separator, quoting):
    file, lines, ragged = io.StringIO(), [], []
    writer = csv.writer(file, delimiter=separator, quoting=quoting)
    writer.writerows([["query", "document", "score"], *[["q", "d", 1]] * 30])
    for text, after in rows:
        lines.append(file.getvalue().count("\n") + 1)
        writer.writerow(["q", text, 1])
        if after == "ragged":
            ragged.append(file.getvalue().count("\n") + 1)
        if after is not None:
            file.write(after.format(separator) + "\r\n")
    table, report = read(file.getvalue())
    assert table.lines.tolist()[30:] == lines
    assert table.text("document")[30:] == [text.strip() for text, _ in rows]
    assert [(error.count, error.lines[0]) for error in report.errors] == [
        (len(ragged), line) for line in ragged[:1]
    ]


def test_rows_keep_their_lines_across_arrow_s_blocks():
    rows = [f'q,"{"d" * 1000}\n{at}",1\n' for at in range(5000)]
    table, report = read("".join([*rows, "q,d\n", "q,last,1\n"]))
    assert (len(table), table.lines[-1], report.errors[0].lines) == (5001, 10_002, (10_001,))


def test_a_small_file_with_a_wide_header_cannot_fill_the_memory():
    header = ",".join(["query", "document", "score", *(f"c{at}" for at in range(1000))])
    assert "no rows of data" in refusal(read, header + "\n" * 100_000)
    assert len(read(header + "\n" * 100_000 + "q,d,1" + "," * 1000)[0]) == 1
    assert "50,000 columns" in refusal(read, header + "," * 50_000 + "last\n")


def test_two_spaces_do_not_stand_in_for_a_missing_field():
    _, report = read("q d 1\n" * 5 + "q  1\n")
    assert "line 6: expected 3 fields, found 2" in str(report.errors[0])


def test_a_file_cut_off_within_doubled_quotes_is_refused():
    assert "line 2: a quote is not closed" in refusal(read, 'q,d,1\nq,"say ""no')
