"""The questions: their public list, with options, category and group, and their right answers."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sealboard.errors import Report, fault
from sealboard.reading.cells import label
from sealboard.reading.ids import likely_cause
from sealboard.reading.source import Source, once_per_file
from sealboard.tasks.multiple_choice.answers import (
    MOST_OPTIONS,
    FromOne,
    UnreadableError,
    choose,
    counts_from_one,
    to_answer,
    values_of,
)
from sealboard.tasks.multiple_choice.fields import (
    BARE,
    QuestionRecords,
    read_question_records,
    truth_fields,
)
from sealboard.tasks.multiple_choice.logs import Fields
from sealboard.tasks.multiple_choice.mentions import LETTERS, fold_option
from sealboard.tasks.multiple_choice.replies import NO_CHOICE, Reading
from sealboard.tasks.records import field_name
from sealboard.tasks.usage import ALL_IGNORED, IGNORED, PUBLISHED, REPEATED, UNKNOWN, usage_word

_OPTION_LISTS = (
    "options",
    "option",
    "choices",
    "candidates",
    "endings",
    "answer_options",
    "answer_choices",
    "index2ans",
)
_OPTION_FIELD = re.compile(r"(?:option|choice)_?(\d{1,3}|[a-z])|a(\d)|([a-z])")
_OPTION_LABEL = re.compile(r"\(?([A-Z])[.):]\s*")
_CATEGORIES = ("category", "question_type", "subject")
_GROUPS = ("group", "video_uid")
_ANSWER_WORD = re.compile(
    r"(?<![a-z])(?:ans|answer(?:key)?|label|target|(?:ground)?truth|gt|gold|corr|(?:in)?correct"
    r"|solution|wrong|distractor|explanation|rationale)s?(?![a-z])|^(?:key|choice|y|cop)$"
)
_HARMLESS = (*_OPTION_LISTS, "answer_type", "answer_format")
_TWINS = Reading(None, "twins")


class Question(NamedTuple):
    """What is known of a question. An option whose text is unknown is empty."""

    options: tuple[str, ...] = ()
    category: str = ""
    group: str = ""


Questions = Mapping[str, Question]


@once_per_file
def read_questions(source: Source) -> Questions:
    """Return the questions by id, in the file's order."""
    records, report = read_question_records(source, lone_column="id"), Report()
    if _is_list_of_ids(records):
        return {label(row[BARE]): Question() for row in records.rows}
    rows = [
        {"options": row[BARE]} if _is_list_of_options(row.get(BARE)) else row
        for row in records.rows
    ]
    questions = list(map(question_in, rows))
    given = (row for row, fields in enumerate(rows) if fields.get("options") not in (None, "", []))
    if odd := [row for row in given if not questions[row].options]:
        report.error(
            "a question's options cannot be read",
            "Give them as a list of texts, or give their number.",
            **records.place(odd),
        )
    first = records.first_rows(questions, report)
    report.check()
    return {key: questions[row] for key, row in first.items()}


def question_in(fields: Fields) -> Question:
    """Return what a record says of its question."""
    if BARE in fields:
        return Question()
    return Question(options_in(fields), _first(fields, _CATEGORIES), _first(fields, _GROUPS))


def options_in(fields: Fields) -> tuple[str, ...]:
    """Return a record's options: a list, an object keyed by letter, or a field for each."""
    if BARE in fields:
        return ()
    for name in _OPTION_LISTS:
        if name in fields and (options := _options(fields[name], count=name == "options")):
            return options
    return _options_from_fields(fields)


def best_options(*known: tuple[str, ...]) -> tuple[str, ...]:
    """Return the first options that have texts, or else the first whose number is known."""
    best: tuple[str, ...] = ()
    for options in known:
        if any(options):
            return options
        best = best or options
    return best


def write_questions(questions: Questions) -> Source:
    """Return only the ids and the numbers of options, sorted so as to hide each one's split."""
    counts = {key: len(questions[key].options) for key in sorted(questions)}
    records = {key: {"options": count} if count else {} for key, count in counts.items()}
    return Source("questions.json", f"{json.dumps(records, indent=1)}\n".encode())


def refuse_answers(source: Source, report: Report) -> None:
    """Report a list of questions that seems to hold their answers too."""
    records = read_question_records(source, lone_column="id")
    if records.is_log:
        report.error(
            "the questions would be public, yet are a harness's log, which tells the answers",
            "Give a file with only their ids and options.",
            file=source.name,
        )
        return
    names = dict.fromkeys(
        name for row in (records.metadata, *records.rows) for name in _answer_fields(row)
    )
    if names:
        report.error(
            "the questions would be public, yet have a field that looks like an answer",
            "Remove that field, or rename it if it tells no answer.",
            file=source.name,
            examples=names,
        )
    if any(usage_word(row.get("usage")) for row in records.rows):
        report.error(*PUBLISHED, file=source.name)
    bare = (row.get(BARE) for row in records.rows)
    if not _is_list_of_ids(records) and any(map(_could_be_answer, bare)):
        report.error(
            "the questions would be public, yet look like a list of answers",
            "Give the answers as the reference. The list of ids is then made for you.",
            file=source.name,
        )


def _is_list_of_ids(records: QuestionRecords) -> bool:
    values = [row.get(BARE) for row in records.rows]
    plain = not records.has_ids and all(isinstance(value, str | int) for value in values)
    return plain and len(set(values)) == len(values)


def _is_list_of_options(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 1 and all(isinstance(v, str) for v in value)


def _could_be_answer(value: Any) -> bool:
    is_question = isinstance(value, str) and "?" in value
    return not (value in (None, "") or is_question or _is_list_of_options(value))


def _answer_fields(value: Any, *, in_options: bool = False) -> Iterator[str]:
    """Yield the names, at any depth, of fields that have a value and sound like an answer."""
    if isinstance(value, list):
        for element in value:
            yield from _answer_fields(element, in_options=in_options)
    for written, inner in value.items() if isinstance(value, dict) else ():
        name = field_name(written)
        harmless = name in _HARMLESS or (in_options and name in ("label", "key"))
        single_option = name == "option" and not isinstance(inner, list | dict)
        if inner not in (None, "") and (
            single_option or (_ANSWER_WORD.search(name) and not harmless)
        ):
            yield name
        yield from _answer_fields(inner, in_options=name in _OPTION_LISTS)


def _first(fields: Fields, names: tuple[str, ...]) -> str:
    values = (fields.get(name) for name in names)
    return next(
        (label(value) for value in values if isinstance(value, str | int) and value != ""), ""
    )


def _options(value: Any, *, count: bool) -> tuple[str, ...]:
    if isinstance(value, str):
        value = _parse_cell(value)
    if isinstance(value, dict):
        value = value.get("text") or _options_from_fields(
            {f"option_{field_name(k)}": v for k, v in value.items()}
        )
    if count and isinstance(value, int) and 2 <= value <= MOST_OPTIONS:
        return ("",) * value
    if not isinstance(value, list | tuple) or len(value) < 2:
        return ()
    texts = [option.get("text") if isinstance(option, dict) else option for option in value]
    if not all(isinstance(text, str | int | float) for text in texts):
        return ()
    return _without_labels([str(text).strip() for text in texts])


def _parse_cell(text: str) -> Any:
    """Return the list that a table's cell spells, in JSON or as a data frame writes it."""
    if not text.startswith("["):
        return int(text) if text.isdecimal() and len(text) < 5 else None
    quoted = re.findall(r"\"((?:[^\"\\]|\\.)*+)\"|'((?:[^'\\]|\\.)*+)'", text[:100_000])
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return [(double or single).replace("\\'", "'") for double, single in quoted]


def _options_from_fields(fields: Fields) -> tuple[str, ...]:
    """Return options that have a field each: `option 0`, `option_a` or `A`, and so on."""
    texts = {}
    for name, value in fields.items():
        if (match := _OPTION_FIELD.fullmatch(name)) and value not in (None, ""):
            key = match[match.lastindex or 0]
            texts[int(key) if key.isdecimal() else ord(key) - ord("a")] = str(value).strip()
    places = sorted(texts)
    if len(places) < 2 or places[0] > 1 or places[-1] - places[0] >= len(places):
        return ()
    return _without_labels([texts[place] for place in places])


def _without_labels(texts: list[str]) -> tuple[str, ...]:
    """Take `A.`, `B.` and so on off options that all have them."""
    labels = map(_OPTION_LABEL.match, texts)
    found = [
        label for place, label in enumerate(labels) if label and ord(label[1]) - ord("A") == place
    ]
    if len(found) < len(texts):
        return tuple(texts)
    return tuple(label.string[label.end() :] for label in found)


@dataclass(frozen=True)
class Reference:
    """Each question and the index of its right option, by id."""

    questions: dict[str, Question]
    answers: dict[str, int]
    usage: dict[str, str]
    """The Usage of every id in a Kaggle solution file, even of those that are not scored."""

    def write(self, ids: list[str]) -> Source:
        """Return some of the questions as a reference of their own."""
        records = {}
        for key in ids:
            known = {name: value for name, value in self.questions[key]._asdict().items() if value}
            answer = self.answers[key]
            # A letter means the same whatever numbers count from.
            records[key] = {"answer": LETTERS[answer] if answer < len(LETTERS) else answer, **known}
        return Source("reference.json", json.dumps(records, ensure_ascii=False, indent=1).encode())


def read_reference(source: Source, listed: Questions, *, base: int, count: int) -> Reference:
    """Read the answers. Numbers count from 0, unless `base` is 1 and they seem to count from 1."""
    records, report = read_question_records(source, listed), Report()
    usage = read_usage(records)
    if IGNORED in usage.values():
        records = records.only(
            [row for row, key in enumerate(records.ids) if usage[key] != IGNORED]
        )
    questions = [
        _merge(listed.get(key, Question()), question_in(fields), count)
        for key, fields in zip(records.ids, records.rows, strict=True)
    ]
    readings = _truth(records, questions, base)
    # An answer that merely contains an option may be another one, worded differently.
    choices = [None if reading.rule == "contained" else reading.choice for reading in readings]
    unread = [row for row, choice in enumerate(choices) if choice is None]
    if twins := [row for row in unread if readings[row] == _TWINS]:
        report.error(
            "two options have the text of the answer",
            "Give that answer as a letter or an index.",
            **records.place(twins),
        )
    if unread := [row for row in unread if readings[row] != _TWINS]:
        report.error(
            "an answer is not one of its question's options",
            "Give an index from 0, a letter or the option's text. "
            "Leave out a question that has no answer.",
            **records.place(unread),
        )
    first = records.first_rows(choices, report)
    if listed and (unlisted := [row for key, row in first.items() if key not in listed]):
        report.error(
            f"the list of questions lacks {len(unlisted):,} that the reference has",
            likely_cause([records.ids[row] for row in unlisted], listed) or "Add them to it.",
            **records.place(unlisted),
        )
    report.check()
    return Reference(
        {key: questions[row] for key, row in first.items()},
        {key: choice for key, row in first.items() if (choice := choices[row]) is not None},
        usage,
    )


def read_usage(records: QuestionRecords) -> dict[str, str]:
    """Return each id's Usage, if the records are those of a Kaggle solution file."""
    words = [usage_word(row.get("usage")) for row in records.rows if "usage" in records.fields]
    if not any(words):
        return {}
    usage, report = dict(zip(records.ids, words, strict=True)), Report()
    if unknown := [row for row, word in enumerate(words) if not word]:
        report.error(*UNKNOWN, **records.place(unknown))
    if twice := [row for row, key in enumerate(records.ids) if usage[key] != words[row]]:
        report.error(*REPEATED, **records.place(twice))
    if set(words) == {IGNORED}:
        report.error(*ALL_IGNORED, file=records.file)
    report.check()
    return usage


def _merge(listed: Question, own: Question, count: int) -> Question:
    options = best_options(listed.options, own.options, ("",) * count)
    return Question(options, listed.category or own.category, listed.group or own.group)


def _truth(records: QuestionRecords, questions: list[Question], base: int) -> list[Reading]:
    """Return the readings of the field that holds the answers. Several such must agree."""
    fields = {name: _column(records, name, questions, base) for name in truth_fields(records)}
    choices = {name: [reading.choice for reading in column] for name, column in fields.items()}
    readable = [name for name in fields if any(c is not None for c in choices[name])]
    readable = readable or list(fields)
    if any(choices[name] != choices[readable[0]] for name in readable):
        raise fault(
            "several fields could be the answer, and they differ",
            "Keep only the right one.",
            file=records.file,
            examples=readable,
        )
    return fields[readable[0]]


def _column(
    records: QuestionRecords, field: str, questions: list[Question], base: int
) -> list[Reading]:
    pairs = list(zip(values_of(records, field), questions, strict=True))
    readings = [_read(value, question, 0) for value, question in pairs]
    verdict = counts_from_one(
        (r.number, len(q.options)) for r, q in zip(readings, questions, strict=True)
    )
    if base == 1 and verdict is not FromOne.NO:
        return [_read(value, question, 1) for value, question in pairs]
    if verdict is FromOne.SURELY:
        raise fault(
            "the reference's answers run from 1 to the number of options, "
            "but an index counts from 0",
            "Subtract 1 from each, write letters, or give --option index-base=1 "
            "if runs count from 1 too.",
            file=records.file,
        )
    return readings


def _read(value: object, question: Question, base: int) -> Reading:
    try:
        answer = to_answer(value)
    except UnreadableError:
        return NO_CHOICE
    if isinstance(answer, tuple) and sum(answer) == 1 and set(answer) == {0, 1}:
        answer = tuple(-hot for hot in answer)  # One-hot, so the 1 must be the lowest loss.
    reading = choose(answer, question.options, base)
    if reading.choice is None and isinstance(answer, str) and fold_option(answer):
        twins = list(map(fold_option, question.options)).count(fold_option(answer)) > 1
        return _TWINS if twins else reading
    return reading
