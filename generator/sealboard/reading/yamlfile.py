"""YAML as a board's files use it: scalars stay text, with no aliases and no repeated keys."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from sealboard.errors import Report, SealboardError, fault
from sealboard.reading.limits import size, too_deep
from sealboard.reading.source import MIB, Source
from sealboard.reading.text import decode

YAML_BYTES = MIB

_PASTED_SPACE = re.compile(r" *(?:-|(?:- )?[\w-]+:)?\u00a0")
_NULLS = ("", "~", "null", "Null", "NULL")
_Path = tuple[str | int, ...]


def read_yaml(source: Source) -> "YamlDocument":
    """Read one YAML document. Scalars are text, but an empty or null one is None."""
    if len(source.data) > YAML_BYTES:
        raise fault(
            f"too large: the limit for a YAML file is {size(YAML_BYTES)}",
            "Move long text to a file of its own.",
            file=source.name,
        )
    text = decode(source) if source.data.strip() else ""
    try:
        return YamlDocument(source, yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError as error:
        raise _invalid(source, text, error) from None


class YamlDocument:
    """The `data` that the parser's events spell, and the line of each value."""

    def __init__(self, source: Source, events: Iterator[Any]) -> None:
        self.source, self.events, self.report = source, events, Report()
        self._lines: dict[_Path, int] = {}
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        values = [value for _ in starts if (value := self._value(next(events), ())) is not None]
        if len(values) > 1:
            raise self._fault("the file has several YAML documents", "Remove the '---' between.")
        self.report.check()
        self.data: Any = values[0] if values else None

    def line(self, path: Sequence[str | int]) -> int:
        """Return the line of a value, or of the nearest one around it that exists."""
        steps = tuple(path)
        while steps and steps not in self._lines:
            steps = steps[:-1]
        return self._lines.get(steps, 1)

    def _value(self, event: Any, path: _Path) -> Any:
        self._lines.setdefault(path, _line(event))
        if isinstance(event, yaml.AliasEvent):
            raise self._fault(
                "YAML aliases are not allowed",
                "Write the value out in full, and put text that starts with * in quotes.",
                event,
            )
        if event.tag and not event.tag.endswith(":str"):
            raise self._fault(
                "YAML tags are not allowed", "Put text that starts with ! in quotes.", event
            )
        if isinstance(event, yaml.ScalarEvent):
            return None if event.implicit[0] and event.value in _NULLS else event.value
        if len(path) >= self.source.limits.depth:
            raise too_deep(self.source.name, self.source.limits, _line(event))
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(path)
        return [self._value(entry, (*path, index)) for index, entry in enumerate(self._entries())]

    def _mapping(self, path: _Path) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        repeats: dict[str, list[int]] = {}
        for event in self._entries():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._fault(
                    "a key is a list, a mapping or an alias",
                    "Put text that starts with a bracket or * in quotes.",
                    event,
                )
            key = event.value
            first = self._lines.setdefault((*path, key), _line(event))
            if key in mapping:
                repeats.setdefault(key, [first]).append(_line(event))
            mapping[key] = self._value(next(self.events), (*path, key))
        if repeats:
            self.report.error(
                "the same key appears twice",
                "Keep one of each.",
                file=self.source.name,
                lines=[line for lines in repeats.values() for line in lines],
                examples=repeats,
            )
        return mapping

    def _entries(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _fault(self, what: str, remedy: str, event: Any = None) -> SealboardError:
        return fault(what, remedy, file=self.source.name, line=event and _line(event))


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _invalid(source: Source, text: str, error: yaml.YAMLError) -> SealboardError:
    name = source.name
    mark, lines = getattr(error, "problem_mark", None), text.rstrip("\n").split("\n")
    if mark is None:
        return fault("the YAML holds a control character", "Remove it.", file=name)
    index = min(mark.line, len(lines) - 1)
    brackets = Counter(text[: mark.index])  # The parser looks ahead, and meets its own limit first.
    if brackets["["] + brackets["{"] - brackets["]"] - brackets["}"] > source.limits.depth:
        return too_deep(name, source.limits, index + 1)
    # The parser reads on past such a space, and fails only on a later line.
    if pasted := [at for at, line in enumerate(lines[: index + 1]) if _PASTED_SPACE.match(line)]:
        index, remedy = pasted[0], "Replace the no-break space with a plain one."
    elif "\t" in lines[index][: mark.column + 1]:
        remedy = "Indent with spaces, not tabs."
    else:
        remedy = "Check the indentation, and put text that holds ': ' or starts with @ in quotes."
    quoted = [lines[index].strip()]
    return fault("this is not valid YAML", remedy, file=name, line=index + 1, examples=quoted)
