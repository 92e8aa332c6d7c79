"""The `sealboard` command: it finds subcommands, and turns failures into messages."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from sealboard.errors import SealboardError, describe_crash, printable

# A command lives in `sealboard.cli.<name>` as `command`, and is imported only when it runs.
SECTIONS = {
    "Take part": {
        "eval": "Score runs against references that you hold. Needs no board.",
        "submit": "Validate and seal a run, and open its pull request.",
        "status": "Show your team's runs, attempts, private scores and pull requests.",
        "download": "Get your team's runs back.",
        "convert": "Write multiple-choice answers as EgoSchema's JSON or Kaggle's CSV.",
        "tasks": "List the tasks with their roles, options and metrics.",
        "judge": "Judge your share of the pool in a browser.",
    },
    "Set up a board": {
        "init": "Make a board and its key.",
        "benchmark": "Add a benchmark, or correct its references.",
        "suite": "Give benchmarks one submission and an overall score.",
        "import": "Add the benchmarks of a Codabench or CodaLab bundle.",
        "report": "Show results from elsewhere, or your ratings of runs.",
        "team": "Add a team.",
        "keys": "List key holders, add or remove one, rotate the key, or register your own.",
        "doctor": "Find what is amiss with a board and its repository.",
        "upgrade": "Refresh a board's workflows and the version that they install.",
    },
    "Run a board": {
        "check": "Validate the board's files. Needs no key.",
        "score": "Score the runs that are new or out of date.",
        "logs": "Show where a task failed, and what its program printed.",
        "build": "Build the site. Needs no key.",
        "serve": "Show the site on this machine, and rebuild it when a file changes.",
        "sync": "Answer pull requests, score main and push the results.",
        "pool": "Share out what needs judging, and make references from the judgments.",
        "audit": "Prove the results, or name each difference.",
        "disqualify": "Take a run out of the ranking, with a public reason.",
        "rename": "Rename a team or a benchmark, with its runs, attempts and URLs.",
        "reveal": "Publish the scores of a benchmark's final split.",
        "official": "Rank a run that came after the reveal, with a public reason.",
        "retire": "Close a benchmark and publish its references.",
        "ci": "Steps that the board's workflows run.",
    },
}
COMMANDS = {name: text for section in SECTIONS.values() for name, text in section.items()}

# Every other command waits its turn for the board that it is run in.
_UNLOCKED = {
    "status",
    "download",
    "eval",
    "convert",
    "tasks",
    "judge",
    "init",
    "check",
    "build",
    "serve",
    "audit",
}


class App(click.Group):
    """A group with lazy subcommands, from which no traceback escapes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"sealboard.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:10}", text) for name, text in commands.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = (name for name in COMMANDS if name.startswith(incomplete))
        commands = [CompletionItem(name, help=COMMANDS[name]) for name in names]
        return commands + click.Command.shell_complete(self, ctx, incomplete)

    def invoke(self, ctx: click.Context) -> Any:
        # Our matrices are small, so threads would only spin. `score --jobs` uses processes.
        for library in ("OPENBLAS", "OMP"):
            os.environ.setdefault(f"{library}_NUM_THREADS", "1")
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            for message in _explain(error):
                click.echo(f"{click.style('error:', fg='red', bold=True)} {message}", err=True)
            ctx.exit(1)


def _explain(error: Exception) -> list[str]:
    if isinstance(error, SealboardError):
        return [str(problem) for problem in error.problems]
    if isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        return [
            printable(f"{place}{error.strerror}. Check the path, its permissions and the disk.")
        ]
    if isinstance(error, MemoryError):
        return ["there is not enough memory for this input. Try a machine with more."]
    return [
        f"unexpected {describe_crash(error)}. Its values are withheld, as they could be secret. "
        "This is a bug in sealboard or in the task: please report it."
    ]


def _show_version(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked and not context.resilient_parsing:
        from sealboard._version import version

        click.echo(f"sealboard, version {version()}")
        context.exit()


@click.group(cls=App, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and exit.",
)
@click.pass_context
def main(ctx: click.Context) -> None:
    """Run a benchmark leaderboard from a GitHub repository, with no server."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if ctx.invoked_subcommand not in _UNLOCKED:
        lock_board(ctx)


def lock_board(ctx: click.Context) -> None:
    """Wait for the board here, if there is one, and hold it until the command ends."""
    from sealboard.board.lock import locked
    from sealboard.board.repository import Board

    try:
        root = Board.find().root
    except SealboardError:
        return  # A command that needs a board says so itself.
    waiting = "Waiting for another sealboard command to finish with this board."
    ctx.with_resource(locked(root, lambda: click.echo(waiting, err=True)))
