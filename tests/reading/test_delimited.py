"""Reading in blocks must agree with reading at once, and with Python's csv module."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sealboard.errors import Report, SealboardError
from sealboard.reading import delimited
from sealboard.reading.source import Source
from sealboard.reading.tables import Column, read_table

COLUMNS = [Column("query"), Column("document"), Column("score", numeric=True)]
ODD_CELLS = [
    "nan",
    "0x10",
    "1,5",
    "+3",
    "1e2",
    "1_0",
    "3.0",
    "",
    "é",
    "e\u0301",
    "a b",
    "#x",
    "d#1",
]
ODD_CELLS += [
    '"q"',
    '"two\nlines"',
    '"open',
    '""',
    '" q"',
    '"a,b c"',
    '"#q"',
    'a"b"',
    '"a""b"',
    "\xa0x",
    " x",
    "x\x0c",
    "x\ry",
    "\ufeffq",
    "9" * 30,
]
ODD_LINES = ["", " ", "# a note", "junk", "{header}", "{row}|more", " {row} ", "{row}\r"]


def outcome(data, *, in_blocks, trailing=False):
    """Return all that can be seen of a table."""
    report = Report()
    with pytest.MonkeyPatch.context() as patch:
        if in_blocks:
            patch.setattr(delimited, "BLOCK", 40)
        try:
            table = read_table(Source("run", data), COLUMNS, report, trailing=trailing)
        except SealboardError as error:
            return error.problems
    codes = table.codes("document")
    return [
        table.lines.tolist(),
        [table.text(column.name) for column in COLUMNS],
        table.strings("query").to_pylist(),
        table.numbers("score").tobytes(),
        table.integers("score").tolist(),
        codes.codes.tolist(),
        list(codes.labels),
        report.errors,
        report.warnings,
    ]


@st.composite
def messy_tables(draw):
    rows = [[f"q{at // 4}", f"d{at % 7}", str(at)] for at in range(30)]
    for _ in range(draw(st.integers(0, 3))):
        rows[draw(st.integers(0, 29))][draw(st.integers(0, 2))] = draw(st.sampled_from(ODD_CELLS))
    header = "query|document|score"
    lines = [header] * draw(st.booleans()) + ["|".join(row) for row in rows]
    for _ in range(draw(st.integers(0, 2))):
        odd = draw(st.sampled_from(ODD_LINES)).format(header=header, row="q|d|1")
        lines.insert(draw(st.integers(0, 30)), odd)
    separator = draw(st.sampled_from([" ", "\t", ",", ";", ", ", "   ", "\t  ", " \t"]))
    end = draw(st.sampled_from(["\n", "\r\n", " \n"]))
    text = end.join(lines).replace("|", separator) + end * draw(st.integers(0, 2))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "cp1252"])), "replace")


@settings(max_examples=150)
@given(messy_tables(), st.booleans())
@pytest.mark.slow
def test_blocks_give_the_same_results_and_messages(data, trailing):
    by_block = outcome(data, in_blocks=True, trailing=trailing)
    assert by_block == outcome(data, in_blocks=False, trailing=trailing)


@settings(max_examples=100)
@given(
    st.lists(st.text('aé ,;\t"#\n', min_size=1).filter(str.strip), min_size=1, max_size=20),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_cells_and_lines_are_those_of_the_csv_module(texts, separator, quoting):
    file, lines = io.StringIO(), []
    writer = csv.writer(file, delimiter=separator, quoting=quoting)
    writer.writerow(["query", "document", "score"])
    for text in texts:
        lines.append(file.getvalue().count("\n") + 1)
        writer.writerow(["q", text, 1])
    found_lines, (_, documents, _), *_ = outcome(file.getvalue().encode(), in_blocks=True)
    assert (found_lines, documents) == (lines, [text.strip() for text in texts])
