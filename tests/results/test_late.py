import json
import shutil
import subprocess

import pytest

from tests.boards import FINAL, Sandbox, answers
from tests.render.visiting import page, published

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def _closed(tmp_path_factory):
    box = Sandbox.quiz(tmp_path_factory.mktemp("closed"))
    box.submit("red", "one", answers(30, 15), "--primary")
    box.submit("blue", "one", answers(20, 10))
    box.run("reveal", "quiz", "--early", key=True)
    return box.root.parent, published(box, "final")["rows"]


@pytest.fixture
def closed(_closed, tmp_path):
    """The quiz, revealed with red at 0.75 and blue at 0.5. `revealed` has those rows."""
    shutil.copytree(_closed[0], tmp_path / "closed")
    box = Sandbox(tmp_path / "closed/board", tmp_path / "closed/outside")
    box.revealed = _closed[1]
    return box


def final(box):
    """Return the official rank and the late place of each run."""
    found = published(box, "final")
    return (
        {f"{row['team']}/{row['run']}": row["rank"] for row in found["rows"]},
        {f"{row['team']}/{row['run']}": row["would_rank"] for row in found["late"]},
    )


def commit(box):
    who = "-c", "user.name=Example", "-c", "user.email=example@example.org"
    for words in (["init", "-q"], ["add", "-A"], [*who, "commit", "-qm", "Change"]):
        subprocess.run(["git", *words], cwd=box.root, check=True, capture_output=True)


def test_a_run_that_is_committed_after_the_reveal_is_late(closed):
    live = published(closed)["rows"]
    assert "late" in closed.submit("blue", "two", answers(40, 20)).stderr
    details = closed.root / "submissions/blue/quiz/two/run.yml"
    details.write_text("submitted: 2001-01-01\n", "utf-8")
    closed.score()
    found = published(closed, "final")
    assert found["rows"] == closed.revealed and published(closed)["rows"] == live
    assert [(r["run"], r["scores"]["accuracy"], r["would_rank"]) for r in found["late"]] == [
        ("two", 1, 1)
    ]
    assert "would be 1st" in page(closed, "quiz/index.html")
    assert "</svg> late</li>" in page(closed, "quiz/index.html")
    assert "blue / two: Accuracy 1.000 on quiz (final, late)" in page(closed, "feed.xml")
    own = page(closed, "quiz/runs/blue/two/index.html")
    assert "Late." in own and "95 % interval: " in own
    assert "came after the close" in closed.run("audit", key=True).output


def test_a_late_score_is_as_coarse_as_a_live_one(closed):
    closed.configure({"live-scores": {"digits": 2}, "precision": 6})
    closed.submit("blue", "two", answers(40, 15))
    closed.score()
    found = published(closed, "final")
    assert all(round(end, 2) == end for end in found["late"][0]["intervals"]["accuracy"])
    assert found["late"][0]["would_rank"] == 1  # It ties with red.
    standings = json.loads((closed.root / "results/quiz/standings/final.json").read_bytes())
    assert "blue/two" not in json.dumps({**standings, "late": None})


def test_a_maintainer_makes_it_official_with_a_public_reason_and_can_undo_that(closed):
    closed.submit("blue", "two", answers(40, 20))
    closed.score()
    closed.run("official", "quiz", "blue/two", status=2)
    closed.run("official", "quiz", "blue/two", "--reason", "Our server was down.")
    closed.score()
    assert final(closed) == ({"blue/two": 1, "red/one": 2, "blue/one": 3}, {})
    assert "Our server was down." in page(closed, "quiz/index.html")
    assert "Our server was down." in closed.run("audit", key=True).output
    closed.run("official", "quiz", "red/one", "--undo", status=1)
    closed.run("official", "quiz", "blue/two", "--undo")
    closed.score()
    assert final(closed) == ({"red/one": 1, "blue/one": 2}, {"blue/two": 1})


@pytest.mark.parametrize("change", ["replace", "withdraw", "demote"])
def test_official_figures_stand_whatever_happens_to_the_files(closed, change):
    folder = closed.root / "submissions/red/quiz/one"
    if change == "replace":
        closed.submit("red", "one", answers(1, 1), "--primary")
    elif change == "withdraw":
        shutil.rmtree(folder)
    else:
        (folder / "run.yml").write_text("primary: false\n", "utf-8")
    closed.score("--again")
    rows = published(closed, "final")["rows"]
    assert [row | {"submitted": 0} for row in rows] == [
        row | {"submitted": 0} for row in closed.revealed
    ]
    if change != "demote":
        assert "replaced or removed" in closed.run("check", status=1).stderr
        assert "replaced or removed" in closed.run("retire", "quiz", key=True, status=1).stderr
        closed.run("disqualify", "quiz", "red/one", "--reason", "The team asked for it.")
        closed.score()
        assert final(closed) == ({"blue/one": 1}, {})
        closed.run("check")


def test_what_is_official_survives_keys_names_corrections_and_retirement(closed):
    commit(closed)
    closed.submit("blue", "two", answers(40, 20))
    closed.run("keys", "rotate", "--new-key-file", closed.outside / "new.key", key=True)
    (closed.outside / "new.key").replace(closed.key_file)
    commit(closed)
    closed.run("rename", "team", "red", "rose")
    closed.run("rename", "benchmark", "quiz", "test")
    closed.run("rename", "benchmark", "test", "quiz")
    corrected = closed.file("final.json", FINAL | {"q59": 0})
    closed.run("benchmark", "update", "quiz", f"--ref=final:reference={corrected}", key=True)
    shutil.rmtree(closed.root / "results")
    closed.score()
    expected = {"rose/one": 1, "blue/one": 2}, {"blue/two": 1}
    assert final(closed) == expected
    commit(closed)
    closed.run("retire", "quiz", key=True)
    assert final(closed) == expected
    closed.run("audit", key=True)


def test_runs_that_retirement_opens_stay_official(tmp_path):
    box = Sandbox.quiz(tmp_path, "--runs", "sealed-until-retired")
    box.submit("red", "one", answers(30, 15))
    box.submit("blue", "one", answers(20, 10))
    box.run("retire", "quiz", "--early", key=True)
    box.submit("blue", "two", answers(40, 20))
    box.score()
    assert not box.board.run("quiz", "red", "one").sealed
    assert final(box) == ({"red/one": 1, "blue/one": 2}, {"blue/two": 1})


@pytest.mark.parametrize("name", ["one", "two"])
def test_audit_finds_a_run_that_was_listed_by_hand(closed, name):
    commit(closed)
    closed.submit("blue", name, answers(40, 20))
    path = closed.root / "benchmarks/quiz/official.json"
    listed, run = json.loads(path.read_bytes()), closed.board.stored_run("quiz", "blue", name)
    entry = listed["runs"]["blue/one"]
    listed["runs"][run.id] = entry | {"digests": [*entry["digests"], run.digest]}
    path.write_text(json.dumps(listed), "utf-8")
    closed.score()
    commit(closed)
    assert "with no public reason" in closed.run("audit", status=1).output


def test_a_board_that_was_revealed_without_a_list_keeps_what_it_published(closed):
    (closed.root / "benchmarks/quiz/official.json").unlink()
    closed.submit("blue", "two", answers(40, 20))
    closed.score()
    assert published(closed, "final")["rows"] == closed.revealed
    (closed.root / "results/quiz/standings/final.json").unlink()
    closed.run("keys", "reseal", key=True)
    assert final(closed) == ({"red/one": 1, "blue/one": 2}, {"blue/two": 1})
