"""JSON and JSON Lines, with the place of every value."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

from sealboard.errors import Report, SealboardError, fault
from sealboard.reading.cells import label
from sealboard.reading.limits import too_deep, too_long, within_memory
from sealboard.reading.source import MIB, Source
from sealboard.reading.text import decode, refuse_long_lines, unix_lines

Steps = Sequence[str | int]
"""The keys and indices that lead to a value."""

_BETWEEN_RECORDS = re.compile(r"(?m)(?:^[ \t]*+(?:#|//).*+|\s)*+")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_ESCAPED_LETTER = re.compile(r"\\u(?!00)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_MOST_CLASHES = 1000


@dataclass(frozen=True)
class Document:
    """Dicts, lists and scalars, and where each is in its file. JSON Lines is a list."""

    name: str
    data: Any = field(repr=False)
    locate: Callable[[Steps], int] = field(repr=False, compare=False)
    is_lines: bool = False

    def line(self, path: Steps = ()) -> int:
        """Return the line of a value, or of the nearest one around it that exists."""
        return self.locate(path)

    def lines(self, path: Steps = ()) -> list[int]:
        """Return the line of each entry of a list or a dict."""
        value = self.data
        for step in path:
            value = value[step]
        steps = value if isinstance(value, dict) else range(len(value))
        return [self.locate((*path, step)) for step in steps]


class WrittenFloat(float):
    """A JSON number that keeps its spelling, such as `1.50`."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


def read_json(source: Source, *, verbatim: bool = False) -> Document:
    """Read JSON or JSON Lines. A key may be repeated only with the same value.

    With `verbatim`, text stays as it was written, at any length, and floats are `WrittenFloat`.
    """
    if verbatim:
        source = replace(source, limits=replace(source.limits, line_bytes=source.limits.run_bytes))
    with within_memory(source.name):
        text, objects = unix_lines(decode(source, verbatim=verbatim)), _Objects(verbatim)
        starts, values = _parse(source, text, objects)
        _check_limits(source, text, values)
        data = values if len(values) > 1 else values[0]
        if not verbatim and "\\" in text and _ESCAPED_LETTER.search(text):
            data = _composed(data, objects)
        places = _Places(text, starts)
        if objects.clash:
            raise _clashes(source.name, places)
    return Document(source.name, data, places.line, is_lines=len(values) > 1)


@dataclass
class _Objects:
    """Makes dicts for the parser, and notes whether one had a key with two values."""

    verbatim: bool
    clash: bool = False

    def __call__(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if self.verbatim:  # Keys are ids and names, which are composed all the same.
            pairs = [(compose(key), value) for key, value in pairs]
        made = dict(pairs)
        if len(made) < len(pairs) and not all(_same(made[key], value) for key, value in pairs):
            self.clash = True
        return made


def _check_limits(source: Source, text: str, values: list[Any]) -> None:
    """Refuse deep nesting, long strings and long lines of JSON Lines."""
    limits, is_long = source.limits, 4 * len(text) > source.limits.line_bytes
    if len(values) > 1:
        refuse_long_lines(source)
    if not is_long and text.count("{") + text.count("[") <= limits.depth:
        return
    for _ in range(limits.depth + 1):
        kinds = set(map(type, values))
        texts = (v for v in values if type(v) is str) if is_long and str in kinds else ()
        if any(4 * len(t) > limits.line_bytes < len(t.encode(errors="replace")) for t in texts):
            raise too_long(source.name, limits)
        if kinds.isdisjoint((dict, list)):
            return
        nested = (v.values() if type(v) is dict else v for v in values if type(v) in (dict, list))
        values = list(chain.from_iterable(nested))
    raise too_deep(source.name, limits)


class _Places:
    """Finds values in a text that is known to be valid. It does nothing until it is asked."""

    def __init__(self, text: str, starts: Sequence[int]) -> None:
        self.text, self.starts = text, starts
        self._indexes: dict[int, dict[str | int, tuple[int, int]]] = {}

    def line(self, path: Steps) -> int:
        place = start = self.starts[0]
        if len(self.starts) > 1 and path and isinstance(path[0], int):
            place = start = self.starts[min(path[0], len(self.starts) - 1)]
            path = path[1:]
        for step in path if self._line_ends else ():
            if start not in self._indexes:
                self._indexes[start] = {key: (at, to) for key, at, to, _ in self.entries(start)}
            if step not in self._indexes[start]:
                break
            place, start = self._indexes[start][step]
        return self.line_at(place)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset) + 1

    def entries(self, start: int) -> Iterator[tuple[str | int, int, int, Any]]:
        """Yield each entry of the value at `start`: key, offset, its value's offset, value."""
        text, read = self.text, json.JSONDecoder().raw_decode
        if text[start] not in "[{":
            return
        count, at = 0, _skip(_BETWEEN_VALUES, text, start + 1)
        while text[at] not in "]}":
            key: str | int = count
            value_at = at
            if text[start] == "{":
                written, end = read(text, at)
                key, value_at = compose(written), _skip(_BETWEEN_VALUES, text, end)
            value, end = read(text, value_at)
            yield key, at, value_at, value
            count, at = count + 1, _skip(_BETWEEN_VALUES, text, end)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end.start() for end in re.finditer(r"\n(?!\Z)", self.text)]


def _skip(gap: re.Pattern[str], text: str, at: int) -> int:
    found = gap.match(text, at)
    return found.end() if found else at


def _parse(source: Source, text: str, objects: _Objects) -> tuple[list[int], list[Any]]:
    """Return the offset and the value of each record."""
    name, floats = source.name, WrittenFloat if objects.verbatim else None
    read = json.JSONDecoder(object_pairs_hook=objects, parse_float=floats).raw_decode
    starts, values, report = [], [], Report()
    at, failures = _skip(_BETWEEN_RECORDS, text, 0), 0
    while at < len(text) and failures < 100:
        try:
            value, end = read(text, at)
            starts.append(at)
            values.append(value)
        except RecursionError:
            raise too_deep(name, source.limits) from None
        except ValueError as error:
            failures += 1
            end = _note_syntax(name, text, at, getattr(error, "pos", at), report)
        at = _skip(_BETWEEN_RECORDS, text, end)
    report.check()
    if not values:
        raise fault("the file is empty but for comments", "Write the data into it.", file=name)
    return starts, values


def _note_syntax(name: str, text: str, start: int, at: int, report: Report) -> int:
    """Report a record that is not JSON. Return where the next may start."""
    rest, before = text[at : at + 4 * MIB], text[max(start, at - 200) : at].rstrip()
    following = text.find("\n{", start) if text.startswith(('{"', "{'"), start) else -1
    if 0 <= following <= at:  # In JSON Lines, the fault is on the record's own line.
        at = following
    if at > start and re.fullmatch(r'"(?:[^"\\]|\\.)*+\\?|[\w.+\\-]*\s*', rest):
        what, remedy = "the JSON is cut off before its end", "Copy or write the file again."
    elif rest.startswith(("'", "None", "True", "False", "nan", "inf")):
        what, remedy = "this is Python's notation, not JSON", "Write it with json.dump."
    # From Python 3.13 on, the parser stops at that comma, not after it.
    elif re.match(r",\s*[\]}]", f",{rest}" if before.endswith(",") else rest):
        what, remedy = "a comma follows the last entry, which JSON forbids", "Remove it."
    else:
        what, remedy = "this is not valid JSON", "Check the quotes, commas and brackets there."
    near = text[max(at - 20, text.rfind("\n", 0, at) + 1) : at + 20].partition("\n")[0]
    line = text.count("\n", 0, min(at, len(text) - 1)) + 1
    report.error(what, remedy, file=name, lines=[line], examples=[near] if near else [])
    return following if following >= 0 else len(text)


def compose(text: str) -> str:
    """Return a JSON string with its accents composed, and U+FFFD for each half of a character."""
    return text if text.isascii() else unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text))


def _composed(value: Any, objects: _Objects) -> Any:
    """Compose the accents that were written as escapes, and replace halves of characters."""
    if isinstance(value, dict):
        return objects([(compose(key), _composed(item, objects)) for key, item in value.items()])
    if isinstance(value, list):
        return [_composed(item, objects) for item in value]
    return compose(value) if isinstance(value, str) else value


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return (one is None) == (other is None) and compose(label(one)) == compose(label(other))


def _clashes(name: str, places: _Places) -> SealboardError:
    """Return an error with both places of the keys that have two values."""
    found: list[tuple[int, int, str]] = []
    pending = list(reversed(places.starts))
    while pending and len(found) < _MOST_CLASHES:
        seen: dict[str | int, tuple[int, Any]] = {}
        for key, at, value_at, value in places.entries(pending.pop()):
            first_at, first = seen.setdefault(key, (at, value))
            if first_at != at and not _same(first, value):
                found.append((first_at, at, str(key)))
            if isinstance(value, dict | list):
                pending.append(value_at)
    found.sort()
    offsets = list(dict.fromkeys(at for first, second, _ in found for at in (first, second)))
    one_line = places.line_at(len(places.text)) == 1
    report = Report()
    report.error(
        "the same key appears twice with different values",
        "Keep one of each.",
        file=name,
        lines=[at + 1 for at in offsets]
        if one_line
        else dict.fromkeys(map(places.line_at, offsets)),
        examples=[key for _, _, key in found],
        unit="character" if one_line else "line",
    )
    return SealboardError(*report.errors)
