"""A judge's local work: opening their packet, saving answers, and sealing them to send."""

import os
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import JsonValue, ValidationError

from sealboard.board.keys import Key
from sealboard.board.renames import first_slug, present_id
from sealboard.board.repository import Board
from sealboard.board.sealing import SUFFIX, WrongKeyError
from sealboard.board.storage import Folder, sha256, write_file
from sealboard.errors import Problem, SealboardError, fault, suggestion
from sealboard.judging.items import Record, team_of
from sealboard.judging.packets import (
    HOLDERS,
    Assignment,
    Batch,
    Packet,
    Reply,
    batch_label,
    batch_path,
    open_record,
    packet_label,
    seal_record,
)
from sealboard.judging.roster import settings_of
from sealboard.judging.state import PoolStore


class LogLine(Record):
    """One event: an answer, the ticket of an undone answer, or a sent batch and its last time."""

    format: Literal[1] = 1
    reply: Reply | None = None
    undo: str | None = None
    sent: tuple[str, int] | None = None


class AnswerLog:
    """A judge's answers, in an append-only file so that a crash loses none.

    `replies` has the last answer for each ticket, oldest first.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.replies: dict[str, Reply] = {}
        self._sent: dict[str, int] = {}
        self._latest = 0
        self._lock = threading.Lock()
        for text in path.read_bytes().splitlines() if path.is_file() else ():
            try:
                self._apply(LogLine.model_validate_json(text))
            except ValidationError:
                continue  # A truncated line: the page never got a confirmation for it.

    def answer(
        self, assignment: Assignment, answer: Mapping[str, JsonValue], seconds: float
    ) -> None:
        """Save an answer. It sorts after all earlier ones even if the clock has been put back."""
        with self._lock:
            at = max(time.time_ns() // 1_000_000, self._latest + 1)
            self._add(
                LogLine(
                    reply=Reply(assignment=assignment, answer=dict(answer), at=at, seconds=seconds)
                )
            )

    def undo(self, ticket: str) -> None:
        """Take an answer back."""
        with self._lock:
            self._add(LogLine(undo=ticket))

    def note_sent(self, batch: str, until: int) -> None:
        """Record that a batch holds the answers up to a time, so that they are sent only once."""
        with self._lock:
            if self._sent.get(batch) != until:
                self._add(LogLine(sent=(batch, until)))

    def unreceived(self, received: Collection[str]) -> list[Reply]:
        """Return the answers that none of these batches holds."""
        until = max((self._sent.get(batch, -1) for batch in received), default=-1)
        return [reply for reply in self.replies.values() if reply.at > until]

    def _add(self, line: LogLine) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self.path.open("ab") as file:
            # The line break comes first, to end whatever an interrupted write left.
            file.write(b"\n" + line.model_dump_json(exclude_none=True).encode())
            file.flush()
            os.fsync(file.fileno())
        self._apply(line)

    def _apply(self, line: LogLine) -> None:
        if line.reply:
            self.replies.pop(line.reply.assignment.ticket, None)
            self.replies[line.reply.assignment.ticket] = line.reply
            self._latest = max(self._latest, line.reply.at)
        if line.undo:
            self.replies.pop(line.undo, None)
        if line.sent:
            self._sent[line.sent[0]] = line.sent[1]


@dataclass(frozen=True)
class SealedBatch:
    """A sealed batch of `count` judgments, and its place on main."""

    path: str
    data: bytes
    count: int


@dataclass(frozen=True)
class Workspace:
    """A judge's opened packet, with the answers that they have saved."""

    board: Board
    slug: str
    packet: Packet
    folder: Path
    """Where the judge's own files for this benchmark are kept."""

    @cached_property
    def log(self) -> AnswerLog:
        """Return the saved answers. They outlive the packet, as they may not have been sent."""
        name = f"{self.packet.judge.replace('/', '.')}.jsonl"
        return AnswerLog(self.folder / self.packet.pool / name)

    @property
    def left(self) -> int:
        """Return how many items have no answer."""
        return sum(item.assignment.ticket not in self.log.replies for item in self.packet.items)

    def how_to_send(self, *, local: bool) -> str:
        """Return the command that hands the answers in. A key holder's go straight on main."""
        local = local or team_of(self.packet.judge) == HOLDERS
        return f"sealboard judge {self.slug} --send{' --local' if local else ''}"

    def seal_batch(self) -> SealedBatch | None:
        """Seal the answers that the board lacks, if any. The same answers give the same bytes."""
        replies = self.log.unreceived(self.packet.received)
        if not replies:
            return None
        batch = Batch(judge=self.packet.judge, replies=tuple(replies))
        self.log.note_sent(batch.name, replies[-1].at)
        benchmark = self.board.benchmark(self.slug)
        path, recipients = batch_path(benchmark, batch), self.board.keyring.recipients
        if (self.board.root / path).exists():
            return None
        kept = self.log.path.with_name(sha256(batch.name, *recipients)[:16] + SUFFIX)
        if not kept.is_file():
            label = batch_label(first_slug(benchmark), team_of(batch.judge))
            write_file(kept, seal_record(batch, label, recipients))
        return SealedBatch(path, kept.read_bytes(), len(replies))


def open_workspace(
    board: Board, slug: str, key: Key, folder: Path, judge: str | None = None
) -> Workspace:
    """Open the packet that is sealed to the judge's key. `judge` chooses, if several are."""
    settings_of(board.benchmark(slug))
    packets = {packet.judge: packet for packet in _own_packets(board, slug, key)}
    if not packets:
        raise fault(
            "no packet is sealed to this key",
            "Put its public key on your member in team.yml, as `key:`, and accept the benchmark's "
            "agreement if it has one. A packet follows once that is merged and the pool has run.",
            file=key.origin,
        )

    def known_as(name: str) -> tuple[str, ...]:
        return name, present_id(board.benchmark(slug), name), name.split("/")[1]

    names = [name for name in packets if (judge or name).lower() in known_as(name)]
    if len(names) != 1:
        what = "this key opens several packets" if names else "this key is not that judge's"
        raise fault(what, f"Say who you are with --as. {suggestion('', packets)}")
    return Workspace(board, slug, packets[names[0]], folder)


def _own_packets(board: Board, slug: str, key: Key) -> Iterator[Packet]:
    store = PoolStore(board, slug)
    place = store.packets.relative_to(board.root).as_posix()
    files = Folder(board.root, place)
    if not files:
        raise fault(
            "there are no packets yet",
            f"They appear on the branch `results` once Sync or `sealboard pool {slug}` has run.",
            file=place,
        )
    damaged: list[Problem] = []
    opened = False
    for name in files:
        label = packet_label(store.slug, name.removesuffix(SUFFIX))
        try:
            yield open_record(Packet, files[name], label, key, file=f"{place}/{name}")
            opened = True
        except WrongKeyError:
            continue
        except SealboardError as error:
            damaged += error.problems
    if damaged and not opened:
        raise SealboardError(*damaged)
