"""JSON and JSON Lines."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Self

from sealboard.errors import Report, fault
from sealboard.reading.cells import label
from sealboard.reading.limits import too_deep, too_long, within_memory
from sealboard.reading.source import MIB, Source, with_long_lines
from sealboard.reading.text import composed, decode, refuse_long_lines, unix_lines

_BETWEEN_RECORDS = re.compile(r"(?m)(?:^[ \t]*+(?:#|//).*+|\s)*+")
_ESCAPED_LETTER = re.compile(r"\\u(?!00)")
_MOST_ERRORS = 100


@dataclass(frozen=True)
class Document:
    """A file's dicts, lists and scalars. JSON Lines is a list, and has each record's `lines`."""

    name: str
    data: Any = field(repr=False)
    lines: Sequence[int] = ()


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
    source = with_long_lines(source) if verbatim else source
    with within_memory(source.name):
        # Composing the whole text would join an accent to the n of an escaped line end.
        text = unix_lines(decode(source, verbatim=True))
        is_tidy = unicodedata.is_normalized("NFC", text) and not _ESCAPED_LETTER.search(text)
        lines, values = _parse(source, text, WrittenFloat if verbatim else float, is_tidy)
        _check_limits(source, text, values)
        values = values if is_tidy or verbatim else _composed(values)
    return Document(source.name, *((values, lines) if len(values) > 1 else values))


def _parse(source: Source, text: str, floats: type, is_tidy: bool) -> tuple[list[int], list[Any]]:
    """Return the line and the value of each record."""
    name, report = source.name, Report()
    clashes: list[tuple[int, int, str]] = []  # The line of the record, and a key's number and name.

    def make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        pairs = pairs if is_tidy else [(composed(key), value) for key, value in pairs]
        made = dict(pairs)
        if len(made) < len(pairs):
            twice = {key for key, value in pairs if not _same(made[key], value)}
            clashes.extend((line, at, key) for at, (key, _) in enumerate(pairs, 1) if key in twice)
        return made

    read = json.JSONDecoder(object_pairs_hook=make_object, parse_float=floats).raw_decode
    lines, values, line, start, end, failures = [], [], 1, 0, 0, 0
    while (
        failures < _MOST_ERRORS
        and (gap := _BETWEEN_RECORDS.match(text, end))
        and gap.end() < len(text)
    ):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = read(text, start)
            lines.append(line)
            values.append(value)
        except RecursionError:
            raise too_deep(name, source.limits) from None
        except ValueError as error:
            failures += 1
            end = _note_syntax(name, text, start, getattr(error, "pos", start), report)
    if clashes:
        is_lines = len(values) > 1
        report.error(
            "the same key appears twice with different values",
            "Keep one of each.",
            file=name,
            lines=dict.fromkeys(line if is_lines else at for line, at, _ in clashes),
            examples=[key for _, _, key in clashes],
            unit="line" if is_lines else "key",
        )
    report.check()
    if not values:
        raise fault("the file is empty but for comments", "Write the data into it.", file=name)
    return lines, values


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


def _composed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _composed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_composed, value))
    return composed(value) if isinstance(value, str) else value


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return (one is None) == (other is None) and composed(label(one)) == composed(label(other))
