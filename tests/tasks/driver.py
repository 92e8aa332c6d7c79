"""Drives a task as a board does, on files in memory."""

import io
import json
from dataclasses import dataclass

import numpy as np
import pytest

from sealboard.errors import Report, SealboardError
from sealboard.reading.source import Source


@dataclass
class Result:
    scores: dict
    items: dict
    details: dict
    warnings: list


def drive(task, run, files, metrics=None):
    metrics = task.choose_metrics(metrics)
    open_roles = [role.name for role in task.roles if not role.holds_answers]
    public = {role: file for role, file in files.items() if role in open_roles}
    public |= task.derive_public(public, [files])
    reference = task.read_reference({**public, **files}, metrics)
    parsed = task.read_run(run, task.read_public(public), report := Report())
    report.check()
    outcome, ids = task.score(parsed, reference, metrics), task.items(reference).ids
    return Result(
        {metric.name: metric.reduce(outcome.values[metric.name]) for metric in metrics},
        {
            id_: {name: row[at] for name, row in outcome.values.items()}
            for at, id_ in enumerate(ids)
        },
        dict(outcome.details),
        [*report.warnings, *outcome.notes],
    )


def refusal(function, *arguments, **keywords):
    """Return the message of the error that a call must raise. Each problem has a remedy."""
    with pytest.raises(SealboardError) as caught:
        function(*arguments, **keywords)
    assert all(problem.remedy for problem in caught.value.problems)
    return str(caught.value)


def text(name, rows):
    """Return a file of rows, each a string or a tuple of fields."""
    lines = (row if isinstance(row, str) else " ".join(map(str, row)) for row in rows)
    return Source(name, "".join(f"{line}\n" for line in lines).encode())


def npy(rows, dtype=np.float64, name="run.npy"):
    np.save(saved := io.BytesIO(), np.asarray(rows, dtype))
    return Source(name, saved.getvalue())


def document(name, content, indent=None):
    return Source(name, json.dumps(content, indent=indent).encode())
