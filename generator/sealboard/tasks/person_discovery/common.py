"""What both years share: the queries, the list of shots, and validation against it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sealboard.errors import SHOWN, Problem, Report, fault
from sealboard.metrics.base import Integers
from sealboard.reading.ids import likely_cause
from sealboard.reading.source import Source, text_file
from sealboard.reading.tables import Table, read_table
from sealboard.tasks.base import Files, Items
from sealboard.tasks.person_discovery.columns import NAME, VIDEO, Shots, shot_text

SAMPLE_NAMES = ("example_person_one", "example_person_two")
"""Real names are answers, so a sample run has these."""


@dataclass(frozen=True)
class Answers:
    """A split's queries. `relevant` has, for each, its rows of `shots`."""

    queries: Sequence[str]
    shots: Shots
    relevant: Sequence[Integers]
    notes: Sequence[Problem]


def videos_of(answers: Answers) -> Items:
    """Return the videos that a split has answers for. Splits differ in these, and share queries."""
    shots = answers.shots
    return Items([" ".join(shots.videos[video]) for video in sorted(set(shots.video.tolist()))])


def read_queries(files: Files, otherwise: Sequence[str], report: Report) -> list[str]:
    """Return the distinct names of the `queries` file, or `otherwise` without one."""
    queries = list(otherwise)
    if "queries" in files:
        table = read_table(files["queries"], [NAME], report)
        report.check()
        queries = list(dict.fromkeys(table.text("name")))
    if not queries:
        raise fault(
            "no query is left to score",
            "Check that the reference names somebody, in the videos that are scored.",
            file=files["reference"].name,
        )
    return queries


def check_shots(table: Table, shots: Shots, listed: Shots, report: Report) -> None:
    """Refuse rows whose shot is not in the public list, and name the likely cause."""
    known_video = shots.in_videos(listed.videos)
    if not known_video.all():
        strange = [" ".join(video) for video in sorted(set(shots.videos) - set(listed.videos))]
        report.error(
            "a video is not in the list of shots",
            likely_cause(strange, [" ".join(video) for video in listed.videos])
            or "Remove these rows, or copy the ids from that list.",
            file=table.name,
            lines=table.lines[~known_video],
            examples=shots[~known_video].texts(),
            unit=table.unit,
        )
    if (unlisted := known_video & ~shots.among(listed)).any():
        report.error(
            "a shot is not in the list of shots",
            "Use the benchmark's own shots and their numbers.",
            file=table.name,
            lines=table.lines[unlisted],
            examples=shots[unlisted].texts(),
            unit=table.unit,
        )


def warn_of_unlisted_shots(file: str, shots: Shots, listed: Shots | None) -> list[Problem]:
    """Warn of reference shots that are not in the public list. Raise if none of them is."""
    if listed is None or not (unlisted := ~shots.among(listed)).any():
        return []
    remedy = "No valid run can find them. Is this the list of the same videos?"
    examples = tuple(shots[unlisted][:SHOWN].texts())
    if unlisted.all():
        raise fault("none of its shots is in the list", remedy, file=file, examples=examples)
    what = f"the list of shots lacks {unlisted.sum():,} of the reference's rows"
    return [Problem(what, remedy, file, examples=examples)]


def derive_shots(
    given: Files, splits: Sequence[Files], read: Callable[[Source], Shots]
) -> dict[str, Source]:
    """Merge the splits' shots into one sorted list without times, unless one is given already."""
    sources = [split["shots"] for split in splits if "shots" in split]
    if "shots" in given or not sources:
        return {}
    shots = sorted({shot for source in sources for shot in read(source)})
    return {"shots": text_file("shots.txt", (shot_text(*shot) for shot in shots))}


def refuse_names(source: Source, report: Report) -> None:
    """Report a public file whose header has a column of names."""
    columns = [VIDEO, replace(NAME, required=False)]
    if "name" in read_table(source, columns, Report(), layouts=[["video"]], trailing=True):
        report.error(
            "this file would be public, but it has a column of names, which are answers",
            "Remove that column.",
            file=source.name,
        )


def sample_shots(listed: Shots | None, video: Sequence[str]) -> list[str]:
    """Return a few shots for a sample run: listed ones, or else some of an example video."""
    example = Shots([tuple(video)], np.zeros(3, np.int64), np.arange(1, 4))
    return list((example if listed is None else listed[:3]).texts())
