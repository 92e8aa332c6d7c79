"""Scores that are sealed to their team, in place of the figures in the bot's comment."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import AwareDatetime, ValidationError

from sealboard.board.benchmark import Benchmark, Split
from sealboard.board.keys import Key
from sealboard.board.records import Part, Record
from sealboard.board.renames import first_name, first_slug, results_folder
from sealboard.board.run import Run
from sealboard.board.sealing import SUFFIX, Content, Label, seal, unseal
from sealboard.board.storage import write_file
from sealboard.errors import fault
from sealboard.metrics.base import Metric
from sealboard.results.grid import score_grid
from sealboard.results.standings import Entry

_FILE = "scores.json"


class Figure(Part):
    """A score and its 95 % interval, as a team is shown them in public or in private."""

    score: str
    interval: str = ""


class PrivateSplit(Part):
    """What a team is shown of one split. Under the Ladder, only a step has `scores`."""

    name: str
    scores: dict[str, Figure]
    rank: int | None
    """The place that the run would have taken, among `ranked` runs."""
    ranked: int


class PrivateScore(Record):
    """What a team is shown of one run."""

    run: str
    time: AwareDatetime
    commit: str
    attempt: int | None
    splits: list[PrivateSplit]


def write_figure(benchmark: Benchmark, split: Split, entry: Entry, metric: Metric) -> Figure:
    """Return one of an entry's scores as text."""
    grid = score_grid(benchmark, split, metric)
    score, ends = entry.scores[metric.name], entry.intervals.get(metric.name)
    if score is None:
        return Figure(score="undefined")
    return Figure(
        score=grid.write(score), interval=grid.write_interval(score, ends) if ends else ""
    )


def private_folder(benchmark: Benchmark, team: str) -> Path:
    """Return where a team's private scores are kept."""
    return results_folder(benchmark) / "private" / first_name(benchmark, team)


def private_file(benchmark: Benchmark, run: Run) -> Path:
    """Return the place of the private score of a run's present files."""
    return private_folder(benchmark, run.team) / f"{run.name}.{run.digest[:16]}{SUFFIX}"


def write_private(
    benchmark: Benchmark,
    run: Run,
    score: PrivateScore,
    holders: Sequence[str],
    readers: Sequence[str],
) -> None:
    """Seal a score to its team, in a file whose size does not depend on the score."""
    each = 256 + sum(len(json.dumps(metric.name)) + 160 for metric in benchmark.metrics)
    padded = score.model_dump_json().encode().ljust(512 + each * len(benchmark.splits))
    path = private_file(benchmark, run)
    label = _label(benchmark, run.team, path)
    write_file(
        path, seal(label, Content({_FILE: padded}), holders, readers=readers, compress=False)
    )


def read_private(benchmark: Benchmark, team: str, path: Path, key: Key) -> PrivateScore:
    """Open one of the files in a team's `private_folder`."""
    content = unseal(path.read_bytes(), _label(benchmark, team, path), key, file=path.name)
    try:
        return PrivateScore.model_validate_json(content.files.get(_FILE, b""))
    except ValidationError:
        what = "a newer sealboard sealed this score"
        raise fault(what, "Upgrade sealboard.", file=path.name) from None


def _label(benchmark: Benchmark, team: str, path: Path) -> Label:
    run, _, digest = path.name.removesuffix(SUFFIX).rpartition(".")
    return Label("score", first_slug(benchmark), first_name(benchmark, team), run, version=digest)
