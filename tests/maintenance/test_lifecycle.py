import json
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from sealboard.board import lifecycle, rotation
from sealboard.board.benchmark import Benchmark
from sealboard.board.keys import load_key
from sealboard.board.sealing import Content, Label, WrongKeyError, decrypt, seal
from sealboard.board.storage import write_file
from sealboard.results.attempts import History, Receipt
from tests.boards import FINAL, Sandbox, answers


@pytest.fixture
def scored(quiz):
    quiz.submit("red", "a", answers(live=36, final=7))
    quiz.submit("blue", "b", answers(live=20, final=13))
    quiz.score()
    return quiz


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


def opened_by(box, key_file):
    """Return whether the key opens each sealed file, as a set of answers."""

    def opens(data):
        try:
            return bool(decrypt(data, load_key(key_file), file=""))
        except WrongKeyError:
            return False

    return {opens(data) for name, data in box.files().items() if name.endswith(".age")}


@pytest.mark.parametrize("writes", [0, 1, 3, 6, 8, 99])
def test_a_rotation_that_is_interrupted_anywhere_is_finished_by_running_it_again(
    scored, monkeypatch, writes
):
    board, new = scored.board, scored.outside / "new.key"
    receipt = Receipt(pull_request=7, commit="c" * 40, time=datetime(2027, 1, 1, tzinfo=UTC))
    receipt.write(History(board.benchmark("quiz")).receipt_file(board.run("quiz", "red", "a")))
    before, budget, write = scored.scores(), iter(range(writes)), rotation.write_file

    def failing(*arguments, **options):
        if next(budget, None) is None:
            raise KeyboardInterrupt
        write(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(rotation, "write_file", failing)
        scored.run("keys", "rotate", "--new-key-file", new, key=True, status=int(writes != 99))
    scored.run("keys", "rotate", "--new-key-file", new, key=True)
    assert opened_by(scored, new) == {True}
    assert opened_by(scored, scored.key_file) == {False}
    assert scored.scores() == before
    assert scored.leaderboard().rows[0].receipt == receipt
    assert "wrong key" in scored.score(status=1).stderr


def test_rotation_stops_before_it_would_lose_references(scored):
    (scored.root / "benchmarks/quiz/references/live-v1.zip.age").write_bytes(b"lost")
    before = scored.files()
    new = scored.outside / "new.key"
    assert (
        "damaged" in scored.run("keys", "rotate", "--new-key-file", new, key=True, status=1).stderr
    )
    assert scored.files() == before


def test_holders_come_and_go(scored):
    second = scored.outside / "second.key"
    public = scored.run("keys", "new", second).stdout.strip()
    scored.run("keys", "add", "Second", public, "--team", "red", key=True)
    assert opened_by(scored, second) == opened_by(scored, scored.key_file) == {True}
    assert scored.run("keys", "list").stdout.splitlines()[2].split() == ["Second", "red", public]
    assert "own key" in scored.run("keys", "remove", "Maintainers", key=True, status=1).stderr
    scored.run("keys", "remove", "Second", key=True)
    assert opened_by(scored, second) == {False}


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


def seal_by_hand(box, files):
    content = Content(
        {"run.json": json.dumps(answers()).encode(), **files}, {"on-retirement": "open"}
    )
    sealed = seal(Label("run", "quiz", "red", "a"), content, box.key.public)
    write_file(box.root / "submissions/red/quiz/a/run.zip.age", sealed)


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


def test_keys_do_not_change_without_the_results_branch(scored):
    shutil.rmtree(scored.root / "results")
    for arguments in (
        "init",
        "commit --allow-empty -m Start",
        "update-ref refs/remotes/origin/results HEAD",
    ):
        subprocess.run(
            ["git", *arguments.split()], cwd=scored.root, check=True, capture_output=True
        )
    before, new = scored.files(), scored.outside / "new.key"
    result = scored.run("keys", "rotate", "--new-key-file", new, key=True, status=1)
    assert "git worktree add" in result.stderr
    assert (scored.files(), new.exists()) == (before, False)


@pytest.mark.parametrize("spoilt", ["benchmark.yml", "references/live-v1.zip.age"])
def test_rotation_vouches_for_no_benchmark_that_it_cannot_check(scored, spoilt):
    folder = scored.root / "benchmarks/quiz"
    shutil.copyfile(folder / "references/final-v1.zip.age", folder / spoilt)
    before = scored.files()
    result = scored.run(
        "keys", "rotate", "--new-key-file", scored.outside / "new.key", key=True, status=1
    )
    assert spoilt in result.stderr
    assert scored.files() == before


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
def test_a_slip_on_the_command_line_is_explained(quiz, arguments, status, message):
    before = quiz.files()
    assert message in quiz.run(*arguments, key=True, status=status).stderr
    assert quiz.files() == before
