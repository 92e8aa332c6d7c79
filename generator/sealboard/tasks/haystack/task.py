"""Haystack's task: its roles and metrics, and a run's values for each predicate."""

import io
import json
import re
from collections.abc import Mapping, Sequence, Set
from pathlib import Path

import numpy as np

from sealboard.errors import SHOWN, Problem, Report, fault
from sealboard.metrics.base import Flags, Integers, Metric, Values
from sealboard.metrics.haystack import (
    discrimination_disadvantage,
    dominance_overestimation,
    predicate_ranks,
    roc_auc,
)
from sealboard.reading.source import Source
from sealboard.tasks.base import Files, Items, Option, Outcome, Role, Task
from sealboard.tasks.haystack.annotations import match_detections, read_document
from sealboard.tasks.haystack.reference import (
    LABELS,
    Images,
    Reference,
    divide,
    read_images,
    read_records,
    read_reference,
    select,
    write_images,
)
from sealboard.tasks.haystack.runs import ID_COLUMNS, Run, read_run

_FORMAT = """\
A run is a two-dimensional array, saved with `numpy.save`. A row is one pair of objects: the image
id, the subject's index, the object's index, then a score for each predicate, in the order of the
benchmark's `predicate_classes`. Leave the no-relation score out. Scores need not sum to 1.

Give each pair at most one row. A labelled pair with no row gets score 0 and the worst rank. Save
the array as float64 if an id is above 16,777,216.
"""
_GIVEN_FORMAT = """
Every image of the benchmark's list needs a row. Indices count the image's annotated objects.
"""
_DETECTED_FORMAT = """
Indices count your own detections, from 0. List those in `NAME.json` beside `NAME.npy`, with an
entry for every image of the benchmark's list:

```json
{{"data": [{{"image_id": 7, "annotations": [{{"category_id": 0, {shape}}}]}}]}}
```

A detection stands for an annotated object of its class that it overlaps with an IoU above 0.5.
"""
_SHAPE_FORMATS = {
    "boxes": '"bbox": [x1, y1, x2, y2]',
    "masks": '"segmentation": {"size": [height, width], "counts": "COCO RLE"}',
}

_METRICS = (
    Metric(
        "p-auc",
        "Predicate ROC AUC",
        "How often a predicate gets a higher score on a pair where it holds than on one where it "
        "does not. Chance is 0.5.",
        r"\Pr(s^{+} > s^{-}) + \frac{1}{2} \Pr(s^{+} = s^{-})",
    ),
    Metric(
        "pdd",
        "Predicate discrimination disadvantage",
        "How far other predicates push a predicate down the ranking on pairs where it holds.",
        r"1 - \frac{1}{P - 1} \sum_{k=1}^{P - 1} \Pr(\mathrm{rank} < k \mid \mathrm{positive})",
        lower_is_better=True,
    ),
    Metric(
        "pdo",
        "Predicate dominance overestimation",
        "How often a predicate is ranked near the top on pairs where it does not hold.",
        r"1 - \frac{1}{P - 1} \sum_{k=1}^{P - 1} \Pr(\mathrm{positive} \mid \mathrm{rank} < k)",
        lower_is_better=True,
    ),
)

_ARRAY_NAME = re.compile(r"(?i)(.+)\.npy(\.gz|\.bz2|\.xz)?")


class Haystack(Task[Images | None, Reference, Run]):
    """P-AUC, PDD and PDO for each predicate. What is public is the list of images."""

    name = "haystack"
    title = "Haystack"
    item = "predicate"
    run_format = _FORMAT + _GIVEN_FORMAT
    metrics = _METRICS
    roles = (
        Role(
            "reference",
            "JSON with predicate_classes, and each image's relations and neg_relations.",
            holds_answers=True,
        ),
        Role(
            "images",
            "JSON with predicate_classes and image_ids. Without it, those of the references.",
            required=False,
        ),
    )
    options = (
        Option("strict", False, "Rank a predicate among all columns, the last one included."),
        Option(
            "objects",
            "given",
            "What a run's pairs count: the reference's objects, or boxes or masks that it detects.",
            choices=("given", *_SHAPE_FORMATS),
        ),
    )

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        super().__init__(options)
        self._shape = None if self.settings["objects"] == "given" else self.settings["objects"]
        if self._shape:
            self.run_format = _FORMAT + _DETECTED_FORMAT.format(shape=_SHAPE_FORMATS[self._shape])

    def companions(self, path: Path) -> list[Path]:
        if not (self._shape and (found := _ARRAY_NAME.fullmatch(path.name)) and path.is_file()):
            return []
        beside = [path.with_name(f"{found[1]}.json{end}") for end in ("", ".gz", ".bz2", ".xz")]
        return [file for file in beside if file.is_file()][:1]

    def read_public(self, files: Files) -> Images | None:
        return read_images(files["images"]) if "images" in files else None

    def read_run(self, files: Sequence[Source], public: Images | None, report: Report) -> Run:
        return read_run(files, public, self._shape, report)

    def read_reference(self, files: Files, metrics: Sequence[Metric]) -> Reference:
        return read_reference(files["reference"], self.read_public(files), self._shape)

    def items(self, reference: Reference) -> Items:
        names = [reference.predicates[predicate] for predicate in reference.evaluated]
        return Items(names, attributes={"predicate": names})

    def score(self, run: Run, reference: Reference, metrics: Sequence[Metric]) -> Outcome:
        if run.scores.shape[1] != len(reference.predicates):
            what = "the run was read without the public list of images, and has the wrong width"
            raise fault(what, "Give a score for each predicate.")
        pairs = _renumbered(run, reference, self._shape) if self._shape else reference.pairs
        rows = run.pairs.find(pairs)
        labelled = [(p, rows[t], reference.positive[t]) for p, t in reference.evaluated.items()]
        table = np.array([self._measure(run, *each) for each in labelled])
        values = {metric.name: column for metric, column in zip(_METRICS, table.T, strict=True)}
        details = {
            "positives": [int(positive.sum()) for _, _, positive in labelled],
            "negatives": [int((~positive).sum()) for _, _, positive in labelled],
            "missing": [int((found < 0).sum()) for _, found, _ in labelled],
        }
        chosen = {metric.name: values[metric.name] for metric in metrics}
        notes = [*self._warn_of_undefined_auc(chosen, reference), *self._warn_of_no_rows(rows)]
        return Outcome(chosen, details, notes)

    def derive_public(self, given: Files, splits: Sequence[Files]) -> dict[str, Source]:
        sources = [split.get("images") or split["reference"] for split in splits]
        return {"images": write_images(sources)} if sources and "images" not in given else {}

    def check_public(self, files: Files, report: Report) -> None:
        if "images" not in files:
            return
        read_images(files["images"])
        secret = (*LABELS, "annotations", "segments_info") if self._shape else LABELS
        records = read_document(files["images"]).data.get("data", [])
        if found := [key for key in secret if any(record.get(key) for record in records)]:
            report.error(
                f"this file would be public, but its '{found[0]}' are answers",
                "Leave the role out, and the list of images is made from the references.",
                file=files["images"].name,
            )

    def sample_run(self, public: Images | None) -> list[Source]:
        if public is None:
            return []
        count = len(public.predicates)
        array = np.full((len(public.ids), ID_COLUMNS + count), 1 / count)
        array[:, 0], array[:, 1], array[:, 2] = public.ids, 0, 1
        np.save(saved := io.BytesIO(), array, allow_pickle=False)
        files = [Source("sample.npy", saved.getvalue())]
        if not self._shape:
            return files
        mask = {"size": [2, 2], "counts": [0, 4]}
        shape = {"bbox": [0, 0, 2, 2]} if self._shape == "boxes" else {"segmentation": mask}
        objects = [{"category_id": category, **shape} for category in (0, 1)]
        data = [{"image_id": image, "annotations": objects} for image in public.ids]
        return [Source("sample.json", json.dumps({"data": data}).encode()), *files]

    def divide(self, files: Files, share: float, rng: np.random.Generator) -> tuple[Files, Files]:
        first, second = divide(files["reference"], share, rng)
        return {**files, "reference": first}, {**files, "reference": second}

    def division_items(self, files: Files) -> Items:
        return Items(list(map(str, read_records(files["reference"]).images)))

    def select(self, files: Files, ids: Set[str]) -> Files:
        return {**files, "reference": select(read_records(files["reference"]), ids)}

    def _measure(self, run: Run, predicate: int, rows: Integers, positive: Flags) -> list[float]:
        """Return the three metrics from the run's row, or −1, for each of a predicate's triples."""
        count, found = run.scores.shape[1], run.scores[rows[rows >= 0]]
        scores, ranks = np.zeros(rows.size, found.dtype), np.full(rows.size, count - 1)
        scores[rows >= 0] = found[:, predicate]
        ranks[rows >= 0] = predicate_ranks(found, predicate, strict=self.settings["strict"])
        return [
            roc_auc(scores, positive),
            discrimination_disadvantage(ranks, positive, count),
            dominance_overestimation(ranks, positive, count),
        ]

    def _warn_of_undefined_auc(
        self, values: Mapping[str, Values], reference: Reference
    ) -> list[Problem]:
        names = self.items(reference).ids
        aucs = zip(names, values.get("p-auc", ()), strict=False)
        lacking = [name for name, auc in aucs if np.isnan(auc)]
        if not lacking:
            return []
        what = f"p-auc is undefined for {len(lacking)} of the predicates, for lack of negatives"
        return [Problem(what, "Its mean leaves them out.", examples=tuple(lacking[:SHOWN]))]

    def _warn_of_no_rows(self, rows: Integers) -> list[Problem]:
        if (rows >= 0).any():
            return []
        remedy = "Check that objects are counted from 0, and the subject comes first."
        if self._shape:
            remedy = "Check that classes count from 0, and shapes are at the image's own size."
        return [Problem("no labelled pair has a row", remedy)]


def _renumbered(run: Run, reference: Reference, shape: str) -> Integers:
    """Return the labelled pairs as the run numbers their objects, with −1 for an undetected one."""
    matches = {
        image: match_detections(reference.objects[image], run.objects[image], shape).tolist()
        for image in np.unique(reference.pairs[:, 0]).tolist()
        if image in run.objects
    }
    pairs = [
        (image, matches[image][one], matches[image][other]) if image in matches else (image, -1, -1)
        for image, one, other in reference.pairs.tolist()
    ]
    return np.array(pairs, np.int64)
