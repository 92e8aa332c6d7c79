"""One folder or archive to a run for each part of a suite."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from sealboard.board.repository import Board
from sealboard.board.run import Run, RunSettings
from sealboard.board.storage import write_file
from sealboard.board.submission import prepare_details, prepare_run
from sealboard.board.suite import Suite
from sealboard.errors import Problem, Report, suggestion
from sealboard.reading.files import PAPERWORK, load, reading
from sealboard.reading.names import is_litter
from sealboard.reading.source import Source
from sealboard.reading.trees import TREE_LIMITS, load_tree

_ARCHIVE = re.compile(r"(?i)\.(zip|tgz|tar(\.\w+)?)\Z")


def load_parts(suite: Suite, path: Path, report: Report) -> dict[str, list[Source]]:
    """Return the files for each part that a folder or archive has. Faults go into `report`."""
    loaded = {}
    with _top_level(suite, path) as paths:
        for slug, own in _by_part(suite, paths, report).items():
            part, found = suite.parts[slug], Report()
            with found.collecting():
                files = (file for one in own for file in part.task.load_run(one, part.limits))
                loaded[slug] = list({file.name: file for file in files}.values())
            inside = f"{own[0].parent}{os.sep}"  # A temporary folder means nothing to the reader.
            named = [replace(p, file=p.file.removeprefix(inside)) for p in found.errors]
            report.errors += _in_part(slug, named)
    if not (loaded or report.errors):
        report.error("there is no run here", _naming(suite), file=str(path))
    return loaded


def prepare_parts(
    board: Board,
    suite: Suite,
    team: str,
    name: str,
    files: Mapping[str, Sequence[Source]],
    settings: RunSettings,
    report: Report,
    readers: Sequence[str] = (),
) -> list[Run]:
    """Return each part's run, ready to store. If any has a fault, raise those of all."""
    details, runs = Report(), []
    entry = Run(suite.slug, team, name, settings, {})
    prepare_details(board, entry, readers, details)
    details.check()
    for slug, own in files.items():
        found = Report()
        with found.collecting():
            run, found.warnings = prepare_run(board, slug, team, name, own, settings, readers)
            runs.append(run)
        report.errors += _in_part(slug, found.errors)
        report.warnings += _in_part(slug, found.warnings)
    report.check()
    return runs


def keep_other_parts(
    suite: Suite, sent: Sequence[Run], earlier: Sequence[Run], report: Report
) -> list[Run]:
    """Return the `earlier` runs of an entry whose parts are not sent again, with its new details.

    `report` warns of those, and of parts that the entry still lacks.
    """
    slugs, details = {run.benchmark for run in sent}, sent[0].settings
    kept = [
        replace(run, settings=details.model_copy(update={"submitted": run.settings.submitted}))
        for run in earlier
        if run.benchmark not in slugs and run.settings.private == details.private
    ]
    if kept:
        what = "the parts that are not here keep the files that this run has on the board"
        report.warn(what, "That costs no attempt.", examples=[run.benchmark for run in kept])
    slugs |= {run.benchmark for run in kept}
    if not details.private and (lacking := [slug for slug in suite.parts if slug not in slugs]):
        what = f"the run lacks {len(lacking)} of the {len(suite.parts)} parts"
        report.warn(what, "It is ranked in the others, but not overall.", examples=lacking)
    return kept


def parts_named(suite: Suite, file: str) -> list[str]:
    """Return the parts that a file or folder could be named after.

    A part's name stands between the dots of the file's, as in `emoji.txt` or
    `generaltest2022.de-en.hyp.txt`. The start of the file's name goes first, then the longer match.
    """
    dotted = f".{_plain(file)}."
    found = {name: slug for name, slug in _part_names(suite).items() if f".{name}." in dotted}
    if opening := [name for name in found if dotted.startswith(f".{name}.")]:
        return [found[max(opening, key=len)]]
    inner = {
        name for name in found for other in found if f".{name}." in f".{other}." != f".{name}."
    }
    return sorted({slug for name, slug in found.items() if name not in inner})


def _part_names(suite: Suite) -> dict[str, str]:
    """Return each part by its name, and by that without the suite's, or a prefix that all share."""
    names = {_plain(slug): slug for slug in suite.parts}
    words = zip(*(name.split("-")[:-1] for name in names), strict=False)
    shared = "-".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, words))
    prefixes = f"{shared}-", f"{_plain(suite.slug)}-"
    short = {name.removeprefix(prefix): slug for prefix in prefixes for name, slug in names.items()}
    return short | names


def _plain(name: str) -> str:
    return name.lower().replace("_", "-").replace(" ", "-")


def _by_part(suite: Suite, paths: Sequence[Path], report: Report) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in paths:
        slugs = parts_named(suite, path.name)
        if PAPERWORK.fullmatch(path.name):
            report.warn("this is no run, and is left out", "", file=path.name)
        elif len(slugs) == 1:
            found[slugs[0]].append(path)
        elif slugs:
            what = "this is named after several parts"
            report.error(what, _naming(suite), file=path.name, examples=slugs)
        else:
            words = _plain(path.name).split(".")
            hints = [suggestion(word, _part_names(suite)) for word in words if word]
            hint = next((hint for hint in hints if hint.startswith("Did")), hints[0])
            what = f"this is named after no part of {suite.slug}"
            report.error(what, f"{hint} Rename it, or take it out.", file=path.name)
    for slug, own in list(found.items()):
        if len({path.name.rpartition(".")[0] or path.name for path in own}) > 1:
            remedy = f"Keep one. If the run has several files, put them in a folder '{slug}'."
            names = [path.name for path in found.pop(slug)]
            report.error(f"several files are named after {slug}", remedy, examples=names)
    return {slug: found[slug] for slug in suite.parts if slug in found}


@contextmanager
def _top_level(suite: Suite, path: Path) -> Iterator[list[Path]]:
    """Yield what a folder or archive holds, inside any folders that only wrap it."""
    with tempfile.TemporaryDirectory() as scratch:
        if path.is_file() and not _ARCHIVE.search(path.name):
            yield [path]
            return
        folder = path
        if not path.is_dir():
            folder = Path(scratch)
            for name, content in _members(path).items():
                write_file(folder / name, content)
        with reading(path):
            while True:
                paths = [child for child in sorted(folder.iterdir()) if not is_litter(child.name)]
                data = [child for child in paths if not PAPERWORK.fullmatch(child.name)]
                if len(data) != 1 or not data[0].is_dir() or parts_named(suite, data[0].name):
                    break
                folder = data[0]
        yield paths


def _members(archive: Path) -> Mapping[str, bytes]:
    """Return an archive's files. A zip's stay as they are, so a part can be an archive itself."""
    if archive.suffix.lower() == ".zip":
        return load_tree(archive).files
    return {file.name: file.data for file in load(archive, TREE_LIMITS)}


def _in_part(slug: str, problems: Sequence[Problem]) -> list[Problem]:
    """Return problems with their part named, as files in several parts can have one name."""
    return [
        problem
        if slug in problem.file
        else replace(problem, file=f"{slug}/{problem.file}".strip("/"))
        for problem in problems
    ]


def _naming(suite: Suite) -> str:
    return f"Name a file or folder after each part, such as {next(iter(suite.parts))}.txt."
