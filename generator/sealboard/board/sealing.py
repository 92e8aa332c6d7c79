"""Sealed files: a zip archive, encrypted with age.

`age -d -i KEY x.zip.age > x.zip` opens one without sealboard. The archive holds `sealed.json`,
which says what the file is, and its content under `files/`. It opens only as what it says it
is, so that nobody can pass off the references, or a rival's run, as a run of their own.

A team's file is also sealed to its *readers*, the keys that the members had then. They are listed
inside it, so sealing it again keeps them, and no edit of a `team.yml` can add one.
"""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any

import pyrage

from sealboard.board.keys import Key, missing_key
from sealboard.errors import SealboardError, fault
from sealboard.reading.archives import read_zip, write_zip
from sealboard.reading.source import LIMITS, MIB, Limits

FORMAT = 1
SUFFIX = ".zip.age"
WRONG_KEY = "wrong-key"

_MANIFEST = "sealed.json"
_READERS = "readers"
_MOST_READERS = 200
_CONTENT = "files/"
_AGE_HEADERS = (b"age-encryption.org/v1", b"-----BEGIN AGE ENCRYPTED FILE-----")


class WrongKeyError(SealboardError):
    """The file is sealed, but not to this key."""


@dataclass(frozen=True)
class Label:
    """What a sealed file is. Parts that do not apply to its kind are empty."""

    kind: str
    benchmark: str
    team: str = ""
    run: str = ""
    split: str = ""
    version: str = ""


@dataclass(frozen=True)
class Content:
    """What a sealed file holds: files by name, and a few notes about them."""

    files: Mapping[str, bytes] = field(repr=False)
    notes: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def readers(self) -> list[str]:
        """Return the team's keys that it was sealed to."""
        return _usable(str(self.notes.get(_READERS, "")).splitlines()[:_MOST_READERS])


def seal(
    label: Label,
    content: Content,
    recipients: Sequence[str],
    *,
    readers: Sequence[str] = (),
    compress: bool = True,
) -> bytes:
    """Return a file sealed to the key holders, `recipients`, and to a team's keys, `readers`.

    Do not `compress` content whose size would give something away.
    """
    if readers := _usable(readers):
        content = replace(content, notes={**content.notes, _READERS: "\n".join(readers)})
    archive = pack(label, content, compress=compress)
    return encrypt(archive, list(dict.fromkeys([*recipients, *readers])))


def recipients_of(archive: bytes, holders: Sequence[str]) -> list[str]:
    """Return the keys to seal an archive to again: the holders', and its own readers'."""
    notes = {}
    # A team can seal anything, and that must not stop a rotation.
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        if zipped.getinfo(_MANIFEST).compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with zipped.open(_MANIFEST) as manifest:
                notes = _manifest(manifest.read(MIB), "")["notes"]
    return list(dict.fromkeys([*holders, *Content({}, notes).readers]))


def unseal(
    data: bytes,
    label: Label,
    key: Key,
    *,
    file: str,
    limits: Limits = LIMITS,
    former: Sequence[Label] = (),
) -> Content:
    """Open a sealed file as `label` or a `former` one, or say why not. Messages call it `file`."""
    return unpack(decrypt(data, key, file=file), label, *former, file=file, limits=limits)


def pack(label: Label, content: Content, *, compress: bool = True) -> bytes:
    """Return the archive inside a sealed file. The same content gives the same bytes."""
    manifest = {"format": FORMAT, **asdict(label), "notes": dict(content.notes)}
    members = {_MANIFEST: json.dumps(manifest, indent=1).encode()}
    members |= {_CONTENT + name: data for name, data in sorted(content.files.items())}
    return write_zip(members, compress=compress)


def unpack(archive: bytes, *labels: Label, file: str, limits: Limits = LIMITS) -> Content:
    """Return the content of a sealed file's archive, if it is what one of the labels says."""
    room = replace(limits, members=limits.members + 1, run_bytes=limits.run_bytes + 4096)
    try:
        sources = read_zip(file, archive, room) if archive.startswith(b"PK") else []
    except SealboardError as error:
        raise SealboardError(*(replace(p.redacted(), file=file) for p in error.problems)) from None
    members = {source.name: source.data for source in sources}
    manifest = _manifest(members.get(_MANIFEST, b""), file)
    if not any(asdict(label).items() <= manifest.items() for label in labels):
        raise fault(
            f"this file was not sealed as this {labels[0].kind}, so it is refused",
            "A sealed file cannot be copied, moved or renamed. Seal it again from the original. "
            "For a team or a benchmark, use `sealboard rename`.",
            file=file,
        )
    files = {
        name.removeprefix(_CONTENT): data
        for name, data in members.items()
        if name.startswith(_CONTENT)
    }
    return Content(files, {name: str(note) for name, note in manifest["notes"].items()})


def encrypt(plain: bytes, recipients: Sequence[str]) -> bytes:
    """Encrypt to age or SSH public keys."""
    sealed: bytes = pyrage.encrypt(plain, [recipient(text) for text in recipients])
    return sealed


def decrypt(data: bytes, key: Key, *, file: str) -> bytes:
    """Decrypt, telling a missing key, a wrong key and a damaged file apart."""
    check_sealed(data, file=file)
    if not key:
        raise missing_key()
    try:
        plain: bytes = pyrage.decrypt(data, key.identities)
    except (pyrage.DecryptError, OSError) as error:
        if "no matching keys" not in str(error).lower():
            raise _damaged(file) from None
        remedy = "If the board's key was rotated since, seal it again from the original."
        problems = fault(
            "this file is sealed to another key", remedy, file=file, code=WRONG_KEY
        ).problems
        raise WrongKeyError(*problems) from None
    return plain


def check_sealed(data: bytes, *, file: str) -> None:
    """Refuse what is plainly no age file. This needs no key."""
    if data.startswith(b"version https://git-lfs"):
        remedy = "Commit the file itself, without Git LFS."
        raise fault("this is a Git LFS pointer, not a sealed file", remedy, file=file)
    if not data[:200].lstrip().startswith(_AGE_HEADERS):
        raise _damaged(file)


def count_recipients(data: bytes) -> int | None:
    """Return how many keys open a sealed file, unless it is armoured. age does not tell which."""
    header, found, _ = data[:MIB].partition(b"\n--- ")
    return header.count(b"\n-> X25519 ") + header.count(b"\n-> ssh-") if found else None


@lru_cache(maxsize=256)
def recipient(text: str) -> Any:
    """Return a public key as pyrage takes it, or refuse it."""
    kind = pyrage.ssh if text.startswith("ssh-") else pyrage.x25519
    try:
        parsed = kind.Recipient.from_str(text)
        pyrage.encrypt(b"", [parsed])  # A key such as all zeros parses, and makes age panic here.
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:
        remedy = "Copy it again: an age public key starts with age1."
        raise fault("a public key is not valid", remedy, examples=[text[:16] + "…"]) from None
    return parsed


def _usable(keys: Iterable[str]) -> list[str]:
    """Return the keys that age can seal to, so that one member's bad key stops nobody else."""
    usable = []
    for key in dict.fromkeys(keys):
        with suppress(SealboardError):
            recipient(key)
            usable.append(key)
    return usable


def _manifest(data: bytes, file: str) -> dict[str, Any]:
    try:
        manifest = json.loads(data[:MIB])
    except (ValueError, RecursionError):
        manifest = None
    if isinstance(manifest, dict) and manifest.get("format", FORMAT) != FORMAT:
        raise fault("a newer sealboard sealed this file", "Upgrade sealboard.", file=file)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("notes"), dict):
        raise fault(
            "this file is encrypted, but does not say what it is",
            "Seal it with sealboard, not with age alone.",
            file=file,
        )
    return manifest


def _damaged(file: str) -> SealboardError:
    remedy = "Restore it from git, or seal it again from the original."
    return fault("this sealed file is damaged or cut off", remedy, file=file)
