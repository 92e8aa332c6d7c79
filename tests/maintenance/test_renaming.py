"""A renamed team or benchmark keeps all that it had."""

import json
import subprocess

import pytest

from tests.boards import answers
from tests.github.stage import Stage, team_text
from tests.judging.campaigns import Search


def git(box, *arguments, folder="."):
    subprocess.run(["git", *arguments], cwd=box.root / folder, check=True, capture_output=True)


def commit(box):
    git(box, "add", "--all")
    git(box, "commit", "--message", "Change the board")


def test_runs_scores_and_old_urls_survive_renaming_twice_and_back(scored):
    def site():
        scored.run("build")
        return {name[6:]: data for name, data in scored.files().items() if name[:6] == "_site/"}

    first = site()
    results = {name: data for name, data in scored.files().items() if "/scores/" in name}
    scored.run("rename", "team", "red", "rose")
    scored.run("rename", "benchmark", "quiz", "exam")
    scored.submit("rose", "b", answers(live=10), slug="exam")
    scored.run("rename", "team", "rose", "ruby")
    assert scored.scores(slug="exam") == {"ruby/a": 0.9, "blue/b": 0.5}
    assert "Scored 1 run, 2 up to date" in scored.score().stdout
    assert results.items() <= scored.files().items()

    second = site()
    assert first.keys() <= second.keys()
    assert b"url=../../../../exam/runs/ruby/a/" in second["quiz/runs/red/a/index.html"]
    assert b"url=../../teams/ruby/" in second["teams/rose/index.html"]
    assert second["api/v1/quiz/live.json"] == second["api/v1/exam/live.json"]
    assert second["badges/quiz/red/a.svg"] == second["badges/exam/ruby/a.svg"]
    assert b"/quiz/" not in second["sitemap.xml"]
    scored.run("audit", "--site", "_site", key=True)

    scored.run("rename", "team", "ruby", "red")
    scored.run("rename", "benchmark", "exam", "quiz")
    scored.score("--again")
    assert scored.scores() == {"red/a": 0.9, "blue/b": 0.5, "red/b": 0.25}
    assert second.keys() <= site().keys()
    scored.run("audit", key=True)


def test_settings_that_name_a_team_follow_it_and_keep_their_comments(scored):
    file = scored.root / "benchmarks/quiz/benchmark.yml"
    text = "task: multiple-choice\nbaselines: [blue, {}]  # red is ours\n"
    file.write_text(text.format("'red/a'"))
    scored.run("disqualify", "quiz", "red/a", "--reason", "An example.")
    public = scored.run("keys", "new", scored.outside / "second.key").stdout.strip()
    scored.run("keys", "add", "Second", public, "--team", "red", key=True)
    scored.run("rename", "team", "red", "rose")
    assert file.read_text() == text.format("rose/a")
    assert [run.id for run in scored.leaderboard().disqualified] == ["rose/a"]
    assert scored.board.keyring.holders[1].team == "rose"


def test_an_old_name_stays_taken(quiz):
    quiz.run("rename", "team", "red", "rose")
    quiz.run("rename", "benchmark", "quiz", "exam")
    before = quiz.files()
    for words in (
        "team add red --member other:7",
        "rename team blue red",
        "rename team red green",
        "benchmark add quiz --task classification",
    ):
        assert "old name stays taken" in quiz.run(*words.split(), status=1).stderr
    assert "exists already" in quiz.run("rename", "team", "blue", "rose", status=1).stderr
    assert "no such team" in quiz.run("rename", "team", "ghost", "blue", status=1).stderr
    quiz.run("rename", "team", "red", "rose")
    assert quiz.files() == before


@pytest.mark.parametrize("evidence", ["results", "index", "commits"])
@pytest.mark.parametrize("kind", ["team", "benchmark"])
def test_check_notices_a_move_by_hand_and_rename_finishes_it(quiz, kind, evidence):
    quiz.submit("red", "a", answers())
    old, parents = "red", ["submissions"]
    if kind == "benchmark":
        old, parents = "quiz", ["benchmarks", "submissions/red"]
    if evidence == "results":
        quiz.score()
    else:
        git(quiz, "init")
        commit(quiz)
    for source, target in ((old, "between"), ("between", "moved")):
        for parent in parents:
            (quiz.root / parent / source).rename(quiz.root / parent / target)
        if evidence == "commits":
            commit(quiz)
    if evidence == "index":
        git(quiz, "add", "--all")
    assert f"`sealboard rename {kind} {old} moved`" in quiz.run("check", status=1).stderr
    quiz.run("rename", kind, old, "moved")
    quiz.run("check")
    quiz.score()
    assert list(quiz.scores(slug=quiz.board.slugs[0]).values()) == [1.0]


def test_an_interrupted_rename_is_noticed_and_finished(scored):
    scored.run("rename", "team", "red", "rose")
    (scored.root / "submissions/rose").rename(scored.root / "submissions/red")
    assert "`sealboard rename team red rose`" in scored.run("check", status=1).stderr
    scored.run("rename", "team", "red", "rose")
    assert scored.board.benchmark("quiz").ledger.team_names == [["red", "rose"]]


@pytest.mark.slow
def test_a_renamed_team_keeps_its_attempts_and_its_ladder(github, quiz, tmp_path):
    stage = Stage.of_quiz(github, quiz, tmp_path)
    stage.configure(splits={"live": {"ladder": True}}, rules={"attempts-total": 3})
    stage.propose(stage.ada, stage.sealed(live=10))
    stage.sync()
    stage.configure(rules={"attempts-total": 3, "auto-merge": False})
    unmerged = stage.propose(stage.ada, stage.sealed(name="unmerged", live=30))
    stage.sync()
    github.close(unmerged)

    clone = stage.published()
    clone.run("rename", "team", "red", "rose")
    clone.run("rename", "benchmark", "quiz", "exam")
    files = {n: d for n, d in clone.files().items() if n.startswith(("benchmarks", "submissions"))}
    gone = [path for path in stage.repository.paths() if "/quiz/" in path or "/red/" in path]
    stage.repository.commit(dict.fromkeys(gone) | files)

    def send(name, live):
        stage.submit(stage.ada, "exam", answers(live, 13), "--team", "rose", "--name", name)
        stage.sync(fresh=True)
        return stage.comment(stage.repository.pulls[-1])

    assert "same as in attempt 2" in send("again", 30)
    assert "**0." not in send("no-step", 29)
    assert "no attempt left" in send("over", 40)
    assert [attempt["team"] for attempt in stage.attempts()] == ["red", "red", "rose"]

    fresh = stage.propose(stage.eve, {"submissions/red/team.yml": team_text(stage.eve)})
    stale = stage.propose(stage.ada, {"submissions/red/quiz/old/run.yml": "title: Old\n"})
    stage.sync()
    assert "old name stays taken" in stage.comment(fresh)
    assert "has been renamed to 'rose'" in stage.comment(stale)
    published = stage.published()
    assert published.leaderboard(slug="exam").rows[0].receipt.attempt == 1
    audit = json.loads(published.run("audit", "--json", key=True).stdout)
    assert audit["checked"]["attempts"] == 3


@pytest.mark.slow
def test_judgments_and_unsent_answers_survive_a_rename(tmp_path, monkeypatch):
    monkeypatch.setenv("SEALBOARD_HOME", str(tmp_path / "home"))
    box = Search.make(tmp_path)
    box.pool()
    box.work("red", first=2)
    box.pool()
    box.answer("red", first=1)
    box.run("rename", "team", "red", "rose")
    box.run("rename", "benchmark", "search", "find")
    key = "--key-file", box.outside / "red.key"
    sent = box.run("judge", "find", *key, "--send", "--local").stdout
    assert "1 judgment, sealed, to submissions/rose/_judgments/find/" in sent
    assert box.run("pool", "find", key=True).stderr.count("warning") == 0
    progress = json.loads(box.files()["results/search/judging/progress.json"])
    assert progress["queues"][0]["judgments"] == 3
    box.run("build")
    box.run("check")
