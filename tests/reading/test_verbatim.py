"""Cells exactly as they were written."""

import csv
import io

import pytest

from sealboard.errors import Report
from sealboard.reading.source import Source
from sealboard.reading.tables import Column, read_table
from tests.reading.saving import parquet, workbook

COLUMNS = [Column("id"), Column("text", verbatim=True, blank=True)]
TEXTS = ["  indented ", "e\u0301", "3.0", 'say "hi", twice', "two\n\n# lines\n", " ", "tab\there"]


def read(data):
    table = read_table(Source("run", data), COLUMNS, report := Report())
    report.check()
    return table


def rows(texts):
    return [[f"a{at}", text] for at, text in enumerate(texts)]


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_only_the_quoting_is_undone(separator, end, quoting):
    texts, file = [*TEXTS[: -1 if separator == " " else None], "a\r\nb"], io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([["id", "text"], *rows(texts)])
    table = read(file.getvalue().encode())
    assert table.verbatim("text") == texts
    assert table.text("text")[:2] == ["indented", "é"]


@pytest.mark.parametrize("save", [parquet, lambda head, rows: workbook(run=[head, *rows])])
def test_parquet_and_workbooks_keep_their_text(save):
    assert read(save(["id", "text"], rows(TEXTS))).verbatim("text") == TEXTS


def test_quotes_that_the_writer_did_not_escape_stay():
    assert read(b'id\ttext\na\t"No" she said \n').verbatim("text") == ['"No" she said ']


def test_a_cell_may_be_longer_than_the_limit_of_a_line():
    text = "word, " * 200_000
    assert read(f'id,text\na,"{text}"\n'.encode()).verbatim("text") == [text]
