"""Making a new version of the references from the settled items."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from sealboard.board.benchmark import Benchmark
from sealboard.board.ledger import Kind
from sealboard.board.references import open_references
from sealboard.errors import SealboardError
from sealboard.judging.packets import keyed_digest
from sealboard.judging.snapshot import PoolInputs, PoolSnapshot
from sealboard.judging.status import Status
from sealboard.maintenance.authoring import update_references
from sealboard.maintenance.division import Splits

_REASON = "Made by judging"


@dataclass(frozen=True)
class ReferenceUpdate:
    """The benchmark after a round, with its new references if any were made.

    `held_back` means that settled items wait for a later version: until the Unix time `due`, if
    that is known.
    """

    benchmark: Benchmark
    held_back: bool = False
    due: int | None = None


def assign_splits(
    groups: Iterable[str], before: Mapping[str, bool], share: float, secret: str
) -> dict[str, bool]:
    """Return whether each video or query is in the live split. Earlier choices are kept."""
    new = sorted(
        set(groups) - before.keys(), key=lambda group: keyed_digest(secret, "split", group)
    )
    total = len(before) + len(new)
    wanted = round(share * total)
    if 0 < share < 1:
        wanted = max(1, min(wanted, total - 1))
    room = wanted - sum(before.values())
    return {**before, **{group: place < room for place, group in enumerate(new)}}


def publish(
    inputs: PoolInputs,
    snapshot: PoolSnapshot,
    live: Mapping[str, bool],
    now: datetime,
    *,
    force: bool,
) -> ReferenceUpdate:
    """Make a new version if the settled items have changed and it is time, or if `force`d.

    Both splits get it together: else a judge could tell which split their answers went to.
    """
    benchmark, splits = inputs.benchmark, _splits(snapshot, live)
    if not _differ(inputs, splits) or not (force or _may_replace(inputs)):
        return ReferenceUpdate(benchmark)
    dates = [split.reference.date for split in benchmark.scored_splits]
    unfinished = any(item.is_asked or item.status is Status.WAITING for item in snapshot.items)
    if unfinished and not force and len(splits) < len(set(live.values())):
        return ReferenceUpdate(benchmark, held_back=True)
    if dates and unfinished and not force:
        due = max(dates) + timedelta(hours=inputs.settings.reference_every_hours)
        if now < due:
            return ReferenceUpdate(benchmark, held_back=True, due=math.ceil(due.timestamp()))
    settled = sum(item.status is Status.SETTLED for item in snapshot.items)
    reason = f"{_REASON}: {settled:,} of {len(snapshot.items):,} pooled items are settled."
    try:
        renewed = update_references(
            inputs.board, benchmark.slug, splits, public={}, reason=reason, key=inputs.key, now=now
        )
    except SealboardError as error:
        raise error.redacted() from None
    return ReferenceUpdate(renewed)


def _splits(snapshot: PoolSnapshot, live: Mapping[str, bool]) -> Splits:
    kinds: dict[Kind, bool] = {"live": True, "final": False}
    groups = {kind: {g for g in live if live[g] == is_live} for kind, is_live in kinds.items()}
    made = {kind: snapshot.scheme.references(snapshot.queues, groups[kind]) for kind in kinds}
    return {kind: files for kind, files in made.items() if files}


def _differ(inputs: PoolInputs, splits: Splits) -> bool:
    for kind, files in splits.items():
        versions = inputs.benchmark.ledger.references.get(kind)
        if not versions:
            return True
        current = open_references(inputs.benchmark, kind, versions[-1], inputs.key).files
        if any(role not in current or current[role].data != files[role].data for role in files):
            return True
    return False


def _may_replace(inputs: PoolInputs) -> bool:
    """Return whether judging may replace the references, and warn if it may not."""
    benchmark = inputs.benchmark
    secret = [split for split in benchmark.scored_splits if split.secret]
    if benchmark.ledger.revealed:
        why = "the final split is revealed"
    elif any(not split.reference.reason.startswith(_REASON) for split in secret):
        why = "the current references were not made by judging"
    else:
        return True
    inputs.report.warn(
        f"the judgments would change the references, but {why}",
        f"To replace them all the same, run `sealboard pool {benchmark.slug} --publish`.",
    )
    return False
