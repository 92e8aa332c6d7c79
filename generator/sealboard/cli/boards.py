"""What the commands that act on a board share."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import click

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.trust import is_trusted, trust
from sealboard.cli.common import can_ask, note, progress, say
from sealboard.errors import Report, SealboardError
from sealboard.scoring.update import Shard, score_board
from sealboard.words import plural

trust_option = click.option(
    "--trust-task",
    is_flag=True,
    envvar="SEALBOARD_TRUST_TASK",
    help="Agree to run the board's own task code, if it has any.",
)


def now() -> datetime:
    """Return the time in UTC."""
    return datetime.now(UTC).replace(microsecond=0)


def open_board(trusted: bool, slugs: Sequence[str] = (), *, start: Path | None = None) -> Board:
    """Return the board here. On a terminal, ask before its own task code is first run."""
    board = Board.find(start, trusted=trusted)
    if trusted or not can_ask():
        return board
    for slug in slugs or board.slugs:
        with Report().collecting():  # The command itself tells of a broken benchmark.
            for benchmark in board.parts(slug):
                _ask_to_trust(benchmark.slug, benchmark.task_file)
    return board


def _ask_to_trust(slug: str, code: Path | None) -> None:
    if code and not is_trusted(code):
        note(f"{slug} has its own task code, which would run with all your rights: {code}")
        if click.confirm("Run it?", err=True):
            trust(code)


def ledgers(changed: Sequence[Benchmark]) -> str:
    """Name the ledgers that a command has changed, for the maintainer to commit."""
    return f"{changed[0].folder}/ledger.yml" if len(changed) == 1 else "the parts' ledgers together"


def score_and_tell(
    board: Board,
    key: Key,
    slugs: Sequence[str] = (),
    *,
    jobs: int | None = None,
    shard: Shard | None = None,
    again: bool = False,
) -> None:
    """Bring the results up to date with the board as it is now, and say what was done."""
    fresh = Board(board.root, trusted=board.trusted)
    with progress("Scoring") as advance:
        tally = score_board(
            fresh, key, slugs=slugs, jobs=jobs, shard=shard, again=again, progress=advance
        )
    waiting = "left to other shards" if shard else "waiting for references"
    others = {"up to date": tally.current, waiting: tally.waiting, "failed": tally.failed}
    others["still invalid"] = tally.invalid
    counts = (f"{count:,} {what}" for what, count in others.items() if count)
    say(", ".join([f"Scored {plural(tally.scored, 'run')}", *counts]) + ".")
    if tally.problems:
        raise SealboardError(*tally.problems)
