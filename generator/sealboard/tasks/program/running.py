"""One call of a program, in the layout that CodaLab and Codabench give it."""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from sealboard.errors import Problem, fault
from sealboard.reading.source import MIB, Source
from sealboard.reading.yamlfile import read_yaml
from sealboard.tasks.program import sandbox
from sealboard.tasks.program.environment import STARTING_PYTHON, Environment, write_files
from sealboard.tasks.program.scores import ITEMS_FILE, SCORE_FILES

Folder = Mapping[str, bytes]

_NOT_INSTALLED = Problem(
    "the scoring program's command starts with something that is not installed",
    "Start it with python, with a program of the system, or with ./ and a file in its folder.",
)
_QUOTED = re.compile(r"""\\.|'[^']*'|"(\\.|[^"\\])*\"""")
_SHELL_SIGN = re.compile(r"(^|\s)(\d?[<>]|\||&&)")
_LARGEST_READ = 256 * MIB
_PLACES = {
    "$input": "input",
    "$output": "output",
    "$program": "program",
    "$hidden": "input/ref",
    "$predictions": "input/res",
    "$tmp": "output",
    "{output}": "output",
    "/app/": "",
}
_SAME_EVERYWHERE = {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "USER": "scorer",
}


@dataclass(frozen=True)
class Call:
    """How a program ended, and those of its files that hold scores."""

    finished: sandbox.Finished
    written: Folder


def command_words(program: Folder, given: str) -> list[str]:
    """Return the words of the `given` command, or else of the one in the program's metadata."""
    name = next((name for name in ("metadata.yaml", "metadata") if name in program), "")
    if _SHELL_SIGN.search(_QUOTED.sub("_", given)):
        what = "the program's command has a sign such as < or |, but no shell reads it"
        raise fault(what, """Start one, as in: sh -c "perl score.pl < {run}".""")
    if name and not given:
        settings = read_yaml(Source(name, program[name])).data
        given = str(settings.get("command") or "") if isinstance(settings, dict) else ""
    try:
        words = shlex.split(given)
    except ValueError:
        raise fault("the program's command has an open quote", "Close it.") from None
    if not words:
        raise fault(
            "the program has no command",
            "Give --option command='python score.py {reference} {run}', or put 'command:' in a "
            "file named metadata in the program's folder.",
        )
    return words


def call(
    words: Sequence[str],
    program: Folder,
    reference: Folder,
    run: Folder,
    environment: Environment,
    *,
    sandboxed: bool,
    seconds: float,
    memory_mib: int,
) -> Call:
    """Run a program on copies of its files, so that one call can leave nothing to the next."""
    with tempfile.TemporaryDirectory(prefix="sealboard-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        app, output = scratch / "app", scratch / "output"
        write_files(app / "program", program, executable=True)
        write_files(app / "input" / "ref", reference)
        write_files(app / "input" / "res", run)
        for folder in (scratch / "tmp", scratch / "shm", app / "output", output):
            folder.mkdir()
        root = PurePosixPath("/") if sandboxed else scratch
        command = _filled(words, root / "app", reference, run, environment)
        variables = _variables(environment, root / "tmp", sandboxed=sandboxed)
        if sandboxed:
            # The output folder is a mount of its own, which the program cannot swap for a link.
            writable = {"/app": app, "/app/output": output}
            writable |= {"/tmp": scratch / "tmp", "/dev/shm": scratch / "shm"}
            confined = partial(
                sandbox.confined,
                readable=environment.readable,
                writable=writable,
                folder="/app/program",
            )
            _check_installed(confined(["/bin/sh", "-c", 'command -v "$0"', command[0]]), variables)
            command = confined(command)
        try:
            finished = sandbox.supervise(
                command,
                variables,
                scratch,
                folder=app / "program",
                seconds=seconds,
                memory_mib=memory_mib,
            )
        except (FileNotFoundError, PermissionError):
            raise sandbox.SetupError(_NOT_INSTALLED) from None
        return Call(finished, _written(output if sandboxed else app / "output"))


def _check_installed(finder: Sequence[str], variables: Mapping[str, str]) -> None:
    """Refuse a command that cannot start, which would otherwise count as each run's failure."""
    if subprocess.run(finder, env=variables, capture_output=True, check=False).returncode:
        raise sandbox.SetupError(_NOT_INSTALLED)


def _filled(
    words: Sequence[str], app: PurePath, reference: Folder, run: Folder, environment: Environment
) -> list[str]:
    """Return a command with paths for its placeholders, and with the environment's Python."""
    places = {mark: str(app / place) for mark, place in _PLACES.items()} | {"/app/": f"{app}/"}
    for mark, place, files in (("{reference}", "ref", reference), ("{run}", "res", run)):
        places[mark] = str(app.joinpath("input", place, *(files if len(files) == 1 else ())))
    marks = re.compile("|".join(map(re.escape, places)))
    filled = [marks.sub(lambda match: places[match[0]], word) for word in words]
    if re.fullmatch(r"python(3[.\d]*)?", filled[0]):
        filled[0] = str(environment.python)
    return filled


def _variables(environment: Environment, temporary: PurePath, *, sandboxed: bool) -> dict[str, str]:
    system = "/usr/local/bin:/usr/bin:/bin" if sandboxed else os.environ.get("PATH", os.defpath)
    return {
        **_SAME_EVERYWHERE,
        **{name: os.environ[name] for name in STARTING_PYTHON if name in os.environ},
        "PATH": f"{environment.python.parent}{os.pathsep}{system}",
        "PYTHONPATH": os.pathsep.join(map(str, environment.import_path)),
        "HOME": str(temporary),
        "TMPDIR": str(temporary),
    }


def _written(output: Path) -> dict[str, bytes]:
    """Return the files with scores. A link is none: out here it could lead to the key."""
    found = {}
    for name in (*SCORE_FILES, ITEMS_FILE):
        path = output / name
        if not path.is_symlink() and path.is_file():
            with path.open("rb") as file:
                found[name] = file.read(_LARGEST_READ)
    return found
