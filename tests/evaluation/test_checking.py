import random
from dataclasses import replace

import numpy as np
import pytest

from sealboard.errors import SealboardError
from sealboard.plugin import Outcome, check_task
from sealboard.tasks.registry import BUILT_IN, find_task
from sealboard.tasks.regression import Regression
from tests.tasks.support import source, table

NUMBERS = table("y", [1, 2, 3, 4])


def haystack_case():
    images = [
        {"image_id": n, "relations": [[0, 1, 0]], "neg_relations": [[1, 0, 0]]} for n in range(10)
    ]
    run = np.array([[n, a, 1 - a, n + a, 5, 1] for n in range(10) for a in (0, 1)], float)
    return run, {"reference": {"predicate_classes": ["on", "in", "by"], "data": images}}


def discovery_2015_case(folder):
    (folder / "run.label").write_text("v 1 ann_lee 0.9\nv 2 bob_ray 0.5\n", "utf-8")
    (folder / "run.evidence").write_text("ann_lee v 1 audio\nbob_ray v 2 image\n", "utf-8")
    return folder / "run.label", {
        "reference": "v 1 ann_lee\nv 2 bob_ray\n",
        "evidence": "v 1 ann_lee both\nv 2 bob_ray audio\n",
        "shots": "v 1 0.0 1.0 0 25\nv 2 1.0 2.0 25 50\n",
    }


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "program"])
@pytest.mark.slow
def test_every_built_in_task_keeps_to_the_interface(name, tmp_path):
    run, references = {
        "classification": (
            table("a,b", [1, 0.5, 0, 0], [0, 0.5, 1, 1]),
            {"reference": table("y", "abab")},
        ),
        "regression": (table("y", [2, 2, 3, 5]), {"reference": NUMBERS}),
        "multiple-choice": ({"a": 1, "b": "C"}, {"reference": {"a": 1, "b": 3}}),
        "ranking": (
            "q Q0 a 1 2 x\nq Q0 b 2 1 x\nr Q0 a 1 1 x\n",
            {"reference": "q 0 b 1\nr 0 a 2\n"},
        ),
        "translation": ("a red fox ran\nit rains\n", {"reference": "the red fox ran\nit rains\n"}),
        "transcription": ("a red fox\nit rains\n", {"reference": "the red fox\nit rains\n"}),
        "short-answer": ({"a": "Oslo", "b": ""}, {"reference": {"a": ["Oslo"], "b": ["two"]}}),
        "tagging": ("Oslo B-LOC\n\nrain O\n", {"reference": "Oslo B-LOC\n\nrain B-MISC\n"}),
        "haystack": haystack_case(),
        "person-discovery-2015": discovery_2015_case(tmp_path),
        "person-discovery-2016": (
            "c v 1 ann_lee 0.9\nc w 2 bob_ray 0.5\n",
            {"reference": "c v 1 ann_lee\nc w 2 bob_ray\n"},
        ),
    }[name]
    check_task(find_task(name), source(run), {k: source(v) for k, v in references.items()})


class Random(Regression):
    def score(self, run, reference, metrics):
        return Outcome({"rmse": np.array([random.random() for _ in reference.truths])})


class Short(Regression):
    def score(self, run, reference, metrics):
        return Outcome({"rmse": np.ones(1)})


class Ordered(Regression):
    metrics = (replace(Regression.metrics[0], reduce=lambda values: values[0]),)


class Unbounded(Regression):
    metrics = (replace(Regression.metrics[0], bounds=(0, 0.1)),)


class Hasty(Regression):
    metrics = (replace(Regression.metrics[0], reduce_weighted=lambda v, weights: weights @ v),)


class Leaky(Regression):
    def derive_public(self, given, splits):
        return {"items": splits[0]["reference"]}


class Brittle(Regression):
    def read_run(self, files, public, report):
        files[0].data.decode()
        return super().read_run(files, public, report)


class Chatty(Regression):
    def read_run(self, files, public, report):
        report.warn(f"read {files[0].data}")
        return super().read_run(files, public, report)


class Lax(Regression):
    def read_run(self, files, public, report):
        return super().read_run(files, None, report)


@pytest.mark.parametrize(
    ("kind", "told"),
    [
        (Random, "differs from one scoring to the next"),
        (Short, "does not have a value for each item"),
        (Ordered, "depends on the order"),
        (Unbounded, "out of its bounds"),
        (Hasty, "reduce_weighted and reduce disagree"),
        (Leaky, "publishes the answers"),
        (Brittle, "makes read_run crash"),
        (Chatty, "a message quotes the run"),
        (Lax, "score fails on a run that read_run accepts"),
    ],
)
@pytest.mark.slow
def test_check_task_names_a_broken_rule(kind, told):
    with pytest.raises(SealboardError, match=told):
        check_task(kind, source(table("y", [2, 2, 3, 9])), {"reference": source(NUMBERS)})
