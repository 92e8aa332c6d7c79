"""`sealboard report`."""

from pathlib import Path

import click

from sealboard.board.reported import ReportedResult, reported_file
from sealboard.board.settings import make_settings
from sealboard.cli.boards import open_board, trust_option
from sealboard.cli.common import PATH, note, say, warn
from sealboard.errors import Report, fault, suggestion
from sealboard.maintenance.reporting import new_benchmark, report_table
from sealboard.maintenance.result_tables import Request
from sealboard.reading.files import load_one
from sealboard.words import plural

_MOST_NAMED = 5


def _columns(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [text for text in given if "=" not in text]:
        raise click.BadParameter(f"'{wrong[0]}' is not of the form HEADING=METRIC.")
    return dict(text.rpartition("=")[::2] for text in given)


@click.command("report")
@click.argument("slug")
@click.argument("file", type=PATH)
@click.option("--split", metavar="NAME", help="By default, the one that visitors see first.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_columns,
    metavar="HEADING=METRIC",
    help="What a column holds: a metric, a part, a field, name, team, date or source. A new name "
    "makes a metric that only organisers give, and no name leaves the column out.",
)
@click.option("--percent", is_flag=True, help="The table has 93.2 where the metric has 0.932.")
@click.option("--source", metavar="URL", help="A link for the rows that have none.")
@click.option(
    "--lower-is-better",
    multiple=True,
    metavar="METRIC",
    help="Say so of a metric that only organisers give.",
)
@click.option("--new", is_flag=True, help="Make SLUG a benchmark of reported results alone.")
@trust_option
def command(
    slug: str,
    file: Path,
    split: str | None,
    columns: dict[str, str],
    percent: bool,
    source: str | None,
    lower_is_better: tuple[str, ...],
    new: bool,
    trust_task: bool,
) -> None:
    """Show results from elsewhere beside the runs, or your ratings of the runs. Needs no key.

    FILE is a table with a column Model, System or Run, and one for each metric, or for each part
    of a suite. It may have Team, Date, Source and the benchmark's fields. Reading it again takes
    its corrections, and keeps what you have edited in reported.yml.
    """
    make_settings(ReportedResult, name=slug, scores={}, source=source)
    board, report = open_board(trust_task, [slug]), Report()
    if slug in (slugs := [*board.slugs, *board.suite_slugs]):
        benchmark = board.benchmark_or_suite(slug)
    elif new:
        benchmark = new_benchmark(board, slug)
    else:
        remedy = f"{suggestion(slug, slugs)} For one of reported results alone, add --new."
        raise fault("the board has no such benchmark", remedy.strip(), examples=[slug])
    request = Request(columns, percent, source, lower_is_better)
    done = report_table(board, benchmark, load_one(file), split, request, report)

    counts = {"added": done.added, "corrected": len(done.corrected), "unchanged": done.unchanged}
    told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    where = f" for the {done.split} split" if done.split else ""
    say(f"Read {plural(len(done.table.results), 'result')}{where}: {told or 'none is stored'}.")
    for heading, name in done.table.metrics.items():
        own = done.table.declared.get(name)
        way = "lower" if own and own.lower_is_better else "higher"
        say(f"  {heading}: {name}" + (f", which organisers give; {way} is better" if own else ""))
    if done.ratings:
        say(f"{plural(done.ratings, 'run')} of this board got ratings.")
    if done.corrected:
        more = ", and more" if len(done.corrected) > _MOST_NAMED else ""
        say(f"Corrected: {', '.join(done.corrected[:_MOST_NAMED])}{more}.")
    warn(*report.warnings)
    note(f"You can edit them in {reported_file(slug)}. Commit and push its folder to publish them.")
