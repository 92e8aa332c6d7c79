"""Attempts and deadlines."""

import re
from datetime import timedelta

import pytest

from tests.github.stage import team_text
from tests.github.world import Refusal


def test_closing_and_reopening_gives_no_attempt_back(stage):
    stage.rules(attempts_total=1, auto_merge=False)
    first = stage.propose(stage.ada, stage.sealed(live=30))
    stage.sync()
    assert "Attempts left: 0 in all" in stage.comment(first)
    stage.github.close(first)
    other = stage.propose(stage.ada, stage.sealed(live=31))
    same = stage.propose(stage.ada, stage.sealed(name="renamed", live=30))
    stage.sync()
    assert "**0.750**" in stage.comment(same)
    assert "same as in attempt 1" in stage.comment(same)
    stage.github.reopen(first)
    stage.push(first, stage.sealed(live=32))
    stage.sync()
    for pull in (first, other):
        assert "no attempt left" in stage.comment(pull)
        assert "**0." not in stage.comment(pull)
    assert len(stage.attempts()) == 1
    assert stage.leaks("0.775", "**0.800", '"accuracy": 0.8') == []


def test_the_older_pull_request_gets_the_last_attempt_and_the_other_the_next(stage):
    stage.rules(attempts_per_day=1)
    older = stage.propose(stage.ada, stage.sealed(name="older", live=30))
    newer = stage.propose(stage.ada, stage.sealed(name="newer", live=31))
    stage.sync()
    assert older.merge_commit
    assert newer.status["state"] == "pending"
    assert "by itself after 2031-03-11 09:00 UTC" in stage.comment(newer)
    stage.github.advance(hours=23)
    stage.sync()
    assert stage.writes() == []
    assert stage.leaks("0.775") == []
    stage.github.advance(hours=1)
    stage.sync()
    assert "**0.775**" in stage.comment(newer)
    assert [attempt["run"] for attempt in stage.attempts()] == ["older", "newer"]


@pytest.mark.parametrize("wakes", [(0, 30, 54), (0, 70), (5, 29, 53), (100,)], ids=str)
def test_attempts_that_came_free_before_the_close_are_honoured_whenever_sync_wakes(stage, wakes):
    """One a day comes free 0, 24 and 48 hours after the start, and the close is after 50."""
    start = stage.github.now
    stage.rules(attempts_per_day=1, deadline="2031-03-12T11:00:00Z")
    pulls = [stage.propose(stage.ada, stage.sealed(name=f"r{n}", live=20 + n)) for n in range(4)]
    for hours in wakes:
        stage.github.advance(
            (start + timedelta(hours=hours, minutes=1) - stage.github.now).total_seconds()
        )
        stage.sync()
    assert [attempt["run"] for attempt in stage.attempts()] == ["r0", "r1", "r2"]
    assert "no attempt left before the close" in stage.comment(pulls[3])
    stage.published().run("audit")


def test_drafts_save_up_no_attempts(stage):
    stage.rules(attempts_per_day=1)
    runs = (stage.sealed(name=f"r{n}", live=20 + n) for n in range(2))
    pulls = [stage.propose(stage.ada, files, draft=True) for files in runs]
    stage.sync()
    stage.github.advance(days=3)
    for pull in pulls:
        pull.draft = False
    stage.sync()
    assert len(stage.attempts()) == 1
    assert "comment `/score` after that time" in stage.comment(pulls[1])


def test_two_syncs_cannot_both_give_out_the_last_attempt(stage):
    stage.rules(attempts_total=1, auto_merge=False)
    repository, github = stage.repository, stage.github
    stage.sync()
    start = repository.head("results")
    winner = stage.propose(stage.ada, stage.sealed(name="winner", live=30))
    stage.sync()
    # Hold back that Sync's push until the next one has read the results and made its decision.
    won = repository.head("results")
    repository.set_ref("heads/results", start)
    github.close(winner)
    loser = stage.propose(stage.ada, stage.sealed(name="loser", live=31))

    def overtake(call):
        if call == "PUSH results" and (stage.checkout / "results/quiz/attempts").exists():
            github.before.clear()
            repository.set_ref("heads/results", won)

    github.before.append(overtake)
    stage.sync(fresh=True)
    assert "no attempt left" in stage.comment(loser)
    assert [attempt["run"] for attempt in stage.attempts()] == ["winner"]
    assert "0.775" not in stage.log + stage.comment(loser)


def test_no_score_is_told_while_results_cannot_be_pushed(stage):
    def protect(call):
        if (stage.checkout / "results/quiz/attempts").exists():
            stage.repository.refused_pushes["results"] = "protected branch"

    stage.github.before.append(protect)
    pull = stage.propose(stage.ada, stage.sealed())
    assert "the branch is protected" in stage.sync(status=1).output
    assert (pull.comments, pull.merge_commit) == ([], None)


def test_merging_a_new_teams_first_pull_request_records_its_attempts(stage):
    stage.rules(attempts_total=1)
    runs = stage.sealed("green", "one", 10) | stage.sealed("green", "two", 20)
    pull = stage.propose(stage.eve, runs | {"submissions/green/team.yml": team_text(stage.eve)})
    stage.sync()
    assert "waiting for a maintainer" in stage.comment(pull)
    stage.github.merge(pull)
    stage.repository.commit(stage.sealed("blue", "put-there"))
    stage.sync()
    assert re.findall(r"Merged and scored|waiting|\*\*0\.\d+", stage.comment(pull)) == [
        "Merged and scored",
        "**0.250",
        "**0.500",
    ]
    assert pull.status["state"] == "success"
    assert [(a["run"], a["pull_request"], a["waived"]) for a in stage.attempts("green")] == [
        ("one", 1, True),
        ("two", 1, True),
    ]
    assert stage.attempts("blue") == []
    assert stage.published().scores() == {
        "blue/put-there": 0.75,
        "green/two": 0.5,
        "green/one": 0.25,
    }


def test_a_comment_that_cannot_be_put_on_a_merged_run_holds_up_no_other(stage):
    def lock(call):
        if call.startswith("POST ") and call.endswith("/comments"):
            stage.github.before.clear()
            raise Refusal(403, "Unable to create comment because issue is locked.")

    stage.github.merge(stage.propose(stage.ada, stage.sealed()))
    other = stage.propose(stage.bob, stage.sealed("blue"))
    stage.github.before.append(lock)
    assert "is locked" in stage.sync().stderr
    assert (len(stage.attempts()), bool(other.merge_commit)) == (1, True)


def test_a_run_that_was_merged_though_it_is_broken_says_so(stage):
    pull = stage.propose(stage.ada, dict.fromkeys(stage.sealed(), "primary: true"))
    stage.sync()
    stage.github.merge(pull)
    stage.sync(status=1)
    assert "Merged, but not all of it can be scored" in stage.comment(pull)
    assert "run.zip.age" in stage.comment(pull)
    assert stage.attempts() == []


def test_drafts_from_before_the_close_cannot_be_chosen_among_after_the_reveal(stage):
    stage.repository.commit(stage.sealed(name="kept", live=20))
    kept_back = stage.propose(stage.ada, stage.sealed(live=30), draft=True)
    withdrawal = stage.propose(stage.ada, {"submissions/red/quiz/kept": None}, draft=True)
    stage.github.advance(hours=1)
    ledger = "benchmarks/quiz/ledger.yml"
    revealed = f"revealed: {stage.github.now.isoformat()}\n".encode()
    stage.repository.commit({ledger: stage.repository.read(ledger) + revealed})
    kept_back.draft = withdrawal.draft = False
    stage.sync()
    for pull in (kept_back, withdrawal):
        assert "final scores of quiz are out" in stage.comment(pull)
        assert "**0." not in stage.comment(pull)
        assert not pull.merge_commit
    assert stage.attempts() == []


def test_merging_a_scored_pull_request_costs_no_second_attempt(stage):
    stage.rules(auto_merge=False)
    pull = stage.propose(stage.ada, stage.sealed())
    stage.sync()
    assert "A maintainer will merge this" in stage.comment(pull)
    assert not pull.merge_commit
    stage.github.merge(pull, "squash")
    stage.sync()
    assert len(stage.attempts()) == 1
    assert stage.published().scores() == {"red/first": 0.75}


def test_a_deadline_is_judged_by_githubs_time_for_the_commit(stage):
    github, early = stage.github, stage.github.now
    stage.rules(deadline=(early + timedelta(hours=1)).isoformat())
    discussed = stage.propose(stage.ada, stage.sealed(name="discussed", live=10))
    pushed_late = stage.propose(stage.ada, stage.sealed(name="pushed", live=11))
    reopened = stage.propose(stage.ada, stage.sealed(name="old-commit", live=12))
    github.close(reopened)
    github.runs_check = False
    unchecked = stage.propose(stage.ada, stage.sealed(name="unchecked", live=13))
    github.runs_check = True
    github.advance(hours=2)
    stage.say(stage.bob, discussed, "Good luck")
    stage.push(pushed_late, stage.sealed(name="pushed", live=40), date=early)
    backdated = stage.propose(stage.ada, stage.sealed(name="backdated", live=39), date=early)
    reused = github.open_pull(stage.repository, stage.ada, reopened.source, reopened.branch)
    stage.sync()
    assert discussed.merge_commit and unchecked.merge_commit
    for pull in (pushed_late, backdated, reused):
        assert "closed at 2031-03-10 10:00 UTC" in stage.comment(pull)
    assert [attempt["run"] for attempt in stage.attempts()] == ["discussed", "unchecked"]


def test_waiting_past_the_deadline_frees_no_attempt(stage):
    stage.rules(attempts_per_day=1, deadline="2031-03-10")
    pulls = [stage.propose(stage.ada, stage.sealed(name=f"r{n}", live=n)) for n in (1, 2)]
    stage.sync()
    stage.github.advance(days=2)
    stage.say(stage.ada, pulls[1], "/score")
    stage.sync()
    assert "no attempt left before the close" in stage.comment(pulls[1])
    assert len(stage.attempts()) == 1


def test_after_the_deadline_only_a_runs_details_change_unaided(stage):
    for name in "abc":
        stage.repository.commit(stage.sealed(name=name))
    stage.rules(deadline="2031-03-01")
    folder = "submissions/red/quiz"
    paper = stage.propose(stage.ada, {f"{folder}/a/run.yml": "paper: https://example.org/p"})
    primary = stage.propose(stage.ada, {f"{folder}/b/run.yml": "primary: true"})
    withdrawal = stage.propose(stage.ada, {f"{folder}/c": None})
    stage.sync()
    assert paper.merge_commit
    assert (primary.status["state"], withdrawal.status["state"]) == ("failure", "pending")
    assert stage.attempts() == []


@pytest.mark.parametrize("cause", ["opening", "draft"])
def test_a_run_that_is_early_or_a_draft_is_scored_when_that_is_over(stage, cause):
    stage.rules(opens="2031-03-11" if cause == "opening" else None)
    pull = stage.propose(stage.ada, stage.sealed(), draft=cause == "draft")
    stage.sync()
    assert (pull.status["state"], stage.attempts()) == ("pending", [])
    pull.draft = False
    stage.github.advance(days=1)
    stage.sync()
    assert "**0.750**" in stage.comment(pull)


def test_runs_kept_are_counted_on_main_as_it_is_at_the_merge(stage):
    stage.rules(required=["description"])
    details = {"primary": True, "description": "Mine"}
    pulls = [stage.propose(stage.ada, stage.sealed(name=name, **details)) for name in "ab"]
    bare = stage.propose(stage.bob, stage.sealed("blue"))
    stage.sync()
    assert pulls[0].merge_commit
    assert "2 primary runs, and may keep 1" in stage.comment(pulls[1])
    assert "'description' is required" in stage.comment(bare)
    stage.propose(stage.ada, {"submissions/red/quiz/a": None})
    stage.sync()
    assert pulls[1].merge_commit
    assert list(stage.published().scores()) == ["red/b"]


def test_the_ladder_tells_no_score_of_a_run_that_is_no_clear_step(stage):
    stage.configure(splits={"live": {"ladder": True}})
    pulls = [stage.propose(stage.ada, stage.sealed(name=f"r{n}", live=n)) for n in (30, 29)]
    stage.sync()
    assert "**0.75**" in stage.comment(pulls[0])
    assert "does not clearly beat" in stage.comment(pulls[1])
    assert len(stage.attempts()) == 2
    assert stage.leaks("0.72") == []
