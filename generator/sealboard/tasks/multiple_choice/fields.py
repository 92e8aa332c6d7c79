"""The named fields of a file's records, and which is the id, the prediction or the truth."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from sealboard.errors import Report, SealboardError, fault
from sealboard.reading.cells import label
from sealboard.reading.ids import first_rows, positions
from sealboard.reading.kinds import kind_of
from sealboard.reading.source import Source
from sealboard.tasks.multiple_choice.logs import Fields, read_log
from sealboard.tasks.records import ID_NAMES, ITEM_NOUNS, field_name, is_pair, read_records

BARE = ""
"""The field of a value that has no name, as in `{id: answer}`."""

_COLUMNS = ("answer", "prediction", "pred", "response", "reply", "choice", "label", "options")
"""Names that tell a header from a row, and an answer from a nameless column of ids."""

_KIND = r"(?:_(?:answer|ans|choice|option|letter|label|index|idx|id|text))"
_PREDICTION = re.compile(
    rf"(?:\w+_)?(?:prediction|predicted|predict|pred)s?{_KIND}{{0,2}}"
    rf"|(?:model|llm|my|final|parsed|extracted|selected|chosen|generated){_KIND}{{1,2}}(?<!model_id)"
    r"|(?:\w+_)?guess|hypothesis|selection"
)
_REPLY = re.compile(
    r"(?:\w+_)?(?:response|reply|output|completion|generation|loss|losses|nll|ppl)s?(?:_text)?"
    r"|filtered_resps|generated_text"
)
_ANSWER = re.compile(rf"(?:answer|ans|choice){_KIND}?(?<!answer_id)")
_VAGUE = re.compile(r"text|result|content")
_TRUTH = re.compile(
    rf"(?:label|target|truth|ground_?truth|gt|gold|correct|corr|true|solution|reference|expected"
    rf"|y_true|answer_key|right){_KIND}{{0,2}}"
)
_ABOUT = re.compile(
    r"(?:option|choice|n_|num_|count).*|."
    r"|.*(?:category|type|group|subject|split|level|grade|confidence|count)"
)
_LETTER = re.compile(r"\s*\(?[A-J](?:[.)]|\s*$)")
_DIGIT = re.compile(r"\d(?:\.0)?\Z")
_KEEP_ONE = "Keep only the right one, or name it with --option field=NAME."
_NAME_IT = "Call the right field 'prediction', or name it with --option field=NAME."


@dataclass(frozen=True)
class QuestionRecords:
    """The id and the named fields of each record. `metadata` is what JSON holds around them.

    `lines` has each record's line, in a table or JSON Lines.
    """

    file: str
    ids: Sequence[str]
    rows: Sequence[Fields]
    lines: Sequence[int] = ()
    unit: str = "line"
    is_table: bool = False
    is_log: bool = False
    has_ids: bool = True
    metadata: Fields = field(default_factory=dict)

    @cached_property
    def fields(self) -> list[str]:
        """Return the name of each field that any record has."""
        return list(dict.fromkeys(chain.from_iterable(self.rows)))

    @cached_property
    def places(self) -> dict[str, Any]:
        """Return where all records are: by line, or by number unless each has a line of its own."""
        lines, unit = self.lines, self.unit
        if len(set(lines)) < len(self.ids):
            lines, unit = range(1, len(self.ids) + 1), "record"
        return {"file": self.file, "lines": lines, "unit": unit}

    def only(self, rows: Sequence[int]) -> "QuestionRecords":
        """Return some of the records."""

        def take(values: Sequence[Any]) -> list[Any]:
            return [values[row] for row in rows if values]

        ids, fields = take(self.ids), take(self.rows)
        return replace(self, ids=ids, rows=fields, lines=take(self.lines))

    def first_rows(self, answers: Sequence[object], report: Report) -> dict[str, int]:
        """Return the first row of each id. Two different answers for one are an error."""
        rows = {key: row for row, key in enumerate(self.ids)}
        if len(rows) == len(self.ids):
            return rows
        return first_rows(self.ids, answers, report, item="question", **self.places)

    def place(self, rows: Sequence[int]) -> dict[str, Any]:
        """Return where some records are, as a report takes it."""
        return {
            **self.places,
            "lines": [self.places["lines"][row] for row in rows],
            "examples": [self.ids[row] for row in rows if self.ids[row]],
        }


def read_question_records(
    source: Source, known: Collection[str] = (), *, lone_column: str = "answer"
) -> QuestionRecords:
    """Read a table, JSON, JSON Lines or an array.

    `known` ids tell which field is the id. `lone_column` is what a table of one column holds:
    "answer" or "id".
    """
    is_table = kind_of(source) == "table"
    records = _from_table(source, known, lone_column) if is_table else _from_records(source, known)
    if not records.ids:
        raise fault(
            "the file has no questions", "Check that it was written in full.", file=source.name
        )
    if nameless := [row for row, key in enumerate(records.ids) if not key]:
        report = Report()
        report.error(
            "a record has no id",
            "Give each record an 'id' or a 'q_uid', as text or a number.",
            **records.place(nameless),
        )
        report.check()
    return records


def _from_table(source: Source, known: Collection[str], lone_column: str) -> QuestionRecords:
    from sealboard.reading.tables import Column, read_table

    report = Report()
    heading = field_name(source.data[:40].decode(errors="ignore").partition("\n")[0])
    if lone_column == "answer" and (heading in _COLUMNS or _TRUTH.fullmatch(heading)):
        lone_column = heading
    optional = dict.fromkeys(name for name in (*_COLUMNS, lone_column) if name != "id")
    columns = [
        Column("id", ID_NAMES[1:], blank=True),
        *(Column(n, required=False) for n in optional),
    ]
    layouts = [[lone_column], ["id", "answer"]]
    table = read_table(source, columns, report, layouts=layouts, others=True)
    report.check()
    names = [*table.columns, *table.others]
    cells = zip(*(table.text(name) for name in names), strict=True)
    rows = [dict(zip(map(field_name, names), row, strict=True)) for row in cells]
    has_ids, spread = "id" in table, list(table.others)
    ids = _ids(rows, _id_field(rows, known)) if has_ids else positions(len(rows))
    if len(spread) > 1 and spread == list(map(str, range(len(spread)))) and "answer" not in table:
        rows = [{"losses": f"[{' '.join(row[name] for name in spread)}]"} for row in rows]
    return QuestionRecords(
        source.name, ids, rows, table.lines.tolist(), table.unit, is_table=True, has_ids=has_ids
    )


def _from_records(source: Source, known: Collection[str]) -> QuestionRecords:
    read = read_records(source, known=known)
    ids, values = read.ids, read.values
    first = values[0] if values else None
    if kind_of(source) == "array" and isinstance(first, list) and type(first[0]) is not float:
        raise fault(
            "the array holds neither an answer nor a row of losses for each question",
            "Save one dimension of answers, or two of floats.",
            file=source.name,
        )
    log = read_log(source.name, values, read.metadata)
    rows = log or list(map(_fields, values))
    if log and "samples" in read.metadata:  # What was taken for the records is Inspect's summary.
        ids, values, read = None, log, replace(read, lines=())
    if ids is None and not any(isinstance(value, dict) or is_pair(value) for value in values):
        return QuestionRecords(source.name, positions(len(rows)), rows, has_ids=False)
    if ids is None:
        name = _id_field(rows, known) or next((n for n in ITEM_NOUNS if n in rows[0]), None)
        ids = _ids(rows, name)
        if name in ITEM_NOUNS:
            rows = [{key: value for key, value in row.items() if key != name} for row in rows]
    return QuestionRecords(
        source.name, ids, rows, read.lines, is_log=bool(log), metadata=read.metadata
    )


def _fields(value: Any) -> Fields:
    if not isinstance(value, dict):
        return {BARE: value}
    return {field_name(name): inner for name, inner in value.items()}


def _ids(rows: Sequence[Fields], name: str | None) -> list[str]:
    return [_id(row.get(name)) if name else "" for row in rows]


def _id_field(rows: Sequence[Fields], known: Collection[str]) -> str | None:
    """Return the field that holds the most known ids, or else the most usual one."""
    present = {name for row in rows for name in row}
    names = [name for name in ID_NAMES if name in present]
    if len(names) < 2 or not known:
        return names[0] if names else None
    return max(
        names, key=lambda name: len({_id(row.get(name)) for row in rows}.intersection(known))
    )


def _id(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return label(value) if isinstance(value, int | float) else ""


def prediction_field(records: QuestionRecords, wanted: str, report: Report) -> str:
    """Return the field to read in every record. A run's own copy of the truth is never it.

    One field serves the whole file, so a record that lacks its prediction has no answer.
    """
    names = records.fields
    predictions, replies, answers = (_matching(p, names) for p in (_PREDICTION, _REPLY, _ANSWER))
    if names == [BARE]:
        return BARE
    if wanted:
        return _named(records, field_name(wanted), predictions, [*replies, *answers])
    found = predictions or replies or answers + _unusual(records, beside_answer=bool(answers))
    if not found and records.is_table and _others(names) in (["label"], ["target"]):
        return _others(names)[0]  # As Kaggle heads a submission. No other column could be one.
    if not found:
        raise _error(
            records, "no field has a usual name for a prediction", _NAME_IT, _others(names)
        )
    if any(row.get(name) != row.get(found[0]) for name in found[1:] for row in records.rows):
        raise _error(records, "several fields could be the prediction", _KEEP_ONE, found)
    if predictions and replies:
        report.warn(
            "the records have a prediction and also a reply, which is not read",
            "To read the reply instead, name it with --option field=NAME.",
            file=records.file,
            examples=[found[0], *replies],
        )
    if not (predictions or replies) and (rivals := _like_indexes(records, found[0])):
        report.warn(
            "the field 'answer' is read as the prediction, though another could be it",
            "If 'answer' is the truth, name the prediction with --option field=NAME.",
            file=records.file,
            examples=rivals,
        )
    return found[0]


def truth_fields(records: QuestionRecords) -> list[str]:
    """Return the fields of a reference that could be the truth."""
    names = records.fields
    found = [
        name
        for name in (*_matching(_ANSWER, names), *filter(_TRUTH.fullmatch, names))
        if name != "corr" and not any(isinstance(row.get(name), bool) for row in records.rows)
    ]
    others = _others(names)
    if BARE in names:
        return [BARE]
    if not found and len(others) != 1:
        raise _error(
            records, "no field has a usual name for the answer", "Call it 'answer'.", others
        )
    return found or others


def _named(
    records: QuestionRecords, name: str, predictions: Sequence[str], others: Sequence[str]
) -> str:
    if name not in records.fields:
        raise _error(
            records,
            "no record has the field that option 'field' names",
            "Check its spelling against the fields that they have.",
            _others(records.fields),
        )
    if (_is_truth(name) and (predictions or others)) or (name == "answer" and predictions):
        raise _error(
            records,
            "option 'field' names the run's own copy of the truth, which is never read",
            "Name the field that holds the prediction.",
            predictions or others,
        )
    return name


def _unusual(records: QuestionRecords, *, beside_answer: bool) -> list[str]:
    """Return fields that could be the prediction though their names do not say so."""
    names = [
        name for name in _others(records.fields) if not (_is_truth(name) or _ANSWER.fullmatch(name))
    ]
    if not beside_answer and len(names) == len(_others(records.fields)) == 1:
        return names
    return [
        name
        for name in names
        if _VAGUE.fullmatch(name)
        or (beside_answer and not _ABOUT.fullmatch(name) and _holds(records, name, _LETTER))
    ]


def _like_indexes(records: QuestionRecords, read: str) -> list[str]:
    """Return the fields beside `answer` that hold indexes, unless the truth is elsewhere."""
    if read != "answer" or any(map(_is_truth, records.fields)):
        return []
    return [
        name
        for name in _others(records.fields)
        if name != read and not _ABOUT.fullmatch(name) and _holds(records, name, _DIGIT)
    ]


def _holds(records: QuestionRecords, name: str, pattern: re.Pattern[str]) -> bool:
    """Tell whether most values of a field start with a pattern."""
    matches = [pattern.match(str(row.get(name))) for row in records.rows]
    return 2 * matches.count(None) < len(matches)


def _is_truth(name: str) -> bool:
    """Tell the truth and what follows from it, such as `expected_output` and `is_correct`."""
    first_word = name.partition("_")[0]
    return first_word in ("ground", "is") or any(map(_TRUTH.fullmatch, (name, first_word)))


def _matching(pattern: re.Pattern[str], names: Sequence[str]) -> list[str]:
    return [name for name in names if pattern.fullmatch(name) and not _is_truth(name)]


def _others(names: Sequence[str]) -> list[str]:
    return [name for name in names if name not in ID_NAMES]


def _error(
    records: QuestionRecords, what: str, remedy: str, names: Sequence[str]
) -> SealboardError:
    return fault(what, remedy, file=records.file, examples=names)
