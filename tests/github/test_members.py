"""A member's key, getting runs back, `status` and `submit --wait`."""

import json
import subprocess

import pytest
import yaml

from sealboard.board.anonymous import sealed_details
from sealboard.board.keys import load_key, new_key
from sealboard.board.sealing import WrongKeyError, decrypt
from sealboard.board.team import TeamSettings
from tests.boards import answers
from tests.github.stage import team_text
from tests.support import program

RED = "--team", "red", "--name", "first"
RUN = "submissions/red/quiz/first/run.zip.age"
TEAM = "submissions/red/team.yml"
ZERO = "age1qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqq5cu47z"


def members(stage):
    return yaml.safe_load(stage.repository.read(TEAM))["members"]


def with_keys(*pairs):
    listed = [{"login": user.login, "id": user.id, "key": key} for user, key in pairs]
    return {TEAM: yaml.safe_dump({"members": listed})}


def test_a_first_run_makes_a_key_with_which_the_team_gets_it_back(stage):
    stage.submit(stage.ada, "quiz", answers(30), *RED, "--dry-run")
    assert not stage.key_file(stage.ada).exists()
    assert "a new key" in stage.submit(stage.ada, "quiz", answers(30), *RED).stderr
    stage.sync()
    key = load_key(stage.key_file(stage.ada))
    assert [(m["key"], m["judge"]) for m in members(stage)] == [(key.public[0], False)]
    stage.as_member(stage.ada, "download", "quiz", "back")
    assert json.loads((stage.folder / "back/first/run.json").read_bytes()) == answers(30)
    age = [program("age"), "-d", "-i", stage.key_file(stage.ada)]
    assert subprocess.check_output(age, input=stage.repository.read(RUN)).startswith(b"PK")

    (stage.folder / "back/first/run.json").write_text("mine", "utf-8")
    assert "another file" in stage.as_member(stage.ada, "download", "quiz", "back", status=1).stderr
    rival = stage.as_member(stage.bob, "download", "quiz", "theirs", "--team", "red", status=1)
    assert "none of your keys" in rival.stderr
    assert stage.submit(stage.ada, "quiz", answers(), *RED).stderr.count("warning") == 0
    assert stage.leaks(key.secrets[0]) == []


def test_two_members_can_bring_their_keys_at_once(stage):
    team = yaml.safe_load(team_text(stage.ada, stage.eve))
    stage.repository.commit({TEAM: TeamSettings(**team).dump()})
    for user, name in ((stage.ada, "a"), (stage.eve, "b"), (stage.ada, "c")):
        stage.submit(user, "quiz", answers(), "--team", "red", "--name", name)
    stage.sync()
    assert stage.published().scores().keys() == {"red/a", "red/b", "red/c"}
    assert all(member["key"] for member in members(stage))


def test_a_member_replaces_their_own_key_alone_and_anothers_only_with_a_maintainer(stage):
    adas, eves = (new_key().public[0] for _ in range(2))
    stage.repository.commit(with_keys((stage.ada, adas), (stage.eve, eves)))
    assert "not on this machine" in stage.submit(stage.ada, "quiz", answers(), *RED).stderr
    stage.as_member(stage.ada, "keys", "register")
    stage.sync()
    own = load_key(stage.key_file(stage.ada)).public[0]
    assert [member["key"] for member in members(stage)] == [own, eves]
    assert "already" in stage.as_member(stage.ada, "keys", "register").stdout

    pulls = [
        stage.propose(stage.ada, with_keys((stage.ada, first), (stage.eve, second)))
        for first, second in ((own, own), (own, None), (ZERO, eves))
    ]
    stage.sync()
    assert all("changes the key of `example-eve`" in stage.comment(pull) for pull in pulls[:2])
    assert "a public key is not valid" in stage.comment(pulls[2])
    assert [member["key"] for member in members(stage)] == [own, eves]


def test_resealing_keeps_the_readers_of_a_file_and_adds_none(stage):
    details = "--private", "--anonymous", "--author", "Ada"
    stage.submit(stage.ada, "quiz", answers(30), *RED, *details)
    stage.sync()
    box, forger, second = stage.published(), new_key(), new_key()
    (box.root / TEAM).write_text(with_keys((stage.ada, forger.public[0]))[TEAM], "utf-8")
    box.run("rename", "team", "red", "rose")
    box.run("keys", "add", "Second", second.public[0], key=True)
    new = stage.folder / "new.key"
    box.run("keys", "rotate", "--new-key-file", new, key=True)
    box.run("keys", "remove", "Second", "--key-file", new)
    box.run("audit", "--key-file", new)

    run = box.board.run("quiz", "rose", "first")
    (score,) = (box.root / "results/quiz/private/red").iterdir()
    for sealed in (run.stored["run.zip.age"], sealed_details(run), score.read_bytes()):
        for key in (load_key(new), load_key(stage.key_file(stage.ada))):
            assert decrypt(sealed, key, file="").startswith(b"PK")
        for key in (forger, second, box.key):
            with pytest.raises(WrongKeyError):
                decrypt(sealed, key, file="")


def test_a_teams_key_does_not_pass_for_that_of_a_holder_who_came_meanwhile(stage):
    stage.submit(stage.ada, "quiz", answers(), *RED, "--anonymous", "--author", "Ada")
    keyring, second = yaml.safe_load(stage.repository.read("site/keys.yml")), new_key()
    keyring["holders"].append({"name": "Second", "key": second.public[0]})
    stage.repository.commit({"site/keys.yml": yaml.safe_dump(keyring)})
    stage.sync()
    for key in (second, load_key(stage.key_file(stage.ada))):
        assert decrypt(stage.repository.read(RUN), key, file="").startswith(b"PK")


def test_status_shows_runs_attempts_and_pull_requests(stage):
    assert "in no team" in stage.as_member(stage.eve, "status").stdout
    assert "0 of your attempts used" in stage.as_member(stage.ada, "status").stdout
    stage.rules(attempts_per_day=1, attempts_total=5)
    stage.submit(stage.ada, "quiz", answers(30), *RED, "--primary")
    stage.github.advance(hours=20)  # The attempt counts from when the run came.
    stage.sync()
    stage.submit(stage.ada, "quiz", answers(31), "--team", "red", "--name", "second")
    assert "No answer yet" in stage.as_member(stage.ada, "status").stdout
    stage.sync()
    said = " ".join(stage.as_member(stage.ada, "status", "quiz").stdout.split())
    assert "board quiz: 1 of your attempts used. Attempts left: 0 for now, 4 in all" in said
    assert "first primary" in said
    assert "accuracy 0.750" in said
    assert "pull/2 Submit red/second on quiz Valid, and waiting for an attempt" in said
    stage.github.advance(hours=5)
    assert "1 for now, 4 in all" in stage.as_member(stage.ada, "status").stdout
    assert "Did you mean" in stage.as_member(stage.ada, "status", "quizz", status=1).stderr


def test_wait_prints_the_bots_answer_and_not_a_copy_of_its_marker(stage, monkeypatch):
    def meanwhile(seconds):
        stage.github.advance(seconds)
        if seconds == 15:
            stage.say(stage.eve, stage.repository.pulls[-1], "<!-- sealboard -->\nForged")
            stage.sync()

    silent = stage.submit(
        stage.bob, "quiz", answers(), "--team=blue", "--name=a", "--wait", status=1
    )
    assert "has not answered" in silent.stderr
    monkeypatch.setattr("sealboard.github.client.sleep", meanwhile)
    stage.rules(attempts_total=2)
    said = stage.submit(stage.ada, "quiz", answers(30), *RED, "--wait").stdout
    assert "0.750" in said
    assert "Forged" not in said
    names = "--team", "red", "--name", "second", "--wait"
    assert "0.775" in stage.submit(stage.ada, "quiz", answers(31), *names, "--private").stdout
    assert "No attempt left" in stage.submit(stage.ada, "quiz", answers(), *names, status=1).stdout
