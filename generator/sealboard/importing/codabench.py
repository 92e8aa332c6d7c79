"""Importing a bundle: every benchmark is made aside, and only then put on the board."""

import posixpath
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from sealboard.board.benchmark import Benchmark
from sealboard.board.ledger import Kind
from sealboard.board.names import check_name
from sealboard.board.program import open_program
from sealboard.board.renames import check_not_given_up
from sealboard.board.repository import Board
from sealboard.board.site import BOARD_FILE, KEYS_FILE
from sealboard.board.storage import Folder as StoredFolder
from sealboard.board.storage import write_folder
from sealboard.errors import Problem, Report, SealboardError, fault
from sealboard.importing.answers import Answers
from sealboard.importing.bundle import SETTINGS_FILE, Bundle, Folder, load_bundle, unwrapped
from sealboard.importing.competition import Column, Task, read_competition
from sealboard.importing.pages import Pages, escaped, plain
from sealboard.importing.plan import Plan, plan_benchmarks
from sealboard.importing.settings import (
    benchmark_settings,
    list_unsupported,
    score_settings,
    shown_columns,
)
from sealboard.maintenance.authoring import Draft, add_benchmark, lies_inside
from sealboard.maintenance.changes import change_files
from sealboard.reading import names
from sealboard.reading.archives import write_zip
from sealboard.reading.source import MIB
from sealboard.reading.trees import Tree
from sealboard.tasks.program.scores import look_up, metric_name
from sealboard.words import capital

_LARGEST_DOWNLOAD = 25 * MIB
_LONGEST_CALL, _LONGEST_TRIAL = 3600, 60
_CODE = re.compile(r"(?i)(.*/)?(metadata(\.yaml)?|.*\.(py|sh|pl|r|js|jar))")
_PYTHON_2 = re.compile(rb"""(?m)^\s*print +["'\w]""")
_SAMPLE = "sample_result_submission"


@dataclass(frozen=True)
class Imported:
    """The new benchmarks, what of the bundle is not in them, and what to check before a push."""

    benchmarks: Sequence[Benchmark]
    left_out: Sequence[Problem]
    warnings: Sequence[Problem]


def import_bundle(board: Board, path: Path, slug: str, now: datetime) -> Imported:
    """Add the benchmarks of the bundle at `path` to a board: all of them, or none.

    Scoring programs are tried in the sandbox. Without one, they run only on a trusted `board`.
    """
    check_name(slug, "benchmark")
    if lies_inside(board, path):
        what = "a bundle must not lie inside the board, where git would publish its references"
        raise fault(what, "Move it out of the board, and give its new path.", file=path)
    importer = _Importer(board, load_bundle(path), slug, now)
    for plan in importer.plans:
        _check_free(board, plan.slug)
    with tempfile.TemporaryDirectory(prefix="sealboard-") as scratch:
        aside = Path(scratch)
        change_files(aside, {n: (board.root / n).read_bytes() for n in (BOARD_FILE, KEYS_FILE)})
        folders = {plan.slug: importer.benchmark(plan, aside) for plan in importer.plans}
    with ExitStack() as undo:
        for name, files in folders.items():
            write_folder(board.root / "benchmarks" / name, files)
            undo.callback(shutil.rmtree, board.root / "benchmarks" / name)
        change_files(board.root, importer.site_files)
        undo.pop_all()
    benchmarks = list(map(Board(board.root).benchmark, folders))
    return Imported(benchmarks, importer.left_out.warnings, importer.report.warnings)


def _check_free(board: Board, slug: str) -> None:
    if (board.root / "benchmarks" / check_name(slug, "benchmark")).exists():
        raise fault(
            "the benchmark exists already",
            f"To correct its references, use `sealboard benchmark update {slug}`. To import "
            "again, give another --slug or, if it has no runs yet, delete what the import added.",
            file=f"benchmarks/{slug}",
        )
    check_not_given_up(board.benchmarks_and_suites(), "benchmark", slug)


class _Importer:
    """Makes the files of each benchmark. Whatever is to be public passes `self.answers` first."""

    def __init__(self, board: Board, bundle: Bundle, slug: str, now: datetime) -> None:
        self.board, self.bundle, self.slug, self.now = board, bundle, slug, now
        self.left_out, self.report = Report(), Report()
        self.site_files: dict[str, bytes] = {}
        self.competition = read_competition(bundle.files[SETTINGS_FILE])
        self.plans = plan_benchmarks(bundle, self.competition, slug, self.left_out)
        references = [bundle.part(task.reference_data) for task in self.competition.tasks]
        self.answers = Answers(
            data for files in references for name, data in files.items() if name != "metadata"
        )
        self.columns = shown_columns(self.competition, self.left_out)
        list_unsupported(self.competition, self.left_out)

    def benchmark(self, plan: Plan, aside: Path) -> dict[str, bytes]:
        """Return a benchmark's files, by adding it to the scratch board in `aside`."""
        folder = aside / f"program-{plan.slug}"
        change_files(folder, self._program(plan))
        options = {"program": str(folder)}
        if seconds := plan.phase.execution_time_limit:
            options["seconds"] = str(min(seconds, _LONGEST_CALL))
        references = self._references(plan)
        downloads = self._downloads(plan)
        sample = _sample(downloads.get("starting-kit", {}))
        columns = self._given_columns(plan, folder, sample, references)
        summary = self._text(self.competition.description)
        draft = Draft(
            plan.slug,
            "program",
            {kind: {"reference": tree} for kind, tree in references.items()},
            {"sample": Tree.of(_SAMPLE, sample)} if sample else {},
            options,
            [metric_name(column.key) for column in columns],
            benchmark_settings(
                self.competition, plan.phase, plan.title, summary, columns, self._pages[2]
            ),
        )
        added = add_benchmark(Board(aside), draft, self.now)
        self.report.warnings += [new for new in added.warnings if new not in self.report.warnings]
        self._advise(added.benchmark, columns)
        zips = {f"public/{name}.zip": write_zip(files) for name, files in downloads.items()}
        readme = self._readme(plan, list(zips))
        return {**StoredFolder(aside, added.benchmark.folder), **zips, "README.md": readme}

    def _program(self, plan: Plan) -> Folder:
        path = plan.task.scoring_program
        kept = self._without_answers(path, plan.program)
        if code := [name for name in plan.program if name not in kept and _CODE.fullmatch(name)]:
            raise fault(
                "the scoring program would be public, and its code holds references",
                "Have it read them from its input's folder `ref`.",
                file=path,
                examples=code,
            )
        if not kept.keys() & {"metadata", "metadata.yaml"}:
            remedy = "Add one with a line such as 'command: python score.py $input $output'."
            raise fault("the scoring program has no file named metadata", remedy, file=path)
        if old := [name for name in kept if name.endswith(".py") and _PYTHON_2.search(kept[name])]:
            what = "this looks like Python 2, which cannot run here"
            self.report.warn(what, "Port it, in the benchmark's program/.", file=path, examples=old)
        return _tree(path, kept).files

    def _references(self, plan: Plan) -> dict[Kind, Tree]:
        found = {}
        for kind, (_, task) in plan.splits.items():
            if files := self.bundle.part(task.reference_data):
                old = self.competition.version.startswith("1")
                found[kind] = _tree(task.reference_data, unwrapped(files) if old else files)
            else:
                self.left_out.warn(
                    f"the {kind} references of {plan.slug}, which the bundle lacks",
                    f"Add them with `sealboard benchmark update {plan.slug} "
                    f"--ref {kind}:reference=FOLDER`. Until then, its scores are pending, and "
                    "the public files could not be searched for them.",
                )
        return found

    def _downloads(self, plan: Plan) -> dict[str, Folder]:
        """Return what participants can download by now for a benchmark, by name."""
        phase, phases = plan.phase, self.competition.phases
        started = [phases[0], *(p for p in phases if not p.start or p.start <= self.now)]
        public = {path for p in started for path in (p.starting_kit, p.public_data)}
        if self.competition.make_input_data_available and phase in started:
            public.add(plan.task.input_data)
        paths = {"starting-kit": phase.starting_kit, "public-data": phase.public_data}
        if plan.task.input_data not in paths.values():
            paths["input-data"] = plan.task.input_data
        paths = {name: path for name, path in paths.items() if path in public}
        needed = [
            path
            for phase, task in plan.splits.values()
            for path in (phase.starting_kit, phase.public_data, task.input_data)
        ]
        if private := [path for path in needed if path and path not in paths.values()]:
            what = "input data that was not public, and the downloads of later phases"
            remedy = "When participants may have them, put them in the benchmark's public/."
            self.left_out.warn(what, remedy, examples=private)
        found: dict[str, Folder] = {}
        for name, path in ((name, path) for name, path in paths.items() if path):
            files = self.bundle.part(path)
            if not files or sum(map(len, files.values())) > _LARGEST_DOWNLOAD:
                what = f"downloads that the bundle lacks, or of over {_LARGEST_DOWNLOAD // MIB} MiB"
                remedy = "Host them elsewhere, and link to them in the benchmark's README.md."
                self.left_out.warn(what, remedy, examples=[path])
            elif kept := self._without_answers(path, files):
                found[name] = kept
        return found

    def _without_answers(self, path: str, files: Folder) -> Folder:
        kept = {name: data for name, data in files.items() if not self.answers.may_be_in(data)}
        if withheld := [name for name in files if name not in kept]:
            self.left_out.warn(
                "files that hold references, or are archives that cannot be searched",
                "Add by hand any that may be public.",
                file=path,
                examples=withheld,
            )
        return kept

    def _given_columns(
        self, plan: Plan, program: Path, sample: Folder, references: Mapping[Kind, Tree]
    ) -> list[Column]:
        """Return the columns that the program fills on every split, as a run fails without one.

        Codabench leaves such a cell blank, and bundles rely on that.
        """
        task = open_program(program, {"seconds": str(_LONGEST_TRIAL)}, score_settings(self.columns))
        task.consent = self.board.trusted
        columns = self.columns
        for kind, reference in references.items():
            scores: Mapping[str, float] = {}
            if run := sample or self._guess_run(plan.splits[kind][1], reference):
                with suppress(SealboardError):  # The run may be at fault, and not the program.
                    scores = task.score(run, reference.files, ()).scores
            if given := [column for column in columns if look_up(scores, column.key) is not None]:
                columns = given
            else:
                self.report.warn(
                    "the scoring program is untried, or gave no score for the run that was at hand",
                    "Submit a valid run with --local, and score it. If that fails, `sealboard "
                    "logs` says why. Take out of 'metrics' any that the program does not give.",
                    examples=[plan.slug],
                )
        if lacking := [column.key for column in self.columns if column not in columns]:
            what = f"columns that the program of {plan.slug} did not fill when it was tried"
            remedy = "If it gives one for every valid run, add its key under 'metrics'."
            self.left_out.warn(what, remedy, examples=lacking)
        return columns

    def _guess_run(self, task: Task, reference: Tree) -> Folder:
        if task.ingestion_program:  # Solutions are code, and the program may wait for its output.
            return {}
        paths = [s.path for s in self.competition.solutions if task.index in s.tasks]
        return (self.bundle.part(paths[0]) if paths else {}) or reference.files

    def _advise(self, benchmark: Benchmark, columns: Sequence[Column]) -> None:
        place = [benchmark.slug]
        if not self.competition.make_programs_available:
            what = "the scoring program was private, and will be public"
            remedy = "Before you commit, read program/ for answers in any other form."
            self.report.warn(what, remedy, examples=place)
        if columns[0].key != self.competition.columns[0].key:
            what = "the column that ranked is left out, so another one ranks"
            self.report.warn(what, "The first of 'metrics' in benchmark.yml does.", examples=place)
        if benchmark.settings.rules.window(self.now) == "late":
            remedy = "To take runs, change or remove it in benchmark.yml."
            self.report.warn("the deadline has passed", remedy, examples=place)

    def _text(self, text: str) -> str:
        if self.answers.may_be_in((line := plain(text)).encode()):
            self.left_out.warn("a description that holds references", "Write it again.")
            return ""
        return line

    def _readme(self, plan: Plan, downloads: Sequence[str]) -> bytes:
        competition = self.competition
        pages, logo, terms = self._pages
        facts = [
            *((phase.name, phase.description) for phase, _ in plan.splits.values()),
            ("Reward", competition.reward),
            ("Contact", competition.contact_email),
        ]
        lines = [
            f"- **{escaped(plain(name) or 'Phase')}:** {escaped(text)}"
            for name, given in facts
            if (text := self._text(given))
        ]
        lines += [f"- Download [{posixpath.basename(path)}]({path})" for path in downloads]
        parts = [logo, "\n".join(lines), terms, *pages]
        return "\n".join(f"{part.strip()}\n" for part in parts if part.strip()).encode()

    @cached_property
    def _pages(self) -> tuple[list[str], str, str]:
        """Add what the benchmarks share to `site_files`. Return their sections, logo and terms."""
        competition, pages = self.competition, Pages(self.bundle, self.answers, self.left_out)
        images = f"images/{self.slug}"
        sections = [
            pages.convert(
                page.file,
                capital(plain(page.title or Path(page.file).stem).replace("_", " ")),
                level=2,
                image_folder=f"../../site/{images}",
            )
            for page in competition.pages
        ]
        terms = logo = ""
        title = f"{plain(competition.title) or self.slug}: terms"
        if competition.terms and (
            text := pages.convert(competition.terms, title, level=1, image_folder=f"../{images}")
        ):
            self._add_site_file(path := f"site/pages/{self.slug}-terms.md", text.encode())
            terms = f"Read the [terms](../../{path})."
        image = competition.image
        if name := image and pages.image(self.bundle.file(image), image):
            if self.board.slugs or self.board.settings.logo or name.endswith(".gif"):
                logo = f"![Logo](../../site/{images}/{name})"
            else:
                self.site_files[BOARD_FILE] = _with_logo(self.board, f"{images}/{name}")
        for name, data in pages.images.items():
            self._add_site_file(f"site/{images}/{name}", data)
        return sections, logo, terms

    def _add_site_file(self, name: str, data: bytes) -> None:
        if (path := self.board.root / name).exists() and path.read_bytes() != data:
            raise fault("this file exists already", "Delete it, or give another --slug.", file=name)
        self.site_files[name] = data


def _tree(path: str, files: Folder) -> Tree:
    if odd := [name for name in files if name != names.portable(name)]:
        remedy = "Rename it with letters, digits, '-', '_' and '.'."
        raise fault("a name cannot be kept on every system", remedy, file=path, examples=odd)
    names.refuse_clashes(list(files), path)
    return Tree.of(path, files)


def _sample(kit: Folder) -> Folder:
    """Return the example of a result submission, which starting kits have under a usual name."""
    files = Bundle(kit).part(_SAMPLE)
    return {names.portable(name): data for name, data in files.items()}


def _with_logo(board: Board, logo: str) -> bytes:
    text, line = (board.root / BOARD_FILE).read_bytes(), f"logo: {logo}".encode()
    changed, found = re.subn(rb"(?m)^(# )?logo:[^\r\n]*", line, text, count=1)
    return changed if found else b"%s\n%s\n" % (text.rstrip(), line)
