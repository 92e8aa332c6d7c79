"""Changing who can open a board: every sealed file is sealed again.

The list of holders is written last, and each file is replaced at once. So after an interruption
every file opens with the old key or the new, and running the command again finishes the work.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sealboard.board.anonymous import reseal_details, sealed_details
from sealboard.board.keys import Key, check_key_place, load_key, new_key, save_key
from sealboard.board.official import DisplacedRun
from sealboard.board.records import RESULTS
from sealboard.board.references import open_references, record_sealed
from sealboard.board.repository import Board
from sealboard.board.run import RUN_FILE, SEALED_RUN, Run
from sealboard.board.sealing import (
    SUFFIX,
    WrongKeyError,
    count_recipients,
    decrypt,
    encrypt,
    recipient,
    recipients_of,
)
from sealboard.board.site import KEYS_FILE, Holder, Keyring
from sealboard.board.storage import is_litter, write_file
from sealboard.board.submission import write_details
from sealboard.errors import Problem, Report, SealboardError, fault, suggestion
from sealboard.git import ask_git
from sealboard.maintenance.official import carry_official
from sealboard.results.attempts import History

_REMADE = re.compile(rf"{RESULTS}/[^/]+/(scores|items|judging/packets)/")
"""Files that are made again from main if they do not open."""


@dataclass
class Resealed:
    """How many files were sealed again, and those that could not be."""

    count: int = 0
    left: list[Problem] = field(default_factory=list)


def rotate(board: Board, old: Key, new_file: Path) -> tuple[Key, Resealed]:
    """Put a new key in place of `old`. A `new_file` that exists is taken as the new key."""
    holders = board.keyring.holders
    if new_file.is_file() and not new_file.stat().st_size:  # As a killed rotation leaves it.
        new_file.unlink()
    if new_file.exists():
        check_key_place(new_file, board.root)
        new = load_key(new_file)
        if not new.public or set(new.public) & set(old.public):
            raise fault(
                "this is not a new age key", "Name a file that does not exist.", file=new_file
            )
    else:
        new = new_key()
    if not any(holder.key in (*old.public, *new.public) for holder in holders):
        raise fault(
            f"this is the wrong key: its public key is not one of those in {KEYS_FILE}",
            "Give the age key that is to be replaced.",
            file=old.origin,
        )
    both = Key(new.secrets + old.secrets, old.origin)
    _check_ready(board, both)
    if not new_file.exists():
        save_key(new, new_file, board.root)
    renewed = [
        Holder(name="Maintainers" if h.demo else h.name, key=new.public[0], team=h.team)
        if h.key in old.public
        else h
        for h in holders
    ]
    return new, _reseal(board, renewed, both)


def add_holder(board: Board, holder: Holder, key: Key) -> Resealed:
    """Let another key open the board."""
    holders = board.keyring.holders
    if not holder.name:
        raise fault("a holder needs a name", "Give the one that the site should list.")
    recipient(holder.key)
    if any(holder.name == other.name or holder.key == other.key for other in holders):
        raise fault("a holder has this name or key already", "Give a new one.", file=KEYS_FILE)
    _check_ready(board, key)
    return _reseal(board, [*holders, holder], key)


def remove_holder(board: Board, name: str, key: Key) -> Resealed:
    """Stop a key from opening the board's files. It still opens their history in git."""
    holders = board.keyring.holders
    staying = [holder for holder in holders if holder.name != name]
    if len(staying) == len(holders):
        remedy = suggestion(name, [holder.name for holder in holders])
        raise fault("there is no such holder", remedy, file=KEYS_FILE, examples=[name])
    if not staying or (key.public and not any(holder.key in key.public for holder in staying)):
        raise fault("a holder cannot remove their own key", "Use the key of a holder who stays.")
    _check_ready(board, key)
    _check_nothing_is_lost(board, key)
    return _reseal(board, staying, key)


def reseal(board: Board, key: Key) -> Resealed:
    """Seal everything again to the holders as they are."""
    _check_ready(board, key)
    return _reseal(board, board.keyring.holders, key)


def lacks_holders(board: Board, run: Run, key: Key | None = None) -> bool:
    """Return whether a run is sealed to fewer keys than it should be.

    Only with the `key` are its team's keys known. Without, one of them can pass for a holder's.
    """
    if isinstance(run, DisplacedRun):
        return False
    if not run.sealed or (count := count_recipients(run.stored[SEALED_RUN])) is None:
        return False
    archive = decrypt(run.stored[SEALED_RUN], key, file=run.folder) if key else b""
    return count < len(recipients_of(archive, board.keyring.recipients))


def reseal_run(board: Board, run: Run, key: Key) -> None:
    """Seal one run again to the holders as they are. It keeps its receipt."""
    name = f"{run.folder}/{SEALED_RUN}"
    _replace(board, name, decrypt(run.stored[SEALED_RUN], key, file=name), board.keyring)
    if run.settings.sealed_details:
        write_details(board, reseal_details(run, board.keyring.recipients, key))


def _check_nothing_is_lost(board: Board, key: Key) -> None:
    """Refuse to remove a holder while theirs may be the only key that opens something."""
    report = Report()
    details = {f"{run.folder}/{RUN_FILE}": sealed_details(run) for run in _anonymous_runs(board)}
    for name in [*_sealed_files(board, "submissions", RESULTS), *details]:
        if _REMADE.match(name):
            continue
        try:
            decrypt(details.get(name) or (board.root / name).read_bytes(), key, file=name)
        except WrongKeyError:
            report.error(
                "your key does not open this, and the holder's may be the last one that does",
                "Have them run `sealboard keys reseal` first, or use a key file that has both "
                "keys. If no key opens it, take it out of the board.",
                file=name,
            )
        except SealboardError:
            continue  # No key opens a damaged file.
    report.check()


def _check_ready(board: Board, key: Key) -> None:
    """Refuse to start if something would be left to a key that is then thrown away."""
    if not (board.root / RESULTS / ".git").exists() and _has_results_branch(board.root):
        raise fault(
            "the branch `results` is not checked out here, and must change together with main",
            "Remove any such folder, then run `git worktree add results results`.",
            file=RESULTS,
        )
    for folder in (board.root, board.root / RESULTS):
        tracked = ask_git(folder, "ls-files", "-t", "--", f"*{SUFFIX}") or b""
        if any(line.startswith(b"S ") for line in tracked.splitlines()):
            what = "this is a sparse checkout, which lacks files that must be sealed again"
            raise fault(what, "Run `git sparse-checkout disable` in it.", file=folder)
    for benchmark in map(board.benchmark, board.slugs):
        for split in benchmark.splits:
            for version in split.versions:
                open_references(benchmark, split.kind, version, key)
    for name in _sealed_files(board, "benchmarks"):
        decrypt((board.root / name).read_bytes(), key, file=name)


def _has_results_branch(root: Path) -> bool:
    refs = [f"refs/heads/{RESULTS}", f"refs/remotes/*/{RESULTS}"]
    return (root / ".git").exists() and bool(ask_git(root, "for-each-ref", *refs))


def _sealed_files(board: Board, *folders: str) -> list[str]:
    paths = (path for folder in folders for path in (board.root / folder).rglob(f"*{SUFFIX}"))
    found = (path.relative_to(board.root) for path in paths if not path.is_symlink())
    return sorted(path.as_posix() for path in found if not any(map(is_litter, path.parts)))


def _anonymous_runs(board: Board) -> list[Run]:
    runs = (run for slug in board.slugs for run in board.runs(slug, Report(), private=True))
    return [run for run in runs if run.settings.sealed_details]


def _reseal(board: Board, holders: Sequence[Holder], key: Key) -> Resealed:
    keyring, done = Keyring(holders=list(holders)), Resealed()
    for name in _sealed_files(board, "benchmarks", "submissions", RESULTS):
        try:
            plain = decrypt((board.root / name).read_bytes(), key, file=name)
        except SealboardError as error:
            if not (isinstance(error, WrongKeyError) and "/packets/" in name):  # A judge's own.
                done.left += error.problems
            continue
        _replace(board, name, plain, keyring)
        done.count += 1
    for run in _anonymous_runs(board):
        try:
            write_details(board, reseal_details(run, keyring.recipients, key))
            done.count += 1
        except SealboardError as error:
            done.left += error.problems
    for benchmark in map(board.benchmark, board.slugs):
        record_sealed(benchmark)
    write_file(board.root / KEYS_FILE, keyring.dump(), durable=True)
    return done


def _replace(board: Board, name: str, plain: bytes, keyring: Keyring) -> None:
    sealed = encrypt(plain, recipients_of(plain, keyring.recipients))
    _carry_provenance(board, name, sealed)
    write_file(board.root / name, sealed, durable=not name.startswith(RESULTS))


def _carry_provenance(board: Board, name: str, sealed: bytes) -> None:
    match name.split("/"):
        case ["submissions", team, slug, run_name, file] if file == SEALED_RUN:
            with Report().collecting():
                run = board.stored_run(slug, team, run_name)
                resealed = replace(run, stored={SEALED_RUN: sealed})
                History(board.benchmark(slug)).carry_receipt(run, resealed)
                carry_official(board.benchmark(slug), [(run, resealed)])
