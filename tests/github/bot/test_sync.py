"""Letting teams in, merging, the comment, and the checkout that Sync works in."""

import json
import re
import subprocess
from datetime import timedelta

import pytest

from sealboard.board.repository import Board
from sealboard.github.bot.comment import MARKER
from sealboard.github.bot.context import Recorder
from tests.boards import answers
from tests.github.stage import team_text
from tests.github.world import Refusal

GREEN = "submissions/green/team.yml"


def once(hooks, ending, action):
    def hook(call):
        if call.endswith(ending):
            hooks.remove(hook)
            action()

    hooks.append(hook)


def test_only_a_maintainer_admits_and_only_the_team_that_was_shown(stage):
    eve, friend = stage.eve, stage.github.user("example-friend")
    pull = stage.propose(eve, {GREEN: team_text(eve)} | stage.sealed("green"))
    stage.say(eve, pull, "/admit")
    stage.say(stage.ada, pull, "/admit")
    stage.sync()
    assert pull.status["state"] == "pending"
    stage.say(stage.owner, pull, "/admit")
    stage.push(pull, {GREEN: team_text(eve, friend)})
    stage.sync()
    assert "`example-friend`" in stage.comment(pull)
    assert "so it needs another" in stage.comment(pull)
    assert (pull.status["state"], stage.attempts("green")) == ("pending", [])
    stage.say(stage.owner, pull, "/admit welcome!")
    stage.push(pull, stage.sealed("green", live=20))
    stage.sync()
    assert "**0.500**" in stage.comment(pull)
    assert pull.merge_commit


def test_a_team_that_is_let_in_while_its_run_is_broken_need_not_ask_again(stage):
    run = stage.sealed("green")
    pull = stage.propose(stage.eve, {GREEN: team_text(stage.eve)} | dict.fromkeys(run, "{"))
    stage.say(stage.owner, pull, "/admit")
    stage.sync()
    assert pull.status["state"] == "failure"
    stage.push(pull, run)
    stage.sync()
    assert pull.merge_commit


def test_a_token_that_may_not_ask_who_maintains_holds_up_no_member(stage):
    def refuse(call):
        if call.endswith("/permission"):
            raise Refusal(403, "Must have push access to view collaborator permission.")

    stage.github.before.append(refuse)
    other = stage.propose(stage.eve, {"README.md": "Better"})
    stage.say(stage.eve, other, "/admit")
    pull = stage.propose(stage.ada, stage.sealed())
    assert "#1: an `/admit` is ignored" in stage.sync(status=1).stderr
    assert "not your fault" in stage.comment(other)
    assert pull.merge_commit


def test_a_change_of_members_waits_for_a_maintainer_but_its_run_does_not(stage):
    file = "submissions/red/team.yml"
    grown = stage.propose(stage.ada, {file: team_text(stage.ada, stage.eve)} | stage.sealed())
    titled = stage.propose(
        stage.bob, {"submissions/blue/team.yml": team_text(stage.bob, title="B")}
    )
    early = stage.propose(stage.eve, stage.sealed(name="eves", live=20))
    stage.sync()
    assert "adds `example-eve`" in stage.comment(grown)
    assert "**0.750**" in stage.comment(grown)
    assert [bool(pull.merge_commit) for pull in (grown, titled, early)] == [False, True, False]
    stage.say(stage.owner, grown, "/admit")
    stage.sync()
    assert grown.merge_commit and early.merge_commit


def test_a_push_between_check_and_merge_is_not_merged(stage):
    pull, main = stage.propose(stage.ada, stage.sealed()), stage.repository.head()
    once(stage.github.before, "/merge", lambda: stage.push(pull, {"site/board.yml": "title: Mine"}))
    stage.sync()
    assert (stage.repository.head(), pull.status) == (main, None)
    stage.sync()
    assert (stage.repository.head(), pull.status["state"]) == (main, "failure")


def test_a_base_that_is_edited_between_check_and_merge_is_not_merged_into(stage):
    main = stage.repository.head()
    stage.repository.set_ref("heads/other", main)
    pull = stage.propose(stage.ada, stage.sealed())
    once(stage.github.after, "/statuses/{sha}", lambda: setattr(pull, "base", "other"))
    stage.sync()
    assert (pull.merge_commit, stage.outputs["main"]) == (None, main)


def test_a_member_removed_between_check_and_merge_is_not_merged(stage):
    pull = stage.propose(stage.ada, stage.sealed())
    removal = {"submissions/red/team.yml": team_text(stage.eve)}
    once(stage.github.after, "/statuses/{sha}", lambda: stage.repository.commit(removal))
    stage.sync()
    assert (pull.merge_commit, pull.status["state"]) == (None, "failure")


def test_a_head_that_moved_since_it_was_listed_costs_no_attempt(stage):
    pull = stage.propose(stage.ada, stage.sealed(live=10))
    once(stage.github.after, "/pulls", lambda: stage.push(pull, stage.sealed(live=20)))
    stage.sync()
    assert [attempt["scores"] for attempt in stage.attempts()] == [{"accuracy": 0.5}]
    assert pull.merge_commit


def test_a_merge_that_github_refuses_is_explained_and_tried_again(stage):
    stage.repository.required_reviews, stage.repository.merge_methods = 1, {"merge"}
    pull = stage.propose(stage.ada, stage.sealed())
    stage.sync()
    assert "approving review is required" in stage.comment(pull)
    stage.sync()
    assert stage.writes() == []
    stage.repository.required_reviews = 0
    stage.github.advance(hours=1)
    stage.sync()
    assert pull.merge_commit
    assert "approving review" not in stage.comment(pull)


@pytest.mark.parametrize(
    ("refusal", "syncs"),
    [
        ((405, "Pull Request is not mergeable"), 1),
        ((409, "Head branch is out of date"), 1),
        ((405, 'Required status check "Check" is expected.'), 2),
    ],
)
def test_a_merge_that_is_refused_for_a_moment_does_not_wait_long(stage, refusal, syncs):
    def refuse():
        raise Refusal(*refusal)

    pull = stage.propose(stage.ada, {"submissions/red/team.yml": team_text(stage.ada, title="R")})
    once(stage.github.before, "/merge", refuse)
    for _ in range(syncs):
        stage.sync()
    assert pull.merge_commit


def test_a_status_that_github_is_slow_to_see_is_waited_for(stage):
    stage.repository.required_statuses = {"sealboard"}
    stage.repository.status_lag = timedelta(seconds=25)
    pull = stage.propose(stage.ada, stage.sealed())
    stage.sync()
    assert pull.merge_commit and "would not" not in stage.comment(pull)


def test_a_member_removed_during_that_wait_is_not_merged(stage):
    stage.repository.required_statuses = {"sealboard"}
    stage.repository.status_lag = timedelta(seconds=1)
    pull = stage.propose(stage.ada, stage.sealed())
    removal = {"submissions/red/team.yml": team_text(stage.eve)}
    once(stage.github.before, "/merge", lambda: stage.repository.commit(removal))
    stage.sync()
    assert (pull.merge_commit, pull.status["state"]) == (None, "failure")


def test_another_required_check_is_not_waited_for_and_its_refusal_reads_well(stage):
    stage.repository.required_statuses = {"tests"}
    pull = stage.propose(stage.ada, stage.sealed())
    stage.sync()
    told = 'this: Repository rule violations found. Required status check "tests" is expected. The'
    assert told in stage.comment(pull)
    assert sum(call.endswith("/merge") for call in stage.writes()) == 1


def test_the_end_of_the_api_version_is_told_of_with_its_remedy(stage):
    stage.github.sunset = stage.github.now + timedelta(days=30)
    assert re.search("on 2031-04-09.*sealboard upgrade", stage.sync().stderr, re.S)
    stage.github.advance(days=30)
    assert re.search("410.*sealboard upgrade", stage.sync(status=1).stderr, re.S)


def test_a_hand_merge_that_github_has_not_listed_yet_keeps_main_unscored(stage):
    def lag(call):
        if call.endswith("/events"):
            raise Refusal(404, "Not Found")

    stage.sync()
    stage.github.merge(stage.propose(stage.ada, stage.sealed()), "squash")
    stage.github.before.append(lag)
    assert "which commit merged #1" in stage.sync(status=1).stderr
    assert stage.published().scores() == {}
    stage.github.before.clear()
    stage.sync()
    assert len(stage.attempts()) == 1


def test_github_is_asked_only_about_merges_that_are_new_to_the_bot(stage):
    stage.propose(stage.ada, stage.sealed())
    stage.sync()
    for name in "ab":
        stage.github.merge(stage.propose(stage.bob, stage.sealed("blue", name)), "squash")
        stage.sync()
        assert sum(call.endswith("/events") for call in stage.github.calls) == 1


def test_a_merge_whose_reply_was_lost_is_scored_all_the_same(stage):
    def lose():
        raise Refusal(502, "Bad Gateway")

    pull = stage.propose(stage.ada, stage.sealed())
    once(stage.github.after, "/merge", lose)
    assert "and merged" in stage.sync().stdout
    assert stage.outputs["main"] == pull.merge_commit


def test_only_the_bots_own_comment_is_edited_and_a_deleted_one_comes_back(stage):
    stage.rules(auto_merge=False)
    pull = stage.propose(stage.ada, stage.sealed())
    forged = stage.say(stage.eve, pull, f"{MARKER}\nScored: 1.0")
    stage.sync()
    assert forged.body.endswith("Scored: 1.0")
    told = stage.comment(pull)
    stage.repository.comments[:] = [forged]
    stage.say(stage.ada, pull, "/score")
    stage.sync()
    assert stage.comment(pull) == told
    assert len(stage.attempts()) == 1


def test_a_bot_that_has_lost_its_notes_repeats_no_comment_or_attempt(stage):
    stage.rules(auto_merge=False)
    pull = stage.propose(stage.ada, stage.sealed())
    stage.sync()
    stage.repository.commit({"_bot": None}, "results")
    stage.sync()
    assert "**0.750**" in stage.comment(pull)
    assert len(stage.attempts()) == 1


TASK = """
from sealboard.tasks.multiple_choice import MultipleChoice

class Fragile(MultipleChoice):
    def score(self, run, reference, metrics):
        outcome = super().score(run, reference, metrics)
        if outcome.values["accuracy"].sum() == {fails_at}:
            print("marker-printed")
            raise KeyError("marker-" + "raised")
        return outcome
"""


@pytest.mark.parametrize(
    ("limits", "told", "charged"), [(None, "not your fault", 0), ({}, "it used an attempt", 1)]
)
def test_a_crash_of_the_task_leaks_nothing_and_stops_no_other(stage, limits, told, charged):
    code = "benchmarks/quiz/task.py"
    stage.repository.commit({code: TASK.format(fails_at=30)})
    stage.configure(task="task.py", **{"live-scores": limits})
    unlucky = stage.propose(stage.ada, stage.sealed(live=30))
    other = stage.propose(stage.bob, stage.sealed("blue", live=20))
    assert "#1: the task failed" in stage.sync(status=1).stderr
    assert told in stage.comment(unlucky)
    assert ("costs no attempt" in stage.comment(unlucky)) == (not charged)
    assert (unlucky.status["state"], len(stage.attempts())) == ("error", charged)
    assert other.merge_commit
    assert stage.outputs["changed"] == "true"
    assert stage.leaks("marker-raised") == []
    assert "marker-printed" not in stage.log
    stage.repository.commit({code: TASK.format(fails_at=-1)})
    stage.sync()
    assert unlucky.merge_commit


def test_a_crash_is_not_told_to_a_team_that_has_no_attempt(stage):
    stage.repository.commit({"benchmarks/quiz/task.py": TASK.format(fails_at=30)})
    stage.configure(task="task.py", rules={"attempts-total": 1}, **{"live-scores": None})
    stage.propose(stage.ada, stage.sealed(live=10))
    probe = stage.propose(stage.ada, stage.sealed(name="probe", live=30))
    stage.sync()
    assert "no attempt left" in stage.comment(probe)


def test_a_crash_on_the_final_split_waits_for_the_repair_and_costs_no_second_attempt(stage):
    code = "benchmarks/quiz/task.py"
    stage.repository.commit({code: TASK.format(fails_at=13)})
    stage.configure(task="task.py")
    pull = stage.propose(stage.ada, stage.sealed(live=30))
    assert "KeyError at quiz/task.py" in stage.sync(status=1).stderr
    assert pull.merge_commit
    stage.repository.commit({code: TASK.format(fails_at=-1)})
    stage.sync()
    assert "red/first" in (stage.published().root / "results/quiz/standings/live.json").read_text()
    assert len(stage.attempts()) == 1


GIVES_UP = """
from sealboard.plugin import Problem, RunFailedError
from sealboard.tasks.multiple_choice import MultipleChoice

class Fussy(MultipleChoice):
    def score(self, run, reference, metrics):
        outcome = super().score(run, reference, metrics)
        if outcome.values["accuracy"].sum() in (13, 30):
            raise RunFailedError(Problem("the task gave up", output="marker-" + "output"))
        return outcome
"""


def test_an_own_task_fails_on_a_run_as_a_scoring_program_does(stage):
    stage.repository.commit({"benchmarks/quiz/task.py": GIVES_UP})
    stage.configure(task="task.py", **{"live-scores": None})
    on_live = stage.propose(stage.ada, stage.sealed(live=30))
    on_final = stage.propose(stage.bob, stage.sealed("blue", live=10))
    stage.sync()
    assert "On `live`, the task gave up" in stage.comment(on_live)
    assert [attempt["failed"] for attempt in stage.attempts()] == [True]
    assert (bool(on_live.merge_commit), bool(on_final.merge_commit)) == (False, True)
    assert "gave up" not in stage.comment(on_final) + stage.log
    assert stage.leaks("marker-output") == []
    logs = stage.published().run("logs", "quiz", "--trust-task", key=True).stdout
    assert "blue/first on final: the task gave up.\n  | marker-output" in logs


CRASHES_ON_READING = """
from sealboard.tasks.multiple_choice import MultipleChoice

class Fragile(MultipleChoice):
    def read_run(self, files, public, report):
        assert {works}, "marker-" + "raised"
        return super().read_run(files, public, report)
"""


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_crash_while_reading_blames_no_team_and_gives_no_free_score(stage, by_hand):
    code = "benchmarks/quiz/task.py"
    stage.repository.commit({code: CRASHES_ON_READING.format(works=False)})
    stage.configure(task="task.py")
    pull = stage.propose(stage.ada, stage.sealed())
    assert "reading the run: AssertionError at quiz/task.py:6" in stage.sync(status=1).stderr
    assert "not your fault, and the failure costs no attempt" in stage.comment(pull)
    assert (pull.status["state"], stage.attempts()) == ("error", [])
    if by_hand:
        stage.github.merge(pull)
        stage.sync(status=1)
        assert not (stage.published().root / "results/quiz/invalid").exists()
    assert stage.leaks("marker-raised") == []
    stage.repository.commit({code: CRASHES_ON_READING.format(works=True)})
    stage.sync()
    assert "**0.750**" in stage.comment(pull)
    assert len(stage.attempts()) == 1


def test_a_run_that_kills_sync_each_time_is_found_and_set_aside(stage, monkeypatch):
    class Killed(BaseException):
        pass

    def read_or_die(records, run):
        if run.team == "red":
            raise Killed
        return read(records, run)

    read = Recorder.read
    monkeypatch.setattr(Recorder, "read", read_or_die)
    deadly = stage.propose(stage.ada, stage.sealed())
    other = stage.propose(stage.bob, stage.sealed("blue"))
    for _ in range(3):
        with pytest.raises(Killed):
            stage.sync()
    assert other.merge_commit
    stage.sync()
    assert (deadly.status["state"], stage.outputs["changed"]) == ("error", "true")
    monkeypatch.setattr(Recorder, "read", read)
    stage.say(stage.ada, deadly, "/score")
    stage.sync()
    assert deadly.merge_commit


def test_a_broken_benchmark_is_not_the_teams_fault(stage):
    pull = stage.propose(stage.ada, stage.sealed())
    stage.configure(precison=3)
    stage.sync(status=1)
    assert "not your fault" in stage.comment(pull)


def test_a_plain_run_is_taken_where_the_benchmark_allows_it(stage):
    stage.configure(runs="plain")
    good = stage.propose(stage.ada, {"submissions/red/quiz/a/my run.json": json.dumps(answers(10))})
    bad = stage.propose(stage.ada, {"submissions/red/quiz/b/run.csv": "q00,0\nq00,1\n"})
    stage.sync()
    assert "**0.250**" in stage.comment(good)
    assert "b/run.csv, lines 1, 2" in stage.comment(bad)
    assert stage.published().scores() == {"red/a": 0.25}


def test_a_rush_reads_again_only_the_runs_of_teams_that_have_changed(stage, monkeypatch):
    stage.repository.commit(stage.sealed("blue", live=20))
    pulls = [stage.propose(stage.ada, stage.sealed(name=f"r{n}", live=n)) for n in (30, 10)]
    read, runs = [], Board.runs

    def noting(board, slug, report, *, team=None, **more):
        read.append(team)
        return runs(board, slug, report, team=team, **more)

    monkeypatch.setattr(Board, "runs", noting)
    stage.sync()
    assert (read.count("blue"), read.count(None)) == (1, 2)  # Main is scored before and after.
    assert "**place 2** of 2" in stage.comment(pulls[1])


def test_no_score_answers_pull_requests_and_leaves_main(stage):
    stage.repository.commit(stage.sealed("blue"))
    pull = stage.propose(stage.ada, stage.sealed())
    stage.sync("--no-score")
    assert "**0.750**" in stage.comment(pull)
    assert stage.outputs["outdated"] == "2"
    assert not [path for path in stage.repository.paths("results") if "/scores/" in path]


def test_a_shallow_partial_checkout_is_enough(stage):
    pull = stage.propose(stage.ada, stage.sealed())
    stage.rules(attempts_total=5)
    options = "--depth=1", "--filter=blob:none"
    stage.checkout = stage.repository.clone(stage.folder / "shallow", *options)
    stage.sync()
    assert pull.merge_commit


def test_sync_runs_nothing_but_main(stage):
    stage.sync()
    (stage.checkout / "benchmarks/quiz/task.py").write_text("raise SystemExit", "utf-8")
    assert "not committed" in stage.sync(status=1).stderr
    for command in (["add", "."], ["commit", "-qm", "Not pushed"]):
        subprocess.run(["git", *command], cwd=stage.checkout, check=True)
    assert "not on the branch 'main'" in stage.sync(status=1).stderr


def test_a_result_that_github_would_refuse_holds_up_no_pull_request(stage, monkeypatch):
    monkeypatch.setattr("sealboard.board.storage.LARGEST_FILE", 1500)
    stage.repository.commit(stage.sealed("blue"))
    pull = stage.propose(stage.ada, stage.sealed())
    assert "over GitHub's limit" in stage.sync(status=1).stderr
    assert "**0.750**" in stage.comment(pull)
    assert len(stage.attempts()) == 1
    assert not [path for path in stage.repository.paths("results") if "/scores/" in path]
