"""Boards that releases stored must open whole in every later release.

The boards in `fixtures/` were made with the commands, on the stand-in for GitHub, and are sealed to
the demo key. Never make one again: migrate it, as a user's board would be.

- `format-1` has a quiz with three splits and the Ladder, and a benchmark whose references come
  from simulated judges. Its results are per-item values.
- `format-2` has a classification with three splits, breakdowns and the Ladder. It stores Results.
"""

import json
import shutil

import pytest

from sealboard.board.sealing import Label
from sealboard.results.attempts import History
from sealboard.scoring.ladder import Ladder
from sealboard.scoring.scorer import Scorer
from sealboard.scoring.store import decode, open_file
from sealboard.tasks.base import Items
from tests.boards import Sandbox
from tests.support import ROOT

LADDER = {"example-two/only": 0.75, "example-one/first": 0.5}


def copy_of(name, folder):
    box = Sandbox(folder / "board", folder)
    shutil.copytree(ROOT / "tests/fixtures" / name, box.root)
    shutil.copy(ROOT / "DEMO-KEY.txt", box.key_file)
    return box


@pytest.fixture
def stored(tmp_path):
    return copy_of("format-1", tmp_path)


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


def test_format_2_is_published_with_no_key_and_passes_the_audit(tmp_path):
    box = copy_of("format-2", tmp_path)
    box.run("build")
    rows = json.loads((box.root / "_site/api/v1/pets/open.json").read_bytes())["rows"]
    assert [row["scores"]["accuracy"] for row in rows] == [0.8, 0.6, 0.5]
    assert box.scores(slug="pets") == {"example-two/only": 0.8, "example-one/first": 0.6}
    assert "no difference" in box.run("audit", key=True).stdout


def test_format_2s_results_and_ladder_steps_open(tmp_path):
    box = copy_of("format-2", tmp_path)
    _, live, final = Scorer(box.board.benchmark("pets"), box.key).splits
    (path,) = (box.root / "results/pets/scores/final/example-two").iterdir()
    label = Label("result", "pets", "example-two", "only", "final", path.name.split(".")[1])
    result = decode(open_file(path, label, final))
    assert (result.items, result.scores["accuracy"]) == (20, 0.8)
    assert result.resamples["roc-auc"].shape == (1000,)

    ladder = Ladder(live, "example-one", [])
    worse, perfect = ({"accuracy": [value] * 40} for value in (0.5, 1.0))
    assert not ladder.is_beaten_by(live.result_of(worse, "worse"))
    assert ladder.is_beaten_by(live.result_of(perfect, "perfect"))


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_step_on_items_that_an_upgrade_has_changed_still_sets_the_bar(
    name, tmp_path, monkeypatch
):
    box = copy_of(name, tmp_path)
    benchmark = box.board.benchmark("quiz" if name == "format-1" else "pets")
    monkeypatch.setattr(type(benchmark.task), "items", lambda *_: Items(list("abcdefghij")))
    live = Scorer(benchmark, box.key).splits[1]
    ladder = Ladder(live, "example-one", [])
    near, far = ({"accuracy": [1.0] * right + [0.0] * (10 - right)} for right in (6, 9))
    assert not ladder.is_beaten_by(live.result_of(near, "near"))
    assert ladder.is_beaten_by(live.result_of(far, "far"))
