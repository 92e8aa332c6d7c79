"""`sealboard build`."""

from pathlib import Path

import click

from sealboard.board.site import BUILT_SITE
from sealboard.cli.boards import open_board, trust_option
from sealboard.cli.common import PATH, note, progress, say, warn
from sealboard.render.build import build_site
from sealboard.words import plural


@click.command("build")
@click.option(
    "--out",
    type=PATH,
    metavar="DIR",
    help="A new or empty folder, or one that holds an earlier build. By default, _site/.",
)
@click.option("--partial", is_flag=True, help="Leave out a benchmark that cannot be read.")
@trust_option
def command(out: Path | None, partial: bool, trust_task: bool) -> None:
    """Build the site from the board and its public results. Needs no key.

    A run or a team that cannot be read is left out, with a warning. A benchmark that cannot be
    read fails the build, and then the last site stays in place.
    """
    board = open_board(trust_task)
    folder = out or board.root / BUILT_SITE
    with progress("Building") as advance:
        built = build_site(board, folder, partial=partial, progress=advance)
    warn(*built.warnings)
    if built.no_form:
        note(f"note: {built.no_form}")
    if built.pending:
        note(f"{plural(built.pending, 'run')} shown as pending: `sealboard score` scores them.")
    if built.left_out:
        note(f"Left out: {', '.join(built.left_out)}.")
    say(f"Built {plural(built.benchmarks, 'benchmark')} and {plural(built.runs, 'run')}: {folder}")
