"""The files of Person Discovery 2015, for scoring and for judging alike."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sealboard.errors import Report, fault
from sealboard.metrics.base import Values
from sealboard.reading.source import Source, text_file
from sealboard.reading.tables import Column, Table, read_table
from sealboard.tasks.person_discovery.columns import (
    CONFIDENCE,
    END,
    NAME,
    SHOT,
    START,
    VIDEO,
    Shots,
    TextColumn,
    shot_text,
)
from sealboard.tasks.person_discovery.common import check_shots

NOBODY = "?unknown?"
"""What a reference calls a speaking face that nobody could name."""

SOURCES = ("audio", "image")

Shot = tuple[str, int]
"""A video and a shot number."""

_SOURCE = Column("source", ("modality",))
_SHOT_LAYOUTS = [
    ("video", "shot", "start", "end", "", ""),
    ("video", "shot", "start", "end"),
    ("video", "shot"),
]
_RUN_FILE = re.compile(
    r"(?i)(.*[./_-]|)(label|evidence)s?((?:\.(?:txt|csv|tsv|xlsx|parquet))?(?:\.(?:gz|bz2|xz))?)"
)


@dataclass(frozen=True)
class Labels:
    """Who a run says is speaking on screen. Iterating gives (shot, name, confidence)."""

    shots: Shots
    names: TextColumn
    confidence: Values

    def __iter__(self) -> Iterator[tuple[Shot, str, float]]:
        return zip(_as_tuples(self.shots), self.names, self.confidence.tolist(), strict=True)


@dataclass(frozen=True)
class Evidence:
    """Where names are heard or written. Iterating gives (shot, name, source), in file order."""

    shots: Shots
    names: TextColumn
    sources: Sequence[str]

    def __iter__(self) -> Iterator[tuple[Shot, str, str]]:
        return zip(_as_tuples(self.shots), self.names, self.sources, strict=True)


@dataclass(frozen=True)
class Run:
    """A valid run: its evidence has one row for each name of its labels."""

    labels: Labels
    evidence: Evidence


def read_run(files: Sequence[Source], listed: Shots | None, report: Report) -> Run:
    """Read `NAME.label` and `NAME.evidence`, and check them against the list of shots."""
    label_file, evidence_file = _run_file(files, "label"), _run_file(files, "evidence")
    label_table = read_table(label_file, [VIDEO, SHOT, NAME, CONFIDENCE], report)
    evidence_table = read_table(evidence_file, [NAME, VIDEO, SHOT, _SOURCE], report)
    labels = Labels(
        Shots.read(label_table),
        TextColumn.read(label_table, "name"),
        label_table.numbers("confidence"),
    )
    evidence = _evidence(evidence_table, SOURCES)
    if listed is not None:
        check_shots(label_table, labels.shots, listed, report)
        check_shots(evidence_table, evidence.shots, listed, report)
    _check_names(label_table, labels.names, evidence_table, evidence.names)
    return Run(labels, evidence)


def read_shots(source: Source) -> Shots:
    """Read a list of shots: `shots` or `consensus`."""
    return _shot_list(source)[1]


def read_times(source: Source) -> dict[Shot, tuple[float, float]]:
    """Return the start and end of each listed shot, in seconds."""
    table, shots, report = _shot_list(source)
    if "start" not in table or "end" not in table:
        raise fault(
            "the list of shots has no times",
            "Write each row as video, shot, start, end, and give it with --public shots=FILE.",
            file=source.name,
        )
    times = zip(table.numbers("start").tolist(), table.numbers("end").tolist(), strict=True)
    report.check()
    return dict(zip(_as_tuples(shots), times, strict=True))


def read_speakers(source: Source, report: Report | None = None) -> tuple[Shots, TextColumn]:
    """Read a `reference`: the shot and the name of each speaking face."""
    report = report or Report()
    table = read_table(source, [VIDEO, SHOT, NAME], report)
    speakers = Shots.read(table), TextColumn.read(table, "name")
    report.check()
    return speakers


def read_proofs(source: Source, report: Report | None = None) -> Evidence:
    """Read the reference's `evidence`, where `both` stands for either source."""
    report = report or Report()
    evidence = _evidence(
        read_table(source, [VIDEO, SHOT, NAME, _SOURCE], report), (*SOURCES, "both")
    )
    report.check()
    return evidence


def write_references(
    settled: Iterable[Shot],
    speakers: Iterable[tuple[Shot, str]],
    proofs: Iterable[tuple[Shot, str, str]],
) -> dict[str, Source]:
    """Return `consensus`, `reference` and `evidence` by role, sorted and without repeats."""
    rows: dict[str, Iterable[tuple[Shot, *tuple[str, ...]]]] = {
        "consensus": ((shot,) for shot in settled),
        "reference": speakers,
        "evidence": proofs,
    }
    return {
        role: text_file(f"{role}.txt", (_line(*row) for row in sorted(set(given))))
        for role, given in rows.items()
    }


def companion_file(path: Path) -> list[Path]:
    """Return the `.evidence` file beside a `.label` file, or the reverse, compressed or not."""
    found = _RUN_FILE.fullmatch(path.name)
    if not (found and path.is_file()):
        return []
    stem, kind, ending = found.groups()
    others = {
        other[3]: sibling
        for sibling in path.parent.iterdir()
        if (other := _RUN_FILE.fullmatch(sibling.name))
        and other[1] == stem
        and other[2].lower() != kind.lower()
        and sibling.is_file()
    }
    return [others.get(ending) or others[min(others)]] if others else []


def _run_file(files: Sequence[Source], kind: str) -> Source:
    named = [(file, _RUN_FILE.fullmatch(file.name)) for file in files]
    found = [file for file, parts in named if parts and parts[2].lower() == kind]
    if len(found) != 1:
        raise fault(
            f"a run needs one .{kind} file, and this has {len(found) or 'none'}",
            "Give NAME.label with NAME.evidence beside it, or a folder or archive of those two.",
            examples=[file.name for file in found or files],
        )
    return found[0]


def _shot_list(source: Source) -> tuple[Table, Shots, Report]:
    report = Report()
    table = read_table(source, [VIDEO, SHOT, START, END], report, layouts=_SHOT_LAYOUTS)
    shots = Shots.read(table)
    for column in ("start", "end"):
        if column in table:
            table.numbers(column)
    report.check()
    return table, shots, report


def _evidence(table: Table, allowed: Sequence[str]) -> Evidence:
    sources = [source.lower() for source in table.text("source")]
    if wrong := [row for row, source in enumerate(sources) if source not in allowed]:
        choices = f"{', '.join(allowed[:-1])} or {allowed[-1]}"
        table.error(f"a source is not {choices}", f"Write {choices}.", wrong, "source")
    return Evidence(Shots.read(table), TextColumn.read(table, "name"), sources)


def _check_names(
    label_table: Table, labelled: TextColumn, evidence_table: Table, proven: TextColumn
) -> None:
    """Refuse unless the evidence has exactly one row for each name of the labels."""
    repeated = np.bincount(proven.codes)[proven.codes] > 1
    if repeated.any():
        what = "a name has more than one row of evidence"
        evidence_table.error(what, "Keep its best row.", repeated, "name")
    if lacking := sorted(set(labelled.distinct) - set(proven.distinct)):
        what = "a name has no evidence"
        remedy = "Add one row for it to the .evidence file, or remove its labels."
        label_table.error(what, remedy, sorted(rows[0] for rows in labelled.rows(lacking)), "name")
    if spare := sorted(set(proven.distinct) - set(labelled.distinct)):
        what = "there is evidence for a name that has no label"
        remedy = "Remove the row, or spell the name as the .label file does."
        evidence_table.error(what, remedy, sorted(rows[0] for rows in proven.rows(spare)), "name")


def _as_tuples(shots: Shots) -> Iterator[Shot]:
    return ((video[0], number) for video, number in shots)


def _line(shot: Shot, *rest: str) -> str:
    return " ".join([shot_text(shot[:1], shot[1]), *rest])
