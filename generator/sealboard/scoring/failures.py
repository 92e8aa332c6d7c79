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
    stores = [ResultStore(scorer, recipients=()) for scorer in Scorer(benchmark, key).splits]
    for store in stores:
        for run in filter(store.has, runs):
            if failure := store.read(run).failure:
                found.append(replace(failure, file=f"{run.id} on {store.scorer.split.name}"))
    live = [store for store in stores if store.scorer.split.kind == "live"]
    teams = [team] if team else subfolders(history.folder / "attempts")
    for attempt in (a for name in teams for a in history.attempts(name) if a.failed):
        store = live[0] if live and not attempt.late else stores[-1]
        if failure := store.read_attempt(attempt).failure:
            place = f"{attempt.team}/{attempt.run} on {store.scorer.split.name}"
            place += f", attempt {attempt.number} (#{attempt.pull_request})"
            found.append(replace(failure, file=place))
    return found
