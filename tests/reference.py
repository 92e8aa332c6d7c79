"""Writes the reference pages from help texts and models. Run it with `make docs`."""

import inspect
import json
from typing import get_args, get_origin

import click
from pydantic import BaseModel

from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.reported import Reported
from sealboard.board.run import RunSettings
from sealboard.board.site import BoardSettings, Keyring
from sealboard.board.suite import SuiteSettings
from sealboard.board.team import TeamSettings
from sealboard.cli import main
from sealboard.cli.app import SECTIONS
from sealboard.tasks.registry import BUILT_IN, find_task
from tests.support import ROOT

NOTICE = "<!-- Written by `make docs`. Change the help text or the model, not this page. -->"

COMMANDS = """\
Board commands act on the board that holds the current folder. Results go to standard output, and
progress and warnings to standard error. No command prompts unless it is on a terminal.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | The input or the board is at fault |
| 2 | Wrong usage |

| Variable | Meaning |
|---|---|
| `SEALBOARD_KEY` | The text of the board's key file, where `--key-file` is not given |
| `SEALBOARD_TRUST_TASK` | `1` stands for `--trust-task` |
| `SEALBOARD_HOME` | Your keys, consents and unsent judgments. By default `~/.config/sealboard` |
| `GH_TOKEN`, `GITHUB_TOKEN` | A GitHub token. Without one, `gh auth token` is asked |
| `GITHUB_API_URL`, `GITHUB_SERVER_URL` | Another GitHub than github.com |

For completion, add your shell's line to its start-up file:

| Shell | Line |
|---|---|
| bash | `eval "$(_SEALBOARD_COMPLETE=bash_source sealboard)"` |
| zsh | `eval "$(_SEALBOARD_COMPLETE=zsh_source sealboard)"` |
| fish | `_SEALBOARD_COMPLETE=fish_source sealboard \\| source` |"""

SETTINGS = """\
A key that is left out, or left empty, takes its default. An unknown key is an error. The first
line of each file points to a JSON Schema in `.github/schemas/`, from which editors with a YAML
language server complete and check it. Times are UTC unless they end in `AoE` or an offset."""

FILES = {
    "site/board.yml": BoardSettings,
    "site/keys.yml": Keyring,
    "benchmarks/SLUG/benchmark.yml": BenchmarkSettings,
    "benchmarks/SLUG/suite.yml": SuiteSettings,
    "benchmarks/SLUG/reported.yml": Reported,
    "submissions/TEAM/team.yml": TeamSettings,
    "submissions/TEAM/SLUG/RUN/run.yml": RunSettings,
}


def commands(command, path):
    """Yield each command at or under `path` that can be run, with its context."""
    context = click.Context(command, info_name=" ".join(path))
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), [*path, name])
    else:
        yield command, context


def settings(model, prefix=""):
    """Yield each key of a model and of its sections, with its field."""
    for field in model.model_fields.values():
        yield prefix + field.alias, field
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                step = {dict: ".NAME.", list: "[]."}.get(get_origin(field.annotation), ".")
                yield from settings(inner, prefix + field.alias + step)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(str(cell).replace("|", "\\|").split()) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def commands_page():
    yield from ("# Commands", COMMANDS)
    for title, names in SECTIONS.items():
        yield f"## {title}"
        for name in names:
            for command, context in commands(main.get_command(None, name), ["sealboard", name]):
                yield f"### `{context.info_name} {' '.join(command.collect_usage_pieces(context))}`"
                yield from map(_paragraph, inspect.cleandoc(command.help).split("\n\n"))
                options = (param for param in command.params if isinstance(param, click.Option))
                records = (option.get_help_record(context) for option in options)
                if rows := [[f"`{record[0]}`", record[1]] for record in records if record]:
                    yield table(["Option", "Meaning"], rows)


def settings_page():
    yield from ("# Settings", SETTINGS)
    for file, model in FILES.items():
        rows = ([f"`{key}`", _default(field), _meaning(field)] for key, field in settings(model))
        yield from (f"## `{file}`", table(["Key", "Default", "Meaning"], rows))


def tasks_page():
    yield "# Tasks"
    yield "`sealboard tasks` prints the same, with the tasks that your packages add."
    for task in map(find_task, BUILT_IN):
        rows = [
            *([f"role `{r.name}`{'' if r.required else ', optional'}", r.help] for r in task.roles),
            *([f"option `{o.name}={json.dumps(o.default)}`", o.help] for o in task.options),
            *(
                [f"metric `{m.name}` {'↓' if m.lower_is_better else '↑'}", m.summary]
                for m in task.metrics
            ),
            *([["more metrics", task.more_metrics]] if task.more_metrics else []),
        ]
        yield from (f"## `{task.name}`", table([task.title, "Meaning"], rows))


def _paragraph(text):
    """Return a paragraph of a help text. Click marks those that are not prose with a backspace."""
    return f"```text{text[1:]}\n```" if text.startswith("\b") else text


def _default(field):
    if field.is_required():
        return "required"
    if isinstance(field.default, BaseModel) or field.default in (None, "", [], (), {}):
        return ""
    return f"`{json.dumps(field.default).strip(chr(34))}`"


def _meaning(field):
    choices = [f"`{choice}`" for choice in get_args(field.annotation) if isinstance(choice, str)]
    return field.description + (f" One of {', '.join(choices)}." if choices else "")


def pages():
    """Return the text of each reference page, by its name in docs/."""
    makers = {"commands.md": commands_page, "settings.md": settings_page, "tasks.md": tasks_page}
    return {name: "\n\n".join([NOTICE, *make()]) + "\n" for name, make in makers.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        (ROOT / "docs" / name).write_text(text, "utf-8")
