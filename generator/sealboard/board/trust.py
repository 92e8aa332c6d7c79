"""Consent to run a board's own code. It is given to the exact content of a file or a folder."""

from pathlib import Path

from sealboard.board.home import home
from sealboard.board.storage import sha256, write_file
from sealboard.reading.trees import load_tree


def is_trusted(code: Path) -> bool:
    """Return whether this person has agreed to run this code."""
    return _consent(code).exists()


def trust(code: Path) -> None:
    """Remember that this person agrees to run this code."""
    write_file(_consent(code), b"")


def _consent(code: Path) -> Path:
    content = load_tree(code).data if code.is_dir() else code.read_bytes()
    return home() / "trusted" / sha256(content)
