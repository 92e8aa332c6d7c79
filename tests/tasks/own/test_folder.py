"""An own task that is a folder."""

import sys

import pytest

from sealboard import evaluate
from tests.boards import Sandbox
from tests.tasks.program.support import write

TASK = """
import scorer
from sealboard.plugin import task

@task()
def points(truth: str, prediction: str) -> float:
    from tools.weights import weight
    return scorer.same(truth, prediction) * weight()
"""
WEIGHTS = """
from pathlib import Path

def weight():
    return int(Path(__file__).with_name("weight.txt").read_text())
"""
TRUTH, RUN = {"a": "cat", "b": "dog"}, {"a": "cat", "b": "cow"}


def folder(path, weight):
    scorer = "import tools.weights\nsame = lambda a, b: a == b"
    files = {"task.py": TASK, "scorer.py": scorer, "tools/weights.py": WEIGHTS}
    return write(path, files | {"tools/weight.txt": str(weight)})


def test_two_folders_each_import_their_own_modules_of_the_same_names(tmp_path):
    tasks = folder(tmp_path / "one", 2), folder(tmp_path / "two", 10)
    first, second = (evaluate(task, RUN, {"reference": TRUTH}) for task in tasks)
    assert (first.scores, second.scores) == ({"points": 1}, {"points": 5})
    assert first.signature != second.signature
    assert "scorer" not in sys.modules
    assert list(tmp_path.rglob("__pycache__")) == []


@pytest.mark.slow
def test_a_board_copies_the_folder_and_consent_covers_each_of_its_files(tmp_path):
    box = Sandbox.empty(tmp_path)
    code, truth = folder(tmp_path / "mine", 2), box.file("truth.json", TRUTH)
    add = "benchmark", "add", "quiz", f"--task={code}", f"--ref=reference={truth}"
    write(code, {"gold.json": truth.read_bytes()})
    assert "secret references ('gold.json')" in box.run(*add, status=1).stderr
    (code / "gold.json").unlink()
    box.run(*add)
    box.run("team", "add", "red", "--member", "red-one:101")
    box.submit("red", "first", RUN)
    box.score()
    assert box.scores() == {"red/first": 1}
    write(box.root / "benchmarks/quiz/task", {"tools/weight.txt": "4"})
    assert "you have not agreed to run" in box.score(status=1).stderr
    assert "Scored 1 run" in box.score("--trust-task").stdout
