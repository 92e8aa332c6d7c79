"""The `Usage` column of a Kaggle solution file, which says what each row is for."""

import numpy as np

from sealboard.errors import fault
from sealboard.reading.columns import Codes
from sealboard.reading.tables import Table
from sealboard.tasks.base import PRIVATE, PUBLIC
from sealboard.tasks.tabular.sheets import find_name

_IGNORED = "Ignored"
_SPELLINGS = {
    "public": PUBLIC,
    "publictest": PUBLIC,
    "private": PRIVATE,
    "privatetest": PRIVATE,
    "ignored": _IGNORED,
    "ignore": _IGNORED,
}


def read_usage(table: Table) -> Codes | None:
    """Return each row's usage. A column of that name with none of Kaggle's words is not one."""
    name = find_name(table.others, ["usage"])
    if name is None:
        return None
    written = table.codes(name)
    usage = written.renamed([_SPELLINGS.get(text.lower(), "") for text in written.labels])
    if not any(usage.labels):
        return None
    remedy = "Write one of these in every row, or rename the column if it means something else."
    table.error("the Usage is not Public, Private or Ignored", remedy, ~usage.apply(bool), name)
    return usage


def without_ignored(table: Table) -> Table:
    """Return the rows that are scored. The others need no valid answer."""
    if (usage := read_usage(table)) is None:
        return table
    seen: dict[str, str] = {}
    rows = zip(table.text("id"), usage, strict=True)
    twice = [seen.setdefault(key, used) != used for key, used in rows]
    table.error("an id is repeated with another Usage", "Keep one of its rows.", twice, "id")
    scored = np.flatnonzero(usage.apply(_IGNORED.__ne__))
    if not len(scored):
        raise fault("every row is Ignored", "Make some Public or Private.", file=table.name)
    return table if len(scored) == len(table) else table.take(scored)
