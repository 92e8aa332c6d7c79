"""Sync: look at main, the open pull requests and the clock, and do whatever is outstanding.

It can be stopped anywhere. All that it knows is on GitHub, and the next Sync goes on from there.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from sealboard.board.keys import board_key
from sealboard.board.storage import sha256
from sealboard.errors import Problem, Report
from sealboard.github.bot.context import BotContext, Recorder
from sealboard.github.bot.forms import unpack_all
from sealboard.github.bot.key_changes import reseal_late_runs
from sealboard.github.bot.merged_by_hand import comment_on_merged, record_merged_runs
from sealboard.github.bot.pools import update_pools
from sealboard.github.bot.queue import PullQueue
from sealboard.github.bot.state import NOTES_FOLDER
from sealboard.github.checkout import Checkout
from sealboard.github.client import GitHub, RateLimited
from sealboard.github.pulls import People
from sealboard.github.results_branch import Overtaken
from sealboard.scoring.update import count_outdated, score_board

_TRIES = 5


@dataclass
class SyncSummary:
    """What a Sync did. All of it can be published."""

    scored: int = 0
    outdated: int = 0
    """Runs on main that were left for `score`."""
    changed: bool = False
    """Whether the site needs building again."""
    limited: bool = False
    """Whether GitHub's rate limit left work for the next Sync."""
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


class Sync:
    """One Sync of the board at `root`. With no `jobs`, main is left unscored."""

    def __init__(
        self,
        root: Path,
        github: GitHub,
        key_file: Path | None,
        *,
        jobs: int | None = 1,
        tell: Callable[[str], None] = lambda line: None,
    ) -> None:
        self._github, self._jobs, self._tell = github, jobs, tell
        self._main = Checkout(root, github)
        self._key = board_key(self._main.board.keyring, key_file)
        self._branch = self._main.results

    def run(self) -> SyncSummary:
        """Do what is outstanding. If somebody else pushes results, read again and decide again."""
        for _ in range(_TRIES - 1):
            try:
                return self._reconcile()
            except Overtaken:
                self._main.refresh()
        return self._reconcile()

    def _reconcile(self) -> SyncSummary:
        recorder = Recorder(self._main, self._key)
        context = BotContext(self._github, self._main, recorder, People(self._github), self._key)
        summary, queue, comments = SyncSummary(), PullQueue(context, self._tell), Report()
        with _until_limited(summary):
            # Main comes first, so that a run's place and its Ladder take in all that is published.
            self._score_main(context, queue, summary)
            scored = self._main.commit
            with _until_limited(summary):
                comment_on_merged(context, comments)
                queue.work()
            if self._main.commit != scored:
                self._score_main(context, queue, summary)
        summary.problems += queue.problems
        summary.warnings += comments.warnings + self._github.warnings
        recorder.push("Bring the results up to date")
        self._announce(recorder, summary)
        return summary

    def _score_main(self, context: BotContext, queue: PullQueue, summary: SyncSummary) -> None:
        report = Report()
        unpack_all(context, report)
        update_pools(context, report)
        record_merged_runs(context, queue.merged)
        reseal_late_runs(context, report)
        if self._jobs is None:
            summary.outdated = count_outdated(self._main.board, self._key)
        else:
            known = context.recorder.results
            tally = score_board(self._main.board, self._key, jobs=self._jobs, known=known)
            summary.scored += tally.scored
            report.errors += tally.problems
        summary.problems, summary.warnings = report.errors, report.warnings

    def _announce(self, recorder: Recorder, summary: SyncSummary) -> None:
        """Write the workflow's outputs, then note them, so that a crash cannot skip a Publish."""
        digest = sha256(self._main.commit, self._branch.listing(without=NOTES_FOLDER))
        summary.changed = digest != recorder.state.sync.published
        _write_outputs(
            changed=str(summary.changed).lower(),
            main=self._main.commit,
            results=self._branch.commit,
            outdated=summary.outdated,
        )
        if summary.changed:
            recorder.state.sync.published = digest
            with suppress(Overtaken):
                recorder.push("Note what is handed over for publishing")


@contextmanager
def _until_limited(summary: SyncSummary) -> Iterator[None]:
    """End a step early at the API's rate limit. What is done can still be pushed with git."""
    try:
        yield
    except RateLimited:
        summary.limited = True


def _write_outputs(**values: object) -> None:
    if path := os.environ.get("GITHUB_OUTPUT"):
        with Path(path).open("a", encoding="utf-8") as file:
            file.writelines(f"{name}={value}\n" for name, value in values.items())
