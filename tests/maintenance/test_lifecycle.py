import json
import shutil

import pytest

from sealboard.board.benchmark import Benchmark
from sealboard.board.sealing import Content, Label, seal
from sealboard.board.storage import write_file
from sealboard.maintenance import lifecycle
from tests.boards import FINAL, Sandbox, answers


def seal_by_hand(box, files):
    content = Content(
        {"run.json": json.dumps(answers()).encode(), **files}, {"on-retirement": "open"}
    )
    sealed = seal(Label("run", "quiz", "red", "a"), content, box.key.public)
    write_file(box.root / "submissions/red/quiz/a/run.zip.age", sealed)


def test_the_final_split_shows_nothing_until_it_is_revealed(scored):
    public = {name: data for name, data in scored.files().items() if not name.endswith(".age")}
    assert [name for name in public if name.startswith("results")] == [
        "results/quiz/standings/live.json"
    ]
    assert scored.scores("final") == {}
    assert "--early" in scored.run("reveal", "quiz", key=True, status=1).stderr
    scored.configure({"rules": {"deadline": "2999-01-01"}})
    assert "2999-01-01" in scored.run("reveal", "quiz", key=True, status=1).stderr
    scored.configure({"rules": {"deadline": "2020-01-01"}})
    assert "Scored 0 runs" in scored.run("reveal", "quiz", key=True).stdout
    assert scored.scores("final") == {"blue/b": 0.65, "red/a": 0.35}


def test_a_retired_benchmark_is_recomputed_with_no_key(tmp_path):
    box = Sandbox.quiz(tmp_path, "--runs", "sealed-until-retired")
    box.submit("red", "a", answers(live=36, final=7))
    box.run("retire", "quiz", "--early", key=True)
    assert json.loads(box.files()["benchmarks/quiz/references/final-v1/reference.json"]) == FINAL
    before = box.files()["results/quiz/standings/final.json"]
    shutil.rmtree(box.root / "results")
    box.run("check")
    box.run("score")
    assert box.files()["results/quiz/standings/final.json"] == before
    assert box.scores("final") == {"red/a": 0.35}


def test_runs_stay_sealed_unless_the_benchmark_said_otherwise_from_the_start(scored):
    scored.configure({"runs": "sealed-until-retired"})
    scored.run("retire", "quiz", "--early", key=True)
    assert scored.board.run("quiz", "red", "a").sealed
    assert all(name.endswith(".age") for name in scored.files() if "/scores/" in name)


def test_a_disqualified_run_loses_its_rank_at_once(scored):
    scored.run("disqualify", "quiz", "red/a", "--reason", "Trained on the test set")
    table = scored.leaderboard()
    assert [(row.run.id, row.rank, row.rank_range) for row in table.rows] == [("blue/b", 1, (1, 1))]
    assert table.benchmark.ledger.disqualified == {"red/a": "Trained on the test set"}
    scored.score()
    scored.run("disqualify", "quiz", "red/a", "--undo")
    scored.score()
    assert list(scored.scores()) == ["red/a", "blue/b"]


def test_an_interrupted_retirement_leaves_no_plain_answers_on_an_open_benchmark(
    scored, monkeypatch
):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    before = scored.files()
    with monkeypatch.context() as patch:
        patch.setattr(Benchmark, "record", interrupt)
        scored.run("retire", "quiz", "--early", key=True, status=1)
    assert scored.files() == before
    with monkeypatch.context() as patch:
        patch.setattr(lifecycle, "write_folder", interrupt)
        scored.run("retire", "quiz", "--early", key=True, status=1)
    assert "`sealboard retire quiz` again" in scored.run("check", status=1).stderr
    scored.run("retire", "quiz", key=True)
    scored.run("check")
    assert scored.scores("final") == {"blue/b": 0.65, "red/a": 0.35}


@pytest.mark.parametrize("name", ["x/.hidden.md", "run.yml", "run.yml/notes.md"])
def test_retirement_unpacks_no_file_that_is_not_a_runs_own(tmp_path, name):
    box = Sandbox.quiz(tmp_path, "--runs", "sealed-until-retired")
    seal_by_hand(box, {name: b"primary: true"})
    assert (
        "red/quiz/a: this run stays sealed" in box.run("retire", "quiz", "--early", key=True).stderr
    )
    assert box.board.run("quiz", "red", "a").sealed
    assert box.scores() == {"red/a": 1.0}


def test_a_run_with_folders_is_the_same_run_once_it_is_opened(tmp_path):
    box = Sandbox.quiz(tmp_path, "--runs", "sealed-until-retired")
    seal_by_hand(box, {"docs/notes.md": b"Notes"})
    box.score()
    before = box.leaderboard().rows[0].entry.fingerprint
    box.run("retire", "quiz", "--early", key=True)
    assert not box.board.run("quiz", "red", "a").sealed
    assert box.leaderboard().rows[0].entry.fingerprint == before


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["disqualify", "quiz", "red/a", "--reason", " "], 2, "--reason or --undo"),
        (["disqualify", "quiz", "a", "--reason", "Why"], 2, "TEAM/RUN"),
        (["team", "add", "new", "--member", "a:1", "--member", "A:2"], 2, "twice"),
        (["team", "add", "new", "--member", "a:1", "--member", "b:1"], 2, "twice"),
        (["team", "add", "new", "--member", ""], 1, "Write a GitHub login"),
        (["keys", "add", "Second", "age1cut"], 1, "Write a whole public key"),
        (["keys", "add", " ", "age1" + "q" * 58], 1, "needs a name"),
        (["score", "--key-file", ""], 1, "no such key file"),
    ],
)
def test_a_mistake_on_the_command_line_is_explained(quiz, arguments, status, message):
    before = quiz.files()
    assert message in quiz.run(*arguments, key=True, status=status).stderr
    assert quiz.files() == before
