"""JSON in the form of the PSG data set: a record for each image, with its boxes or masks.

A reference's annotated objects and a run's detections are both written this way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sealboard.errors import Report, fault
from sealboard.metrics.base import Integers
from sealboard.metrics.overlap import Runs, box_overlaps, mask_overlaps, match
from sealboard.reading import cells
from sealboard.reading.cells import number
from sealboard.reading.documents import Document, read_json
from sealboard.reading.source import Source, once_per_file

read_document = once_per_file(read_json)
"""Cached, as a reference is read for its list of images and again for its triples."""

_IOU_THRESHOLD = 0.5
_MOST_OBJECTS = 10_000
_LARGEST_COORDINATE = 1e9
_CORNERS, _CORNER_AND_SIZE = 0, 1  # The values of PSG's `bbox_mode`, which are Detectron2's.

_SHAPE_ERRORS = {
    "boxes": (
        "an object has no 'bbox' of four numbers with x1 ≤ x2 and y1 ≤ y2",
        'Write [x1, y1, x2, y2] in pixels. With "bbox_mode": 1, write [x, y, width, height].',
    ),
    "masks": (
        "an object has no 'segmentation' in COCO's run-length encoding, or it is damaged",
        'Write {"size": [height, width], "counts": ...}, as pycocotools.mask.encode makes it. '
        "Polygons and panoptic PNG files must be converted first.",
    ),
}

_MOST_PIXELS = 2**31 - 1
_ZERO, _BITS, _MOST_CHARACTERS = ord("0"), 5, 7
_SIGN, _MORE = 1 << _BITS - 1, 1 << _BITS


@dataclass(frozen=True)
class ImageRecords:
    """The records in a file's `data`, one for each image. Errors in them go to `report`."""

    document: Document
    report: Report
    images: dict[int, int]
    """The index of each image's record, in file order."""

    @classmethod
    def read(cls, source: Source, report: Report) -> "ImageRecords":
        """Read a file's records, and check only their image ids."""
        return cls.of(read_document(source), report)

    @classmethod
    def of(cls, document: Document, report: Report) -> "ImageRecords":
        """Return a document's records. An image may have two only if they are the same."""
        data = document.data.get("data") if isinstance(document.data, dict) else None
        if not (isinstance(data, list) and data):
            remedy = 'Write {"data": [{"image_id": 1, ...}, ...]}, with an entry for each image.'
            raise fault("the file has no list of images as 'data'", remedy, file=document.name)
        records = cls(document, report, {})
        for index, record in enumerate(data):
            image = whole_number(record.get("image_id")) if isinstance(record, dict) else None
            if image is None:
                what = "an entry has no 'image_id' that is a whole number"
                records.error(what, "Give it the number that runs use for the image.", index)
                continue
            first = records.images.setdefault(image, index)
            if first != index and data[first] != record:
                for place in (first, index):
                    records.error("an image has two different entries", "Merge them.", place)
        return records

    def __getitem__(self, index: int) -> Mapping[str, Any]:
        record: Mapping[str, Any] = self.document.data["data"][index]
        return record

    def error(self, what: str, remedy: str, index: int) -> None:
        """Note an error in a record, by its number and its image."""
        record, name = self[index], self.document.name
        known = isinstance(record, dict) and "image_id" in record
        image = [f"image {record['image_id']}"] if known else []
        self.report.error(what, remedy, file=name, lines=[index + 1], examples=image, unit="record")


def whole_number(value: object) -> int | None:
    """Return a number that is written `3`, `"3"` or `3.0`, if it fits in 64 bits."""
    if type(value) is not int:
        text = cells.label(value) if isinstance(value, str | float) else ""
        digits = text.removeprefix("-")
        if not (digits.isascii() and digits.isdigit() and len(digits) < 40):
            return None
        value = int(text)
    return value if abs(value) < 1 << 63 else None


@dataclass(frozen=True)
class Objects:
    """The class and the shape of each object: a box, or a `Mask`."""

    classes: Integers
    shapes: Sequence[Any]


def read_objects(records: ImageRecords, shape: str) -> dict[int, Objects]:
    """Return each image's `annotations`, with their `boxes` or `masks`."""
    return {image: _objects(records, index, shape) for image, index in records.images.items()}


def match_detections(annotated: Objects, detected: Objects, shape: str) -> Integers:
    """Return the index of the detection that matches each annotated object, or −1."""
    alike = detected.classes[:, None] == annotated.classes
    if not alike.any():
        return np.full(len(annotated.classes), -1)
    if shape == "boxes":
        overlaps = box_overlaps(np.array(detected.shapes), np.array(annotated.shapes)) * alike
    else:
        sizes = [np.array([mask.size for mask in each.shapes]) for each in (detected, annotated)]
        alike &= (sizes[0][:, None] == sizes[1]).all(axis=2)
        runs = [[mask.runs for mask in each.shapes] for each in (detected, annotated)]
        overlaps = mask_overlaps(runs[0], runs[1], alike)
    return match(overlaps, _IOU_THRESHOLD)


def _objects(records: ImageRecords, index: int, shape: str) -> Objects:
    given = records[index].get("annotations")
    if not isinstance(given, list) or len(given) > _MOST_OBJECTS:
        what = f"an image has no list of at most {_MOST_OBJECTS:,} objects as 'annotations'"
        records.error(what, f"The option objects={shape} needs one. It may be empty.", index)
        given = []
    classes, shapes = [], []
    for item in given:
        fields = item if isinstance(item, dict) else {}
        classes.append(whole_number(fields.get("category_id")))
        shapes.append(_box(fields) if shape == "boxes" else read_mask(fields.get("segmentation")))
        if classes[-1] is None:
            what = "an object has no 'category_id' that is a whole number"
            records.error(what, "Give the index of its class, from 0.", index)
        if shapes[-1] is None:
            records.error(*_SHAPE_ERRORS[shape], index)
    return Objects(np.array([category or 0 for category in classes], np.int64), shapes)


def _box(fields: Mapping[str, Any]) -> tuple[float, ...] | None:
    given, mode = fields.get("bbox"), whole_number(fields.get("bbox_mode", _CORNERS))
    if not isinstance(given, list) or len(given) != 4 or mode not in (_CORNERS, _CORNER_AND_SIZE):
        return None
    sides = [
        side for side in map(number, given) if side is not None and abs(side) < _LARGEST_COORDINATE
    ]
    if len(sides) != 4:
        return None
    left, top, right, bottom = sides
    if mode == _CORNER_AND_SIZE:
        right, bottom = left + right, top + bottom
    return (left, top, right, bottom) if left <= right and top <= bottom else None


@dataclass(frozen=True)
class Mask:
    """Height and width, and the lengths of the runs of pixels down the columns, off first."""

    size: tuple[int, int]
    runs: Runs


def read_mask(given: object) -> Mask | None:
    """Return the mask that `{"size": ..., "counts": ...}` stands for, or None if it is invalid."""
    size, counts = (given.get("size"), given.get("counts")) if isinstance(given, dict) else (0, 0)
    if not (isinstance(size, list) and len(size) == 2):
        return None
    height, width = (whole_number(side) or 0 for side in size)
    runs = _decode_counts(counts) if isinstance(counts, str) else _listed_counts(counts)
    if runs is None or min(height, width) < 1 or height * width > _MOST_PIXELS:
        return None
    valid = runs.min() >= 0 and runs.max() <= _MOST_PIXELS and runs.sum() == height * width
    return Mask((height, width), runs.astype(np.int32)) if valid else None


def _listed_counts(counts: object) -> Integers | None:
    runs = [whole_number(count) for count in counts] if isinstance(counts, list) else []
    return np.array(runs, np.int64) if runs and None not in runs else None


def _decode_counts(text: str) -> Integers | None:
    """Decode COCO's compressed counts: signed numbers of five bits a character, lowest first.

    A sixth bit says that the number goes on. From the fourth on, a number is the difference
    to the run before the last.
    """
    codes = np.frombuffer(text.encode(errors="replace"), np.uint8).astype(np.int64) - _ZERO
    if not codes.size or codes.min() < 0 or codes.max() >= 2 * _MORE or codes[-1] & _MORE:
        return None
    ends = np.flatnonzero(codes < _MORE)
    lengths = np.diff(ends, prepend=-1)
    if lengths.max() > _MOST_CHARACTERS:
        return None
    starts = ends - lengths + 1
    shifts = _BITS * (np.arange(codes.size) - starts.repeat(lengths))
    runs: Integers = np.add.reduceat((codes % _MORE) << shifts, starts)
    runs -= (codes[ends] >= _SIGN).astype(np.int64) << _BITS * lengths
    runs[1::2], runs[2::2] = runs[1::2].cumsum(), runs[2::2].cumsum()
    return runs
