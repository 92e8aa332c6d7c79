"""The per-item values of a whole-set metric, as boards of format 1 store them in Ladder steps.

Format 1 could store only floats. A row is the number of columns that the truth takes, then the
truth, then the prediction. A number takes one column. A text is UTF-8, padded with zero bytes,
with four bytes in each column as a little-endian integer.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sealboard.tasks.base import AnyTask
from sealboard.tasks.own.function_task import FunctionTask
from sealboard.tasks.own.functions import object_rows


def unpack_format_1(task: AnyTask, metric_name: str, rows: NDArray[Any]) -> NDArray[Any]:
    """Return a whole-set function's packed rows as the (truth, prediction) rows that it reduces.

    The values of any other metric, and rows that are unpacked already, are returned unchanged.
    """
    functions = task.functions if isinstance(task, FunctionTask) else []
    own = next((own for own in functions if own.name == metric_name and own.whole_set), None)
    if own is None or rows.dtype == object or not len(rows):
        return rows
    halves = np.hsplit(rows[:, 1:], [int(rows[0, 0])])
    return object_rows(*map(_unpack, halves, own.kinds))


def _unpack(columns: NDArray[Any], kind: type) -> list[Any]:
    if kind in (int, float):
        return list(map(kind, columns[:, 0].tolist()))
    padded = np.ascontiguousarray(columns, "<u4").view(f"S{4 * columns.shape[1]}")
    texts = [text.decode() for text in padded[:, 0]]
    # Format 1 had no lists: an argument that was annotated as one got a single text.
    return [(text,) if text else () for text in texts] if kind is list else texts
