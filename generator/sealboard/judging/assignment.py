"""Assigning open items to judges. It is the same for every task."""

import hashlib
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sealboard.judging.consensus import QUORUM
from sealboard.judging.items import ItemKey, Judge, team_of
from sealboard.judging.status import PoolItem, Status

Holders = Mapping[tuple[str, ItemKey], Mapping[str, int]]
"""For a queue's name and an item's key: who holds the item, and since when, in Unix seconds."""


@dataclass
class Assigner:
    """Assigns the items of one round, at most `size` to a judge. Times are Unix seconds.

    An item held since before `overdue` stays with its judge, but goes to another one too. Judges
    who are `away` have sent nothing lately. They are chosen last, so that the most useful items do
    not wait for them again. The result is in `assigned`, by judge, and in `holders`, by item.
    """

    judges: Sequence[Judge]
    size: int
    now: int
    overdue: int
    away: Collection[str] = ()
    assigned: dict[str, list[PoolItem]] = field(init=False)
    holders: dict[tuple[str, ItemKey], dict[str, int]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self.assigned = {judge.name: [] for judge in self.judges}
        self._organisers = [judge for judge in self.judges if judge.organiser]
        self._members = [judge for judge in self.judges if not judge.organiser]
        self._groups: set[tuple[str, str]] = set()
        """Each judge, with each query or video that they have an item of."""
        self._fair_share = 0

    def assign(self, items: Iterable[PoolItem], before: Holders) -> None:
        """Assign items, keeping those held `before`. One that no team is left for becomes stuck.

        While no team has a judge, the teams' items wait for one.
        """
        asked = sorted((item for item in items if item.is_asked), key=urgency)
        wanted = sum(_wanted(item) for item in asked if not item.needs_organiser)
        self._fair_share = math.ceil(wanted / max(1, len(self._members)))
        for item in asked:
            self._keep(item, before.get((item.queue.name, item.key), {}))
        for item in asked:
            self._top_up(item)
        for items in self.assigned.values():
            items.sort(key=urgency)

    @property
    def next_overdue(self) -> int | None:
        """Return when the next item will have been held too long."""
        times = (since for held in self.holders.values() for since in held.values())
        first = min((since for since in times if since > self.overdue), default=None)
        return None if first is None else first + self.now - self.overdue

    def _keep(self, item: PoolItem, held: Mapping[str, int]) -> None:
        """Leave an item with those who hold it, as they may have answered it already."""
        held = {name: since for name, since in held.items() if item.may_go_to(name)}
        if not item.needs_organiser:
            answered = {team_of(judgment.judge) for judgment in item.up_to_date}
            for judge in self._members:
                if judge.name in held and judge.team not in answered:
                    self._give(item, judge, held[judge.name])
            if self._members and not self._active(item) and not self._eligible(item):
                item.status = Status.STUCK
        for judge in self._organisers if item.needs_organiser else ():
            if judge.name in held:
                self._give(item, judge, held[judge.name])

    def _top_up(self, item: PoolItem) -> None:
        for _ in range(_wanted(item) - len(self._active(item))):
            free = [
                each for each in self._eligible(item) if len(self.assigned[each.name]) < self.size
            ]
            if not free:
                return
            self._give(item, self._choose(item, free), self.now)

    def _eligible(self, item: PoolItem) -> list[Judge]:
        """Return who may still be given an item: one judge for each team."""
        held = self._held(item)
        judges = self._organisers if item.needs_organiser else self._members
        judges = [each for each in judges if each.name not in held and item.may_go_to(each.name)]
        if item.needs_organiser:
            return judges
        taken = {team_of(name) for name in self._active(item)}
        taken.update(team_of(judgment.judge) for judgment in item.up_to_date)
        return [each for each in judges if each.team not in taken]

    def _choose(self, item: PoolItem, free: Sequence[Judge]) -> Judge:
        """Prefer a judge who has seen the item, who learns nothing new.

        Next comes one who has its query or video, up to their fair share, and then the least busy.
        """
        seen = {judgment.judge for judgment in item.judgments}
        return min(
            free,
            key=lambda judge: (
                judge.name in self.away,
                judge.name not in seen,
                not self._continues_group(item, judge),
                len(self.assigned[judge.name]),
                hashlib.sha256(f"{item.key}{judge.name}".encode()).digest(),  # Varies the pairs.
            ),
        )

    def _continues_group(self, item: PoolItem, judge: Judge) -> bool:
        has_room = not judge.organiser and len(self.assigned[judge.name]) < self._fair_share
        return has_room and (judge.name, item.key[0]) in self._groups

    def _give(self, item: PoolItem, judge: Judge, since: int) -> None:
        self.assigned[judge.name].append(item)
        self._groups.add((judge.name, item.key[0]))
        self.holders.setdefault((item.queue.name, item.key), {})[judge.name] = since

    def _held(self, item: PoolItem) -> Mapping[str, int]:
        return self.holders.get((item.queue.name, item.key), {})

    def _active(self, item: PoolItem) -> list[str]:
        return [name for name, since in self._held(item).items() if since > self.overdue]


def _wanted(item: PoolItem) -> int:
    """Return how many judges should hold an item."""
    return 1 if item.needs_organiser else max(1, QUORUM - len(item.up_to_date))


def urgency(item: PoolItem) -> tuple[bool, bool, float, ItemKey]:
    """Return a sort key: organisers' items first, then partly judged ones, then by worth."""
    return (not item.queue.for_organisers, not item.judgments, -item.question.worth, item.key)
