import pytest

from sealboard.results.invalid import InvalidRuns
from sealboard.scoring import scorer
from sealboard.scoring.update import count_outdated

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


@pytest.mark.parametrize("remedy", ["replace", "withdraw", "undo"])
def test_the_record_goes_when_its_cause_does(corrected, remedy):
    assert "results/prices/invalid/red/a.json" in corrected.files()
    if remedy == "replace":
        submit(corrected, "red", 37)
    else:
        team = "red" if remedy == "withdraw" else "blue"
        corrected.run("submit", "prices", "--withdraw", "--team", team, "--name", "a", "--local")
    if remedy == "undo":
        correct(corrected, 36)
    corrected.score()
    assert ("red/a" in corrected.scores(slug="prices")) == (remedy != "withdraw")
    assert [name for name in corrected.files() if "/invalid/" in name] == []
