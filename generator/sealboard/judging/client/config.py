"""A judge's saved options for a benchmark, such as the paths of their key and media."""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from sealboard.board.home import home
from sealboard.board.keys import Key, load_key, personal_key
from sealboard.board.storage import write_file
from sealboard.errors import fault
from sealboard.judging.items import Record

_FILE = "binding.json"


class JudgeConfig(Record):
    """Paths on the judge's machine, and who they judge as. It never holds the key itself."""

    format: Literal[1] = 1
    key_file: Path | None = None
    media: Path | None = None
    judge: str | None = None
    repository: str | None = None

    def updated(
        self, key_file: Path | None, media: Path | None, judge: str | None, repository: str | None
    ) -> "JudgeConfig":
        """Return a copy with the given options. A new key or repository clears the judge."""
        return JudgeConfig(
            key_file=key_file.absolute() if key_file else self.key_file,
            media=media.absolute() if media else self.media,
            judge=judge or (None if key_file or repository else self.judge),
            repository=repository or self.repository,
        )


def judge_folder(slug: str) -> Path:
    """Return where this user's files for a benchmark are kept."""
    return home() / "judging" / slug


def load_config(slug: str) -> JudgeConfig:
    """Return the saved options for a benchmark, or empty ones if they cannot be read."""
    try:
        return JudgeConfig.model_validate_json((judge_folder(slug) / _FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return JudgeConfig()


def save_config(slug: str, config: JudgeConfig) -> None:
    """Save a benchmark's options for the next time."""
    write_file(judge_folder(slug) / _FILE, config.model_dump_json(indent=1).encode())


def judge_key(config: JudgeConfig) -> Key:
    """Return the key that was named, or that of the environment, or the user's own."""
    if not (key := load_key(config.key_file) or personal_key()):
        raise fault(
            "this needs your own key, to open your packet",
            "Pass --key-file FILE once: an age key, or an SSH key that has no passphrase.",
        )
    return key
