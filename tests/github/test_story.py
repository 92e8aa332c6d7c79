import json

from sealboard.board.run import SEALED_RUN, Run, RunSettings
from sealboard.board.sealing import Content, seal
from sealboard.board.submission import run_label
from tests.boards import answers


def test_from_registering_to_the_built_site(stage):
    repository, eve = stage.repository, stage.eve
    repository.required_statuses = {"sealboard"}
    green = "--team", "green", "--name"

    stage.submit(eve, "quiz", answers(10, 13), *green, "hello")
    (first,) = repository.pulls
    stage.sync()
    assert first.status["state"] == "pending"
    assert "This registers the team `green`, with `example-eve`" in stage.comment(first)
    assert "0.25" not in stage.comment(first)
    assert stage.attempts("green") == []

    stage.say(stage.owner, first, "/admit")
    stage.sync(fresh=True)
    assert "**0.250**" in stage.comment(first)
    assert first.merge_commit == repository.head()

    # `submit` refuses a broken run, so this one is sealed and pushed by hand.
    broken = '{"q00": 0,\n"q01": 1,\n"q02": secret-words}'
    assert "line 3" in stage.submit(eve, "quiz", _file(stage, broken), *green, "x", status=1).output
    run = Run("quiz", "green", "better", RunSettings(), {})
    sealed = seal(
        run_label(run), Content({"a.json": broken.encode()}), stage.box.board.keyring.recipients
    )
    first.source.commit(
        {f"{run.folder}/{SEALED_RUN}": sealed}, "submit/green/quiz/better", start=repository.head()
    )
    second = stage.github.open_pull(repository, eve, first.source, "submit/green/quiz/better")
    stage.sync(fresh=True)
    assert second.status["state"] == "failure"
    assert "line 3" in stage.comment(second)
    assert len(stage.attempts("green")) == 1

    told = stage.submit(eve, "quiz", answers(35, 13), *green, "better", "--primary")
    assert told.stdout.startswith("Updated ")
    stage.sync(fresh=True)
    assert "**0.875**" in stage.comment(second)
    assert "**place 1** of 2" in stage.comment(second)
    assert "attempt 2" in stage.comment(second)
    assert second.status["state"] == "success"
    assert stage.outputs["changed"] == "true"
    assert stage.outputs["main"] == second.merge_commit == repository.head()
    assert any("standings" in path for path in _paths(repository, stage.outputs["results"]))

    site = stage.published()
    site.run("build")
    rows = json.loads((site.root / "_site/api/v1/quiz/live.json").read_bytes())["rows"]
    assert [(row["run"], row["scores"]["accuracy"]) for row in rows] == [
        ("better", 0.875),
        ("hello", 0.25),
    ]
    assert stage.leaks("secret-words", "**0.650", '"accuracy": 0.65') == []  # The final score.

    stage.sync(fresh=True)
    assert stage.writes() == []
    assert stage.outputs["changed"] == "false"


def _file(stage, text):
    (stage.folder / "broken.json").write_text(text, "utf-8")
    return "broken.json"


def _paths(repository, commit):
    return repository.text("ls-tree", "-r", "--name-only", commit).splitlines()
