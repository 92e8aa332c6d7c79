"""Gathering what the shards of a rescoring made."""

from pathlib import Path

from sealboard.board.storage import write_file
from sealboard.github.results_branch import ResultsBranch


def gather(folder: Path, branch: ResultsBranch) -> int:
    """Push the Results in a folder that is laid out as `results/` is, and count them.

    The standings that they replace are dropped, so that the next Sync makes them anew.
    """
    branch.read()
    names = [path.relative_to(folder) for path in folder.glob("*/scores/*/*/*") if path.is_file()]
    for name in names:
        slug, _, kind, *_ = name.parts
        write_file(branch.folder / name, (folder / name).read_bytes())
        (branch.folder / slug / "standings" / f"{kind}.json").unlink(missing_ok=True)
    branch.push("Gather a rescoring")
    return len(names)
