import errno
import os
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from sealboard.board.keys import load_key
from sealboard.board.sealing import WrongKeyError, decrypt
from sealboard.maintenance import rotation
from sealboard.results.attempts import History, Receipt


def opened_by(box, key_file):
    """Return whether the key opens each sealed file, as a set of answers."""

    def opens(data):
        try:
            return bool(decrypt(data, load_key(key_file), file=""))
        except WrongKeyError:
            return False

    return {opens(data) for name, data in box.files().items() if name.endswith(".age")}


@pytest.mark.parametrize("writes", [0, 1, 3, 6, 8, 99])
@pytest.mark.slow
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


def test_the_last_key_that_opens_a_run_is_not_removed(scored):
    run = scored.root / "submissions/red/quiz/a/run.zip.age"
    early, second = run.read_bytes(), scored.outside / "second.key"
    scored.run("keys", "add", "Second", scored.run("keys", "new", second).stdout.strip(), key=True)
    assert "keys reseal" not in scored.run("check").stderr
    run.write_bytes(early)  # It was sealed before, and is merged after.
    assert "red/quiz/a: this run was sealed before" in scored.run("check").stderr

    remove, before = ("keys", "remove", "Maintainers", "--key-file", second), scored.files()
    assert "red/quiz/a/run.zip.age: your key does not" in scored.run(*remove, status=1).stderr
    assert scored.files() == before
    scored.run("keys", "reseal", key=True)
    scored.run(*remove)
    assert (opened_by(scored, second), scored.scores()["red/a"]) == ({True}, 0.9)


def test_neither_a_full_disk_nor_a_kill_leaves_a_key_file_in_the_way(quiz, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    rotate = "keys", "rotate", "--new-key-file", (new := quiz.outside / "new.key")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space" in quiz.run(*rotate, key=True, status=1).stderr
    assert not new.exists()
    new.touch()
    quiz.run(*rotate, key=True)
    assert opened_by(quiz, new) == {True}


def test_a_sparse_checkout_is_not_rotated_as_its_runs_would_be_lost(scored):
    for command in ("init -q", "add -A", "commit -qm Start", "sparse-checkout set site benchmarks"):
        subprocess.run(["git", *command.split()], cwd=scored.root, check=True)
    new = scored.outside / "new.key"
    told = scored.run("keys", "rotate", "--new-key-file", new, key=True, status=1).stderr
    assert "git sparse-checkout disable" in told
    assert not new.exists()
