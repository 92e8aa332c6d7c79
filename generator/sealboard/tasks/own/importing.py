"""Letting a task's folder import its own modules by their plain names.

They are kept under a package of their own, so that two benchmarks can each have a `scorer.py`.
"""

import builtins
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any


class FolderImporter:
    """Imports the modules of one folder as those of `package`."""

    def __init__(self, folder: Path, package: str) -> None:
        self.package = package
        self.builtins = {**vars(builtins), "__import__": self._import}
        """What the folder's modules get in place of Python's, for their `import` statements."""
        modules = (p for p in folder.iterdir() if p.suffix == ".py" or any(p.glob("*.py")))
        self._own = {path.stem for path in modules} - {"sealboard"}
        if package not in sys.modules:
            sys.modules[package] = ModuleType(package)
            sys.modules[package].__path__ = [str(folder.absolute())]
            sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Return how to load one of the folder's modules. Python calls this for every import."""
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{self.package}.") else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self.builtins)
        return spec

    def _import(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: dict[str, Any] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        first = name.partition(".")[0]
        if level or first not in self._own:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self.package}.{name}", fromlist=fromlist)
        return module if fromlist else sys.modules[f"{self.package}.{first}"]


class _Loader(SourceFileLoader):
    """Loads a module with other builtins. It neither reads nor writes __pycache__."""

    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins

    def get_code(self, fullname: str | None) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)
