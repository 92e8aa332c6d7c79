"""Fixtures for the workflows and the doctor: a board that has its workflows, and its Pages."""

import shutil

import pytest

from tests.boards import Sandbox
from tests.github import admin_routes  # noqa: F401  (Importing it adds the endpoints.)
from tests.github.pages import Host
from tests.github.stage import Stage


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    box = Sandbox.quiz(tmp_path_factory.mktemp("hosting"))
    box.run("upgrade", "--yes")  # It pins the running sealboard, as `init` does by default.
    return box


@pytest.fixture
def box(original, tmp_path):
    """A copy of the quiz, to change at will."""
    shutil.copytree(original.root.parent, tmp_path / "box")
    return Sandbox(tmp_path / "box/board", tmp_path / "box/outside")


@pytest.fixture
def stage(github, box, tmp_path):
    """The quiz on the stand-in, with Ada in the team `red` and Bob in `blue`."""
    return Stage.of_quiz(github, box, tmp_path)


@pytest.fixture
def host(stage, tmp_path):
    with Host(stage.repository, tmp_path / "artifacts") as host:
        yield host
