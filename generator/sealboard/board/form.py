"""The one file that the Submit page's form makes, and the ordinary files that it stands for.

It is a sealed file of the kind `form`, at the top of the repository. It holds `form.json`, and the
files to store for each benchmark under `runs/<slug>/`. The browser has sealed a run once more in
there, so unpacking a form twice gives the same run, digest and all.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from pydantic import Field

from sealboard.board.anonymous import hide_details
from sealboard.board.contacts import contact_change
from sealboard.board.keys import Key
from sealboard.board.names import check_same_title, name_and_title
from sealboard.board.repository import Board
from sealboard.board.run import RUN_FILE, Run, RunSettings, run_folder
from sealboard.board.sealing import Label, unseal
from sealboard.board.settings import Line, Link, Name, SettingsFile, make_settings
from sealboard.board.suite_submission import keep_other_parts
from sealboard.board.team import Login, Member, Team, TeamSettings, contact_files, team_file
from sealboard.errors import Report, SealboardError, fault

_NAME = re.compile(r"submission-[\w ()-]+\.age(\.txt)?", re.ASCII)  # As a browser may save it.
_AGAIN = "Make it again on the Submit page, and add all of it to this branch as a new file."


class FormAnswers(SettingsFile):
    """`form.json`: what was typed. The names are as people write them."""

    team: Line
    affiliation: Line = ""
    url: Link | None = None
    members: list[Login] = Field(default=[], max_length=20)
    accepts: list[Name] = Field(default=[], max_length=100)
    email: str = Field(default="", repr=False)
    run: Line = ""
    details: RunSettings = RunSettings()
    suite: Name | None = None
    """The suite on whose page it was filled in."""
    anonymous: bool = False
    """Whether that page promised to seal the authors, the affiliation and the links."""


@dataclass(frozen=True)
class Form:
    """An opened form. `runs` has the files to store, by benchmark and name."""

    answers: FormAnswers
    runs: Mapping[str, Mapping[str, bytes]] = field(repr=False)

    @property
    def team(self) -> str:
        """Return the team's folder."""
        return name_and_title(self.answers.team, "team")[0]

    def files(
        self,
        board: Board,
        before: Team | None,
        author: Member,
        id_of: Callable[[str], int | None],
    ) -> dict[str, bytes | None]:
        """Return what `submit` would have sent, where None deletes a file or a folder.

        Args:
            board: The board as main has it.
            before: The team on main, of which `author` must be a member, or None for a new one.
            author: Who opened the pull request.
            id_of: Gives the id of the account that has a login.
        """
        team, files = (
            self._team(before, author, id_of, named=not self._is_anonymous(board)),
            dict[str, bytes | None](),
        )
        if team != before:
            files[team_file(team.name)] = team.settings.dump()
        if address := self.answers.email:
            files |= contact_change(board, team.name, address, contact_files(board.root, team.name))
        runs = [self._run(board, board.benchmark(s).slug, self.runs[s]) for s in self.runs]
        if self._is_anonymous(board):
            runs = [self._hidden(board, run, team) for run in runs]
        if runs and self.answers.suite:
            suite = board.suite(self.answers.suite)
            own = (
                run for part in suite.parts for run in board.runs(part, Report(), team=team.name)
            )
            earlier = [run for run in own if run.name == runs[0].name]
            for run in keep_other_parts(suite, runs, earlier, Report()):
                files[f"{run.folder}/{RUN_FILE}"] = run.settings.dump()
        for run in runs:
            files[run.folder] = None
            files |= {f"{run.folder}/{name}": data for name, data in run.files().items()}
        return files

    def _is_anonymous(self, board: Board) -> bool:
        demanded = any(board.benchmark(slug).demands_anonymity for slug in self.runs)
        return demanded or self.answers.anonymous

    def _hidden(self, board: Board, run: Run, team: Team) -> Run:
        """Return a run with its details sealed, and the affiliation among them."""
        details = run.settings.model_copy(update={"affiliation": self.answers.affiliation})
        benchmark, holders = board.benchmark(run.benchmark), board.keyring.recipients
        return hide_details(benchmark, replace(run, settings=details), holders, team.keys)

    def _team(
        self,
        before: Team | None,
        author: Member,
        id_of: Callable[[str], int | None],
        *,
        named: bool,
    ) -> Team:
        name, title = name_and_title(self.answers.team, "team")
        settings = before.settings if before else TeamSettings(title=title, members=[author])
        members = list(settings.members)
        for login in self.answers.members:
            if (id := id_of(login)) is None:
                raise fault(f"GitHub has no account '{login}'", "Check its spelling.")
            if all(member.id != id for member in members):
                members.append(Member(login=login, id=id))
        changes = {
            "affiliation": (named and self.answers.affiliation) or settings.affiliation,
            "url": self.answers.url or settings.url,
            "members": members,
            "accepts": list(dict.fromkeys([*settings.accepts, *self.answers.accepts])),
        }
        return Team(name, settings.model_copy(update=changes))

    def _run(self, board: Board, slug: str, stored: Mapping[str, bytes]) -> Run:
        name, title = name_and_title(self.answers.run, "run")
        for run in board.runs(slug, Report(), team=self.team, private=True):
            if run.name == name:
                check_same_title(title, name, run.title, "run")
        if RUN_FILE in stored:
            what = f"a file of the run is named {RUN_FILE}"
            raise fault(what, "Rename it.", file=run_folder(slug, self.team, name))
        settings = self.answers.details.model_copy(update={"title": title})
        return Run(slug, self.team, name, settings, stored)


def is_form(path: str) -> bool:
    """Return whether a path in the repository is that of a form. Later ones sort later."""
    return bool(_NAME.fullmatch(path))


def open_form(path: str, data: bytes, key: Key) -> Form:
    """Return what a form holds. No error quotes a run or a contact address."""
    pasted = data.strip() + b"\n" if b"-----BEGIN" in data[:200] else data
    try:
        content = unseal(pasted, Label("form", ""), key, file=path)
    except SealboardError as error:
        raise fault(error.problems[0].what, _AGAIN, file=path) from None
    try:
        typed = {**json.loads(content.files.get("form.json", b""))}
    except (ValueError, TypeError, RecursionError):
        raise fault("this file has no answers to the form", _AGAIN, file=path) from None
    runs: dict[str, dict[str, bytes]] = {}
    for name, stored in content.files.items():
        if found := re.fullmatch("runs/([^/]+)/(.+)", name):
            runs.setdefault(found[1], {})[found[2]] = stored
    return Form(make_settings(FormAnswers, **typed), runs)
