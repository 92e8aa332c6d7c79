"""Renaming a team or a benchmark, and noticing one that was moved by hand.

The folder that gives the name moves last, so running an interrupted rename again finishes it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import yaml

from sealboard.board.benchmark import Benchmark
from sealboard.board.ledger import Ledger
from sealboard.board.names import check_name
from sealboard.board.records import RESULTS
from sealboard.board.renames import (
    Named,
    benchmark_names,
    check_not_given_up,
    first_name,
    first_slug,
    former_names,
    results_folder,
    team_names,
)
from sealboard.board.repository import Board
from sealboard.board.settings import read_settings
from sealboard.board.site import KEYS_FILE
from sealboard.board.storage import subfolders, write_file
from sealboard.board.suite import suite_file
from sealboard.board.team import team_file
from sealboard.errors import Report, fault, suggestion
from sealboard.git import ask_git
from sealboard.reading.source import Source
from sealboard.reading.text import decode
from sealboard.results.standings import Standings

_FOLDERS: dict[Named, str] = {"team": "submissions", "benchmark": "benchmarks"}


@dataclass(frozen=True, order=True)
class Move:
    """A change of a team's or a benchmark's name."""

    kind: Named
    old: str
    new: str


def rename(board: Board, move: Move) -> None:
    """Give a team or a benchmark another name, or finish a move that was made by hand."""
    if move.kind == "benchmark" and _is_suite(board, move):
        _rename_suite(board, move.old, move.new)
        return
    benchmarks = [*map(board.benchmark, board.slugs), *board.suites(Report())]
    parent = board.root / _FOLDERS[move.kind]
    present = subfolders(parent)
    check_name(move.new, move.kind)
    if move.old not in present and move not in moves_by_hand(board):
        if former_names(benchmarks, move.kind).get(move.old) == move.new:
            return
        check_not_given_up(benchmarks, move.kind, move.old)
        remedy = suggestion(move.old, present)
        raise fault(f"the board has no such {move.kind}", remedy, examples=[move.old])
    if move.old in present and (parent / move.new).exists():
        raise fault(f"the {move.kind} '{move.new}' exists already", "Choose another name.")
    former = former_names(benchmarks, move.kind)
    if former.get(move.new) != move.old and former.get(move.old) != move.new:
        check_not_given_up(benchmarks, move.kind, move.new)
        _check_no_attempts(board, benchmarks, move)
    if move.kind == "team":
        _rename_team(board, [*map(board.benchmark, board.slugs)], move.old, move.new)
    else:
        _rename_benchmark(board, move.old if move.old in present else move.new, move.old, move.new)
    if move.old in present:
        (parent / move.old).rename(parent / move.new)


def check_moves(board: Board, report: Report) -> None:
    """Report each team and benchmark whose folder does not have the name that its records have."""
    for move in moves_by_hand(board):
        report.error(
            f"this {move.kind} was moved by hand from '{move.old}', which cuts it off from its "
            "runs and attempts",
            f"Run `sealboard rename {move.kind} {move.old} {move.new}`, or move it back.",
            file=f"{_FOLDERS[move.kind]}/{move.new}",
        )
    benchmarks = board.benchmarks_and_suites()
    for kind, folder in _FOLDERS.items():
        for old, new in former_names(benchmarks, kind).items():
            if (board.root / folder / old).is_dir():
                report.error(
                    f"the {kind} of this name has been renamed to '{new}'",
                    f"Finish that with `sealboard rename {kind} {old} {new}`. "
                    "If this is another one, give its folder another name.",
                    file=f"{folder}/{old}",
                )


def moves_by_hand(board: Board) -> list[Move]:
    """Return the moves that no ledger knows of, as far as git and the results show them."""
    benchmarks = board.benchmarks_and_suites()
    seen = {*_moves_in_git(board), *_moves_in_results(board, benchmarks)}
    seen |= {Move("benchmark", first_slug(b), b.slug) for b in benchmarks}
    found = set()
    for kind, folder in _FOLDERS.items() if benchmarks else ():
        former, present = former_names(benchmarks, kind), set(subfolders(board.root / folder))
        for move in seen:
            old = former.get(move.old, move.old)
            if move.kind == kind and old not in present and move.new in present:
                found.add(Move(kind, old, move.new))
    return sorted(found)


def _moves_in_git(board: Board) -> Iterator[Move]:
    """Follow the files that were moved unchanged, in the commits and since the last one."""
    paths = "benchmarks/*/ledger.yml", "benchmarks/*.age", "submissions/*/team.yml"
    options = "--relative", "--name-status", "--diff-filter=R", "-M100%", "--", *paths
    log = ask_git(board.root, "log", "--reverse", "--topo-order", "--format=", *options) or b""
    staged = ask_git(board.root, "diff", "--cached", *options) or b""
    origins: dict[tuple[str, str], str] = {}
    for line in filter(None, (log + staged).decode(errors="replace").splitlines()):
        (folder, old), (_, new) = (path.split("/")[:2] for path in line.split("\t")[1:])
        # The files of one move come one after another, and the first has done the work.
        if (folder, old) in origins or (folder, new) not in origins:
            origins[folder, new] = origins.pop((folder, old), old)
    for (folder, new), old in origins.items():
        yield Move("team" if folder == "submissions" else "benchmark", old, new)


def _moves_in_results(board: Board, benchmarks: Sequence[Benchmark]) -> Iterator[Move]:
    """Find the runs that the results know under a team or a benchmark that is gone."""
    results, slugs = board.root / RESULTS, {first_slug(b): b for b in benchmarks}
    for slug in subfolders(results):
        folder, own = results / slug, slugs.get(slug)
        teams = {first_name(own, team) for team in board.team_names} if own else set()
        recorded = [*folder.glob("receipts/*/"), *folder.glob("scores/*/*/")]
        if all(path.name in teams for path in recorded) and own and not (folder / "items").exists():
            continue
        owners = {path.stem: path.parent.name for path in folder.glob("receipts/*/*.json")}
        for path in folder.glob("standings/*.json"):
            with Report().collecting():
                standings = Standings.read(path)
                digests = {id: entry.digest for id, entry in standings.entries.items()}
                for id, digest in (digests | standings.withheld).items():
                    team, _, name = id.partition("/")
                    owners[f"{name}.{digest[:16]}"] = team
        for benchmark in [own] if own else benchmarks:
            for run in board.runs(benchmark.slug, Report()):
                if owner := owners.get(f"{run.name}.{run.digest[:16]}"):
                    yield Move("team", owner, run.team)
                    yield Move("benchmark", slug, benchmark.slug)


def _check_no_attempts(board: Board, benchmarks: Sequence[Benchmark], move: Move) -> None:
    """Refuse a name that has attempts of its own, such as those of a team that was deleted."""
    if move.kind == "team":
        folders = [results_folder(benchmark) / "attempts" / move.new for benchmark in benchmarks]
    else:
        folders = [board.root / RESULTS / move.new / "attempts"]
    if taken := [folder for folder in folders if folder.exists()]:
        remedy = "Choose another name. If you moved anything by hand, move it back first."
        raise fault("other attempts are recorded under this name", remedy, file=taken[0])


def _rename_team(board: Board, benchmarks: Sequence[Benchmark], old: str, new: str) -> None:
    def renamed(id: str) -> str:
        team, slash, run = id.partition("/")
        return new + slash + run if team == old else id

    for benchmark in benchmarks:
        ledger, names = benchmark.ledger, team_names(benchmark, old)
        others = [history for history in ledger.team_names if old not in history]
        benchmark.record(
            team_names=[*others, _ending_in(names, new)],
            disqualified={renamed(id): why for id, why in ledger.disqualified.items()},
        )
        for key in (["baselines"], ["judging", "organisers"]):
            _replace_values(board, benchmark.settings_file, key, renamed)
    _replace_values(board, KEYS_FILE, ["holders", "team"], renamed)


def _rename_benchmark(board: Board, folder: str, old: str, new: str) -> None:
    benchmark, teams = board.benchmark(folder), board.team_names
    places = [board.root / "submissions" / t / sub for t in teams for sub in ("", "_judgments")]
    places = [place for place in places if (place / old).is_dir()]
    if taken := [place / new for place in places if (place / new).exists()]:
        raise fault("this folder is in the way", "Move it out of the board.", file=taken[0])
    names = benchmark_names(benchmark) if benchmark.ledger.names else [old]
    benchmark.record(names=_ending_in(names, new))
    for team in teams:
        _replace_values(board, team_file(team), ["accepts"], lambda s: new if s == old else s)
    if suite := benchmark.settings.suite:
        _replace_values(board, suite_file(suite), ["parts"], lambda s: new if s == old else s)
    for place in places:
        (place / old).rename(place / new)


def _is_suite(board: Board, move: Move) -> bool:
    moved = not (board.root / "benchmarks" / move.old).exists()
    return board.is_suite(move.new if moved else move.old)


def _rename_suite(board: Board, old: str, new: str) -> None:
    """Its parts cannot be read while this is under way, so it reads none."""
    parent, present = board.root / "benchmarks", old if board.is_suite(old) else new
    ledger = read_settings(Ledger, board.root, f"benchmarks/{present}/ledger.yml")
    if present == old and (parent / check_name(new, "suite")).exists():
        raise fault(f"the benchmark '{new}' exists already", "Choose another name.")
    if new not in ledger.names:
        check_not_given_up(board.benchmarks_and_suites(), "benchmark", new)
    intact = [suite.slug for suite in board.suites(Report())]
    if present == new and old not in ledger.names and new in intact:
        raise fault("the board has no such benchmark", "Check its name.", examples=[old])
    names = ledger.model_copy(update={"names": _ending_in(ledger.names or [old], new)})
    write_file(parent / present / "ledger.yml", names.dump(), durable=True)
    for part in board.suite_settings(present).parts:
        _replace_values(board, f"benchmarks/{part}/benchmark.yml", ["suite"], lambda _: new)
    (parent / present).rename(parent / new)


def _ending_in(names: Sequence[str], new: str) -> list[str]:
    return [*names] if names[-1] == new else [*names, new]


def _replace_values(
    board: Board, file: str, keys: Sequence[str], replace: Callable[[str], str]
) -> None:
    """Replace the values under some keys of a YAML file, and leave its comments as they are."""
    path = board.root / file
    before = text = decode(Source(file, path.read_bytes())) if path.is_file() else ""
    for node in reversed(list(_scalars(yaml.compose(text, yaml.BaseLoader), keys))):
        if (value := replace(node.value)) != node.value:
            start, end = node.start_mark.index, node.end_mark.index
            quoted = value if yaml.safe_load(value) == value else f"'{value}'"
            text = text[:start] + quoted + text[end:]
    if text != before:
        write_file(path, text.encode(), durable=True)


def _scalars(node: yaml.Node | None, keys: Sequence[str]) -> Iterator[yaml.ScalarNode]:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _scalars(item, keys)
    elif isinstance(node, yaml.MappingNode) and keys:
        for key, value in node.value:
            yield from _scalars(value, keys[1:]) if key.value == keys[0] else ()
    elif isinstance(node, yaml.MappingNode):
        yield from (key for key, _ in node.value)
    elif isinstance(node, yaml.ScalarNode) and not keys:
        yield node
