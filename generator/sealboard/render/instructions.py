"""The commands that score and submit a run, made from a benchmark's settings."""

import shlex

from sealboard.board.benchmark import role_of
from sealboard.board.ledger import version_folder
from sealboard.board.rules import RunField
from sealboard.board.site import BoardSettings
from sealboard.board.storage import Folder
from sealboard.render.catalogue import BenchmarkView

_DETAILS = {
    "description": '--description "What it does"',
    "authors": '--author "Your Name"',
    "paper": "--paper https://example.org/paper",
    "code": "--code https://example.org/code",
}
_EXAMPLES = {"text": "TEXT", "number": "0", "flag": "false"}


def submit_command(view: BenchmarkView, board: BoardSettings, *, accept: bool) -> str:
    """Return the command, with all that the benchmark requires. The reader fills in the rest."""
    settings = view.settings
    lines = [
        *board.launcher.replace(" --from ", "\n--from ").removesuffix("sealboard").splitlines(),
        f"sealboard submit {view.slug} {'YOUR-FOLDER' if view.parts else 'YOUR-RUN-FILE'}",
        "--team your-team --name your-run",
    ]
    lines += [
        _DETAILS.get(name) or _field(name, settings.fields[name])
        for name in settings.rules.required
    ]
    if settings.ranked == "primary":
        lines.append("--primary")
    if settings.rules.contact:
        lines.append("--email you@example.org")
    if accept:
        lines.append("--accept")
    if board.repository:
        lines.append(f"--repo {board.repository}")
    return " \\\n  ".join(map(str.strip, lines))


def eval_command(view: BenchmarkView) -> str:
    """Return the command that scores a run on the open split as the board does.

    It runs in a clone if the benchmark has code of its own, and otherwise beside the downloads.
    """
    benchmark, version = view.benchmark, view.ledger.references["open"][-1]
    folder, options = benchmark.folder, dict(view.settings.options)
    task = f"{folder}/{view.settings.task}" if benchmark.task_file else view.settings.task
    roles = {role.name for role in view.task.roles} | set(version.roles)
    lines = [f"sealboard eval {shlex.quote(task)} YOUR-RUN-FILE"]
    for place in (f"{folder}/{version_folder('open', version.version)}", f"{folder}/public"):
        prefix = f"{place}/" if needs_clone(view) else ""
        names = dict.fromkeys(name.partition("/")[0] for name in Folder(benchmark.root, place))
        lines += [_flag("ref", role_of(n), prefix + n) for n in names if role_of(n) in roles]
    if benchmark.has_program:
        options["program"] = f"{folder}/program"
    lines += [_flag("option", name, value) for name, value in options.items()]
    if not benchmark.has_program:
        lines += [f"--metric {shlex.quote(name)}" for name in view.settings.metrics]
    return " \\\n  ".join(lines)


def needs_clone(view: BenchmarkView) -> bool:
    """Return whether a benchmark is scored by code in the board's repository."""
    return bool(view.benchmark.has_program or view.benchmark.task_file)


def _flag(flag: str, name: str, value: str) -> str:
    return f"--{flag} {shlex.quote(f'{name}={value}')}"


def _field(name: str, field: RunField) -> str:
    value = field.choices[0] if field.choices else _EXAMPLES[field.type]
    return _flag("field", name, value)
