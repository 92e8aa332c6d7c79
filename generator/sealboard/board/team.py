"""A team: a folder in `submissions/`, and the accounts that may write in it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from sealboard.board.settings import (
    Line,
    Link,
    Many,
    Name,
    PublicKey,
    Settings,
    SettingsFile,
    dump_settings,
    schema_comment,
    shaped,
)

Login = Annotated[
    str, shaped(r"^[A-Za-z0-9][A-Za-z0-9_-]{0,38}$", "Write a GitHub login, such as octocat")
]


class Member(Settings):
    """A GitHub account. Access goes by the numeric id, as a login can pass to somebody else."""

    login: Login = Field(description="The member's GitHub login, for display.")
    id: int | None = Field(
        default=None, gt=0, description="Their numeric GitHub id, without which they cannot submit."
    )
    key: PublicKey | None = Field(
        default=None,
        description="Their age or SSH public key. The team's runs and private scores are sealed "
        "to it.",
    )
    judge: bool = Field(default=True, description="Whether a member with a key is asked to judge.")


class TeamSettings(SettingsFile):
    """`submissions/<team>/team.yml`."""

    title: Line = Field(default="", description="The name to show. By default, the folder's name.")
    affiliation: Line = Field(default="", description="The team's institution or company.")
    url: Link | None = Field(default=None, description="The team's web page.")
    members: list[Member] = Field(
        default=[], max_length=100, description="Who may submit for the team."
    )
    accepts: Many[Name] = Field(default=[], description="Benchmarks whose terms the team accepts.")

    def dump(self) -> bytes:
        """Return the text of `team.yml`."""
        comment = "Members submit by pull request. An account is known by its numeric GitHub id."
        return dump_settings(self, f"{schema_comment('team', 2)}\n{comment}")


@dataclass(frozen=True)
class Team:
    """A team and its settings."""

    name: str
    settings: TeamSettings

    @property
    def title(self) -> str:
        """Return the name to show."""
        return self.settings.title or self.name

    @property
    def ids(self) -> set[int]:
        """Return the GitHub ids of the members."""
        return {member.id for member in self.settings.members if member.id}

    def unnamed(self) -> "Team":
        """Return the team with nothing that names its members. The Submit page needs their keys."""
        members = [member.model_copy(update={"login": ""}) for member in self.settings.members]
        blank = {"members": members, "affiliation": "", "url": None}
        return Team(self.name, self.settings.model_copy(update=blank))

    @property
    def keys(self) -> list[str]:
        """Return the members' public keys, to which the team's files are sealed as `readers`."""
        return list(dict.fromkeys(member.key for member in self.settings.members if member.key))

    def has_accepted(self, slug: str, suite: str | None) -> bool:
        """Return whether the team accepts a benchmark's terms, by its name or by its suite's."""
        return slug in self.settings.accepts or suite in self.settings.accepts


def team_file(team: str) -> str:
    """Return the path of a team's file in the board."""
    return f"submissions/{team}/team.yml"


def is_contact(path: str) -> bool:
    """Return whether a path in the board is that of a team's sealed contact address."""
    return bool(re.fullmatch(r"submissions/[^/]+/contact-[0-9a-f]{8}\.zip\.age", path))


def contact_files(root: Path, team: str) -> list[str]:
    """Return the paths of a team's contact addresses in the board at `root`."""
    paths = (root / "submissions" / team).glob("contact-*")
    return sorted(filter(is_contact, (f"submissions/{team}/{path.name}" for path in paths)))
