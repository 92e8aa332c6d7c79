"""Building a site from a board and its public results. The same inputs give the same bytes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from sealboard.board.records import RESULTS
from sealboard.board.repository import Board
from sealboard.board.site import BOARD_FILE
from sealboard.board.storage import sha256
from sealboard.board.trust import is_trusted
from sealboard.errors import Problem, Report, SealboardError, fault
from sealboard.progress import Advance, unwatched
from sealboard.render.api import to_json
from sealboard.render.catalogue import read_catalogue
from sealboard.render.feeds import sitemap
from sealboard.render.form import Library, installed_library, why_no_form
from sealboard.render.output import drafting, write_files
from sealboard.render.pages import File, Job, Pages
from sealboard.render.parallel import in_parallel
from sealboard.render.paths import MARKER
from sealboard.render.redirects import Redirects

SOURCES = ("site", "benchmarks", "submissions", RESULTS)
"""The folders of a board that its site is made from."""

_BATCH = 250
_COMMENTED_COLOUR = re.compile(rb"(?m)^colour:[ \t]+#[0-9a-fA-F]{3}")


class Site:
    """A board's site. Its files are made one at a time, so that a large one needs little memory."""

    def __init__(self, board: Board, library: Library | None = None) -> None:
        """Read a board. `library` is what its form seals with, by default the installed one."""
        library = installed_library() if library is None else library
        self.no_form = why_no_form(board, library)
        self._board, self._report = board, Report()
        _check_colour(board, self._report)
        self.catalogue = read_catalogue(board, self._report)
        self._pages = Pages(board, self.catalogue, {} if self.no_form else library, self._report)
        self._redirects = Redirects([view.benchmark for view in self.catalogue.views])

    @property
    def warnings(self) -> list[Problem]:
        """Return what has been left out so far, and why."""
        return list(dict.fromkeys([*self._report.errors, *self._report.warnings]))

    @property
    def left_out(self) -> list[str]:
        """Return the folders of the benchmarks, teams and runs that could not be read."""
        shown = {run.folder for view in self.catalogue.benchmarks for run in view.runs}
        shown |= {f"submissions/{team}" for team in self.catalogue.teams}
        places = (problem.file.split("/") for problem in self._report.errors)
        folders = {
            "/".join(parts[: 4 if len(parts) > 3 else 2])
            for parts in places
            if parts[0] == "submissions"
        }
        return [f"benchmarks/{slug}" for slug in self.catalogue.unavailable] + sorted(
            folders - shown
        )

    def check_whole(self) -> None:
        """Raise unless every benchmark could be read, but for those whose code lacks consent."""
        declined = {
            slug for slug in self.catalogue.unavailable if _lacks_consent(self._board, slug)
        }
        if slugs := [slug for slug in self.catalogue.unavailable if slug not in declined]:
            what = f"{', '.join(slugs)} cannot be read, so the site is left as it was"
            remedy = "Correct that, or build the rest with `sealboard build --partial`."
            raise SealboardError(*dict.fromkeys(self._report.errors), Problem(what, remedy))

    def files(self, progress: Advance = unwatched) -> Iterator[tuple[str, bytes]]:
        """Yield each file's path and content."""
        sums, first, jobs = {}, list(self._pages.board_files()), self._pages.page_jobs()
        for path, data in self._encoded(chain(first, (job() for job in jobs))):
            sums[path] = sha256(data)
            progress(len(sums), max(len(sums), len(first) + len(jobs)))
            yield path, data
        yield from self._index_files(sums)

    def write(self, folder: Path, progress: Advance) -> None:
        """Write the same files in a new folder, on several cores if they are many."""
        jobs = self._pages.page_jobs()
        batches = [jobs[start : start + _BATCH] for start in range(0, len(jobs), _BATCH)]

        def write_batch(batch: Sequence[Job]) -> dict[str, str]:
            return write_files(folder, self._encoded(job() for job in batch))

        with in_parallel(write_batch, batches) as written:
            sums = write_files(folder, self._encoded(self._pages.board_files()))
            for done, more in enumerate(written, 1):
                sums |= more
                progress(done, len(batches))
        write_files(folder, self._index_files(sums))

    def _encoded(self, files: Iterable[File]) -> Iterator[tuple[str, bytes]]:
        encoded = ((path, data.encode() if isinstance(data, str) else data) for path, data in files)
        return self._redirects.add_to(encoded)

    def _index_files(self, sums: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        """Yield the files that list the others: the sitemap, then `build.json`."""
        if address := self.catalogue.settings.address:
            pages = [path for path in sums if f"/{path}".endswith("/index.html")]
            moved = {old for page in pages for old in self._redirects.old_paths(page)}
            data = sitemap(address, [page for page in pages if page not in moved]).encode()
            sums = sums | {"sitemap.xml": sha256(data)}
            yield "sitemap.xml", data
        marker = {
            "format": 1,
            "generator": "sealboard",
            "digest": sha256("".join(f"{sums[path]}  {path}\n" for path in sorted(sums))),
            "entries": sorted({path.partition("/")[0] for path in sums}),
        }
        yield MARKER, f"{to_json(marker)}\n".encode()


def _lacks_consent(board: Board, slug: str) -> bool:
    with suppress(SealboardError):
        codes = [part.task_file for part in board.parts(slug)]
        return not board.trusted and any(code and not is_trusted(code) for code in codes)
    return False


def _check_colour(board: Board, report: Report) -> None:
    if not board.settings.colour and _COMMENTED_COLOUR.search(
        (board.root / BOARD_FILE).read_bytes()
    ):
        what = "the colour is not used, as YAML takes # for the start of a comment"
        report.warn(what, 'Put it in quotes, such as colour: "#0b6e69".', file=BOARD_FILE)


@dataclass(frozen=True)
class Built:
    """What a build put on the site. `pending` counts the runs that `score` has yet to score."""

    benchmarks: int
    runs: int
    pending: int
    warnings: Sequence[Problem]
    left_out: Sequence[str]
    no_form: Problem | None
    """Why the Submit pages show the command alone, if they do."""


def build_site(
    board: Board, out: Path, *, partial: bool = False, progress: Advance = unwatched
) -> Built:
    """Write a board's site to a folder. If that fails, the folder stays as it was.

    A benchmark that cannot be read fails the build, unless it may be `partial`. A team or a run
    never does, as those are not the organisers' to keep right.
    """
    out, root = out.resolve(), board.root.resolve()
    if any(out.is_relative_to(root / source) for source in SOURCES):
        what = "the site cannot be built inside a folder that it is made from"
        raise fault(what, "Give --out another folder.", file=out)
    with drafting(out) as folder:
        site = Site(board)
        if not partial:
            site.check_whole()
        site.write(folder, progress)
    views = site.catalogue.benchmarks
    pending = {
        run.folder
        for view in views
        for split in view.published
        if split.split.versions
        for run in split.table.pending
    }
    runs = sum(len(view.runs) for view in views)
    return Built(len(views), runs, len(pending), site.warnings, site.left_out, site.no_form)
