"""The rules that both `submit` and the bot hold a run to."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sealboard.board.benchmark import Benchmark
from sealboard.board.run import Run
from sealboard.board.team import Team, is_contact, team_file
from sealboard.errors import Report, SealboardError, fault
from sealboard.words import when


def closes(benchmark: Benchmark) -> datetime | None:
    """Return when a benchmark stops taking runs: at its deadline, or once its secrets are out."""
    ends = benchmark.settings.rules.deadline, benchmark.ledger.revealed, benchmark.ledger.retired
    return min(filter(None, ends), default=None)


def too_late(benchmark: Benchmark, end: datetime) -> SealboardError:
    """Return the error for a change that came after the benchmark closed."""
    return fault(
        f"the benchmark {benchmark.slug} closed at {when(end)}, before this reached GitHub",
        "Runs can no longer be added, replaced or made primary. A maintainer can make an "
        "exception by merging a pull request.",
    )


def check_entry(
    benchmark: Benchmark, team: Team, sent: Sequence[Run], kept: Sequence[Run], report: Report
) -> None:
    """Report why a team may not enter the runs `sent`, beside those that it has and keeps."""
    if benchmark.settings.terms and not team.has_accepted(benchmark.slug, benchmark.settings.suite):
        report.error(
            f"the team has not accepted the terms of {benchmark.slug}",
            f"Read them on the site. Submit with --accept, or add `accepts: [{benchmark.slug}]`.",
            file=team_file(team.name),
        )
    benchmark.settings.rules.check_kept([*kept, *sent], report)


def check_contact(benchmark: Benchmark, team: Team, paths: Iterable[str], report: Report) -> None:
    """Report a team that owes a contact address, given the paths that its folder would have."""
    if benchmark.settings.rules.contact and not any(map(is_contact, paths)):
        report.error(
            "the organisers need a contact address, and the team has given none",
            "Submit with --email ADDRESS, or give it in the form. Only key holders can read it.",
            file=f"submissions/{team.name}",
        )
