"""`sealboard team`."""

from pathlib import Path

import click

from sealboard.board.contacts import check_address, open_contact, write_contact
from sealboard.board.keys import board_key
from sealboard.board.names import name_and_title
from sealboard.board.repository import Board
from sealboard.board.settings import make_settings
from sealboard.board.team import Team, TeamSettings, contact_files, team_file
from sealboard.cli.common import key_option, pairs, say, table, warn
from sealboard.errors import Report
from sealboard.reading.spreadsheet import write_csv


@click.group("team")
def command() -> None:
    """Add or list teams. To change one, edit its team.yml."""


@command.command("add")
@click.argument("name", metavar="TEAM")
@click.option(
    "--member",
    "members",
    multiple=True,
    required=True,
    metavar="LOGIN[:ID]",
    help="A GitHub account. It needs its numeric id to submit by pull request.",
)
@click.option("--title", default="", help="The name to show.")
@click.option("--affiliation", default="", help="The team's institution or company.")
@click.option("--url", help="The team's web page.")
@click.option(
    "--judge",
    "keys",
    multiple=True,
    callback=pairs,
    metavar="LOGIN=KEY",
    help="A member's age or SSH public key, which makes them a judge.",
)
@click.option(
    "--accept", "accepts", multiple=True, metavar="SLUG", help="Accept a benchmark's terms."
)
@click.option("--email", metavar="ADDRESS", help="A contact address, which is sealed.")
def add(
    name: str,
    members: tuple[str, ...],
    keys: dict[str, str],
    accepts: tuple[str, ...],
    email: str | None,
    **about: str,
) -> None:
    """Write submissions/TEAM/team.yml. Works offline."""
    accounts = _accounts(members)
    if strangers := keys.keys() - accounts.keys():
        raise click.UsageError(f"--judge names '{min(strangers)}', who is not a --member.")
    listed = [
        {"login": login, "id": id or None, "key": keys.get(login)} for login, id in accounts.items()
    ]
    name, title = name_and_title(name, "team")
    about["title"] = about["title"] or title
    settings = make_settings(TeamSettings, members=listed, accepts=list(accepts), **about)
    board, address = Board.find(), email and check_address(email)
    board.add_team(Team(name, settings))
    if address:
        write_contact(board, name, address)
    say(f"Added {team_file(name)}.")
    for login in (login for login, id in accounts.items() if not id):
        warn(
            f"{login} cannot submit by pull request until team.yml has their id, "
            f"which `gh api users/{login} --jq .id` prints."
        )


@command.command("list")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@key_option
def list_command(as_csv: bool, key_file: Path | None) -> None:
    """List the teams, with their contact addresses and the terms that they accept.

    The addresses need the board's key. Do not run this where its output is public.
    """
    board, report = Board.find(), Report()
    key, rows = board_key(board.keyring, key_file, required=False), []
    for team in board.teams(report):
        addresses = []
        for path in contact_files(board.root, team.name):
            with report.collecting():
                data = (board.root / path).read_bytes()
                addresses.append(open_contact(board, path, data, key) if key else "(sealed)")
        logins = [member.login for member in team.settings.members]
        lists = logins, dict.fromkeys(addresses), team.settings.accepts
        rows.append([team.name, team.title, team.settings.affiliation, *map(", ".join, lists)])
    header = ["team", "title", "affiliation", "members", "contact", "accepts"]
    if as_csv:
        click.echo(write_csv([header, *rows]).encode(), nl=False)
    else:
        table([name.capitalize() for name in header], rows, left=len(header))
    warn(*report.errors)


def _accounts(members: tuple[str, ...]) -> dict[str, str]:
    """Return each login's id, which may be empty."""
    accounts: dict[str, str] = {}
    for member in members:
        login, _, id = member.strip().lstrip("@").partition(":")
        if login.lower() in map(str.lower, accounts) or (id and id in accounts.values()):
            raise click.UsageError(f"--member gives the login or the id of '{member}' twice.")
        accounts[login] = id
    return accounts
