"""A benchmark: a folder in `benchmarks/` with its settings, ledger, task and public files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.ledger import KINDS, Kind, Ledger, Version
from sealboard.board.official import OfficialList, OfficialRun, published_runs, read_official
from sealboard.board.program import FOLDER, open_program
from sealboard.board.records import RESULTS
from sealboard.board.reported import Reported, read_reported
from sealboard.board.run import Run
from sealboard.board.settings import make_settings
from sealboard.board.storage import Folder, sha256, write_file
from sealboard.board.trust import is_trusted
from sealboard.board.worktree import Worktree
from sealboard.errors import SealboardError, fault, suggestion
from sealboard.metrics.base import Metric
from sealboard.reading.files import only, unpack
from sealboard.reading.source import Limits, Source
from sealboard.reading.trees import Tree
from sealboard.tasks.base import AnyTask, Files
from sealboard.tasks.none import NO_TASK, NoTask
from sealboard.tasks.registry import find_task, load_task_file
from sealboard.tasks.signature import signature, without_versions


@dataclass(frozen=True)
class Split:
    """A part of a benchmark with its own references, of which it may have none yet."""

    kind: Kind
    name: str
    versions: tuple[Version, ...]
    shown: bool
    """Whether its scores are published."""
    secret: bool
    """Whether its answers are sealed."""
    ladder: bool
    late: bool = False
    """Whether this is the split as it shows late runs, of which it tells less."""

    @property
    def told(self) -> bool:
        """Return whether a team learns its own scores, be it in public or in private."""
        return self.shown or self.kind == "live"

    @property
    def reference(self) -> Version:
        """Return the version that runs are scored against."""
        return self.versions[-1]

    @property
    def as_late(self) -> "Split":
        """Return the split as it shows late runs."""
        return replace(self, ladder=False, late=True)


@dataclass(frozen=True)
class Benchmark:
    """A benchmark of the board at `root`. A `trusted` one may run its own task code unasked."""

    root: Path
    slug: str
    settings: BenchmarkSettings
    ledger: Ledger
    trusted: bool = False
    worktree: Worktree = field(default_factory=Worktree, compare=False)

    @property
    def folder(self) -> str:
        """Return the benchmark's folder in the board."""
        return f"benchmarks/{self.slug}"

    @property
    def settings_file(self) -> str:
        """Return the path of its `benchmark.yml` in the board."""
        return f"{self.folder}/benchmark.yml"

    @property
    def title(self) -> str:
        """Return the name to show."""
        return self.settings.title or self.slug

    @cached_property
    def limits(self) -> Limits:
        """Return the limits that runs are read under."""
        return self.settings.limits.for_reading()

    @cached_property
    def splits(self) -> list[Split]:
        """Return the splits that have references or settings, in the order open, live, final."""
        retired, revealed = self.ledger.retired is not None, self.ledger.revealed is not None
        shown = {"open": True, "live": not self.keeps_scores_private, "final": revealed}
        return [
            Split(
                kind=kind,
                name=self.settings.split(kind).name or kind,
                versions=tuple(self.ledger.references.get(kind, ())),
                shown=shown[kind],
                secret=kind != "open" and not retired,
                ladder=self.settings.split(kind).ladder and not retired,
            )
            for kind in KINDS
            if kind in self.ledger.references or kind in self.settings.splits
        ]

    @property
    def keeps_scores_private(self) -> bool:
        """Return whether each team sees only its own live scores, for now."""
        return self.settings.rules.private_scores and not self.closed

    @property
    def sealing(self) -> str:
        """Return how new runs are stored. A rival could send a plain one to learn its score."""
        is_plain = self.settings.runs == "plain"
        return (
            "sealed-until-retired" if is_plain and self.keeps_scores_private else self.settings.runs
        )

    @property
    def demands_anonymity(self) -> bool:
        """Return whether runs must be anonymous, for now."""
        return self.settings.rules.anonymous and not self.closed

    @property
    def scored_splits(self) -> list[Split]:
        """Return the splits that have references."""
        return [split for split in self.splits if split.versions]

    def kind_of(self, name: str) -> Kind:
        """Return the kind of split that a name stands for: its kind, or its own name."""
        known: dict[str, Kind] = {kind: kind for kind in KINDS}
        known |= {split.name: split.kind for split in self.splits}
        if name not in known:
            raise fault(f"there is no split '{name}'", suggestion(name, known))
        return known[name]

    def is_baseline(self, run: Run) -> bool:
        """Return whether a run is shown for comparison only."""
        return run.team in self.settings.baselines or run.id in self.settings.baselines

    def eligible(self, runs: Iterable[Run]) -> dict[str, Run]:
        """Return the runs that are neither disqualified nor late, by `team/run`."""
        barred = self.ledger.disqualified
        return {run.id: run for run in runs if run.id not in barred and not self.is_late(run)}

    def late(self, runs: Iterable[Run], split: Split) -> dict[str, Run]:
        """Return the late runs that a split shows, by `team/run`. Only the last split has any."""
        if not self.closed or split.kind not in [last.kind for last in self.scored_splits[-1:]]:
            return {}
        barred = self.ledger.disqualified
        return {run.id: run for run in runs if run.id not in barred and self.is_late(run)}

    @property
    def closed(self) -> datetime | None:
        """Return when its final scores or its answers came out. Any run after that is late."""
        return self.ledger.revealed or self.ledger.retired

    @property
    def takes_late_runs(self) -> bool:
        """Return whether teams can send late runs now."""
        return bool(self.settings.rules.late_runs and self.closed and not self.ledger.retired)

    @cached_property
    def official(self) -> OfficialList | None:
        """Return the official runs, or None while every run is official."""
        if not self.closed:
            return None
        results = self.root / RESULTS / (self.ledger.names or [self.slug])[0]
        if listed := read_official(self.closed, self.root / self.folder, results):
            return listed
        for split in self.scored_splits[-1:]:
            if (standings := results / "standings" / f"{split.kind}.json").is_file():
                runs = {id: OfficialRun(digests=[]) for id in self.ledger.disqualified}
                runs |= published_runs(standings)
                lasting = {self._with_team_name(id, 0): run for id, run in runs.items()}
                return OfficialList(closed=self.closed, runs=lasting)
        return None

    @cached_property
    def official_names(self) -> dict[str, list[str]]:
        """Return the names of each team's official runs that are not disqualified."""
        found: dict[str, list[str]] = {}
        for id in map(self.present_id, self.official.runs if self.official else ()):
            team, _, name = id.partition("/")
            found.setdefault(team, []).extend([] if id in self.ledger.disqualified else [name])
        return found

    def read_official_runs(self) -> Mapping[str, OfficialRun]:
        """Return the official runs as the files have them now, for a command that changes them."""
        listed = replace(self).official
        return listed.runs if listed else {}

    def official_run(self, run: Run) -> OfficialRun | None:
        """Return what is listed as official under a run's name, whatever its files are now."""
        return self.official.runs.get(self.lasting_id(run)) if self.official else None

    def is_late(self, run: Run) -> bool:
        """Return whether a run's files came after the close, and were not made official."""
        listed = self.official_run(run)
        return self.official is not None and not (listed and listed.has(run))

    def official_reason(self, run: Run) -> str:
        """Return why a run that came after the close is official, if it is."""
        listed = self.official_run(run)
        return listed.reason if listed and listed.has(run) else ""

    def lasting_id(self, run: Run) -> str:
        """Return `team/run` with the team's first name, which no rename changes."""
        return self._with_team_name(run.id, 0)

    def present_id(self, id: str) -> str:
        """Return a `team` or a `team/run` with the name that the team has now."""
        return self._with_team_name(id, -1)

    def _with_team_name(self, id: str, which: int) -> str:
        team, slash, run = id.partition("/")
        names = next((names for names in self.ledger.team_names if team in names), [team])
        return names[which] + slash + run

    @cached_property
    def reported(self) -> Reported:
        """Return the results and ratings that an organiser has entered."""
        return read_reported(self.root, self.slug)

    @property
    def has_task(self) -> bool:
        """Return whether it can take runs, and does not just list reported results."""
        return self.settings.task != NO_TASK

    @property
    def has_program(self) -> bool:
        """Return whether a scoring program scores it."""
        return self.settings.task == "program"

    @property
    def task_file(self) -> Path | None:
        """Return the benchmark's own task code, if it has any: a file, or a folder."""
        name = self.settings.task
        return self._own("task", name) if name.endswith((".py", "/")) else None

    @property
    def program_folder(self) -> Path:
        """Return the folder of its scoring program."""
        if self.settings.options.get("program", FOLDER) != FOLDER:  # The workflows look for it.
            what = f"on a board, the program's folder is always named '{FOLDER}'"
            raise fault(what, "Rename it, and remove the option.", file=self.settings_file)
        return self._own("program", FOLDER)

    def _own(self, what: str, name: str) -> Path:
        path = self.root / self.folder / name
        if (
            path.name != name.rstrip("/")
            or name[0] == "."
            or path.is_symlink()
            or not path.exists()
        ):
            raise fault(
                f"the {what} '{name}' is not in the benchmark's folder",
                "Put it there, and give only its name.",
                file=self.settings_file,
            )
        return path

    @cached_property
    def task(self) -> AnyTask:
        """Return the task, with its options."""
        if not self.has_task:
            return NoTask([metric.named(name) for name, metric in self.reported.metrics.items()])
        code = self.task_file
        if code and not (self.trusted or is_trusted(code)):
            raise fault(
                "this benchmark has its own task code, which you have not agreed to run",
                "Read it, then repeat the command with --trust-task.",
                file=f"{self.folder}/{code.name}",
            )
        try:
            if code:
                return load_task_file(code, self.settings.options)
            if self.has_program:
                task = open_program(
                    self.program_folder, self.settings.options, self.settings.scores
                )
                task.consent |= self.trusted
                return task
            return find_task(self.settings.task, self.settings.options)
        except SealboardError as error:
            raise error.placed(self.settings_file) from None

    @cached_property
    def metrics(self) -> list[Metric]:
        """Return the metrics, the ranking one first."""
        task = self.task
        try:
            if not (self.settings.metrics or task.metrics):
                listed = "the program's keys" if self.has_task else "them in reported.yml,"
                raise fault("no metrics are named", f"List {listed} under 'metrics'.")
            metrics = task.choose_metrics(self.settings.metrics)
            names, percent = [metric.name for metric in metrics], self.settings.percent
            for name in percent if isinstance(percent, list) else ():
                if name not in names:
                    raise fault(f"percent names no metric '{name}'", suggestion(name, names))
            return metrics
        except SealboardError as error:
            raise error.placed(self.settings_file) from None

    @cached_property
    def public_files(self) -> dict[str, Source]:
        """Return the files in `public/`, by role. Files of no role are only for people."""
        roles = {role.name for role in self.task.roles if not role.holds_answers}
        folder = Folder(self.root, f"{self.folder}/public")
        if self.has_program:
            names = [name for name in folder if name.startswith(tuple(f"{r}/" for r in roles))]
        else:
            names = [name for name in folder if role_of(name) in roles and "/" not in name]
        return by_role(f"{self.folder}/public", {name: folder[name] for name in names})

    @cached_property
    def public(self) -> Any:
        """Return what the task needs to validate a run."""
        return self.task.read_public(self.public_files)

    @cached_property
    def _public_digest(self) -> str:
        files = sorted(self.public_files.items())
        return sha256(*(f"{role} {sha256(file.data)}" for role, file in files))

    def signature(self, split: Split, *, versions: bool = True) -> str:
        """Return what a split's scores depend on, with or without the software's versions."""
        # Public files can change scores, so they count as part of the references.
        digest = sha256(split.reference.digest, self._public_digest)
        reference = f"v{split.reference.version}.{digest[:10]}"
        if versions:
            return signature(self.task, self.metrics, reference, split.reference.roles)
        return without_versions(self.task.signature(reference))

    def record(self, **changes: object) -> "Benchmark":
        """Write changes to the ledger, and return the benchmark as it is now."""
        ledger = make_settings(Ledger, **{**dict(self.ledger), **changes})
        write_file(self.root / self.folder / "ledger.yml", ledger.dump(), durable=True)
        return replace(self, ledger=ledger)


def role_of(name: str) -> str:
    """Return the role of a stored file, which is named after it."""
    return name.partition(".")[0]


def named_by_role(files: Files) -> dict[str, bytes]:
    """Return files as they are stored: each named after its role, with its own extension.

    A tree is a folder named after its role, in which its files keep their names.
    """
    stored: dict[str, bytes] = {}
    for role, file in sorted(files.items()):
        if isinstance(file, Tree):
            stored |= {f"{role}/{name}": data for name, data in file.files.items()}
        else:
            suffix = PurePosixPath(file.name).suffix.lower()
            usual = suffix[1:].isalnum() and suffix.isascii()
            stored[role + (suffix if usual else ".txt")] = file.data
    return stored


def by_role(folder: str, stored: Mapping[str, bytes]) -> dict[str, Source]:
    """Return stored files by role, unpacked."""
    trees: dict[str, dict[str, bytes]] = {}
    for name in (name for name in stored if "/" in name):
        role, _, inner = name.partition("/")
        trees.setdefault(role, {})[inner] = stored[name]
    files: dict[str, Source] = {r: Tree.of(f"{folder}/{r}", tree) for r, tree in trees.items()}
    for name, data in ((name, stored[name]) for name in stored if "/" not in name):
        if role_of(name) in files:
            raise fault(f"two files have the role '{role_of(name)}'", "Remove one.", file=folder)
        files[role_of(name)] = replace(only(unpack(name, data)), name=f"{folder}/{name}")
    return files
