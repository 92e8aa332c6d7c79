"""`sealboard audit`."""

import json
from pathlib import Path

import click

from sealboard.audit import Findings, audit_board, audit_site
from sealboard.board.keys import board_key
from sealboard.board.site import BUILT_SITE
from sealboard.cli.boards import open_board, trust_option
from sealboard.cli.common import PATH, key_option, note, progress, say
from sealboard.render import form
from sealboard.render.build import Site
from sealboard.words import plural


@click.command("audit")
@click.option(
    "--site",
    type=PATH,
    metavar="DIR",
    help="A built site to compare with a fresh build. By default _site/, if there is one.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@key_option
@trust_option
def command(site: Path | None, as_json: bool, key_file: Path | None, trust_task: bool) -> None:
    """Prove the results, or name each difference and exit with status 1. It changes nothing.

    With the key, every score is recomputed. Without, it checks digests, signatures, limits and
    that attempts were only ever added, and recomputes what is public.
    """
    board = open_board(trust_task)
    key = board_key(board.keyring, key_file, required=False)
    with progress("Auditing") as advance:
        findings = audit_board(board, key, advance)
        if (folder := site or board.root / BUILT_SITE).is_dir() or site:
            with findings.checking("site"):
                # The site's own copy counts if it has the pinned digest, so npm is not needed.
                fresh = Site(board, form.pinned_library(folder / form.FOLDER))
                audit_site(folder, fresh.files(advance), findings)
    if as_json:
        click.echo(json.dumps(findings.as_json(), indent=2))
    else:
        _tell(findings)
    if findings.differences:
        raise click.exceptions.Exit(1)


def _tell(findings: Findings) -> None:
    for problem in findings.notes:
        note(f"note: {problem}")
    for problem, subject in findings.differences.items():
        say(f"[{subject}] {problem}")
    checked, count = findings.checked, len(findings.differences)
    say(
        f"Checked {plural(checked.references, 'reference version')}, "
        f"{plural(checked.scores, 'score')} ({checked.recomputed:,} recomputed), "
        f"{plural(checked.attempts, 'attempt')} and {plural(checked.site_files, 'site file')}: "
        f"{plural(count, 'difference') if count else 'no difference'}."
    )
