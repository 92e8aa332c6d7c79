"""The reference: a grade for each judged document of each query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import Problem, Report, fault
from sealboard.reading.source import Source, once_per_file
from sealboard.tasks.ranking.formats import DOCUMENT, GRADE, JUDGMENTS, read_rows
from sealboard.tasks.ranking.pairs import Pairs, Rows
from sealboard.tasks.tabular.sheets import write_sheet


@dataclass(frozen=True)
class Judgments:
    """A file's pairs and their grades. `rows` has each pair once."""

    pairs: Pairs
    grades: NDArray[np.int64]
    rows: Rows
    warnings: Sequence[Problem]

    def triples(self) -> list[tuple[str, str, int]]:
        """Return the query, the document and the grade of each judgment."""
        queries = [self.pairs.queries[code] for code in self.pairs.query[self.rows]]
        documents = self.pairs.take(self.rows).to_pylist()
        return list(zip(queries, documents, self.grades[self.rows].tolist(), strict=True))


@once_per_file
def read_judgments(source: Source) -> Judgments:
    """Read TREC's qrels, three columns or JSON. A pair may be repeated with the same grade."""
    report = Report()
    table = read_rows(source, JUDGMENTS, report)
    if GRADE not in table:
        what, remedy = "the header has no column for: grade", "Name one column grade or relevance."
        raise fault(what, remedy, file=table.name, examples=table.header or ())
    pairs, grades = Pairs.of(table), table.integers(GRADE)
    again, first = pairs.repeats()
    clash = grades[again] != grades[first]
    what, remedy = "a document has two different grades for one query", "Keep one of them."
    table.error(what, remedy, np.union1d(first[clash], again[clash]), DOCUMENT)
    report.check()
    return Judgments(pairs, grades, np.delete(np.arange(len(table)), again), report.warnings)


def write_judgments(name: str, triples: Iterable[tuple[str, str, int]]) -> Source:
    """Return TREC's qrels, or CSV if some id could not be read back from those."""
    rows = [(query, document, str(grade)) for query, document, grade in triples]
    if all(_is_plain(query) and _is_plain(document) for query, document, _ in rows):
        text = "".join(f"{query} 0 {document} {grade}\n" for query, document, grade in rows)
        return Source(name, text.encode())
    return write_sheet(name, ["query_id", "document_id", GRADE], rows)


def _is_plain(text: str) -> bool:
    return text[:1].isalnum() and text.isprintable() and set(text).isdisjoint(' ",;|')
