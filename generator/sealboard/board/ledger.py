"""A benchmark's `ledger.yml`: its reference versions, and its maintainers' decisions.

Commands rewrite this file. It is separate from `benchmark.yml` so that the comments which people
write there are never lost.
"""

from typing import Annotated, Literal

from pydantic import Field

from sealboard.board.settings import Moment, Name, Prose, Settings, SettingsFile, dump_settings

Kind = Literal["open", "live", "final"]
KINDS: tuple[Kind, ...] = ("open", "live", "final")

Divided = Literal["random", "usage"]

Hex = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Version(Settings):
    """One version of a split's references."""

    version: int = Field(gt=0, description="Counts from 1 in each split.")
    date: Moment = Field(description="When it was added.")
    roles: list[str] = Field(description="The files that it has.")
    digest: Hex = Field(description="The salted digest of those files.")
    sealed: Hex | None = Field(
        default=None, description="The SHA-256 of its sealed file, which anybody can check."
    )
    reason: Prose = Field(default="", description="What changed since the version before.")
    items: int | None = Field(
        default=None, description="A live split's size, which its standings publish too."
    )
    unchecked: bool = Field(
        default=False,
        description="It was added without the key, so scoring compares it with the final split.",
    )
    salt: Hex | None = Field(
        default=None, description="Published with the files, once they are open."
    )


class Ledger(SettingsFile):
    """`benchmarks/<slug>/ledger.yml`."""

    references: dict[Kind, list[Version]] = Field(default={}, description="Each split's versions.")
    derived: list[str] = Field(
        default=[], description="Public files that were made from the references."
    )
    divided: Divided | None = Field(
        default=None, description="How one file was divided into the live and the final split."
    )
    revealed: Moment | None = Field(default=None, description="When the final split was published.")
    retired: Moment | None = Field(default=None, description="When the references were published.")
    disqualified: dict[str, Prose] = Field(
        default={}, description="The reason for each `team/run`."
    )
    fingerprints: dict[str, str] = Field(
        default={}, description="The disqualified run that each belongs to, should it come again."
    )
    names: list[Name] = Field(
        default=[], description="If the benchmark was renamed, its names from first to present."
    )
    team_names: list[list[Name]] = Field(
        default=[], description="The names of each team that was renamed, from first to present."
    )

    def dump(self) -> bytes:
        """Return the text of `ledger.yml`."""
        return dump_settings(self, "Written by sealboard's commands. Do not edit it by hand.")


def version_folder(kind: Kind, version: int) -> str:
    """Return a version's folder in its benchmark. With a suffix, that is its sealed file."""
    return f"references/{kind}-v{version}"
