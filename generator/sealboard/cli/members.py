"""What the commands for a team's members share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sealboard.board.keys import Key, load_key, member_key_file, personal_key
from sealboard.cli.common import PATH, say, table, warn
from sealboard.errors import Problem, SealboardError, fault, printable
from sealboard.results.private import PrivateScore
from sealboard.words import plural, when

if TYPE_CHECKING:
    from sealboard.board.team import Team
    from sealboard.github.pulls import User
    from sealboard.github.remote import Remote
    from sealboard.github.submit.sending import Sent

repo_option = click.option(
    "--repo", metavar="OWNER/NAME", help="The board's repository, if you have no clone."
)
team_option = click.option("--team", help="By default, the team that your account is in.")
own_key_option = click.option(
    "--key-file",
    type=PATH,
    metavar="FILE",
    help="Your own private key. By default, the one that `submit` made, or your usual SSH key.",
)


def own_key(file: Path | None) -> Key:
    """Return the key that a member names, or else those that they have. It may be empty."""
    return load_key(file) if file else personal_key()


def own_team(main: "Remote", user: "User", name: str | None) -> "Team":
    """Return the team that is named, or else the account's."""
    from sealboard.github.team_records import find_team

    if team := find_team(main, user, name):
        return team
    raise fault(
        f"{user.login} is in no team of {main.github.repository}",
        "`sealboard submit` registers one, which exists once a maintainer has let it in.",
    )


def no_key_opens(what: str) -> Problem:
    """Return the problem that a member has no key for something of their team's."""
    return Problem(
        f"none of your keys opens {what}",
        "Only the keys that the team had at the time do. Give one as --key-file, or copy it to "
        f"{member_key_file()}. Or submit the same run again, which costs no attempt.",
    )


def show_private(found: Sequence[PrivateScore | SealboardError]) -> None:
    """Print private scores, oldest first, and warn of those that do not open."""
    scores = sorted((one for one in found if isinstance(one, PrivateScore)), key=lambda s: s.time)
    rows = []
    for score in scores:
        about = [score.run, str(score.attempt or ""), when(score.time)]
        for split in score.splits:
            place = f"{split.rank} of {split.ranked}" if split.rank else ""
            if not split.scores:
                rows.append([*about, split.name, "no step on the Ladder", "", "", ""])
            for name, figure in split.scores.items():
                rows.append([*about, split.name, name, figure.score, figure.interval, place])
                about, place = [""] * len(about), ""
            about = [""] * len(about)
    if rows:
        say("")
        header = [
            "private score of",
            "attempt",
            "time",
            "split",
            "metric",
            "score",
            "95 % interval",
        ]
        table([*header, "would place"], rows, left=5)
    if closed := len(found) - len(scores):
        warn(no_key_opens(plural(closed, "private score")))


def wait_and_show(main: "Remote", sent: "Sent", team: str, slug: str, run: str) -> None:
    """Print the bot's answer when it comes, with any private score. Exit with 1 on a refusal."""
    import re
    import tempfile

    from rich.console import Console
    from rich.markdown import Markdown

    from sealboard.github.submit.answers import wait_for_answer
    from sealboard.github.team_records import TeamRecords

    answer, comment = wait_for_answer(main.github, sent)
    text = re.sub(r"\n<sub>.*</sub>\s*\Z", "", comment)
    console = Console()
    with console.capture() as rendered:
        console.print(Markdown("\n".join(map(printable, text.splitlines())), hyperlinks=False))
    click.echo(re.sub(r"(?m) +$", "", rendered.get()).strip("\n"))
    with tempfile.TemporaryDirectory() as folder:
        records = TeamRecords(main, team, Path(folder))
        for part in records.board.parts(slug) if "sealed to your team" in text else ():
            found = list(records.private_scores(part, personal_key(), run))
            new = [s for s in found if isinstance(s, PrivateScore) and s.commit == sent.commit]
            if part.slug != slug:
                say("")
                say(part.title)
            show_private(new or [one for one in found if isinstance(one, SealboardError)])
    if answer.failed:
        raise click.exceptions.Exit(1)
