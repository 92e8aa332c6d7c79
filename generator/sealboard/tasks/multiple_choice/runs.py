"""Reading and validating a run, with the public list of questions alone."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from sealboard.errors import Report, fault
from sealboard.reading.ids import compare
from sealboard.reading.source import Source
from sealboard.tasks.multiple_choice.answers import (
    Answer,
    UnreadableError,
    check_numbering,
    choose,
    to_answer,
    values_of,
)
from sealboard.tasks.multiple_choice.fields import (
    BARE,
    QuestionRecords,
    prediction_field,
    read_question_records,
)
from sealboard.tasks.multiple_choice.labels import MISSING, NO_CHOICE, Reading
from sealboard.tasks.multiple_choice.questions import Question, Questions, best_options, options_in

_UNKNOWN = Question()
_SHORT = 4


class ReadAnswer(NamedTuple):
    """An answer, the options that it was read with, and what it chose."""

    answer: Answer
    options: tuple[str, ...]
    reading: Reading


@dataclass(frozen=True)
class Run:
    """A run's answers by id. `listed` is the number of questions that it was checked against."""

    file: str
    answers: dict[str, ReadAnswer]
    base: int
    listed: int

    def reading(self, key: str, options: tuple[str, ...] = ()) -> Reading:
        """Return the choice for a question, whose options may have been sealed until now."""
        given = self.answers.get(key)
        if given is None:
            return MISSING
        options = best_options(options, given.options)
        if options == given.options:
            return given.reading
        return choose(given.answer, options, self.base)


def read_run(
    source: Source, questions: Questions, report: Report, *, field: str, base: int, count: int
) -> Run:
    """Read a run. `count` is the number of options where nothing else tells it, or 0."""
    records = read_question_records(source, questions)
    answers = _answers(records, prediction_field(records, field, report), report)
    read = [
        (_read_short if _is_short(answer) else _read)(answer, options, base)
        for answer, options in zip(answers, _options(records, questions, count), strict=True)
    ]
    first = records.first_rows([given.reading.choice for given in read], report)
    if questions and first.keys() != questions.keys():
        _check_ids(records, questions, report)
    rows = [row for key, row in first.items() if key in questions or not questions]
    _check_losses(records, read, rows, report)
    numbers = [(read[row].reading.number, len(read[row].options)) for row in rows]
    check_numbering(numbers, base, report, file=records.file)
    _count_blanks(records, read, rows, report)
    return Run(records.file, {key: read[row] for key, row in first.items()}, base, len(questions))


def _options(records: QuestionRecords, questions: Questions, count: int) -> list[tuple[str, ...]]:
    """Return each record's options: its question's, or its own, or `count` with no text."""
    known = [questions.get(key, _UNKNOWN).options for key in records.ids]
    if records.fields != [BARE]:
        known = list(map(best_options, known, map(options_in, records.rows)))
    blank = ("",) * count
    return [options or blank for options in known]


def _is_short(answer: Answer) -> bool:
    return isinstance(answer, int) or (isinstance(answer, str) and len(answer) <= _SHORT)


def _read(answer: Answer, options: tuple[str, ...], base: int) -> ReadAnswer:
    return ReadAnswer(answer, options, choose(answer, options, base))


# The runs of a board give the same few letters and indexes over and over.
_read_short = lru_cache(maxsize=1 << 15)(_read)


def _answers(records: QuestionRecords, field: str, report: Report) -> list[Answer]:
    answers: list[Answer] = []
    for row, value in enumerate(values_of(records, field)):
        try:
            answers.append(to_answer(value))
        except UnreadableError as error:
            remedy = "Give an index, a letter, a reply, a finite loss for each option, or null."
            report.error(str(error), remedy, **records.place([row]))
            answers.append(None)
    return answers


def _check_ids(records: QuestionRecords, questions: Questions, report: Report) -> None:
    if not records.has_ids:
        raise fault(
            "the run has no ids, and the questions are not just as many and numbered from 0",
            "Give each answer with its question's id.",
            file=records.file,
        )
    compare(records.ids, questions, report, item="question", **records.places)


def _check_losses(
    records: QuestionRecords, read: Sequence[ReadAnswer], rows: Iterable[int], report: Report
) -> None:
    losses = {row: answer for row in rows if isinstance(answer := read[row].answer, tuple)}
    if uneven := [row for row in losses if read[row].reading.choice is None]:
        report.error(
            "the number of losses is not the number of options",
            "Give one loss for each option, in the options' order.",
            **records.place(uneven),
        )
    negative = all(max(values) <= 0 > min(values) for values in losses.values())
    shares = all(
        min(values) >= 0 and math.isclose(sum(values), 1, abs_tol=1e-3)
        for values in losses.values()
    )
    if losses and (negative or shares):
        report.warn(
            f"the losses look like {'log-likelihoods' if negative else 'probabilities'}, "
            "yet the lowest is taken as the choice",
            "If the highest should win, negate them.",
            file=records.file,
        )


def _count_blanks(
    records: QuestionRecords, read: Sequence[ReadAnswer], rows: Sequence[int], report: Report
) -> None:
    if empty := [row for row in rows if read[row].answer is None]:
        report.warn(
            f"{len(empty):,} of {len(rows):,} answers missing: null or empty",
            "They count as wrong.",
            **records.place(empty),
        )
    if unread := [row for row in rows if read[row].reading.rule == NO_CHOICE.rule]:
        blind = any(
            isinstance(read[row].answer, str) and not any(read[row].options) for row in unread
        )
        report.warn(
            f"no choice in {len(unread):,} of {len(rows):,} answers",
            "They count as wrong"
            + (
                ", unless they quote an option whose text the list of questions lacks."
                if blind
                else "."
            ),
            **records.place(unread),
        )
