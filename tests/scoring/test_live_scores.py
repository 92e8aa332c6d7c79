"""What a live split shows under `live-scores`, in every public place."""

import csv
import json
import re

import numpy as np
import pytest
import yaml

from sealboard.results.attempts import History, Receipt
from sealboard.results.standings import Standings
from sealboard.scoring.guard import ScorerError
from sealboard.scoring.pending import CHARGED
from tests.boards import Sandbox, answers
from tests.scoring.test_pending import NOON, attempt, attempts, propose

TRUTHS = {f"h{n:03}": 100.0 + 20 * (n % 2) for n in range(120)}  # A constant guess is 10 off.

FRAGILE = """
from sealboard.plugin import Items, Metric, Outcome, Role, Task, only

class Fragile(Task):
    name, title, run_format = "fragile", "Fragile", "Anything."
    roles = [Role("reference", "Anything.", holds_answers=True)]
    metrics = [Metric("share", "Share")]

    def read_public(self, files): return None
    def read_run(self, files, public, report): return only(files).data
    def read_reference(self, files, metrics): return files["reference"].data
    def items(self, reference): return Items(["all"])

    def score(self, run, reference, metrics):
        return Outcome({}, scores={"share": 1 / 7 / (run != reference)})
"""


def off_by(error):
    return {item: truth + error for item, truth in TRUTHS.items()}


def houses(tmp_path):
    box = Sandbox.empty(tmp_path)
    rows = "".join(f"{item},{n % 3}\n" for n, item in enumerate(TRUTHS))
    items, truths = box.file("items.csv", f"id,category\n{rows}"), box.file("truths.json", TRUTHS)
    files = "--ref", f"reference={truths}", "--public", f"items={items}"
    box.run("benchmark", "add", "houses", "--task", "regression", *files)
    box.run("team", "add", "red", "--member", "red-one:101")
    return box


def standings(box, slug="houses"):
    return Standings.read(box.root / "results" / slug / "standings/live.json")


def test_a_new_benchmark_has_its_limits_in_writing(tmp_path):
    settings = yaml.safe_load(
        (houses(tmp_path).root / "benchmarks/houses/benchmark.yml").read_text()
    )
    worst = {"rmse": 20, "mae": 20, "r2": -1}
    assert settings["live-scores"] == {"digits": 3, "breakdowns": False, "worst": worst}
    assert settings["rules"]["attempts-total"] == 50


@pytest.mark.slow
def test_no_public_file_has_more_digits_or_a_huge_score_until_the_benchmark_retires(tmp_path):
    box = houses(tmp_path)
    box.submit("red", "fair", off_by(3.14159), slug="houses")
    box.submit("red", "absurd", off_by(7654321.0), slug="houses")
    box.score()
    box.run("build")
    public = {n: d.decode("latin-1") for n, d in box.files().items() if not n.endswith(".age")}
    assert not [
        name for name, text in public.items() if re.search(r"3\.14[12]|76[45]\d{4}\.", text)
    ]

    fair, absurd = json.loads(public["_site/api/v1/houses/live.json"])["rows"]
    assert fair["scores"] == {"rmse": 3.14, "mae": 3.1, "r2": 0.9, "spearman": 1.0}
    assert absurd["scores"] == {"rmse": 20, "mae": 20, "r2": -1, "spearman": 1.0}
    assert (fair["worse_than"], absurd["worse_than"]) == ([], ["rmse", "mae", "r2"])
    assert (fair["intervals"]["rmse"], absurd["intervals"]["rmse"]) == ([3.13, 3.15], None)
    assert (fair["rank_range"], absurd["rank_range"]) == ([1, 1], [2, 2])
    rows = csv.DictReader(public["_site/api/v1/houses/live.csv"].splitlines())
    assert [row["worse_than"] for row in rows] == ["", "rmse mae r2"]
    for page in ("houses/index.html", "houses/runs/red/absurd/index.html", "feed.xml"):
        assert "worse than 20" in public[f"_site/{page}"]
    assert not standings(box).entries["red/fair"].breakdowns

    box.run("retire", "houses", "--early", key=True)
    box.score()
    entry = standings(box).entries["red/fair"]
    assert (entry.scores["rmse"], len(entry.breakdowns["category"])) == (3.1416, 3)


@pytest.mark.slow
def test_runs_that_are_shown_alike_give_the_same_standings_whatever_their_pairing(tmp_path):
    """A team's own earlier runs are among its rivals, so a paired figure would be a free probe."""
    box, found = houses(tmp_path), []
    errors = np.where(np.arange(120) < 60, 1.0, 5.0)

    def run(errors):
        return {item: truth + e for (item, truth), e in zip(TRUTHS.items(), errors, strict=True)}

    box.configure({"metrics": ["mae"]}, "houses")
    box.submit("red", "first", run(errors), slug="houses")
    for second in (errors + 0.1, errors[::-1] + 0.1):  # Surely worse in pairs, and then not.
        box.submit("red", "second", run(second), slug="houses")
        box.score()
        table = standings(box)
        found.append((table.rank_ranges, table.differences))
    assert (
        found[0] == found[1] == ({"red/first": {"mae": (1, 2)}, "red/second": {"mae": (1, 2)}}, {})
    )


@pytest.mark.slow
def test_other_limits_score_nothing_again_and_pass_the_audit(quiz):
    quiz.configure({"live-scores": {"digits": 2}})
    assert attempt(quiz, "a", 35, merge=True) == 0.88
    stored = {name: data for name, data in quiz.files().items() if "/scores/" in name}
    for limits, score in [
        ({"digits": 3}, 0.875),
        ({"worst": {"accuracy": 0.9}}, 0.9),
        (None, 0.875),
    ]:
        quiz.configure({"live-scores": limits})
        quiz.score()
        assert quiz.scores() == {"red/a": score}
        assert stored.items() <= quiz.files().items()
        quiz.run("audit")
        quiz.run("audit", key=True)


def test_the_audit_finds_a_score_that_no_rounding_explains(quiz):
    quiz.configure({"live-scores": {"digits": 2}})
    attempt(quiz, "a", 35, merge=True)
    quiz.configure({"live-scores": {"digits": 3}})
    quiz.score()
    path = quiz.root / "results/quiz/standings/live.json"
    path.write_text(path.read_text().replace("0.875", "0.9"))
    assert "attempt 1 showed 0.88" in quiz.run("audit", status=1).output


def test_a_run_that_is_sent_again_under_other_limits_costs_an_attempt(quiz):
    quiz.configure({"live-scores": {"digits": 2}})
    assert (attempt(quiz, "a", 35), attempt(quiz, "b", 35), len(attempts(quiz))) == (0.88, 0.88, 1)
    quiz.configure({"live-scores": None})
    assert (attempt(quiz, "c", 35), attempt(quiz, "d", 35), len(attempts(quiz))) == (
        0.875,
        0.875,
        2,
    )


def test_the_ladder_steps_only_when_the_shown_score_improves_and_shows_nothing_else(quiz):
    ladder = {"live": {"ladder": True}}
    quiz.configure({"splits": ladder, "live-scores": {"digits": 2, "worst": {"accuracy": 0.3}}})
    # 10 right clearly beats 1, but both are worse than 0.3. 34 clearly beats 30, but both are 0.8.
    shown = [attempt(quiz, f"r{right}", right, merge=True) for right in (1, 10, 30, 34, 40)]
    assert shown == [0.3, None, 0.8, None, 1.0]
    table = standings(quiz, "quiz")
    (entry,) = table.entries.values()
    assert entry.intervals == entry.spreads == {"accuracy": None}
    assert table.rank_ranges == {"red/r40": {}}


@pytest.fixture
def fragile(tmp_path):
    """A quiz whose task gives a score alone, and fails on a run that equals the reference."""
    box = Sandbox.empty(tmp_path)
    task, reference = box.file("task.py", FRAGILE), box.file("live.json", answers(40))
    box.run("benchmark", "add", "quiz", "--task", task, "--ref", f"reference={reference}")
    box.run("team", "add", "red", "--member", "red-one:101")
    return box


def test_a_score_with_no_per_item_values_is_rounded_too(fragile):
    fragile.submit("red", "a", answers(3))
    fragile.score()
    entry = standings(fragile, "quiz").entries["red/a"]
    assert (entry.scores, entry.intervals) == ({"share": 0.143}, {"share": None})


def test_a_failure_on_secret_answers_is_told_only_for_an_attempt(fragile):
    pending = propose(fragile, "a", 40)
    assert pending.costs_attempt
    assert pending.feedback(secret=False) == []
    pending.record(Receipt(pull_request=1, commit="c" * 40, time=NOON), NOON)
    with pytest.raises(ScorerError) as raised:
        pending.feedback()
    assert raised.value.problems[-1].code == CHARGED
    (recorded,) = History(fragile.board.benchmark("quiz")).attempts("red")
    assert (recorded.failed, recorded.scores) == (True, None)
    assert not propose(fragile, "again", 40).costs_attempt
