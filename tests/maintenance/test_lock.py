"""Commands that run at once, or are killed, lose nothing."""

import subprocess
import sys

import pytest

from sealboard.board.lock import locked
from tests.boards import FINAL, LIVE, Sandbox, answers

KILLED_RETIRE = """
import os, pathlib
from sealboard.cli import main

rename = pathlib.Path.rename

def rename_and_die(path, target):
    rename(path, target)
    if path.name == "a":
        os._exit(9)

pathlib.Path.rename = rename_and_die
main()
"""


@pytest.mark.slow
def test_two_updates_at_once_both_take_effect_and_git_sees_no_lock(quiz):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=quiz.root, text=True)

    def start(kind, truth):
        flag = f"--ref={kind}:reference={quiz.file(f'{kind}.json', truth)}"
        command = [sys.executable, "-m", "sealboard", "benchmark", "update", "quiz", flag]
        return subprocess.Popen(command, cwd=quiz.root, stderr=subprocess.PIPE, text=True)

    git("init", "-q")
    before = git("status", "--porcelain", "--ignored")
    with locked(quiz.root.resolve(), pytest.fail):
        updates = [start("live", LIVE | {"q00": 1}), start("final", FINAL | {"q40": 1})]
        assert all("Waiting for another" in update.stderr.readline() for update in updates)
        assert git("status", "--porcelain", "--ignored") == before
    for update in updates:
        update.communicate()
    assert [split.reference.version for split in quiz.board.benchmark("quiz").splits] == [2, 2]


@pytest.mark.slow
def test_a_run_that_a_killed_retire_had_moved_aside_is_noticed_and_comes_back(tmp_path):
    box = Sandbox.quiz(tmp_path, "--runs", "sealed-until-retired")
    box.submit("red", "a", answers())
    retire = ["retire", "quiz", "--early", "--key-file", str(box.key_file)]
    killed = subprocess.run([sys.executable, "-c", KILLED_RETIRE, *retire], cwd=box.root)
    assert killed.returncode == 9
    assert "a command was killed" in box.run("check", status=1).stderr
    box.run(*retire)
    assert (box.scores(), box.board.run("quiz", "red", "a").sealed) == ({"red/a": 1.0}, False)
    box.run("check")


@pytest.mark.slow
def test_judgments_are_written_into_a_board_only_in_their_turn(quiz):
    command = [sys.executable, "-m", "sealboard", "judge", "quiz", "--send", "--local"]
    with locked(quiz.root.resolve(), pytest.fail):
        judge = subprocess.Popen(command, cwd=quiz.root, stderr=subprocess.PIPE, text=True)
        assert "Waiting for another" in judge.stderr.readline()
    judge.communicate()


def test_the_lock_leaves_no_file_but_keeps_it_while_anything_holds_it(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with locked(tmp_path, pytest.fail):
        with locked(tmp_path, pytest.fail):
            pass
        assert len(list(tmp_path.iterdir())) == 1
    assert list(tmp_path.iterdir()) == []
