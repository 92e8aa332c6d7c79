"""Tasks from code that is not ours: a Python file, a folder, or a package's entry point."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType

from sealboard.errors import SealboardError, fault
from sealboard.reading.trees import Tree, load_tree
from sealboard.tasks.base import AnyTask, Task
from sealboard.tasks.own.guarding import guard, hiding_errors
from sealboard.tasks.own.importing import FolderImporter

_DIGEST = 12


def from_file(path: Path) -> type[AnyTask]:
    """Run a file, or a folder's, and return its task. The signature gets a digest of the code."""
    if path.is_dir():
        tree = load_tree(path)
        digest, place = _digest(tree.data), _digest(bytes(path.resolve()))
        importer = FolderImporter(path, f"sealboard_folder_{digest}_{place}")
        given = {"__builtins__": importer.builtins, "__package__": importer.package}
        name = _main_file(tree)
        path, code = path / name, tree.files[name]
    elif path.is_file():
        code = path.read_bytes().replace(b"\r\n", b"\n")  # git may have changed the line ends.
        digest, given = _digest(code), {}
    else:
        raise fault("there is no such task file", "Check the path.", file=path)
    try:
        kind = _only_task(_run(path, code, f"sealboard_task_{digest}", given))
    except SealboardError as error:
        raise error.placed(str(path)) from None

    def signature(task: AnyTask, reference: str) -> str:
        head, _, tail = kind.signature(task, reference).rpartition("|")
        return f"{head}|code={digest}|{tail}"

    return guard(kind, signature=signature)


def from_entry_point(name: str, load: Callable[[], object]) -> type[AnyTask]:
    """Return an installed task, under the name that its package gave it."""
    with hiding_errors(
        f"the installed task '{name}'", "Install its package again, or tell its author."
    ):
        kind = load()
    if not (isinstance(kind, type) and issubclass(kind, Task)):
        raise fault(f"the entry point '{name}' is not a task", "Tell its package's author.")
    return guard(kind, name=name)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGEST]


def _main_file(folder: Tree) -> str:
    """Return the name of the file that defines a folder's task."""
    if "task.py" in folder.files:
        return "task.py"
    modules = (name for name in folder.files if name.endswith(".py") and "/" not in name)
    found = [name for name in modules if b"sealboard" in folder.files[name]]
    if len(found) != 1:
        remedy = "Name the file that defines the task task.py."
        raise fault("the task's folder has no task.py", remedy, file=folder.name)
    return found[0]


def _run(path: Path, code: bytes, name: str, given: Mapping[str, object]) -> ModuleType:
    """Run code as a module. Unlike an import, this leaves no __pycache__ beside it."""
    try:
        compiled = compile(code, str(path), "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        remedy = "Run the file with python to see why."
        raise fault(
            "this is not valid Python", remedy, line=getattr(error, "lineno", None)
        ) from None
    module = ModuleType(name)
    vars(module).update(given, __file__=str(path))
    sys.modules[name] = module  # Dataclasses look their module up while they are made.
    try:
        with hiding_errors("the task's file", "Run it with python to see the whole message."):
            exec(compiled, vars(module))
    finally:
        sys.modules.pop(name, None)
    return module


def _only_task(module: ModuleType) -> type[AnyTask]:
    """Return the one task that a module defines, not counting those that it builds on."""
    defined = {
        kind
        for kind in vars(module).values()
        if inspect.isclass(kind) and kind.__module__ == module.__name__ and issubclass(kind, Task)
    }
    final = [kind for kind in defined if defined.isdisjoint(kind.__subclasses__())]
    if len(final) != 1:
        raise fault(
            f"the file must define one task, but has {len(final)}",
            "Put @task from sealboard.plugin above one function, or subclass Task. "
            "A further metric of a function f takes @f.also.",
        )
    return final[0]
