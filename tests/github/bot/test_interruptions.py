"""Sync is cut off from GitHub at each API call and push in turn, and then run again."""

import re

import pytest

from tests.github.stage import Stage, team_text
from tests.github.world import Refusal


def set_scene(stage):
    """A member's run that takes the last attempt, and a new team that a maintainer merged."""
    stage.rules(attempts_total=1)
    stage.propose(stage.ada, stage.sealed(name="first", live=30))
    green = {"submissions/green/team.yml": team_text(stage.eve)} | stage.sealed("green", live=10)
    stage.github.merge(stage.propose(stage.eve, green))


def cut_off(github, step, *, carried_out):
    """From one call on, let nothing through. That call itself may still take effect."""
    answer = github.answer

    def cut(name):
        if len(github.calls) > step:
            github.answer = lambda *request: (503, {}, b"")
            raise Refusal(503, "Unavailable")

    hooks = github.after if carried_out else github.before
    hooks.append(cut)

    def mend():
        hooks.clear()
        github.answer = answer

    return mend


def assert_all_shown_is_recorded(stage):
    recorded = {a["scores"]["accuracy"] for team in ("red", "green") for a in stage.attempts(team)}
    standings = stage.repository.read("quiz/standings/live.json", "results") or b""
    shown = re.findall(r'"scores": \{\s*"accuracy": ([\d.]+)', standings.decode())
    shown += re.findall(r"\*\*(0\.\d+)", "".join(c.body for c in stage.repository.comments))
    assert set(map(float, shown)) <= recorded


@pytest.mark.parametrize("carried_out", [False, True], ids=["request-lost", "reply-lost"])
def test_no_attempt_is_lost_doubled_or_shown_unrecorded(
    github, github_server, quiz_files, tmp_path, carried_out
):
    stage = Stage.of_quiz(github, quiz_files, tmp_path)
    set_scene(stage)
    stage.sync()
    steps = list(github.calls)
    assert len(steps) >= 10
    assert steps.count("PUSH results") >= 3
    for step, call in enumerate(steps):
        if carried_out and call.startswith("GET "):
            continue  # A read takes no effect, so this is the case of the lost request.
        (folder := tmp_path / str(step)).mkdir()
        stage = Stage.of_quiz(github_server.start_afresh(folder), quiz_files, folder)
        set_scene(stage)
        mend = cut_off(stage.github, step, carried_out=carried_out)
        stage.sync(status=1)
        assert_all_shown_is_recorded(stage)
        told_to_publish = stage.outputs.get("changed") == "true"
        mend()

        stage.sync(fresh=step % 2 == 0)
        first, by_hand = stage.repository.pulls
        assert [len(stage.attempts(team)) for team in ("red", "green")] == [1, 1], call
        assert first.merge_commit == stage.repository.head()
        assert "**0.750**" in stage.comment(first)
        assert "**0.250**" in stage.comment(by_hand)
        assert first.status["state"] == "success"
        assert b"red/first" in stage.repository.read("quiz/standings/live.json", "results")
        assert told_to_publish or stage.outputs["changed"] == "true"

        assert stage.github.faults == []
        if carried_out:
            stage.sync()
            assert stage.writes() == [], call
