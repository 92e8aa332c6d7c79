"""What `doctor` finds with no GitHub."""

import json
import subprocess

import pytest

from sealboard.github.workflows.generate import WORKFLOWS
from tests.boards import LIVE, Sandbox
from tests.support import sealboard


def commit(box):
    for command in (["init", "-q"], ["add", "--all"], ["commit", "-qm", "Change", "--allow-empty"]):
        subprocess.run(["git", *command], cwd=box.root, check=True)


def doctor(box, status=0, key=False):
    output = box.run("doctor", "--local", key=key, status=status).output
    assert box.key.secrets[0] not in output
    return output


def edit(box, name, old, new):
    text = (box.root / name).read_text("utf-8")
    assert old in text
    (box.root / name).write_text(text.replace(old, new), "utf-8")


def test_a_sound_board_has_no_findings(box):
    assert "git init" in doctor(box)
    commit(box)
    assert doctor(box, key=True) == "The board is in order.\n"


def test_without_a_token_it_says_that_the_repository_is_not_checked(box, github):
    result = sealboard("doctor", cwd=box.root, env={"GH_TOKEN": None})
    assert "not checked: there is no GitHub token" in result.stderr
    sealboard("doctor", "--fix", cwd=box.root, env={"GH_TOKEN": None}, status=1)
    assert github.calls == []


def test_one_fault_hides_no_other(box):
    edit(box, "submissions/red/team.yml", "  id: 101\n", "")
    edit(box, "benchmarks/quiz/benchmark.yml", "task:", "tusk:")
    edit(box, "site/keys.yml", "  key:", "  demo: true\n  key:")
    (box.root / WORKFLOWS["Publish"]).unlink()
    output = doctor(box, status=1)
    assert "a member has no GitHub id" in output
    assert "Did you mean 'task'?" in output
    assert "the demo key is still trusted" in output
    assert "error: .github/workflows/publish.yml: the file is missing" in output


def test_a_broken_board_yml_is_told_of_once(box):
    edit(box, "site/board.yml", "title:", "titel:")
    assert doctor(box, status=1).count("Did you mean 'title'?") == 1


def test_stale_workflows_and_pins_are_found(box):
    edit(box, WORKFLOWS["Sync"], "--jobs 0", "")
    assert "sync.yml: the file is out of date" in doctor(box)
    (box.root / box.board.settings.install).unlink()
    assert ".whl: the workflows need this file" in doctor(box, status=1)
    edit(box, "site/board.yml", box.board.settings.install, "sealboard==9")
    assert 'upgrade --install "sealboard==9"' in doctor(box, status=1)
    box.run("upgrade", "--install", "sealboard==9", "--yes")
    assert "another sealboard than yours" in doctor(box)
    box.run("upgrade", "--install", "git+https://example.org/s@main", "--yes")
    assert "names no exact version" in doctor(box)


@pytest.mark.parametrize("committed", [False, True])
def test_the_boards_key_is_found_under_any_name(box, committed):
    (box.root / "notes.md").write_text(f"Key: {box.key.secrets[0]}.", "utf-8")
    if committed:
        commit(box)
    assert "error: notes.md: this board's private key" in doctor(box, status=1)


def test_a_key_that_was_deleted_is_found_in_history_until_it_is_rotated(box):
    (box.root / "k").write_bytes(box.key_file.read_bytes())
    commit(box)
    (box.root / "k").unlink()
    commit(box)
    assert "private key is in git's history" in doctor(box, status=1)
    box.run("keys", "rotate", "--new-key-file", box.outside / "new.key", key=True)
    assert "history" not in doctor(box)


def test_another_key_is_a_warning_and_an_ignored_one_is_none(box):
    sealboard("keys", "new", box.outside / "judge.key")
    (box.outside / "judge.key").rename(box.root / "judge.key")
    commit(box)
    assert "warning: judge.key: a private key" in doctor(box)
    (box.root / "judge.key").rename(box.root / "ignored.key")
    edit(box, ".gitignore", "/results/", "/results/\n*.key")
    assert doctor(box) == "The board is in order.\n"


def test_plain_answers_are_found_by_name_and_with_the_key_by_content(box):
    (box.root / "answers.csv").write_text("q00,0", "utf-8")
    (box.root / "data.json").write_text(json.dumps(LIVE), "utf-8")
    commit(box)
    assert "warning: answers.csv: by its name" in doctor(box)
    assert "error: data.json: this holds the answers of quiz (live)" in doctor(box, 1, key=True)
    (box.root / "data.json").unlink()
    commit(box)
    assert "the answers of quiz (live) are in git's history" in doctor(box, 1, key=True)


def test_the_file_that_splits_were_divided_from_is_found(tmp_path):
    box = Sandbox.empty(tmp_path)
    rows = "".join(f"item-{number},{'ab'[number % 2]}\n" for number in range(40))
    whole = box.file("all.csv", f"id,label\n{rows}")
    task = "--task", "classification", "--ref", f"reference={whole}", "--final-share", "0.5"
    box.run("benchmark", "add", "fruit", *task)
    assert "holds the answers" not in doctor(box, key=True)
    whole.rename(box.root / "all.csv")
    assert "error: all.csv: this holds the answers of fruit" in doctor(box, 1, key=True)


def test_a_gitignore_that_hides_the_board_is_found(box):
    edit(box, ".gitignore", "/results/", "/results/\n/site")
    commit(box)
    assert "git ignores files of the board" in doctor(box, status=1)
