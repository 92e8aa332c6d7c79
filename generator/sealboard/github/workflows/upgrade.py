"""Bringing the files that sealboard wrote for a board up to this version."""

import difflib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from sealboard.board.repository import Board
from sealboard.board.settings import make_settings, parse_settings
from sealboard.board.site import BOARD_FILE, BoardSettings
from sealboard.board.storage import write_file
from sealboard.errors import SealboardError, fault
from sealboard.github.workflows.generate import ORGANISERS_OWN, github_files
from sealboard.github.workflows.pin import (
    CONSTRAINTS,
    FOLDER,
    OWN_CHECKOUT,
    Pin,
    named_pin,
    own_pin,
)
from sealboard.maintenance.scaffold import schema_files


@dataclass(frozen=True)
class Edit:
    """A change to one file. None is a file that is not there."""

    path: str
    old: bytes | None
    new: bytes | None

    def difference(self) -> Iterator[str]:
        """Yield the lines of a unified diff."""
        if self.path.endswith(".whl"):
            yield f"{'---' if self.new is None else '+++'} {self.path}"
            return
        old, new = ((d or b"").decode(errors="replace").splitlines() for d in (self.old, self.new))
        yield from difflib.unified_diff(old, new, self.path, self.path, lineterm="")


def choose_pin(board: Board, named: str | None) -> Pin:
    """Return the pin to upgrade to. A board that installs its own checkout goes on doing so."""
    if not named and board.settings.install != OWN_CHECKOUT:
        return own_pin()
    pin = named_pin(named or OWN_CHECKOUT, board.root)
    if pin.install != board.settings.install:
        return pin
    # This machine says nothing of what a named pin needs, so the versions that are set stay.
    # A board in sealboard's own repository follows that repository's lock.
    python = f"{FOLDER}/python-version"
    kept = [python] if _read(board, python) else []
    if pin.install != OWN_CHECKOUT and b"==" in (_read(board, CONSTRAINTS) or b""):
        kept.append(CONSTRAINTS)
    return Pin(pin.install, {p: d for p, d in pin.files.items() if p not in kept}, pin.told)


def plan(board: Board, pin: Pin) -> list[Edit]:
    """Return what an upgrade would change, in an order that is safe to interrupt."""
    make_settings(BoardSettings, title="", install=pin.install)
    before, after = board.settings, board.settings.model_copy(update={"install": pin.install})
    wanted: dict[str, bytes | None] = {
        **pin.files,
        **github_files(pin, demo=board.keyring.demo),
        **schema_files(),
    }
    for path in ORGANISERS_OWN:
        if (board.root / path).exists():
            del wanted[path]
    if readme := _read(board, "README.md"):
        wanted["README.md"] = _with_command(readme, before, after)
    if before != after:
        wanted[BOARD_FILE] = _with_install((board.root / BOARD_FILE).read_bytes(), after)
    for wheel in sorted((board.root / FOLDER).glob("sealboard-*.whl")):
        wanted.setdefault(f"{FOLDER}/{wheel.name}", None)
    edits = (Edit(path, _read(board, path), new) for path, new in wanted.items())
    return [edit for edit in edits if not same_text(edit.old, edit.new)]


def apply(board: Board, edits: list[Edit]) -> None:
    """Make the edits."""
    for edit in edits:
        if edit.new is None:
            (board.root / edit.path).unlink()
        else:
            write_file(board.root / edit.path, edit.new)


def same_text(one: bytes | None, other: bytes | None) -> bool:
    """Return whether files are equal but for their line ends, which git changes on Windows."""
    if one is None or other is None:
        return one is other
    return one.splitlines() == other.splitlines()


def _read(board: Board, path: str) -> bytes | None:
    return (board.root / path).read_bytes() if (board.root / path).is_file() else None


def _with_command(readme: bytes, before: BoardSettings, after: BoardSettings) -> bytes:
    """Return a README with the new pin, and with uvx where it had pip and then `submit`."""
    for was in filter(None, (before.requirement, before.install)):
        pin = re.escape(f'"{was}"')
        start = rf"(uvx [^\n]*--from {pin} |pip install {pin}( +#[^\n]*)?\r?\n)sealboard\b"
        readme = re.sub(start.encode(), f"{after.launcher}".encode(), readme)
        alone = f'pip install "{after.requirement}"'
        readme = re.sub(f"pip install {pin}".encode(), alone.encode(), readme)
    return readme


def _with_install(data: bytes, wanted: BoardSettings) -> bytes:
    """Return `board.yml` with another `install`, and every other byte as it was."""
    try:
        changed = _set_value(data.decode(), "install", json.dumps(wanted.install)).encode()
        if parse_settings(BoardSettings, BOARD_FILE, changed) == wanted:
            return changed
    except (UnicodeError, yaml.YAMLError, SealboardError):
        pass
    remedy = "Save it as UTF-8, with one line `key: value` for each setting."
    raise fault("the pin cannot be changed without harm to the rest", remedy, file=BOARD_FILE)


def _set_value(text: str, key: str, value: str) -> str:
    document = yaml.compose(text, Loader=yaml.SafeLoader)
    for name, node in document.value if document else []:
        if name.value == key:
            start, end = node.start_mark.index, node.end_mark.index
            end = start + len(text[start:end].rstrip())  # A block takes in its last line's end.
            return f"{text[:start].rstrip(' ')} {value}{text[end:]}"
    newline = "\r\n" if "\r\n" in text else "\n"
    return f"{text.rstrip()}{newline}{key}: {value}{newline}"
