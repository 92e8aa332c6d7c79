"""Sending or withdrawing a run. It reads the board from GitHub, and needs no clone."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sealboard.board.contacts import contact_change
from sealboard.board.names import check_name, check_same_title
from sealboard.board.repository import Board
from sealboard.board.run import RUN_FILE, Run, run_folder
from sealboard.board.settings import make_settings, parse_settings
from sealboard.board.suite import Suite
from sealboard.board.suite_submission import keep_other_parts
from sealboard.board.team import Member, Team, TeamSettings, team_file
from sealboard.errors import Problem, Report, fault, suggestion
from sealboard.github.commit_files import CommitFiles
from sealboard.github.pulls import People, User
from sealboard.github.remote import Remote
from sealboard.github.rules.eligibility import (
    check_contact,
    check_entry,
    check_not_official,
    closes,
    too_late,
)
from sealboard.github.rules.file_names import check_paths
from sealboard.github.rules.membership import not_a_member
from sealboard.github.rules.privacy import check_privacy, check_private_score
from sealboard.github.submit.member_key import with_own_key
from sealboard.github.submit.sending import Sent, find_pull, send_files
from sealboard.words import when


@dataclass
class Plan:
    """A pull request that is ready to send. None deletes a file."""

    title: str
    files: dict[str, bytes | None]
    warnings: list[Problem] = field(default_factory=list)
    details_only: bool = False


class Submitter:
    """An account, acting for a team on one run of a benchmark, or of a suite's parts."""

    def __init__(
        self, main: Remote, board: Board, slug: str, team: str, name: str, team_title: str = ""
    ) -> None:
        self._board, self._team_title = board, team_title
        self._main, self._benchmark = main, board.benchmark_or_suite(slug)
        self._parts = {part.slug: part for part in board.parts(slug)}
        self._team, self._name = check_name(team, "team"), check_name(name, "run")
        self._folder = run_folder(slug, team, name)
        self._branch = f"submit/{team}/{slug}/{name}"
        self._what = f"{team}/{name}"
        self._with_key: Team | None = None

    def readers(self, report: Report, *, dry_run: bool) -> list[str]:
        """Return the team's keys. If this member has none, the pull request will add one."""
        team = self._changed(self._own_team() or self._registering(), (), accept=False)
        if self._user:
            team = self._with_key = with_own_key(team, self._user, report, dry_run=dry_run)
        return team.keys

    def plan_run(
        self,
        runs: Sequence[Run],
        *,
        members: Sequence[str] = (),
        accept: bool = False,
        email: str | None = None,
    ) -> Plan:
        """Return the pull request for a run or its parts, which registers the team if it is new."""
        benchmark, now, report = self._benchmark, self._main.github.now(), Report()
        if benchmark.takes_late_runs:
            what = f"the official ranking of {benchmark.slug} is final, so this run is late"
            report.warn(what, "It is scored and listed, but gets no rank.")
        elif (end := closes(benchmark)) and now > end:
            if not (self._user and find_pull(self._main, self._user.login, self._branch)):
                raise too_late(benchmark, end)
            report.warn(
                f"{benchmark.slug} closed at {when(end)}",
                "Your pull request keeps its time only if the board's key has been rotated since, "
                "and this is the same run. Otherwise the bot refuses it.",
            )
        if (opens := benchmark.settings.rules.opens) and now < opens:
            report.warn(f"{benchmark.slug} opens at {when(opens)}", "The run will be scored then.")
        self._check_not_official(run.benchmark for run in runs)
        before = self._own_team()
        self._check_title(runs[0].settings.title)
        pending = None if before else self._registering()
        team = self._changed(self._with_key or before or pending, members, accept)
        files = {f"{run.folder}/{name}": data for run in runs for name, data in run.files().items()}
        kept = []
        if isinstance(benchmark, Suite):
            kept = keep_other_parts(benchmark, runs, self.on_main(), report)
        files |= {f"{run.folder}/{RUN_FILE}": run.settings.dump() for run in kept}
        check_paths(files, report)
        contact = contact_change(self._board, team.name, email, self._files) if email else {}
        check_contact(benchmark, team, [*self._files, *contact], report)
        self._check_privacy(team, runs, report)
        for run in [*runs, *kept]:
            others = self._runs(
                run.benchmark, set(self._files.run_names(run.benchmark, self._team)) - {self._name}
            )
            check_entry(self._parts[run.benchmark], team, [run], others, report)
        report.check()
        old = self._run_files(run.benchmark for run in runs)
        title = f"{'Replace' if old else 'Submit'} {self._what} on {benchmark.slug}"
        if team != before:
            files[team_file(team.name)] = team.settings.dump()
        if before is None:
            report.warn(
                f"the team '{team.name}' is new, and this registers it",
                "It gets its first secret score once a maintainer has let it in.",
            )
        if pending and len(pending.ids) > 1:
            report.warn(
                "the team keeps the members that your open pull request gives it",
                "To start afresh, close that first.",
                examples=[member.login for member in pending.settings.members],
            )
        return Plan(title, {**old, **files, **contact}, report.warnings)

    def on_main(self) -> list[Run]:
        """Return the run as main has it, or each of its parts."""
        return [run for slug in self._parts for run in self._runs(slug, {self._name})]

    def plan_edit(self, runs: Sequence[Run]) -> Plan:
        """Return the pull request that gives a run, or its parts, these details."""
        files: dict[str, bytes | None] = {
            f"{run.folder}/{RUN_FILE}": run.settings.dump() for run in runs
        }
        if self._with_key and self._with_key != self._own_team():
            files[team_file(self._team)] = self._with_key.settings.dump()
        title = f"Edit the details of {self._what} on {self._benchmark.slug}"
        return Plan(title, files, details_only=True)

    def plan_withdrawal(self, title: str = "") -> Plan | None:
        """Return the pull request that withdraws the run, or None if it is not on main."""
        self._own_team()
        self._check_title(title)
        self._check_not_official(self._parts)
        files = self._run_files(self._parts)
        return Plan(f"Withdraw {self._what} from {self._benchmark.slug}", files) if files else None

    def send(self, plan: Plan) -> Sent | None:
        """Open or update the run's pull request. Return None if main is like that already."""
        body = "Sent with `sealboard submit`. The bot answers in a comment below."
        # An edit must not take the place of new files that are still waiting.
        branch = self._branch + ("+details" if plan.details_only else "")
        return send_files(self._main, plan.files, branch=branch, title=plan.title, body=body)

    def pending(self) -> Sent:
        """Return the open pull request of a run that is not on main."""
        if self._user and (found := find_pull(self._main, self._user.login, self._branch)):
            return found
        remedy = suggestion(
            self._name,
            sorted({n for s in self._parts for n in self._files.run_names(s, self._team)}),
        )
        raise fault("the team has no such run", remedy, file=self._folder)

    def close(self, pull: Sent) -> None:
        """Close a pull request."""
        self._main.github.call("pulls.update", pull_number=pull.number, state="closed")

    def _check_privacy(self, team: Team, runs: Sequence[Run], report: Report) -> None:
        benchmark, run = self._parts[runs[0].benchmark], runs[0]
        check_privacy(benchmark, run, report)
        if self._user:
            check_private_score(benchmark, team, run, report)
        if run.settings.private and any(not known.settings.private for known in self.on_main()):
            report.error(
                "the run of this name is public, and a private one would take it off the board",
                "Give the private run another --name.",
                file=self._folder,
            )

    @cached_property
    def _user(self) -> User | None:
        """Return whose token it is. A dry run may have none."""
        github = self._main.github
        if not github.account.token:
            return None
        found = github.call("users.get_authenticated")
        return User(found["id"], found["login"])

    @cached_property
    def _files(self) -> CommitFiles:
        return self._main.files(f"submissions/{self._team}")

    def _check_not_official(self, slugs: Iterable[str]) -> None:
        for slug in slugs:
            check_not_official(self._parts[slug], self._team, [self._name])

    def _own_team(self) -> Team | None:
        """Return the team as main has it, or None if it is new. Refuse somebody else's."""
        team, user = _read_team(self._files, self._team), self._user
        if user and team and user.id not in team.ids:
            raise not_a_member(team, user)
        if user and not team:  # The bot looks through all teams. This catches a misspelt name.
            for name in difflib.get_close_matches(self._team, self._main.listing("submissions")):
                other = _read_team(self._main.files(f"submissions/{name}"), name)
                if other and user.id in other.ids:
                    what = f"you are in the team '{name}', and an account can be in one only"
                    raise fault(what, f"Did you mean --team {name}?")
        return team

    def _registering(self) -> Team | None:
        """Return the team as the account's own open pull request would register it.

        Starting from that keeps its members and its approval, and keeps two from conflicting.
        """
        for pull in self._main.github.pages("pulls.list", state="open") if self._user else ():
            own = User.author_of(pull) == self._user
            if own and pull["head"]["ref"].startswith(f"submit/{self._team}/"):
                files = self._main.at(pull["head"]["sha"]).files(f"submissions/{self._team}")
                with Report().collecting():
                    team = _read_team(files, self._team)
                    if team and self._user and self._user.id in team.ids:
                        return team
        return None

    def _changed(self, team: Team | None, logins: Sequence[str], accept: bool) -> Team:
        """Return the team with any new members and terms. A new one starts with its founder."""
        settings = team.settings if team else make_settings(TeamSettings, title=self._team_title)
        members, people = list(settings.members), People(self._main.github)
        if self._user and not team:
            members.append(Member(login=self._user.login, id=self._user.id))
        for login in logins:
            member = make_settings(Member, login=login.removeprefix("@"))
            if (id := people.id_of(member.login)) is None:
                raise fault(f"GitHub has no account '{member.login}'", "Check its spelling.")
            if all(known.id != id for known in members):
                members.append(Member(login=member.login, id=id))
        accepts = dict.fromkeys([*settings.accepts, *(self._parts if accept else [])])
        return Team(
            self._team, settings.model_copy(update={"members": members, "accepts": [*accepts]})
        )

    def _check_title(self, title: str) -> None:
        for run in (run for slug in self._parts for run in self._runs(slug, {self._name})):
            check_same_title(title, run.name, run.title, "run")

    def _run_files(self, slugs: Iterable[str]) -> dict[str, bytes | None]:
        """Return the deletion of each file that the run has on main, in these benchmarks."""
        folders = (run_folder(slug, self._team, self._name) for slug in slugs)
        return {
            f"{folder}/{name}": None for folder in folders for name in self._files.under(folder)
        }

    def _runs(self, slug: str, names: Iterable[str]) -> list[Run]:
        """Return those of the team's runs on main that exist and can be read."""
        runs = []
        for name in sorted(names):
            with Report().collecting():
                runs.append(self._files.run(slug, self._team, name))
        return runs


def _read_team(files: CommitFiles, name: str) -> Team | None:
    file = team_file(name)
    return Team(name, parse_settings(TeamSettings, file, files[file])) if file in files else None
