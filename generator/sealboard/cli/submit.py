"""`sealboard submit`."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sealboard.board.anonymous import open_details
from sealboard.board.benchmark import Benchmark
from sealboard.board.contacts import check_address, write_contact
from sealboard.board.keys import Key, personal_key
from sealboard.board.names import check_same_title, name_and_title
from sealboard.board.references import open_references
from sealboard.board.repository import Board
from sealboard.board.run import RUN_FILE, Run, RunSettings
from sealboard.board.settings import make_settings
from sealboard.board.storage import write_file
from sealboard.board.submission import prepare_details, prepare_run, remove_run, write_run
from sealboard.board.suite import Suite
from sealboard.board.suite_submission import keep_other_parts, load_parts, prepare_parts
from sealboard.cli.boards import now, open_board, trust_option
from sealboard.cli.common import PATH, note, pairs, say, warn
from sealboard.cli.members import wait_and_show
from sealboard.errors import Report, SealboardError, fault
from sealboard.reading.source import Source
from sealboard.results.grid import score_grid
from sealboard.tasks.program import Program
from sealboard.words import when

if TYPE_CHECKING:
    from sealboard.github.submit.sending import Sent
    from sealboard.github.submit.submitter import Plan, Submitter

_UNTIL_REVEAL = "Runs are anonymous here until the reveal, which opens their details."
_NOT_HIDDEN = (
    "The site will not say who made this run, but GitHub shows who opened a pull request, and "
    "team.yml lists your account. The team's name, the run's name and its description are public."
)


@dataclass(frozen=True)
class _Request:
    """What was asked for. With no `path`, that is a withdrawal or an `edit`."""

    slug: str
    team: str
    name: str
    path: Path | None
    settings: RunSettings
    dry_run: bool
    edit: bool
    email: str | None

    def meant_among(self, runs: Sequence[Run]) -> list[Run]:
        """Return those of the team's runs that this replaces or withdraws."""
        meant = [run for run in runs if run.name == self.name]
        for run in meant:
            check_same_title(self.settings.title, run.name, run.title, "run")
        return meant

    def details(self, board: Board) -> RunSettings:
        """Return the details that were given, which are anonymous if the benchmark demands it."""
        demanded = board.benchmark_or_suite(self.slug).demands_anonymity
        if not (self.settings.anonymous or demanded):
            return self.settings
        note(f"{_UNTIL_REVEAL} {_NOT_HIDDEN}" if demanded else _NOT_HIDDEN)
        return self.settings.model_copy(update={"anonymous": True})

    def edited(self, board: Board, runs: Sequence[Run], readers: Sequence[str]) -> list[Run]:
        """Return a run, or its parts, with the details that were given in place of its own."""
        if not runs:
            remedy = "Check its name. To change one that is not merged, submit it again."
            raise fault("the board has no such run of your team", remedy, examples=[self.name])
        given = {k: value for k, value in self.details(board) if value and k != "submitted"}
        report, edited = Report(), []
        for run in runs:
            try:
                old = open_details(board.benchmark(run.benchmark), run, personal_key()).run.settings
            except SealboardError:
                what = "none of your keys opens the sealed details, so these replace them all"
                report.warn(what, "Give each of the authors, affiliation and links again.")
                old = run.settings
            fields = {**old.fields, **self.settings.fields}
            changes = {"anonymous": run.settings.anonymous, **given, "fields": fields}
            changed = replace(run, settings=old.model_copy(update=changes))
            edited.append(prepare_details(board, changed, readers, report))
        report.check()
        warn(*dict.fromkeys(report.warnings))
        return edited

    def prepare(self, board: Board, path: Path, readers: Sequence[str]) -> list[Run]:
        """Return the run, or for a suite one for each part that `path` has."""
        benchmark, report = board.benchmark_or_suite(self.slug), Report()
        team, name, settings = self.team, self.name, self.details(board)
        if isinstance(benchmark, Suite):
            files = load_parts(benchmark, path, report)
            runs = prepare_parts(board, benchmark, team, name, files, settings, report, readers)
        else:
            files = {self.slug: benchmark.task.load_run(path, benchmark.limits)}
            run, report.warnings = prepare_run(
                board, self.slug, team, name, files[self.slug], settings, readers
            )
            runs = [run]
        warn(*report.warnings)
        for part in map(board.benchmark, files):
            if self.dry_run and part.has_program:
                _try_program(part, files[part.slug])
        return runs


def _try_program(benchmark: Benchmark, files: Sequence[Source]) -> None:
    """Run a benchmark's scoring program on its public references, if this person agrees."""
    task = benchmark.task
    split = next((split for split in benchmark.scored_splits if split.kind == "open"), None)
    if not (split and isinstance(task, Program) and benchmark.trusted):
        more = "Add --trust-task to try the scoring program on the public references."
        none = "There are no public references to try the scoring program on."
        note(f"Only the names of the run's files were checked. {more if split else none}")
        return
    references = open_references(benchmark, split.kind, split.reference, Key()).files
    reference = task.read_reference(references, benchmark.metrics)
    outcome = task.score({file.name: file.data for file in files}, reference, benchmark.metrics)
    grids = {metric.name: score_grid(benchmark, split, metric) for metric in benchmark.metrics}
    scores = (f"{name} {grids[name].write(score)}" for name, score in outcome.scores.items())
    say(f"On {split.name}: {', '.join(scores)}.")


@click.command("submit")
@click.argument("slug")
@click.argument("path", type=PATH, metavar="RUN", required=False)
@click.option(
    "--team", required=True, help="Your team, as you write it. A first submission registers it."
)
@click.option("--name", required=True, help="The run's name. A run of that name is replaced.")
@click.option("--primary", is_flag=True, help="Make this the team's main run.")
@click.option("--description", default="", help="What the system does.")
@click.option("--author", "authors", multiple=True, metavar="NAME", help="Who made it.")
@click.option("--affiliation", default="", help="The authors' institution or company.")
@click.option("--paper", metavar="URL", help="A link to the paper.")
@click.option("--code", metavar="URL", help="A link to the code.")
@click.option(
    "--field",
    "fields",
    multiple=True,
    callback=pairs,
    metavar="KEY=VALUE",
    help="A benchmark's field.",
)
@click.option(
    "--private", is_flag=True, help="Seal the scores to your team. The run is not ranked."
)
@click.option(
    "--anonymous",
    is_flag=True,
    help="Seal the authors, affiliation and links. GitHub still shows who opened the pull request.",
)
@click.option("--member", "members", multiple=True, metavar="LOGIN", help="Add a team member.")
@click.option("--accept", is_flag=True, help="Accept the benchmark's terms for your team.")
@click.option(
    "--email", metavar="ADDRESS", help="Your team's contact address. Only key holders can read it."
)
@click.option("--withdraw", is_flag=True, help="Take the run off the board. Give no RUN.")
@click.option("--edit", is_flag=True, help="Change only the details that you give. Give no RUN.")
@click.option("--wait", is_flag=True, help="Print the bot's answer when it comes.")
@click.option("--repo", metavar="OWNER/NAME", help="The board's repository, if you have no clone.")
@click.option("--dry-run", is_flag=True, help="Check everything, and send or write nothing.")
@click.option(
    "--local", is_flag=True, help="Write the run into the board, and open no pull request."
)
@trust_option
def command(
    slug: str,
    path: Path | None,
    team: str,
    name: str,
    members: tuple[str, ...],
    accept: bool,
    email: str | None,
    withdraw: bool,
    edit: bool,
    wait: bool,
    repo: str | None,
    dry_run: bool,
    local: bool,
    trust_task: bool,
    **details: object,
) -> None:
    """Validate and seal a run, and open its pull request. RUN is a file, folder or archive.

    For a suite, RUN holds a file or folder named after each part.

    The token comes from GH_TOKEN, GITHUB_TOKEN or `gh auth token`. After any failure, run the
    same command again.
    """
    if withdraw + edit + (path is not None) != 1:
        raise click.UsageError("Give either RUN or --withdraw or --edit.")
    if edit and (members or accept or email or details["private"] or not any(details.values())):
        raise click.UsageError("--edit takes details of the run, such as --paper, and no more.")
    if local and (edit or wait or details["private"]):
        raise click.UsageError("--edit, --wait and --private need a pull request, so no --local.")
    if withdraw and (members or accept or email or any(details.values())):
        raise click.UsageError("--withdraw takes no details of a run or a team.")
    if local and (repo or members or accept):
        raise click.UsageError("--local takes no --repo, --member or --accept: edit team.yml.")
    team, team_title = name_and_title(team, "team")
    name, title = name_and_title(name, "run")
    settings = make_settings(RunSettings, title=title, submitted=now(), **details)
    request = _Request(
        slug, team, name, path, settings, dry_run, edit, email and check_address(email)
    )
    if local:
        _into_board(request, open_board(trust_task, [slug]))
        return
    from sealboard.github.remote import Remote, connect
    from sealboard.github.submit.submitter import Submitter

    main = Remote(connect(repo, anonymous=dry_run))
    with tempfile.TemporaryDirectory() as folder:
        fetched = main.board(slug, Path(folder))
        for part in fetched.parts(slug) if dry_run and trust_task else ():
            references = main.files(f"{part.folder}/references")
            references.save(Path(folder), lambda path: path.split("/")[3].startswith("open-"))
        board = open_board(trust_task, [slug], start=Path(folder))
        submitter = Submitter(main, board, slug, team, name, team_title)
        sent = _to_github(request, board, submitter, members, accept)
    if sent and wait:
        wait_and_show(main, sent, team, slug, name)


def _into_board(request: _Request, board: Board) -> None:
    benchmark, parts = board.benchmark_or_suite(request.slug), board.parts(request.slug)
    team = board.team(request.team)
    own = [run for p in parts for run in board.runs(p.slug, Report(), team=team.name, private=True)]
    earlier = request.meant_among(own)
    _warn_if_closed(request, board, benchmark, earlier)
    if request.path is None:
        for run in earlier or [board.run(parts[0].slug, request.team, request.name)]:
            if not request.dry_run:
                remove_run(board, run)
            say(f"{'Would remove' if request.dry_run else 'Removed'} {run.folder}.")
        return
    runs, report = request.prepare(board, request.path, team.keys), Report()
    kept = (
        keep_other_parts(benchmark, runs, earlier, report) if isinstance(benchmark, Suite) else []
    )
    for run in [*runs, *kept]:
        others = [r for r in own if r.benchmark == run.benchmark and r.name != run.name]
        others = [r for r in others if not board.benchmark(r.benchmark).official_run(r)]
        benchmark.settings.rules.check_kept([*others, run], report)
    warn(*report.warnings, *report.errors)  # These rules bind only a pull request.
    if not request.dry_run:
        for run in kept:
            write_file(board.root / run.folder / RUN_FILE, run.settings.dump())
        if request.email:
            write_contact(board, request.team, request.email)
    for run in runs:
        if not request.dry_run:
            write_run(board, run)
        done = "The run is valid. Would write" if request.dry_run else "Wrote"
        say(f"{done} {run.folder}, {'sealed' if run.sealed else 'in plain'}.")


def _warn_if_closed(
    request: _Request, board: Board, benchmark: Benchmark, earlier: Sequence[Run]
) -> None:
    if any(not board.benchmark(run.benchmark).is_late(run) for run in earlier) and benchmark.closed:
        warn(
            "this run is official, so its revealed scores stand whatever happens to its files. "
            "To change that, use `sealboard official` or `sealboard disqualify`."
        )
    elif benchmark.closed and request.path:
        warn("the final scores are out, so this run is late. See `sealboard official`.")
    elif request.path and (deadline := benchmark.settings.rules.deadline) and now() > deadline:
        warn(f"{request.slug} closed at {when(deadline)}, so the bot would refuse this run.")


def _to_github(
    request: _Request, board: Board, submitter: "Submitter", members: Sequence[str], accept: bool
) -> "Sent | None":
    if request.path or request.edit:
        readers = submitter.readers(report := Report(), dry_run=request.dry_run)
        warn(*report.warnings)
        if request.path:
            runs = request.prepare(board, request.path, readers)
            plan = submitter.plan_run(runs, members=members, accept=accept, email=request.email)
        else:
            plan = submitter.plan_edit(
                request.edited(board, request.meant_among(submitter.on_main()), readers)
            )
        return _send(submitter, plan, request.dry_run)
    if withdrawal := submitter.plan_withdrawal(request.settings.title):
        return _send(submitter, withdrawal, request.dry_run)
    pull = submitter.pending()
    if not request.dry_run:
        submitter.close(pull)
    say(f"{'Would close' if request.dry_run else 'Closed'} {pull.url}")
    return None


def _send(submitter: "Submitter", plan: "Plan", dry_run: bool) -> "Sent | None":
    warn(*plan.warnings)
    if dry_run:
        say(f"All is in order. Would send the pull request '{plan.title}':")
        for path, data in sorted(plan.files.items()):
            say(f"  delete {path}" if data is None else f"  write  {path} ({len(data):,} bytes)")
        return None
    note("Sending. A first fork can take GitHub a few minutes.")
    if sent := submitter.send(plan):
        say(f"{'Opened' if sent.new else 'Updated'} {sent.url}")
        note("The bot answers there in a comment, usually within a few minutes.")
    else:
        say("The board has exactly this already.")
    return sent
