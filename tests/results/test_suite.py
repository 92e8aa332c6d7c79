"""The overall score, through a suite's life."""

import json

import pytest

from tests.exam import PARTS

pytestmark = pytest.mark.slow

LIVE = {"red/one": (1, 0.75), "blue/one": (2, 0.463), "blue/half": (None, None)}
FINAL = {"blue/one": (1, 0.875), "red/one": (2, 0.5625), "blue/half": (None, None)}


def test_live_figures_come_from_what_the_parts_show_and_nothing_is_stored(entered):
    assert entered.overall() == LIVE
    assert not (entered.root / "results/exam").exists()
    first, _, half = entered.table().rows
    assert first.entry.scores == {"overall": 0.75, "art": 1.0, "law": 0.5, "maths": 0.75}
    low, high = first.entry.intervals["overall"]
    assert 0.6 < low < 0.7 and 0.8 < high < 0.9
    assert half.ranks == {"art": 2, "law": 1}


def test_parts_are_revealed_together_and_then_have_exact_paired_figures(entered):
    assert "sealboard reveal exam" in entered.run("reveal", "art", "--early", status=1).stderr
    assert "--early" in entered.run("reveal", "exam", status=1).stderr
    assert not list(entered.root.glob("results/*/standings/final.json"))
    entered.run("reveal", "exam", "--early", key=True)
    assert entered.overall("final") == FINAL
    table = entered.table("final")
    assert [row.rank_range for row in table.rows] == [(1, 1), (2, 2), None]
    low, high = table.difference(*table.rows[:2], table.metrics[0])
    assert 0.1 < low < 0.3125 < high < 0.5
    assert table.difference(*table.rows[:2], table.metrics[1])[1] < 0  # Red is better at art.


def test_a_mean_rank_counts_complete_entries_and_shares_ties(entered):
    entered.set({"overall": "mean-rank"})
    entered.enter("red", "two", art=(40, 20), law=(10, 0), maths=(10, 0))
    entered.run("reveal", "exam", "--early", key=True)
    # Red's first has the ranks 1.5, 2 and 1, and the last counts double.
    live = {"red/one": (1, 1.38), "blue/one": (2, 2.0), "red/two": (3, 2.62)}
    assert entered.overall() == live | {"blue/half": (None, None)}
    assert entered.overall("final")["blue/one"] == (1, 1.5)
    assert entered.table("final").rows[0].entry.intervals["overall"] == (1.5, 1.5)
    entered.run("audit")
    entered.run("disqualify", "exam", "red/two", "--reason", "An example.")
    assert entered.overall("final")["blue/one"] == (1, 1.25)  # Before any new scoring.


def test_a_part_without_intervals_leaves_the_overall_score_without(entered):
    entered.configure({"intervals": False}, "law")
    entered.run("reveal", "exam", "--early", key=True)
    for kind in ("live", "final"):
        row = entered.table(kind).rows[0]
        assert (row.rank, row.rank_range, row.entry.intervals["overall"]) == (1, None, None)


def test_shared_items_widen_the_interval(entered):
    entered.run("reveal", "exam", "--early", key=True)

    def widths():
        ends = (entered.table(k).rows[1].entry.intervals["overall"] for k in ("live", "final"))
        return [high - low for low, high in ends]

    narrow = widths()
    entered.set({"shared-items": True})
    entered.score()
    assert all(wide > 1.15 * width for wide, width in zip(widths(), narrow, strict=True))


def test_a_changed_part_or_weight_waits_for_its_score(entered):
    for part in PARTS:
        entered.configure({"live-scores": None}, part)
    entered.score()
    entered.enter("red", "one", law=40)
    assert [run.id for run in entered.table().pending] == ["red/one"]
    entered.set({"parts": dict.fromkeys(PARTS, 1)})
    assert list(entered.overall()) == ["blue/half"]
    entered.score("law")
    assert entered.overall()["red/one"] == (1, 0.9167)


def test_on_a_ladder_a_hidden_run_has_its_teams_best(exam):
    for part in PARTS:
        exam.configure({"splits": {"live": {"ladder": True}}}, part)
    exam.enter("red", "a", art=20, law=20, maths=20)
    exam.enter("red", "b", art=19, law=21, maths=40)
    exam.score()
    assert exam.overall() == {"red/a": (1, 0.75)}
    table = exam.table()
    assert [row.run.id for row in table.cells["red/a"].values()] == ["red/a", "red/a", "red/b"]
    assert [run.id for run in table.withheld] == ["red/b"]


def test_disqualify_covers_every_part_and_can_be_undone(entered):
    entered.run("disqualify", "exam", "red/one", "--reason", "An example.")
    assert entered.overall()["blue/one"] == (1, 0.463)
    assert all("red/one" not in entered.scores(slug=part) for part in PARTS)
    entered.run("disqualify", "exam", "red/one", "--undo")
    assert entered.overall() == LIVE
    entered.run("disqualify", "exam", "red/none", "--reason", "An example.", status=1)


def test_a_suite_its_part_and_a_team_can_be_renamed(entered):
    entered.run("reveal", "exam", "--early", key=True)
    for move in ("benchmark exam finals", "benchmark law rights", "team red rose") * 2:
        entered.run("rename", *move.split())
    entered.score()
    assert entered.overall("final", "finals")["rose/one"] == (2, 0.5625)
    assert list(entered.board.suite("finals").parts) == ["art", "rights", "maths"]
    entered.run("audit", key=True)
    assert "stays taken" in entered.run("rename", "benchmark", "art", "exam", status=1).stderr
    entered.run("rename", "benchmark", "nothing", "finals", status=1)


def test_retiring_a_suite_opens_every_part(entered):
    entered.run("retire", "law", "--early", key=True, status=1)
    entered.run("retire", "exam", "--early", key=True)
    assert entered.overall("final") == FINAL
    assert entered.overall()["blue/one"] == (2, 0.4625)
    entered.run("audit", key=True)


def test_audit_names_an_edited_overall_score_with_and_without_the_key(entered):
    entered.run("reveal", "exam", "--early", key=True)
    entered.run("audit")
    path = entered.root / "results/exam/standings/final.json"
    standings = json.loads(path.read_bytes())
    standings["entries"]["red/one"]["scores"]["overall"] = 0.9
    path.write_text(json.dumps(standings), "utf-8")
    assert "is 0.9, but its parts give 0.5625" in entered.run("audit", status=1).stdout
    assert "recomputing gives 0.5625" in entered.run("audit", key=True, status=1).stdout
    entered.score("--again")
    path.rename(path.with_name("live.json"))
    assert "does not show them" in entered.run("audit", status=1).stdout
