"""A run: a folder with `run.yml` and the run's files, sealed or plain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from pydantic import Field

from sealboard.board.names import check_name
from sealboard.board.settings import (
    Line,
    Link,
    Many,
    Moment,
    Prose,
    Scalars,
    SettingsFile,
    dump_settings,
    parse_settings,
    schema_comment,
    shaped,
)
from sealboard.board.storage import Folder, sha256
from sealboard.errors import fault

RUN_FILE = "run.yml"
SEALED_RUN = "run.zip.age"
IDENTIFYING = ("authors", "affiliation", "paper", "code")
"""The details that an anonymous run has sealed."""

Base64 = Annotated[
    str,
    shaped(
        r"^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$",
        "Restore it, or give the details again with `sealboard submit --edit --anonymous`",
    ),
]


class RunSettings(SettingsFile):
    """`submissions/<team>/<slug>/<run>/run.yml`. All of it is public."""

    title: Line = Field(default="", description="The name to show. By default, the folder's name.")
    description: Prose = Field(default="", description="What the system does, in plain text.")
    authors: Many[Line] = Field(default=[], max_length=100, description="Who made it.")
    affiliation: Line = Field(default="", description="The authors' institution or company.")
    paper: Link | None = Field(default=None, description="A link to the paper.")
    code: Link | None = Field(default=None, description="A link to the code.")
    primary: bool = Field(
        default=False, description="The team's main run. Any other is contrastive."
    )
    private: bool = Field(
        default=False, description="Only the team sees its scores, and the site leaves it out."
    )
    anonymous: bool = Field(default=False, description="The site does not say who made it.")
    fields: Scalars = Field(default={}, description="Values of the benchmark's own fields.")
    submitted: Moment | None = Field(
        default=None, description="When it was made. For display only: no rule relies on it."
    )
    sealed_details: Base64 | None = Field(
        default=None,
        description="An anonymous run's authors, affiliation and links: a sealed file, in Base64.",
    )

    def dump(self) -> bytes:
        """Return the text of `run.yml`."""
        comment = "Shown on the site. Editing this file costs no attempt."
        return dump_settings(self, f"{schema_comment('run', 4)}\n{comment}")


@dataclass(frozen=True)
class Run:
    """A run, on main or in a pull request. `stored` has its files but for `run.yml`."""

    benchmark: str
    team: str
    name: str
    settings: RunSettings
    stored: Mapping[str, bytes] = field(repr=False, compare=False)

    @property
    def id(self) -> str:
        """Return `team/run`, which is unique in a benchmark."""
        return f"{self.team}/{self.name}"

    @property
    def title(self) -> str:
        """Return the name to show."""
        return self.settings.title or self.name

    @property
    def folder(self) -> str:
        """Return the run's folder in the board."""
        return run_folder(self.benchmark, self.team, self.name)

    @property
    def sealed(self) -> bool:
        """Return whether only a key holder can read the run."""
        return SEALED_RUN in self.stored

    @cached_property
    def digest(self) -> str:
        """Return the SHA-256 of the stored file, or of the `sha256sum` lines of several."""
        files = self.stored
        sums = {
            name: files.checksum(name) if isinstance(files, Folder) else sha256(files[name])
            for name in sorted(files)
        }
        if len(sums) == 1:
            return next(iter(sums.values()))
        return sha256("".join(f"{digest}  {name}\n" for name, digest in sums.items()))

    def files(self) -> dict[str, bytes]:
        """Return all that the run's folder holds."""
        return {RUN_FILE: self.settings.dump(), **self.stored}


def run_folder(benchmark: str, team: str, name: str) -> str:
    """Return a run's folder in the board."""
    return f"submissions/{team}/{benchmark}/{name}"


def parse_run(
    benchmark: str, team: str, name: str, settings: bytes | None, stored: Mapping[str, bytes]
) -> Run:
    """Return a run from the bytes of its `run.yml`, if it has one, and its other files."""
    folder = run_folder(benchmark, team, name)
    check_name(name, "run", file=folder)
    if not stored:
        raise fault("the folder holds no run", "Write it with `sealboard submit`.", file=folder)
    if SEALED_RUN in stored and len(stored) > 1:
        raise fault(
            f"there are other files beside {SEALED_RUN}",
            "Remove them: a sealed run's folder holds only that file and run.yml.",
            file=folder,
        )
    if settings is None:
        return Run(benchmark, team, name, RunSettings(), stored)
    parsed = parse_settings(RunSettings, f"{folder}/{RUN_FILE}", settings)
    return Run(benchmark, team, name, parsed, stored)
