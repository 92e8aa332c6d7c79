import json

import pytest

from tests.support import sealboard


@pytest.fixture
def folder(tmp_path):
    run = {"q1": "The answer is B.", "q2": "C knits.", "q3": "I cannot tell.", "q9": 0}
    questions = {f"q{number}": {"options": ["C sews.", "C knits."]} for number in (1, 2, 3, 4)}
    for name, content in (("run.json", run), ("questions.json", questions)):
        (tmp_path / name).write_text(json.dumps(content), "utf-8")
    return tmp_path


def test_json_has_the_runs_ids_and_no_guess(folder):
    result = sealboard("convert", "run.json", cwd=folder)
    assert json.loads(result.stdout) == {"q1": 1, "q2": -1, "q3": -1, "q9": 0}
    assert "('q2', 'q3')" in result.stderr


def test_csv_has_a_row_for_each_question(folder):
    result = sealboard(
        "convert", "run.json", "--questions", "questions.json", "--out", "out.csv", cwd=folder
    )
    assert (folder / "out.csv").read_bytes() == b"q_uid,answer\nq1,1\nq2,1\nq3,-1\nq4,-1\n"
    assert "2 had no choice" in result.stderr
    again = sealboard("convert", "out.csv", "--to", "kaggle", cwd=folder)
    assert again.stdout == (folder / "out.csv").read_text("utf-8")


@pytest.mark.parametrize(("run", "cause"), [('{"q1": 0.5}', "fraction"), ('{"=A1": 0}', "formula")])
def test_a_failure_leaves_the_old_file(folder, run, cause):
    (folder / "run.json").write_text(run, "utf-8")
    (folder / "out.csv").write_text("old", "utf-8")
    assert (
        cause in sealboard("convert", "run.json", "--out", "out.csv", cwd=folder, status=1).stderr
    )
    assert (folder / "out.csv").read_text("utf-8") == "old"


def test_the_run_is_never_overwritten(folder):
    sealboard("convert", "run.json", "--out", "./run.json", cwd=folder, status=2)
    assert "The answer is B." in (folder / "run.json").read_text("utf-8")
