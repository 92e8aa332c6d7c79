"""Finding a task: built in, installed by a package, or in a Python file."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from sealboard.errors import fault, suggestion
from sealboard.tasks.base import AnyTask, Task

StrPath = str | os.PathLike[str]

ENTRY_POINTS = "sealboard.tasks"
"""The group in which a package names its tasks."""

BUILT_IN = {
    "classification": "classification:Classification",
    "regression": "regression:Regression",
    "multiple-choice": "multiple_choice:MultipleChoice",
    "ranking": "ranking:Ranking",
    "translation": "text.translation:Translation",
    "transcription": "text.transcription:Transcription",
    "short-answer": "text.short_answer:ShortAnswer",
    "tagging": "text.tagging:Tagging",
    "haystack": "haystack:Haystack",
    "person-discovery-2015": "person_discovery:PersonDiscovery2015",
    "person-discovery-2016": "person_discovery:PersonDiscovery2016",
    "program": "program:Program",
}


def task_names() -> list[str]:
    """Return the names of the built-in tasks, then those of the installed ones."""
    from importlib.metadata import entry_points

    return [*BUILT_IN, *sorted(entry_points(group=ENTRY_POINTS).names - BUILT_IN.keys())]


def open_task(task: StrPath | AnyTask, options: Mapping[str, object] | None = None) -> AnyTask:
    """Return the task that a name, or the path of a Python file or a folder, stands for."""
    if isinstance(task, Task):
        return type(task)({**task.settings, **options}) if options else task
    name = os.fspath(task)
    return load_task_file(code, options) if (code := own_code(name)) else find_task(name, options)


def own_code(name: str) -> Path | None:
    """Return the Python file or the folder that a task's name stands for, if it is one."""
    path = Path(name)
    is_folder = bool(name) and name not in BUILT_IN and path.is_dir()
    if name.endswith((".py", "/")) or (is_folder and name not in task_names()):
        return path
    return None


def find_task(name: str, options: Mapping[str, object] | None = None) -> AnyTask:
    """Return a built-in or installed task. Only that task's module is imported."""
    if name not in BUILT_IN:
        return _installed(name)(options)
    module, _, attribute = BUILT_IN[name].partition(":")
    kind: type[AnyTask] = getattr(import_module(f"sealboard.tasks.{module}"), attribute)
    return kind(options)


def load_task_file(path: Path, options: Mapping[str, object] | None = None) -> AnyTask:
    """Run a Python file or folder, and return its task. The caller must trust the code."""
    from sealboard.tasks.own.loading import from_file

    return from_file(path)(options)


def _installed(name: str) -> type[AnyTask]:
    from importlib.metadata import entry_points

    from sealboard.tasks.own.loading import from_entry_point

    found = entry_points(group=ENTRY_POINTS, name=name)
    if not found:
        raise fault(f"there is no task '{name}'", suggestion(name, task_names()))
    return from_entry_point(name, found[name].load)
