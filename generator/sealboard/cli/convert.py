"""`sealboard convert`."""

from pathlib import Path

import click

from sealboard.cli.common import PATH, note, pairs, warn
from sealboard.words import plural


@click.command("convert")
@click.argument("run", type=PATH)
@click.option(
    "--to",
    "form",
    type=click.Choice(["egoschema", "kaggle"]),
    help="EgoSchema's JSON or Kaggle's CSV. Without it, a FILE that ends in .csv means kaggle.",
)
@click.option("--out", type=PATH, metavar="FILE", help="Write here, not to standard output.")
@click.option(
    "--questions",
    type=PATH,
    metavar="FILE",
    help="The questions: exactly their ids are written, and replies are read with their options.",
)
@click.option(
    "--option",
    "options",
    metavar="KEY=VALUE",
    multiple=True,
    callback=pairs,
    help="An option of the task multiple-choice, such as field=pred. Repeat for each.",
)
def command(
    run: Path, form: str | None, out: Path | None, questions: Path | None, options: dict[str, str]
) -> None:
    """Write multiple-choice answers as EgoSchema's JSON or Kaggle's CSV.

    RUN is in any form that the task multiple-choice reads. Nothing is guessed: a question with no
    choice gets -1, which is never right.

    \b
    sealboard convert samples.jsonl --questions questions.json --out submission.csv
    """
    from sealboard.board.storage import write_file
    from sealboard.tasks.multiple_choice.conversion import NO_ANSWER, read_choices

    if out and out.resolve() in [path.resolve() for path in (run, questions) if path]:
        raise click.UsageError("--out is one of the input files. Name a new file.")
    choices = read_choices(run, questions, options)
    as_csv = form == "kaggle" or (not form and out is not None and out.suffix.lower() == ".csv")
    text = choices.as_csv() if as_csv else choices.as_json()
    warn(*choices.warnings)
    if out:
        write_file(out, text.encode(), any_size=True)
    else:
        click.echo(text, nl=False)
    blank = (
        f" {choices.unanswered:,} had no choice and got {NO_ANSWER}." if choices.unanswered else ""
    )
    note(f"Wrote {plural(len(choices.indexes), 'answer')}{f' to {out}' if out else ''}.{blank}")
