"""A judge's dealings with GitHub: fetching their packet, and sending their judgments."""

import tempfile
from pathlib import Path

from sealboard.board.records import RESULTS
from sealboard.board.repository import Board
from sealboard.board.site import BOARD_FILE, KEYS_FILE
from sealboard.board.storage import Folder, write_folder
from sealboard.errors import fault, suggestion
from sealboard.github.client import GitHubError
from sealboard.github.remote import Remote
from sealboard.github.submit.sending import Sent, send_files
from sealboard.judging.client.workspace import SealedBatch, Workspace
from sealboard.judging.packets import packet_name
from sealboard.judging.state import PoolStore


def fetch_packets(main: Remote, slug: str, root: Path, judge: str | None) -> Board:
    """Keep in `root` the little of a board that a judge needs: with `judge`, only their packet."""
    if slug not in (slugs := main.listing("benchmarks")):
        raise fault("the board has no such benchmark", suggestion(slug, slugs), examples=[slug])
    wanted = (
        BOARD_FILE,
        KEYS_FILE,
        *(f"benchmarks/{slug}/{n}.yml" for n in ("benchmark", "ledger")),
    )
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("site", f"benchmarks/{slug}"):
            main.files(folder).save(Path(scratch), wanted.__contains__)
        main.save_suite_of(slug, Path(scratch))
        store = PoolStore(Board(Path(scratch)), slug)
        place = store.packets.relative_to(store.results).as_posix()
        try:
            packets = Remote(main.github, RESULTS).files(place)
        except GitHubError as error:
            if error.status != 404:
                raise
            raise fault("the board has no results yet", "Try again once Sync has run.") from None
        own = f"{place}/{packet_name(judge or '')}"
        packets.save(store.results, lambda path: path == own or own not in packets)
        write_folder(root, Folder(Path(scratch), ""))
    return Board(root)


def send_judgments(main: Remote, workspace: Workspace, sealed: SealedBatch) -> Sent | None:
    """Open or update the judge's pull request, unless main has these judgments."""
    folder, _, name = sealed.path.rpartition("/")
    if name in main.listing(folder):
        return None
    judge = workspace.packet.judge
    return send_files(
        main,
        {sealed.path: sealed.data},
        branch=f"sealboard/judgments/{workspace.slug}/{judge}",
        title=f"Add judgments for {workspace.slug} by {judge}",
        body="Sealed judgments, sent with `sealboard judge --send`.",
    )
