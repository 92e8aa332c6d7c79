"""The bot's answer to a pull request, as a participant's machine reads it."""

from dataclasses import dataclass
from datetime import timedelta

from sealboard.errors import fault
from sealboard.github.client import GitHub
from sealboard.github.pulls import CONTEXT
from sealboard.github.submit.sending import Sent

LONGEST_WAIT = timedelta(minutes=45)
_PAUSE_SECONDS = 15


@dataclass(frozen=True)
class Answer:
    """The commit status that the bot has set. Only those who can write to the board can set one."""

    state: str
    headline: str
    comment: str
    """The id of the bot's comment, if it wrote one."""

    @property
    def failed(self) -> bool:
        """Return whether the commit was refused, or could not be checked."""
        return self.state in ("failure", "error")


def find_answer(github: GitHub, commit: str) -> Answer | None:
    """Return the bot's latest answer to a commit."""
    for status in github.pages("repos.list_commit_statuses_for_ref", ref=commit):
        if status["context"] == CONTEXT:
            comment = (status.get("target_url") or "").partition("#issuecomment-")[2]
            return Answer(status["state"], status.get("description") or "", comment)
    return None


def wait_for_answer(github: GitHub, sent: Sent) -> tuple[Answer, str]:
    """Return the bot's answer to what was just sent, with the Markdown of its comment."""
    until = github.now() + LONGEST_WAIT
    while not (answer := find_answer(github, sent.commit)):
        if github.now() > until:
            raise fault(
                f"the bot has not answered in {LONGEST_WAIT // timedelta(minutes=1)} minutes",
                f"Do not send it again: {sent.url} keeps its time. Comment `/score` there to wake "
                "the bot, and look later with `sealboard status`.",
            )
        github.wait(_PAUSE_SECONDS)
    comments = github.pages("issues.list_comments", issue_number=sent.number)
    texts = (comment["body"] for comment in comments if str(comment["id"]) == answer.comment)
    return answer, next(texts, answer.headline)
