"""The words of the `Usage` column of a Kaggle solution file, which says what each row is for."""

from sealboard.tasks.base import PRIVATE, PUBLIC

IGNORED = "Ignored"

UNKNOWN = (
    "the Usage is not Public, Private or Ignored",
    "Write one of these in every row, or rename the column if it means something else.",
)
REPEATED = "an id is repeated with another Usage", "Keep one of its rows."
ALL_IGNORED = "every row is Ignored", "Make some Public or Private."
PUBLISHED = (
    "this public list has a Usage column, which tells each item's split",
    "Keep that column in the reference only.",
)

_SPELLINGS = {
    "public": PUBLIC,
    "publictest": PUBLIC,
    "private": PRIVATE,
    "privatetest": PRIVATE,
    "ignored": IGNORED,
    "ignore": IGNORED,
}


def usage_word(cell: object) -> str:
    """Return Public, Private or Ignored, or nothing if a cell says none of them."""
    return _SPELLINGS.get(cell.strip().lower(), "") if isinstance(cell, str) else ""
