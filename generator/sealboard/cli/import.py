"""`sealboard import`."""

from pathlib import Path

import click

from sealboard.board.repository import Board
from sealboard.cli.boards import now, trust_option
from sealboard.cli.common import PATH, note, say, warn
from sealboard.importing.codabench import import_bundle


@click.group("import")
def command() -> None:
    """Bring a benchmark from another platform."""


@command.command("codabench")
@click.argument("bundle", type=PATH)
@click.option(
    "--slug",
    required=True,
    metavar="SLUG",
    help="The benchmark's name. Several get SLUG-1, SLUG-2 and so on.",
)
@trust_option
def codabench(bundle: Path, slug: str, trust_task: bool) -> None:
    """Add the benchmarks of a Codabench or CodaLab bundle, a folder or a zip. Needs no key.

    A phase becomes a benchmark, or the final split of the one before if runs migrate to it. The
    references are sealed, and the command lists what it leaves out.
    """
    board = Board.find(trusted=trust_task)
    imported = import_bundle(board, bundle.expanduser(), slug, now())
    for benchmark in imported.benchmarks:
        splits = " and ".join(split.name for split in benchmark.scored_splits)
        say(f"Added {benchmark.folder}: {benchmark.title}")
        say(f"  References: {f'{splits} (sealed)' if splits else 'none yet'}")
        say(f"  Metrics: {', '.join(benchmark.settings.metrics)}")
    say("Left out:")
    for problem in imported.left_out:
        say(f"  - {problem}")
    warn(*imported.warnings)
    note("Next, run `sealboard check`: it says how much the quotas let a team learn.")
    if board.keyring.demo:
        warn("this board's key is a public demo key. Run `sealboard keys rotate` before you push.")
