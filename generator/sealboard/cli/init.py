"""`sealboard init`."""

from importlib.util import find_spec
from pathlib import Path

import click

from sealboard.board.settings import make_settings
from sealboard.board.site import BoardSettings
from sealboard.cli.common import PATH, note, say, warn
from sealboard.github.account import repository_name
from sealboard.github.workflows.generate import WORKFLOWS, github_files
from sealboard.github.workflows.pin import named_pin, own_pin
from sealboard.maintenance.scaffold import DEMO_KEY_FILE, create_board, default_key_file


@click.command("init")
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--example", is_flag=True, help="Fill the board with example benchmarks and runs.")
@click.option(
    "--key-file",
    type=PATH,
    metavar="FILE",
    help="Where to write the new key, outside the board. By default, among your own settings.",
)
@click.option(
    "--demo-key", is_flag=True, help="With --example: put a marked key in the board itself."
)
@click.option("--title", help="The board's name. By default, the folder's.")
@click.option("--repo", metavar="OWNER/NAME", help="The board's repository on GitHub.")
@click.option("--holder", default="Maintainers", help="Who holds the key, as the site will say.")
@click.option(
    "--install",
    metavar="REQUIREMENT",
    help="What the workflows install: a requirement for pip, a wheel, or . if DIR holds "
    "sealboard's source. By default, the sealboard that you are running.",
)
def command(
    folder: Path,
    example: bool,
    key_file: Path | None,
    demo_key: bool,
    title: str | None,
    repo: str | None,
    holder: str,
    install: str | None,
) -> None:
    """Make a board in DIR, with its workflows and a new key. Files that exist in DIR are kept."""
    if demo_key and (key_file or not example):
        raise click.UsageError("--demo-key goes with --example, and without --key-file.")
    key_file = None if demo_key else key_file or default_key_file(folder)
    about: dict[str, object] = {"title": folder.resolve().name}
    populate = None
    if example:
        from sealboard.example import ABOUT, fill_board

        about, populate = dict(ABOUT), fill_board
    about |= {"title": title} if title else {}
    pin = named_pin(install, folder) if install else own_pin()
    repository = repository_name(repo) if repo else None
    settings = make_settings(BoardSettings, repository=repository, install=pin.install, **about)
    files = github_files(pin, demo=demo_key)
    kept = [path for path in WORKFLOWS.values() if (folder / path).exists()]
    create_board(
        folder,
        settings,
        holder="Everybody (demo key)" if demo_key else holder,
        key_file=key_file,
        extra=files,
        populate=populate,
    )
    say(f"Made a board in {folder.resolve()}.")
    if key_file:
        say(f"Its key is in {key_file}. Back it up now: without it, nothing sealed can be opened.")
    else:
        say(f"Its key is in {folder / DEMO_KEY_FILE}, so nothing on this board is secret.")
    say(f"Its workflows install {pin.told}.")
    for path in kept:
        warn(f"{path} was there already, and is kept. `sealboard upgrade` would replace it.")
    key = key_file.resolve() if key_file else DEMO_KEY_FILE
    if example and not find_spec("sacrebleu"):
        note("The example's translation benchmark is left out, as it needs sealboard[text].")
    if example:
        note(f"Next, in that folder: sealboard score --key-file {key} && sealboard serve")
    else:
        note("Next, in that folder: sealboard benchmark add SLUG --task TASK --ref reference=FILE")
    with_key = f" --key-file {key}" if key_file else ""
    note(f"To go live, push it to GitHub and run: sealboard doctor --fix{with_key}")
