"""The forms of runs and judgments, each read into a table of query, document and a number."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sealboard.errors import Report, fault
from sealboard.reading.columns import Cells
from sealboard.reading.documents import read_json
from sealboard.reading.kinds import kind_of
from sealboard.reading.schema import Schema
from sealboard.reading.source import Source
from sealboard.reading.tables import Column, Table, read_table
from sealboard.tasks.tabular.records import as_cell

QUERY, DOCUMENT, SCORE, RANK, GRADE = "query id", "document id", "score", "rank", "grade"

QUERY_NAMES = ("qid", "q_id", "topic_id", "topic", "query")
_DOCUMENT_NAMES = ("docno", "doc_id", "pid", "corpus_id", "did", "document", "doc", "passage")

_IDS = (Column(QUERY, (*QUERY_NAMES, "question")), Column(DOCUMENT, (*_DOCUMENT_NAMES, "item")))
_GRADE_NAMES = ("relevance", "rel", "label", "judgment", "judgement", "score")


@dataclass(frozen=True)
class Form:
    """A run's columns or the judgments'. `listed` is the number that a bare list stands for."""

    columns: Sequence[Column]
    layouts: Sequence[Sequence[str]]
    given: str
    listed: str


RUN = Form(
    (
        *_IDS,
        Column(SCORE, ("similarity", "sim", "prediction"), required=False, numeric=True),
        Column(RANK, ("position",), required=False, numeric=True),
    ),
    [
        (QUERY, "", DOCUMENT, "", SCORE, ""),
        (QUERY, "", DOCUMENT, "", SCORE),
        (QUERY, DOCUMENT, RANK),
    ],
    given=SCORE,
    listed=RANK,
)
JUDGMENTS = Form(
    (*_IDS, Column(GRADE, _GRADE_NAMES, required=False, numeric=True)),
    [(QUERY, "", DOCUMENT, GRADE), (QUERY, DOCUMENT, GRADE)],
    given=GRADE,
    listed=GRADE,
)

_Row = tuple[str, str, str, str]
"""Query, document, the kind of number, and that number."""


def read_rows(source: Source, form: Form, report: Report) -> Table:
    """Read text, a spreadsheet or JSON."""
    if kind_of(source) != "json":
        return read_table(source, form.columns, report, layouts=form.layouts, trailing=form is RUN)
    document = read_json(source)
    entries = document.data if isinstance(document.data, list) else [document.data]
    schema = Schema(form.columns, form.layouts, trailing=False, others=False)
    walk = _Walk(source.name, form, schema, report)
    rows = [row for entry in entries for row in walk.entry(entry)]
    if not rows:
        raise fault("the JSON is empty: it has no documents", _JSON_FORMS, file=source.name)
    queries, documents, kinds, numbers = map(list, zip(*rows, strict=True))
    if len(set(kinds)) > 1:
        raise fault("some documents have a score, and others none", _JSON_FORMS, file=source.name)
    cells = {
        QUERY: Cells(queries),
        DOCUMENT: Cells(documents),
        kinds[0]: Cells(numbers),
    }
    lines = np.arange(1, len(rows) + 1, dtype=np.int32)
    table = Table(source.name, lines, cells, report, list(cells), separator=",", unit="document")
    for column in (QUERY, DOCUMENT):
        table.refuse_empty(column, "Give it as text or a number.")
    return table


_JSON_FORMS = (
    'Write {"query": {"document": 1}}, or {"query": ["document", ...]} with the best first.'
)


@dataclass(frozen=True)
class _Walk:
    """Finds the rows in JSON."""

    name: str
    form: Form
    schema: Schema
    report: Report

    def entry(self, entry: Any) -> Iterator[_Row]:
        """Yield the rows of an object keyed by query, or of a record that names its query."""
        if not isinstance(entry, dict):
            raise fault("the JSON does not list documents by query", _JSON_FORMS, file=self.name)
        fields = self._fields(entry)
        nested = [value for value in entry.values() if isinstance(value, dict | list)]
        if QUERY not in fields:
            for query, documents in entry.items():
                yield from self._documents(query.strip(), documents)
        elif DOCUMENT in fields:
            yield self._record(as_cell(fields[QUERY]), fields, None)
        else:
            yield from self._documents(as_cell(fields[QUERY]), nested[0] if len(nested) == 1 else 0)

    def _documents(self, query: str, documents: Any) -> Iterator[_Row]:
        if documents in ({}, []) and self.form is JUDGMENTS:
            what, remedy = (
                "a query has no judgments, and is left out",
                "To count it, judge a document.",
            )
            self.report.warn(what, remedy, file=self.name, examples=[query])
        if isinstance(documents, dict):
            for document, value in documents.items():
                yield query, document.strip(), self.form.given, as_cell(value)
            return
        if not isinstance(documents, list):
            what = "a query has neither an object nor a list of documents"
            raise fault(what, _JSON_FORMS, file=self.name, examples=[query])
        for rank, document in enumerate(documents, 1):
            if isinstance(document, dict):
                fields = {DOCUMENT: document.get("id")} | self._fields(document)
            elif isinstance(document, list) and len(document) == 2:
                fields = {DOCUMENT: document[0], self.form.given: document[1]}
            else:
                fields = {DOCUMENT: document}
            yield self._record(query, fields, rank)

    def _record(self, query: str, fields: Mapping[str, Any], rank: int | None) -> _Row:
        kind = self.form.given if self.form.given in fields else self.form.listed
        value = fields.get(kind, 1 if kind == GRADE and rank else rank)
        return query, as_cell(fields[DOCUMENT]), kind, as_cell(value)

    def _fields(self, record: Mapping[str, Any]) -> dict[str, Any]:
        names = [name for name, value in record.items() if not isinstance(value, dict | list)]
        return {column: record[names[at]] for column, at in self.schema.match(names).items()}
