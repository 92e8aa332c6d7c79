"""Questions to git about a board's folder, which need not be in a repository at all."""

import subprocess
from pathlib import Path


def ask_git(folder: Path, *arguments: str, text: str = "") -> bytes | None:
    """Return what a command prints, or None if it fails or there is no git."""
    command = ["git", "-c", "log.showSignature=false", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, input=text.encode(), capture_output=True)
    except OSError:
        return None
    return None if done.returncode else done.stdout
