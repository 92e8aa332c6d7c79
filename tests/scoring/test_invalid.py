import shutil

import pytest

from sealboard.errors import Problem
from sealboard.results.invalid import InvalidRuns
from sealboard.scoring import scorer
from sealboard.scoring.update import count_outdated
from tests.render.visiting import text

pytestmark = pytest.mark.slow


def table(count, error=0):
    return "id,label\n" + "".join(f"row{n},{n + error * (n % 3)}\n" for n in range(count))


def correct(box, count):
    flags = "--ref", f"reference={box.file('truth.csv', table(count))}", "--reason", "A change."
    box.run("benchmark", "update", "prices", *flags, key=True)


def submit(box, team, count):
    box.submit(team, "a", box.file("run.csv", table(count, len(team))), slug="prices")


@pytest.fixture
def corrected(quiz):
    """The benchmark `prices` has gained an item, which red/a lacks."""
    reference = f"reference={quiz.file('truth.csv', table(36))}"
    quiz.run("benchmark", "add", "prices", "--task", "regression", "--ref", reference)
    submit(quiz, "red", 36)
    quiz.score()
    shutil.copytree(quiz.root / "benchmarks", quiz.outside / "before")
    correct(quiz, 37)
    submit(quiz, "blue", 37)
    quiz.score(status=1)
    return quiz


def test_a_run_that_a_correction_made_invalid_is_not_read_again(corrected, monkeypatch):
    board = corrected.board
    (reason,) = InvalidRuns(board.benchmark("prices")).reasons(board.run("prices", "red", "a"))
    assert "row36" not in reason and "submissions" not in reason
    assert list(corrected.scores(slug="prices")) == ["blue/a"]
    before = corrected.files()
    assert count_outdated(board, corrected.key) == 0
    with monkeypatch.context() as patch:
        patch.delattr(scorer, "open_run")
        assert corrected.score().output == "Scored 0 runs, 1 up to date, 1 still invalid.\n"
    assert corrected.files() == before
    assert "1 failed" in corrected.score("--again", status=1).output


def test_the_site_and_the_audit_say_why_it_has_no_score(corrected):
    assert "pending" not in corrected.run("build").stderr
    page = text(corrected.root / "_site/prices/index.html")
    assert "No longer valid" in page and "1 of 37 ids missing" in page and "Waiting" not in page
    page = text(corrected.root / "_site/prices/runs/red/a/index.html")
    assert "1 of 37 ids missing" in page and "submit a corrected run" in page
    assert "a no longer valid" in text(corrected.root / "_site/teams/red/index.html")
    assert "no longer valid" in corrected.run("audit").output
    corrected.run("audit", key=True)


def test_the_key_shows_up_a_valid_run_that_is_recorded_as_invalid(corrected):
    board = corrected.board
    submit(corrected, "red", 37)
    InvalidRuns(board.benchmark("prices")).write(board.run("prices", "red", "a"), [Problem("No")])
    assert "but it is valid" in corrected.run("audit", key=True, status=1).output


@pytest.mark.parametrize("remedy", ["replace", "withdraw", "undo"])
def test_the_record_goes_when_its_cause_does(corrected, remedy):
    assert "results/prices/invalid/red/a.json" in corrected.files()
    if remedy == "replace":
        submit(corrected, "red", 37)
    else:
        team = "red" if remedy == "withdraw" else "blue"
        corrected.run("submit", "prices", "--withdraw", "--team", team, "--name", "a", "--local")
    if remedy == "undo":
        shutil.rmtree(corrected.root / "benchmarks")
        shutil.copytree(corrected.outside / "before", corrected.root / "benchmarks")
    corrected.score()
    assert ("red/a" in corrected.scores(slug="prices")) == (remedy != "withdraw")
    assert [name for name in corrected.files() if "/invalid/" in name] == []
