"""The files that the pool and a judge exchange, and how they are sealed.

A packet takes assignments to a judge, and a batch brings their answers back. A sealed file's size
is public, so its content is padded to a power of two.
"""

import gzip
import hmac
import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal, TypeVar

from pydantic import Field, JsonValue, ValidationError

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key
from sealboard.board.sealing import SUFFIX, Content, Label, seal, unseal
from sealboard.board.storage import sha256
from sealboard.errors import fault
from sealboard.judging.items import ItemKey, Record, team_of
from sealboard.reading.source import LIMITS, MIB

HOLDERS = "_key-holders"
"""The team name used for key holders who judge as organisers. No real team can have it."""

BATCHES = "_judgments"

_STORED_AS = Field(alias="slip")
"""The key that an assignment has in packets, batches and judges' logs."""

_RECORD = "record.json.gz"
_SMALLEST = 16 * 1024
_LARGEST = 64 * MIB
_LIMITS = replace(LIMITS, run_bytes=_LARGEST, members=2)

R = TypeVar("R", bound=Record)


class Assignment(Record):
    """One question given to one judge.

    `ticket` is an HMAC that proves that the pool gave it to them. With `last_word`, the judge is an
    organiser, whose answer overrides the votes.
    """

    queue: str
    key: ItemKey
    asked: tuple[str, ...]
    last_word: bool
    ticket: str

    @property
    def item(self) -> tuple[str, ItemKey]:
        """Return what is judged. It stays the same when what is `asked`, and the ticket, change."""
        return self.queue, self.key


class PacketItem(Record):
    """An assignment, and what the judging page shows for it."""

    assignment: Annotated[Assignment, _STORED_AS]
    show: dict[str, JsonValue]


class Reply(Record):
    """A judge's answer to an assignment, given `at` a Unix time in milliseconds.

    With no `answer` it is a withdrawal: it cancels their earlier answer, if there is one, and
    hands the item back to the pool.
    """

    assignment: Annotated[Assignment, _STORED_AS]
    answer: dict[str, JsonValue] | None = None
    at: int = Field(ge=0)
    seconds: float = Field(ge=0)


class AnsweredItem(Record):
    """A judge's last reply that the board has, and what the page shows if they open it again."""

    reply: Reply
    show: dict[str, JsonValue]


class Packet(Record):
    """One judge's items, most useful first. It never says which run proposed one.

    `pool` is the pool's id. `received` names the judge's batches that have arrived. Format 2 adds
    what they have `answered`, which they can change until the references are `final`.
    """

    format: Literal[1, 2] = 2
    pool: str = Field(pattern=r"^[0-9a-f]{16}$")
    judge: str = Field(pattern=r"^[\w.-]+/[\w-]+$")
    title: str
    task: str
    media: tuple[str, ...]
    obtain: str
    items: tuple[PacketItem, ...]
    context: dict[str, JsonValue]
    received: tuple[str, ...]
    answered: tuple[AnsweredItem, ...] = ()
    final: bool = False


class Batch(Record):
    """The replies that a judge sends at one time. Only one with a withdrawal needs format 2."""

    format: Literal[1, 2] = 1
    judge: str
    replies: tuple[Reply, ...] = Field(min_length=1)

    @property
    def name(self) -> str:
        """Return a digest of the batch. The tickets in it make it impossible to guess."""
        return sha256(self.model_dump_json())[:16]


def keyed_digest(secret: str, *parts: object) -> str:
    """Return an HMAC of the parts under the pool's secret, as 16 hex digits."""
    return hmac.digest(secret.encode(), json.dumps(parts).encode(), "sha256")[:8].hex()


def ticket(secret: str, judge: str, assignment: Assignment) -> str:
    """Return the ticket that an assignment carries if the pool gave it to this judge."""
    signed = *assignment.item, assignment.asked, assignment.last_word
    return keyed_digest(secret, "ticket", judge, *signed)


def packet_name(judge: str) -> str:
    """Return the place of a judge's packet in the folder of packets."""
    return judge + SUFFIX


def packet_label(slug: str, judge: str) -> Label:
    """Return the label that a judge's packet is sealed with."""
    return Label("packet", slug, *judge.split("/"))


def batch_folder(slug: str, team: str) -> str:
    """Return the folder on main that takes a team's batches."""
    if team == HOLDERS:
        return f"benchmarks/{slug}/{BATCHES}"
    return f"submissions/{team}/{BATCHES}/{slug}"


def batch_path(benchmark: Benchmark, batch: Batch) -> str:
    """Return a batch's place on main."""
    team = benchmark.present_id(team_of(batch.judge))
    return f"{batch_folder(benchmark.slug, team)}/{batch.name}{SUFFIX}"


def batch_label(slug: str, team: str) -> Label:
    """Return the label that a team's batches are sealed with."""
    return Label("judgments", slug, team)


def seal_record(record: Record, label: Label, recipients: Sequence[str]) -> bytes:
    """Return a sealed record, padded to a power of two."""
    text = record.model_dump_json().encode()
    if len(text) > _LARGEST:
        raise fault(
            f"the {label.kind} would be too large to open again",
            "Lower `packet-size`, or disqualify the run that floods the pool.",
        )
    packed = gzip.compress(text, compresslevel=6, mtime=0)
    size = max(_SMALLEST, 1 << len(packed).bit_length())
    content = Content({_RECORD: packed, "padding": bytes(size - len(packed))})
    return seal(label, content, recipients, compress=False)


def open_record(kind: type[R], data: bytes, label: Label, key: Key, *, file: str) -> R:
    """Return the record in a sealed file. No error quotes anything of it."""
    packed = unseal(data, label, key, file=file, limits=_LIMITS).files.get(_RECORD, b"")
    try:
        text = zlib.decompressobj(wbits=31).decompress(packed, _LARGEST)
        return kind.model_validate_json(text)
    except (zlib.error, ValidationError):
        raise fault(
            f"what this file holds is not well-formed as {label.kind}",
            "Write it again with the version of sealboard that the board uses.",
            file=file,
        ) from None
