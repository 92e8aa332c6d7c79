"""SGDet: runs whose pairs count their own detected boxes or masks."""

import random
from itertools import groupby, permutations, product

import numpy as np
import pytest

from sealboard.errors import Report
from sealboard.metrics.overlap import match
from sealboard.tasks.haystack import Haystack
from sealboard.tasks.haystack.annotations import read_mask
from tests.tasks.driver import document, drive, npy, refusal
from tests.tasks.haystack import oracles

SIDE = 6


def pixels(box):
    return set(product(range(box[0], box[2]), range(box[1], box[3])))


def shaped(category, box):
    """Return an object with a box, and the same pixels as a mask."""
    inside = pixels(box)
    flat = [False, *(pixel in inside for pixel in product(range(SIDE), repeat=2))]
    counts = [len(list(run)) for _, run in groupby(flat)]
    mask = {"size": [SIDE, SIDE], "counts": [counts[0] - 1, *counts[1:]]}
    return {"category_id": category, "bbox": list(box), "segmentation": mask}


OBJECTS = [shaped(0, (0, 0, 2, 2)), shaped(1, (2, 2, 6, 6))]
ANNOTATION = {
    "predicate_classes": ["on", "under"],
    "data": [
        {
            "image_id": 7,
            "annotations": OBJECTS,
            "relations": [[0, 1, 0]] * 4,
            "neg_relations": [[1, 0, 0]],
        }
    ],
}
RUN = [[7, 1, 0, 0.9, 0.1], [7, 0, 1, 0.2, 0.8]]


def score(objects, shape="boxes", run=RUN, annotation=ANNOTATION):
    detections = {"data": [{"image_id": 7, "annotations": objects}]}
    files = [document("run.json", detections), npy(run)]
    return drive(Haystack({"objects": shape}), files, {"reference": document("r", annotation)})


@pytest.mark.parametrize("shape", ["boxes", "masks"])
@pytest.mark.parametrize(
    ("first", "missing"),
    [
        (shaped(1, (2, 2, 6, 6)), 0),
        (shaped(1, (2, 2, 6, 5)), 0),
        (shaped(1, (2, 2, 6, 4)), 5),  # An overlap of exactly one half is not enough.
        (shaped(0, (2, 2, 6, 6)), 5),
    ],
)
def test_a_detection_needs_the_class_and_more_than_half_the_overlap(shape, first, missing):
    result = score([first, OBJECTS[0]], shape)
    assert result.details["missing"] == [missing]
    assert result.scores["p-auc"] == (0.5 if missing else 1)
    assert len(result.warnings) == bool(missing)


def test_the_best_overlap_is_matched_first_even_if_that_leaves_an_object_out():
    assert match(np.array([[0.9, 0.8], [0.7, 0.0]]), 0.5).tolist() == [0, -1]


@pytest.mark.parametrize("shape", ["boxes", "masks"])
@pytest.mark.parametrize("seed", range(30))
def test_scores_equal_those_of_rows_renumbered_by_counting_pixels(seed, shape):
    rng = random.Random(seed)

    def things(count):
        sides = [range(2), range(3), range(2, 5), range(4, 7)]
        return [(rng.randrange(2), tuple(map(rng.choice, sides))) for _ in range(count)]

    data, detections, run, renumbered = [], [], [], []
    for image in range(5):
        annotated, detected = things(4), things(rng.choice([0, 1, 5, 9]))
        triples = [[*pair, rng.randrange(3)] for pair in permutations(range(4), 2)]
        labels = {"relations": triples[::2], "neg_relations": triples[1::2]}
        data.append({"image_id": image, "annotations": [shaped(*t) for t in annotated], **labels})
        detections.append({"image_id": image, "annotations": [shaped(*t) for t in detected]})
        chosen = oracles.matches(
            *([(c, pixels(b)) for c, b in each] for each in (detected, annotated))
        )
        for one, other in permutations(range(len(detected)), 2):
            run.append([image, one, other, *(rng.random() for _ in range(3))])
            if one in chosen and other in chosen:
                renumbered.append([image, chosen[one], chosen[other], *run[-1][3:]])

    annotation = {"predicate_classes": ["a", "b", "c"], "data": data}
    files = [document("run.json", {"data": detections}), npy(np.reshape(run, (-1, 6)))]
    items = drive(
        Haystack({"objects": shape}), files, {"reference": document("r", annotation)}
    ).items
    expected = oracles.haystack(annotation, renumbered, strict=False)
    assert items == {name: pytest.approx(values, nan_ok=True) for name, values in expected.items()}


def test_a_mask_that_pycocotools_packed_is_unpacked():
    mask = read_mask({"size": [40, 30], "counts": "j3T17PO`m0`0UTO"})
    assert mask.runs.tolist() == [122, 36, 7, 4, 951, 20, 60]


@pytest.mark.parametrize(
    "counts", ["", "j3T1", "j3T", "é", "o" * 20 + "0", [], [1201, -1], [0.5], None]
)
def test_a_damaged_mask_is_not_read(counts):
    assert read_mask({"size": [40, 30], "counts": counts}) is None


def test_a_mask_of_another_size_matches_nothing():
    other = {"category_id": 1, "segmentation": {**OBJECTS[1]["segmentation"], "size": [4, 9]}}
    assert "the image's own size" in str(score([other, OBJECTS[0]], "masks").warnings[0])


def test_a_box_may_be_a_corner_and_a_size():
    box = {"category_id": 1, "bbox": [2, 2, 4, 4], "bbox_mode": 1}
    assert score([box, OBJECTS[0]]).scores["p-auc"] == 1


@pytest.mark.parametrize(
    ("shape", "change", "message"),
    [
        ("boxes", {"bbox": [4, 4, 1, 1]}, "no 'bbox' of four numbers"),
        ("boxes", {"bbox": [0, 0, 1, float("nan")]}, "no 'bbox' of four numbers"),
        ("boxes", {"category_id": "person"}, "no 'category_id'"),
        ("masks", {"segmentation": [[0, 0, 1, 1, 0, 1]]}, "no 'segmentation' in COCO's run-length"),
    ],
)
def test_a_faulty_detection_is_told_where_and_why(shape, change, message):
    found = refusal(score, [OBJECTS[1] | change, OBJECTS[0]], shape)
    assert f"run.json, record 1: an object has {message}" in found


def test_pairs_must_count_objects_that_exist():
    assert "run.npy, rows 1, 2: a subject or object is not one of" in refusal(score, OBJECTS[:1])
    annotation = {**ANNOTATION, "data": [ANNOTATION["data"][0] | {"annotations": OBJECTS[:1]}]}
    assert "not one of the image's objects" in refusal(score, OBJECTS, annotation=annotation)


def test_every_image_needs_an_entry_in_the_detections():
    annotation = {**ANNOTATION, "data": [*ANNOTATION["data"], {"image_id": 8, "annotations": []}]}
    assert "run.json: 1 of 2 images missing" in refusal(score, OBJECTS, annotation=annotation)


def test_detections_are_never_mistaken_for_the_references_objects():
    assert "option objects=boxes" in refusal(score, OBJECTS, "given")
    files = {"reference": document("r", ANNOTATION)}
    assert "NAME.json beside it" in refusal(
        drive, Haystack({"objects": "boxes"}), [npy(RUN)], files
    )


def test_the_detections_are_found_beside_the_array(tmp_path):
    for name in ("my.v2.npy", "my.v2.json", "my.json"):
        (tmp_path / name).touch()
    assert Haystack({"objects": "masks"}).companions(tmp_path / "my.v2.npy") == [
        tmp_path / "my.v2.json"
    ]
    assert Haystack().companions(tmp_path / "my.v2.npy") == []


def test_annotated_objects_can_be_public_only_where_they_are_given():
    listing = {**ANNOTATION, "data": [{"image_id": 7, "annotations": OBJECTS}]}
    files, report = {"images": document("i", listing)}, Report()
    Haystack().check_public(files, report)
    assert report.errors == []
    Haystack({"objects": "boxes"}).check_public(files, report)
    assert "its 'annotations' are answers" in refusal(report.check)
