"""The files of Person Discovery 2016."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import Report
from sealboard.reading.files import only
from sealboard.reading.source import Source
from sealboard.reading.tables import Table, read_table
from sealboard.tasks.person_discovery.columns import (
    CONFIDENCE,
    CORPUS,
    END,
    NAME,
    SHOT,
    START,
    VIDEO,
    Shots,
    TextColumn,
    Video,
)
from sealboard.tasks.person_discovery.common import check_shots

_NAME = re.compile("[a-z_]+")
_LONGEST_NAME = 1000
_SHOT_LAYOUTS = [("corpus", "video", "shot", "start", "end"), ("corpus", "video", "shot")]


@dataclass(frozen=True)
class Run:
    """A run's rows, in file order."""

    file: str
    shots: Shots
    names: TextColumn
    confidence: NDArray[np.float32]


def read_run(files: Sequence[Source], listed: Shots | None, report: Report) -> Run:
    """Read a run. The evidence file that the campaign asked for beside it is not scored."""
    source = only([file for file in files if "evidence" not in file.name.lower()] or files)
    table = read_table(source, [CORPUS, VIDEO, SHOT, NAME, CONFIDENCE], report)
    run = Run(source.name, Shots.read(table), TextColumn.read(table, "name"), _confidence(table))
    _check_names(table, run.names)
    if listed is not None:
        check_shots(table, run.shots, listed, report)
    _warn_of_repeats(table, run)
    return run


def read_speakers(source: Source, report: Report) -> tuple[Shots, TextColumn]:
    """Read a `reference`: the shot and the name of each speaking face."""
    table = read_table(source, [CORPUS, VIDEO, SHOT, NAME], report)
    speakers = Shots.read(table), TextColumn.read(table, "name")
    report.check()
    return speakers


def read_subset(source: Source, report: Report) -> list[Video]:
    """Read the videos that are scored."""
    table = read_table(source, [CORPUS, VIDEO], report)
    report.check()
    return list(zip(table.text("corpus"), table.text("video"), strict=True))


def read_shots(source: Source) -> Shots:
    """Read the list of shots."""
    report = Report()
    table = read_table(source, [CORPUS, VIDEO, SHOT, START, END], report, layouts=_SHOT_LAYOUTS)
    shots = Shots.read(table)
    report.check()
    return shots


def _confidence(table: Table) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        confidence = table.numbers("confidence").astype(np.float32)
    if (huge := np.isinf(confidence)).any():
        what = "a confidence is too large for a 32-bit float, so it ties with others like it"
        table.warn(what, "Scale the confidences down.", huge, "confidence")
    return confidence


def _check_names(table: Table, names: TextColumn) -> None:
    odd = np.array([not _NAME.fullmatch(name) for name in names.distinct], bool)
    if odd.any():
        remedy = "Write it as firstname_lastname: lower case, no accents, _ for spaces and hyphens."
        table.error("a name has characters other than a-z and _", remedy, odd[names.codes], "name")
    long = np.array([len(name) > _LONGEST_NAME for name in names.distinct], bool)
    if long.any():
        what = f"a name is longer than {_LONGEST_NAME:,} characters"
        table.error(what, "Give one person's name a row.", long[names.codes], "name")


def _warn_of_repeats(table: Table, run: Run) -> None:
    keys, names = run.shots.keys, run.names.codes
    order = np.lexsort((keys, names))
    repeats = order[1:][(np.diff(keys[order]) == 0) & (np.diff(names[order]) == 0)]
    if repeats.size:
        what = "a row repeats the shot and name of an earlier one"
        remedy = "Keep one of each: a repeat is ranked again, except under the option strict."
        table.warn(what, remedy, np.sort(repeats), "name")
