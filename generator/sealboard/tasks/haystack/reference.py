"""Haystack's reference, and the public list of images and predicates that is made from it.

The reference labels triples of subject, object and predicate as true or false.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np

from sealboard.errors import Report, fault
from sealboard.metrics.base import Flags, Integers
from sealboard.reading.documents import Document
from sealboard.reading.source import Source
from sealboard.tasks.dividing import stratified
from sealboard.tasks.haystack.annotations import (
    ImageRecords,
    Objects,
    read_document,
    read_objects,
    whole_number,
)

_VERSION = 1

LABELS = ("relations", "neg_relations")

_SKIPPED = -1
_LEAST_POSITIVES = 4


@dataclass(frozen=True)
class Images:
    """Image ids in rising order, and the names of the predicates."""

    ids: Sequence[int]
    predicates: Sequence[str]


def read_images(source: Source) -> Images:
    """Read a list that `write_images` made, or the images of a file in the reference's form."""
    document, report = read_document(source), Report()
    predicates = read_predicates(document)
    if "image_ids" not in document.data or "data" in document.data:
        records = ImageRecords.of(document, report)
        report.check()
        return Images(sorted(records.images), predicates)
    if document.data.get("version", _VERSION) != _VERSION:
        raise fault("a newer sealboard wrote this list", "Upgrade sealboard.", file=source.name)
    given = document.data["image_ids"]
    ids = {whole_number(image) for image in given} if isinstance(given, list) else set()
    if not ids or None in ids:
        raise fault(
            "'image_ids' is not a list of whole numbers",
            "List the id of every image.",
            file=source.name,
        )
    return Images(sorted(image for image in ids if image is not None), predicates)


def write_images(references: Sequence[Source]) -> Source:
    """Return the images of all references as one sorted list, which hides each image's split."""
    lists = [read_images(source) for source in references]
    for source, images in zip(references, lists, strict=True):
        check_predicates(source.name, images.predicates, lists[0].predicates)
    content = {
        "version": _VERSION,
        "predicate_classes": lists[0].predicates,
        "image_ids": sorted({image for images in lists for image in images.ids}),
    }
    return Source("images.json", f"{json.dumps(content)}\n".encode())


def read_predicates(document: Document) -> list[str]:
    """Return the names in `predicate_classes`."""
    names = document.data.get("predicate_classes") if isinstance(document.data, dict) else None
    if not isinstance(names, list) or len(names) < 2:
        what = "the file has no list of at least two 'predicate_classes'"
    elif not all(isinstance(name, str) and name for name in names):
        what = "one of the 'predicate_classes' is not a name"
    elif len(set(names)) < len(names):
        what = "two of the 'predicate_classes' have the same name"
    else:
        return names
    remedy = "Name each predicate once, in the order of a run's score columns."
    raise fault(what, remedy, file=document.name)


def check_predicates(file: str, predicates: Sequence[str], expected: Sequence[str]) -> None:
    """Refuse a file whose predicates are not those of the benchmark's other files."""
    if predicates != expected:
        raise fault(
            "its 'predicate_classes' differ from those of the benchmark's other files",
            "One run serves every split, so give all the same predicates in the same order.",
            file=file,
        )


@dataclass(frozen=True)
class Reference:
    """One split. A row of `pairs` is a labelled triple's image, subject and object."""

    predicates: Sequence[str]
    pairs: Integers
    positive: Flags
    evaluated: Mapping[int, Integers]
    """The triples of each predicate that has enough positives."""
    objects: Mapping[int, Objects]


def read_reference(source: Source, listed: Images | None, shape: str | None) -> Reference:
    """Read the labelled triples, and with a `shape` also each image's objects."""
    records = ImageRecords.read(source, report := Report())
    predicates = read_predicates(records.document)
    objects = read_objects(records, shape) if shape else {}
    if listed is not None:
        check_predicates(source.name, predicates, listed.predicates)
        for image in sorted(records.images.keys() - set(listed.ids)):
            what = "an image is not in the public list of images"
            records.error(what, "Remove it, or add it to that list.", records.images[image])
    true, false = (_triples(records, key, len(predicates), objects) for key in LABELS)
    report.check()

    triples = np.concatenate([true, false])
    enough = np.flatnonzero(np.bincount(true[:, 3]) >= _LEAST_POSITIVES).tolist()
    if not enough:
        what = f"no predicate has more than {_LEAST_POSITIVES - 1} positives, so none is scored"
        raise fault(what, "Label more relations, or use fewer splits.", file=source.name)
    labelled = np.ascontiguousarray(triples[:, 3])
    evaluated = {predicate: np.flatnonzero(labelled == predicate) for predicate in enough}
    positive = np.arange(len(triples)) < len(true)
    return Reference(predicates, triples[:, :3], positive, evaluated, objects)


def divide(source: Source, share: float, rng: np.random.Generator) -> list[Source]:
    """Return two references of whole images, each with its share of every rare predicate."""
    records = ImageRecords.read(source, report := Report())
    true = _triples(records, LABELS[0], len(read_predicates(records.document)), {})
    report.check()
    counts = Counter(true[:, 3].tolist())
    commonest_first = sorted(true[:, [0, 3]].tolist(), key=lambda row: (-counts[row[1]], row[1]))
    rarest = dict(commonest_first)
    first = stratified([rarest.get(image) for image in records.images], share, rng)
    chosen = set(map(str, compress(records.images, first)))
    return [select(records, ids) for ids in (chosen, set(map(str, records.images)) - chosen)]


def read_records(source: Source) -> ImageRecords:
    """Return a reference's record of each image."""
    records = ImageRecords.read(source, report := Report())
    report.check()
    return records


def select(records: ImageRecords, ids: Set[str]) -> Source:
    """Return a reference with only these images."""
    data = [records[index] for image, index in records.images.items() if str(image) in ids]
    document = records.document
    return Source(document.name, json.dumps({**document.data, "data": data}).encode())


def _triples(
    records: ImageRecords, key: str, predicates: int, objects: Mapping[int, Objects]
) -> Integers:
    """Return image, subject, object and predicate of every triple under `key`."""
    indices = list(records.images.values())
    data = records.document.data["data"]
    lists = [data[index].get(key, []) for index in indices]
    try:
        numbers = _flattened(lists)
    except (TypeError, OverflowError):
        lists = [_parsed_triples(records, index, key) for index in indices]
        numbers = _flattened(lists)
    counts = np.fromiter(map(len, lists), np.int64, len(lists))
    images = np.fromiter(records.images, np.int64, len(lists)).repeat(counts)
    triples: Integers = np.column_stack([images, numbers.reshape(-1, 3)])

    def refuse(wrong: Flags, what: str, remedy: str) -> None:
        for image in dict.fromkeys(triples[wrong, 0].tolist()):
            records.error(f"in '{key}', {what}", remedy, records.images[image])

    triples = triples.compress(triples[:, 3] != _SKIPPED, axis=0)
    refuse(
        (triples[:, 3] < 0) | (triples[:, 3] >= predicates),
        "a predicate is not one of the 'predicate_classes'",
        f"Count them from 0 to {predicates - 1}, or write -1 to skip the triple.",
    )
    outside = triples[:, 1:3].min(axis=1) < 0
    if objects:
        sizes = [len(objects[image].classes) for image in triples[:, 0].tolist()]
        outside |= triples[:, 1:3].max(axis=1) >= sizes
    remedy = "Count the image's objects from 0."
    refuse(outside, "a subject or object is not one of the image's objects", remedy)
    return triples


def _flattened(lists: Sequence[Any]) -> Integers:
    """Return the numbers in lists of triples of integers. Anything else is a `TypeError`."""
    triples = list(chain.from_iterable(lists))
    numbers = list(chain.from_iterable(triples))
    shaped = set(map(type, lists)) <= {list} and set(map(len, triples)) <= {3}
    if not (shaped and set(map(type, numbers)) <= {int}):
        raise TypeError
    return np.fromiter(numbers, np.int64, len(numbers))


def _parsed_triples(records: ImageRecords, index: int, key: str) -> list[list[int | None]]:
    """Return a record's triples as integers, or none if one is malformed, which is reported."""
    given = records[index].get(key)
    triples = [
        [whole_number(value) for value in triple] if isinstance(triple, list) else []
        for triple in (given if isinstance(given, list) else [] if given is None else [None])
    ]
    for triple in triples:
        if len(triple) != 3 or None in triple:
            what = f"'{key}' is not a list of three whole numbers each"
            records.error(what, "Write [[subject, object, predicate], ...].", index)
            return []
    return triples
