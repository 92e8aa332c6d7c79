"""Private keys: making, finding and checking them. No message ever quotes one."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyrage

from sealboard.board.home import home
from sealboard.board.site import KEYS_FILE, Keyring
from sealboard.errors import SealboardError, fault
from sealboard.git import ask_git

KEY_VARIABLE = "SEALBOARD_KEY"

_AGE_SECRET = re.compile(r"AGE-SECRET-KEY-1[0-9A-Z]+")
_OTHER_SECRET = re.compile("AGE-PLUGIN-|AGE-SECRET-KEY-PQ-|PRIVATE KEY|PuTTY-User-Key")
_SSH_KEYS = ("id_ed25519", "id_rsa")
_KINDS = (
    "Use an age key, as `sealboard keys new` makes, or an ssh-ed25519 or ssh-rsa key "
    "with no passphrase."
)


@dataclass(frozen=True)
class Key:
    """The secrets of a key file, and where it came from. With none, it opens nothing."""

    secrets: tuple[str, ...] = field(default=(), repr=False)
    origin: str = ""

    def __bool__(self) -> bool:
        return bool(self.secrets)

    @property
    def identities(self) -> list[Any]:
        """Return the secrets as pyrage takes them."""
        return [_identity(secret) for secret in self.secrets]

    @property
    def public(self) -> list[str]:
        """Return the public keys of the age secrets. That of an SSH key cannot be derived."""
        return [str(i.to_public()) for i in self.identities if hasattr(i, "to_public")]


def missing_key() -> SealboardError:
    """Return the error for work that needs the key when none was given."""
    return fault(
        "this needs the board's key, and none was given",
        f"Pass --key-file FILE, or put the text of the key file in {KEY_VARIABLE}.",
    )


def parse_key(text: str, origin: str) -> Key:
    """Return the key in the text of an age key file, or of an SSH private key."""
    ssh = "PRIVATE KEY-----" in text
    secrets = (text.strip() + "\n",) if ssh else tuple(_AGE_SECRET.findall(text))
    if not secrets and _OTHER_SECRET.search(text):
        raise fault("this kind of private key does not work here", _KINDS, file=origin)
    if not secrets:
        hint = "Give the key file that `sealboard init` wrote: it has a line AGE-SECRET-KEY-1…"
        if origin == KEY_VARIABLE:
            hint = "It takes the text of the key file, not its path. For a path, use --key-file."
        raise fault("this holds no private key", hint, file=origin)
    try:
        for secret in secrets:
            _identity(secret)
    except pyrage.IdentityError:
        raise fault(
            "the private key is damaged"
            + (", has a passphrase or is of another kind" if ssh else ""),
            _KINDS if ssh else "Restore it from your backup.",
            file=origin,
        ) from None
    return Key(secrets, origin)


def load_key(file: Path | None) -> Key:
    """Return the key in `file`, or else in the environment, or else an empty key."""
    if file is None:
        text = os.environ.get(KEY_VARIABLE, "")
        return parse_key(text, KEY_VARIABLE) if text.strip() else Key()
    if _AGE_SECRET.search(str(file)):
        raise fault("--key-file takes a path, not a key", f"Put a key's text in {KEY_VARIABLE}.")
    try:
        data = file.read_bytes()
    except (FileNotFoundError, IsADirectoryError):
        raise fault("there is no such key file", "Check the path.", file=file) from None
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return parse_key(data.decode(encoding, errors="replace"), str(file))


def board_key(keyring: Keyring, file: Path | None, *, required: bool = True) -> Key:
    """Return the key that was given for a board, having checked that it is a holder's."""
    key = load_key(file)
    if not key and required:
        raise missing_key()
    if key.public and not set(key.public) & set(keyring.recipients):
        raise fault(
            f"this is the wrong key: its public key is not one of those in {KEYS_FILE}",
            "Use this board's key. After a rotation, that is the new one.",
            file=key.origin,
        )
    return key


def member_key_file() -> Path:
    """Return where this person's own key is kept. They have one, for every board."""
    return home() / "member.key"


def personal_key() -> Key:
    """Return the key that `submit` made for this person, with their usual SSH keys."""
    secrets = load_key(member_key_file()).secrets if member_key_file().exists() else ()
    for name in _SSH_KEYS:
        with suppress(SealboardError, OSError):
            secrets += load_key(Path.home() / ".ssh" / name).secrets
    return Key(secrets, "your own key")


def new_key() -> Key:
    """Return a new random key."""
    return Key((str(pyrage.x25519.Identity.generate()),), "the new key")


def key_text(key: Key, comment: str) -> str:
    """Return a key as the text of an age key file."""
    lines = [*(f"# {line}" for line in comment.splitlines()), f"# public key: {key.public[0]}"]
    return "\n".join([*lines, *key.secrets, ""])


def check_key_place(file: Path, board: Path | None) -> None:
    """Raise an error if a private key at this path could be committed to git."""
    place = file.resolve()
    in_a_board = any((folder / KEYS_FILE).exists() for folder in place.parents)
    if (
        in_a_board
        or (board and place.is_relative_to(board.resolve()))
        or _in_git_and_not_ignored(place)
    ):
        raise fault(
            "a key here would be in a board or a git repository, and could be committed",
            "Choose a file outside it.",
            file=file,
        )


def save_key(key: Key, file: Path, board: Path | None = None) -> None:
    """Write a key to a new file that only its owner can read."""
    check_key_place(file, board)
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise fault(
            "this file exists, and a key is never overwritten",
            "Name a new file for the key.",
            file=file,
        ) from None
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(key_text(key, "A sealboard key. Keep it secret, and back it up.").encode())
            stream.flush()
            os.fsync(descriptor)
    except BaseException:  # Part of a key would be in the way of the next try.
        file.unlink()
        raise


def _in_git_and_not_ignored(file: Path) -> bool:
    repository = next((folder for folder in file.parents if (folder / ".git").exists()), None)
    if repository is None:
        return False
    return ask_git(repository, "check-ignore", "--quiet", "--", str(file)) is None


@lru_cache(maxsize=64)
def _identity(secret: str) -> Any:
    if secret.startswith("AGE-"):
        return pyrage.x25519.Identity.from_str(secret)
    return pyrage.ssh.Identity.from_buffer(secret.encode())
