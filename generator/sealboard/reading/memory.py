"""Data frames, arrays, lists and dicts as files, so that one reader checks them all."""

import csv
import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from sealboard.errors import fault
from sealboard.reading.cells import label
from sealboard.reading.source import LIMITS, Limits, Source


def as_source(name: str, value: object, limits: Limits = LIMITS) -> Source:
    """Return a frame or a series as CSV, an array as .npy, and a list or a dict as JSON.

    A series, or a frame with an index of its own, has its index as the first column.
    """
    if isinstance(value, Source):
        return value
    try:
        return Source(name, _as_bytes(value), limits)
    except (TypeError, ValueError, RecursionError):
        raise fault(
            f"a value of type {type(value).__name__} cannot be read, or holds one that cannot",
            "Give a path, a data frame, an array, or lists and dicts of text and numbers.",
            file=name,
        ) from None


def _as_bytes(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, Mapping | list | tuple):
        return json.dumps(_plain(value), indent=0).encode()
    if hasattr(value, "to_pandas"):  # Arrow and Polars tables, and Hugging Face data sets.
        value = value.to_pandas()
    if hasattr(value, "to_csv"):
        return _frame(value).encode()
    if not hasattr(value, "__array__"):
        raise TypeError
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        return _as_bytes(array.tolist())
    stream = io.BytesIO()
    np.save(stream, array, allow_pickle=False)
    return stream.getvalue()


def _frame(frame: Any) -> str:
    if frame.ndim == 1:
        # A series is often named for the column that it was made from, whatever it now holds.
        frame = frame.rename("prediction").rename_axis(frame.index.names).to_frame()
    for position in np.flatnonzero(frame.dtypes == "object").tolist():
        frame = frame.copy(deep=False)
        frame.isetitem(position, np.frompyfunc(_list_as_json, 1, 1)(frame.iloc[:, position]))
    # Quotes keep an id that starts with # from being a comment.
    return str(frame.to_csv(quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"))


def _list_as_json(cell: Any) -> Any:
    return json.dumps(_plain(cell)) if isinstance(cell, list | tuple | np.ndarray) else cell


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        plain = {k if isinstance(k, str) else label(k): _plain(item) for k, item in value.items()}
        if len(plain) < len(value):
            raise ValueError
        return plain
    if hasattr(value, "tolist"):
        value = value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
