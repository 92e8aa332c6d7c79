"""What a team may keep to itself, and who may decide whose keys open its files."""

from sealboard.board.benchmark import Benchmark
from sealboard.board.run import RUN_FILE, Run
from sealboard.board.sealing import recipient
from sealboard.board.team import Member, Team, team_file
from sealboard.errors import Report


def check_privacy(benchmark: Benchmark, run: Run, report: Report) -> None:
    """Report a run that is private or named where the benchmark does not allow that."""
    file = f"{run.folder}/{RUN_FILE}"
    if run.settings.private and not benchmark.settings.rules.private_runs:
        report.error("this benchmark takes no private runs", "Leave out --private.", file=file)
    if benchmark.demands_anonymity and not run.settings.anonymous:
        what = "runs are anonymous here until the reveal, and this one is not"
        report.error(what, "Submit with --anonymous, or add `anonymous: true`.", file=file)


def check_private_score(benchmark: Benchmark, team: Team, run: Run, report: Report) -> None:
    """Report a new run whose score cannot be private, or that nobody in its team could open."""
    if run.settings.private and benchmark.closed:
        what = "the final scores are out, and a late run cannot be private"
        report.error(what, "Leave out --private.", file=run.folder)
    if benchmark.keeps_scores_private and not run.sealed:
        what = "live scores are private here, so a run must be sealed"
        report.error(what, "Write it with `sealboard submit`.", file=run.folder)
    if (run.settings.private or benchmark.keeps_scores_private) and not team.keys:
        report.error(
            "the score would be sealed to the team, and no member has a key",
            "Send the run with `sealboard submit`, which makes one, or run `sealboard keys "
            "register` first.",
            file=team_file(team.name),
        )


def changed_keys(before: Team | None, after: Team) -> list[Member]:
    """Return the members whose keys a change adds, replaces or removes, having checked them."""
    old = before.settings.members if before else []
    known = {(member.id, member.key) for member in old}
    changed = [member for member in after.settings.members if (member.id, member.key) not in known]
    report = Report()
    for key in filter(None, (member.key for member in changed)):
        with report.collecting(file=team_file(after.name)):
            recipient(key)
    report.check()
    had_one = {member.id for member in old if member.key}
    return [member for member in changed if member.key or member.id in had_one]
