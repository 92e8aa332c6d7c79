"""Reading what a program has written or printed: its scores, and a value for each item."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from sealboard.errors import SealboardError
from sealboard.metrics.base import Values, mean
from sealboard.reading.source import Source
from sealboard.reading.yamlfile import read_yaml

SCORE_FILES = ("scores.json", "scores.txt")
ITEMS_FILE = "items.json"
_COMPUTATIONS: Mapping[str, Callable[[list[float]], Any]] = {
    "mean": np.mean,
    "sum": np.sum,
    "min": np.min,
    "max": np.max,
}


def metric_name(key: str) -> str:
    """Return a program's key as a name that can be in a URL. Most keys stay as they are."""
    return re.sub(r"[^\w.@+-]+", "-", key.strip()).strip("._-")[:100] or "score"


def look_up(found: Mapping[str, Any], key: str) -> Any:
    """Return the value of a key, or of the one key that differs only in case and punctuation."""
    if key in found:
        return found[key]
    for spelling in (metric_name, lambda text: metric_name(text).lower()):
        alike = [value for other, value in found.items() if spelling(other) == spelling(key)]
        if len(alike) == 1:
            return alike[0]
    return None


def as_number(value: object) -> float | None:
    """Return a number, or the text of one such as `64.1%`, as a float. Anything else gives None."""
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return float(value.removesuffix("%") if isinstance(value, str) else value)
    return None


def compute(how: str, keys: Sequence[str], given: Mapping[str, Any]) -> float | None:
    """Return the mean, sum, min or max of some scores, or None if one of them is missing."""
    numbers = [n for key in keys if (n := as_number(look_up(given, key))) is not None]
    return float(_COMPUTATIONS[how](numbers)) if len(numbers) == len(keys) else None


def read_scores(written: Mapping[str, bytes], printed: bytes, pattern: str) -> dict[str, Any]:
    """Return a program's values by their keys, nested ones joined with a dot.

    Raises:
        ValueError: If its file of scores cannot be read.
    """
    name = next((name for name in SCORE_FILES if name in written), "")
    text = written.get(name, printed).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    if pattern:
        return dict(_matches(pattern, text))
    if name == "scores.txt":
        return dict(_flat(_keys_and_values(text)))
    return dict(_flat(json.loads(text) if name else _last_object(text)))


def read_items(data: bytes) -> dict[str, dict[str, Any]]:
    """Return each key's values by item id. Those of a list have their places as ids, from 1.

    Raises:
        ValueError: If the file is not such an object.
    """
    found = json.loads(data)
    if not isinstance(found, dict) or not all(isinstance(v, dict | list) for v in found.values()):
        raise ValueError("it must be an object with an object or a list for each metric")
    return {
        key: given if isinstance(given, dict) else {str(n): v for n, v in enumerate(given, 1)}
        for key, given in found.items()
    }


def item_values(given: Mapping[str, Any], ids: list[str], score: float) -> Values | None:
    """Return the values of these items, if they are numbers and their mean is the score."""
    try:
        values = np.array([given.get(item) for item in ids], dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return None
    if values.ndim != 1 or not math.isfinite(score):
        return None
    # The program may have rounded its score, to two decimals at the least.
    decimals = max(2, -int(Decimal(repr(score)).as_tuple().exponent))
    close = math.isclose(mean(values), score, rel_tol=1e-6, abs_tol=0.501 * 10.0**-decimals)
    return values if close else None


def _matches(pattern: str, text: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(pattern, text, re.MULTILINE):
        named = {key: value for key, value in match.groupdict().items() if value is not None}
        if match.re.groupindex.keys() >= {"key", "value"}:
            yield named.get("key", "").strip(), named.get("value", "")
        elif match.re.groupindex:
            yield from named.items()
        elif match.re.groups == 2:
            yield (match[1] or "").strip(), match[2]
        else:
            yield "score", match[match.re.groups]


def _keys_and_values(text: str) -> Any:
    """Read `scores.txt`. Codabench takes it as YAML, and CodaLab as lines of `key:value`."""
    with suppress(SealboardError):
        if isinstance(found := read_yaml(Source("scores.txt", text.encode())).data, dict):
            return found
    lines = (line.rpartition(":") for line in text.splitlines())
    return {key.strip(): value.strip() for key, _, value in lines if key}


def _last_object(text: str) -> Any:
    """Return the last JSON object that starts a line, among whatever else was printed."""
    found: Any = {}
    end, decoder = 0, json.JSONDecoder()
    for start in [match.end() - 1 for match in re.finditer(r'(?m)^ *\{(?=\s*")', text)][-1000:]:
        if start >= end:
            with suppress(ValueError):
                found, end = decoder.raw_decode(text, start)
    return found


def _flat(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flat(inner, f"{key}.{name}" if key else str(name))
    else:
        yield key or "score", value
