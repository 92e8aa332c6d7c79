"""Finding a task's failures among the sealed Results, for a key holder."""

from dataclasses import replace

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.storage import subfolders
from sealboard.errors import Problem, Report
from sealboard.results.attempts import History
from sealboard.scoring.scorer import Scorer
from sealboard.scoring.store import ResultStore


def stored_failures(
    board: Board, benchmark: Benchmark, key: Key, team: str | None
) -> list[Problem]:
    """Return the failures of the runs on main and of attempts, with their output."""
    history, found = History(benchmark), []
    runs = board.runs(benchmark.slug, Report(), team=team)
    for scorer in Scorer(benchmark, key).splits:
        store, split = ResultStore(scorer, recipients=()), scorer.split
        for run in filter(store.has, runs):
            if failure := store.read(run).failure:
                found.append(replace(failure, file=f"{run.id} on {split.name}"))
        teams = [team] if team else subfolders(history.folder / "attempts")
        for attempt in (a for name in teams for a in history.attempts(name) if a.failed):
            if split.kind == "live" and (failure := store.read_attempt(attempt).failure):
                place = f"{attempt.team}/{attempt.run} on {split.name}, attempt {attempt.number}"
                found.append(replace(failure, file=f"{place} (#{attempt.pull_request})"))
    return found
