"""`sealboard check`."""

import click

from sealboard.cli.boards import open_board, trust_option
from sealboard.cli.common import say, warn
from sealboard.maintenance.check import check_board
from sealboard.maintenance.disclosure import WHAT_IS_COUNTED
from sealboard.words import plural


@click.command("check")
@trust_option
def command(trust_task: bool) -> None:
    """Validate the board's settings, teams, public files and runs. Needs no key.

    It also says how much a team's attempts can reveal of each live split.

    What is inside a sealed run is validated when it is submitted, and again when it is scored.
    """
    checked = check_board(open_board(trust_task))
    warn(*checked.report.warnings)
    checked.report.check()
    for slug, bound in checked.disclosure.items():
        say(f"{slug}: {bound}")
    if checked.disclosure:
        say(WHAT_IS_COUNTED)
    counts = plural(checked.benchmarks, "benchmark"), plural(checked.teams, "team")
    say(f"The board is in order: {', '.join(counts)} and {plural(checked.runs, 'run')}.")
