"""The command that submits a run, made from a benchmark's settings."""

import shlex

from sealboard.board.rules import RunField
from sealboard.board.site import BoardSettings
from sealboard.render.catalogue import BenchmarkView

_DETAILS = {
    "description": '--description "What it does"',
    "authors": '--author "Your Name"',
    "paper": "--paper https://example.org/paper",
    "code": "--code https://example.org/code",
}
_EXAMPLES = {"text": "TEXT", "number": "0", "flag": "false"}


def submit_command(view: BenchmarkView, board: BoardSettings) -> str:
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
    if settings.judging and settings.judging.agreement:
        lines.append("--accept")
    if board.repository:
        lines.append(f"--repo {board.repository}")
    return " \\\n  ".join(map(str.strip, lines))


def _field(name: str, field: RunField) -> str:
    value = field.choices[0] if field.choices else _EXAMPLES[field.type]
    return f"--field {shlex.quote(f'{name}={value}')}"
