"""`sealboard suite`."""

import click

from sealboard.cli.boards import open_board, trust_option
from sealboard.cli.common import note, say, warn
from sealboard.errors import Report
from sealboard.maintenance.suites import add_suite
from sealboard.words import plural


def _weights(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    weights: dict[str, str] = {}
    for name, colon, weight in (text.partition(":") for text in given):
        if name in weights:
            raise click.BadParameter(f"'{name}' is given twice.")
        weights[name] = weight if colon else "1"
    return weights


@click.group("suite")
def command() -> None:
    """Make a suite of benchmarks. To change one, edit its suite.yml."""


@command.command("add")
@click.argument("slug")
@click.option(
    "--part",
    "weights",
    multiple=True,
    required=True,
    callback=_weights,
    metavar="BENCHMARK[:WEIGHT]",
    help="A benchmark of this board. Its weight is 1 unless you give another.",
)
@click.option(
    "--overall",
    type=click.Choice(["mean", "mean-rank"]),
    default="mean",
    help="The weighted mean of the parts' main metrics, which is the default, or of an entry's "
    "ranks in the parts.",
)
@click.option(
    "--shared-items",
    is_flag=True,
    help="The parts have items in common, such as translations of one text.",
)
@click.option("--title", default="", help="The name to show.")
@click.option("--summary", default="", help="A sentence for the home page.")
@trust_option
def add(slug: str, weights: dict[str, str], trust_task: bool, **settings: object) -> None:
    """Give benchmarks one submission, one set of rules and an overall score. Needs no key.

    The parts' rules and fields move to benchmarks/SLUG/suite.yml.
    """
    board, report = open_board(trust_task, list(weights)), Report()
    suite = add_suite(board, slug, weights, report, **settings)
    say(f"Added {suite.settings_file}, with {plural(len(suite.parts), 'part')}.")
    warn(*report.warnings)
    note("Set the dates, limits and fields there: they hold for every part.")
