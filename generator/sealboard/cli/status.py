"""`sealboard status`."""

import tempfile
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.run import Run
from sealboard.cli.common import say, table, warn
from sealboard.cli.members import own_key, own_key_option, repo_option, show_private, team_option
from sealboard.errors import Report
from sealboard.github.remote import Remote, connect
from sealboard.github.rules.eligibility import closes
from sealboard.github.team_records import TeamRecords, find_team, open_pulls_of, signed_in
from sealboard.results.attempts import Attempt
from sealboard.results.grid import Grid
from sealboard.words import when


@click.command("status")
@click.argument("slug", required=False)
@team_option
@repo_option
@own_key_option
def command(slug: str | None, team: str | None, repo: str | None, key_file: Path | None) -> None:
    """Show your team's runs, attempts, private scores and open pull requests.

    It needs no clone. The token comes from GH_TOKEN, GITHUB_TOKEN or `gh auth token`.
    """
    main, key = Remote(connect(repo)), own_key(key_file)
    user = signed_in(main)
    if own := find_team(main, user, team):
        say(f"Team {own.title} on {main.github.repository}")
        with tempfile.TemporaryDirectory() as folder:
            records, report = TeamRecords(main, own.name, Path(folder)), Report()
            for benchmark in (
                records.board.parts(slug) if slug else records.board.benchmarks(report)
            ):
                _show_benchmark(records, benchmark, key, main.github.now(), report)
            warn(*report.errors)
    else:
        say(f"{user.login} is in no team of {main.github.repository} yet.")
    pulls = open_pulls_of(main, own.ids if own else {user.id})
    say("")
    if not pulls:
        say("No open pull requests.")
    else:
        rows = ([p.url, p.title, p.answer.headline if p.answer else "No answer yet"] for p in pulls)
        table(["open pull request", "title", "the bot says"], rows, left=3)


def _show_benchmark(
    records: TeamRecords, benchmark: Benchmark, key: Key, now: datetime, report: Report
) -> None:
    runs, attempts = records.runs(benchmark.slug, report), records.attempts(benchmark)
    end = closes(benchmark)
    closing = f" It {'closed' if now > end else 'closes'} at {when(end)}." if end else ""
    say("")
    say(f"{benchmark.slug}: {_allowance(benchmark, attempts, now)}{closing}")
    if runs:
        say("")
        rows = ([run.name, _kind(benchmark, run), _sent(run)] for run in runs)
        table(["run", "kind", "sent"], rows, left=3)
    if public := [attempt for attempt in attempts if not attempt.private]:
        say("")
        rows = ([a.run, str(a.number), when(a.time), _shown(a)] for a in public)
        table(["public score of", "attempt", "time", "as shown then"], rows, left=4)
    show_private(list(records.private_scores(benchmark, key)))


def _allowance(benchmark: Benchmark, attempts: Sequence[Attempt], now: datetime) -> str:
    if not any(split.secret and split.told for split in benchmark.splits):
        return "runs cost no attempts."
    rules, late = benchmark.settings.rules, benchmark.takes_late_runs
    times = [attempt.counted_from for attempt in attempts if attempt.late == late]
    used = f"{len(times)} of your attempts {'for late runs ' * late}used."
    if not late and (end := closes(benchmark)) and now > end:
        return used
    return f"{used} {(rules.when_late if late else rules).allowance(times, now).describe()}"


def _kind(benchmark: Benchmark, run: Run) -> str:
    details = run.settings
    kinds = ["private" if details.private else "primary" if details.primary else "contrastive"]
    kinds += ["late"] if not details.private and _is_late(benchmark, run) else []
    kinds += ["anonymous"] if details.anonymous else []
    kinds += ["disqualified"] if run.id in benchmark.ledger.disqualified else []
    return ", ".join(kinds)


def _is_late(benchmark: Benchmark, run: Run) -> bool:
    """Go by the name, as the digest would take a download. An official run is never replaced."""
    return benchmark.official is not None and benchmark.official_run(run) is None


def _sent(run: Run) -> str:
    return when(run.settings.submitted) if run.settings.submitted else ""


def _shown(attempt: Attempt) -> str:
    """Return the ranking score that an attempt showed."""
    if not attempt.scores:
        return "failed" if attempt.failed else "no step on the Ladder"
    name, score = next(iter(attempt.scores.items()))
    decimals = 4 if attempt.precision is None else attempt.precision
    grid = (attempt.grids or {}).get(name, Grid(decimals=decimals))
    grid = grid.model_copy(update={"shift": 2 * attempt.percent})
    return f"{name} {'undefined' if score is None else grid.write(score)}"
