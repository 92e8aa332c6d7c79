"""The API for writing a task. These names are stable; the modules behind them may change.

Decorate a function with `task`, or subclass `Task` for other files, options or metrics. Then test
it with `check_task`.

Example:
    >>> from sealboard import evaluate
    >>> @task
    ... def exact_match(truth: str, prediction: str) -> float:
    ...     '''The share of answers that are right, whatever their letter case.'''
    ...     return truth.lower() == prediction.lower()
    >>> evaluate(exact_match(), {"q1": "paris"}, {"reference": {"q1": "Paris"}}).scores
    {'exact-match': 1.0}
"""

from sealboard.errors import Problem, Report, RunFailedError, SealboardError
from sealboard.evaluation.checking import check_task
from sealboard.metrics.base import Metric
from sealboard.reading.files import only
from sealboard.reading.source import Source
from sealboard.reading.tables import Column, read_table
from sealboard.tasks.base import Files, Items, Option, Outcome, Role, Task
from sealboard.tasks.own.function_task import task

__all__ = [
    "Column",
    "Files",
    "Items",
    "Metric",
    "Option",
    "Outcome",
    "Problem",
    "Report",
    "Role",
    "RunFailedError",
    "SealboardError",
    "Source",
    "Task",
    "check_task",
    "only",
    "read_table",
    "task",
]
