"""The pool's sealed state, kept between rounds. Everything else is derived from main."""

import secrets
from typing import Literal

from pydantic import Field

from sealboard.board.judging import judging_folder
from sealboard.board.keys import Key
from sealboard.board.records import RESULTS
from sealboard.board.renames import first_slug
from sealboard.board.repository import Board
from sealboard.board.sealing import SUFFIX, Label
from sealboard.board.storage import write_file
from sealboard.errors import Problem
from sealboard.judging.items import ItemKey, Record
from sealboard.judging.packets import open_record, seal_record


class Holding(Record):
    """An item that is with judges, and since when each has had it, in Unix seconds."""

    queue: str
    key: ItemKey
    since: dict[str, int]


class PoolState(Record):
    """What one round leaves for the next.

    `secret` signs the tickets. `live` says for each video or query whether it is in the live split.
    `heard` has each judge's number of batches and when it last grew, and `packets` a digest of the
    packet that they were last sent. `inputs` is a cache key: until it changes or the time `due`
    comes, a new round would change nothing.
    """

    format: Literal[1] = 1
    secret: str
    live: dict[str, bool] = Field(default_factory=dict)
    holdings: tuple[Holding, ...] = ()
    heard: dict[str, tuple[int, int]] = Field(default_factory=dict)
    packets: dict[str, str] = Field(default_factory=dict)
    warnings: tuple[Problem, ...] = ()
    inputs: str = ""
    due: int | None = None


class PoolStore:
    """The files of a benchmark's pool in the board's results."""

    def __init__(self, board: Board, slug: str) -> None:
        self.results = board.root / RESULTS
        self.slug = first_slug(board.benchmark(slug))
        """The name that the pool's files are kept and sealed under."""
        self.folder = judging_folder(self.results, self.slug)
        self.packets = self.folder / "packets"
        self.file = self.folder / f"pool{SUFFIX}"
        self._board = board
        self._label = Label("pool", self.slug)

    def read(self, key: Key) -> PoolState | None:
        """Return the pool's state, or None before the first round."""
        if not self.file.is_file():
            return None
        name = self.file.relative_to(self._board.root).as_posix()
        return open_record(PoolState, self.file.read_bytes(), self._label, key, file=name)

    def write(self, state: PoolState) -> None:
        """Replace the pool's state."""
        sealed = seal_record(state, self._label, self._board.keyring.recipients)
        write_file(self.file, sealed, durable=True)


def new_state() -> PoolState:
    """Return the state of a new pool."""
    return PoolState(secret=secrets.token_hex(32))
