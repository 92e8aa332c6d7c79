"""What is stored of a run, and what that saves."""

import json
import logging
from types import SimpleNamespace

import numpy as np
import pytest

from sealboard.board.sealing import decrypt
from sealboard.stats import resampling
from sealboard.stats.resampling import Resampler
from sealboard.tasks import signature
from sealboard.tasks.base import Outcome
from sealboard.tasks.multiple_choice import MultipleChoice
from tests.boards import Sandbox, answers
from tests.github.stage import Stage
from tests.scoring.test_pending import attempt
from tests.support import sealboard

WHOLE_SET = """
from sealboard.plugin import task

@task(whole_set=True)
def same(truths: list[str], predictions: list[str]) -> float:
    with open({calls!r}, "a") as file:
        file.write(".")
    return sum(map(str.__eq__, truths, predictions)) / len(truths)
"""


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in (header, *rows))


def board_of(folder, task, truths, *flags):
    box = Sandbox.empty(folder)
    reference = box.file("truth.csv", table(["id", "label"], enumerate(truths)))
    box.run("benchmark", "add", "quiz", "--task", task, f"--ref=reference={reference}", *flags)
    box.run("team", "add", "red", "--member", "a:1")
    return box


def predictions(values):
    return table(["id", "prediction"], enumerate(values))


def sizes(box):
    """Return the sizes of the Results once opened. age adds a header of random length."""
    stored = [data for name, data in box.files().items() if "/scores/" in name]
    return {len(decrypt(data, box.key, file="")) for data in stored}


def test_a_results_size_depends_on_neither_items_nor_classes_nor_the_run(tmp_path):
    found = set()
    for items, classes in ((20, 2), (900, 150)):
        truths = [f"c{item % classes}" for item in range(items)]
        box = board_of(tmp_path / str(items), "classification", truths, "--option=classes=")
        chances = np.random.default_rng(0).dirichlet(np.ones(classes), items).round(9)
        rows = ([item, *row] for item, row in enumerate(chances))
        box.submit("red", "a", table(["id", *truths[:classes]], rows))
        box.submit("red", "b", predictions(truths))
        box.score()
        assert len(box.scores()) == 2
        found |= sizes(box)
    assert len(found) == 1
    assert found.pop() < 60_000


@pytest.mark.slow
def test_a_whole_set_metric_is_called_once_for_each_resample_and_never_for_a_rival(tmp_path):
    calls, code = tmp_path / "calls", tmp_path / "task.py"
    code.write_text(WHOLE_SET.format(calls=str(calls)), "utf-8")
    box = board_of(tmp_path, code, list("abcdef"))
    for name, first in (("tiny", "a"), ("long", "a" * 5000)):
        box.submit("red", name, predictions([first, *"bcdef"]), "--trust-task")
        calls.write_text("")
        box.score("--trust-task")
        assert len(calls.read_text()) == 1002, "the score, one call that is timed, and 1,000"
    assert len(sizes(box)) == 1

    box.configure({"intervals": False})
    calls.write_text("")
    box.score("--trust-task")
    assert len(calls.read_text()) == 2


@pytest.fixture
def resampled(monkeypatch):
    """The scores that have been resampled."""
    scores, resample = [], Resampler.resample

    def noting(self, estimates):
        scores.extend(estimate.score for estimate in estimates)
        return resample(self, estimates)

    monkeypatch.setattr(Resampler, "resample", noting)
    return scores


def test_a_new_run_resamples_no_rival(quiz, resampled):
    for live in (10, 20, 30):
        quiz.submit("blue", f"r{live}", answers(live))
    quiz.score()
    resampled.clear()
    attempt(quiz, "a", 36)
    assert resampled == [0.9]


def test_with_intervals_off_there_are_scores_and_ranks_alone(quiz):
    quiz.submit("red", "a", answers(30))
    quiz.submit("blue", "b", answers(20))
    quiz.score()
    before = quiz.files()["results/quiz/standings/live.json"]
    quiz.configure({"intervals": False})
    quiz.score()
    found = quiz.leaderboard()
    assert [(row.rank, row.rank_range, row.entry.intervals) for row in found.rows] == [
        (1, None, {"accuracy": None}),
        (2, None, {"accuracy": None}),
    ]
    assert found.difference(*found.rows, found.metrics[0]) is None
    quiz.run("audit", key=True)
    quiz.configure({"intervals": True})
    quiz.score()
    assert quiz.files()["results/quiz/standings/live.json"] == before


def test_the_ladder_keeps_its_bar_with_intervals_off_and_when_they_are_switched(quiz):
    quiz.configure({"intervals": False, "splits": {"live": {"ladder": True}}})
    assert [attempt(quiz, f"r{live}", live) for live in (20, 21)] == [0.5, None]
    assert attempt(quiz, "r30", 30, merge=True) == 0.75
    (row,) = quiz.leaderboard().rows
    assert (row.rank_range, row.entry.spreads) == (None, {"accuracy": None})
    quiz.configure({"intervals": True})
    assert attempt(quiz, "r31", 31) is None


def test_a_slow_metric_says_once_how_long_its_resampling_will_take(tmp_path, monkeypatch, caplog):
    calls, code = tmp_path / "calls", tmp_path / "task.py"
    code.write_text(WHOLE_SET.format(calls=str(calls)), "utf-8")
    file = tmp_path / "run.csv"
    file.write_text(predictions("ab"), "utf-8")
    clock = SimpleNamespace(perf_counter=lambda: 1.5 * len(calls.read_text()))
    monkeypatch.setattr(resampling, "time", clock)  # Each call of the metric takes 1.5 s.
    command = "eval", code, file, file, f"--ref=reference={file}", "--json"
    with caplog.at_level(logging.WARNING):
        plain = json.loads(sealboard(*command, "--no-intervals").stdout)
        assert (caplog.messages, plain[0]["rank_range"]) == ([], None)
        sealboard(*command)
    (message,) = caplog.messages
    assert "same will take about 25 minutes for each run" in message
    assert "--no-intervals" in message


@pytest.mark.slow
def test_a_librarys_version_is_in_the_signature_and_an_upgrade_scores_again(tmp_path, monkeypatch):
    import sklearn

    box = board_of(tmp_path, "regression", range(8), "--metric", "sklearn.max_error")
    box.configure({"intervals": False})
    box.submit("red", "a", predictions(range(1, 9)))
    box.score()
    assert box.leaderboard().standings.signature.endswith(f"|scikit-learn={sklearn.__version__}")
    monkeypatch.setattr(signature, "_installed", lambda library: f"{library}=99")
    assert box.scores() == {"red/a": 1.0}
    assert box.score().stdout == "Scored 1 run.\n"
    assert box.leaderboard().standings.signature.endswith("|scikit-learn=99")


@pytest.mark.slow
def test_the_bot_resamples_a_run_once_on_each_split_though_it_merges_it(
    github, quiz, tmp_path, resampled
):
    stage = Stage.of_quiz(github, quiz, tmp_path)
    pull = stage.propose(stage.ada, stage.sealed(name="a", live=30))
    stage.sync()
    assert pull.merge_commit
    assert resampled.count(0.75) == 1
    assert len(resampled) == 2


def test_an_upgrade_that_moves_a_score_says_so(quiz, monkeypatch, caplog):
    quiz.submit("red", "a", answers(30))
    quiz.score()
    monkeypatch.setattr(MultipleChoice, "version", 99)
    monkeypatch.setattr(MultipleChoice, "changes", {99: "All is right."})
    monkeypatch.setattr(
        MultipleChoice,
        "score",
        lambda task, run, split, _: Outcome({"accuracy": np.ones(len(task.items(split).ids))}),
    )
    quiz.score()
    (message,) = caplog.messages
    assert message.endswith("quiz shows of 1 run on live, such as red/a. All is right.")
