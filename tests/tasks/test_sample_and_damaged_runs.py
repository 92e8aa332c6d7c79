"""What holds for Haystack and for both years of Person Discovery."""

import random
from dataclasses import replace

import pytest
from latex2mathml.converter import convert

from sealboard.errors import SealboardError
from sealboard.tasks.registry import find_task
from tests.tasks.driver import document, drive, text

SECRET = "zq_secret"
OBJECT = {"category_id": 0, "bbox": [0, 0, 2, 2], "segmentation": {"size": [2, 2], "counts": "04"}}
ENTRY = {"annotations": [OBJECT] * 2, "relations": [[0, 1, 0]] * 2, "neg_relations": [[1, 0, 0]]}
ANNOTATION = {"predicate_classes": ["on", "by"], "data": [{"image_id": i, **ENTRY} for i in (3, 4)]}
SPEAKERS_2016 = text("r", [f"c v 1 {SECRET}", f"c v 2 {SECRET}"])
CASES = {
    "2015": (
        find_task("person-discovery-2015"),
        {
            "reference": text("r", [f"v 1 {SECRET}", f"v 2 {SECRET}"]),
            "evidence": text("e", [f"v 1 {SECRET} both"]),
            "shots": text("s", ["v 1 0 1 0 25", "v 2 1 2 26 50"]),
        },
    ),
    "2016": (find_task("person-discovery-2016"), {"reference": SPEAKERS_2016}),
    "2016 with shots": (
        find_task("person-discovery-2016", {"strict": True}),
        {"reference": SPEAKERS_2016, "shots": text("s", ["c v 1", "c v 2"])},
    ),
    **{
        objects: (
            find_task("haystack", {"objects": objects}),
            {"reference": document("r", ANNOTATION)},
        )
        for objects in ("given", "boxes", "masks")
    },
}
every_case = pytest.mark.parametrize(("task", "files"), CASES.values(), ids=CASES)


def sample(task, files):
    return task.sample_run(task.read_public(task.derive_public({}, [files])))


def mangled(file, rng):
    data = bytearray(file.data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        junk = rng.choice(
            [b"", b" ", b"\n", b"-", b"9" * 20, b"[]", b"null", b"7", rng.randbytes(1)]
        )
        data[at : at + rng.choice([0, 1, len(junk), len(data)] + [len(junk)] * 6)] = junk
    return replace(file, data=bytes(data))


@every_case
def test_the_sample_run_is_valid_and_tells_no_answer(task, files):
    run = sample(task, files)
    assert all(0 <= score <= 1 for score in drive(task, run, files).scores.values())
    public = [*run, *task.derive_public({}, [files]).values()]
    assert not any(SECRET.encode() in file.data for file in public)


@every_case
@pytest.mark.slow
def test_mangled_bytes_are_scored_or_refused_without_quoting_an_answer(task, files):
    rng, run, refusals = random.Random(0), sample(task, files), []
    for _ in range(200):
        victim = rng.choice([*run, *files.values()])
        damaged = mangled(victim, rng)
        try:
            drive(
                task,
                [damaged if file is victim else file for file in run],
                {role: damaged if file is victim else file for role, file in files.items()},
            )
        except SealboardError as error:
            refusals.append(str(error.redacted()))
    assert len(refusals) > 50
    assert not any("secret" in message or "example_" in message for message in refusals)


@every_case
def test_every_metric_has_words_and_a_formula_that_the_site_can_draw(task, files):
    for metric in task.metrics:
        assert metric.summary.endswith(".")
        assert "<mfrac>" in convert(metric.formula)
        assert "\\" not in convert(metric.formula)
