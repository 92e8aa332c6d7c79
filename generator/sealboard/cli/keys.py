"""`sealboard keys`."""

from pathlib import Path

import click

from sealboard.board.keys import Key, board_key, load_key, missing_key, new_key, save_key
from sealboard.board.records import RESULTS
from sealboard.board.repository import Board
from sealboard.board.settings import make_settings
from sealboard.board.site import Holder
from sealboard.cli.boards import open_board, score_and_tell, trust_option
from sealboard.cli.common import PATH, key_option, note, say, table, warn
from sealboard.cli.members import own_team, repo_option, team_option
from sealboard.errors import Report
from sealboard.maintenance.rotation import Resealed, add_holder, remove_holder, reseal, rotate
from sealboard.words import plural


@click.group("keys")
def command() -> None:
    """List key holders, add or remove one, rotate the key, or register your own."""


@command.command("list")
def list_holders() -> None:
    """List who can open the board's sealed files."""
    holders = Board.find().keyring.holders
    rows = ([holder.name, holder.team or "", holder.key] for holder in holders)
    table(["holder", "team", "public key"], rows, left=3)


@command.command("new")
@click.argument("file", type=PATH)
def new(file: Path) -> None:
    """Write a new private key to FILE and print its public key, for a holder or a judge."""
    key = new_key()
    save_key(key, file)
    say(key.public[0])
    note(f"The private key is in {file}. Keep it secret, and back it up.")


@command.command("register")
@click.argument("public_key", required=False)
@click.option("--judge", is_flag=True, help="Also ask for a share of the judging.")
@team_option
@repo_option
def register(public_key: str | None, judge: bool, team: str | None, repo: str | None) -> None:
    """Add or replace your own key in your team's team.yml, by pull request.

    Without PUBLIC_KEY it is that of this machine, which is made if need be. It opens what is sealed
    to your team from then on.
    """
    from sealboard.github.remote import Remote, connect
    from sealboard.github.rules.membership import not_a_member
    from sealboard.github.submit.member_key import own_public_key, register_key
    from sealboard.github.team_records import signed_in

    main, report = Remote(connect(repo)), Report()
    user = signed_in(main)
    if user.id not in (own := own_team(main, user, team)).ids:
        raise not_a_member(own, user)
    key = public_key or own_public_key(report)
    warn(*report.warnings)
    if sent := register_key(main, own, user, key, judge=judge):
        say(f"{'Opened' if sent.new else 'Updated'} {sent.url}")
    else:
        say("The board has this key already.")


@command.command("add")
@click.argument("name")
@click.argument("public_key")
@click.option("--team", help="The team that the holder belongs to. The site says so.")
@key_option
@trust_option
def add(
    name: str, public_key: str, team: str | None, key_file: Path | None, trust_task: bool
) -> None:
    """Let another holder open the board. Everything is sealed again."""
    board = open_board(trust_task)
    key = board_key(board.keyring, key_file)
    holder = make_settings(Holder, name=name, key=public_key, team=team)
    _finish(board, key, add_holder(board, holder, key))


@command.command("remove")
@click.argument("name")
@key_option
@trust_option
def remove(name: str, key_file: Path | None, trust_task: bool) -> None:
    """Seal everything again without a holder. Their key still opens git's history."""
    board = open_board(trust_task)
    key = board_key(board.keyring, key_file)
    _finish(board, key, remove_holder(board, name, key))


@command.command("reseal")
@key_option
@trust_option
def reseal_files(key_file: Path | None, trust_task: bool) -> None:
    """Seal everything again to the present holders, such as a run from before one was added."""
    board = open_board(trust_task)
    key = board_key(board.keyring, key_file)
    _finish(board, key, reseal(board, key))


@command.command("rotate")
@click.option(
    "--new-key-file",
    type=PATH,
    required=True,
    metavar="FILE",
    help="Where to write the new key. If the file exists, its key is used.",
)
@key_option
@trust_option
def rotate_key(new_key_file: Path, key_file: Path | None, trust_task: bool) -> None:
    """Replace the key, and seal everything again, results included.

    If it is interrupted, run the same command again. The old key still opens git's history.
    """
    board = open_board(trust_task)
    if not (old := load_key(key_file)):
        raise missing_key()
    key, resealed = rotate(board, old, new_key_file)
    say(f"The new key is in {new_key_file}. Back it up, and put it in the SEALBOARD_KEY secret.")
    note("Open pull requests must be submitted again. Those that came in time keep their time.")
    _finish(board, key, resealed)


def _finish(board: Board, key: Key, resealed: Resealed) -> None:
    say(f"Sealed {plural(resealed.count, 'file')} again.")
    warn(*resealed.left)
    note("Commit and push both main and results/.")
    if (board.root / RESULTS).is_dir():
        score_and_tell(board, key)
