"""Scoring runs that are given as text."""

import pytest

import sealboard
from sealboard.errors import SealboardError
from sealboard.reading.source import Source


def source(content, name="file.csv"):
    return Source(name, content.encode()) if isinstance(content, str) else content


def evaluate(task, run, reference, *, options=None, metrics=None, **others):
    references = {role: source(given, f"{role}.csv") for role, given in others.items()}
    references["reference"] = source(reference, "reference.csv")
    return sealboard.evaluate(task, source(run, "run.csv"), references, options, metrics)


def refusal(*arguments, **named):
    with pytest.raises(SealboardError) as caught:
        evaluate(*arguments, **named)
    return str(caught.value)


def table(header, *columns):
    """Return CSV with the ids i0, i1 and so on before these columns."""
    rows = enumerate(zip(*columns, strict=True))
    return "\n".join([f"id,{header}", *(",".join(map(str, [f"i{n}", *row])) for n, row in rows)])
