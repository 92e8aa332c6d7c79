"""Reading people's commands, and writing the bot's comment and status."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property

from sealboard.board.storage import sha256
from sealboard.errors import Problem
from sealboard.github.bot.comment import MARKER, write_comment
from sealboard.github.bot.state import BotState, PullNotes
from sealboard.github.bot.verdict import State, Verdict
from sealboard.github.client import GitHub, GitHubError, Json
from sealboard.github.pulls import CONTEXT, People, Pull, User
from sealboard.words import stamp

_OVERLAP = timedelta(seconds=30)  # A comment can be listed a little after its time.


class Conversation:
    """Reads all new comments with one listing, and writes only what would differ."""

    def __init__(self, github: GitHub, state: BotState, people: People, pulls: list[Pull]) -> None:
        self._github, self._state, self._people = github, state, people
        self._pulls = {pull.number: pull for pull in pulls}
        self.commented = False
        self.problems: list[Problem] = []

    def read_comments(self) -> None:
        """Note new commands, and any comment of the bot's that an interruption left unnoted."""
        if not self._pulls:
            return
        notes = self._state.sync
        oldest = min(pull.created for pull in self._pulls.values())
        since = max(oldest, notes.comments_read - _OVERLAP if notes.comments_read else oldest)
        comments = self._comments_since(since)
        for number, comment in sorted(comments, key=lambda found: found[1]["id"]):
            self._note_if_own(number, comment)
            self._apply_command(number, comment)
        times = [datetime.fromisoformat(comment["updated_at"]) for _, comment in comments]
        notes.comments_read = max(times, default=notes.comments_read)

    def find_own_comment(self, pull: Pull) -> None:
        """Find the bot's comment on a closed pull request, which `read_comments` may not reach."""
        if not self._state.pull(pull.number).comment:
            for comment in self._comments_on(pull.number):
                self._note_if_own(pull.number, comment)

    def answer(self, pull: Pull, verdict: Verdict) -> None:
        """Make the comment and the status say what the verdict does."""
        notes = self._state.pull(pull.number)
        if notes.comment or not verdict.quiet:
            self._comment(pull, notes, write_comment(verdict, pull.head))
        self._status(pull, notes, verdict.state, verdict.headline)

    def _comments_since(self, since: datetime) -> list[tuple[int, Json]]:
        """Return comments with their pull requests' numbers: by one listing, if that is served."""
        order = {"since": stamp(since), "sort": "updated", "direction": "asc"}
        try:
            listed = self._github.pages("issues.list_comments_for_repo", **order)
            return [(int(comment["issue_url"].rpartition("/")[2]), comment) for comment in listed]
        except GitHubError as error:
            if error.status not in (404, 410):
                raise
        return [(number, found) for number in self._pulls for found in self._comments_on(number)]

    def _comments_on(self, number: int) -> Iterator[Json]:
        return self._github.pages("issues.list_comments", issue_number=number)

    def _note_if_own(self, number: int, comment: Json) -> None:
        text = comment.get("body") or ""
        if text.startswith(MARKER) and self._is_own(comment["user"]):
            notes = self._state.pull(number)
            if notes.comment in (None, comment["id"]):
                notes.comment, notes.comment_digest = comment["id"], sha256(text.strip())

    def _apply_command(self, number: int, comment: Json) -> None:
        command = "".join((comment.get("body") or "").lower().split()[:1])
        if command not in ("/score", "/admit") or comment["id"] <= self._state.sync.last_command:
            return
        if command == "/score" and number in self._pulls:
            notes = self._state.pull(number)
            notes.inputs_digest, notes.comment_digest, notes.crashes = "", "", min(notes.crashes, 1)
        elif command == "/admit" and self._may_admit(number, comment):
            notes = self._state.pull(number)
            notes.inputs_digest, notes.admitted = "", datetime.fromisoformat(comment["created_at"])
        self._state.sync.last_command = comment["id"]

    def _may_admit(self, number: int, comment: Json) -> bool:
        """Return whether a maintainer wrote a comment. A refused look-up does not stop Sync."""
        try:
            return self._people.is_maintainer(User.author_of(comment))
        except GitHubError as error:
            if error.status != 403:
                raise
            what = f"#{number}: an `/admit` is ignored, as the token may not ask who maintains"
            self.problems += [Problem(what, "Merge it, or mend that and repeat."), *error.problems]
            return False

    def _is_own(self, author: Json | None) -> bool:
        """Return whether the bot wrote a comment. Anybody can copy its marker."""
        if author is None:
            return False
        if author["id"] in self._state.sync.accounts:
            return True
        if author.get("type") == "Bot":
            return bool(author["login"] == "github-actions[bot]")
        return bool(author["id"] == self._own_id)

    @cached_property
    def _own_id(self) -> int | None:
        try:
            return int(self._github.call("users.get_authenticated")["id"])
        except GitHubError as error:
            if error.status in (403, 404):  # A workflow's token has no user.
                return None
            raise

    def _comment(self, pull: Pull, notes: PullNotes, text: str) -> None:
        if notes.comment and notes.comment_digest == sha256(text.strip()):
            return
        self.commented = True
        github, accounts = self._github, self._state.sync.accounts
        if not (
            notes.comment
            and github.find("issues.update_comment", comment_id=notes.comment, body=text)
        ):
            notes.comment = None
            posted = github.call("issues.create_comment", issue_number=pull.number, body=text)
            notes.comment = posted["id"]
            if posted["user"]["id"] not in accounts:
                accounts.append(posted["user"]["id"])
        notes.comment_digest = sha256(text.strip())

    def _status(self, pull: Pull, notes: PullNotes, state: State, text: str) -> None:
        status = f"{state} {pull.head} {text}"
        if notes.status == status:
            return
        if state != "success" and self._passed_elsewhere(pull):
            notes.status = ""  # Otherwise two that no longer pass would defer to each other.
            return
        link = pull.url + (f"#issuecomment-{notes.comment}" if notes.comment else "")
        self._github.call(
            "repos.create_commit_status",
            sha=pull.head,
            state=state,
            context=CONTEXT,
            description=text[:140],
            target_url=link if pull.url else None,
            repeatable=True,
        )
        notes.status = status

    def _passed_elsewhere(self, pull: Pull) -> bool:
        """Return whether another pull request with the same head has passed.

        A status belongs to a commit, and anybody can open a pull request for somebody's commit.
        """
        return any(
            self._state.pull(other.number).status.startswith(f"success {pull.head}")
            for other in self._pulls.values()
            if other.head == pull.head and other.number != pull.number
        )
