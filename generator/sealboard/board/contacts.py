"""A team's contact address, sealed to the key holders in `submissions/<team>/contact-*.zip.age`.

Each new address is a file with a new name, so that two open pull requests never conflict over it.
"""

import re
from collections.abc import Iterable

from sealboard.board.keys import Key
from sealboard.board.renames import team_names
from sealboard.board.repository import Board
from sealboard.board.sealing import SUFFIX, Content, Label, seal, unseal
from sealboard.board.storage import sha256, write_file
from sealboard.board.team import contact_files, is_contact
from sealboard.errors import Report, fault

_LONGEST = 254


def check_address(text: str, *, file: str = "") -> str:
    """Return an email address, or refuse it without quoting it."""
    address = text.strip()
    shaped = re.fullmatch(r"[^\s@,;<>]+@[^\s@,;<>.]+(\.[^\s@,;<>.]+)+", address)
    if not (shaped and address.isprintable() and len(address.encode()) <= _LONGEST):
        remedy = "Give one email address, such as name@example.org."
        raise fault("the contact address is not valid", remedy, file=file)
    return address


def contact_change(
    board: Board, team: str, address: str, present: Iterable[str]
) -> dict[str, bytes | None]:
    """Return the files that set a team's address. None deletes an earlier one among `present`."""
    padded = check_address(address).encode().ljust(_LONGEST)  # The file's size is public.
    content = Content({"email.txt": padded})
    sealed = seal(Label("contact", "", team), content, board.keyring.recipients, compress=False)
    earlier = dict.fromkeys(filter(is_contact, present))
    return {**earlier, f"submissions/{team}/contact-{sha256(sealed)[:8]}{SUFFIX}": sealed}


def write_contact(board: Board, team: str, address: str) -> None:
    """Put a team's address into the board, in place of any that it had."""
    change = contact_change(board, team, address, contact_files(board.root, team))
    for path, data in reversed(change.items()):
        if data is None:
            (board.root / path).unlink()
        else:
            write_file(board.root / path, data)


def open_contact(board: Board, path: str, data: bytes, key: Key) -> str:
    """Return the address in a sealed file. It opens only in the folder of its own team."""
    team = path.split("/")[1]
    names = {name for each in board.benchmarks(Report()) for name in team_names(each, team)}
    former = [Label("contact", "", name) for name in names]
    content = unseal(data, Label("contact", "", team), key, file=path, former=former)
    return check_address(content.files.get("email.txt", b"").decode(errors="replace"), file=path)
