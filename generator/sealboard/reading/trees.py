"""Files that are kept as they are: not decompressed, decoded or renamed."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from sealboard.errors import fault
from sealboard.reading import names
from sealboard.reading.archives import zip_members
from sealboard.reading.files import folder_paths, read_file, reading
from sealboard.reading.source import LIMITS, Limits, Source

TREE_LIMITS = replace(LIMITS, members=100_000)
"""The limits on what an organiser gives, such as references with a file for each item."""


@dataclass(frozen=True)
class Tree(Source):
    """Files by their relative paths, which together stand for one role.

    Its `data` is what `sha256sum` prints for them, so digests and comparisons of a `Source` cover
    every name and every byte.
    """

    files: Mapping[str, bytes] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, name: str, files: Mapping[str, bytes]) -> "Tree":
        """Return the tree of these files. `name` is what messages call it."""
        files = dict(sorted(files.items()))
        lines = (f"{hashlib.sha256(data).hexdigest()}  {path}\n" for path, data in files.items())
        return cls(name, "".join(lines).encode(), files=files)


def files_of(source: Source) -> Mapping[str, bytes]:
    """Return a tree's files, or any other source as the one file that it is."""
    return source.files if isinstance(source, Tree) else {source.name: source.data}


def load_tree(path: Path, limits: Limits = TREE_LIMITS) -> Tree:
    """Return a file, a folder's files, or the members of a file named `*.zip`, without litter."""
    with reading(path):
        if path.is_dir():
            paths = {file.relative_to(path).as_posix(): file for file in folder_paths(path, limits)}
            found = [Source(name, file.read_bytes()) for name, file in paths.items()]
        elif path.suffix.lower() == ".zip":
            found = zip_members(str(path), read_file(path, limits.run_bytes, limits), limits)
        else:
            found = [Source(path.name, read_file(path, limits.run_bytes, limits))]
    if not found:
        raise fault("the folder or archive is empty", "Put the files in it.", file=path)
    names.refuse_unportable([file.name for file in found], str(path), hidden=False)
    return Tree.of(str(path), {file.name: file.data for file in found})
