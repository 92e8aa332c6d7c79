"""One round: read the runs and the judgments, write the packets, and make references."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sealboard.board.judging import Progress, progress_file, read_progress
from sealboard.board.keys import Key
from sealboard.board.repository import Board
from sealboard.board.storage import Folder, sha256, write_file
from sealboard.errors import Problem, fault
from sealboard.judging.consensus import tally
from sealboard.judging.items import Judge, Question
from sealboard.judging.monitor import progress
from sealboard.judging.packets import (
    AnsweredItem,
    Assignment,
    Packet,
    PacketItem,
    Reply,
    keyed_digest,
    packet_label,
    packet_name,
    seal_record,
    ticket,
)
from sealboard.judging.references import assign_splits, publish
from sealboard.judging.snapshot import PoolInputs, PoolSnapshot
from sealboard.judging.state import Holding, PoolState
from sealboard.judging.status import PoolItem, Status


@dataclass(frozen=True)
class Round:
    """What a round changed, in results/ and on main. All of it can be published."""

    slug: str
    progress: Progress
    results: Sequence[Path] = ()
    main: Sequence[Path] = ()
    """The files of a new reference version, if the round made one."""
    warnings: Sequence[Problem] = ()
    held_back: bool = False
    """Whether settled items wait for a later version."""

    @property
    def summary(self) -> str:
        """Return a commit's subject."""
        return f"{'Make references for' if self.main else 'Update the pool of'} {self.slug}"


def update_pool(board: Board, slug: str, key: Key, *, now: datetime, force: bool = False) -> Round:
    """Bring a pool up to date, writing only what changes. `force` makes references at once.

    The pool's state is written last, so an interrupted round can simply be run again.
    """
    inputs, seconds = PoolInputs(board, slug, key), int(now.timestamp())
    if inputs.benchmark.ledger.retired:
        raise fault("a retired benchmark is judged no more", "Add a new one.", file=slug)
    state, store = inputs.state, inputs.store
    if not force and (counts := _unchanged(inputs, seconds)):
        return Round(slug, counts, warnings=state.warnings)
    snapshot = inputs.snapshot(seconds)
    results = _FolderChanges(store.folder)
    main = _FolderChanges(board.root / inputs.benchmark.folder)
    if not store.file.exists():
        store.write(state)
    packets = _write_packets(inputs, snapshot)
    counts = _write_progress(inputs, progress(snapshot, now))
    groups = (item.key[0] for item in snapshot.queues[snapshot.scheme.queues[-1].name])
    live = assign_splits(groups, state.live, inputs.settings.live_share, state.secret)
    update = publish(inputs, snapshot, live, now, force=force)
    times = [snapshot.assigner.next_overdue, update.due]
    renewed = PoolState(
        secret=state.secret,
        live=live,
        holdings=tuple(
            Holding(queue=queue, key=item, since=since)
            for (queue, item), since in sorted(snapshot.assigner.holders.items())
        ),
        heard=snapshot.heard,
        packets=packets,
        warnings=tuple(inputs.warnings),
        inputs=inputs.digest(update.benchmark),
        due=min(filter(None, times), default=None),
    )
    if renewed != state:
        store.write(renewed)
    changed = results.changed(), main.changed()
    return Round(slug, counts, *changed, renewed.warnings, update.held_back)


def _unchanged(inputs: PoolInputs, now: int) -> Progress | None:
    """Return the counts of the last round, if another would change nothing."""
    state, store = inputs.state, inputs.store
    if state.inputs != inputs.digest(inputs.benchmark) or now >= (state.due or now + 1):
        return None
    if not all((store.packets / packet_name(judge)).is_file() for judge in state.packets):
        return None
    return read_progress(store.results, store.slug)


def _write_packets(inputs: PoolInputs, snapshot: PoolSnapshot) -> dict[str, str]:
    """Seal each packet that has changed, remove those of former judges, and return the digests."""
    slug, folder, digests = inputs.store.slug, inputs.store.packets, {}
    media = tuple(inputs.settings.media or snapshot.scheme.media())
    for judge in inputs.judges:
        packet, path = _packet(inputs, snapshot, judge, media), folder / packet_name(judge.name)
        digests[judge.name] = sha256(judge.key, packet.model_dump_json())
        if digests[judge.name] != inputs.state.packets.get(judge.name) or not path.is_file():
            write_file(path, seal_record(packet, packet_label(slug, judge.name), [judge.key]))
    for name in set(Folder(folder, "")) - set(map(packet_name, digests)):
        (folder / name).unlink()
    return digests


def _packet(
    inputs: PoolInputs, snapshot: PoolSnapshot, judge: Judge, media: tuple[str, ...]
) -> Packet:
    items, secret = snapshot.assigner.assigned[judge.name], inputs.state.secret
    answered = _answered(snapshot, judge)
    return Packet(
        pool=keyed_digest(secret, "pool"),
        judge=judge.name,
        title=inputs.benchmark.title,
        task=inputs.benchmark.settings.task,
        media=media,
        obtain=inputs.settings.obtain,
        items=tuple(_item(snapshot, item, judge, secret) for item in items),
        context=snapshot.scheme.context([*items, *(item for _, item in answered)]),
        received=tuple(sorted(snapshot.intake.received.get(judge.name, ()))),
        answered=tuple(
            AnsweredItem(reply=reply, show=snapshot.scheme.show(item)) for reply, item in answered
        ),
        final=bool(inputs.benchmark.ledger.revealed),
    )


def _answered(snapshot: PoolSnapshot, judge: Judge) -> list[tuple[Reply, PoolItem]]:
    """Return a judge's replies, each with its item as it was asked.

    The item has no judgments and no real status, so the packet tells nothing of others' answers.
    """
    queues = {queue.name: queue for queue in snapshot.scheme.queues}
    return [
        (reply, PoolItem(queues[asked.queue], Question(asked.key, asked.asked), Status.OPEN))
        for reply in snapshot.replies.get(judge.name, ())
        if (asked := reply.assignment).queue in queues
    ]


def _item(snapshot: PoolSnapshot, item: PoolItem, judge: Judge, secret: str) -> PacketItem:
    """Return an item of a packet. Only an organiser is shown how the others voted."""
    asked, show = item.question.asked, snapshot.scheme.show(item)
    assignment = Assignment(
        queue=item.queue.name, key=item.key, asked=asked, last_word=judge.organiser, ticket=""
    )
    if judge.organiser and item.judgments:
        votes = tally([judgment.answer.ballot() for judgment in item.judgments])
        show["votes"] = {subject: {**counts} for subject, counts in votes.items()}
    return PacketItem(
        assignment=assignment.model_copy(update={"ticket": ticket(secret, judge.name, assignment)}),
        show=show,
    )


def _write_progress(inputs: PoolInputs, counts: Progress) -> Progress:
    """Write the progress file, unless only its timestamp would change."""
    results, slug = inputs.store.results, inputs.store.slug
    before = read_progress(results, slug)
    if before and counts.model_copy(update={"updated": before.updated}) == before:
        return before
    counts.write(progress_file(results, slug))
    return counts


class _FolderChanges:
    """Tells which of a folder's files have been replaced, added or removed since it was made."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before = self._stamps()

    def changed(self) -> list[Path]:
        return sorted({path for path, _ in self._before ^ self._stamps()})

    def _stamps(self) -> set[tuple[Path, tuple[int, int]]]:
        stats = ((path, path.stat()) for path in self._folder.rglob("*") if path.is_file())
        return {(path, (stat.st_ino, stat.st_mtime_ns)) for path, stat in stats}
