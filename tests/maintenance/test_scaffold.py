import json
import subprocess

import jsonschema
import pytest
import yaml

from sealboard.board.site import BoardSettings
from sealboard.errors import SealboardError
from sealboard.maintenance.scaffold import create_board
from tests.support import sealboard


def test_a_new_board_is_in_order_and_its_key_is_private(tmp_path):
    key = tmp_path / "keys" / "board.key"
    result = sealboard("init", tmp_path / "board", "--key-file", key)
    assert "Back it up" in result.stdout
    assert key.stat().st_mode & 0o777 == 0o600
    assert "AGE-SECRET-KEY-1" in key.read_text()
    files = [path for path in (tmp_path / "board").rglob("*") if path.is_file()]
    assert not [path for path in files if b"AGE-SECRET-KEY" in path.read_bytes()]
    assert "in order" in sealboard("check", cwd=tmp_path / "board" / "site").stdout


def test_without_a_key_file_each_board_gets_its_own_among_the_users_files(tmp_path):
    env = {"SEALBOARD_HOME": str(tmp_path / "home")}
    sealboard("init", tmp_path / "a" / "board", env=env)
    sealboard("init", tmp_path / "b" / "board", env=env)
    assert sorted(p.name for p in (tmp_path / "home/keys").iterdir()) == [
        "board-2.key",
        "board.key",
    ]


def test_a_key_is_never_overwritten(tmp_path):
    (key := tmp_path / "board.key").write_text("precious")
    result = sealboard("init", tmp_path / "board", "--key-file", key, status=1)
    assert "never overwritten" in result.stderr
    assert key.read_text() == "precious"
    assert not (tmp_path / "board").exists()


@pytest.mark.parametrize(
    "place", ["board/k.key", "board/results/k.key", "other/a/k.key", "link/k.key"]
)
def test_a_key_is_refused_where_git_would_take_it(tmp_path, place):
    subprocess.run(["git", "init", "-q", tmp_path / "other"], check=True)
    (tmp_path / "link").symlink_to(tmp_path / "other")
    result = sealboard("init", "board", "--key-file", place, cwd=tmp_path, status=1)
    assert "could be committed" in result.stderr
    assert not list(tmp_path.rglob("*.key"))


def test_a_key_may_go_where_another_repository_ignores_it(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "dotfiles"], check=True)
    (tmp_path / "dotfiles/.gitignore").write_text("keys/\n")
    sealboard("init", tmp_path / "board", "--key-file", tmp_path / "dotfiles/keys/k.key")
    assert (tmp_path / "dotfiles/keys/k.key").is_file()


def test_files_that_exist_are_kept(tmp_path):
    (root := tmp_path / "board").mkdir()
    (root / "README.md").write_text("Mine\n")
    (root / ".gitignore").write_text("*.log")
    sealboard("init", root)
    assert (root / "README.md").read_text() == "Mine\n"
    assert (root / ".gitignore").read_text().splitlines()[:2] == ["*.log", "/results/"]


def test_a_board_is_not_made_twice(quiz):
    before = quiz.files()
    result = sealboard("init", quiz.root, "--key-file", quiz.outside / "second.key", status=1)
    assert "a board here already" in result.stderr
    assert quiz.files() == before
    assert not (quiz.outside / "second.key").exists()


def test_outside_a_board_the_remedy_is_given(tmp_path):
    assert "sealboard init" in sealboard("check", cwd=tmp_path, status=1).stderr


def test_each_editable_file_points_to_a_schema_that_accepts_it(quiz):
    quiz.submit("red", "one", {"q00": 0}, "--description", "A run", "--author", "Example Author")
    names = ["site/board.yml", "benchmarks/quiz/benchmark.yml", "submissions/red/team.yml"]
    for path in (quiz.root / name for name in [*names, "submissions/red/quiz/one/run.yml"]):
        text = path.read_text()
        schema = json.loads((path.parent / text.splitlines()[0].split("$schema=")[1]).read_text())
        jsonschema.validate(yaml.safe_load(text), schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({**yaml.safe_load(text), "misspelt": 1}, schema)


def test_a_board_that_cannot_be_written_leaves_neither_files_nor_a_key(tmp_path):
    (root := tmp_path / "board").mkdir()
    (root / "site").write_text("In the way")
    (root / ".gitignore").write_text("*.log")
    sealboard("init", root, "--key-file", tmp_path / "k.key", "--install", "sealboard", status=1)
    assert sorted(path.name for path in tmp_path.rglob("*")) == [".gitignore", "board", "site"]
    assert (root / ".gitignore").read_text() == "*.log"


def test_an_old_demo_key_is_not_kept_in_place_of_the_new_one(tmp_path):
    (tmp_path / "DEMO-KEY.txt").write_text("Old")
    with pytest.raises(SealboardError, match="does not go with the new key"):
        create_board(tmp_path, BoardSettings(title="T"), holder="H", key_file=None, extra={})
    assert [path.name for path in tmp_path.iterdir()] == ["DEMO-KEY.txt"]


def test_a_gitignore_in_utf_16_is_made_one_that_git_reads(tmp_path):
    (tmp_path / ".gitignore").write_text("*.log\r\n", "utf-16")
    create_board(tmp_path, BoardSettings(title="T"), holder="H", key_file=None, extra={})
    assert (tmp_path / ".gitignore").read_bytes().startswith(b"*.log\n/results/\n")
