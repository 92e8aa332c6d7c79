"""What a task expects of a table."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

_SUFFIXES = ("", "id", "name", "number", "no", "s")
_NAMELESS = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__")
_PUNCTUATION = re.compile(r"[\W_]")

_Spellings = dict[str, list[tuple[int, str]]]
"""The columns that a header's cell may name, each with the rank of that spelling."""


@dataclass(frozen=True)
class Column:
    """A column for `read_table` to read.

    Attributes:
        name: What the `Table` and its messages call the column. A header may spell it in any
            letter case and with any punctuation.
        aliases: Other names that a header may use. If it has several, `name` wins, and then the
            aliases in their order.
        required: Refuse a file that lacks the column, or has an empty cell in it.
        numeric: The column holds numbers, which helps to tell a header from a row.
        blank: Allow empty cells in a required column.
        verbatim: Keep the table's cells as they were written, for `Table.verbatim`. Its lines may
            then be as long as the file.

    Example:
        >>> Column("score", aliases=["confidence"], numeric=True).required
        True
    """

    name: str
    aliases: Sequence[str] = ()
    required: bool = True
    numeric: bool = False
    blank: bool = False
    verbatim: bool = False


@dataclass(frozen=True)
class Schema:
    """The columns of a table, and their order in a file that has no header.

    `any_names` is for tables of ids and answers, whose header may call them anything. Below a
    header, all columns are then kept in `Table.others`. `known_ids` is the list of items.
    """

    columns: Sequence[Column]
    layouts: Sequence[Sequence[str]]
    trailing: bool
    others: bool
    any_names: bool = False
    known_ids: Container[str] | None = None

    @property
    def required(self) -> list[str]:
        """Return the names of the columns that must be there."""
        return [column.name for column in self.columns if column.required]

    @property
    def numeric(self) -> list[str]:
        """Return the names of the columns of numbers."""
        return [column.name for column in self.columns if column.numeric]

    @property
    def verbatim(self) -> bool:
        """Tell whether the cells must also be kept exactly as they were written."""
        return any(column.verbatim for column in self.columns)

    @property
    def lists_ids(self) -> bool:
        """Tell whether a file of one column is a list of ids, and not of answers."""
        return self.columns[0].name in (self.layout(1) or ())

    @cached_property
    def widest(self) -> int:
        """Return the number of fields in the longest layout."""
        return max(map(len, self.layouts))

    def layout(self, width: int) -> Sequence[str] | None:
        """Return the order of the fields in a row of this width, if there is one."""
        if self.trailing:
            width = min(width, self.widest)
        return next((layout for layout in self.layouts if len(layout) == width), None)

    def match(self, header: Sequence[str]) -> dict[str, int]:
        """Return the position of each column that these cells name."""
        claims = sorted(
            (rank, at, column)
            for at, cell in enumerate(header)
            for rank, column in self._spellings.get(header_key(cell), ())
        )
        found: dict[str, int] = {}
        for _, at, column in claims:
            if at not in found.values():
                found.setdefault(column, at)
        return found

    @cached_property
    def _spellings(self) -> _Spellings:
        return _spellings(tuple((column.name, *column.aliases) for column in self.columns))

    def describe(self) -> str:
        """Return the layouts in words, for a remedy."""
        return "; or ".join(", ".join(n or "(any)" for n in layout) for layout in self.layouts)


def default_layouts(columns: Sequence[Column]) -> list[list[str]]:
    """Return the columns in order, with and without the optional ones at the end."""
    names = [column.name for column in columns]
    least = max((index + 1 for index, c in enumerate(columns) if c.required), default=1)
    return [names[:width] for width in range(least, len(names) + 1)]


@lru_cache(maxsize=512)
def header_key(cell: str) -> str:
    """Return a column's name without case or punctuation."""
    return _PUNCTUATION.sub("", cell[:100].casefold())


@lru_cache(maxsize=64)
def _spellings(columns: tuple[tuple[str, ...], ...]) -> _Spellings:
    spellings: _Spellings = {}
    named = [(header_key(name), names[0]) for names in columns for name in names]
    for rank, (suffix, (key, column)) in enumerate(product(_SUFFIXES, named)):
        spellings.setdefault(key + suffix, []).append((rank, column))
    return spellings


def is_nameless(cell: str) -> bool:
    """Tell whether a header's cell is empty, or what pandas writes for an empty one."""
    return not cell or _NAMELESS.fullmatch(cell) is not None
