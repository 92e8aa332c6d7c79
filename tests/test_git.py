import pytest

from sealboard.board.keys import KEY_VARIABLE
from sealboard.git import Git, ask_git

SHOW_ENVIRONMENT = "-c", "alias.environment=!env", "environment"


@pytest.mark.parametrize("start", [ask_git, lambda folder, *words: Git(folder).output(*words)])
def test_git_is_never_given_the_key(start, tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "example-key")
    monkeypatch.setenv("EXAMPLE_OTHER", "example-other")
    shown = start(tmp_path, *SHOW_ENVIRONMENT)
    assert b"example-other" in shown
    assert b"example-key" not in shown


def test_a_question_has_no_answer_outside_a_repository_or_without_git(tmp_path, monkeypatch):
    assert ask_git(tmp_path / "missing", "status") is None
    monkeypatch.setenv("PATH", str(tmp_path))
    assert ask_git(tmp_path, "version") is None
