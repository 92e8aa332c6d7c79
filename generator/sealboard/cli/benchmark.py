"""`sealboard benchmark`."""

from collections.abc import Callable, Mapping
from pathlib import Path

import click

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import board_key
from sealboard.board.ledger import KINDS, Kind
from sealboard.board.repository import Board
from sealboard.cli.boards import now, open_board, trust_option
from sealboard.cli.common import (
    Pairs,
    all_pairs,
    key_option,
    note,
    pairs,
    reference_keys,
    say,
    warn,
)
from sealboard.errors import Report, fault, suggestion
from sealboard.maintenance.authoring import (
    Draft,
    add_benchmark,
    correct_references,
    load_reference,
)
from sealboard.maintenance.disclosure import WHAT_IS_COUNTED, check_disclosure, describe_disclosure
from sealboard.maintenance.division import Request
from sealboard.reading.files import load_one
from sealboard.reading.source import Source
from sealboard.reading.trees import load_tree
from sealboard.tasks.registry import open_task

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)

references_option = click.option(
    "--ref",
    "references",
    multiple=True,
    callback=all_pairs,
    metavar="[SPLIT:]ROLE=FILE",
    help="A file of the split open, live (the default) or final. Live and final are sealed.",
)
public_option = click.option(
    "--public",
    multiple=True,
    callback=pairs,
    metavar="ROLE=FILE",
    help="A file that everybody may see, such as the list of items. Runs are validated with it.",
)


@click.group("benchmark")
def command() -> None:
    """Add a benchmark, or correct its references."""


@command.command("add")
@click.argument("slug")
@click.option(
    "--task", required=True, help="A task from `sealboard tasks`, or a Python file or folder."
)
@references_option
@public_option
@click.option(
    "--option",
    "options",
    multiple=True,
    callback=pairs,
    metavar="KEY=VALUE",
    help="A task's option.",
)
@click.option(
    "--metric", "metrics", multiple=True, metavar="NAME", help="A metric to show. The first ranks."
)
@click.option(
    "--final-share",
    type=_SHARE,
    metavar="SHARE",
    help="Move this share of the live references to a final split, at random and stratified.",
)
@click.option(
    "--runs",
    type=click.Choice(["sealed", "sealed-until-retired", "plain"]),
    default="sealed",
    help="How runs are stored. By default they stay sealed for good.",
)
@click.option("--title", default="", help="The name to show.")
@click.option("--summary", default="", help="A sentence for the home page.")
def add(
    slug: str,
    task: str,
    references: Pairs,
    public: dict[str, str],
    options: dict[str, str],
    metrics: tuple[str, ...],
    final_share: float | None,
    **settings: str,
) -> None:
    """Add a benchmark, and seal its secret references. Needs no key.

    A Kaggle solution file is divided by its Usage column.

    With no --ref, it takes runs and leaves their scores pending until references are added.
    """
    board = Board.find()
    files, verbatim = (
        reference_keys(references, lambda: open_task(task, options)),
        task == "program",
    )
    splits, shared = _load_splits(board, files, _kind, verbatim), _load(public, verbatim)
    draft = Draft(slug, task, splits, shared, options, metrics, settings, final_share)
    added = add_benchmark(board, draft, now())
    benchmark = added.benchmark
    say(f"Added {benchmark.folder}. Its rules and dates are in benchmark.yml.")
    _describe(benchmark)
    for line in added.notes:
        say(line)
    warn(*added.warnings)
    _describe_disclosure(benchmark)
    if benchmark.task.settings.get("strict") is False:
        note(
            "This scores as the official scorer does, flaws included. For a new competition we "
            "recommend --option strict=true, or 'strict: true' under 'options' in benchmark.yml."
        )
    if board.keyring.demo:
        warn("this board's key is a public demo key. Run `sealboard keys rotate` before you push.")


@command.command("update")
@click.argument("slug")
@references_option
@public_option
@click.option(
    "--reason", default="The references were corrected.", help="What changed. It is public."
)
@click.option(
    "--final-share",
    type=_SHARE,
    metavar="SHARE",
    help="The share of new items that goes to the final split. By default, the share that it has.",
)
@click.option(
    "--allow-overlap",
    is_flag=True,
    help="Take the live references as they are, even if they have items of the final split.",
)
@key_option
@trust_option
def update(
    slug: str,
    references: Pairs,
    public: dict[str, str],
    reason: str,
    final_share: float | None,
    allow_overlap: bool,
    key_file: Path | None,
    trust_task: bool,
) -> None:
    """Add a new version of a split's references. Every run is scored again, at no cost.

    A file that holds both the live and the final split is divided as before. The key is needed for
    that, to carry over a split's other files, and when a public file changes.
    """
    if not (references or public):
        raise click.UsageError("Give --ref or --public.")
    board = open_board(trust_task, [slug])
    key = board_key(board.keyring, key_file, required=False)
    before = board.benchmark(slug)
    files = reference_keys(references, lambda: before.task)
    splits = _load_splits(board, files, before.kind_of, before.has_program)
    shared = _load(public, before.has_program)
    request = Request(final_share, all(":" in name for name in files), allow_overlap)
    change = correct_references(
        board, slug, splits, request, public=shared, reason=reason, key=key, now=now()
    )
    if not change.changed:
        say(f"Nothing changes: {change.benchmark.folder} has these files already.")
        warn(*change.warnings)
        return
    say(f"Updated {change.benchmark.folder}.")
    _describe(change.benchmark)
    for line in change.notes:
        say(line)
    warn(*change.warnings)
    note("Push it, or run `sealboard score`. Until then the site shows its runs as pending.")


def _kind(name: str) -> Kind:
    if name not in KINDS:
        raise fault(f"there is no split '{name}'", suggestion(name, KINDS))
    return name


def _path(name: str, file: str) -> Path:
    if not file:  # As an unset variable leaves it. Path would take it for the current folder.
        raise click.UsageError(f"No file is given for '{name}'.")
    return Path(file).expanduser()


def _load(files: Mapping[str, str], verbatim: bool) -> dict[str, Source]:
    load = load_tree if verbatim else load_one
    return {role: load(_path(role, file)) for role, file in files.items()}


def _load_splits(
    board: Board, references: Mapping[str, str], kind_of: Callable[[str], Kind], verbatim: bool
) -> dict[Kind, dict[str, Source]]:
    splits: dict[Kind, dict[str, Source]] = {}
    for name, file in references.items():
        split, _, role = name.rpartition(":")
        kind = kind_of(split or "live")
        if role in splits.setdefault(kind, {}):
            raise click.UsageError(f"--ref gives '{kind}:{role}' twice.")
        splits[kind][role] = load_reference(board, kind, _path(name, file), verbatim=verbatim)
    return splits


def _describe_disclosure(benchmark: Benchmark) -> None:
    if bound := describe_disclosure(benchmark):
        say(bound)
        say(WHAT_IS_COUNTED)
    check_disclosure(benchmark, report := Report())
    warn(*report.warnings)


def _describe(benchmark: Benchmark) -> None:
    for split in benchmark.scored_splits:
        state = "sealed" if split.secret else "public"
        roles = ", ".join(split.reference.roles)
        say(f"  {split.name}, version {split.reference.version}: {roles} ({state})")
    if not benchmark.scored_splits:
        say("  It has no references yet, so scores are pending.")
    for role, file in benchmark.public_files.items():
        made = ", made public from the references: only what validation needs"
        say(f"  {file.name}{made if role in benchmark.ledger.derived else ' (public)'}")
