"""A wheel of the running sealboard, for a board whose workflows could get it from nowhere else."""

import hashlib
import re
from base64 import urlsafe_b64encode
from importlib.metadata import Distribution
from pathlib import Path

from sealboard._version import version
from sealboard.board.storage import Folder, sha256
from sealboard.reading.archives import write_zip

PACKAGE = Path(__file__).resolve().parents[2]

_METADATA = ("METADATA", "entry_points.txt", "licenses/LICENSE")
_WHEEL = b"Wheel-Version: 1.0\nGenerator: sealboard\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel(installed: Distribution) -> tuple[str, bytes]:
    """Return a wheel's file name and bytes. The name has a digest of the files as its build tag."""
    stem = f"sealboard-{version()}"
    info = f"{stem}.dist-info"
    files = {f"sealboard/{name}": data for name, data in Folder(PACKAGE, "").items()}
    for name in _METADATA:
        if text := installed.read_text(name):
            files[f"{info}/{name}"] = text.encode()
    # The files of an editable install may have changed since pip noted their version.
    line, metadata = f"Version: {version()}".encode(), files[f"{info}/METADATA"]
    files[f"{info}/METADATA"] = re.sub(rb"(?m)^Version: .*", line, metadata, count=1)
    files[f"{info}/WHEEL"] = _WHEEL
    record = "".join(f"{name},{_digest(data)},{len(data)}\n" for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    return f"{stem}-0{sha256(record)[:10]}-py3-none-any.whl", write_zip(files)


def _digest(data: bytes) -> str:
    return "sha256=" + urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
