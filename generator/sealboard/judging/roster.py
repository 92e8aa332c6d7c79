"""Who judges a benchmark."""

import re
from collections.abc import Iterator

from sealboard.board.benchmark import Benchmark
from sealboard.board.judging import JudgingSettings
from sealboard.board.renames import first_name
from sealboard.board.repository import Board
from sealboard.board.sealing import recipient
from sealboard.board.site import KEYS_FILE
from sealboard.board.team import Team, team_file
from sealboard.errors import Report, fault, suggestion
from sealboard.judging.items import Judge
from sealboard.judging.packets import HOLDERS


def settings_of(benchmark: Benchmark) -> JudgingSettings:
    """Return how a benchmark is judged, or say that it is not."""
    if benchmark.settings.judging is None:
        raise fault(
            "this benchmark is not judged",
            "Add the line `judging: {}` to make its references from the runs.",
            file=benchmark.settings_file,
        )
    return benchmark.settings.judging


def roster(board: Board, benchmark: Benchmark, report: Report) -> list[Judge]:
    """Return the judges and organisers, and report why a member with a key is not among them."""
    settings = settings_of(benchmark)
    judges = [] if settings.organisers else list(_holders(board, report))
    for team in board.teams(report):
        members = list(_members(benchmark, team, team.name in settings.organisers, report))
        if not settings.agreement or benchmark.slug in team.settings.accepts:
            judges += members
        elif members:
            report.warn(
                "the team has not accepted the agreement, so it is given nothing to judge",
                f"Add `accepts: [{benchmark.slug}]`.",
                file=team_file(team.name),
            )
    file = benchmark.settings_file
    for name in sorted(set(settings.organisers) - set(board.team_names)):
        what = f"the organisers' team '{name}' does not exist"
        report.warn(what, suggestion(name, board.team_names), file=file)
    if not any(judge.organiser for judge in judges):
        remedy = "Give a member of the organisers' team a `key` in its team.yml."
        report.warn("there is no organiser to judge evidence and stuck items", remedy, file=file)
    if all(judge.organiser for judge in judges):
        remedy = "Ask each team to give a member a `key` in its team.yml."
        report.warn("no team has a judge yet, so the teams' items wait", remedy, file=file)
    return judges


def _members(benchmark: Benchmark, team: Team, organisers: bool, report: Report) -> Iterator[Judge]:
    for member in {member.login.lower(): member for member in team.settings.members}.values():
        if member.key and member.judge:
            with report.collecting(file=team_file(team.name)):
                recipient(member.key)
                name = f"{first_name(benchmark, team.name)}/{member.login.lower()}"
                yield Judge(name, member.key, organisers, member.id)


def _holders(board: Board, report: Report) -> Iterator[Judge]:
    taken: set[str] = set()
    for holder in board.keyring.holders:
        name = re.sub("[^a-z0-9]+", "-", holder.name.lower()).strip("-") or "holder"
        while name in taken:
            name += "-again"
        taken.add(name)
        with report.collecting(file=KEYS_FILE):
            recipient(holder.key)
            yield Judge(f"{HOLDERS}/{name}", holder.key, organiser=True)
