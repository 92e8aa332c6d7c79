"""What `benchmark add` and `check` say of how much a team can learn."""

import math

import pytest

from sealboard.results.grid import score_grid
from sealboard.results.standings import read_standings
from tests.boards import Sandbox

OWN = """
from sealboard.plugin import task

@task(lower_is_better=True)
def error(truth: {kind}, prediction: {kind}) -> float:
    return {body}
"""


def add(tmp_path, task, truths, *flags):
    box = Sandbox.empty(tmp_path)
    task = box.file("task.py", task) if "\n" in task else task
    reference = box.file("truths.json", {f"i{n}": truth for n, truth in enumerate(truths)})
    said = box.run(
        "benchmark", "add", "b", "--task", task, "--ref", f"reference={reference}", *flags
    )
    return box, said


def test_add_and_check_set_the_bound_against_the_size_of_the_live_split(tmp_path):
    box, added = add(tmp_path, "classification", [0, 1] * 150, "--metric", "accuracy")
    bits = math.ceil(50 * math.log2(1002 * 22))  # Scores 0.000 to 1.000 or none; 21 errors or none.
    for said in (added, box.run("check")):
        assert f"50 attempts can reveal at most {bits} bits" in said.stdout
        assert "which has 300 items" in said.stdout
        assert "lower 'attempts-total'" in said.stdout
        assert f"true' (at most {math.ceil(2 * math.log2(math.comb(152, 50)))} bits)" in said.stdout
        assert "warning" not in said.stderr

    rules = {"attempts-total": 100, "private-runs": False}
    box.configure({"splits": {"live": {"ladder": True}}, "rules": rules}, "b")
    said = box.run("check").stdout
    assert f"at most {math.ceil(math.log2(math.comb(202, 100)))} bits" in said
    assert "could be most of it: lower 'attempts-total' in benchmark.yml, and" in said
    box.configure({"rules": rules | {"attempts-total": 50}}, "b")
    assert "attempts-total" not in box.run("check").stdout


def test_the_size_of_a_final_split_is_not_written_down(quiz):
    references = quiz.board.benchmark("quiz").ledger.references
    assert (references["live"][0].items, references["final"][0].items) == (40, None)


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ({"live-scores": None}, "live scores are shown in full"),
        ({"rules": {"attempts-per-day": 5}}, "attempts have no total"),
        ({"live-scores": {"digits": 3}}, "make its log-loss as bad as it likes"),
        ({"live-scores": {"worst": {"logloss": 2}}}, "Did you mean 'log-loss'"),
        ({"live-scores": {"breakdowns": True}}, "each group of a live breakdown"),
    ],
)
def test_check_warns_of_settings_that_leave_no_useful_bound(tmp_path, settings, warning):
    box, _ = add(tmp_path, "classification", [0, 1] * 5)
    box.configure(settings, "b")
    assert warning in box.run("check").stderr


def test_a_limit_that_no_score_can_beat_is_an_error(quiz):
    quiz.configure({"live-scores": {"worst": {"accuracy": 50}}})
    assert "beyond the bounds of accuracy" in quiz.run("check", status=1).stderr


@pytest.mark.parametrize(
    ("task", "truths", "worst"),
    [
        ("classification", ["a", "b"] * 5, {"log-loss": 2}),
        ("classification", list(range(10)), {"log-loss": 5}),
        ("classification", [0] * 499 + [1], {"log-loss": 0.1}),
        ("classification", [0] * 10, {"log-loss": 1}),
        ("regression", [1e6, 1e6 + 6] * 5, {"rmse": 10, "mae": 10, "r2": -1}),
        ("regression", [0, 0.0004] * 5, {"rmse": 0.0005, "mae": 0.0005, "r2": -1}),
        ("regression", [0, 8e12] * 5, {"rmse": 1e13, "mae": 1e13, "r2": -1}),
        (OWN.format(kind="float", body="abs(truth - prediction)"), [0, 40] * 5, {"error": 50}),
        (OWN.format(kind="int", body="abs(truth - prediction)"), [0, 0, 10], {"error": 10}),
        (OWN.format(kind="str", body="9.0 * (truth != prediction)"), list("aab"), {"error": 10}),
    ],
)
def test_the_limit_is_a_round_score_twice_as_bad_as_a_constant_guess(tmp_path, task, truths, worst):
    box, _ = add(tmp_path, task, truths)
    assert box.board.benchmark("b").settings.live_scores.worst == worst


def shown(box, predictions, metric):
    """Return the score and interval that a run's page gives."""
    box.run("team", "add", "red", "--member", "red:1")
    box.submit("red", "a", {f"i{n}": value for n, value in enumerate(predictions)}, slug="b")
    box.score()
    benchmark = box.board.benchmark("b")
    split = benchmark.splits[0]
    entry = read_standings(benchmark, split).entries["red/a"]
    grid = score_grid(benchmark, split, next(m for m in benchmark.metrics if m.name == metric))
    score = entry.scores[metric]
    return grid.write(score), grid.write_interval(score, entry.intervals[metric])


def test_an_almost_perfect_score_keeps_its_decimals_and_a_narrow_interval(tmp_path):
    truths = [0, 1] * 250
    box, _ = add(tmp_path, "classification", truths)
    assert shown(box, [1, *truths[1:]], "macro-f1") == ("1.00", "0.99 to 1.00")


def test_small_targets_get_as_many_digits_as_large_ones(tmp_path):
    truths = [0.0007, 0.0013] * 50
    box, _ = add(tmp_path, "regression", truths)
    assert shown(box, [truth + 0.000123 for truth in truths], "rmse")[0] == "0.000123"


def test_the_ladder_is_not_advised_where_its_bound_is_higher(tmp_path):
    box, _ = add(tmp_path, "classification", [0, 1] * 5, "--metric", "accuracy")
    box.configure({"live-scores": {"digits": 6}, "rules": {"attempts-total": 1}}, "b")
    said = box.run("check").stdout
    assert "lower 'attempts-total'" in said
    assert "ladder: true" not in said
