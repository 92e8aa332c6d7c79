"""Writing a site to a folder atomically, without touching files that no build made.

The marker file, `build.json`, lists the top-level entries that a build made. Anything else, such as
`.git` or `CNAME`, stays. The new site is drafted inside the folder, and moved into place when it is
complete.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from sealboard.board.storage import sha256
from sealboard.errors import fault
from sealboard.render.paths import MARKER

_DRAFT = ".sealboard-draft-"
_REMOVERS = 8
_ELSEWHERE = "Give --out a new or empty folder."


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """Yield a folder to write a site in. If all goes well, that site replaces the one in `out`."""
    ours, existed = _own_entries(out), out.exists()
    out.mkdir(parents=True, exist_ok=True)
    abandoned = list(out.glob(f"{_DRAFT}*"))
    draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=out))
    try:
        (draft / "old").mkdir()
        for other in abandoned:
            other.rename(draft / other.name)
        yield draft / "new"
        _swap(out, draft, ours)
    finally:
        _remove(draft)
        if not existed:
            with suppress(OSError):
                out.rmdir()


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    """Write new files in a draft, and return the SHA-256 of each."""
    sums = {}
    for name, data in files:
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data)
        except (FileExistsError, NotADirectoryError):
            what = "two things would have the same address on the site"
            raise fault(what, "Rename one of them.", examples=[name]) from None
        sums[name] = sha256(data)
    return sums


def _remove(draft: Path) -> None:
    """Delete a draft, with the old site in it.

    Deleting many small files mostly waits for the disk, so threads make it several times faster.
    """
    remove = partial(shutil.rmtree, ignore_errors=True)
    teams = [path for path in draft.glob("old/*/*/*/") if path.resolve() == path]
    with ThreadPoolExecutor(_REMOVERS) as pool:
        list(pool.map(remove, teams))
    remove(draft)


def _own_entries(out: Path) -> list[str]:
    """Return what an earlier build put in a folder, or refuse a folder that is not a site."""
    if not out.exists():
        return []
    if not out.is_dir():
        raise fault("this is a file, not a folder", _ELSEWHERE, file=out)
    present = sorted(path.name for path in out.iterdir() if not path.name.startswith(_DRAFT))
    with suppress(OSError, ValueError, TypeError, KeyError):
        marker = json.loads((out / MARKER).read_bytes())
        if marker["generator"] == "sealboard":
            return [name for name in present if name in list(marker["entries"]) and name != MARKER]
    if present:
        what = "this folder is not empty, and sealboard did not make it"
        raise fault(what, _ELSEWHERE, file=out, examples=present)
    return []


def _swap(out: Path, draft: Path, ours: list[str]) -> None:
    """Move the old entries out and the new ones in, and undo it all if a move fails.

    The old marker leaves last and the new one arrives first, so an interrupted swap leaves no entry
    that a marker does not list.
    """
    new, old = draft / "new", draft / "old"
    if not old.is_dir():
        raise fault("a later build of this folder took over", "Run one at a time.", file=out)
    coming = sorted(path.name for path in new.iterdir() if path.name != MARKER)
    if taken := [name for name in coming if name not in ours and os.path.lexists(out / name)]:
        what = "the site needs a name that something else has in this folder"
        raise fault(what, "Move it away.", file=out, examples=taken)
    leaving = [*ours, MARKER] if (out / MARKER).exists() else []
    moves = [(out / name, old / name) for name in leaving]
    moves += [(new / name, out / name) for name in (MARKER, *coming)]
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
