"""The ranking task."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import Problem, Report, SealboardError, fault, suggestion
from sealboard.metrics.base import Metric
from sealboard.metrics.ranking import FAMILIES, Graded, find_metric, ideal_ranking, query_values
from sealboard.reading.files import only
from sealboard.reading.ids import compare
from sealboard.reading.source import Source
from sealboard.tasks.base import Files, Items, Option, Outcome, Role, Task
from sealboard.tasks.dividing import quantiles, stratified
from sealboard.tasks.ranking.judgments import Judgments, read_judgments, write_judgments
from sealboard.tasks.ranking.queries import read_queries
from sealboard.tasks.ranking.runs import Run, read_run
from sealboard.tasks.tabular.items import IdIndex, ItemList, write_ids
from sealboard.tasks.tabular.sheets import write_sheet

_DEFAULTS = ("ndcg@10", "map", "mrr", "p@10", "recall@100")
_NOTHING_JUDGED = Problem(
    "none of the run's documents is in the reference",
    "Check that the documents' ids are written as the benchmark writes them.",
)


@dataclass(frozen=True)
class Reference:
    """A split's judgments. `item` has the place among `items` of each row's query."""

    items: Items
    judgments: Judgments
    item: NDArray[np.int64]
    ideal: Graded


class Ranking(Task[ItemList | None, Reference, Run]):
    """Ranked documents for each query, against graded judgments."""

    name = "ranking"
    title = "Ranking"
    item = "query"
    roles = (
        Role("reference", "Qrels: query, 0, document, grade on each line.", holds_answers=True),
        Role(
            "queries",
            "The queries' ids, with optional columns category (for breakdowns) and group "
            "(queries that are resampled together).",
            required=False,
        ),
    )
    options = (
        Option("relevance-level", 1, "The least grade that is relevant.", bounds=(1, 1_000_000)),
        Option(
            "strict", False, "Compare scores in full, not rounded to 32 bits as trec_eval 9 does."
        ),
        Option(
            "own-id",
            "",
            "What becomes of a document with its query's id: BEIR drops it, and trec_eval keeps "
            "it. By default it is kept, with a warning.",
            choices=("", "keep", "drop"),
        ),
    )
    metrics = tuple(filter(None, map(find_metric, _DEFAULTS)))
    more_metrics = f"any of {', '.join(FAMILIES)} at any depth, as in mrr@10; all but p without one"
    run_format = """\
A TREC run: query, `Q0`, document, rank, score and a name on each line. Documents are ranked by
falling score, and equal ones by falling id. The rank is ignored. A query that you leave out
scores 0.

```text
q1 Q0 d7 1 12.5 mine
q1 Q0 d3 2 11.0 mine
```

MS MARCO's three columns (query, document, rank) work too, and so does JSON:
`{"q1": {"d7": 12.5, "d3": 11.0}}` or `{"q1": ["d7", "d3"]}`.
"""

    def metric(self, name: str) -> Metric:
        if metric := find_metric(name):
            return metric
        known = dict.fromkeys([*_DEFAULTS, *filter(find_metric, FAMILIES)])
        raise fault(f"ranking has no metric '{name}'", suggestion(name, known))

    def read_public(self, files: Files) -> ItemList | None:
        return read_queries(files["queries"]) if "queries" in files else None

    def read_run(self, files: Sequence[Source], public: ItemList | None, report: Report) -> Run:
        source = only(files)
        run = read_run(
            source, report, exact=self.settings["strict"], own_id=self.settings["own-id"]
        )
        if public:
            compare(run.pairs.queries, public.rows, report, file=source.name, item=self.item)
        return run

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Reference:
        judgments, listed = read_judgments(files["reference"]), self.read_public(files)
        pairs, rows = judgments.pairs, judgments.rows
        index = IdIndex.of(pairs.queries).in_order
        ids = index.texts
        if listed and (unlisted := [query for query in ids if query not in listed.rows]):
            raise fault(
                "a query is not in the list of queries",
                "Add it to the queries file, or leave that file out.",
                file=files["reference"].name,
                examples=unlisted,
            )
        place = {query: at for at, query in enumerate(ids)}
        item = np.array([place[query] for query in pairs.queries], np.int64)[pairs.query]
        level = self.settings["relevance-level"]
        ideal = ideal_ranking(len(ids), item[rows], judgments.grades[rows], level)
        return Reference(listed.select(index) if listed else Items(ids), judgments, item, ideal)

    def review_reference(self, files: Files, report: Report) -> list[str]:
        report.warnings += read_judgments(files["reference"]).warnings
        return []

    def items(self, reference: Reference) -> Items:
        return reference.items

    def score(self, run: Run, reference: Reference, metrics: Sequence[Metric]) -> Outcome:
        judgments, ideal = reference.judgments, reference.ideal
        rows, judged = run.pairs.shared(judgments.pairs, judgments.rows)
        query, rank, grade = reference.item[judged], run.ranks(rows), judgments.grades[judged]
        order = np.argsort(query << 32 | rank)
        found = Graded(ideal.queries, query[order], rank[order], grade[order], ideal.level)
        values = {metric.name: query_values(metric, found, ideal) for metric in metrics}
        return Outcome(values, notes=() if len(rows) else [_NOTHING_JUDGED])

    def derive_public(self, given: Files, splits: Sequence[Files]) -> dict[str, Source]:
        if "queries" in given or not splits:
            return {}
        indexes = []
        for files in splits:
            listed = self.read_public(files)
            if listed:
                indexes.append(listed.rows)
            else:
                indexes.append(IdIndex.of(read_judgments(files["reference"]).pairs.queries))
        return {"queries": write_ids("queries.csv", indexes)}

    def check_public(self, files: Files, report: Report) -> None:
        if "queries" in files and _holds_judgments(files["queries"]):
            what = "the list of queries seems to hold judgments"
            report.error(what, "Give only the queries.", file=files["queries"].name)

    def sample_run(self, public: ItemList | None) -> list[Source]:
        queries = public.rows if public else ["q1"]
        rows = ([query, f"d{n}", str(3 - n)] for query in queries for n in (1, 2))
        return [write_sheet("sample.csv", ["query_id", "document_id", "score"], rows)]

    def divide(self, files: Files, share: float, rng: np.random.Generator) -> tuple[Files, Files]:
        reference = self.read_reference(files, ())
        items, ideal = reference.items, reference.ideal
        first = stratified(quantiles(ideal.total(ideal.relevant)), share, rng, items.groups)
        chosen = {query for query, is_first in zip(items.ids, first, strict=True) if is_first}
        return self.select(files, chosen), self.select(files, set(items.ids) - chosen)

    def select(self, files: Files, ids: Set[str]) -> Files:
        name = f"{PurePosixPath(files['reference'].name).stem}.txt"
        triples = self.read_reference(files, ()).judgments.triples()
        return {**files, "reference": write_judgments(name, (t for t in triples if t[0] in ids))}


def _holds_judgments(source: Source) -> bool:
    try:
        judgments = read_judgments(source)
    except SealboardError:
        return False
    return len(judgments.rows) > len(judgments.pairs.queries) or judgments.grades.max() < 5
