"""Which runs are official: those that a benchmark had when its final scores came out.

They are listed by the digests of their files, so no date that a team can write has a say. A list
is taken at the reveal. A board that was revealed without one gets it from the standings that it
has published.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from pydantic import AwareDatetime

from sealboard.board.records import Part, Record
from sealboard.board.run import SEALED_RUN, Run
from sealboard.errors import SealboardError, fault

OFFICIAL_FILE = "official.json"


class OfficialRun(Part):
    """One official run, as it was at the close."""

    digests: list[str]
    """Its files, then the same content as each new key or retirement stored it."""
    sealed: bool | None = None
    primary: bool | None = None
    """This and `sealed` are None where only standings tell of the run."""
    reason: str = ""
    """Why a maintainer made it official after the close."""
    before: "OfficialRun | None" = None
    """The official run whose place it took then."""

    @classmethod
    def of(cls, run: Run) -> "OfficialRun":
        """Return the record of a run as it is now."""
        return cls(digests=[run.digest], sealed=run.sealed, primary=run.settings.primary)

    def has(self, run: Run) -> bool:
        """Return whether these are the official files. With no digest, any are."""
        return not self.digests or run.digest in self.digests


class OfficialList(Record):
    """A closed benchmark's official runs by `team/run`, with each team's first name."""

    closed: AwareDatetime
    runs: dict[str, OfficialRun]


class _Scored(Part):
    digest: str


class _Published(Record):
    format: int  # type: ignore[assignment]
    entries: dict[str, _Scored]
    withheld: dict[str, str]


def read_official(closed: datetime, *folders: Path) -> OfficialList | None:
    """Return the first list in these folders. That of a reveal which was undone does not count."""
    paths = (folder / OFFICIAL_FILE for folder in folders)
    lists = (OfficialList.read(path) for path in paths if path.is_file())
    return next((found for found in lists if found.closed == closed), None)


def published_runs(standings: Path) -> dict[str, OfficialRun]:
    """Return the runs that a file of standings has scored, by `team/run`."""
    found = _Published.read(standings)
    digests = found.withheld | {id: entry.digest for id, entry in found.entries.items()}
    return {id: OfficialRun(digests=[digest]) for id, digest in digests.items()}


@dataclass(frozen=True)
class DisplacedRun(Run):
    """An official run whose files were replaced or removed after the close.

    It keeps its Results and so its place, but cannot be read or scored again.
    """

    official_digest: str = ""

    @classmethod
    def of(cls, run: Run, official: OfficialRun, *, sealed: bool) -> "DisplacedRun":
        """Return the official run that was in the folder of `run`."""
        displaced = cls(run.benchmark, run.team, run.name, run.settings, {}, official.digests[-1])
        return replace(displaced, stored=_Gone(displaced, SEALED_RUN if sealed else "run"))

    @cached_property
    def digest(self) -> str:
        """Return the digest of the official files."""
        return self.official_digest

    @property
    def error(self) -> SealboardError:
        """Return the error for whatever needs its files."""
        return fault(
            "the files of this official run were replaced or removed after the close",
            "Its revealed scores stand. Restore the files from git, and give any new ones another "
            "name. Or, with a public reason, use `sealboard official` or `sealboard disqualify`.",
            file=self.folder,
        )


class _Gone(Mapping[str, bytes]):
    """The stored file of a displaced run: it has a name, and reading it is an error."""

    def __init__(self, run: DisplacedRun, name: str) -> None:
        self._run, self._name = run, name

    def __getitem__(self, name: str) -> bytes:
        raise self._run.error

    def __contains__(self, name: object) -> bool:
        return name == self._name

    def __iter__(self) -> Iterator[str]:
        return iter([self._name])

    def __len__(self) -> int:
        return 1
