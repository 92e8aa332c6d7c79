"""A rehearsal with a bare-bones GitHub on this machine, which serves no git and filters little."""

import re
import subprocess

from tests.boards import answers

LACKING = re.compile(r"\.git/|/actions/|/collaborators/|/issues/comments\?")


def test_submit_and_sync_need_little_of_a_github(stage, monkeypatch):
    repository, answer = stage.repository, stage.github.answer

    def bare_bones(verb, target, *rest):
        if LACKING.search(target):
            return 404, {}, b"{}"
        return answer(verb, re.sub(r"head=[^&]*", "", target), *rest)

    stage.github.answer = bare_bones
    monkeypatch.delenv("GITHUB_SERVER_URL")
    stage.rules(deadline="2031-03-10")
    stage.submit(stage.bob, "quiz", answers(20), "--team", "blue", "--name", "a")
    stage.submit(stage.eve, "quiz", answers(10), "--team", "green", "--name", "a")
    stage.submit(stage.ada, "quiz", answers(30), "--team", "red", "--name", "a")
    blue, green, red = repository.pulls
    assert "GITHUB_SERVER_URL" in stage.sync(status=1).stderr

    origin = ["git", "-C", stage.checkout, "remote", "set-url", "origin", repository.folder]
    subprocess.run(origin, check=True)
    (repository.folder / "HEAD").write_text("ref: refs/heads/unborn\n", "utf-8")
    stage.github.close(red)
    stage.sync()
    stage.say(stage.owner, green, "/admit")
    stage.github.advance(days=1)
    stage.github.reopen(red)
    stage.sync()
    assert "**0.500**" in stage.comment(blue)
    assert "**0.250**" in stage.comment(green)
    assert "closed at 2031-03-10" in stage.comment(red)
    assert [bool(pull.merge_commit) for pull in (blue, green, red)] == [True, True, False]
