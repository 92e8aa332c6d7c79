import json

import numpy as np
import pytest

from sealboard.plugin import task
from sealboard.tasks.registry import BUILT_IN, load_task_file
from sealboard.tasks.regression import Regression
from tests.support import sealboard
from tests.tasks.support import evaluate, refusal, table

HEAD = "from sealboard.plugin import *\n"
SAME = HEAD + "@task\ndef same(truth, prediction):\n    return truth == prediction\n"
NUMBERS = table("y", [1, 2, 3, 4])


def saved(folder, code):
    (folder / "task.py").write_bytes(code.encode())
    return folder / "task.py"


def test_annotations_choose_how_values_are_read_and_validated():
    @task(lower_is_better=True)
    def miss(truth: int, prediction: float):
        assert (type(truth), type(prediction)) == (int, float)
        return abs(truth - prediction)

    assert evaluate(miss(), table("y", [1, 2, 3, 4.5]), table("y", [1.0, 2, 3, 4])).scores == {
        "miss": 0.125
    }
    assert "line 3: the prediction is not a number" in refusal(miss(), table("y", "1x34"), NUMBERS)
    assert "1 of 4 ids missing" in refusal(miss(), table("y", "123"), NUMBERS)
    assert miss.metrics[0].lower_is_better


def test_a_metric_of_the_whole_set_may_take_arrays():
    @task(whole_set=True)
    def bias(truths: np.ndarray, predictions: np.ndarray):
        return (predictions - truths).mean()

    assert evaluate(bias(), table("y", [1, 2, 3, 6]), NUMBERS).scores == {"bias": 0.5}


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("x = (\n", "task.py, line 1: this is not valid Python"),
        ("raise KeyError('marker')", "KeyError at"),
        ("import sys; sys.exit('marker')", "SystemExit at"),
        (HEAD, "must define one task, but has 0"),
        (SAME + SAME.replace("same", "other"), "must define one task, but has 2"),
        (HEAD + "class Mine(Task): pass", "does not define: items, read_public"),
        (HEAD + "@task\ndef one(truth): pass", "must take two arguments"),
        (HEAD + "@task\ndef odd(truth: dict, prediction): pass", "Annotate it as str"),
        (SAME + "@same.also\ndef near(truth: int, prediction): pass", "take different types"),
        (SAME + "same.metrics = [Metric('../up', 'Up')]", "a folder of the site"),
        (SAME.replace("truth == prediction", "float(truth)"), "ValueError at"),
        (SAME.replace("truth == prediction", "open(truth)"), "FileNotFoundError at"),
        (SAME.replace("truth == prediction", "truth"), "something other than a number"),
        (SAME.replace("@task", "@task(bounds=(2, 3))"), "out of its bounds"),
        (SAME + "same.items = lambda self, answers: open(answers.truths[0])", "task.py:5"),
        (
            SAME + "same.metrics = [Metric('same', 'S', reduce=lambda v: int('marker'))]",
            "ValueError",
        ),
    ],
)
def test_faulty_code_is_explained_without_the_text_of_its_exception(tmp_path, code, told):
    message = refusal(saved(tmp_path, code), {"a": "x"}, {"a": "marker"})
    assert told in message and "marker" not in message


@pytest.mark.parametrize(
    ("settings", "score"),
    [({"bounds": (0, 1)}, 0.5), ({"bounds": (0, 3), "lower_is_better": True}, 2), ({}, None)],
)
def test_a_failure_that_a_prediction_brings_about_is_a_score_and_no_free_probe(settings, score):
    @task(**settings)
    def probed(truth, prediction):
        return {"right": 1}[truth if prediction == "probe" else "right"]

    result = evaluate(probed(), {"a": "probe", "b": "probe"}, {"a": "right", "b": "marker"})
    assert result.scores == {"probed": score}
    assert "KeyError at" in result.warnings[0] and "marker" not in result.warnings[0]


def test_a_metric_of_the_whole_set_that_fails_on_one_run_gives_it_no_score():
    @task(whole_set=True)
    def brevity(truths, predictions):
        return len("".join(truths)) / len("".join(predictions))

    result = evaluate(brevity(), {"a": ""}, {"a": "x"})
    assert result.scores == {"brevity": None} and "ZeroDivisionError" in result.warnings[0]


def test_a_file_may_build_on_other_tasks_and_use_dataclasses(tmp_path):
    code = """from __future__ import annotations
from dataclasses import dataclass
from sealboard.tasks.regression import Regression
@dataclass
class Point:
    x: int
class Base(Regression): pass
class Mine(Base):
    name = "mine"
"""
    loaded = load_task_file(saved(tmp_path, code), {"column": "y"})
    assert (loaded.name, loaded.settings["column"]) == ("mine", "y")
    forms = [[type(metric.reduce) for metric in kind.metrics] for kind in (loaded, Regression)]
    assert forms[0] == forms[1]  # So it is resampled in the same way, and as quickly.


def test_the_signature_follows_the_code_but_not_its_line_ends(tmp_path):
    first, windows, edited = (
        load_task_file(saved(tmp_path, code)).signature("r")
        for code in (SAME, SAME.replace("\n", "\r\n"), SAME.replace("==", "!="))
    )
    assert first == windows != edited


def test_installed_tasks_are_listed_and_a_broken_one_is_only_a_warning(tmp_path, monkeypatch):
    (tmp_path / "example_tasks.py").write_text(SAME, "utf-8")
    (info := tmp_path / "example_tasks-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: example-tasks\nVersion: 1\n", "utf-8")
    points = "alike = example_tasks:same\nlost = no_such_module:x\nranking = example_tasks:same"
    (info / "entry_points.txt").write_text(f"[sealboard.tasks]\n{points}\n", "utf-8")
    monkeypatch.syspath_prepend(tmp_path)

    listed = sealboard("tasks", "--json")
    tasks = {entry["name"]: entry for entry in json.loads(listed.stdout)}
    assert list(tasks) == [*BUILT_IN, "alike"]
    assert tasks["ranking"]["metrics"][0]["name"] == "ndcg@10"
    assert "'lost' failed: ModuleNotFoundError" in listed.stderr
    assert evaluate("alike", {"a": "x"}, {"a": "x"}).signature.startswith("alike|v2|")


def test_tasks_tells_roles_options_and_metrics():
    assert "reference, [queries]" in sealboard("tasks").stdout
    told = sealboard("tasks", "ranking").stdout
    assert all(word in told for word in ("relevance-level=1", "ndcg@10 ↑", "infap", "q1 Q0 d7"))
    assert "Did you mean 'ranking'?" in sealboard("tasks", "rankng", status=1).stderr
