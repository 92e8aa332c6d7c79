"""What `benchmark add` shows and publishes of classes, and labels with no ids on a board."""

import pytest

from sealboard.board.submission import validate
from tests.boards import Sandbox
from tests.tasks.support import table

FRUIT = ["apple", "pear"] * 10


def add(tmp_path, answers, *flags):
    box = Sandbox.empty(tmp_path)
    reference = f"reference={box.file('answers.txt', answers)}"
    told = box.run(
        "benchmark", "add", "quiz", "--task", "classification", "--ref", reference, *flags
    )
    box.run("team", "add", "red", "--member", "red-one:101")
    return box, told.output


def test_few_classes_become_public_so_that_a_misspelt_one_is_refused(tmp_path):
    box, told = add(tmp_path, table("label", FRUIT), "--final-share", "0.5")
    assert "2 classes: apple (10), pear (10)" in told and "its value is public" in told
    run = box.file("run.csv", table("label", map(str.title, FRUIT)))
    assert "Mind letter case" in box.submit("red", "big", run, "--dry-run", status=1).output
    benchmark = box.board.benchmark("quiz")
    [sample] = benchmark.task.sample_run(benchmark.public)
    assert b"i0,apple" in sample.data and validate(benchmark, [sample])[1] == []


@pytest.mark.parametrize(
    ("more", "flags", "warning"),
    [
        (["plum"], [], ""),
        (["Apple"] * 4, [], "nearly alike"),
        (["NA"] * 4, [], "missing value"),
        ([], ["--option", "classes="], ""),
    ],
)
def test_classes_stay_secret_if_one_is_rare_or_odd_or_on_request(tmp_path, more, flags, warning):
    box, told = add(tmp_path, table("label", FRUIT + more), *flags)
    assert warning in told and "its value is public" not in told
    assert not any(b"apple" in data for data in box.files().values())


def test_a_class_of_the_final_split_alone_keeps_the_classes_secret(tmp_path):
    usage = ["Public", "Public", "Private", "Private"] * 5 + ["Private"] * 4
    box, _ = add(tmp_path, table("label,Usage", FRUIT + ["plum"] * 4, usage))
    assert not any(b"plum" in data for data in box.files().values())


@pytest.mark.slow
def test_labels_with_no_ids_are_divided_scored_and_corrected(tmp_path):
    box, _ = add(tmp_path, "\n".join(FRUIT), "--final-share", "0.5")
    short = box.file("short.txt", "\n".join(FRUIT[1:]))
    assert (
        "19 answers and no ids, but there are 20" in box.submit("red", "a", short, status=1).output
    )
    box.submit("red", "a", box.file("run.txt", "\n".join(FRUIT)))
    box.score()
    assert box.scores() == {"red/a": 1}
    swapped = box.file("answers.txt", "\n".join(reversed(FRUIT)))
    box.run("benchmark", "update", "quiz", "--ref", f"reference={swapped}", key=True)
    box.score()
    assert box.scores() == {"red/a": 0}


def test_two_splits_need_ids(tmp_path):
    box = Sandbox.empty(tmp_path)
    live, final = box.file("live.txt", "0\n1\n"), box.file("final.txt", "1\n1\n0\n")
    references = "--ref", f"reference={live}", "--ref", f"final:reference={final}"
    told = box.run("benchmark", "add", "quiz", "--task", "classification", *references, status=1)
    assert "cannot be told apart" in told.output
