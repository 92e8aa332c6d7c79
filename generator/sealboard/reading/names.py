"""Names of unpacked files: relative, and safe to write on Linux, macOS and Windows."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from sealboard.errors import fault

_FORBIDDEN = re.compile(r'[<>:"|?*\\]|[. ]\Z')
_RESERVED = re.compile(r"(?i)(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|\Z)|git~\d")
_LITTER = re.compile(r"(?i)\.|~\$|(__MACOSX|__pycache__|Thumbs\.db|desktop\.ini)\Z")
_LONGEST = 240


def inside(name: str, archive: str) -> str:
    """Return a member's path in POSIX form, or refuse one that leaves its archive."""
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", name):
        raise fault(
            "a member's path leaves the archive",
            "Pack the files again, with relative paths.",
            file=archive,
            examples=[name],
        )
    return path.as_posix()


def portable(name: str) -> str:
    """Return a path with `_` for whatever some system forbids in a file's name."""
    return "/".join(map(_portable_part, unicodedata.normalize("NFC", name).split("/")))


def is_litter(name: str) -> bool:
    """Tell whether a path is hidden, or was left by a file manager or an editor."""
    return any(_LITTER.match(part) for part in name.split("/"))


def without_wrapping(names: Sequence[str]) -> list[str]:
    """Return paths without the folders that hold them all."""
    paths = [name.split("/") for name in names]
    levels = zip(*(path[:-1] for path in paths), strict=False)
    depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return ["/".join(path[depth:]) for path in paths]


def refuse_unportable(names: Sequence[str], archive: str, *, hidden: bool = True) -> None:
    """Refuse paths that cannot be written as they are. They may start with a dot if `hidden`."""
    if odd := [name for name in names if name != portable(name) or (name[0] == "." and not hidden)]:
        remedy = "Rename it with letters, digits, '-', '_' and '.', and no dot at the start."
        raise fault("a name cannot be kept on every system", remedy, file=archive, examples=odd)
    refuse_clashes(names, archive)


def refuse_clashes(names: Sequence[str], archive: str) -> None:
    """Refuse paths that cannot all be written, on a disk that ignores letter case."""
    if long := [name for name in names if len(name.encode()) > _LONGEST]:
        raise fault(
            f"a file's path is too long: the limit is {_LONGEST} bytes",
            "Give it a shorter one.",
            file=archive,
            examples=long,
        )
    taken = {str(folder) for name in names for folder in PurePosixPath(name.casefold()).parents}
    for name in names:
        if name.casefold() in taken:
            raise fault(
                "two files have the same name, but for letter case or compression",
                "Remove or rename one.",
                file=archive,
                examples=[name],
            )
        taken.add(name.casefold())


def _portable_part(part: str) -> str:
    safe = _FORBIDDEN.sub("_", "".join(c if c.isprintable() else "_" for c in part))
    return f"_{safe}" if not safe or safe.lower() == ".git" or _RESERVED.match(safe) else safe
