"""Options and output that several commands share."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sealboard.errors import printable
from sealboard.progress import Advance, unwatched

if TYPE_CHECKING:
    from sealboard.tasks.base import AnyTask

PATH = click.Path(path_type=Path)
"""A path that the command checks itself, so that a missing file is status 1 with a remedy."""

key_option = click.option(
    "--key-file",
    type=PATH,
    metavar="FILE",
    help="The board's age key. Without it, the key is the text of SEALBOARD_KEY.",
)


Pairs = list[tuple[str, str]]


def all_pairs(_: click.Context, parameter: click.Parameter, given: Sequence[str]) -> Pairs:
    """Read a repeated `KEY=VALUE` option, in which a key may come again."""
    for text in given:
        if text.find("=") < 1:
            raise click.BadParameter(f"'{text}' is not of the form {parameter.metavar}.")
    return [text.partition("=")[::2] for text in given]


def pairs(_: click.Context, parameter: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    """Read a repeated `KEY=VALUE` option."""
    found: dict[str, str] = {}
    for key, value in all_pairs(_, parameter, given):
        if key in found:
            raise click.BadParameter(f"'{key}' is given twice.")
        found[key] = value
    return found


def reference_keys(given: Pairs, task: "Callable[[], AnyTask]") -> dict[str, str]:
    """Return the file of each `[SPLIT:]ROLE` of `--ref`, numbering those of a role that repeats."""
    found: dict[str, str] = {}
    for place, (name, file) in enumerate(given):
        split, colon, key = name.rpartition(":")
        number = 1 + sum(earlier == name for earlier, _ in given[:place])
        if number > 1 and (role := task().role(key)) and role.repeats:
            key = role.key(number)
        if split + colon + key in found:
            raise click.BadParameter(f"'{name}' is given twice.", param_hint="'--ref'")
        found[split + colon + key] = file
    return found


def say(text: str) -> None:
    """Print a result."""
    click.echo(printable(text))


def note(text: str) -> None:
    """Print progress or advice."""
    click.echo(printable(text), err=True)


def warn(*problems: object) -> None:
    """Print a warning for each problem."""
    for problem in problems:
        click.echo(f"{click.style('warning:', fg='yellow')} {printable(str(problem))}", err=True)


def can_ask() -> bool:
    """Return whether somebody is at a terminal to answer a question."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, left: int = 1) -> None:
    """Print aligned columns: the first `left` hold text, and the others figures."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        cells = (
            cell.ljust(width) if index < left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(line, widths, strict=True))
        )
        click.secho("  ".join(cells).rstrip(), bold=number == 0)


@contextmanager
def progress(title: str) -> Iterator[Advance]:
    """Yield a function of (done, total) that draws a bar, on a terminal only."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich.console import Console
    from rich.progress import Progress

    # The bar has its own descriptor, as standard error is silenced while task code runs.
    with (
        os.fdopen(os.dup(2), "w", encoding="utf-8") as terminal,
        Progress(
            console=Console(file=terminal),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as bar,
    ):
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
