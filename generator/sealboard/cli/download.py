"""`sealboard download`."""

import tempfile
from pathlib import Path

import click

from sealboard.board.anonymous import open_details
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.names import plain_name
from sealboard.board.run import RUN_FILE, Run
from sealboard.board.sealing import WrongKeyError
from sealboard.board.storage import write_file
from sealboard.board.submission import open_run, stored_name
from sealboard.cli.common import PATH, say, warn
from sealboard.cli.members import (
    no_key_opens,
    own_key,
    own_key_option,
    own_team,
    repo_option,
    team_option,
)
from sealboard.errors import Report, SealboardError, fault
from sealboard.github.remote import Remote, connect
from sealboard.github.team_records import TeamRecords, signed_in
from sealboard.words import plural


@click.command("download")
@click.argument("slug")
@click.argument("folder", type=PATH)
@click.option("--name", help="One run. By default, all of your team's.")
@team_option
@repo_option
@own_key_option
def command(
    slug: str,
    folder: Path,
    name: str | None,
    team: str | None,
    repo: str | None,
    key_file: Path | None,
) -> None:
    """Get your team's merged runs back, as plain files in FOLDER/RUN/.

    Each run's details are in FOLDER/RUN.yml, those of an anonymous run too. No file is overwritten.
    """
    main, key, report = Remote(connect(repo)), own_key(key_file), Report()
    own = own_team(main, signed_in(main), team)
    with tempfile.TemporaryDirectory() as scratch:
        records = TeamRecords(main, own.name, Path(scratch))
        runs = [
            run for part in records.board.parts(slug) for run in records.runs(part.slug, report)
        ]
        names = sorted({run.name for run in runs})
        if not (chosen := [run for run in runs if not name or run.name == plain_name(name)]):
            what = f"the team has no {'such ' if name else ''}run on {slug}"
            raise fault(what, "Only merged runs are on the board.", examples=names)
        for run in chosen:
            with report.collecting():
                place = folder / run.name / ("" if run.benchmark == slug else run.benchmark)
                count = _save(records.board.benchmark(run.benchmark), run, key, place, folder)
                say(f"Wrote {plural(count, 'file')} to {place}.")
    report.check()


def _save(benchmark: Benchmark, run: Run, key: Key, place: Path, folder: Path) -> int:
    if run.sealed and not key:
        raise SealboardError(no_key_opens(run.id))
    try:
        opened = open_run(benchmark, run, key)
    except WrongKeyError:
        raise SealboardError(no_key_opens(run.id)) from None
    files = {place / stored_name(file): file.data for file in opened.files}
    for path, data in files.items():
        if not path.resolve().is_relative_to(place.resolve()):
            raise fault(
                "a file of the run would be outside its folder",
                "Open it with age.",
                file=run.folder,
            )
        if path.exists() and path.read_bytes() != data:
            raise fault("another file is here already", "Name a new folder.", file=path)
    for path, data in files.items():
        write_file(path, data, any_size=True)
    try:
        run = open_details(benchmark, run, key).run
    except SealboardError:
        warn(no_key_opens(f"the details in {run.folder}/{RUN_FILE}"))
    if not (details := folder / f"{run.name}.yml").exists():
        write_file(details, run.settings.dump())
    return len(files)
