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
from sealboard.errors import Report, SealboardError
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
    config = load_config(check_name(slug, "benchmark")).updated(key_file, media, judge, repo)
    if send:
        return say(_send(slug, config, local=local, named=bool(repo)))
    workspace, config = _open(slug, config, local=local, named=bool(repo))
    if team_of(workspace.packet.judge) == HOLDERS:  # In a clone, they save their answers there.
        local = not workspace.board.root.is_relative_to(judge_folder(slug))
    report = Report()
    button = partial(_send, slug, config, local=local, named=bool(repo))
    page_data = load_page_data(
        workspace, config.media, report, thorough=check or media is not None, send=button
    )
    save_config(slug, config)
    warn(*report.warnings)
    who = workspace.board.benchmark(slug).present_id(workspace.packet.judge)
    say(f"{who}: {workspace.left:,} of {plural(len(workspace.items), 'item')} to judge.")
    if check:
        sys.exit(1 if report.warnings else 0)
    _serve({"Judge at": page_data}, port, browse=not no_browser)
    if unsent := workspace.unsent:
        how = f"sealboard judge {slug} --send{' --local' if local else ''}"
        note(f"{plural(len(unsent), 'answer')} saved and not sent. To send: {how}")
    return None


def _open(
    slug: str, config: JudgeConfig, *, local: bool, named: bool
) -> tuple[Workspace, JudgeConfig]:
    """Return the judge's workspace on the board as it is now, and the options with their name."""
    board = _board(slug, config, local=local, named=named)
    folder = judge_folder(first_slug(board.benchmark(slug)))
    workspace = open_workspace(board, slug, judge_key(config), folder, config.judge)
    return workspace, config.model_copy(update={"judge": workspace.packet.judge})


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


def _send(slug: str, config: JudgeConfig, *, local: bool, named: bool) -> str:
    """Send the answers and say so. The board is read afresh, as its keys and names can change."""
    from sealboard.github.remote import Remote, connect
    from sealboard.github.submit.judgments import send_judgments

    with click.Context(command) as context:
        if local:  # Serving must not hold the board, but writing into it must.
            lock_board(context)
        workspace, config = _open(slug, config, local=local, named=named)
        save_config(slug, config)
        if local:
            return workspace.send_locally()
    if not (sealed := workspace.seal_batch()):
        return NOTHING_TO_SEND
    sent = send_judgments(Remote(connect(config.repository)), workspace, sealed)
    workspace.log.note_delivered(sealed.until)
    count = plural(sealed.count, "judgment")
    return f"Sent {count}, sealed: {sent.url}" if sent else NOTHING_TO_SEND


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
