"""All that a task of one's own needs. These names stay; the modules behind them may change.

from sealboard.plugin import task

@task
def exact_match(truth: str, prediction: str) -> float:
    '''The share of answers that are right, whatever their letter case.'''
    return truth.lower() == prediction.lower()
"""

from sealboard.errors import Report, SealboardError
from sealboard.evaluation.checking import check_task
from sealboard.metrics.base import Metric
from sealboard.reading.files import only
from sealboard.reading.source import Source
from sealboard.reading.tables import Column, read_table
from sealboard.tasks.base import Files, Items, Option, Outcome, Role, Task
from sealboard.tasks.own.simple import task

__all__ = [
    "Column",
    "Files",
    "Items",
    "Metric",
    "Option",
    "Outcome",
    "Report",
    "Role",
    "SealboardError",
    "Source",
    "Task",
    "check_task",
    "only",
    "read_table",
    "task",
]
