"""`sealboard eval`."""

from contextlib import nullcontext
from pathlib import Path

import click

from sealboard.cli.common import PATH, Pairs, all_pairs, pairs, progress, reference_keys, warn
from sealboard.errors import SealboardError
from sealboard.progress import unwatched


@click.command("eval")
@click.argument("task")
@click.argument("runs", metavar="RUN...", type=PATH, nargs=-1, required=True)
@click.option(
    "--ref",
    "references",
    metavar="ROLE=FILE",
    multiple=True,
    callback=all_pairs,
    help="A file for one of the task's roles, such as reference=answers.json. Repeat for each, "
    "and for each of several reference translations.",
)
@click.option(
    "--option",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=pairs,
    help="An option of the task, such as strict=true. Repeat for each.",
)
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help="Score this metric in place of the task's usual ones. Repeat for each; the first ranks.",
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print JSON: one object for each run, unrounded."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV: one row for each run, unrounded.")
@click.option(
    "--per-item", is_flag=True, help="Show the values of each question, query or predicate."
)
@click.option(
    "--intervals/--no-intervals",
    default=None,
    help="Give 95 % intervals, or leave them out. By default, only several runs get them.",
)
@click.option(
    "--trust-task",
    is_flag=True,
    help="Agree to run a scoring program even where there is no sandbox.",
)
def command(
    task: str,
    runs: tuple[Path, ...],
    references: Pairs,
    options: dict[str, str],
    metrics: tuple[str, ...],
    as_json: bool,
    as_csv: bool,
    per_item: bool,
    intervals: bool | None,
    trust_task: bool,
) -> None:
    """Score runs against references that you hold. Needs no board.

    TASK is a name from `sealboard tasks`, or a Python file that defines a task. A RUN is a file, a
    folder or an archive. Several runs are compared: each gets 95 % intervals, the ranks that it
    could hold, and its paired differences from the others.

    \b
    sealboard eval multiple-choice mine.json --ref reference=answers.json
    """
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, not both.")
    from sealboard.cli.eval_output import Output
    from sealboard.evaluation.evaluator import Evaluator
    from sealboard.tasks.program import Program
    from sealboard.tasks.registry import open_task

    several = len(runs) > 1
    intervals = several if intervals is None else intervals
    opened = open_task(task, options)
    if isinstance(opened, Program):
        opened.consent |= trust_task
    files = reference_keys(references, lambda: opened)
    evaluator = Evaluator(opened, files, metrics, intervals=intervals, first_run=runs[0])
    with progress("Scoring") if several else nullcontext(unwatched) as advance:
        scored, problems = evaluator.score_all(runs, advance)
    for run in scored:
        warn(*(_naming(run.name, warning) if several else warning for warning in run.warnings))
    if scored:
        output = Output(evaluator, scored, per_item=per_item, intervals=intervals)
        (output.json if as_json else output.csv if as_csv else output.tables)()
    if problems:
        raise SealboardError(*problems)


def _naming(run: str, warning: str) -> str:
    """Return a warning that starts with its run's name, as that of the run's file may do."""
    return warning if warning.startswith((f"{run}.", f"{run}:", f"{run},")) else f"{run}: {warning}"
