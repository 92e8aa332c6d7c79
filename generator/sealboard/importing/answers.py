"""Finding copies of the references in files that are about to be published."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from sealboard.errors import SealboardError, fault
from sealboard.reading.archives import decompressor, drain, undamaged, zip_members
from sealboard.reading.files import unpack
from sealboard.reading.kinds import is_tar, is_zip
from sealboard.reading.trees import TREE_LIMITS

_SEPARATORS = (string.punctuation.replace(".", "") + "\t\r").encode()
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_NOISE = re.compile(
    rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff|\.0*(?!\w)"
)  # Byte order marks, and 1.0 for 1.
_CLOSED_ARCHIVES = (b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
_DEEPEST = 6
_SHORTEST_TEXT = 8
_MOST_TEXTS = 200
_FEWEST_ROWS = 10
_MOST = 0.9


class Answers:
    """The references of a bundle, to search other files for.

    A file holds a reference if, apart from spacing, punctuation and letter case, it contains all of
    its text, or nearly all of its rows in any order, or little else than some of its rows.
    """

    def __init__(self, references: Iterable[bytes]) -> None:
        self._texts: set[bytes] = set()
        self._files_by_row: dict[bytes, list[int]] = defaultdict(list)
        self._row_counts: list[int] = []
        for reference in set(references):
            with suppress(SealboardError):  # The layers that could be opened still count.
                for number, data in enumerate(_layers(reference)):
                    # Office files share their boilerplate, so only a whole one counts.
                    if number == 0 or b"[Content_Types].xml" not in reference:
                        self._add(_rows(data))
        # With a file for each item there are too many to look for inside every other file.
        longest = sorted(self._texts, key=len)[-_MOST_TEXTS:]
        self._quotable = [text for text in longest if len(text.strip()) >= _SHORTEST_TEXT]

    def may_be_in(self, data: bytes) -> bool:
        """Return whether a file holds a reference, or is an archive that cannot be searched."""
        try:
            return any(self._is_in(_rows(layer)) for layer in _layers(data))
        except SealboardError:
            return True

    def _add(self, rows: list[bytes]) -> None:
        if rows:
            self._texts.add(_joined(rows))
        # Rows with an id and an answer tell something in any order. Bare labels do not.
        distinct = {row for row in rows if b" " in row}
        if len(distinct) >= max(_FEWEST_ROWS, _MOST * len(rows)):
            for row in distinct:
                self._files_by_row[row].append(len(self._row_counts))
            self._row_counts.append(len(distinct))

    def _is_in(self, rows: list[bytes]) -> bool:
        text, distinct = _joined(rows), set(rows)
        if text in self._texts or any(reference in text for reference in self._quotable):
            return True
        known = distinct & self._files_by_row.keys()
        shared = Counter(file for row in known for file in self._files_by_row[row])
        return len(known) >= max(_FEWEST_ROWS, _MOST * len(distinct)) or any(
            count >= _MOST * self._row_counts[file] for file, count in shared.items()
        )


def _rows(data: bytes) -> list[bytes]:
    """Return a file's lines as bare words, the same from UTF-16, CSV, JSON or a notebook."""
    text = data.replace(b"\0", b"").replace(rb"\n", b"\n").replace(rb"\r", b"")
    text = _NOISE.sub(b"", text.replace(rb"\t", b" ").lower()).translate(_TO_SPACES)
    return [b" ".join(words) for line in text.split(b"\n") if (words := line.split())]


def _joined(rows: list[bytes]) -> bytes:
    return b" ".join([b"", *rows, b""])


def _layers(data: bytes, depth: int = 0) -> Iterator[bytes]:
    """Yield a file, and all that is packed inside it."""
    yield data
    if depth > _DEEPEST or data.startswith(_CLOSED_ARCHIVES):
        raise fault("the archive cannot be searched", "Unpack it.")
    inner = []
    if opener := decompressor(data):
        with undamaged("archive"):
            inner = [drain("archive", opener, TREE_LIMITS.run_bytes, TREE_LIMITS)]
    elif is_tar(data[:512]):
        inner = [file.data for file in unpack("archive", data, TREE_LIMITS)]
    elif is_zip(data):
        inner = [file.data for file in zip_members("archive", data, TREE_LIMITS, tidy=False)]
    for member in inner:
        yield from _layers(member, depth + 1)
