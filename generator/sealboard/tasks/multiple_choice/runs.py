"""Reading and validating a run, with the public list of questions alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from sealboard.errors import Report
from sealboard.reading.ids import check_count, compare
from sealboard.reading.source import Source
from sealboard.tasks.multiple_choice.answers import (
    Answer,
    UnreadableError,
    as_losses,
    check_numbering,
    choose,
    to_answer,
    values_of,
)
from sealboard.tasks.multiple_choice.fields import (
    QuestionRecords,
    prediction_field,
    read_question_records,
)
from sealboard.tasks.multiple_choice.logs import write_lines
from sealboard.tasks.multiple_choice.questions import Question, Questions, best_options, options_in
from sealboard.tasks.multiple_choice.replies import MISSING, NO_CHOICE, Reading
from sealboard.tasks.records import ID_NAMES, LOGGED_REPLIES

_UNKNOWN = Question()
_SHORT = 4
_LONGEST_OPTION = 1 << 30


class ReadAnswer(NamedTuple):
    """An answer, the options that it was read with, and what it chose."""

    answer: Answer
    options: tuple[str, ...]
    reading: Reading


@dataclass(frozen=True)
class Run:
    """A run's answers by id.

    Attributes:
        listed: The number of questions that it was checked against.
        shown: The options that the run's own records have, in the order that the model saw.
        lengths: The lengths of the options' texts, where a log tells them.
    """

    file: str
    answers: dict[str, ReadAnswer]
    base: int
    listed: int
    shown: dict[str, tuple[str, ...]]
    lengths: dict[str, list[int]]

    def reading(self, key: str, options: tuple[str, ...] = ()) -> Reading:
        """Return the choice for a question, whose options may have been sealed until now."""
        given = self.answers.get(key)
        if given is None:
            return MISSING
        options = best_options(options, given.options)
        if options == given.options:
            return given.reading
        return _read(given.answer, options, self.shown.get(key, ()), self.base).reading

    def normalised(self, key: str, options: tuple[str, ...]) -> Reading | None:
        """Return the choice by loss per character, or None if the options' lengths are unknown."""
        given, reading = self.answers.get(key), self.reading(key, options)
        if given is None or not isinstance(given.answer, tuple) or reading.choice is None:
            return reading
        options, shown = best_options(options, given.options), self.shown.get(key, ())
        texts = shown if _places(shown, options) else options
        lengths = self.lengths.get(key) or list(map(len, texts))
        if len(lengths) != len(given.answer) or not any(lengths):
            return None
        losses = tuple(loss / max(n, 1) for loss, n in zip(given.answer, lengths, strict=True))
        return _read(losses, options, shown, self.base).reading


def read_run(
    source: Source,
    questions: Questions,
    report: Report,
    *,
    field: str,
    base: int,
    count: int,
    best: str,
) -> Run:
    """Read a run. `count` is the number of options where nothing else tells it, or 0."""
    records = read_question_records(source, questions)
    answers = _answers(records, prediction_field(records, field, report), best, report)
    shown, blank = list(map(options_in, records.rows)), ("",) * count
    read = [
        (_read_short if _is_short(answer) else _read)(
            answer, best_options(questions.get(key, _UNKNOWN).options, own, blank), own, base
        )
        for key, answer, own in zip(records.ids, answers, shown, strict=True)
    ]
    first = records.first_rows([given.reading.choice for given in read], report)
    if questions and first.keys() != questions.keys():
        _check_ids(records, questions, report)
    rows = [row for key, row in first.items() if key in questions or not questions]
    _check_losses(records, read, rows, report)
    numbers = [(read[row].reading.number, len(read[row].options)) for row in rows]
    check_numbering(numbers, base, report, file=records.file)
    _count_blanks(records, read, rows, report)
    return Run(
        records.file,
        {key: read[row] for key, row in first.items()},
        base,
        len(questions),
        {key: shown[row] for key, row in first.items() if shown[row]},
        _lengths(records) if records.is_log else {},
    )


def without_truth(source: Source) -> Source | None:
    """Return a harness's log with only what is scored, or None if the file is no log."""
    if not any(mark in source.data for mark in (b'resps"', b'"epoch"')):
        return None
    records = read_question_records(source)
    if not records.is_log:
        return None
    wanted = (*ID_NAMES, *LOGGED_REPLIES, "lengths")
    lines = (
        {name: row[name] for name in wanted if name in row}
        | ({"options": options} if any(options := options_in(row)) else {})
        | ({} if any(name in row for name in ID_NAMES) else {"id": key})
        for key, row in zip(records.ids, records.rows, strict=True)
    )
    return write_lines(source.name, lines, source.limits)


def _lengths(records: QuestionRecords) -> dict[str, list[int]]:
    return {
        key: lengths
        for key, row in zip(records.ids, records.rows, strict=True)
        if isinstance(lengths := row.get("lengths"), list)
        and all(type(length) is int and length <= _LONGEST_OPTION for length in lengths)
    }


def _is_short(answer: Answer) -> bool:
    return isinstance(answer, int) or (isinstance(answer, str) and len(answer) <= _SHORT)


def _read(
    answer: Answer, options: tuple[str, ...], shown: tuple[str, ...], base: int
) -> ReadAnswer:
    places = _places(shown, options)
    reading = choose(answer, shown if places else options, base)
    if places and reading.choice is not None:
        reading = reading._replace(choice=places[reading.choice])
    return ReadAnswer(answer, options, reading)


def _places(shown: tuple[str, ...], options: tuple[str, ...]) -> list[int]:
    """Return where each shown option stands in the question, if the run shuffled them."""
    if shown == options or sorted(shown) != sorted(options):
        return []
    return list(map(options.index, shown))


# The runs of a board give the same few letters and indexes over and over.
_read_short = lru_cache(maxsize=1 << 15)(_read)


def _answers(records: QuestionRecords, field: str, best: str, report: Report) -> list[Answer]:
    answers: list[Answer] = []
    for row, value in enumerate(values_of(records, field)):
        try:
            answers.append(to_answer(value))
        except UnreadableError as error:
            remedy = "Give an index, a letter, a reply, a finite loss for each option, or null."
            report.error(str(error), remedy, **records.place([row]))
            answers.append(None)
    losses = iter(as_losses([a for a in answers if isinstance(a, tuple)], best, records.file))
    return [next(losses) if isinstance(answer, tuple) else answer for answer in answers]


def _check_ids(records: QuestionRecords, questions: Questions, report: Report) -> None:
    if records.has_ids:
        compare(records.ids, questions, report, item="question", **records.places)
    else:
        check_count(len(records.ids), questions, report, file=records.file)


def _check_losses(
    records: QuestionRecords, read: Sequence[ReadAnswer], rows: Iterable[int], report: Report
) -> None:
    lists = (row for row in rows if isinstance(read[row].answer, tuple))
    if uneven := [row for row in lists if read[row].reading.choice is None]:
        report.error(
            "the number of losses is not the number of options",
            "Give one loss for each option, in the options' order.",
            **records.place(uneven),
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
