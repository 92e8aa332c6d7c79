"""Answering the open pull requests, oldest first. One that fails holds up no other."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from sealboard._version import __version__
from sealboard.board.storage import sha256
from sealboard.errors import Problem, Report
from sealboard.git import GitError
from sealboard.github.bot.context import BotContext, PullReview, Recorder
from sealboard.github.bot.conversation import Conversation
from sealboard.github.bot.forms import unpack_all
from sealboard.github.bot.markdown import plain
from sealboard.github.bot.review import decide
from sealboard.github.bot.state import PullNotes
from sealboard.github.bot.verdict import Verdict, publishable
from sealboard.github.client import GitHubError, Unavailable
from sealboard.github.pulls import Pull, merge, open_pulls, read_pull
from sealboard.github.results_branch import Overtaken, PushError
from sealboard.scoring.pending import CHARGED

_RETRY = timedelta(minutes=30)
_MOST_REVIEWS = 3
MOST_CRASHES = 2


class PullQueue:
    """Answers each pull request whose answer may have changed.

    `merged` gathers the commits that it makes on main, and `problems` its own failures.
    """

    def __init__(self, context: BotContext, tell: Callable[[str], None]) -> None:
        self._context, self._tell = context, tell
        self._state = context.recorder.state
        self._watchdog = Watchdog(context.recorder)
        self._finished: set[int] = set()
        self.merged: list[str] = []
        self.problems: list[Problem] = []

    def work(self) -> None:
        """Answer what is outstanding."""
        pulls = open_pulls(self._context.github)
        for pull in pulls:
            self._note_head(pull)
        conversation = Conversation(self._context.github, self._state, self._context.people, pulls)
        conversation.read_comments()
        if any(map(self._is_due, pulls)):
            with self._watchdog:
                self._answer_all(pulls, conversation)
        if conversation.commented:
            conversation.read_comments()  # So that the next Sync does not read ours as new.
        self.problems += conversation.problems

    def _answer_all(self, pulls: list[Pull], conversation: Conversation) -> None:
        pulls = sorted(pulls, key=lambda pull: self._state.pull(pull.number).crashes)
        merges = -1
        while len(self.merged) > merges:  # A merge can change the answer to an older one.
            merges = len(self.merged)
            for pull in filter(self._is_due, pulls):
                self._watchdog.begin(pull.number)
                try:
                    self._handle(pull, conversation)
                except Unavailable:
                    raise
                except (GitHubError, GitError) as error:
                    self._finished.add(pull.number)
                    self._failed(pull, error)

    def _note_head(self, pull: Pull) -> PullNotes:
        """Note a new head's time at once: any comment, the bot's too, moves `updated` on."""
        notes = self._state.pull(pull.number)
        if notes.head != pull.head:
            notes.head, notes.arrived, notes.merge_refusal = pull.head, pull.updated, ""
            notes.crashes = min(notes.crashes, 1)
        return notes

    def _inputs_digest(self, pull: Pull, notes: PullNotes) -> str:
        return sha256(
            __version__, repr(pull.reviewed_fields), *self._context.main.ids(notes.watched)
        )

    def _is_due(self, pull: Pull) -> bool:
        notes = self._state.pull(pull.number)
        woken = notes.wake is not None and notes.wake <= self._context.github.now()
        due = woken or notes.inputs_digest != self._inputs_digest(pull, notes)
        return due and pull.number not in self._finished

    def _handle(self, listed: Pull, conversation: Conversation) -> None:
        if not (pull := self._fetch(listed)):
            return
        notes = self._note_head(pull)
        for _ in range(_MOST_REVIEWS):
            notes.inputs_digest = ""
            verdict = self._review(pull, notes)
            conversation.answer(pull, _with_refusal(verdict, notes))
            inputs_digest, notes.wake = self._inputs_digest(pull, notes), verdict.wake
            # What was checked is the merge with this main, so another main needs another look.
            if verdict.merge and self._context.main.refresh():
                continue
            if verdict.merge and not self._merge(pull, notes):
                continue
            if verdict.merge:
                conversation.answer(pull, _with_refusal(verdict, notes))
            notes.inputs_digest = inputs_digest
            merged = ", and merged" if pull.number in self._finished else ""
            self._tell(f"#{pull.number}: {verdict.headline}{merged}.")
            return

    def _fetch(self, pull: Pull) -> Pull | None:
        """Get the head's objects. If the list was stale, return the pull request as it is now."""
        git, fetched = self._context.main.git, None
        with suppress(GitError):
            git.fetch(f"refs/pull/{pull.number}/head")
            fetched = git.resolve("FETCH_HEAD")
        if fetched != pull.head:
            pull = read_pull(self._context.github, pull.number)
        return pull if pull.open else None

    def _review(self, pull: Pull, notes: PullNotes) -> Verdict:
        if notes.crashes >= MOST_CRASHES:
            note = (
                "The bot was cut off each time that it checked this commit. The run may take "
                "too much memory or time. Send a smaller one, or comment `/score` to retry."
            )
            return Verdict("error", "The board could not finish checking this", notes=[note])
        try:
            self._context.main.need(pull.head)
            return decide(PullReview(self._context, pull, notes))
        except (Overtaken, PushError, Unavailable):
            raise
        except Exception as error:
            problems = self._failed(pull, error)
            note = "The bot tries again by itself, and the maintainers see this in its log."
            if all(problem.code != CHARGED for problem in problems):
                note = f"This is not your fault, and the failure costs no attempt. {note}"
            headline, later = "The board failed to check this", self._context.github.now() + _RETRY
            return Verdict("error", headline, problems, notes=[note], wake=later)

    def _merge(self, pull: Pull, notes: PullNotes) -> bool:
        """Merge the commit that was checked. Return False if it needs another look first."""
        github, main = self._context.github, self._context.main

        def is_unchanged() -> bool:
            # A merge can be tied to its head, but not to its base, which the author can edit.
            return read_pull(github, pull.number).reviewed_fields == pull.reviewed_fields

        def still_valid() -> bool:
            return is_unchanged() and not main.refresh()

        if not is_unchanged():
            notes.wake = github.now()
            return True
        try:
            commit = merge(github, pull, "Take a submission", still_valid=still_valid)
        except GitHubError as error:
            if error.status not in (403, 404, 405, 409, 422):
                raise
            notes.merge_refusal = error.message or "no reason given"
            notes.wake = github.now() + _merge_delay(notes, github.now())
            return True
        if commit is None:
            return False
        notes.merge_refusal, notes.merge_commit = "", commit
        self.merged.append(commit)
        self._finished.add(pull.number)
        self._context.main.refresh()
        # At once, as the next pull request must be checked against what a form stands for.
        unpack_all(self._context, Report(), just_merged={commit: pull})
        return True

    def _failed(self, pull: Pull, error: Exception) -> list[Problem]:
        """Record one of the bot's own failures, and return its redacted problems."""
        known = publishable(error)
        self.problems += [replace(p, what=f"#{pull.number}: {p.what}") for p in known]
        return known


def _merge_delay(notes: PullNotes, now: datetime) -> timedelta:
    """Return how long to leave a refused merge. A check that still runs wakes Sync as it ends."""
    waited = now - (notes.arrived or now)
    if waited < _RETRY and "status check" in notes.merge_refusal:
        return timedelta(0)
    return min(max(waited, _RETRY), timedelta(days=1))


def _with_refusal(verdict: Verdict, notes: PullNotes) -> Verdict:
    if not verdict.merge:
        return verdict
    note = "The bot merges this, and the site shows it a few minutes later."
    if verdict.runs and all(feedback.run.settings.private for feedback in verdict.runs):
        note = "The bot merges this, so that your team can get the run back."
    if notes.merge_refusal:
        note = (
            f"GitHub would not let the bot merge this: {plain(notes.merge_refusal.rstrip('.'))}. "
            "The bot tries again later, and a maintainer can merge it."
        )
    return replace(verdict, notes=[*verdict.notes, note])


class Watchdog:
    """Finds the pull request that crashes Sync by exhausting its memory or its time.

    Otherwise every Sync would crash at the same one, and all later ones would wait for ever. It
    pushes a note when work begins. A Sync that finds that note pushes one for each pull request.
    """

    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._notes = recorder, recorder.state.sync
        self._after_crash = self._notes.working
        if self._notes.checking:
            recorder.state.pull(self._notes.checking).crashes += 1
        self._notes.working, self._notes.checking = False, None

    def __enter__(self) -> None:
        self._notes.working = True
        if not self._after_crash:
            self._recorder.push("Begin to answer pull requests")

    def begin(self, number: int) -> None:
        """Note which pull request is about to be checked."""
        if self._after_crash or self._recorder.state.pull(number).crashes:
            self._notes.checking = number
            self._recorder.push(f"Begin to check #{number}")
        else:
            self._notes.checking = None

    def __exit__(self, *_: object) -> None:
        self._notes.working, self._notes.checking = False, None
