"""Dividing references between the live and the final split, and keeping them so divided.

The splits themselves are the only record of which item is in which. So a correction needs the key
to be divided as before, and works the same on any board, however its splits were made.
"""

import inspect
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import Key, missing_key
from sealboard.board.ledger import KINDS, Divided, Kind
from sealboard.board.membership import current_ids, division_items, intruders, stored_ids
from sealboard.errors import Problem, SealboardError, fault
from sealboard.tasks.base import PRIVATE, PUBLIC, AnyTask, Files, Task
from sealboard.tasks.dividing import stratified
from sealboard.words import plural

Splits = Mapping[Kind, Files]

_USAGE_HEADER = re.compile(rb'(?i)[^\r\n]{0,9999}[,;\t]"?usage"?[,;\t\r\n]')
_PRIVATE_CELL = re.compile(rb'(?im)[,;\t]"?private(test)?"?([,;\t\r]|$)')
_MOST_OF_THE_LIST = 0.8
"""A file with more of the public list of items than this may well hold both splits."""


@dataclass(frozen=True)
class Request:
    """What an organiser says of the references that they give."""

    final_share: float | None = None
    """How much of the items that are in no split yet goes to the final one."""
    live_named: bool = True
    """Whether the live files were given as `live:`. If not, they may hold both splits."""
    allow_overlap: bool = False


@dataclass(frozen=True)
class Division:
    """The files of each split, and how they came from the files that were given."""

    splits: Splits
    how: Divided | None = None
    unchecked: bool = False
    """Whether the live split could not be compared with the final one, for lack of the key."""
    notes: Sequence[str] = ()


def divide(task: AnyTask, splits: Splits, public: Files, share: float | None) -> Division:
    """Divide references that have no history: by their Usage column, or at random by `share`."""
    used = _by_usage(task, splits, public)
    if share is None:
        return used
    if "live" not in used.splits or "final" in used.splits:
        remedy = "Give --ref ROLE=FILE with no Private rows, and no final:."
        raise fault("--final-share divides the live split", remedy)
    whole = used.splits["live"]
    final, live = task.divide({**public, **whole}, share, _rng())
    parts: Splits = {"live": _own(live, whole), "final": _own(final, whole)}
    return Division({**used.splits, **parts}, used.how or "random")


def divide_again(
    benchmark: Benchmark, splits: Splits, public: Files, request: Request, key: Key
) -> Division:
    """Divide corrected references so that no item of the final split comes into the live one."""
    task = benchmark.task
    if benchmark.ledger.divided == "usage":
        _refuse_ignored_rows(benchmark, splits, public, key)
    if "final" not in benchmark.ledger.references:
        return divide(task, splits, public, request.final_share)
    used = _by_usage(task, splits, public)
    whole = "live" in used.splits and "final" not in used.splits and not request.live_named
    if request.final_share is not None and (request.allow_overlap or not whole):
        remedy = "Give --ref ROLE=FILE with both splits in it, and no Usage column."
        raise fault("--final-share divides the new items of undivided references", remedy)
    if "live" not in used.splits or request.allow_overlap:
        return used
    files = used.splits["live"]
    blind = whole and _defines(task, "divide") and not _defines(task, "select")
    if not key:
        expected = whole and (benchmark.ledger.divided or request.final_share)
        if blind or expected or _has_most_items(benchmark, files, public):
            what = "this needs the board's key, as only the key can tell which items are final"
            raise fault(what, missing_key().problems[0].remedy, file=benchmark.folder)
        note = (
            "Without the key, the live split was not compared with the final one. "
            "If it has gained any final item, it will not be scored."
        )
        return Division(used.splits, used.how, unchecked=True, notes=[note])

    new = set(division_items(task, public, files).ids)
    strays = intruders(benchmark, key)
    live = current_ids(benchmark, "live", key) - strays
    final = current_ids(benchmark, "final", key) | strays
    # An update by the first release could put the whole final split into the live one.
    first = benchmark.ledger.references["live"][0] if live and final <= live else None
    if first and not final & stored_ids(benchmark, "live", first, key):
        live -= final
    if blind and (live & final or not new <= live):  # Its ids may not tell the splits apart.
        task.select({**public, **files}, live)
    if whole and _defines(task, "select") and _has_most(new, final - live) and _has_most(new, live):
        parts, notes = _as_before(benchmark, files, public, live, final, request.final_share, key)
        return Division({**used.splits, **parts}, used.how or "random", notes=notes)
    if request.final_share is not None:
        remedy = "Give the whole references, with the items of both splits."
        raise fault("this lacks most items of a split, so it cannot be divided as before", remedy)
    if "final" in used.splits:
        final |= set(division_items(task, public, used.splits["final"]).ids)
    _refuse_final_items(benchmark, new, live, final, whole=whole)
    return used


def overlaps(task: AnyTask, splits: Splits, public: Files) -> list[Problem]:
    """Return a warning for each split that a split which shows more gives away, or a part of."""
    kinds = [kind for kind in KINDS if kind in splits]
    pairs = list(combinations(kinds, 2))
    ids = {kind: set(division_items(task, public, splits[kind]).ids) for kind in kinds if pairs}
    remedy = "If that is a slip, give each split its own items before any run is scored."
    found = []
    for shown, hidden in pairs:
        if _same_answers(task, splits, shown, hidden):
            what = f"the {hidden} split has the same answers as the {shown} one"
        elif shared := ids[shown] & ids[hidden]:
            what = f"the {hidden} split shares {plural(len(shared), 'item')} with the {shown} one"
        else:
            continue
        found.append(Problem(f"{what}, which gives them away", remedy, code="splits-overlap"))
    if "live" in splits and PRIVATE in task.usage({**public, **splits["live"]}).values():
        what = "the live split has rows whose Usage is Private"
        found.append(Problem(what, "Give the file to `sealboard benchmark update` again."))
    return found


def _refuse_ignored_rows(benchmark: Benchmark, splits: Splits, public: Files, key: Key) -> None:
    """Refuse new items that come with no Usage. Nothing records which rows were Ignored."""
    task, stored = benchmark.task, benchmark.ledger.references
    for kind, files in splits.items():
        if kind not in stored or task.usage({**public, **files}):
            continue
        new = set(division_items(task, public, files).ids)
        new -= set().union(*(current_ids(benchmark, k, key) for k in stored if key or k == "open"))
        if new:
            found = f"its {plural(len(new), 'item')} in no split may be rows that were Ignored"
            raise fault(
                "the references were divided by Usage, but this has no Usage column, so "
                + (found if key else "only the key can tell if it has rows that were Ignored"),
                "Give the file with that column, or with no new items and with the key.",
                file=benchmark.folder,
            )


def _refuse_final_items(
    benchmark: Benchmark, new: Set[str], live: Set[str], final: Set[str], *, whole: bool
) -> None:
    """Refuse `new` live items that are final ones, or that may be those under other ids."""
    if entering := (new - live) & final:
        raise fault(
            f"this would bring {plural(len(entering), 'item')} of the final split into the live "
            "one, whose scores would give their answers away",
            "Leave them out, or give both splits whole in one --ref ROLE=FILE with no `live:`. "
            "If the splits are meant to overlap, add --allow-overlap.",
            file=benchmark.folder,
        )
    unknown = new - live - final
    if whole and live and _has_most(unknown, new) and len(new) > len(live) + len(final - live) / 2:
        raise fault(
            "most of these ids are in neither split, so this may hold the final split's answers "
            "under other ids",
            "Keep the ids as they were, or give each split its own file: --ref live:ROLE=FILE "
            "and --ref final:ROLE=FILE.",
            file=benchmark.folder,
        )


def _by_usage(task: AnyTask, splits: Splits, public: Files) -> Division:
    """Give each split the rows that a Usage column means for it, and drop that column."""
    parts = dict(splits)
    for kind, files in splits.items():
        if not (usage := task.usage({**public, **files})):
            if kind != "final":
                _refuse_private_rows(task, files)
            continue
        rows = {
            word: {key for key, used in usage.items() if used == word} for word in (PUBLIC, PRIVATE)
        }
        own = PRIVATE if kind == "final" else PUBLIC
        if not rows[own] or (kind == "open" and rows[PRIVATE]):
            raise fault(
                f"the Usage column does not fit the {kind} split",
                "Public rows are for the live split, and Private ones for the final split. "
                "Give a file that has both as --ref ROLE=FILE, or remove the column.",
            )
        parts[kind] = _select(task, files, public, rows[own])
        if kind == "live" and rows[PRIVATE] and "final" not in splits:
            parts["final"] = _select(task, files, public, rows[PRIVATE])
    return Division(parts, None if parts == splits else "usage")


def _refuse_private_rows(task: AnyTask, files: Files) -> None:
    """Refuse a solution file whose Usage column the task would pass over."""
    for file in files.values():
        if _USAGE_HEADER.match(file.data) and _PRIVATE_CELL.search(file.data):
            raise fault(
                f"this has Private rows in a Usage column, which {task.name} cannot divide by",
                "Give the Public rows as live:ROLE=FILE and the Private ones as final:ROLE=FILE.",
                file=file.name,
            )


def _as_before(
    benchmark: Benchmark,
    files: Files,
    public: Files,
    live: Set[str],
    final: Set[str],
    share: float | None,
    key: Key,
) -> tuple[Splits, list[str]]:
    """Keep each item in its split, and divide the new ones. Return the parts, and their counts."""
    task = benchmark.task
    items = division_items(task, public, files)
    ids = set(items.ids)
    parts: dict[Kind, set[str]] = {"live": ids & live, "final": ids & final}
    new = ids - live - final

    def place(kind: Kind, chosen: Iterable[str]) -> None:
        parts[kind] |= (taken := new.intersection(chosen))
        new.difference_update(taken)

    # An item that was dropped goes back to where it last was.
    ledger = benchmark.ledger.references
    past = [(kind, version) for kind in parts for version in ledger.get(kind, [])[:-1]]
    for kind, version in sorted(past, key=lambda p: (p[1].date, p[1].version), reverse=True):
        if new and not version.unchecked:
            with suppress(SealboardError):  # It may not fit the public files of today.
                place(kind, stored_ids(benchmark, kind, version, key))
    if items.groups:
        group = dict(zip(items.ids, items.groups, strict=True))
        for kind in reversed(parts):
            groups = {group[item] for item in parts[kind]}
            place(kind, [item for item in new if group[item] in groups])
    if new:
        share = share or len(final) / (len(live) + len(final))
        place("final", _draw(task, files, public, new, share))
        place("live", set(new))
    before: dict[Kind, Set[str]] = {"live": live, "final": final}
    notes = [
        f"The {kind} split keeps {plural(len(part & before[kind]), 'item')}, "
        f"gains {len(part - before[kind]):,} and loses {len(before[kind] - part):,}."
        for kind, part in parts.items()
    ]
    numbered = (set(map(str, range(first, first + len(ids)))) for first in (0, 1))
    if ids != live | final and ids in numbered:
        notes.append(
            "If the items are known by their lines, add and drop lines only at the end. "
            "Anywhere else, undo this: it moves answers from one split to the other."
        )
    return {kind: _select(task, files, public, part) for kind, part in parts.items()}, notes


def _draw(task: AnyTask, files: Files, public: Files, ids: Set[str], share: float) -> Set[str]:
    """Return about `share` of these items, stratified, with their groups whole."""
    items, rng = division_items(task, public, files), _rng()
    if items.groups:  # A part need not say which group each item is in.
        pairs = [pair for pair in zip(items.ids, items.groups, strict=True) if pair[0] in ids]
        with suppress(SealboardError):
            chosen = stratified([0] * len(pairs), share, rng, [group for _, group in pairs])
            return {item for (item, _), taken in zip(pairs, chosen, strict=True) if taken}
    else:
        with suppress(SealboardError):
            first, _ = task.divide(task.select({**public, **files}, ids), share, rng)
            return set(division_items(task, public, _own(first, files)).ids)
    return set(ids) if rng.random() < share else set()  # They are too few to divide.


def _has_most(ids: Set[str], of: Set[str]) -> bool:
    return 2 * len(ids & of) > len(of)


def _has_most_items(benchmark: Benchmark, files: Files, public: Files) -> bool:
    """Tell from public files alone whether `files` may be the undivided references."""
    task = benchmark.task
    if not _defines(task, "divide"):
        return False
    alone = task.derive_public({}, [files])
    listed = {**benchmark.public_files, **public}
    try:
        everything = task.derive_public({}, [{**files, **listed}])
    except SealboardError:
        return True
    own, whole = (sum(len(file.data) for file in some.values()) for some in (alone, everything))
    return own >= _MOST_OF_THE_LIST * whole


def _same_answers(task: AnyTask, splits: Splits, shown: Kind, hidden: Kind) -> bool:
    roles = {role.name for role in task.roles if role.holds_answers and role.required}
    # Two secret splits may share their answers, and be scored on other subsets of them.
    compared = roles if shown == "open" else splits[shown].keys() | splits[hidden].keys()
    first, second = (
        {role: file for role, file in splits[kind].items() if role in compared}
        for kind in (shown, hidden)
    )
    return bool(first) and same_files(first, second)


def same_files(first: Files, second: Files) -> bool:
    """Return whether two sets of files have the same roles and bytes."""
    return first.keys() == second.keys() and all(first[r].data == second[r].data for r in first)


def _select(task: AnyTask, files: Files, public: Files, ids: Set[str]) -> Files:
    return _own(task.select({**public, **files}, ids), files)


def _own(part: Files, whole: Files) -> Files:
    """Return a part without the public files that the task was handed with it."""
    return {role: part[role] for role in whole if role in part}


def _defines(task: AnyTask, method: str) -> bool:
    return inspect.unwrap(getattr(type(task), method)) is not getattr(Task, method)


def _rng() -> np.random.Generator:
    return np.random.default_rng(secrets.randbits(128))
