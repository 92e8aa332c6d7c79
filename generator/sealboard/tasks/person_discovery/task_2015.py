"""Person Discovery 2015: a name counts only if the run also gives correct evidence for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sealboard.errors import Report
from sealboard.metrics.base import Metric
from sealboard.metrics.person_discovery import (
    Rankings,
    average_precision,
    contains,
    most_alike,
    order_2015,
)
from sealboard.reading.source import Source, text_file
from sealboard.tasks.base import Files, Items, Option, Outcome, Role, Task
from sealboard.tasks.person_discovery import common, files_2015
from sealboard.tasks.person_discovery.columns import Shots, TextColumn, positions
from sealboard.tasks.person_discovery.files_2015 import NOBODY, SOURCES, Labels, Run, Shot

_FORMAT = """\
A run is two text files with the same name, with no header and with spaces between fields.

| File | Fields | A row says |
|---|---|---|
| `NAME.label` | video, shot, name, confidence | this person is seen speaking in this shot |
| `NAME.evidence` | name, video, shot, source | this shot tells the person's name |

Write a name as `firstname_lastname`. A higher confidence ranks a shot earlier. The source is
`audio` (the name is said) or `image` (it is written on screen).

Every shot must be in the benchmark's list of shots. The evidence has exactly one row for each
name of the labels, and no other. Give the `.label` file, or a folder or archive of the two.
"""

_METRICS = (
    Metric(
        "ewmap",
        "Evidence-weighted MAP",
        "How well each person's shots are found and ranked, counting a person only when the "
        "run's evidence for the name is right.",
        r"\frac{1}{|Q|} \sum_{q \in Q} C(q) \cdot \mathrm{AP}(q)",
    ),
    Metric(
        "map",
        "Mean average precision",
        "How well each person's shots are found and ranked, whatever the evidence.",
        r"\frac{1}{|Q|} \sum_{q \in Q} \frac{1}{n_q} \sum_{i} \mathrm{rel}_q(i) \cdot P_q(i)",
    ),
    Metric(
        "correctness",
        "Correctness",
        "The share of people for whom the run points to a shot that proves their name.",
        r"\frac{1}{|Q|} \sum_{q \in Q} C(q)",
    ),
)


@dataclass(frozen=True)
class Reference(common.Answers):
    """One split, with the evidence that is accepted and the shots that are scored."""

    proofs: frozenset[tuple[Shot, str, str]]
    consensus: Shots | None


class PersonDiscovery2015(Task[Shots | None, Reference, Run]):
    """The campaign's EwMAP, MAP and correctness. What is public is the list of shots."""

    name = "person-discovery-2015"
    title = "Person Discovery 2015"
    item = "query"
    run_format = _FORMAT
    metrics = _METRICS
    roles = (
        Role("reference", "Who is seen speaking: video, shot, name.", holds_answers=True),
        Role("evidence", "What proves a name: video, shot, name, source.", holds_answers=True),
        Role("shots", "Every shot: video, shot, start, end, first frame, last frame."),
        Role("consensus", "The shots whose labels are scored: video, shot.", required=False),
        Role(
            "queries",
            "The names to score, one a line. Without it, those of the evidence.",
            required=False,
            holds_answers=True,
        ),
    )
    options = (
        Option(
            "threshold",
            0.95,
            "A run's name matches a query only if their similarity is above this.",
            bounds=(0, 1),
        ),
    )

    def companions(self, path: Path) -> list[Path]:
        return files_2015.companion_file(path)

    def read_public(self, files: Files) -> Shots | None:
        return files_2015.read_shots(files["shots"]) if "shots" in files else None

    def read_run(self, files: Sequence[Source], public: Shots | None, report: Report) -> Run:
        return files_2015.read_run(files, public, report)

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Reference:
        report = Report()
        shots, names = _without_unknown(*files_2015.read_speakers(files["reference"], report))
        evidence = files_2015.read_proofs(files["evidence"], report)
        proven = [name for name in evidence.names.distinct if name != NOBODY]
        queries = common.read_queries(files, proven, report)
        proofs = frozenset(
            (shot, name, either)
            for shot, name, source in evidence
            for either in (SOURCES if source == "both" else [source])
        )
        consensus = files_2015.read_shots(files["consensus"]) if "consensus" in files else None
        notes = common.warn_of_unlisted_shots(
            files["reference"].name, shots, self.read_public(files)
        )
        keys = shots.keys
        relevant = [
            rows[np.unique(keys[rows], return_index=True)[1]] for rows in names.rows(queries)
        ]
        return Reference(queries, shots, relevant, report.warnings + notes, proofs, consensus)

    def items(self, reference: Reference) -> Items:
        return Items(reference.queries)

    def division_items(self, files: Files) -> Items:
        return common.videos_of(self.read_reference(files, ()))

    def score(self, run: Run, reference: Reference, metrics: Sequence[Metric]) -> Outcome:
        evidence = list(run.evidence)
        best, similarity = most_alike(reference.queries, [name for _, name, _ in evidence])
        matched = similarity > self.settings["threshold"]
        rankings = _rank(run.labels, reference.consensus)
        answers = reference.shots.keys_in(run.labels.shots)

        sizes = np.array([rows.size for rows in reference.relevant])
        precision, correct = (sizes == 0).astype(float), (sizes == 0).astype(float)
        found = np.zeros_like(sizes)
        names: list[str | None] = [None] * len(sizes)
        for query in np.flatnonzero(matched).tolist():
            shot, names[query], source = evidence[best[query]]
            # A valid run's two files have the same names, and so the same codes for them.
            ranking = rankings.of_name(run.evidence.names.codes[best[query]])
            hits = contains(np.sort(answers[reference.relevant[query]]), ranking)
            precision[query], found[query] = average_precision(hits, sizes[query]), hits.sum()
            correct[query] = (shot, reference.queries[query], source) in reference.proofs

        values = {"ewmap": precision * correct, "map": precision, "correctness": correct}
        return Outcome(
            {metric.name: values[metric.name] for metric in metrics},
            {"matched": names, "relevant": sizes.tolist(), "found": found.tolist()},
            reference.notes,
        )

    def derive_public(self, given: Files, splits: Sequence[Files]) -> dict[str, Source]:
        return common.derive_shots(given, splits, files_2015.read_shots)

    def check_public(self, files: Files, report: Report) -> None:
        for role in ("shots", "consensus"):
            if role in files:
                files_2015.read_shots(files[role])
                common.refuse_names(files[role], report)

    def sample_run(self, public: Shots | None) -> list[Source]:
        shots = common.sample_shots(public, ["example_video"])
        named = list(zip(common.SAMPLE_NAMES, shots, SOURCES, strict=False))
        return [
            text_file("sample.evidence", map(" ".join, named)),
            text_file("sample.label", (f"{shot} {name} 0.9" for name, shot, _ in named)),
        ]


def _without_unknown(shots: Shots, names: TextColumn) -> tuple[Shots, TextColumn]:
    """Return the reference's rows without those of speakers whom nobody could name."""
    known = names.codes != positions([NOBODY], names.distinct)
    return shots[known], names[known]


def _rank(labels: Labels, consensus: Shots | None) -> Rankings:
    keys = labels.shots.keys
    order = order_2015(keys, labels.confidence)
    if consensus is not None:
        order = order[labels.shots.among(consensus)[order]]
    names = labels.names
    return Rankings(names.codes[order], keys[order], len(names.distinct), distinct=True)
