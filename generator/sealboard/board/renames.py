"""The names that a benchmark and its teams have had.

A rename moves folders on main, and adds to the ledger. Results, attempts, sealed references and
judgments stay as they are under the *first* name, so that no record is ever rewritten. A name that
was given up is never given to another.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from sealboard.board.benchmark import Benchmark
from sealboard.board.records import RESULTS
from sealboard.errors import fault

Named = Literal["team", "benchmark"]


def benchmark_names(benchmark: Benchmark) -> Sequence[str]:
    """Return a benchmark's names, from the first to the present one."""
    return benchmark.ledger.names or [benchmark.slug]


def team_names(benchmark: Benchmark, team: str) -> Sequence[str]:
    """Return a team's names in a benchmark, from the first to the present one, given any."""
    return next((names for names in benchmark.ledger.team_names if team in names), [team])


def first_slug(benchmark: Benchmark) -> str:
    """Return the name that a benchmark's records are kept under."""
    return benchmark_names(benchmark)[0]


def first_name(benchmark: Benchmark, team: str) -> str:
    """Return the name that a team's records are kept under."""
    return team_names(benchmark, team)[0]


def present_id(benchmark: Benchmark, id: str) -> str:
    """Return a `team` or a `team/run` with the name that the team has now."""
    return benchmark.present_id(id)


def every_path(benchmark: Benchmark, name: str) -> list[str]:
    """Return the paths that one of a benchmark's files has had in the board."""
    return sorted({f"benchmarks/{slug}/{name}" for slug in benchmark_names(benchmark)})


def results_folder(benchmark: Benchmark) -> Path:
    """Return where a benchmark's results are kept."""
    return benchmark.root / RESULTS / first_slug(benchmark)


def former_names(benchmarks: Iterable[Benchmark], kind: Named) -> dict[str, str]:
    """Return the present name for each one that a team, or a benchmark, has given up."""
    ledgers = [benchmark.ledger for benchmark in benchmarks]
    if kind == "team":
        histories = [names for ledger in ledgers for names in ledger.team_names]
    else:
        histories = [ledger.names for ledger in ledgers]
    return {name: names[-1] for names in histories for name in names if name != names[-1]}


def check_not_given_up(benchmarks: Iterable[Benchmark], kind: Named, name: str) -> None:
    """Refuse a name for a new team or benchmark, if another has had it."""
    if present := former_names(benchmarks, kind).get(name):
        what = f"the {kind} '{name}' has been renamed to '{present}', and its old name stays taken"
        raise fault(what, f"Use '{present}' for that {kind}, or choose another name.")
