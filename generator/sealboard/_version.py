"""The version: a release, and a digest of the package's files.

pip keeps what is installed if the version is the same, so different code needs a different one. The
digest needs no git, and is the same in a clone, an sdist, a wheel and an installed package. The
build runs this file by itself, so it imports nothing of sealboard.
"""

import hashlib
import os
from functools import cache
from pathlib import Path

RELEASE = "0.2.0"

__version__: str
"""Worked out when it is first asked for, so that `--help` reads no files."""


@cache
def version() -> str:
    """Return the version, such as `0.2.0+h5f0c2a91d3`."""
    package, digest = Path(__file__).parent, hashlib.sha256()
    for folder, inner, names in os.walk(package):
        inner[:] = sorted(filter(_is_source, inner))
        place = Path(folder).relative_to(package).as_posix()
        for name in sorted(filter(_is_source, names)):
            data = Path(folder, name).read_bytes().replace(b"\r\n", b"\n")  # As git's on Windows.
            digest.update(f"{place}/{name} {len(data)}\n".encode() + data)
    # Without the letter, installers would drop the zeros that a digest of digits starts with.
    return f"{RELEASE}+h{digest.hexdigest()[:10]}"


def _is_source(name: str) -> bool:
    return not name.startswith(".") and name != "__pycache__"


def __getattr__(name: str) -> str:
    if name == "__version__":
        return version()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
