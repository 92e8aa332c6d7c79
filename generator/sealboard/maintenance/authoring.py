"""Adding a benchmark, and new versions of its references."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from sealboard.board.benchmark import Benchmark, named_by_role, role_of
from sealboard.board.benchmark_settings import BenchmarkSettings, LiveScores
from sealboard.board.home import home
from sealboard.board.keys import Key
from sealboard.board.ledger import KINDS, Kind, Ledger, Version, version_folder
from sealboard.board.membership import division_items, given_files
from sealboard.board.names import check_name
from sealboard.board.references import commit_to, open_references
from sealboard.board.renames import check_not_given_up
from sealboard.board.repository import Board
from sealboard.board.settings import make_settings
from sealboard.board.storage import Folder, sha256, write_file, write_folder
from sealboard.board.trust import trust
from sealboard.errors import Problem, Report, SealboardError, fault, suggestion
from sealboard.maintenance.changes import change_files
from sealboard.maintenance.disclosure import ATTEMPTS_TOTAL, precision_for, worst_scores
from sealboard.maintenance.division import (
    Division,
    Request,
    Splits,
    divide,
    divide_again,
    overlaps,
    same_files,
)
from sealboard.maintenance.programs import adopt_code, adopt_program, refuse_secrets
from sealboard.maintenance.scaffold import fill_template
from sealboard.reading.files import load_one
from sealboard.reading.source import LIMITS, MIB, Source
from sealboard.reading.trees import load_tree
from sealboard.tasks.base import AnyTask, Files
from sealboard.tasks.program import Program
from sealboard.tasks.registry import open_task, own_code


@dataclass(frozen=True)
class Draft:
    """A benchmark to add. With a `final_share`, that much of the live split becomes final."""

    slug: str
    task: str
    splits: Splits
    public: Files = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    metrics: Iterable[str] = ()
    settings: Mapping[str, object] = field(default_factory=dict)
    """Other keys of `benchmark.yml`."""
    final_share: float | None = None


@dataclass(frozen=True)
class Change:
    """A benchmark after its references were given, and what to tell the organiser."""

    benchmark: Benchmark
    warnings: Sequence[Problem] = ()
    notes: Sequence[str] = ()
    changed: bool = True


def lies_inside(board: Board, path: Path) -> bool:
    """Return whether a file or a folder, or what it links to, is where git would take it."""
    # Paths cannot be compared as text: on macOS and Windows, letter case does not count.
    places = (path.resolve(), path.parent.resolve())
    folders = (folder for start in places for folder in (start, *start.parents))
    return any(folder.is_dir() and folder.samefile(board.root) for folder in folders)


def load_reference(board: Board, kind: Kind, path: Path, *, verbatim: bool = False) -> Source:
    """Return a reference file, unless it is secret and lies where git would take it."""
    if kind != "open" and lies_inside(board, path):
        raise fault(
            "secret references must not lie inside the board, where git would publish them",
            "Move the file out of the board, and give its new path.",
            file=path,
        )
    return load_tree(path) if verbatim else load_one(path)


def add_benchmark(board: Board, draft: Draft, now: datetime) -> Change:
    """Check a draft, seal its secret splits, and write its folder at once."""
    folder = f"benchmarks/{check_name(draft.slug, 'benchmark')}"
    if (board.root / folder).exists():
        remedy = f"To correct its references, use `sealboard benchmark update {draft.slug}`."
        raise fault("the benchmark exists already", remedy, file=folder)
    check_not_given_up(board.benchmarks_and_suites(), "benchmark", draft.slug)
    task, code = open_task(draft.task, draft.options), own_code(draft.task)
    name, copied = adopt_code(task, code, draft.splits) if code else (draft.task, {})
    settings = make_settings(
        BenchmarkSettings,
        task=name,
        options=draft.options,
        metrics=[metric.name for metric in task.choose_metrics(list(draft.metrics))],
        **{"rules": {"attempts-per-day": 5, "attempts-total": ATTEMPTS_TOTAL}, **draft.settings},
    )
    if draft.task == "program":
        task, settings, copied = adopt_program(settings, draft.splits, draft.public)
    _check_splits(task, settings, draft.splits, draft.public)
    division = divide(task, draft.splits, draft.public, draft.final_share)
    splits = division.splits
    derived = task.derive_public(draft.public, list(draft.splits.values())) if splits else {}
    public = {**draft.public, **derived}
    suggested = task.public_options([{**public, **files} for files in splits.values()])
    if published := {name: value for name, value in suggested.items() if name not in draft.options}:
        task = open_task(draft.task, options := {**draft.options, **published})
        settings = settings.model_copy(update={"options": options})
    live_items = _check_splits(task, settings, splits, public)

    metrics, live = task.choose_metrics(settings.metrics), splits.get("live")
    limits = LiveScores(worst=worst_scores(task, metrics, {**public, **live}) if live else {})
    settings = settings.model_copy(update={"live_scores": settings.live_scores or limits})
    if "precision" not in draft.settings:
        precision = max(settings.precision, precision_for(limits))
        settings = settings.model_copy(update={"precision": precision})

    benchmark = Benchmark(board.root, draft.slug, settings, Ledger())
    ledger, files = _next_versions(board, benchmark, splits, live_items, "", now)
    files |= {f"public/{name}": data for name, data in named_by_role(public).items()}
    recorded = {"derived": sorted(derived), "divided": division.how}
    files["ledger.yml"] = ledger.model_copy(update=recorded).dump()
    files["benchmark.yml"] = fill_template(
        "benchmark.yml.j2",
        slug=draft.slug,
        settings=settings,
        task=task,
        kinds=[kind for kind in KINDS if kind in splits],
    )
    files["README.md"] = fill_template("benchmark.md.j2")
    if code:
        trust(code)
    write_folder(board.root / folder, files | copied)
    notes, slips = _review(task, draft.splits, draft.public)
    notes += [
        f"The option '{name}' is set from the references, so its value is public. It tells "
        f"nothing of any item. To keep it secret, add the benchmark with --option {name}= instead."
        for name in published
    ]
    warnings = [*slips, *overlaps(task, splits, draft.public)]
    return Change(board.benchmark(draft.slug), warnings, notes)


def correct_references(
    board: Board,
    slug: str,
    changes: Splits,
    request: Request,
    *,
    public: Files,
    reason: str,
    key: Key,
    now: datetime,
) -> Change:
    """Store what an organiser gives, divided as before. What is stored already is left alone."""
    before = _changeable(board, slug)
    task, given = before.task, {**given_files(before), **public}
    whole = {kind: _completed(before, kind, files, key) for kind, files in changes.items()}
    _check_given(task, whole, {**before.public_files, **public})
    for files in whole.values():  # A fault in a file is told before a key is asked for.
        division_items(task, given, files)
    division = divide_again(before, whole, given, request, key)
    splits = {k: _completed(before, k, files, key) for k, files in division.splits.items()}
    # Both splits get a version if either does, or the ledger would tell which had the correction.
    stored = all(_is_stored(before, kind, files, request, key) for kind, files in splits.items())
    kept = current_references(before, key, without=splits) if key else {}
    with _unquoted_if(sealed=bool(kept)):
        warnings = overlaps(task, {**kept, **splits}, given)
    if stored and same_files(given, given_files(before)):
        return Change(before, warnings, changed=False)
    division = replace(division, splits={} if stored else splits)
    after = _store(board, before, division, changes, public, reason, key, now)
    for kind, files in division.splits.items():
        with suppress(OSError):
            write_file(_memo(after.ledger.references[kind][-1], files), b"")
    warnings += _changed_item_lists(before, after)
    old = before.ledger.references
    if "live" in old and "final" not in old and "final" in splits and division.how:
        what = "the final split is made of items that were live until now"
        warnings.append(Problem(what, "Any live score shown so far has told of their answers."))
    # Files that were carried over are sealed, and a review could quote them.
    complete = {
        kind: files for kind, files in changes.items() if files.keys() == whole[kind].keys()
    }
    notes, slips = _review(task, complete, given)
    return Change(after, [*slips, *warnings], [*division.notes, *notes])


def update_references(
    board: Board, slug: str, changes: Splits, *, public: Files, reason: str, key: Key, now: datetime
) -> Benchmark:
    """Give splits a new version exactly as they are given, or change public files.

    The key is needed to carry over roles that are not given, and whenever a public file changes:
    every split must still fit it.
    """
    benchmark = _changeable(board, slug)
    splits = {kind: _completed(benchmark, kind, files, key) for kind, files in changes.items()}
    _check_given(benchmark.task, splits, {**benchmark.public_files, **public})
    return _store(board, benchmark, Division(splits), changes, public, reason, key, now)


def _store(
    board: Board,
    benchmark: Benchmark,
    division: Division,
    changes: Splits,
    public: Files,
    reason: str,
    key: Key,
    now: datetime,
) -> Benchmark:
    """Write the splits that `changes` were divided into, and the public files that go with them."""
    splits = division.splits
    if isinstance(task := benchmark.task, Program):
        refuse_secrets(task, splits, [task.program, *{**benchmark.public_files, **public}.values()])
    renew = public or _outgrow(benchmark, splits, roles={r for f in changes.values() for r in f})
    undivided = list(changes.values()) if division.how == "usage" else []
    derived = _derive_again(benchmark, splits, undivided, public, key) if renew else {}
    renewed = {**public, **derived}
    all_public = {**benchmark.public_files, **renewed}
    live_items = _check_splits(benchmark.task, benchmark.settings, splits, all_public)

    ledger, files = _next_versions(
        board, benchmark, splits, live_items, reason, now, division.unchecked
    )
    files |= {f"public/{name}": data for name, data in named_by_role(renewed).items()}
    still_derived = sorted((set(ledger.derived) - set(public)) | set(derived))
    divided = division.how if division.how == "usage" else ledger.divided or division.how
    ledger = ledger.model_copy(update={"derived": still_derived, "divided": divided})
    # Public files that had another extension go, and so does what a killed update has left.
    places = {version_folder(kind, ledger.references[kind][-1].version) for kind in splits}
    places |= {f"public/{role}" for role in renewed}
    stored = Folder(board.root, benchmark.folder)
    folders = tuple(f"{place}/" for place in places)
    old = {name: None for name in stored if role_of(name) in places or name.startswith(folders)}
    change_files(stored.path, {**old, **files, "ledger.yml": ledger.dump()}, durable=True)
    return replace(benchmark, ledger=ledger)


def current_references(benchmark: Benchmark, key: Key, without: Container[Kind] = ()) -> Splits:
    """Return the files that each split is scored against."""
    splits = (split for split in benchmark.scored_splits if split.kind not in without)
    return {s.kind: open_references(benchmark, s.kind, s.reference, key).files for s in splits}


def _changed_item_lists(before: Benchmark, after: Benchmark) -> list[Problem]:
    """Return a warning for each derived public file that an update has changed."""
    return [
        Problem(
            f"{file.name} has changed",
            "Git will show which items were added or dropped, and so their split. "
            "Runs that lack a new item score less, or are no longer valid.",
        )
        for role, file in before.public_files.items()
        if role in after.ledger.derived and file.data != after.public_files[role].data
    ]


def _changeable(board: Board, slug: str) -> Benchmark:
    benchmark = board.benchmark(slug)
    if benchmark.ledger.retired:
        raise fault("a retired benchmark cannot change", "Add a new one.", file=benchmark.folder)
    return benchmark


def _is_stored(benchmark: Benchmark, kind: Kind, files: Files, request: Request, key: Key) -> bool:
    """Return whether a split's current version is known to have these very files."""
    versions = benchmark.ledger.references.get(kind)
    if not versions or (versions[-1].unchecked and request.allow_overlap):
        return False
    if not (key or versions[-1].salt):
        return _memo(versions[-1], files).exists()
    return same_files(open_references(benchmark, kind, versions[-1], key).files, files)


def _memo(version: Version, files: Files) -> Path:
    """Return the empty file that says that this person stored these files as this version.

    It lets a repeated update be recognised without the key. On the board it could test guesses.
    """
    lines = (f"{role} {sha256(file.data)}" for role, file in sorted(files.items()))
    return home() / "updates" / sha256(version.digest, *lines)


def _completed(benchmark: Benchmark, kind: Kind, files: Files, key: Key) -> Files:
    versions = benchmark.ledger.references.get(kind)
    roles = (role for role in benchmark.task.roles if role.name in files)
    stored = set(versions[-1].roles) if versions else set()
    # A role that repeats is replaced as a whole, or none of its files could be dropped.
    kept = stored - set(files) - {name for role in roles for name in stored if role.has(name)}
    if not (versions and kept):
        return files
    old = open_references(benchmark, kind, versions[-1], key).files
    return {**{name: old[name] for name in sorted(kept)}, **files}


def _outgrow(benchmark: Benchmark, splits: Splits, roles: set[str]) -> bool:
    """Return whether the derived public files must be made again for splits with new `roles`.

    They are left alone if possible, as a change to them tells what a split has gained or lost.
    """
    wanted = set(benchmark.task.derive_public(given_files(benchmark), list(splits.values())))
    if wanted & roles or wanted - set(benchmark.public_files):
        return True
    try:
        _check_splits(benchmark.task, benchmark.settings, splits, benchmark.public_files)
    except SealboardError:
        return bool(wanted)
    return False


def _derive_again(
    benchmark: Benchmark, splits: Splits, undivided: Sequence[Files], public: Files, key: Key
) -> Files:
    """Return the derived public files after a change, which the other splits must fit too."""
    task, kept = benchmark.task, current_references(benchmark, key, without=splits)
    sources = [*kept.values(), *splits.values(), *undivided]
    if benchmark.ledger.divided == "usage":  # Only the list has the Ignored rows.
        sources += [{**benchmark.public_files, **files} for files in kept.values()]
    with _unquoted_if(sealed=bool(kept)):
        derived = task.derive_public({**given_files(benchmark), **public}, sources)
        _check_splits(
            task, benchmark.settings, kept, {**benchmark.public_files, **public, **derived}
        )
    return derived


@contextmanager
def _unquoted_if(*, sealed: bool) -> Iterator[None]:
    """Keep the content of sealed files out of the error that ends a block."""
    try:
        yield
    except SealboardError as error:
        raise error.redacted() if sealed else error from None


def _review(task: AnyTask, splits: Splits, public: Files) -> tuple[list[str], list[Problem]]:
    """Return a summary of references that the organiser has just given, and warnings of slips."""
    notes, report = [], Report()
    for kind, files in splits.items():
        task.note_encodings([*files.values(), *public.values()], report)
        lines = task.review_reference({**public, **files}, report)
        if kind != "open":
            task.review_secrecy({**public, **files}, report)
        notes += [f"  {kind + ': ' if len(splits) > 1 else ''}{line}" for line in lines]
    return notes, list(dict.fromkeys(report.warnings))


def _check_given(task: AnyTask, splits: Splits, public: Files) -> None:
    """Refuse roles that are unknown or lacking, and public files that would give answers away."""
    report, roles = Report(), {role.name: role for role in task.roles}
    secret = [
        file.data
        for kind, files in splits.items()
        for role, file in files.items()
        if kind != "open" and task.holds_answers(role)
    ]
    for name, file in public.items():
        if not task.role(name):
            report.error(f"{task.name} has no role '{name}'", suggestion(name, roles))
        elif task.holds_answers(name) or file.data in secret:
            remedy = "Give answers with --ref. For public answers, use --ref open:ROLE=FILE."
            report.error("this file holds answers, so it cannot be public", remedy, file=file.name)
    for kind, files in splits.items():
        with report.collecting(file=f"the {kind} split"):
            task.check_roles([*public.keys() & roles.keys(), *files])
    report.check()


def _check_splits(
    task: AnyTask, settings: BenchmarkSettings, splits: Splits, public: Files
) -> int | None:
    """Refuse files that the task cannot read or that do not go together, and count live items."""
    _check_given(task, splits, public)
    task.check_public(public, report := Report())
    report.check()
    task.read_public(public)
    live_items = None
    for kind, files in splits.items():
        reference = task.read_reference({**public, **files}, task.choose_metrics(settings.metrics))
        live_items = len(task.items(reference).ids) if kind == "live" else live_items
    return live_items


def _next_versions(
    board: Board,
    benchmark: Benchmark,
    splits: Splits,
    live_items: int | None,
    reason: str,
    now: datetime,
    unchecked: bool = False,
) -> tuple[Ledger, dict[str, bytes]]:
    """Return the ledger with a new version of each split, and the files that store them."""
    references = dict(benchmark.ledger.references)
    stored: dict[str, bytes] = {}
    for kind in filter(splits.__contains__, KINDS):
        recipients = board.keyring.recipients
        version, files = commit_to(benchmark, kind, splits[kind], recipients, reason, now)
        if kind == "live":
            version = version.model_copy(update={"unchecked": unchecked, "items": live_items})
        references[kind] = [*references.get(kind, []), version]
        stored |= files
    if large := [name for name, data in stored.items() if len(data) > LIMITS.sealed_bytes]:
        what = f"GitHub would refuse this file, as it is over {LIMITS.sealed_bytes // MIB} MiB"
        raise fault(what, "Leave out what scoring does not need.", file=large[0])
    return benchmark.ledger.model_copy(update={"references": references}), stored
