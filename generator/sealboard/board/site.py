"""The files in `site/` that describe the board as a whole."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from sealboard.board.settings import (
    Line,
    Link,
    Name,
    Prose,
    PublicKey,
    Settings,
    SettingsFile,
    dump_settings,
    shaped,
)

BOARD_FILE = "site/board.yml"
KEYS_FILE = "site/keys.yml"
BUILT_SITE = "_site"
"""Where the site is built, unless another folder is named."""
LIBRARIES_DATE = "2026-12-25"
"""Participants get libraries as they were on this day, so that no later release breaks `submit`."""

Repository = Annotated[str, shaped(r"^[A-Za-z0-9-]+/[\w.-]+$", "Write it as OWNER/NAME")]
Colour = Annotated[str, shaped(r"^#[0-9a-fA-F]{6}$", 'Write six hex digits, such as "#0b6e69"')]


def _within_site(path: str) -> str:
    if not path.lower().endswith((".svg", ".png", ".jpg", ".jpeg", ".webp")) or any(
        not part or part.startswith(".") or ":" in part or "\\" in part for part in path.split("/")
    ):
        raise ValueError("Name an SVG, PNG, JPEG or WebP file inside site/, such as logo.svg")
    return path


def _quotable(requirement: str) -> str:
    """Check that a requirement is safe between double quotes, in a workflow or a shell."""
    if not re.fullmatch(r"[\w.][\w .,:/@#&%=<>~*+\[\]-]*", requirement, re.ASCII):
        raise ValueError("Write one requirement for pip, with no quotes, `$`, `;` or options")
    return requirement


class BoardSettings(SettingsFile):
    """`site/board.yml`."""

    title: Line = Field(description="The board's name, on every page.")
    description: Prose = Field(
        default="", description="A sentence for the home page and link previews."
    )
    repository: Repository | None = Field(
        default=None, description="The board's repository on GitHub, as `OWNER/NAME`."
    )
    url: Link | None = Field(
        default=None,
        description="The site's address. By default, that of the repository's GitHub Pages.",
    )
    logo: Annotated[str, AfterValidator(_within_site)] | None = Field(
        default=None, description="An image in `site/`, shown beside the title."
    )
    colour: Colour | None = Field(
        default=None, description='The accent colour, in quotes, such as `"#0b6e69"`.'
    )
    install: Annotated[str, AfterValidator(_quotable)] | None = Field(
        default=None,
        description="The sealboard that workflows and participants install: a requirement for "
        "pip, a wheel in the board, or `.` for the repository itself. `sealboard upgrade` sets it.",
    )

    @property
    def requirement(self) -> str | None:
        """Return what participants install. One that starts with a dot needs a clone."""
        if not (self.install and self.install.startswith(".") and self.repository):
            return self.install
        home = f"https://github.com/{self.repository}"
        return f"git+{home}" if self.install == "." else f"{home}/raw/HEAD/{self.install}"

    @property
    def launcher(self) -> str:
        """Return the command that runs the board's sealboard in an environment of its own."""
        if not (source := self.requirement):
            return "sealboard"
        # The date would also hide sealboard itself, if that comes from an index.
        dated = f" --exclude-newer {LIBRARIES_DATE}" if "/" in source or source == "." else ""
        return f'uvx --python ">=3.11,<3.15"{dated} --from "{source}" sealboard'

    @property
    def address(self) -> str | None:
        """Return the site's address with a final slash, if it can be known."""
        if self.url:
            return self.url.rstrip("/") + "/"
        if not self.repository:
            return None
        owner, name = self.repository.split("/")
        host = f"{owner.lower()}.github.io"
        return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"


class Holder(Settings):
    """Somebody, or some machine, that can open the board's sealed files."""

    name: Line = Field(description="Who holds the key. The site lists the holders.")
    key: PublicKey = Field(description="Their public key: `age1…`, or an SSH public key.")
    team: Name | None = Field(
        default=None, description="The team that the holder belongs to, if any."
    )
    demo: bool = Field(
        default=False, description="The private key is published, so nothing is secret."
    )


class Keyring(SettingsFile):
    """`site/keys.yml`."""

    holders: list[Holder] = Field(min_length=1, description="Every file is sealed to all of these.")

    @property
    def recipients(self) -> list[str]:
        """Return the public keys."""
        return [holder.key for holder in self.holders]

    @property
    def demo(self) -> bool:
        """Return whether a published key opens this board."""
        return any(holder.demo for holder in self.holders)

    def dump(self) -> bytes:
        """Return the text of `keys.yml`."""
        return dump_settings(self, "Public keys only. Change them with `sealboard keys`.")
