"""`sealboard judge`."""

import sys
import tempfile
import time
import webbrowser
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import click

from sealboard.board.names import check_name
from sealboard.board.renames import first_slug
from sealboard.board.repository import Board
from sealboard.cli.app import lock_board
from sealboard.cli.common import PATH, note, say, warn
from sealboard.errors import Report, SealboardError, fault
from sealboard.judging.client.config import (
    JudgeConfig,
    judge_folder,
    judge_key,
    load_config,
    save_config,
)
from sealboard.judging.client.page_data import PageData, load_page_data
from sealboard.judging.client.workspace import NOTHING_TO_SEND, Workspace, open_workspace
from sealboard.judging.items import team_of
from sealboard.judging.packets import HOLDERS
from sealboard.judging.state import PoolStore
from sealboard.words import plural


@click.command("judge")
@click.argument("slug", required=False)
@click.option(
    "--key-file",
    type=PATH,
    metavar="FILE",
    help="Your own age or SSH private key. Without it, SEALBOARD_KEY or your usual SSH key.",
)
@click.option("--media", type=PATH, metavar="FOLDER", help="Where your copy of the media is.")
@click.option("--repo", metavar="OWNER/NAME", help="The board on GitHub, if you have no clone.")
@click.option("--as", "judge", metavar="LOGIN", help="Who you are, if your key has two packets.")
@click.option("--check", is_flag=True, help="Check the packet and the media, and serve nothing.")
@click.option("--send", is_flag=True, help="Send your saved answers, sealed, as a pull request.")
@click.option("--local", is_flag=True, help="Use the board here alone. --send then writes into it.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--demo", is_flag=True, help="Try both pages on generated videos. Needs ffmpeg.")
def command(
    slug: str | None,
    key_file: Path | None,
    media: Path | None,
    repo: str | None,
    judge: str | None,
    check: bool,
    send: bool,
    local: bool,
    port: int,
    no_browser: bool,
    demo: bool,
) -> None:
    """Judge your share of the pool in a browser. Every answer is saved at once.

    --key-file, --media, --repo and --as are remembered, so give them only the first time.
    """
    if demo == bool(slug):
        raise click.UsageError("Give a benchmark's SLUG, or --demo.")
    if (local and repo) or (check and send):
        raise click.UsageError("--local excludes --repo, and --check excludes --send.")
    if not slug:
        return _demo(port, browse=not no_browser)
    if send and local:  # Serving must not hold the board, but writing into it must.
        lock_board(click.get_current_context())
    config = load_config(check_name(slug, "benchmark")).updated(key_file, media, judge, repo)
    board = _board(slug, config, local=local, named=bool(repo))
    folder = judge_folder(first_slug(board.benchmark(slug)))
    workspace = open_workspace(board, slug, judge_key(config), folder, config.judge)
    config = config.model_copy(update={"judge": workspace.packet.judge})
    if send:
        save_config(slug, config)
        return say(workspace.send_locally() if local else _send(workspace, config))
    report = Report()
    button = partial(_send_from_page, workspace, config, local=local)
    page_data = load_page_data(
        workspace, config.media, report, thorough=check or media is not None, send=button
    )
    save_config(slug, config)
    warn(*report.warnings)
    total = plural(len(workspace.items), "item")
    say(f"{workspace.packet.judge}: {workspace.left:,} of {total} to judge.")
    if check:
        sys.exit(1 if report.warnings else 0)
    _serve({"Judge at": page_data}, port, browse=not no_browser)
    if unsent := workspace.unsent:
        how = workspace.how_to_send(local=local)
        note(f"{plural(len(unsent), 'answer')} saved and not sent. To send: {how}")
    return None


def _board(slug: str, config: JudgeConfig, *, local: bool, named: bool) -> Board:
    """Return the board here if it has the packets, or else a copy of them from GitHub."""
    if local:
        return Board.find()
    with suppress(SealboardError):
        if not named and PoolStore(here := Board.find(), slug).packets.is_dir():
            note("Using the packets in results/. Keep that folder up to date to get new items.")
            return here
    from sealboard.github.client import Unavailable
    from sealboard.github.remote import Remote, connect
    from sealboard.github.submit.judgments import fetch_packets

    copy = judge_folder(slug) / "board"
    try:
        main = Remote(connect(config.repository, anonymous=True))
        return fetch_packets(main, slug, copy, config.judge)
    except Unavailable as error:
        if not copy.is_dir():
            raise
        warn(f"{error} Until then, this is the packet that was fetched last.")
        return Board(copy)


def _send(workspace: Workspace, config: JudgeConfig) -> str:
    """Send the answers by pull request, and say what was done."""
    from sealboard.github.remote import Remote, connect
    from sealboard.github.submit.judgments import send_judgments

    if not (sealed := workspace.seal_batch()):
        return NOTHING_TO_SEND
    sent = send_judgments(Remote(connect(config.repository)), workspace, sealed)
    workspace.log.note_delivered(sealed.until)
    count = plural(sealed.count, "judgment")
    return f"Sent {count}, sealed: {sent.url}" if sent else NOTHING_TO_SEND


def _send_from_page(workspace: Workspace, config: JudgeConfig, *, local: bool) -> str:
    """Do what the page's button asks. A key holder's answers go straight into their clone."""
    if not local and team_of(workspace.packet.judge) != HOLDERS:
        return _send(workspace, config)
    if workspace.board.root.is_relative_to(judge_folder(workspace.slug)):
        remedy = f"In a clone of the board, run `{workspace.how_to_send(local=True)}`."
        raise fault("a key holder's answers do not go by pull request", remedy)
    with click.Context(command) as context:
        lock_board(context)
        return workspace.send_locally()


def _serve(pages: Mapping[str, PageData], port: int, *, browse: bool) -> None:
    """Serve until interrupted. The pages are on ports that follow each other, or on free ones."""
    from sealboard.judging.client.server import serving

    with suppress(KeyboardInterrupt), ExitStack() as servers:
        for number, (title, page_data) in enumerate(pages.items()):
            address = servers.enter_context(serving(page_data, port and port + number))
            say(f"{title}: {address}")
            if browse and sys.stdout.isatty():
                webbrowser.open(address)
        note("Press Ctrl+C to stop.")
        while True:
            time.sleep(3600)


def _demo(port: int, *, browse: bool) -> None:
    from sealboard.cli.pool_output import show_monitor
    from sealboard.judging.demo import Demo

    with tempfile.TemporaryDirectory(prefix="sealboard-demo-") as folder:
        note("Making a small campaign with cartoon videos…")
        demo = Demo.create(Path(folder))
        _serve(demo.start(), port, browse=browse)
        note("This is what an organiser now sees. The judge of example-two was simulated.")
        show_monitor(demo.finish())
