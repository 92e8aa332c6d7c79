"""`make lock`: pin all that a board's workflows may install, as it was on `LIBRARIES_DATE`."""

import subprocess
import sys
import tomllib

from sealboard.board.site import LIBRARIES_DATE
from tests.support import ROOT

LOCK = ROOT / "generator/sealboard/github/workflows/templates/libraries.txt"
_LEFT_OUT = ("dev", "test", "judge", "xlsx")  # The board's requirements.txt pins the last.


def requirements():
    """Return what it takes to build and to run sealboard."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    extras = settings["project"]["optional-dependencies"]
    return [
        *settings["build-system"]["requires"],
        *settings["project"]["dependencies"],
        *(line for name, lines in extras.items() if name not in _LEFT_OUT for line in lines),
    ]


if __name__ == "__main__":
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--universal"]
    command += ["--python-version=3.11", f"--exclude-newer={LIBRARIES_DATE}"]
    command += ["--no-header", "--no-annotate"]
    LOCK.write_bytes(subprocess.check_output(command, input="\n".join(requirements()).encode()))
