"""Reading a table's `Usage` column."""

import numpy as np

from sealboard.errors import fault
from sealboard.reading.columns import Codes
from sealboard.reading.tables import Table
from sealboard.tasks.tabular.sheets import find_name
from sealboard.tasks.usage import ALL_IGNORED, IGNORED, REPEATED, UNKNOWN, usage_word


def read_usage(table: Table) -> Codes | None:
    """Return each row's usage. A column of that name with none of Kaggle's words is not one."""
    name = find_name(table.others, ["usage"])
    if name is None:
        return None
    written = table.codes(name)
    usage = written.renamed(list(map(usage_word, written.labels)))
    if not any(usage.labels):
        return None
    table.error(*UNKNOWN, ~usage.apply(bool), name)
    return usage


def without_ignored(table: Table) -> Table:
    """Return the rows that are scored. The others need no valid answer."""
    if (usage := read_usage(table)) is None:
        return table
    seen: dict[str, str] = {}
    rows = zip(table.text("id"), usage, strict=True)
    twice = [seen.setdefault(key, used) != used for key, used in rows]
    table.error(*REPEATED, twice, "id")
    scored = np.flatnonzero(usage.apply(IGNORED.__ne__))
    if not len(scored):
        raise fault(*ALL_IGNORED, file=table.name)
    return table if len(scored) == len(table) else table.take(scored)
