import pytest
import yaml

from tests.boards import answers
from tests.github.bot.test_sync import TASK
from tests.github.world import Refusal
from tests.support import sealboard

RED = "--team", "red", "--name", "first"
RUN = "submissions/red/quiz/first"


def changed(pull):
    listed = pull.repository.text("diff-tree", "-r", "--name-status", pull.base_commit, pull.head)
    return [line.replace("\t", " ") for line in listed.splitlines()]


def test_a_run_is_sealed_and_sent_from_a_fork_that_is_slow_to_come(stage):
    stage.github.fork_seconds = 100
    told = stage.submit(stage.ada, "quiz", answers(), *RED, "--description", "Mine", "--primary")
    (pull,) = stage.repository.pulls
    assert told.stdout == f"Opened {stage.github.url}/example/board/pull/1\n"
    assert (pull.user, pull.source.owner) == (stage.ada, stage.ada)
    assert changed(pull) == [
        f"A {RUN}/run.yml",
        f"A {RUN}/run.zip.age",
        "M submissions/red/team.yml",
    ]
    details = yaml.safe_load(pull.source.read(f"{RUN}/run.yml", pull.branch))
    assert (details["description"], details["primary"]) == ("Mine", True)
    assert stage.leaks('"q07": 3', stage.ada.token) == []


def test_a_fork_that_never_comes_is_explained(stage):
    stage.github.fork_seconds = 10_000
    assert (
        "not finished making" in stage.submit(stage.ada, "quiz", answers(), *RED, status=1).stderr
    )


def test_it_can_be_run_again_after_a_failure_at_any_write(stage):
    github = stage.github
    stage.submit(stage.bob, "quiz", answers(), "--team", "blue", "--name", "first")
    # The comment that wakes the bot is the one write whose failure is no failure.
    writes = [call for call in dict.fromkeys(stage.writes()) if not call.endswith("/comments")]
    assert len(writes) >= 6
    for failing in writes:

        def fail(call, failing=failing):
            if call == failing:
                raise Refusal(502, "Bad Gateway")

        github.after[:] = [fail]
        names = "--team", "red", "--name", f"run-{writes.index(failing)}"
        assert "again" in stage.submit(stage.ada, "quiz", answers(), *names, status=1).stderr
        github.after.clear()
        stage.submit(stage.ada, "quiz", answers(), *names)
    assert [len(changed(pull)) for pull in stage.repository.pulls] == [3] * (1 + len(writes))


def test_a_dry_run_writes_nothing_and_needs_no_token(stage, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: None)
    told = stage.submit(None, "quiz", answers(), *RED, "--dry-run")
    assert f"write  {RUN}/run.zip.age" in told.stdout
    assert stage.writes() == []
    assert "gh auth login" in stage.submit(None, "quiz", answers(), *RED, status=1).stderr


def test_a_run_is_replaced_and_withdrawn_by_pull_request(stage):
    stage.repository.commit({f"{RUN}/old.csv": "q00,0\n"})
    stage.submit(stage.ada, "quiz", answers(20), *RED)
    assert f"D {RUN}/old.csv" in changed(stage.repository.pulls[0])
    stage.sync()
    assert stage.published().scores() == {"red/first": 0.5}
    stage.submit(stage.ada, "quiz", "--withdraw", *RED)
    stage.sync()
    assert [pull.title.split()[0] for pull in stage.repository.pulls] == ["Replace", "Withdraw"]
    assert (stage.published().scores(), len(stage.attempts())) == ({}, 1)


def test_withdrawing_a_run_that_is_not_merged_closes_its_pull_request(stage):
    stage.submit(stage.ada, "quiz", answers(), *RED)
    stage.submit(stage.ada, "quiz", "--withdraw", *RED)
    assert stage.repository.pulls[0].closed
    assert "no such run" in stage.submit(stage.ada, "quiz", "--withdraw", *RED, status=1).stderr


def test_a_new_team_is_registered_with_its_members_ids(stage):
    friend = stage.github.user("example-friend")
    names = "--team", "green", "--name", "v1..lock", "--member", "example-friend", "--accept"
    assert "let it in" in stage.submit(stage.eve, "quiz", answers(), *names).stderr
    (pull,) = stage.repository.pulls
    team = yaml.safe_load(pull.source.read("submissions/green/team.yml", pull.branch))
    assert [member["id"] for member in team["members"]] == [stage.eve.id, friend.id]
    assert team["accepts"] == ["quiz"]
    pull.source.git("check-ref-format", f"refs/heads/{pull.branch}")


@pytest.mark.parametrize(
    ("words", "settings", "reason"),
    [
        (["quiz", "--team", "blue"], {}, "not a member of the team 'blue'"),
        (["quiz", "--team", "redd"], {}, "Did you mean --team red?"),
        (["quizz", "--team", "red"], {}, "Did you mean 'quiz'?"),
        (["quiz", "--team", "red", "--member", "nobody"], {}, "no account 'nobody'"),
        (["quiz", "--team", "red"], {"rules": {"deadline": "2031-03-09"}}, "closed at 2031-03-09"),
        (["quiz", "--team", "red"], {"rules": {"contrastive-runs": 1}}, "may keep 1"),
        (["quiz", "--team", "red"], {"judging": {"agreement": "Be kind."}}, "--accept"),
    ],
)
def test_what_the_bot_would_refuse_is_not_sent(stage, words, settings, reason):
    stage.repository.commit(stage.sealed(name="kept"))
    stage.configure(**settings)
    told = stage.submit(stage.ada, words[0], answers(), *words[1:], "--name", "new", status=1)
    assert reason in told.stderr
    assert stage.writes() == []


def test_the_boards_own_task_code_runs_only_with_consent(stage):
    stage.repository.commit({"benchmarks/quiz/task.py": TASK.format(fails_at=-1)})
    stage.configure(task="task.py")
    assert "--trust-task" in stage.submit(stage.ada, "quiz", answers(), *RED, status=1).stderr
    stage.submit(stage.ada, "quiz", answers(), *RED, "--trust-task")


def test_a_fork_that_is_behind_is_brought_up_to_date_or_its_owner_is_told_how(stage):
    fork = stage.github.fork(stage.repository, stage.ada)
    stage.repository.commit({".github/workflows/new.yml": "on: push"})
    told = stage.submit(stage.ada, "quiz", answers(), *RED, status=1).stderr
    assert "Press 'Sync fork'" in told and "`repo`" in told
    fork.set_ref("heads/main", stage.repository.head())
    main = stage.repository.commit({"README.md": "Newer"})

    def refuse_while_behind(call):
        if call.endswith("/git/trees") and fork.head() != main:
            raise Refusal(404, "Not Found")

    stage.github.before.append(refuse_while_behind)
    stage.submit(stage.ada, "quiz", answers(), *RED)
    assert len(changed(stage.repository.pulls[0])) == 3


def test_a_token_that_cannot_fork_is_explained(stage):
    def refuse(call):
        if call.endswith("/forks"):
            raise Refusal(403, "Resource not accessible by personal access token")

    stage.github.before.append(refuse)
    told = stage.submit(stage.ada, "quiz", answers(), *RED, status=1).stderr
    assert "fine-grained" in told and "`repo` scope" in told


def test_a_new_teams_further_runs_keep_its_members_and_need_no_second_admission(stage):
    stage.github.user("example-friend")
    stage.github.repository("example-eve/board")  # So her fork gets another name.
    green = "quiz", answers(), "--team", "green", "--name"
    stage.submit(stage.eve, *green, "one", "--member", "example-friend")
    assert "keeps the members" in stage.submit(stage.eve, *green, "two").stderr
    one, two = stage.repository.pulls
    stage.say(stage.owner, one, "/admit")
    stage.sync()
    assert one.merge_commit and two.merge_commit
    assert b"example-friend" in stage.repository.read("submissions/green/team.yml")


def test_only_a_newcomer_wakes_the_bot_by_a_comment(stage):
    stage.submit(stage.ada, "quiz", answers(), *RED)
    stage.github.merge(stage.repository.pulls[0])
    stage.submit(stage.ada, "quiz", answers(), *RED)
    said = [[c.body.split()[0] for c in pull.comments] for pull in stage.repository.pulls]
    assert said == [["/score"], []]


def test_a_large_file_goes_by_git(stage, monkeypatch):
    monkeypatch.setattr("sealboard.github.submit.sending.API_BYTES", 400)
    stage.submit(stage.ada, "quiz", answers(20), *RED)
    (pull,) = stage.repository.pulls
    assert "PUSH sealboard-upload" in stage.github.calls
    assert pull.source.head("sealboard-upload") is None
    stage.sync()
    assert "**0.500**" in stage.comment(pull)


def test_in_a_clone_a_maintainer_needs_no_fork_and_the_clone_is_untouched(stage):
    stage.repository.roles[stage.ada] = "write"
    clone = stage.repository.clone(stage.folder / "clone")
    run = stage.box.file("mine.json", answers())
    sealboard("submit", "quiz", run, *RED, cwd=clone / "site", env={"GH_TOKEN": stage.ada.token})
    assert stage.repository.pulls[0].source is stage.repository
    assert not (clone / RUN).exists()


def test_a_local_run_can_be_tried_and_withdrawn(quiz):
    before = quiz.files()
    quiz.submit("red", "first", answers(), "--dry-run")
    assert quiz.files() == before
    quiz.submit("red", "first", answers(), "--primary")
    assert "may keep 1" in quiz.submit("red", "second", answers(), "--primary").stderr
    for name in ("first", "second"):
        quiz.run("submit", "quiz", "--withdraw", "--local", "--team", "red", "--name", name)
    assert quiz.files() == before
    quiz.run("submit", "quiz", "--local", *RED, status=2)
