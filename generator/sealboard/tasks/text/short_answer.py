"""Answering questions in a few words, by SQuAD's rules."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sealboard.errors import Report, fault
from sealboard.metrics.base import Metric
from sealboard.metrics.text import ANSWER_F1, EXACT_MATCH, answer_words, word_f1
from sealboard.reading.files import only
from sealboard.reading.ids import compare, first_rows
from sealboard.reading.kinds import kind_of
from sealboard.reading.source import Source
from sealboard.reading.text import composed
from sealboard.tasks.base import Files, Outcome, Role
from sealboard.tasks.records import ID_NAMES, Records, read_records
from sealboard.tasks.tabular.records import as_written
from sealboard.tasks.tabular.sheets import PREDICTIONS, TRUTHS, find_name
from sealboard.tasks.text.base import (
    ITEMS,
    Answer,
    Listing,
    Reference,
    TextTask,
    ids_tell,
    read_keyed,
)

_ANSWERS = ("answer", "answers", "text")
_WRONG_SHAPE = (
    "a question's id or answers are missing, or are not text",
    'Follow SQuAD, or write {"id": ["answer", "another"]}.',
)

Words = list[list[list[str]]]
"""For each question, the words of each of its answers."""


class ShortAnswer(TextTask[Words, str]):
    """A few words for each question, scored against its accepted answers as SQuAD does."""

    name = "short-answer"
    title = "Short answer"
    item = "question"
    roles = (
        Role(
            "reference",
            "SQuAD's JSON, or JSON or a table with each question's id and answers.",
            holds_answers=True,
        ),
        ITEMS,
    )
    metrics = (ANSWER_F1, EXACT_MATCH)
    run_format = """\
JSON with your answer to each question, by its id. An empty answer says that there is none.

```json
{"q1": "in the harbour", "q2": ""}
```

A table with the header `id,prediction` works too. A question that you leave out scores 0. Case,
punctuation and the words a, an and the are ignored.
"""

    def read_answers(self, source: Source, listing: Listing) -> Mapping[str, Answer]:
        report = Report()
        if kind_of(source) != "json":
            texts = read_keyed(source, (*_ANSWERS, *TRUTHS), report)
            report.check()
            return {key: Answer([text]) for key, text in texts.items()}
        records = read_records(source, literal=True, verbatim=True)
        nested = any(isinstance(v, dict) and "paragraphs" in v for v in records.values)
        try:
            questions = list(_squad(records.values) if nested else _flat(records))
            ids = [composed(_text(key)) for key, _, _ in questions]
            answers = [Answer(_texts(given), group) for _, given, group in questions]
        except (AttributeError, KeyError, TypeError, RecursionError):
            raise fault(*_WRONG_SHAPE, file=source.name) from None
        if not all(ids):
            raise fault(*_WRONG_SHAPE, file=source.name)
        rows = first_rows(ids, answers, report, file=source.name)
        report.check()
        return {key: answers[row] for key, row in rows.items()}

    def prepare(self, texts: Sequence[Sequence[str]]) -> Words:
        return [list(filter(None, map(answer_words, answers))) or [[]] for answers in texts]

    def remedy_for_unspaced_text(self) -> str:
        return "If the benchmark's scorer splits them, as MLQA's does, use it as the task program."

    def review_secrecy(self, files: Files, report: Report) -> None:
        answers = self.answers(files)
        if ids_tell({key: any(map(answer_words, own.texts)) for key, own in answers.items()}):
            what = "the ids are public, and they tell which questions have no answer"
            remedy = "Before you push, give the questions random ids, and add the benchmark anew."
            report.warn(what, remedy, file=files["reference"].name)

    def read_run(self, files: Sequence[Source], public: Listing, report: Report) -> dict[str, str]:
        source = only(files)
        run = read_keyed(source, (*PREDICTIONS, "prediction_text", *_ANSWERS), report)
        self.note_look_alikes(run.values(), source.name, report)
        if public.ids:
            compare(run, public.ids, report, file=source.name, item=self.item)
        return run

    def score(
        self, run: Mapping[str, str], reference: Reference[Words], metrics: Sequence[Metric]
    ) -> Outcome:
        ids = reference.items.ids
        f1, exact = np.zeros(len(ids)), np.zeros(len(ids))
        for row, (key, answers) in enumerate(zip(ids, reference.prepared, strict=True)):
            if key in run:
                words = answer_words(run[key])
                f1[row] = max(word_f1(answer, words) for answer in answers)
                exact[row] = words in answers
        details: dict[str, Sequence[Any]] = {
            "has-answer": [answers != [[]] for answers in reference.prepared],
            "prediction": [run.get(key) for key in ids],
        }
        return Outcome({ANSWER_F1.name: f1, EXACT_MATCH.name: exact}, details)

    def sample_run(self, public: Listing) -> list[Source]:
        answers = dict.fromkeys(public.ids or ["q1", "q2"], "your answer")
        return [Source("sample.json", json.dumps(answers, indent=1).encode())]


def _squad(articles: Sequence[Any]) -> Iterator[tuple[Any, Any, str]]:
    """Yield each question's id, answers and article, or paragraph if there is only one article."""
    for number, article in enumerate(articles):
        for place, paragraph in enumerate(article["paragraphs"]):
            group = f"article {number + 1}" if len(articles) > 1 else f"paragraph {place + 1}"
            yield from ((q["id"], q["answers"], group) for q in paragraph["qas"])


def _flat(records: Records) -> Iterator[tuple[Any, Any, str]]:
    """Yield the same for answers by id, or for records such as Hugging Face's, with a `title`."""
    titles = {str(v.get("title")) for v in records.values if isinstance(v, dict)}
    for row, value in enumerate(records.values):
        fields = value if isinstance(value, dict) else {"answer": value}
        key = records.ids[row] if records.ids else fields[find_name(fields, ID_NAMES)]
        group = as_written(fields.get("title")) if len(titles) > 1 else ""
        yield key, fields[find_name(fields, (*_ANSWERS, *TRUTHS))], group


def _texts(answers: Any) -> list[str]:
    """Return the answers in a text, a list, SQuAD's records or Hugging Face's columns."""
    if isinstance(answers, dict):
        return _texts(answers["text"])
    if isinstance(answers, list):
        return [text for answer in answers for text in _texts(answer)]
    return [_text(answers)]


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise TypeError
    return as_written(value)
