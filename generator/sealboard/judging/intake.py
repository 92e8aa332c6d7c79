"""Checking incoming judgments. A batch is accepted or refused whole, and no error quotes it."""

import hmac
import json
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import JsonValue, ValidationError

from sealboard.board.keys import Key
from sealboard.board.renames import first_name, first_slug
from sealboard.board.repository import Board
from sealboard.board.sealing import SUFFIX
from sealboard.board.storage import Folder
from sealboard.errors import Report, SealboardError, fault
from sealboard.judging.items import Answer, ItemKey, Judgment, team_of
from sealboard.judging.packets import (
    BATCHES,
    HOLDERS,
    Assignment,
    Batch,
    Reply,
    batch_folder,
    batch_label,
    open_record,
    ticket,
)
from sealboard.judging.roster import roster
from sealboard.judging.schemes import find_scheme
from sealboard.judging.schemes.base import Scheme
from sealboard.judging.state import PoolStore
from sealboard.words import plural

_PATH = re.compile(rf"submissions/([^/]+)/{BATCHES}/([^/]+)/[0-9a-f]{{16}}{re.escape(SUFFIX)}")


@dataclass
class Intake:
    """Opens and checks one benchmark's batches, and gathers their judgments."""

    slug: str
    scheme: type[Scheme]
    secret: str
    key: Key
    received: dict[str, set[str]] = field(default_factory=dict)
    """The names of each judge's batches."""
    _last: dict[tuple[str, str, ItemKey], tuple[Reply, Answer | None]] = field(default_factory=dict)
    """The reply that counts, for each judge, queue and item."""

    def judgments(self) -> list[Judgment]:
        """Return each judge's last answer to each item, unless they have withdrawn it."""
        return [
            Judgment(*place, r.assignment.asked, answer, r.assignment.last_word, r.at, r.seconds)
            for place, (r, answer) in self._last.items()
            if answer is not None
        ]

    def replies(self) -> dict[str, list[Reply]]:
        """Return each judge's last reply to each item, withdrawals included, oldest first."""
        replies: dict[str, list[Reply]] = defaultdict(list)
        for (judge, *_), (reply, _) in sorted(self._last.items(), key=lambda each: each[1][0].at):
            replies[judge].append(reply)
        return replies

    def take(self, team: str, file: str, data: bytes) -> Batch:
        """Add the judgments of a file in a team's folder, or raise an error and add none."""
        batch = open_record(Batch, data, batch_label(self.slug, team), self.key, file=file)
        if team_of(batch.judge) != team:
            raise _from_another(file)
        report, taken = Report(), []
        for number, reply in enumerate(batch.replies, 1):
            assignment = reply.assignment
            given = reply.answer
            answer = None if given is None else read_answer(self.scheme, assignment, given)
            if not hmac.compare_digest(
                assignment.ticket.encode(), ticket(self.secret, batch.judge, assignment).encode()
            ):
                what = "this item was not assigned to this judge"
            elif answer is None and given is not None:
                what = "this is not a well-formed answer to its item"
            else:
                taken.append((reply, answer))
                continue
            remedy = "Judge your own packet with `sealboard judge`, and send what that saves."
            report.error(what, remedy, file=file, lines=[number], unit="judgment")
        report.check()
        for reply, answer in taken:
            place = batch.judge, *reply.assignment.item
            if place not in self._last or self._last[place][0].at <= reply.at:
                self._last[place] = reply, answer
        self.received.setdefault(batch.judge, set()).add(batch.name)
        return batch


def read_answer(
    scheme: type[Scheme], assignment: Assignment, given: Mapping[str, JsonValue]
) -> Answer | None:
    """Return an answer parsed as its queue's type, or None if it does not fit the assignment."""
    kind = next((queue.answer for queue in scheme.queues if queue.name == assignment.queue), None)
    try:
        answer = kind.model_validate_json(json.dumps(given)) if kind else None
    except ValidationError:
        return None
    return answer if answer is not None and answer.fits(assignment.asked) else None


def stored_batches(board: Board, slug: str, report: Report) -> list[tuple[str, str, bytes]]:
    """Return the first name of the team, the path and the bytes of each batch on main."""
    found = []
    for team in [HOLDERS, *board.team_names]:
        place, name = batch_folder(slug, team), first_name(board.benchmark(slug), team)
        with report.collecting(file=place):
            found += [(name, f"{place}/{n}", data) for n, data in Folder(board.root, place).items()]
    return found


def is_judgments(path: str) -> bool:
    """Return whether a path in the board is in some team's folder of judgments."""
    parts = path.split("/")
    return len(parts) > 3 and parts[0] == "submissions" and parts[2] == BATCHES


def review(board: Board, key: Key, path: str, data: bytes, author_id: int) -> str:
    """Check a file of judgments in a pull request. What this returns or raises can be published."""
    place = _PATH.fullmatch(path)
    if not place:
        remedy = "Send judgments with `sealboard judge SLUG --send`."
        raise fault("this is not the place or the name of a file of judgments", remedy, file=path)
    team, slug = place.groups()
    try:
        batch = _checked(board, key, slug, team, path, data, author_id)
    except SealboardError as error:
        raise error.redacted() from None
    return f"{plural(len(batch.replies), 'judgment')}, all for assigned items."


def _checked(
    board: Board, key: Key, slug: str, team: str, path: str, data: bytes, author_id: int
) -> Batch:
    benchmark = board.benchmark(slug)
    judges = {judge.name: judge for judge in roster(board, benchmark, Report())}
    if benchmark.ledger.retired:
        raise fault("this benchmark is retired", "Close this pull request.", file=path)
    state = PoolStore(board, slug).read(key)
    if state is None:
        remedy = "Wait for a packet, and judge it with `sealboard judge`."
        raise fault("nothing has been assigned for this benchmark", remedy, file=path)
    intake = Intake(first_slug(benchmark), find_scheme(benchmark.settings.task), state.secret, key)
    batch = intake.take(first_name(benchmark, team), path, data)
    if batch.judge not in judges or judges[batch.judge].github_id != author_id:
        raise _from_another(path)
    return batch


def _from_another(file: str) -> SealboardError:
    return fault(
        "these judgments are another judge's",
        "Each judge sends their own, from the account that has their key in team.yml.",
        file=file,
    )
