"""Repeated, unknown and missing ids, reported alike by every task."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import Report
from sealboard.reading.cells import label
from sealboard.words import noun_for

Severity = Literal["error", "warn", "ignore"]
Lines = Sequence[int] | NDArray[np.integer[Any]]

_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}\Z")
_CAUSES: dict[str, Callable[[str], str]] = {
    "in letter case": str.casefold,
    "in spaces or quotes around them": lambda text: text.strip(" \t\u00a0\u200b'\""),
    "in a file extension": lambda text: _EXTENSION.sub("", text),
    "in leading zeros or a final '.0', as a spreadsheet leaves them": (
        lambda text: label(text).lstrip("0")
    ),
    "in a folder before them": lambda text: _EXTENSION.sub("", re.split(r"[/\\]", text)[-1]),
    "in punctuation or accents": lambda text: re.sub(r"[^a-z0-9]", "", text.casefold()),
}
_SAMPLE = 200


def first_rows(
    ids: Sequence[str],
    answers: Sequence[Any] | NDArray[Any] | None,
    report: Report,
    *,
    file: str,
    lines: Lines | None = None,
    item: str = "id",
    unit: str = "line",
) -> dict[str, int]:
    """Return the first row of each id, in file order. Two different answers are an error."""
    rows: dict[str, int] = {}
    clashes: dict[int, None] = {}
    for row, key in enumerate(ids):
        first = rows.setdefault(key, row)
        if first != row and answers is not None and _differ(answers[first], answers[row]):
            clashes.update({first: None, row: None})
    if clashes:
        if lines is None or len({lines[row] for row in clashes}) < len(clashes):
            lines, unit = range(1, len(ids) + 1), "record"  # JSON may be all on one line.
        report.error(
            f"the same {item} appears twice with different answers",
            "Keep one of each.",
            file=file,
            lines=[int(lines[row]) for row in clashes],
            examples=(ids[row] for row in clashes),
            unit=unit,
        )
    return rows


def compare(
    found: Iterable[str],
    known: Collection[str],
    report: Report,
    *,
    file: str,
    item: str = "id",
    lines: Lines | None = None,
    missing: Severity = "warn",
    unknown: Severity = "warn",
    unit: str = "line",
) -> None:
    """Count the ids that are unknown or missing, and name the likely cause.

    `lines` has the line of each found id. It is always an error if no id at all is known.
    """
    given = list(found)
    present, wanted = dict.fromkeys(given), set(known)
    strange = [key for key in present if key not in wanted]
    absent = [key for key in known if key not in present]
    if isinstance(known, set | frozenset):
        absent.sort()
    cause = likely_cause(strange, absent)
    if strange and len(strange) == len(present):
        report.error(
            f"no {item} matches: {len(strange):,} unknown, and all {len(absent):,} missing",
            cause or "Is this a run for another split or another benchmark?",
            file=file,
            examples=strange,
        )
        return
    if strange and unknown != "ignore":
        rows = [row for row, key in enumerate(given) if key not in wanted]
        (report.error if unknown == "error" else report.warn)(
            f"{len(strange):,} unknown {noun_for(len(strange), item)}",
            cause or "They may belong to another split, and are not scored.",
            file=file,
            lines=() if lines is None else dict.fromkeys(int(lines[row]) for row in rows),
            examples=strange,
            unit=unit,
        )
    if absent and missing != "ignore":
        (report.error if missing == "error" else report.warn)(
            f"{len(absent):,} of {len(wanted):,} {noun_for(len(wanted), item)} missing",
            cause or "Was the run cut short, or made for another split?",
            file=file,
            examples=absent,
        )


def positions(count: int) -> list[str]:
    """Return the ids of answers that have none: 0, 1, 2 and so on."""
    return list(map(str, range(count)))


def check_count(count: int, known: Collection[str], report: Report, *, file: str) -> None:
    """Note an error unless this many answers with no ids can be matched to `known` by position."""
    if set(known) != set(positions(len(known))):
        remedy = "The benchmark's items have ids, so start each row with one."
        report.error("there is no id column", remedy, file=file)
    elif count != len(known):
        report.error(
            f"the file has {count:,} answers and no ids, but there are {len(known):,} items",
            "Give one answer on each line, in the items' order, with no empty line or header.",
            file=file,
        )


def likely_cause(unknown: Iterable[str], missing: Collection[str]) -> str:
    """Return a sentence on how unknown ids differ from the missing ones, if most do alike."""
    sample = list(islice(unknown, _SAMPLE))
    for how, simplify in _CAUSES.items() if sample and missing else ():
        simplified = set(map(simplify, missing))
        if 2 * sum(simplify(key) in simplified for key in sample) >= min(len(sample), len(missing)):
            return f"The ids seem to differ from the benchmark's only {how}: copy them exactly."
    return ""


def near_misses(found: Iterable[str], known: Iterable[str]) -> list[str]:
    """Return the unknown ids that would be known, but for letter case or punctuation."""
    wanted = set(known)
    unknown = [key for key in found if key not in wanted]
    alike = set(map(loose, wanted)) if unknown else set()
    return [key for key in unknown if loose(key) in alike]


def loose(text: str) -> str:
    """Return a text without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def _differ(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return not np.array_equal(one, other)
    return bool(one != other)
