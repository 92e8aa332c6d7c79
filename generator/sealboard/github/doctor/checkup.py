"""Running all of the doctor's checks. One that fails does not stop the others."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.settings import parse_settings
from sealboard.board.site import KEYS_FILE, Keyring
from sealboard.errors import SealboardError, fault
from sealboard.github.client import GitHub, GitHubError, Unavailable
from sealboard.github.doctor import branches, files, secret, settings
from sealboard.github.doctor.exposure import Exposure
from sealboard.github.doctor.findings import Finding, Findings, HostedBoard, warning
from sealboard.github.remote import Remote
from sealboard.github.workflows.generate import WORKFLOWS

_SYNC = WORKFLOWS["Sync"].rpartition("/")[2]

# The environment is restricted before the key goes in, and Sync is switched on last.
_REPOSITORY_CHECKS = (
    settings.check_identity,
    settings.check_pull_requests,
    settings.check_actions,
    settings.check_token,
    settings.check_approvals,
    branches.check_branches,
    branches.check_merging,
    secret.check_environment,
    secret.check_secret,
    secret.check_stray_secrets,
    settings.check_pages,
    settings.check_workflows,
)


class Checkup:
    """Gathers the findings that are `remaining` and, with `fix`, those that were `fixed`."""

    def __init__(self, board: Board, key: Key, *, fix: bool) -> None:
        self._board, self._key, self._fix = board, key, fix
        self.remaining: list[Finding] = []
        self.fixed: list[Finding] = []
        self.started_sync = False

    def examine_board(self) -> None:
        """Check the files on this machine. Nothing here is changed."""
        board, exposure = self._board, Exposure(self._board, self._key)
        own = files.check_contents, files.check_demo_key, files.check_pin, files.check_written_files
        for check in own:
            self._run(partial(check, board))
        for search in (exposure.check_git, exposure.check_keys, exposure.check_answers):
            self._run(search)

    def examine_repository(self, github: GitHub) -> None:
        """Check the repository. With `fix`, start Sync once nothing stands in its way."""
        try:
            hosted = self._open_repository(github)
            for check in _REPOSITORY_CHECKS:
                self._run(partial(check, hosted))
            if self._fix and not any(finding.serious for finding in self.remaining):
                self._start_sync(hosted)
            self._note(*(Finding(problem, serious=False) for problem in github.warnings))
        except SealboardError as error:
            self._note(*map(Finding, error.problems))

    def _start_sync(self, hosted: HostedBoard) -> None:
        """Start Sync by hand, so that it publishes too, if that is needed and it is switched on."""
        github = hosted.github
        if not (workflow := github.find("actions.get_workflow", workflow_id=_SYNC)):
            what = "GitHub has not listed Sync yet, so it cannot be started"
            self._note(warning(what, "Run `sealboard doctor --fix` again in a few minutes."))
        elif workflow["state"] == "active" and (self.fixed or not _was_started(github)):
            github.call("actions.create_workflow_dispatch", workflow_id=_SYNC, ref=hosted.main)
            self.started_sync = True

    def _open_repository(self, github: GitHub) -> HostedBoard:
        """Make sure that the repository holds this board, before anything in it is changed."""
        try:
            main = Remote(github)
        except GitHubError as error:
            if error.status not in (404, 409):
                raise
            remedy = "Check the name, or run `gh repo create --public --source . --push`."
            raise fault(f"{github.repository} is not on GitHub, or is empty", remedy) from None
        if not main.repository.get("permissions", {}).get("admin"):
            what = f"only an admin of {github.repository} can see its settings"
            raise fault(what, "Use an admin's token, or check the board alone with --local.")
        if KEYS_FILE not in (site := main.files("site")):
            what = f"the branch '{main.branch}' of {github.repository} holds no board"
            raise fault(what, "Push this one to it, or check the repository's name.")
        keyring = parse_settings(Keyring, KEYS_FILE, site[KEYS_FILE])
        if set(keyring.recipients) != set(self._board.keyring.recipients):
            what = f"{github.repository} has other key holders, so it may be another board"
            raise fault(what, "Push or pull main, or check the repository's name.", file=KEYS_FILE)
        workflows = set(main.files(".github/workflows"))
        return HostedBoard(self._board, self._key, github, main.repository, workflows)

    def _run(self, check: Callable[[], Findings]) -> None:
        try:
            for finding in check():
                self._repair_or_note(finding)
        except Unavailable:
            raise
        except SealboardError as error:
            self._note(*map(Finding, error.problems))

    def _repair_or_note(self, finding: Finding) -> None:
        if not (self._fix and finding.repair):
            self._note(finding)
            return
        try:
            finding.repair()
        except Unavailable:
            raise
        except SealboardError as error:
            failures = (Finding(problem, finding.serious) for problem in error.problems)
            self._note(replace(finding, repair=None), *failures)
        else:
            self.fixed.append(finding)

    def _note(self, *findings: Finding) -> None:
        self.remaining += [finding for finding in findings if finding not in self.remaining]


def _was_started(github: GitHub) -> bool:
    """Return whether a Sync that was started by hand has passed, or is running."""
    found = github.find("actions.list_workflow_runs", workflow_id=_SYNC, event="workflow_dispatch")
    runs = found["workflow_runs"] if found else []
    return any(run["conclusion"] in (None, "success") for run in runs)
