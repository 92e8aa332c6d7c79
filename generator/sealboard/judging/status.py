"""The status of each pooled item, given its judgments. It is the same for every task."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sealboard.judging.consensus import DONT_KNOW, QUORUM, Verdict, consensus
from sealboard.judging.items import ItemKey, Judgment, Question, Queue, team_of


class Status(StrEnum):
    """An item's status. `board.judging.QueueProgress` explains each."""

    WAITING = "waiting"
    OPEN = "open"
    STUCK = "stuck"
    SETTLED = "settled"
    UNDECIDABLE = "undecidable"


@dataclass(slots=True)
class PoolItem:
    """A pooled item with its judgments and status.

    `judgments` has each team's last answer, and `up_to_date` those that cover everything that the
    question now asks. `ruling` is an organiser's answer, which overrides them. It is the last of
    the `rulings`. The judges in `withdrawn` have handed the item back, and are not asked again.
    """

    queue: Queue
    question: Question
    status: Status
    judgments: Sequence[Judgment] = ()
    up_to_date: Sequence[Judgment] = ()
    rulings: Sequence[Judgment] = ()
    verdict: Verdict | None = None
    withdrawn: Collection[str] = ()

    @property
    def ruling(self) -> Judgment | None:
        """Return the organiser's answer that counts, if there is one."""
        return self.rulings[-1] if self.rulings else None

    def may_go_to(self, judge: str) -> bool:
        """Return whether a judge has neither handed the item back nor ruled on it."""
        return judge not in self.withdrawn and all(each.judge != judge for each in self.rulings)

    @property
    def key(self) -> ItemKey:
        """Return what the item is about."""
        return self.question.key

    @property
    def is_asked(self) -> bool:
        """Return whether someone should be judging the item now."""
        return self.status in (Status.OPEN, Status.STUCK)

    @property
    def needs_organiser(self) -> bool:
        """Return whether the next answer is an organiser's."""
        return self.status is Status.STUCK or self.queue.for_organisers


def evaluate_queue(
    queue: Queue, questions: Iterable[Question], judgments: Iterable[Judgment], max_judgments: int
) -> list[PoolItem]:
    """Return a queue's items with their status. An item is stuck after `max_judgments` judges.

    A settled item is kept even if the run that proposed it has been withdrawn.
    """
    given: dict[ItemKey, list[Judgment]] = defaultdict(list)
    for judgment in sorted(judgments, key=lambda judgment: (judgment.at, judgment.judge)):
        if judgment.queue == queue.name:
            given[judgment.key].append(judgment)
    asked = [
        evaluate_item(queue, question, given.pop(question.key, []), max_judgments)
        for question in questions
    ]
    withdrawn = (
        evaluate_item(queue, Question(key), given[key], max_judgments) for key in sorted(given)
    )
    return asked + [item for item in withdrawn if item.status is Status.SETTLED]


def evaluate_item(
    queue: Queue, question: Question, given: Sequence[Judgment], max_judgments: int
) -> PoolItem:
    """Return one item with its status, from its judgments in the order that they were made.

    A team has one vote, even if the item was reassigned from one of its judges to another: its
    last answer that is up to date, or else its last.
    """
    wanted = set(question.asked)
    votes = sorted((j for j in given if not j.last_word), key=lambda j: wanted.issubset(j.asked))
    last = list({team_of(each.judge): each for each in votes}.values())
    up_to_date = [each for each in last if wanted.issubset(each.asked)]
    item = PoolItem(queue, question, Status.OPEN, last, up_to_date)
    rulings = [each for each in given if each.last_word]
    if current := [each for each in rulings if wanted.issubset(each.asked)]:
        return _apply_rulings(item, current)
    if not rulings and len(up_to_date) >= QUORUM:
        item.verdict = consensus([each.answer.ballot() for each in last])
    if item.verdict is not None:
        item.status = Status.SETTLED
    elif question.waiting:
        item.status = Status.WAITING
    elif rulings or len(up_to_date) >= max_judgments:
        item.status = Status.STUCK
    return item


def _apply_rulings(item: PoolItem, rulings: Sequence[Judgment]) -> PoolItem:
    item.rulings = rulings
    votes = rulings[-1].answer.ballot().votes
    if DONT_KNOW in votes.values():
        item.status = Status.UNDECIDABLE
    else:
        item.status, item.verdict = Status.SETTLED, votes
    return item
