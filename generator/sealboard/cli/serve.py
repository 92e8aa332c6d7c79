"""`sealboard serve`."""

from contextlib import suppress

import click

from sealboard.cli.boards import open_board, trust_option
from sealboard.cli.common import note, say, warn
from sealboard.errors import SealboardError
from sealboard.render.server import Preview


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="The port to listen on. 0 takes any free one.",
)
@trust_option
def command(port: int, trust_task: bool) -> None:
    """Show the site on this machine, and rebuild it when a file changes. Needs no key.

    It writes nothing. If a rebuild fails, the last good site stays up and shows the error.
    """
    root = open_board(trust_task).root
    with suppress(KeyboardInterrupt), Preview(root, port, trusted=trust_task) as preview:
        warn(*preview.build().warnings)
        say(f"Serving {preview.address} until you press Ctrl-C.")
        for _ in preview.changes():
            _rebuild(preview)


def _rebuild(preview: Preview) -> None:
    try:
        site = preview.build()
    except SealboardError as error:
        warn(*error.problems)
        note("The build failed, so the last site stays up.")
    else:
        warn(*site.warnings)
        note(f"Rebuilt, without {', '.join(site.left_out)}." if site.left_out else "Rebuilt.")
