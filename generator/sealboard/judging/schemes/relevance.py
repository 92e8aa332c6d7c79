"""Ranking: judges grade each query's documents, pooled to a depth as TREC does."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from sealboard.board.benchmark import Benchmark
from sealboard.board.judging import JudgingSettings
from sealboard.judging.consensus import DONT_KNOW, Ballot
from sealboard.judging.items import Answer, ItemKey, Question, Queue
from sealboard.judging.schemes.base import Queues, Scheme, Shown
from sealboard.judging.status import PoolItem
from sealboard.tasks.base import Files
from sealboard.tasks.ranking.judgments import write_judgments
from sealboard.tasks.ranking.runs import Run


class GradeAnswer(Answer):
    """One of the grades that were offered, or *don't know*."""

    grade: str

    def ballot(self) -> Ballot:
        return Ballot({"grade": self.grade})

    def fits(self, asked: tuple[str, ...]) -> bool:
        return self.grade in (*asked, DONT_KNOW)


GRADE = Queue("grade", "Documents", GradeAnswer)

_LONGEST_IDS = 1000
"""The most characters in a pooled query's and document's ids. More would only bloat the packets."""


class Relevance(Scheme):
    """An item is a query and a document. It is worth more the higher that more runs rank it."""

    queues = (GRADE,)
    medium = "text"
    method = (
        "The first documents of every run are pooled for each query, and graded by judges of "
        "different teams. Runs are scored against the settled grades, and a document that has "
        "none counts as not relevant."
    )

    def __init__(self, benchmark: Benchmark, settings: JudgingSettings) -> None:
        super().__init__(benchmark, settings)
        self._worth: dict[ItemKey, float] = defaultdict(float)
        # A list that was derived from the references has only the queries judged so far.
        self._listed = None if "queries" in benchmark.ledger.derived else benchmark.public

    def media(self) -> Sequence[str]:
        return "queries", "documents"

    def add(self, run: Run, weight: float) -> None:
        for query, documents in run.top(self.settings.depth).items():
            if self._listed is None or query in self._listed.rows:
                for rank, document in enumerate(documents, 1):
                    if len(query) + len(document) <= _LONGEST_IDS:
                        self._worth[query, document] += weight / rank

    def questions(self, queue: Queue, earlier: Queues) -> Iterable[Question]:
        grades = tuple(map(str, range(len(self.settings.grades))))
        return (Question(key, grades, worth) for key, worth in self._worth.items())

    def show(self, item: PoolItem) -> Shown:
        return {"query": item.key[0], "document": item.key[1]}

    def context(self, items: Sequence[PoolItem]) -> Shown:
        return {"grades": {str(grade): title for grade, title in enumerate(self.settings.grades)}}

    def references(self, queues: Queues, groups: Collection[str]) -> Files | None:
        triples = sorted(
            (item.key[0], item.key[1], int(item.verdict["grade"]))
            for item in queues[GRADE.name]
            if item.verdict and item.key[0] in groups
        )
        return {"reference": write_judgments("qrels.txt", triples)} if triples else None
