"""All that can be checked about a board without its key."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sealboard.board.benchmark import Benchmark, role_of
from sealboard.board.keys import Key
from sealboard.board.ledger import version_folder
from sealboard.board.references import open_references, read_sealed
from sealboard.board.repository import Board
from sealboard.board.rules import check_details
from sealboard.board.run import Run
from sealboard.board.sealing import SUFFIX, check_sealed, recipient
from sealboard.board.site import KEYS_FILE
from sealboard.board.storage import DRAFT, Folder, subfolders
from sealboard.board.submission import check_stored, open_run, validate
from sealboard.board.team import Team, team_file
from sealboard.errors import Report, suggestion
from sealboard.maintenance.disclosure import check_disclosure, describe_disclosure
from sealboard.maintenance.official import check_official
from sealboard.maintenance.renaming import check_moves
from sealboard.maintenance.rotation import lacks_holders
from sealboard.maintenance.suites import check_suite
from sealboard.results.reported import check_reported


@dataclass(frozen=True)
class Checked:
    """How much was checked, and what was found."""

    benchmarks: int
    teams: int
    runs: int
    report: Report
    disclosure: Mapping[str, str]
    """By benchmark, how much a team's attempts can reveal, where that has a bound."""


def check_board(board: Board) -> Checked:
    """Check every file of a board. Sealed runs are validated when they are scored."""
    report = Report()
    with report.collecting():
        _ = board.settings
    with report.collecting(file=KEYS_FILE):
        for key in board.keyring.recipients:
            recipient(key)
    teams = board.teams(report)
    _check_teams(board, teams, report)
    _check_drafts(board, report)
    check_moves(board, report)
    benchmarks, count = board.benchmarks(report), 0
    disclosure = {}
    for benchmark in benchmarks:
        runs = board.runs(benchmark.slug, report, private=True)
        count += len(runs)
        with report.collecting():
            _check_benchmark(benchmark, report)
            _check_runs(benchmark, runs, report)
            _check_holders(board, runs, report)
            check_official(board, benchmark, runs, report)
            check_reported(benchmark, report)
            check_disclosure(benchmark, report)
            if bound := describe_disclosure(benchmark):
                disclosure[benchmark.slug] = bound
    for suite in board.suites(report):
        check_suite(suite, report)
        with report.collecting():
            check_reported(suite, report)
    report.errors = list(dict.fromkeys(report.errors))
    return Checked(len(benchmarks), len(teams), count, report, disclosure)


def _check_teams(board: Board, teams: Sequence[Team], report: Report) -> None:
    slugs, teams_of = board.slugs, defaultdict(list)
    for team in teams:
        for account in team.ids:
            teams_of[account].append(team)
        if lacking := [member.login for member in team.settings.members if not member.id]:
            report.warn(
                "a member has no GitHub id, and cannot submit by pull request",
                "Add 'id', which `gh api users/LOGIN --jq .id` prints.",
                file=team_file(team.name),
                examples=lacking,
            )
        for slug in subfolders(board.root / "submissions" / team.name):
            if slug not in slugs:
                folder = f"submissions/{team.name}/{slug}"
                report.error("there is no such benchmark", suggestion(slug, slugs), file=folder)
    for shared in teams_of.values():
        if len(shared) > 1:
            board.check_members(shared[-1], report)


def _check_drafts(board: Board, report: Report) -> None:
    for folder in sorted(board.root.glob(f"submissions/*/*/{DRAFT}*/")):
        report.error(
            "a command was killed while it replaced a run, and git ignores what it left here",
            "Run that command again. If the run is still missing, restore it from git. "
            "Then remove this folder.",
            file=folder.relative_to(board.root).as_posix(),
        )


def _check_holders(board: Board, runs: Sequence[Run], report: Report) -> None:
    for run in runs:
        if lacks_holders(board, run):
            report.warn(
                "this run was sealed before a key holder was added, who cannot open it",
                "Run `sealboard keys reseal` with the key of an earlier holder.",
                file=run.folder,
            )


def _check_benchmark(benchmark: Benchmark, report: Report) -> None:
    metrics, _ = benchmark.metrics, benchmark.public
    benchmark.task.check_public(benchmark.public_files, report)
    _check_no_answers(benchmark, report)
    stored = set(Folder(benchmark.root, f"{benchmark.folder}/references"))
    for split in benchmark.splits:
        for version in split.versions:
            name = version_folder(split.kind, version.version).removeprefix("references/")
            stored -= {name + SUFFIX}
            with report.collecting():
                if version.salt:
                    stored -= {file for file in stored if file.startswith(f"{name}/")}
                    files = open_references(benchmark, split.kind, version, Key()).files
                    if version == split.reference:
                        benchmark.task.read_reference({**benchmark.public_files, **files}, metrics)
                else:
                    file = f"{benchmark.folder}/references/{name}{SUFFIX}"
                    check_sealed(read_sealed(benchmark, split.kind, version), file=file)
    for name in sorted(stored):
        report.error(
            "the ledger knows nothing of this file",
            "Remove it. If it holds secret answers, make sure that git has not taken it.",
            file=f"{benchmark.folder}/references/{name}",
        )


def _check_no_answers(benchmark: Benchmark, report: Report) -> None:
    """Report a plain file in a benchmark's folder that is named after a role with answers."""
    for name in Folder(benchmark.root, benchmark.folder):
        role = role_of(name.removeprefix("public/"))
        if benchmark.task.holds_answers(role) and not name.endswith((".md", ".py")):
            report.error(
                "this file is named as answers, but it is not sealed and nothing is scored on it",
                "Move it out of the board, and give it to `sealboard benchmark update --ref`.",
                file=f"{benchmark.folder}/{name}",
            )


def _check_runs(benchmark: Benchmark, runs: Sequence[Run], report: Report) -> None:
    settings, by_team = benchmark.settings, defaultdict(list)
    for run in runs:
        by_team[run.team, benchmark.is_late(run)].append(run)
        check_details(run, settings.fields, settings.rules, report)
        with report.collecting():
            check_stored(benchmark, run)
        if not run.sealed:
            found = Report()
            with found.collecting():
                found.warnings += validate(benchmark, open_run(benchmark, run, Key()).files)[1]
            report.errors += [replace(p, file=f"{run.folder}/{p.file}") for p in found.errors]
            report.warnings += [replace(p, file=f"{run.folder}/{p.file}") for p in found.warnings]
    # A maintainer may keep more runs than a pull request may, so this is no error on main.
    kept = Report()
    for team_runs in by_team.values():
        settings.rules.check_kept(team_runs, kept)
    report.warnings += kept.errors
    known = sorted({name for run in runs for name in (run.team, run.id)})
    for name in settings.baselines:
        if name not in known:
            file = benchmark.settings_file
            report.warn(f"the baseline '{name}' has no run", suggestion(name, known), file=file)
