"""A judge's local work: opening their packet, saving answers, and sealing them to send."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import JsonValue, ValidationError

from sealboard.board.keys import Key
from sealboard.board.renames import first_slug
from sealboard.board.repository import Board
from sealboard.board.sealing import SUFFIX, WrongKeyError
from sealboard.board.storage import Folder, sha256, write_file
from sealboard.errors import Problem, SealboardError, fault, suggestion
from sealboard.judging.items import ItemKey, Record, team_of
from sealboard.judging.packets import (
    Assignment,
    Batch,
    Packet,
    PacketItem,
    Reply,
    batch_label,
    batch_path,
    open_record,
    packet_label,
    seal_record,
)
from sealboard.judging.roster import settings_of
from sealboard.judging.state import PoolStore
from sealboard.words import plural

NOTHING_TO_SEND = "Nothing to send: the board has all your answers."


class LogLine(Record):
    """One event in a judge's log.

    It is a `reply` with what the page showed for it, a batch that was sealed (`sent`) with its last
    time, or the last time of a batch that was `delivered`. Format 1 had no withdrawals, and gave
    the ticket of an answer to `undo` instead.
    """

    format: Literal[1, 2] = 2
    reply: Reply | None = None
    show: dict[str, JsonValue] | None = None
    undo: str | None = None
    sent: tuple[str, int] | None = None
    delivered: int | None = None


class AnswerLog:
    """A judge's answers, in an append-only file so that a crash loses none.

    `replies` has the last reply to each item, from the file or from those `on_board`: the one that
    the board counts. Hold `lock` to read it while other threads write.
    """

    def __init__(self, path: Path, on_board: Iterable[Reply] = ()) -> None:
        self.path = path
        self.on_board = {reply.assignment.item: reply for reply in on_board}
        self.replies: dict[tuple[str, ItemKey], Reply] = {}
        self.shown: dict[str, dict[str, JsonValue]] = {}
        self.delivered = -1
        self.lock = threading.RLock()
        self._sent: dict[str, int] = {}
        self._sealed: set[tuple[str, ItemKey]] = set()
        self._bytes_read = 0
        self.refresh()
        for reply in self.on_board.values():
            self._keep(reply)

    def reply_to(self, assignment: Assignment) -> Reply | None:
        """Return the last reply to an item, unless something else was asked then."""
        reply = self.replies.get(assignment.item)
        return reply if reply and reply.assignment == assignment else None

    def refresh(self) -> None:
        """Read what has been added to the file, perhaps by another command."""
        if not self.path.is_file():
            return
        with self.lock, self.path.open("rb") as file:
            file.seek(self._bytes_read)
            for text in file.read().splitlines():
                with suppress(ValidationError):  # A truncated line, never confirmed to the page.
                    self._apply(LogLine.model_validate_json(text))
            self._bytes_read = file.tell()

    def answer(
        self,
        assignment: Assignment,
        answer: Mapping[str, JsonValue] | None,
        seconds: float,
        show: dict[str, JsonValue] | None = None,
    ) -> None:
        """Save an answer, or None to withdraw. It sorts last even if the clock was put back."""
        with self.lock:
            self.refresh()
            at = max([time.time_ns() // 1_000_000, *(r.at + 1 for r in self.replies.values())])
            given = None if answer is None else dict(answer)
            reply = Reply(assignment=assignment, answer=given, at=at, seconds=seconds)
            self._add(LogLine(reply=reply, show=show))

    def note_sealed(self, batch: str, until: int) -> None:
        """Record that a batch holds the answers up to a time, so that they are sent only once."""
        self._add(LogLine(sent=(batch, until)))

    def note_delivered(self, until: int) -> None:
        """Record that the answers up to a time are on the board, or in a pull request to it."""
        self._add(LogLine(delivered=until))

    def unreceived(self, received: Collection[str]) -> list[Reply]:
        """Return the replies that the board lacks if it has these batches, oldest first."""
        with self.lock:
            self.refresh()
            until = max((self._sent.get(batch, -1) for batch in received), default=-1)
            lacking = [
                reply
                for item, reply in self.replies.items()
                if reply.at > (self.on_board[item].at if item in self.on_board else until)
            ]
        return sorted(lacking, key=lambda reply: reply.at)

    def _add(self, line: LogLine) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self.lock, self.path.open("ab") as file:
            # The line break comes first, to end whatever an interrupted write left.
            file.write(b"\n" + line.model_dump_json(exclude_none=True).encode())
            file.flush()
            os.fsync(file.fileno())
            self.refresh()

    def _apply(self, line: LogLine) -> None:
        if line.reply:
            self._keep(line.reply)
            if line.show:
                self.shown[line.reply.assignment.ticket] = line.show
        if line.undo:
            self._undo(line.undo)
        if line.sent:
            self._sent[line.sent[0]] = line.sent[1]
            self._sealed.update(self.replies)
        self.delivered = max(self.delivered, line.delivered or -1)

    def _keep(self, reply: Reply) -> None:
        if reply.at >= self.replies.get(reply.assignment.item, reply).at:
            self.replies[reply.assignment.item] = reply

    def _undo(self, ticket: str) -> None:
        """Forget an answer, or withdraw it if the board may have one for its item."""
        for undone in [each for each in self.replies.values() if each.assignment.ticket == ticket]:
            del self.replies[undone.assignment.item]
            if undone.assignment.item in self._sealed:
                self._keep(undone.model_copy(update={"answer": None, "at": undone.at + 1}))


@dataclass(frozen=True)
class SealedBatch:
    """A sealed batch of `count` judgments, its place on main, and the time of its last reply."""

    path: str
    data: bytes
    count: int
    until: int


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
        on_board = (item.reply for item in self.packet.answered)
        return AnswerLog(self.folder / self.packet.pool / name, on_board)

    @cached_property
    def items(self) -> list[PacketItem]:
        """Return all that the judge was ever asked, each item once and as it was last asked.

        They are grouped by queue and by query or video, each group where its first item is.
        """
        shown = self.log.shown
        earlier = [(item.reply, item.show) for item in self.packet.answered] + [
            (reply, shown[reply.assignment.ticket])
            for reply in self.log.unreceived(self.packet.received)
            if reply.assignment.ticket in shown
        ]
        answered = (PacketItem(assignment=r.assignment, show=show) for r, show in earlier[::-1])
        groups: dict[tuple[str, str], dict[ItemKey, PacketItem]] = defaultdict(dict)
        for item in (*self.packet.items, *answered):
            queue, key = item.assignment.queue, item.assignment.key
            groups[queue, key[0]].setdefault(key, item)
        return [item for group in groups.values() for item in group.values()]

    @property
    def left(self) -> int:
        """Return how many items have no reply."""
        return sum(not self.log.reply_to(item.assignment) for item in self.packet.items)

    @property
    def unsent(self) -> list[Reply]:
        """Return the replies that have not left this machine."""
        lacking = self.log.unreceived(self.packet.received)
        return [reply for reply in lacking if reply.at > self.log.delivered]

    def seal_batch(self) -> SealedBatch | None:
        """Seal the answers that the board lacks, if any. The same answers give the same bytes."""
        replies = self.log.unreceived(self.packet.received)
        if not replies:
            return None
        withdraws, until = any(reply.answer is None for reply in replies), replies[-1].at
        batch = Batch(format=2 if withdraws else 1, judge=self.packet.judge, replies=tuple(replies))
        self.log.note_sealed(batch.name, until)
        benchmark = self.board.benchmark(self.slug)
        path, recipients = batch_path(benchmark, batch), self.board.keyring.recipients
        if (self.board.root / path).exists():
            self.log.note_delivered(until)
            return None
        kept = self.log.path.with_name(sha256(batch.name, *recipients)[:16] + SUFFIX)
        if not kept.is_file():
            label = batch_label(first_slug(benchmark), team_of(batch.judge))
            write_file(kept, seal_record(batch, label, recipients))
        return SealedBatch(path, kept.read_bytes(), len(replies), until)

    def send_locally(self) -> str:
        """Write the answers that the board lacks into its folder, and say what was done."""
        if not (sealed := self.seal_batch()):
            return NOTHING_TO_SEND
        write_file(self.board.root / sealed.path, sealed.data, durable=True)
        self.log.note_delivered(sealed.until)
        return f"Wrote {plural(sealed.count, 'judgment')}, sealed, to {sealed.path}."


def open_workspace(
    board: Board, slug: str, key: Key, folder: Path, judge: str | None = None
) -> Workspace:
    """Open the packet that is sealed to the judge's key. `judge` chooses, if several are."""
    settings_of(benchmark := board.benchmark(slug))
    packets = {packet.judge: packet for packet in _own_packets(board, slug, key)}
    if not packets:
        raise fault(
            "no packet is sealed to this key",
            "If your key has changed, give the new one as --key-file. Otherwise run `sealboard "
            "keys register --judge`, and accept the benchmark's agreement if it has one. A packet "
            "follows once that is merged and the pool has run.",
            file=key.origin,
        )

    names = [
        name
        for name in packets
        if (judge or name).lower() in (name, benchmark.present_id(name), name.split("/")[1])
    ]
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
