"""Person Discovery 2016: every row of a run is ranked for each query, the nearest names first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sealboard.errors import SHOWN, Problem, Report, fault
from sealboard.metrics.base import Metric
from sealboard.metrics.person_discovery import (
    Rankings,
    Rows,
    average_precision,
    contains,
    edit_distances,
    order_2016,
)
from sealboard.reading.ids import likely_cause, near_misses
from sealboard.reading.source import Source, text_file
from sealboard.tasks.base import Files, Items, Option, Outcome, Role, Task
from sealboard.tasks.person_discovery import common, files_2016
from sealboard.tasks.person_discovery.columns import Shots, TextColumn, Video
from sealboard.tasks.person_discovery.files_2016 import Run

_FORMAT = """\
A run is one text file, with no header and with spaces between fields. Each row says that a person
is seen speaking in a shot:

```
corpus video shot name confidence
```

A name uses only `a-z` and `_`, as in `firstname_lastname`. The confidence is a finite number, and
a higher one ranks the row earlier. Give each shot and name once.
"""

_MAP_AT = re.compile(r"map@([1-9][0-9]{0,8})")


def _map_at(depth: int) -> Metric:
    rows = "row" if depth == 1 else f"{depth:,} rows"
    return Metric(
        f"map@{depth}",
        f"Mean average precision at {depth:,}",
        f"How well the first {rows} for each person show{'s' if depth == 1 else ''} that person "
        "speaking. Rows are ranked by how near their name is to the person's, then by confidence.",
        r"\frac{1}{|Q|} \sum_{q \in Q} \frac{1}{k_q} \sum_{i=1}^{k_q} \mathrm{rel}_q(i) \cdot "
        rf"P_q(i), \quad k_q = \min(n_q, {depth})",
    )


@dataclass(frozen=True)
class Reference(common.Answers):
    """One split, with the videos that are scored."""

    subset: Sequence[Video] | None


class PersonDiscovery2016(Task[Shots | None, Reference, Run]):
    """The campaign's MAP@k. What is public is the list of shots, if there is one."""

    name = "person-discovery-2016"
    title = "Person Discovery 2016"
    item = "query"
    run_format = _FORMAT
    metrics = (_map_at(10), _map_at(1), _map_at(100))
    roles = (
        Role("reference", "Who is seen speaking: corpus, video, shot, name.", holds_answers=True),
        Role("subset", "The videos that are scored: corpus, video.", required=False),
        Role(
            "queries",
            "The names to score, one a line. Without it, those of the reference.",
            required=False,
            holds_answers=True,
        ),
        Role("shots", "The shots that a run may name: corpus, video, shot.", required=False),
    )
    options = (
        Option("strict", False, "Ignore the order of rows, and count a shot once for a query."),
    )

    def metric(self, name: str) -> Metric:
        found = _MAP_AT.fullmatch(name.lower())
        return _map_at(int(found[1])) if found else super().metric(name)

    def read_public(self, files: Files) -> Shots | None:
        return files_2016.read_shots(files["shots"]) if "shots" in files else None

    def read_run(self, files: Sequence[Source], public: Shots | None, report: Report) -> Run:
        return files_2016.read_run(files, public, report)

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Reference:
        report = Report()
        shots, names = files_2016.read_speakers(files["reference"], report)
        subset = files_2016.read_subset(files["subset"], report) if "subset" in files else None
        if subset is not None:
            kept = shots.in_videos(subset)
            if not kept.any():
                raise fault(
                    "none of its videos is in the reference",
                    _cause(subset, shots.videos) or "Give the subset of the same videos.",
                    file=files["subset"].name,
                )
            report.warnings += _warn_of_misspelt_videos(
                files["reference"].name, shots.videos, subset
            )
            shots, names = shots[kept], names[kept]
        queries = common.read_queries(files, names.distinct, report)
        notes = common.warn_of_unlisted_shots(
            files["reference"].name, shots, self.read_public(files)
        )
        return Reference(queries, shots, names.rows(queries), report.warnings + notes, subset)

    def items(self, reference: Reference) -> Items:
        corpora = _video_field(reference.shots, 0)
        main_corpus = [
            corpora.distinct[int(np.bincount(corpora.codes[rows]).argmax())]
            if rows.size
            else "none"
            for rows in reference.relevant
        ]
        return Items(reference.queries, attributes={"corpus": main_corpus})

    def division_items(self, files: Files) -> Items:
        return common.videos_of(self.read_reference(files, ()))

    def score(self, run: Run, reference: Reference, metrics: Sequence[Metric]) -> Outcome:
        depths = {metric.name: int(metric.name.removeprefix("map@")) for metric in metrics}
        names, rankings = _rank(run, reference.subset, strict=self.settings["strict"])
        answers = reference.shots.keys_in(run.shots)
        values = {name: np.empty(len(reference.queries)) for name in depths}
        nearest: list[str | None] = []
        for query, distances in enumerate(edit_distances(reference.queries, names)):
            relevant = np.sort(answers[reference.relevant[query]])
            ranking = rankings.nearest(distances, min(relevant.size, max(depths.values())))
            hits = contains(relevant, ranking)
            for name, depth in depths.items():
                values[name][query] = average_precision(hits[:depth], min(relevant.size, depth))
            nearest.append(names[int(distances.argmin())] if names else None)
        sizes = [rows.size for rows in reference.relevant]
        return Outcome(
            values,
            {"nearest": nearest, "relevant": sizes},
            [*reference.notes, *_warn_of_other_videos(run, reference)],
        )

    def derive_public(self, given: Files, splits: Sequence[Files]) -> dict[str, Source]:
        return common.derive_shots(given, splits, files_2016.read_shots)

    def check_public(self, files: Files, report: Report) -> None:
        self.read_public(files)
        if "subset" in files:
            files_2016.read_subset(files["subset"], report)
        for role in sorted(files.keys() & {"shots", "subset"}):
            common.refuse_names(files[role], report)

    def sample_run(self, public: Shots | None) -> list[Source]:
        shots = common.sample_shots(public, ["example_corpus", "example_video"])
        rows = zip(shots, common.SAMPLE_NAMES, strict=False)
        return [text_file("sample.txt", (f"{shot} {name} 0.9" for shot, name in rows))]


def _rank(
    run: Run, subset: Sequence[Video] | None, *, strict: bool
) -> tuple[Sequence[str], Rankings]:
    """Return the distinct names of the rows that are scored, and those rows in order."""
    kept = np.full(run.confidence.size, True) if subset is None else run.shots.in_videos(subset)
    shots, names = run.shots[kept], run.names[kept]
    corpus, video = _video_field(shots, 0).codes, _video_field(shots, 1).codes
    order = order_2016(
        Rows(corpus, video, shots.number, names.codes, run.confidence[kept]), strict=strict
    )
    rankings = Rankings(names.codes[order], shots.keys[order], len(names.distinct), distinct=strict)
    return names.distinct, rankings


def _video_field(shots: Shots, field: int) -> TextColumn:
    """Return the column of corpora (0) or of video ids (1)."""
    return TextColumn.of([video[field] for video in shots.videos], shots.video)


def _warn_of_other_videos(run: Run, reference: Reference) -> list[Problem]:
    """Return a note if the run names other videos than the split's, or misspells some."""
    if reference.shots.in_videos(run.shots.videos).any():
        return _warn_of_misspelt_videos(
            run.file, run.shots.videos, reference.subset or reference.shots.videos
        )
    cause = _cause(run.shots.videos, reference.shots.videos)
    remedy = cause or "Is this a run for another subset, or are corpus and video swapped?"
    return [Problem("none of its videos is in the reference", remedy, run.file)]


def _warn_of_misspelt_videos(
    file: str, found: Sequence[Video], known: Sequence[Video]
) -> list[Problem]:
    near = near_misses(map(" ".join, found), map(" ".join, known))
    what = "a video differs from one that is scored only in case or punctuation, and is left out"
    return (
        [Problem(what, "Spell it alike in every file.", file, (), tuple(near[:SHOWN]))]
        if near
        else []
    )


def _cause(found: Sequence[Video], known: Sequence[Video]) -> str:
    return likely_cause(map(" ".join, found), [" ".join(video) for video in known])
