"""Reading one record for each item from JSON, JSON Lines or an array, in any usual layout.

| Layout                | Example                                   |
|-----------------------|-------------------------------------------|
| keyed by id           | `{"q1": "B"}`, `{"q1": {"answer": "B"}}`  |
| a list of objects     | `[{"id": "q1", "answer": "B"}]`           |
| columns               | `{"id": ["q1"], "answer": ["B"]}`         |
| pairs                 | `[["q1", "B"]]`, `[{"q1": "B"}, ...]`     |
| values by position    | `["B"]`, or an array                      |
| any of these, wrapped | `{"model": "m", "predictions": ...}`      |
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from sealboard.errors import fault
from sealboard.reading.arrays import read_npy
from sealboard.reading.documents import read_json
from sealboard.reading.kinds import kind_of
from sealboard.reading.source import Source

ID_NAMES = (
    *("id", "q_uid", "question_id", "question_uid", "qid", "quid", "q_id", "uid", "uuid"),
    *("video_idx", "item_id", "sample_id", "example_id", "custom_id", "video_id", "video"),
    *("video_name", "index", "idx", "doc_id", "ids"),
)
"""The names of a field or a column of ids, the most likely first."""

PLAIN_ID_NAMES = tuple(name for name in ID_NAMES if name in ("id", "uid", "ids"))
"""Those that can only be the item's own id, whereas several items may share a `video_id`."""

ITEM_NOUNS = ("item", "image", "img", "file", "filename", "sample", "example", "row", "key", "name")
"""Words that name the ids only where no field has a better name."""

LOGGED_REPLIES = ("filtered_resps", "resps")
"""The fields that mark a line of lmms-eval's sample log."""

_WRAPPERS = (
    *("logs", "predictions", "questions", "results", "samples", "answers", "responses"),
    *("submission", "outputs", "annotations", "items", "records", "data"),
)
_MOST_FIELDS = 50
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Records:
    """A file's records, each a JSON value.

    Attributes:
        ids: Each record's id, if the layout gives it. Otherwise the id is a field of the record,
            or else its position.
        lines: Each record's line, if the file is JSON Lines.
        metadata: The other keys of an object that wraps the records.
    """

    values: Sequence[Any]
    ids: Sequence[str] | None = None
    lines: Sequence[int] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)


def read_records(
    source: Source, *, known: Collection[str] = (), literal: bool = False, verbatim: bool = False
) -> Records:
    """Read JSON, JSON Lines or an array.

    Args:
        known: The ids that the file is expected to have.
        literal: Where JSON can be read in two ways, take keys for ids and lists for values.
            This is for tasks whose ids may be ordinary words, such as `video` or `data`, and
            whose values may be lists of text.
        verbatim: Keep text as it was written and at any length, and floats as `WrittenFloat`.
    """
    if kind_of(source) == "array":
        return Records(_read_array(source))
    document = read_json(source, verbatim=verbatim)
    data, metadata = document.data, {}
    if (wrapper := _wrapper(data, literal)) is not None and wrapper not in known:
        metadata = {name: value for name, value in data.items() if name != wrapper}
        data = data[wrapper]
    if _is_one_record(data, literal):
        data = [data]
    elif _is_columns(data):
        data = [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
    if (pairs := _pairs(data, literal)) is None:
        return Records(data, None, document.lines, metadata)
    ids, values = [key.strip() for key, _ in pairs], [value for _, value in pairs]
    return Records(values, ids, document.lines, metadata)


@lru_cache(maxsize=1024)
def field_name(written: str) -> str:
    """Return a name in one spelling: `modelAnswer` and `Model answer` are `model_answer`."""
    return "_".join(re.findall(r"[^\W_]+", _CAMEL.sub(" ", written).casefold())) or written


def is_pair(value: Any) -> bool:
    """Tell whether a value could be `[id, answer]`."""
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)


def _read_array(source: Source) -> list[Any]:
    array = read_npy(source, text=True)
    if array.ndim not in (1, 2) or array.shape[1:] == (0,):
        remedy = "Give one value or one row for each item."
        raise fault("the array has the wrong shape", remedy, file=source.name)
    if array.dtype.kind == "U":
        try:
            array.astype(array.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
        except UnicodeDecodeError:
            remedy = "Copy or write the file again."
            raise fault("the array's text is damaged", remedy, file=source.name) from None
    return list((array[:, 0] if array.shape[1:] == (1,) else array).tolist())


def _wrapper(data: Any, literal: bool) -> str | None:
    """Return the key under which an object holds all the records, as in `{"logs": [...]}`."""
    if not isinstance(data, dict) or _is_one_record(data, literal) or _is_columns(data):
        return None
    if len(data) == 1 and _is_objects(*data.values()):
        return str(*data)
    names = [name for name in _WRAPPERS if isinstance(data.get(name), list | dict)]
    if literal and names:
        objects = [name for name, value in data.items() if isinstance(value, dict)]
        names = [name for name in names if _is_objects(data[name]) or objects == [name]]
    return names[0] if names else None


def _is_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _is_one_record(data: Any, literal: bool) -> bool:
    """Tell JSON Lines of a single line from an object that is keyed by id."""
    if not isinstance(data, dict) or len(data) >= _MOST_FIELDS:
        return False
    if literal:
        return len(data) == 2 and isinstance(data.get("id"), str | int)
    fields = {field_name(name): value for name, value in data.items()}
    has_id = any(isinstance(fields.get(name), str | int) for name in ID_NAMES)
    return (has_id and len(fields) > 1) or any(name in fields for name in LOGGED_REPLIES)


def _is_columns(data: Any) -> bool:
    if not (isinstance(data, dict) and len(data) > 1 and isinstance(data.get("id"), list)):
        return False
    return all(isinstance(c, list) and len(c) == len(data["id"]) > 0 for c in data.values())


def _pairs(data: Any, literal: bool) -> Collection[Sequence[Any]] | None:
    """Return the id and the value of each record, if the layout keeps the two apart."""
    if isinstance(data, dict):
        return data.items()
    if not literal and all(map(is_pair, data)):
        return list(data)
    if all(isinstance(record, dict) and len(record) == 1 for record in data):
        keys = {key for record in data for key in record}
        if len(keys) > 1 and set(map(field_name, keys)).isdisjoint(ID_NAMES):
            return [pair for record in data for pair in record.items()]
    return None
