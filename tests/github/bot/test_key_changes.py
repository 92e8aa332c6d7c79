"""Pull requests that are open while the keys change, and disqualified runs that come again."""

from datetime import timedelta

import pytest

from sealboard.board.keys import load_key
from sealboard.board.sealing import decrypt
from tests.boards import Sandbox, answers
from tests.github.stage import Stage

pytestmark = pytest.mark.slow


@pytest.fixture
def stage(github, quiz, tmp_path):
    """A board of each test's own, as its keys change."""
    return Stage.of_quiz(github, quiz, tmp_path)


def maintain(stage, *arguments):
    """Run a command in a clone, and push what it changes on both branches."""
    has_results = stage.repository.head("results")
    clone = stage.published() if has_results else stage.box
    before = clone.files()
    clone.run(*arguments, key=True)
    changed = {name: data for name, data in clone.files().items() if before.get(name) != data}
    results = {n[8:]: changed.pop(n) for n in list(changed) if n.startswith("results/")}
    stage.github.advance(60)
    stage.repository.commit(changed)
    if results:
        stage.repository.commit(results, "results")


def send(stage, live, user=None, team="red", name="first"):
    user = user or stage.ada
    return stage.submit(user, "quiz", answers(live, 13), "--team", team, "--name", name)


def test_a_run_from_before_a_holder_was_added_is_sealed_again(stage):
    pull = stage.propose(stage.ada, stage.sealed())
    second = stage.box.outside / "second.key"
    maintain(stage, "keys", "add", "Second", stage.box.run("keys", "new", second).stdout.strip())
    stage.sync(fresh=True)
    sealed = stage.repository.read("submissions/red/quiz/first/run.zip.age")
    assert decrypt(sealed, load_key(second), file="")
    published = stage.published()
    assert published.leaderboard().rows[0].receipt.pull_request == pull.number
    published.run("audit", "--key-file", second)
    head = stage.repository.head()
    stage.sync(fresh=True)
    assert (stage.repository.head(), len(stage.attempts())) == (head, 1)


@pytest.mark.parametrize(("seen", "again", "taken"), [(1, 30, True), (0, 30, True), (1, 31, False)])
def test_a_run_that_a_rotation_outdates_keeps_its_time(stage, seen, again, taken):
    deadline = stage.github.now + timedelta(hours=1)
    stage.rules(deadline=deadline.isoformat(), auto_merge=False)
    send(stage, 30)
    [pull] = stage.repository.pulls
    if seen:
        stage.sync()
    maintain(stage, "keys", "rotate", "--new-key-file", new := stage.box.outside / "new.key")
    new.replace(stage.box.key_file)
    stage.sync()
    assert "sealed to another key" in stage.comment(pull)
    stage.github.advance(7200)
    assert "keeps its time" in send(stage, again).stderr
    stage.sync()
    assert ("✅ Scored" if taken else "closed at") in stage.comment(pull)
    assert len(stage.attempts()) == 1


def test_a_file_that_is_sealed_to_no_holder_holds_no_place(stage, tmp_path):
    stage.github.advance(3 * 86400)
    stage.rules(deadline=(stage.github.now + timedelta(hours=1)).isoformat())
    real, stage.box = stage.box, Sandbox.quiz(tmp_path / "other")
    pull, stage.box = stage.propose(stage.ada, stage.sealed()), real
    stage.sync()
    stage.github.advance(7200)
    stage.push(pull, stage.sealed())
    stage.sync()
    assert "closed at" in stage.comment(pull)


@pytest.mark.parametrize("withdrawn", [False, True])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_disqualified_run_that_comes_again_waits_for_a_maintainer(stage, withdrawn, by_hand):
    files = stage.sealed(live=39)
    if by_hand:
        stage.repository.commit(files)
    else:
        stage.propose(stage.ada, files)
    stage.sync()
    maintain(stage, "disqualify", "quiz", "red/first", "--reason", "An example.")
    if withdrawn:
        stage.repository.commit(dict.fromkeys(files))
    own = stage.propose(stage.ada, stage.sealed(name="again", live=39))
    rival = stage.propose(stage.bob, stage.sealed(team="blue", live=39))
    other = stage.propose(stage.ada, stage.sealed(name="other", live=20))
    stage.sync(fresh=True)
    assert other.merge_commit
    for pull in (own, rival):
        assert "`red/first`, which is disqualified" in stage.comment(pull)
        assert not pull.merge_commit
    stage.say(stage.owner, own, "/admit")
    stage.sync()
    assert own.merge_commit
