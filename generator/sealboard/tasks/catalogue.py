"""The descriptions that `sealboard tasks` prints."""

import inspect
from typing import Any

from sealboard.errors import SealboardError
from sealboard.tasks.base import AnyTask
from sealboard.tasks.registry import find_task, task_names


def every_task() -> tuple[list[AnyTask], list[SealboardError]]:
    """Return the tasks that load, and what is wrong with those that do not."""
    tasks, failures = [], []
    for name in task_names():
        try:
            tasks.append(find_task(name))
        except SealboardError as error:
            failures.append(error)
    return tasks, failures


def describe(task: AnyTask) -> dict[str, Any]:
    """Return a task's roles, options and metrics as plain data."""
    return {
        "name": task.name,
        "title": task.title,
        "summary": inspect.cleandoc(type(task).__doc__ or "").partition("\n")[0],
        "version": task.version,
        "roles": [
            {
                "name": r.name,
                "help": r.help,
                "required": r.required,
                "holds_answers": r.holds_answers,
                "repeats": r.repeats,
            }
            for r in task.roles
        ],
        "options": [
            {"name": o.name, "help": o.help, "default": o.default, "choices": list(o.choices)}
            for o in task.options
        ],
        "metrics": [
            {
                "name": m.name,
                "title": m.title,
                "summary": m.summary,
                "lower_is_better": m.lower_is_better,
            }
            for m in task.metrics
        ],
        "more_metrics": task.more_metrics,
        "run_format": task.run_format,
    }
