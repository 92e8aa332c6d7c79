"""History: the live scores that teams have been shown, and where each run came from.

Attempts are only ever added. Each names the digest of the team's attempt before it, so that one
cannot be changed or taken from the middle unseen.
"""

from datetime import datetime
from functools import partial
from pathlib import Path

from pydantic import AwareDatetime, Field

from sealboard.board.benchmark import Benchmark
from sealboard.board.records import Record
from sealboard.board.renames import first_name, results_folder
from sealboard.board.run import Run
from sealboard.board.storage import sha256
from sealboard.results.grid import Grid


class Receipt(Record):
    """The pull request that brought a run's files. `time` is GitHub's, not the commit's."""

    pull_request: int
    commit: str
    time: AwareDatetime
    attempt: int | None = None
    """The number of the team's attempt that showed its live score."""
    private: bool = Field(default=False, repr=False)
    """Whether it brought a private run. Publishing that gets a receipt of its own."""


class Attempt(Record):
    """One showing of a live score to a team."""

    number: int
    previous: str | None
    team: str
    run: str
    time: AwareDatetime
    """When it was recorded."""
    due: AwareDatetime | None = None
    """When its run was waiting and the attempt was free, which can be hours before Sync woke."""
    pull_request: int
    commit: str
    digest: str
    fingerprint: str
    """The same for the same content from the same team, however often it is sealed."""
    signature: str
    ladder: bool
    scores: dict[str, float | None] | None
    """What was shown. Under the Ladder, nothing unless the run beat the team's best."""
    precision: int | None = None
    """The most decimals that were shown."""
    percent: bool = False
    """Whether the ranking score was written as a percentage."""
    grids: dict[str, Grid] | None = None
    """Under `live-scores`, how each metric's score was rounded."""
    view: str | None = None
    """Under `live-scores`, a digest of the settings that decided what was shown."""
    failed: bool = False
    """The task failed on secret references. That may depend on the answers, so it counts."""
    account: int | None = None
    """The GitHub id of the pull request's author."""
    waived: bool = False
    """A maintainer merged it unscored. It counts, but no limit is held against it."""
    late: bool = False
    """It showed the scores of a run that came after the close, and counts among those alone."""
    private: bool = False
    """Only the team saw the score. It is in the sealed Result, as is the fingerprint."""

    @property
    def counted_from(self) -> datetime:
        """Return the time from which the daily limit counts it."""
        return self.due or self.time


class History:
    """One benchmark's attempts and receipts."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.folder = results_folder(benchmark)
        self._kept_as = partial(first_name, benchmark)

    def attempts(self, team: str) -> list[Attempt]:
        """Return a team's attempts, oldest first."""
        paths = (self.folder / "attempts" / self._kept_as(team)).glob("[0-9]*.json")
        return sorted(map(Attempt.read, paths), key=lambda attempt: attempt.number)

    def publications(self, team: str) -> list[Attempt]:
        """Return what was shown in public, at no cost, of runs that had had a private attempt."""
        paths = (self.folder / "attempts" / self._kept_as(team)).glob("published-*.json")
        return sorted(map(Attempt.read, paths), key=lambda attempt: attempt.time)

    def publication_file(self, team: str, number: int) -> Path:
        """Return the record that a private attempt gets if its run is published."""
        return self.attempt_file(team, number).with_name(f"published-{number:05}.json")

    def attempt_file(self, team: str, number: int, suffix: str = ".json") -> Path:
        """Return an attempt's record, or with another suffix the sealed Result beside it."""
        return self.folder / "attempts" / self._kept_as(team) / f"{number:05}{suffix}"

    def next_link(self, team: str) -> tuple[int, str | None]:
        """Return the `number` and the `previous` of a team's next attempt."""
        last = max((attempt.number for attempt in self.attempts(team)), default=0)
        return last + 1, sha256(self.attempt_file(team, last).read_bytes()) if last else None

    def receipt(self, run: Run) -> Receipt | None:
        """Return where a run's present files came from, unless a maintainer put them there."""
        path = self.receipt_file(run)
        receipt = Receipt.read(path) if path.is_file() else None
        return receipt if receipt and receipt.private == run.settings.private else None

    def receipt_file(self, run: Run) -> Path:
        """Return the place of the receipt for a run's present files."""
        return self.receipt_place(run.team, run.name, run.digest)

    def receipt_place(self, team: str, run: str, digest: str) -> Path:
        """Return the place of the receipt for the files that a run had with this digest."""
        return self.folder.joinpath("receipts", self._kept_as(team), f"{run}.{digest[:16]}.json")

    def carry_receipt(self, old: Run, new: Run) -> None:
        """Keep a run's provenance when its content is about to be stored in another form."""
        if receipt := self.receipt(old):
            receipt.write(self.receipt_file(new))
