"""A run: an array of image id, subject, object and scores, and for SGDet its detections."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sealboard.errors import Report, fault
from sealboard.metrics.base import Integers
from sealboard.reading import ids
from sealboard.reading.arrays import read_npy
from sealboard.reading.files import only
from sealboard.reading.kinds import NPY, is_json
from sealboard.reading.source import Source
from sealboard.tasks.haystack.annotations import ImageRecords, Objects, read_objects
from sealboard.tasks.haystack.reference import Images
from sealboard.words import plural

ID_COLUMNS = 3

_LAYOUT = "Give each row the image id, the subject, the object, then a score for each predicate."
_WIDER_TYPE = "Build the array as float64 from the start: converting it now cannot restore the ids."


class PairIndex:
    """Finds a run's rows by image, subject and object, which are packed into one sorted key."""

    def __init__(self, pairs: Integers, file: str) -> None:
        self.images: Integers = _run_lengths(np.sort(_run_lengths(pairs[:, 0])[0]))[0]
        self._objects = int(pairs[:, 1:].max(initial=0)) + 1
        if self.images.size * self._objects**2 >= 1 << 63:
            what = "a subject or object is too large to be an index"
            raise fault(what, "Count an image's objects from 0.", file=file)
        keys = self._keys_of(pairs)
        self._rows = np.argsort(keys, kind="stable")
        self._keys = keys[self._rows]

    def repeats(self) -> Integers:
        """Return all the rows of the pairs that have several, pair by pair."""
        again = np.diff(self._keys, prepend=-1) == 0
        return self._rows.compress(again | np.roll(again, -1))

    def find(self, pairs: Integers) -> Integers:
        """Return each pair's row, or −1."""
        if not self._rows.size:
            return np.full(len(pairs), -1)
        keys = self._keys_of(pairs)
        places = self._keys.searchsorted(keys).clip(max=self._rows.size - 1)
        # A pair that is out of the run's range can share its key with one that is in it.
        image = self.images[self._keys[places] // self._objects**2]
        inside = ((pairs[:, 1:] >= 0) & (pairs[:, 1:] < self._objects)).all(axis=1)
        found = inside & (image == pairs[:, 0]) & (self._keys[places] == keys)
        return np.where(found, self._rows[places], -1)

    def _keys_of(self, pairs: Integers) -> Integers:
        ids, lengths = _run_lengths(pairs[:, 0])
        image = self.images.searchsorted(ids).repeat(lengths)
        keys: Integers = (image * self._objects + pairs[:, 1]) * self._objects + pairs[:, 2]
        return keys


def _run_lengths(ids: Integers) -> tuple[Integers, Integers]:
    """Return the run-length encoding of ids. It is short, as an image's rows are adjacent."""
    starts = np.flatnonzero(np.append(ids.size > 0, ids[1:] != ids[:-1]))
    return ids[starts], np.diff(starts, append=ids.size)


@dataclass(frozen=True)
class Run:
    """Each pair's scores. With `objects`, a pair counts its image's detections."""

    pairs: PairIndex
    scores: NDArray[Any]
    objects: Mapping[int, Objects]


@dataclass(frozen=True)
class _ArrayRows:
    """An array that is being checked. Messages count its rows from 1."""

    file: str
    array: NDArray[Any]
    report: Report

    def error(self, what: str, remedy: str, rows: ArrayLike) -> None:
        """Note an error in these rows, given by index or as a mask, if there are any."""
        given = np.asarray(rows)
        wrong = np.flatnonzero(given) if given.dtype == bool else given
        if wrong.size:
            pairs = (self.array[row, :ID_COLUMNS].tolist() for row in wrong[:100])
            examples = (" ".join(f"{value:.17g}" for value in pair) for pair in pairs)
            self.report.error(
                what, remedy, file=self.file, lines=wrong + 1, examples=examples, unit="row"
            )


def read_run(
    files: Sequence[Source], listed: Images | None, shape: str | None, report: Report
) -> Run:
    """Read and validate a run. With a `shape`, it has a file of detected boxes or masks too."""
    source, detections = _pick(files, shape)
    rows = _ArrayRows(source.name, read_npy(source), report)
    _check_shape(rows, listed)
    _check_finite(rows)
    pairs = _read_pairs(rows, listed)
    index = PairIndex(pairs, source.name)
    rows.error(
        "a pair is repeated", "Give each image, subject and object one row.", index.repeats()
    )
    objects = {}
    if shape and detections:
        objects = read_objects(ImageRecords.read(detections, report), shape)
        _check_detected(rows, pairs, objects)
        _check_images(detections.name, objects, listed, report)
    else:
        _check_images(source.name, index.images.tolist(), listed, report)
    return Run(index, rows.array[:, ID_COLUMNS:], objects)


def _pick(files: Sequence[Source], shape: str | None) -> tuple[Source, Source | None]:
    """Return the array, and the detections if they are wanted."""
    documents = [file for file in files if not file.data.startswith(NPY) and is_json(file.data)]
    others = [file for file in files if file not in documents]
    if shape and not (documents and others):
        raise fault(
            f"a run of detected {shape} needs an array and a JSON file of the detections",
            "Give NAME.npy with NAME.json beside it, or a folder or archive of those two.",
            examples=[file.name for file in files],
        )
    if not shape and documents and others:
        raise fault(
            "the run has a JSON file, but its pairs must count the reference's own objects",
            "Give the array alone. Detections are scored with the option objects=boxes or masks.",
            file=documents[0].name,
        )
    return (only(others), only(documents)) if shape else (only(files), None)


def _check_shape(rows: _ArrayRows, listed: Images | None) -> None:
    array, remedy = rows.array, _LAYOUT
    if array.ndim != 2:
        what = f"the array has {plural(array.ndim, 'dimension')}, not 2"
    elif array.dtype == bool:
        what = "the array holds true and false, not numbers"
    else:
        found = array.shape[1] - ID_COLUMNS
        wanted = len(listed.predicates) if listed else max(found, 2)
        if found == wanted:
            return
        what = f"a row has {array.shape[1]:,} columns, not {ID_COLUMNS} ids and {wanted} scores"
        if found == wanted + 1:
            what = f"a row has {found} scores, not {wanted}: the no-relation column is still there"
            remedy = "Remove it. In OpenPSG it is the first of the scores."
        elif len(array) == wanted + ID_COLUMNS:
            remedy = f"The array seems transposed. {_LAYOUT}"
    raise fault(what, remedy, file=rows.file)


def _check_finite(rows: _ArrayRows) -> None:
    array = rows.array
    if not np.isfinite([array.min(initial=0), array.max(initial=0)]).all():
        wrong = ~np.isfinite(array[:, ID_COLUMNS:]).all(axis=1)
        rows.error("a score is not finite: it is NaN or infinite", "Give a finite number.", wrong)


def _read_pairs(rows: _ArrayRows, listed: Images | None) -> Integers:
    """Return the id columns as integers. Raise if one is invalid: later checks need them."""
    given = np.asfortranarray(rows.array[:, :ID_COLUMNS])
    floating, before = given.dtype.kind == "f", len(rows.report.errors)
    exact = 1 << min(63, np.finfo(given.dtype).nmant + 1 if floating else 63)
    broken = ~np.isfinite(given) | (given != np.floor(given))
    rows.error("an id is not a finite whole number", _LAYOUT, broken.any(axis=1))
    remedy = "Count an image's objects from 0."
    rows.error("a subject or object is negative", remedy, (given[:, 1:] < 0).any(axis=1))

    # From `exact` on, a float cannot tell neighbouring ids apart, so only listed ones pass.
    doubtful = ~broken & ((given >= exact) | (given <= -exact))
    with np.errstate(all="ignore"):
        pairs = given.astype(np.int64)
        wanted = np.array(listed.ids if listed else [], np.int64)
        held = (wanted.astype(given.dtype).astype(np.int64) == wanted).all()
    if held and doubtful.any():
        doubtful[:, 0] &= ~np.isin(pairs[:, 0], wanted)
    what = f"an id is too large for the array's type, {given.dtype.name}, to hold exactly"
    rows.error(what, _WIDER_TYPE, doubtful.any(axis=1))
    if not (held or doubtful.any()):
        rows.report.error(what, _WIDER_TYPE, file=rows.file)
    if len(rows.report.errors) > before:
        rows.report.check()
    return pairs


def _check_detected(rows: _ArrayRows, pairs: Integers, objects: Mapping[int, Objects]) -> None:
    images, row_image = np.unique(pairs[:, 0], return_inverse=True)
    counts = [len(objects[image].classes) if image in objects else 0 for image in images.tolist()]
    rows.error(
        "a subject or object is not one of its image's detections",
        "Count them from 0, in the order of the image's 'annotations'.",
        pairs[:, 1:].max(axis=1) >= np.array(counts, np.int64)[row_image],
    )


def _check_images(file: str, found: Iterable[int], listed: Images | None, report: Report) -> None:
    if listed is not None and (present := set(found)) != set(listed.ids):
        texts, known = map(str, sorted(present)), [str(image) for image in listed.ids]
        ids.compare(texts, known, report, file=file, item="image", missing="error")
