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
        f"exception by merging a pull request. {_after_close(benchmark)}".rstrip(),
    )


def _after_close(benchmark: Benchmark) -> str:
    if benchmark.closed:
        return "The run is then marked late."
    later = "Late runs are taken once the final scores are revealed."
    return later if benchmark.settings.rules.late_runs else ""


def check_not_official(benchmark: Benchmark, team: str, names: Iterable[str]) -> None:
    """Refuse to replace or withdraw runs that the revealed ranking has."""
    if official := sorted(set(names) & set(benchmark.official_names.get(team, ()))):
        raise fault(
            f"the final scores of {benchmark.slug} are out, and official runs stay as they were",
            "Give a new run another name. To take one off the board, ask a maintainer.",
            file=f"submissions/{team}/{benchmark.slug}/{official[0]}",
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
    kept = [run for run in kept if not benchmark.official_run(run)]  # Late runs count apart.
    benchmark.settings.rules.check_kept([*kept, *sent], report)


def check_contact(benchmark: Benchmark, team: Team, paths: Iterable[str], report: Report) -> None:
    """Report a team that owes a contact address, given the paths that its folder would have."""
    if benchmark.settings.rules.contact and not any(map(is_contact, paths)):
        report.error(
            "the organisers need a contact address, and the team has given none",
            "Submit with --email ADDRESS, or give it in the form. Only key holders can read it.",
            file=f"submissions/{team.name}",
        )
