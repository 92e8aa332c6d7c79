from base64 import b64encode

import pytest

from sealboard.github.account import Account
from sealboard.github.results_branch import Overtaken, PushError, ResultsBranch
from tests.github.world import Refusal


@pytest.fixture
def checkout(github, repository, tmp_path):
    def make(name, **permissions):
        account = Account("", github.url, github.workflow_token(repository, **permissions))
        branch = ResultsBranch(tmp_path / name, account, repository.full_name)
        branch.read()
        return branch

    return make


def write(branch, name):
    (branch.folder / name).write_bytes(name.encode())


def test_the_first_push_makes_a_branch_that_holds_nothing_of_main(checkout, repository):
    branch = checkout("results")
    assert not branch.push("Nothing")
    write(branch, "one")
    assert branch.push("One")
    assert not branch.push("Nothing")
    assert repository.paths("results") == ["one"]
    assert branch.commit == repository.head("results")


@pytest.mark.parametrize("exists", [False, True])
def test_the_loser_of_a_race_is_left_with_the_winners_files(checkout, repository, exists):
    winner = checkout("winner")
    if exists:
        write(winner, "won")
        winner.push("Start")
    loser = checkout("loser")
    (winner.folder / "won").write_bytes(b"again")
    write(loser, "lost")
    winner.push("Win")
    with pytest.raises(Overtaken):
        loser.push("Lose")
    assert sorted(path.name for path in loser.folder.iterdir()) == [".git", "won"]
    write(loser, "later")
    loser.push("Later")
    assert repository.paths("results") == ["later", "won"]


def test_a_push_whose_reply_was_lost_counts_as_done(github, checkout, repository):
    def lose(name):
        raise Refusal(502, "Bad Gateway")

    branch = checkout("results")
    write(branch, "one")
    github.after.append(lose)
    assert branch.push("One")
    assert branch.commit == repository.head("results")


def test_a_refused_push_is_explained_and_undone(checkout):
    branch = checkout("results", contents="read")
    write(branch, "one")
    with pytest.raises(PushError, match="contents: write"):
        branch.push("One")
    assert not (branch.folder / "one").exists()


def test_the_token_is_not_written_to_disk(github, checkout):
    branch = checkout("results")
    write(branch, "one")
    branch.push("One")
    stored = b"".join(path.read_bytes() for path in branch.folder.rglob("*") if path.is_file())
    assert b"example-token" not in stored
    assert b64encode(b"x-access-token:example-token")[:36] not in stored


@pytest.mark.parametrize(
    ("refusal", "code", "detail"),
    [
        ("large file", "file-too-large", "quiz/large.zip"),
        ("protected branch", "protected-branch", "through a pull request"),
        ("ruleset", "ruleset", "verified signatures"),
        ("secret", "push-protection", "cannot contain secrets"),
    ],
)
def test_a_refused_push_names_its_cause(checkout, repository, refusal, code, detail):
    branch = checkout("results")
    write(branch, "one")
    repository.refused_pushes["results"] = refusal
    with pytest.raises(PushError, match=detail) as raised:
        branch.push("One")
    assert raised.value.problems[0].code == code
    assert "token" not in str(raised.value)


def test_a_push_that_meets_a_server_error_does_not_blame_the_token(github, checkout):
    def fail(name):
        raise Refusal(503, "Service Unavailable")

    branch = checkout("results")
    write(branch, "one")
    github.before.append(fail)
    with pytest.raises(PushError) as raised:
        branch.push("One")
    assert raised.value.problems[0].code == "network"
