"""What the bot remembers, in `results/_bot/`, so that it need not ask GitHub or do work twice.

No attempt depends on it: if it is lost, every open pull request is simply looked at again.
"""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import AwareDatetime, ConfigDict, Field

from sealboard.board.records import Part, Record
from sealboard.errors import SealboardError
from sealboard.results.attempts import Receipt

NOTES_FOLDER = "_bot"


class _Notes(Record):
    """A mutable record. A field's alias is its key in the stored JSON."""

    model_config = ConfigDict(frozen=False)

    def model_dump_json(self, **options: Any) -> str:
        return super().model_dump_json(**options, by_alias=True)


class Arrival(Part):
    """A run that a pull request brought in time. A rotation can make it be sent again."""

    time: AwareDatetime
    digest: str
    primary: bool
    key: str = ""
    """A digest of the public key that opened it, if any did."""
    fingerprints: list[str] = Field(default=[])


class PullNotes(_Notes):
    """What is known of one pull request."""

    head: str = ""
    arrived: AwareDatetime | None = None
    """The earliest time at which GitHub is known to have had `head`."""
    arrivals: dict[str, Arrival] = Field({})
    """By the folder of each run."""
    watched: list[str] = Field([])
    """The paths on main that the last verdict depends on."""
    inputs_digest: str = Field(default="", alias="basis")
    """A digest of those paths and of the pull request, as they were then."""
    wake: AwareDatetime | None = None
    """When to review it again, even if nothing has changed."""
    comment: int | None = None
    comment_digest: str = Field(default="", alias="said")
    status: str = ""
    """The last commit status: its state, commit and text."""
    approval_subject: str = Field(default="", alias="asks")
    """The commit or team file that the comment asks a maintainer to approve."""
    approval_requested: AwareDatetime | None = Field(default=None, alias="asked")
    admitted: AwareDatetime | None = None
    """The time of a maintainer's `/admit` that has not been acted on."""
    approved: str = ""
    """The last `approval_subject` that a maintainer approved."""
    admit_ignored: bool = Field(default=False, alias="unheeded")
    """Whether the last `/admit` may have been for another version, and so approved nothing."""
    merge_refusal: str = Field(default="", alias="unmerged")
    """Why GitHub would not merge `head`."""
    unpacked: list[str] = Field(default=[])
    """The folders of the runs that its form stood for."""
    merge_commit: str | None = None
    """The commit that merged it, once that is known."""
    crashes: int = Field(default=0, alias="stops")
    """How often a Sync crashed while it was checking `head`."""


class UnrecordedRun(Part):
    """A run that a maintainer merged, and whose attempt is not recorded yet."""

    benchmark: str
    team: str
    run: str
    account: int
    receipt: Receipt
    form: str = ""
    """The form that it came in. It waits for as long as that is on main."""


class SyncNotes(_Notes):
    """What is known of the repository."""

    main: str | None = None
    """Every merge up to this commit, which was read at `main_read`, is accounted for."""
    main_read: AwareDatetime | None = None
    unrecorded: list[UnrecordedRun] = Field(default=[], alias="owed")
    uncommented: list[int] = Field(default=[], alias="untold")
    """Pull requests that a maintainer merged, and whose comment does not say so yet."""
    comments_read: AwareDatetime | None = None
    last_command: int = 0
    """The id of the last comment whose command was applied."""
    accounts: list[int] = Field([])
    """The ids under which the bot has commented."""
    working: bool = False
    """Set while pull requests are being answered, so that the next Sync knows of a crash."""
    checking: int | None = None
    """After a crash, the pull request that is being checked."""
    published: str = ""
    """A digest of main and the results when Publish was last told of a change."""
    sealed_for_all: str | None = None
    """Up to this commit, the runs on main are sealed to every key holder."""
    pools: dict[str, str] = Field({})
    """By benchmark, a digest of a judging pool and its inputs after its last round."""


class Checksums(_Notes):
    """The SHA-256 of the files of main's runs, by git blob id. See `SparseWorktree`."""

    by_blob: dict[str, str] = Field({})


Notes = TypeVar("Notes", bound=_Notes)


class BotState:
    """The notes, each read when it is first wanted and written by `save`."""

    def __init__(self, results: Path) -> None:
        self._folder = results / NOTES_FOLDER
        self._pulls: dict[int, PullNotes] = {}
        self.sync = _read(SyncNotes, self._folder / "sync.json")
        self.checksums = _read(Checksums, self._folder / "checksums.json")

    def pull(self, number: int) -> PullNotes:
        """Return the notes on a pull request."""
        if number not in self._pulls:
            self._pulls[number] = _read(PullNotes, self._file(number))
        return self._pulls[number]

    def save(self) -> None:
        """Write the notes that have changed."""
        self.sync.write(self._folder / "sync.json")
        self.checksums.write(self._folder / "checksums.json")
        for number, notes in self._pulls.items():
            notes.write(self._file(number))

    def _file(self, number: int) -> Path:
        return self._folder / "pulls" / f"{number}.json"


def _read(kind: type[Notes], path: Path) -> Notes:
    try:
        return kind.read(path)
    except (FileNotFoundError, SealboardError):
        return kind()
