"""What the bot remembers, in `results/_bot/`, so that it need not ask GitHub or do work twice.

No attempt depends on it: if it is lost, every open pull request is simply looked at again.
"""

from pathlib import Path
from typing import TypeVar

from pydantic import AwareDatetime, ConfigDict, Field

from sealboard.board.records import Part, Record
from sealboard.errors import SealboardError
from sealboard.results.attempts import Receipt

FOLDER = "_bot"


class _Notes(Record):
    model_config = ConfigDict(frozen=False)


class PullNotes(_Notes):
    """What is known of one pull request."""

    head: str = ""
    arrived: AwareDatetime | None = None
    """The earliest time at which GitHub is known to have had `head`."""
    watched: list[str] = Field([])
    """The places on main that the last answer rests on."""
    basis: str = ""
    """A digest of those places and of the pull request, as they were then."""
    wake: AwareDatetime | None = None
    """When the answer may change by the clock alone."""
    comment: int | None = None
    said: str = ""
    """A digest of the comment."""
    status: str = ""
    """The last commit status: its state, commit and text."""
    asks: str = ""
    """What the comment has asked a maintainer to approve, since `asked`."""
    asked: AwareDatetime | None = None
    admitted: AwareDatetime | None = None
    """The time of a maintainer's `/admit` that has not been acted on."""
    approved: str = ""
    unheeded: bool = False
    """Whether the last `/admit` may have been for another version, and so approved nothing."""
    unmerged: str = ""
    """Why GitHub would not merge `head`."""
    stops: int = 0
    """How often a Sync died while it was checking `head`."""


class Owed(Part):
    """A run that a maintainer merged, and whose attempt is not recorded yet."""

    benchmark: str
    team: str
    run: str
    account: int
    receipt: Receipt


class SyncNotes(_Notes):
    """What is known of the repository."""

    main: str | None = None
    """Every merge up to this commit, which was read at `main_read`, is accounted for."""
    main_read: AwareDatetime | None = None
    owed: list[Owed] = Field([])
    untold: list[int] = Field([])
    """Pull requests that a maintainer merged, and whose comment does not say so yet."""
    comments_read: AwareDatetime | None = None
    last_command: int = 0
    accounts: list[int] = Field([])
    """The ids under which the bot has commented."""
    working: bool = False
    """Set while pull requests are being answered, so that the next Sync knows of a death."""
    checking: int | None = None
    """After a death, the pull request that is being checked."""
    published: str = ""
    """A digest of main and the results when Publish was last told of a change."""


Notes = TypeVar("Notes", bound=_Notes)


class Memory:
    """The notes, each read when it is first wanted and written by `save`."""

    def __init__(self, results: Path) -> None:
        self._folder = results / FOLDER
        self._pulls: dict[int, PullNotes] = {}
        self.sync = _read(SyncNotes, self._folder / "sync.json")

    def of(self, number: int) -> PullNotes:
        """Return the notes on a pull request."""
        if number not in self._pulls:
            self._pulls[number] = _read(PullNotes, self._file(number))
        return self._pulls[number]

    def save(self) -> None:
        """Write the notes that have changed."""
        self.sync.write(self._folder / "sync.json")
        for number, notes in self._pulls.items():
            notes.write(self._file(number))

    def _file(self, number: int) -> Path:
        return self._folder / "pulls" / f"{number}.json"


def _read(kind: type[Notes], path: Path) -> Notes:
    try:
        return kind.read(path)
    except (FileNotFoundError, SealboardError):
        return kind()
