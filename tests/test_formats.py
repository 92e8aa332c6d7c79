"""Boards that releases stored must open whole in every later release.

`fixtures/format-1` was made with the commands, on the stand-in for GitHub, and is sealed to the
demo key. It has a quiz with three splits and the Ladder, and a benchmark whose references come
from simulated judges. Never make it again: migrate it, as a user's board would be.
"""

import json
import shutil

import pytest

from sealboard.results.attempts import History
from sealboard.scoring.ladder import Ladder
from sealboard.scoring.scorer import Scorer
from tests.boards import Sandbox
from tests.support import ROOT

LADDER = {"example-two/only": 0.75, "example-one/first": 0.5}


@pytest.fixture
def stored(tmp_path):
    box = Sandbox(tmp_path / "board", tmp_path)
    shutil.copytree(ROOT / "tests/fixtures/format-1", box.root)
    shutil.copy(ROOT / "DEMO-KEY.txt", box.key_file)
    return box


@pytest.mark.slow
def test_its_results_are_published_with_no_key_and_pass_the_audit(stored):
    stored.run("check")
    stored.run("build")
    rows = json.loads((stored.root / "_site/api/v1/quiz/live.json").read_bytes())["rows"]
    assert {f"{row['team']}/{row['run']}": row["scores"]["accuracy"] for row in rows} == LADDER
    assert [row["pull_request"] for row in rows] == [8, 6]
    assert "no difference" in stored.run("audit", key=True).stdout


def test_its_sealed_values_and_attempts_open(stored):
    stored.run("reveal", "quiz", "--early", key=True)
    final = {"example-one/second": 0.75, "example-two/only": 0.5, "example-one/first": 0.25}
    assert stored.scores("final") == final
    attempts = History(stored.board.benchmark("quiz")).attempts("example-one")
    assert [attempt.scores for attempt in attempts] == [{"accuracy": 0.5}, None]


def test_its_runs_and_references_give_the_same_scores_again(stored):
    judged = stored.scores(slug="news")
    assert stored.score("--again").stdout == "Scored 5 runs.\n"
    assert stored.scores() == LADDER
    assert stored.scores(slug="news") == judged != {}


def test_its_judgments_open_and_make_the_same_references(stored):
    monitor = json.loads(stored.run("pool", "news", "--monitor", "--json", key=True).stdout)
    counts = [
        (queue["counts"]["settled"], queue["counts"]["judgments"]) for queue in monitor["queues"]
    ]
    assert counts == [(5, 5), (8, 16)]
    ledger = stored.files()["benchmarks/news/ledger.yml"]
    stored.run("pool", "news", "--publish", key=True)
    assert stored.files()["benchmarks/news/ledger.yml"] == ledger


def test_scoring_replaces_its_per_item_values_and_keeps_its_history(stored):
    before = stored.files()
    assert stored.score().stdout == "Scored 5 runs.\n"
    after = stored.files()
    assert not (stored.root / "results/quiz/items").exists()
    assert {name for name in before if after.get(name) != before[name]} == {
        name for name in before if "/items/" in name or "/standings/" in name
    }
    report = json.loads(stored.run("audit", "--json", key=True).stdout)
    assert [note for note in report["notes"] if "another version" in note["what"]] == []


def test_an_edited_score_is_caught_before_it_is_scored_again(stored):
    standings = stored.root / "results/quiz/standings/open.json"
    record = json.loads(standings.read_bytes())
    record["entries"]["example-one/first"]["scores"]["accuracy"] += 0.01
    standings.write_text(json.dumps(record), "utf-8")
    assert "but recomputing gives" in stored.run("audit", key=True, status=1).stdout


def test_a_ladder_step_whose_run_is_gone_still_sets_the_bar(stored):
    shutil.rmtree(stored.root / "submissions/example-one/quiz/first")
    benchmark = stored.board.benchmark("quiz")
    (live,) = (s for s in Scorer(benchmark, stored.key).splits if s.split.kind == "live")
    ladder = Ladder(live, "example-one", [])
    worse, perfect = ({"accuracy": [value] * len(live.items.ids)} for value in (0.25, 1.0))
    assert not ladder.is_beaten_by(live.result_of(worse, "worse"))
    assert ladder.is_beaten_by(live.result_of(perfect, "perfect"))
