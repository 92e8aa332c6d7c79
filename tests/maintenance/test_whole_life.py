"""A board's upkeep, one step after another, with pull requests in between."""

import pytest

from tests.boards import answers
from tests.github.stage import Stage


def maintain(stage, *commands):
    """Run commands in a clone, and push what they change on both branches."""
    clone = stage.published()
    before = clone.files()
    for command, key in commands:
        clone.run(*command, key=key)
    after = clone.files()
    changed = {
        n: after.get(n) for n in before.keys() | after.keys() if before.get(n) != after.get(n)
    }
    results = {n[8:]: changed.pop(n) for n in list(changed) if n.startswith("results/")}
    stage.github.advance(60)
    stage.repository.commit(changed)
    if results:
        stage.repository.commit(results, "results")


@pytest.mark.slow
def test_renames_a_disqualification_a_rotation_and_retiring_pass_the_audit(github, quiz, tmp_path):
    stage = Stage.of_quiz(github, quiz, tmp_path)

    def send(slug, team, name, live):
        stage.submit(stage.ada, slug, answers(live, 13), "--team", team, "--name", name)
        stage.sync(fresh=True)
        return stage.repository.pulls[-1]

    send("quiz", "red", "first", 39)
    maintain(stage, (["disqualify", "quiz", "red/first", "--reason", "An example."], True))
    moves = ["team red rose", "benchmark quiz exam", "team rose ruby", "benchmark exam test"]
    maintain(stage, *((["rename", *move.split()], False) for move in moves))
    assert "`ruby/first`, which is disqualified" in stage.comment(send("test", "ruby", "again", 39))
    assert send("test", "ruby", "second", 30).merge_commit
    maintain(stage, (["rename", "benchmark", "test", "quiz"], False))
    new = stage.box.outside / "new.key"
    maintain(stage, (["keys", "rotate", "--new-key-file", new], True))
    new.replace(stage.box.key_file)
    assert send("quiz", "ruby", "third", 20).merge_commit
    maintain(stage, (["retire", "quiz", "--early"], True))
    stage.sync(fresh=True)

    published = stage.published()
    published.run("check")
    published.run("build")
    published.run("audit")
    published.run("audit", key=True)
    assert published.scores() == {"ruby/second": 0.75, "ruby/third": 0.5}
    assert len(stage.attempts()) == 3
