import json
import random

import numpy as np
import pytest

from sealboard.errors import Report
from sealboard.tasks.haystack import Haystack
from tests.tasks.driver import document, drive, npy, refusal
from tests.tasks.haystack import oracles

NAMES = ["on", "under", "near"]
ENTRY = {"relations": [[0, 1, 0], [1, 2, 0]], "neg_relations": [[2, 0, 0], [0, 1, -1]]}
ANNOTATION = {"predicate_classes": NAMES, "data": [{"image_id": i, **ENTRY} for i in (7, 8)]}
RUN = [
    [7, 0, 1, 0.6, 0.3, 0.1],
    [7, 1, 2, 0.4, 0.4, 0.2],
    [7, 2, 0, 0.4, 0.1, 0.5],
    [8, 0, 1, 0.3, 0.1, 0.6],
]


def score(run=RUN, annotation=ANNOTATION, dtype=np.float64, indent=None, **options):
    files = {"reference": document("truth.json", annotation, indent)}
    return drive(Haystack(options), [npy(run, dtype)], files)


def with_entries(*entries):
    return {"predicate_classes": NAMES, "data": list(entries)}


def random_case(seed):
    rng = random.Random(seed)
    count, images = rng.choice([2, 3, 6]), rng.sample(range(50), 4)
    pairs = [(one, other) for one in range(4) for other in range(3)]

    def triples(most):
        return [[*rng.choice(pairs), rng.randrange(-1, count)] for _ in range(rng.randint(0, most))]

    negatives = rng.choice([0, 2, 8])
    data = [
        {"image_id": i, "relations": triples(8), "neg_relations": triples(negatives)}
        for i in images
    ]
    data[0]["relations"] += [[*pair, seed % count] for pair in pairs[:4]]
    run = [
        [image, *pair, *rng.choices([-1, 0, 0.25, 0.5, 3], k=count)]
        for image in images
        for pair in rng.sample(pairs, rng.choice([1, 8, 12]))
    ]
    names = [f"p{index}" for index in range(count)]
    return rng.sample(run, len(run)), {"predicate_classes": names, "data": data}


def test_a_case_that_can_be_checked_by_hand():
    # Positives score 0.6, 0.4, 0.3 and 0 (no row); negatives 0.4 and 0 (no row).
    # Without the last column, the positives rank 0, 1, 0, 2 and the negatives 0, 2.
    result = score()
    expected = {"p-auc": 5 / 8, "pdd": 1 - (2 / 4 + 3 / 4) / 2, "pdo": 1 - (2 / 3 + 3 / 4) / 2}
    assert result.items == {"on": pytest.approx(expected)}
    assert result.details == {"positives": [4], "negatives": [2], "missing": [2]}
    # With it, they rank 0, 1, 1, 2 and 1, 2.
    assert score(strict=True).scores["pdd"] == 1 - (1 / 4 + 3 / 4) / 2


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_scores_equal_the_rules_written_as_loops_in_any_row_order(seed, strict):
    run, annotation = random_case(seed)
    dtype = ["<f2", "<f4", ">f4", "<f8"][seed % 4]
    items = score(run, annotation, dtype, strict=strict).items
    expected = oracles.haystack(annotation, run, strict)
    assert list(items) == list(expected)
    for name, found in items.items():
        assert found == pytest.approx(expected[name], nan_ok=True)
        assert not any(value < 0 or value > 1 for value in found.values())


@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.uint8])
def test_a_perfect_run_is_perfect(dtype):
    rows = [[0, 1, 2, 1, 1], [1, 2, 2, 1, 1], [2, 0, 0, 1, 1]]
    run = [[image, *row] for image in (7, 8) for row in rows]
    assert score(run, dtype=dtype, strict=True).scores == {"p-auc": 1, "pdd": 0, "pdo": 0}


def test_a_predicate_needs_more_than_three_positives():
    triples = [[0, other, predicate] for predicate in (0, 1) for other in range(3 + predicate)]
    assert list(score(RUN[:1], with_entries({"image_id": 7, "relations": triples})).items) == [
        "under"
    ]
    few = with_entries({"image_id": 7, "relations": triples[:6]})
    assert "no predicate has more than 3 positives" in refusal(score, RUN[:1], few)


def test_a_predicate_without_negatives_is_left_out_of_the_mean_auc_and_named():
    extra = {"image_id": 9, "relations": [[0, other, 1] for other in range(4)]}
    result = score([*RUN, [9, 0, 1, 0, 1, 0]], with_entries(*ANNOTATION["data"], extra))
    assert result.scores["p-auc"] == 5 / 8
    assert result.scores["pdd"] == pytest.approx((3 / 8 + 3 / 4) / 2)
    assert [warning.examples for warning in result.warnings] == [("under",)]


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ([[*row, 0] for row in RUN], ": a row has 4 scores, not 3: the no-relation column is"),
        ([row[:5] for row in RUN], ": a row has 5 columns, not 3 ids and 3 scores"),
        (np.transpose(RUN), ": a row has 4 columns, not 3 ids and 3 scores. The array seems trans"),
        (RUN[0], ": the array has 1 dimension, not 2"),
        ([*RUN, [8, 1, 0, 0, np.nan, 0]], ", row 5: a score is not finite"),
        ([*RUN, [8, 1, 0, 0, 0, -np.inf]], ", row 5: a score is not finite"),
        ([*RUN, [8, 1.5, 0, 0, 0, 0]], ", row 5: an id is not a finite whole number"),
        ([*RUN, [np.nan, 1, 0, 0, 0, 0]], ", row 5: an id is not a finite whole number"),
        ([*RUN, [8, -1, 0, 0, 0, 0]], ", row 5: a subject or object is negative"),
        ([*RUN, [8, 1e30, 0, 0, 0, 0]], ", row 5: an id is too large for the array's type"),
        ([*RUN, RUN[1]], ", rows 2, 5: a pair is repeated ('7 1 2')"),
        (RUN[:3], ": 1 of 2 images missing ('8')"),
        (np.zeros((0, 6)), ": 2 of 2 images missing"),
    ],
)
def test_an_invalid_run_is_told_where_and_why(run, message):
    assert f"run.npy{message}" in refusal(score, run)


@pytest.mark.parametrize(
    ("dtype", "image"), [("f2", 2049), ("f2", 70_000), ("f4", 2**24 + 1), ("f8", 2**53 + 1)]
)
def test_an_id_that_the_type_rounds_is_refused_for_that_reason(dtype, image):
    annotation = with_entries({"image_id": 7, **ENTRY}, {"image_id": image, **ENTRY})
    with np.errstate(over="ignore"):
        message = refusal(score, [*RUN[:3], [image, *RUN[3][1:]]], annotation, dtype)
    assert "to hold exactly" in message
    assert "missing" not in message


def test_a_large_id_that_the_type_holds_is_scored():
    annotation = with_entries({"image_id": 7, **ENTRY}, {"image_id": 2**24 + 2, **ENTRY})
    result = score([*RUN[:3], [2**24 + 2, *RUN[3][1:]]], annotation, np.float32)
    assert result.scores == score().scores


def test_rows_of_unknown_images_are_ignored_with_a_warning():
    result = score([*RUN, [9, 0, 1, 1, 0, 0]])
    assert result.scores == score().scores
    assert "1 unknown image ('9')" in str(result.warnings[0])


def test_ids_written_as_text_or_with_a_point_are_the_same_numbers():
    entry = {**ENTRY, "image_id": "000008", "relations": [["0", 1.0, "0"], [1, 2, 0]]}
    assert score(annotation=with_entries(ANNOTATION["data"][0], entry)).scores == score().scores


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image_id": "a.jpg"}, "record 2: an entry has no 'image_id'"),
        ({"image_id": 7, "relations": []}, "records 1, 2: an image has two different entries"),
        ({"relations": [[0, 1]]}, "record 2: 'relations' is not a list of three whole numbers"),
        ({"relations": [[0, True, 1]]}, "record 2: 'relations' is not a list of three"),
        ({"neg_relations": 5}, "record 2: 'neg_relations' is not a list of three"),
        ({"relations": [[0, 1, 3]]}, "record 2: in 'relations', a predicate is not one of"),
        ({"relations": [[-1, 1, 0]]}, "record 2: in 'relations', a subject or object is not"),
    ],
)
def test_a_faulty_reference_is_told_where_and_why(change, message):
    first, second = ANNOTATION["data"]
    assert f"truth.json, {message}" in refusal(score, RUN, with_entries(first, second | change))


def test_a_fault_in_an_indented_reference_names_its_record():
    annotation = with_entries({"image_id": 7, "relations": [[0]]})
    assert "truth.json, record 1:" in refusal(score, RUN, annotation, indent=1)


def test_the_public_list_holds_only_sorted_ids_and_predicate_names():
    splits = [with_entries(*({"image_id": i, **ENTRY} for i in ids)) for ids in ((9, 2), (5, 11))]
    derived = Haystack().derive_public({}, [{"reference": document("r", s)} for s in splits])
    expected = {"version": 1, "predicate_classes": NAMES, "image_ids": [2, 5, 9, 11]}
    assert json.loads(derived["images"].data) == expected


def test_splits_and_the_public_list_must_agree():
    task, files = Haystack(), {"reference": document("r", ANNOTATION)}
    other = {"reference": document("other", {**ANNOTATION, "predicate_classes": NAMES[::-1]})}
    assert "other: its 'predicate_classes' differ" in refusal(
        task.derive_public, {}, [files, other]
    )
    images = document("i", {"predicate_classes": NAMES, "image_ids": [7]})
    message = refusal(task.read_reference, {**files, "images": images}, task.metrics)
    assert "an image is not in the public list of images ('image 8')" in message


def test_the_reference_cannot_be_published_as_the_list_of_images():
    Haystack().check_public(
        {"images": document("i", with_entries({"image_id": 7}))}, report := Report()
    )
    assert report.errors == []
    Haystack().check_public({"images": document("i", ANNOTATION)}, report)
    assert "its 'relations' are answers" in refusal(report.check)


def test_dividing_keeps_images_whole_and_shares_out_a_rare_predicate():
    data = [{"image_id": i, "relations": [[0, 1, 0], [1, 0, int(i < 8)]]} for i in range(100)]
    files = {"reference": document("r", with_entries(*data))}
    parts = Haystack().divide(files, 0.5, np.random.default_rng(0))
    first, second = (json.loads(part["reference"].data)["data"] for part in parts)
    assert sorted(first + second, key=lambda entry: entry["image_id"]) == data
    assert (len(first), sum(entry["image_id"] < 8 for entry in first)) == (50, 4)
