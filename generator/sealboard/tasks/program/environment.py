"""The Python that a program gets: its own from `requirements.txt`, or else sealboard's."""

import ast
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from warnings import catch_warnings

from sealboard.errors import Problem
from sealboard.tasks.program import sandbox
from sealboard.tasks.program.sandbox import SetupError

if TYPE_CHECKING:
    from importlib.metadata import Distribution

REQUIREMENTS = "requirements.txt"
USUAL_LIBRARIES = ("numpy", "pandas", "pyyaml", "scikit-learn", "scipy")
"""What programs for CodaLab's default image expect. sealboard has them all."""

STARTING_PYTHON = ("LD_LIBRARY_PATH", "SYSTEMROOT")
"""The variables without which some installations of Python do not start."""

_USUAL_MODULES = ("dateutil", "joblib", "numpy", "pandas", "scipy", "sklearn", "yaml")
_NAMES_A_FILE = re.compile(rb"(?m)^\s*[.-]|/|\.(whl|tar|zip)")
_READY = "ready"
_INSTALL_SECONDS = 1800
_NETWORK_FILES = ("resolv.conf", "hosts", "nsswitch.conf", "ssl/certs", "pki", "pip.conf")
_CERTIFICATES = ("PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")


@dataclass(frozen=True)
class Environment:
    """An interpreter with its libraries."""

    python: Path
    readable: tuple[Path, ...]
    """All that it needs to see in the sandbox."""
    versions: Mapping[str, str]
    import_path: tuple[Path, ...] = ()
    """Folders of libraries that it would not find by itself."""


def environment(program: Mapping[str, bytes], *, consent: bool) -> Environment:
    """Return a program's environment, which is installed the first time that it is needed."""
    from importlib import metadata

    if REQUIREMENTS not in program:
        return _sealboards()
    folder = _place(program)
    if not (folder / _READY).exists():
        _install(program, folder, sandboxed=sandbox.require(consent=consent))
    libraries = _path("purelib", folder)
    versions = _versions(metadata.distributions(path=[str(libraries)]))
    return Environment(_python(folder), (*_base_python(), folder), versions)


def missing_names(program: Mapping[str, bytes]) -> list[str]:
    """Return the libraries, and names such as `np.float`, that a program needs and will not get."""
    import numpy as np

    modules, used = set[str](), set[str]()
    for data in (data for name, data in program.items() if name.endswith(".py")):
        with suppress(SyntaxError, ValueError, RecursionError), catch_warnings(action="ignore"):
            code = ast.parse(data)
            for line in code.body:  # An import inside a block may be optional.
                if isinstance(line, ast.Import):
                    modules |= {alias.name for alias in line.names}
                elif isinstance(line, ast.ImportFrom) and line.module and not line.level:
                    modules.add(line.module)
            used |= {
                node.attr
                for node in ast.walk(code)
                if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
                if node.value.id in ("np", "numpy")
            }
    own = {part.partition(".")[0] for name in program for part in name.split("/")}
    present = {*own, *_USUAL_MODULES, *sys.stdlib_module_names}
    missing = sorted({module.partition(".")[0] for module in modules} - present)
    missing += [f"np.{name}" for name in sorted(used - set(dir(np)))]
    return [] if REQUIREMENTS in program else missing


def cache_folder() -> Path:
    """Return the folder that environments are kept in."""
    if home := os.environ.get("SEALBOARD_HOME"):
        return Path(home).absolute() / "environments"
    caches = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
    return Path(caches or Path.home() / ".cache") / "sealboard" / "environments"


def write_files(folder: Path, files: Mapping[str, bytes], *, executable: bool = False) -> None:
    """Write files into a new folder. Zips and Windows lose which of them were executable."""
    folder.mkdir(parents=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
        if executable:
            (folder / name).chmod(0o755)


def _sealboards() -> Environment:
    from importlib import metadata

    found = []
    for name in USUAL_LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found.append(metadata.distribution(name))
    parts = (*_base_python(), *_parts(sys.prefix))
    places = dict.fromkeys(Path(str(library.locate_file(""))) for library in found)
    outside = tuple(p for p in places if not any(map(p.is_relative_to, parts)))
    return Environment(Path(sys.executable), (*parts, *outside), _versions(found), outside)


def _base_python() -> list[Path]:
    """Return the installation that this Python is of, under each name that links give it."""
    found, link = _parts(sys.base_prefix), Path(sys.executable)
    while link.is_symlink():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        found += [] if link.is_relative_to("/etc") else _parts(str(link.parent.parent))
    return found


def _parts(prefix: str) -> list[Path]:
    """Return what Python needs of an installation. Its folder may also be someone's project."""
    return [Path(prefix, name) for name in ("bin", "include", "lib", "lib64", "pyvenv.cfg")]


def _versions(libraries: Iterable["Distribution"]) -> dict[str, str]:
    found = {library.name.lower().replace("_", "-"): library.version for library in libraries}
    return dict(sorted(found.items()))


def _place(program: Mapping[str, bytes]) -> Path:
    """Return an environment's folder. Requirements can name any file of their program."""
    digest = hashlib.sha256(f"{sys.base_prefix} {sys.version}".encode())
    plain = not _NAMES_A_FILE.search(program[REQUIREMENTS])
    for name in [REQUIREMENTS] if plain else sorted(program):
        digest.update(name.encode() + hashlib.sha256(program[name]).digest())
    return cache_folder() / digest.hexdigest()[:16]


def _path(name: str, folder: Path) -> Path:
    return Path(sysconfig.get_path(name, "venv", {"base": str(folder), "platbase": str(folder)}))


def _python(folder: Path) -> Path:
    return _path("scripts", folder) / ("python.exe" if os.name == "nt" else "python")


def _install(program: Mapping[str, bytes], folder: Path, *, sandboxed: bool) -> None:
    """Install requirements. Building a package runs its code, so that is in the sandbox too."""
    import venv

    from filelock import FileLock

    if os.environ.get("GITHUB_ACTIONS") == "true" and os.environ.get("SEALBOARD_KEY"):
        what = "the scoring program's requirements are not installed, and this step has the key"
        remedy = "If the next Sync says so too, run `sealboard upgrade` and push."
        raise SetupError(Problem(what, remedy))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")), tempfile.TemporaryDirectory() as scratch:
        if (folder / _READY).exists():
            return
        venv.create(folder, clear=True, symlinks=os.name != "nt")
        write_files(Path(scratch, "program"), program)
        failure = _pip(folder, Path(scratch), sandboxed=sandboxed)
        if failure:
            shutil.rmtree(folder)
            what = f"the scoring program's {REQUIREMENTS} cannot be installed: {failure}"
            version = f"Python {sys.version_info.major}.{sys.version_info.minor}"
            raise SetupError(Problem(what, f"Name versions that exist for {version}."))
        (folder / _READY).touch()


def _pip(folder: Path, scratch: Path, *, sandboxed: bool) -> str:
    """Install with the pip that comes with Python, and return its error if it fails."""
    import pip

    variables = {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith("PIP_")
        or name.upper().endswith("_PROXY")
        or name in (*_CERTIFICATES, "PATH", *STARTING_PYTHON)
    }
    variables |= {"HOME": str(Path.home()), "TMPDIR": str(scratch), "LANG": "C.UTF-8"}
    runner = Path(pip.__file__).with_name("__pip-runner__.py")
    command = [str(_python(folder)), str(runner), "install", "--quiet", "--no-cache-dir"]
    command += ["--no-input", "--disable-pip-version-check", "--requirement", REQUIREMENTS]
    if sandboxed:
        settings = [
            *(Path("/etc", name) for name in _NETWORK_FILES),
            *(Path.home() / name / "pip.conf" for name in (".pip", ".config/pip")),
            *(Path(variables[n]) for n in (*_CERTIFICATES, "PIP_CONFIG_FILE") if variables.get(n)),
        ]
        command = sandbox.confined(
            command,
            readable=[*_base_python(), runner.parent, *settings],
            writable={str(scratch): scratch, str(folder): folder},
            folder=str(scratch / "program"),
            network=True,
        )
    try:
        done = subprocess.run(
            command,
            env=variables,
            cwd=scratch / "program",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_INSTALL_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"it took more than {_INSTALL_SECONDS // 60} minutes"
    lines = done.stderr.decode(errors="replace").strip().splitlines() or ["pip failed"]
    errors = [line for line in lines if line.lower().startswith("error")] or lines
    return errors[-1][:300].rstrip(".") if done.returncode else ""
