"""Versions of a split's references: committing to them, storing them and opening them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sealboard.board.benchmark import Benchmark, by_role, named_by_role
from sealboard.board.keys import Key
from sealboard.board.ledger import Kind, Version, version_folder
from sealboard.board.renames import first_slug
from sealboard.board.sealing import SUFFIX, Content, Label, seal, unseal
from sealboard.board.settings import make_settings
from sealboard.board.storage import Folder, sha256
from sealboard.errors import fault
from sealboard.reading.trees import TREE_LIMITS
from sealboard.tasks.base import Files


@dataclass(frozen=True)
class References:
    """One version of a split's files, opened, with its salt in hex."""

    files: Files = field(repr=False)
    salt: str = field(repr=False)

    @property
    def digest(self) -> str:
        """Return the SHA-256 of a line with the salt, then a line `ROLE SHA256` for each file."""
        lines = (f"{role} {sha256(file.data)}" for role, file in sorted(self.files.items()))
        return sha256(self.salt, *lines, "")


def commit_to(
    benchmark: Benchmark,
    kind: Kind,
    files: Files,
    recipients: Sequence[str],
    reason: str,
    now: datetime,
) -> tuple[Version, dict[str, bytes]]:
    """Return a split's next version, and the files that store it, by path in the benchmark."""
    number = len(benchmark.ledger.references.get(kind, ())) + 1
    references = References(files, secrets.token_hex(32))
    version = make_settings(
        Version,
        version=number,
        date=now.replace(microsecond=0),
        roles=sorted(files),
        digest=references.digest,
        reason=reason,
        salt=references.salt if kind == "open" else None,
    )
    stored = named_by_role(files)
    if version.salt:
        return version, {
            f"{version_folder(kind, number)}/{name}": data for name, data in stored.items()
        }
    content = Content(stored, {"salt": references.salt})
    sealed = seal(_label(benchmark, kind, number), content, recipients)
    version = version.model_copy(update={"sealed": sha256(sealed)})
    return version, {version_folder(kind, number) + SUFFIX: sealed}


def record_sealed(benchmark: Benchmark) -> None:
    """Put the digests of the sealed files in the ledger, once they have been sealed again."""

    def renewed(kind: Kind, version: Version) -> Version:
        path = benchmark.root / benchmark.folder / (version_folder(kind, version.version) + SUFFIX)
        digest = sha256(path.read_bytes()) if path.is_file() else version.sealed
        return version.model_copy(update={"sealed": digest})

    references = benchmark.ledger.references.items()
    benchmark.record(references={kind: [renewed(kind, v) for v in old] for kind, old in references})


def open_references(benchmark: Benchmark, kind: Kind, version: Version, key: Key) -> References:
    """Return a version's files, having checked them against the ledger's digest."""
    where = f"{benchmark.folder}/{version_folder(kind, version.version)}"
    if version.salt:
        references = References(by_role(where, Folder(benchmark.root, where)), version.salt)
        if not references.files and kind != "open":
            remedy = f"Run `sealboard retire {benchmark.slug}` again."
            raise fault("the retired references have not been written", remedy, file=where)
    else:
        label = _label(benchmark, kind, version.version)
        sealed = read_sealed(benchmark, kind, version)
        content = unseal(sealed, label, key, file=where + SUFFIX, limits=TREE_LIMITS)
        references = References(by_role(where, content.files), content.notes.get("salt", ""))
    if references.digest != version.digest:
        raise fault(
            "these are not the references that the ledger commits to",
            "Restore them from git. To correct references, use `sealboard benchmark update`.",
            file=where if version.salt else where + SUFFIX,
        )
    return references


def read_sealed(benchmark: Benchmark, kind: Kind, version: Version) -> bytes:
    """Return a version's sealed file, unopened."""
    file = f"{benchmark.folder}/{version_folder(kind, version.version)}{SUFFIX}"
    if not (benchmark.root / file).is_file():
        raise fault("the sealed references are missing", "Restore them from git.", file=file)
    return (benchmark.root / file).read_bytes()


def _label(benchmark: Benchmark, kind: Kind, version: int) -> Label:
    return Label("reference", first_slug(benchmark), split=kind, version=str(version))
