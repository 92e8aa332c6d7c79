"""The columns that both years share. Shots and names are coded as integers in sorted order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sealboard.metrics.base import Flags, Integers
from sealboard.metrics.person_discovery import contains
from sealboard.reading.tables import Column, Table

CORPUS = Column("corpus")
VIDEO = Column("video")
SHOT = Column("shot", ("shot number",), numeric=True)
NAME = Column("name", ("person", "label", "query"))
CONFIDENCE = Column("confidence", ("score",), numeric=True)
START = Column("start", ("start time",), required=False, numeric=True)
END = Column("end", ("end time",), required=False, numeric=True)

Video = tuple[str, ...]
"""A video's id, after its corpus where the files have one."""

_MOST_SHOTS = 10**9


@dataclass(frozen=True)
class TextColumn:
    """A column of text: its distinct values in order, and each row's index among them."""

    distinct: Sequence[str]
    codes: Integers

    @classmethod
    def read(cls, table: Table, column: str) -> "TextColumn":
        """Return a table's column."""
        found = table.codes(column)
        return cls.of(list(found.labels), found.codes.astype(np.int64))

    @classmethod
    def of(cls, texts: Sequence[str], rows: Integers) -> "TextColumn":
        """Return the column whose i-th row is `texts[rows[i]]`."""
        distinct = sorted({texts[row] for row in np.flatnonzero(np.bincount(rows)).tolist()})
        return cls(distinct, positions(texts, distinct)[rows])

    def __getitem__(self, rows: Flags | Integers) -> "TextColumn":
        return TextColumn.of(self.distinct, self.codes[rows])

    def __iter__(self) -> Iterator[str]:
        return (self.distinct[code] for code in self.codes.tolist())

    def rows(self, texts: Sequence[str]) -> list[Integers]:
        """Return the rows that hold each of these texts."""
        order = np.argsort(self.codes, kind="stable")
        wanted = positions(texts, self.distinct)
        starts, ends = np.searchsorted(self.codes[order], [wanted, wanted + 1])
        return [order[start:end] for start, end in zip(starts, ends, strict=True)]


@dataclass(frozen=True)
class Shots:
    """A column of shots: the distinct videos in order, and each row's video and shot number."""

    videos: Sequence[Video]
    video: Integers
    number: Integers

    @classmethod
    def read(cls, table: Table) -> "Shots":
        """Return a table's shots."""
        number = table.integers("shot")
        out_of_range = (number < 0) | (number >= _MOST_SHOTS)
        if out_of_range.any():
            remedy = "Copy the numbers from the list of shots."
            table.error(
                "a shot number is negative or has over 9 digits", remedy, out_of_range, "shot"
            )
        ids = TextColumn.read(table, "video")
        if "corpus" not in table:
            return cls([(video,) for video in ids.distinct], ids.codes, number)
        corpora, count = TextColumn.read(table, "corpus"), len(ids.distinct)
        pairs, video = np.unique(corpora.codes * count + ids.codes, return_inverse=True)
        videos = [(corpora.distinct[p // count], ids.distinct[p % count]) for p in pairs.tolist()]
        return cls(videos, video, number)

    def __getitem__(self, rows: Flags | Integers | slice) -> "Shots":
        return Shots(self.videos, self.video[rows], self.number[rows])

    def __iter__(self) -> Iterator[tuple[Video, int]]:
        rows = zip(self.video.tolist(), self.number.tolist(), strict=True)
        return ((self.videos[video], number) for video, number in rows)

    @property
    def keys(self) -> Integers:
        """Return one number for each row's shot, which rises with video, then shot."""
        return self.video * _MOST_SHOTS + self.number

    def keys_in(self, other: "Shots") -> Integers:
        """Return the keys that `other` gives these shots: negative if it lacks the video."""
        return positions(self.videos, other.videos)[self.video] * _MOST_SHOTS + self.number

    def among(self, other: "Shots") -> Flags:
        """Tell which rows name a shot that `other` has."""
        return contains(np.sort(other.keys), self.keys_in(other))

    def in_videos(self, videos: Sequence[Video]) -> Flags:
        """Tell which rows name a shot of these videos."""
        return (positions(self.videos, videos) >= 0)[self.video]

    def texts(self) -> Iterator[str]:
        """Yield each row's shot as files write it."""
        return (shot_text(video, number) for video, number in self)


def shot_text(video: Video, number: int) -> str:
    """Return a shot's fields as the campaign wrote them."""
    return f"{' '.join(video)} {number:06d}"


def positions(wanted: Sequence[object], known: Sequence[object]) -> Integers:
    """Return the index of each wanted value among the known ones, or −1."""
    index = {value: position for position, value in enumerate(known)}
    return np.fromiter((index.get(value, -1) for value in wanted), np.int64, len(wanted))
