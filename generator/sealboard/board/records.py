"""The JSON files in `results/`. All of them are public."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from sealboard.board.storage import write_file
from sealboard.errors import fault

RESULTS = "results"
"""The name of the folder, and of the branch that is checked out in it."""


class Part(BaseModel):
    """A part of a record."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Record(Part):
    """One record is one file, written at once."""

    format: Literal[1] = 1

    @classmethod
    def read(cls, path: Path) -> Self:
        """Return the record in a file."""
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError:
            raise fault(
                "this record is damaged, or a newer sealboard wrote it",
                "Restore it from the history of the results branch, or upgrade sealboard.",
                file=path,
            ) from None

    def write(self, path: Path, *, durable: bool = False) -> None:
        """Write the record, unless the file holds it already."""
        data = self.model_dump_json(indent=1).encode() + b"\n"
        if not path.is_file() or path.read_bytes() != data:
            write_file(path, data, durable=durable)
