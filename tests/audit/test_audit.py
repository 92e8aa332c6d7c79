import json
import shutil
import subprocess
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from sealboard.board.run import RunSettings
from sealboard.board.submission import prepare_run, write_run
from sealboard.reading.files import load
from sealboard.results.attempts import Receipt
from sealboard.scoring.pending import PendingRun
from sealboard.scoring.scorer import Scorer
from sealboard.scoring.store import ResultStore
from tests.boards import LIVE, Sandbox, answers
from tests.github.stage import Stage

NOON = datetime(2020, 1, 1, 12, tzinfo=UTC)
STANDINGS = "results/quiz/standings/live.json"
REFERENCES = "benchmarks/quiz/references"
ATTEMPT = "results/quiz/attempts/red/{:05}.json"

with_and_without_key = pytest.mark.parametrize("key", [True, False], ids=["key", "no key"])


def attempt(box, name, live, *, hour, merge=False, waived=False):
    """Do with a run of the team red what the bot does with a pull request."""
    board, files = box.board, load(box.file("run.json", answers(live, 13)))
    run, _ = prepare_run(board, "quiz", "red", name, files, RunSettings())
    scorer, time = Scorer(board.benchmark("quiz"), box.key), NOON + timedelta(hours=hour)
    pending = PendingRun(board, scorer, scorer.read(run))
    pending.record(Receipt(pull_request=hour, commit="c" * 40, time=time), time, waived=waived)
    if merge:
        write_run(board, run)
        box.score()


def commit(folder, time=NOON):
    for command in ("init -q", "add -A", "commit -qm Change"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GIT_COMMITTER_DATE", time.isoformat())
            subprocess.run(["git", *command.split()], cwd=folder, check=True)


def audit(box, *flags, key=True):
    result = box.run("audit", "--json", *flags, key=key, status=None)
    report = json.loads(result.stdout)
    assert result.exit_code == (not report["passed"]) == bool(report["differences"])
    return report


def found(box, *flags, key=True):
    """Return the subject, the file and the words of each difference."""
    differences = audit(box, *flags, key=key)["differences"]
    return [(each["subject"], each["file"], each["what"]) for each in differences]


def edit(box, file, old, new):
    text = (box.root / file).read_text("utf-8")
    assert old in text
    (box.root / file).write_text(text.replace(old, new), "utf-8", newline="\n")


def change_standings(box, change):
    standings = json.loads((box.root / STANDINGS).read_bytes())
    change(standings)
    (box.root / STANDINGS).write_text(json.dumps(standings), "utf-8")


def exchange(box, a, b):
    first, second = (box.root / a).read_bytes(), (box.root / b).read_bytes()
    (box.root / a).write_bytes(second)
    (box.root / b).write_bytes(first)


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """Red has made three attempts and merged the second. Blue's run is a maintainer's."""
    box = Sandbox.quiz(tmp_path_factory.mktemp("honest"))
    box.submit("blue", "base", answers(20, 7))
    attempt(box, "a", 10, hour=1)
    attempt(box, "a", 30, hour=2, merge=True)
    attempt(box, "b", 25, hour=3)
    return box


@pytest.fixture
def box(honest, tmp_path):
    folder = shutil.copytree(honest.root.parent, tmp_path / "copy")
    return Sandbox(folder / "board", folder / "outside")


@with_and_without_key
@pytest.mark.slow
def test_an_honest_board_passes_and_is_left_as_it_was(box, key):
    box.run("build")
    before = box.files()
    report = audit(box, key=key)
    assert report["differences"] == []
    assert report["checked"] == {
        "references": 2,
        "scores": 4,
        "recomputed": 4 if key else 0,
        "attempts": 3,
        "site_files": sum(name.startswith("_site/") for name in before),
    }
    assert any("not recomputed" in note["what"] for note in report["notes"]) != key
    assert box.files() == before


def test_a_board_passes_after_each_thing_that_maintainers_may_do(box):
    corrected = box.file("corrected.json", LIVE | {"q00": 1})
    new_key = box.outside / "new.key"
    for step in (
        lambda: box.configure({"precision": 1, "ranked": "best"}),
        lambda: box.run("benchmark", "update", "quiz", "--ref", f"reference={corrected}"),
        lambda: box.run("disqualify", "quiz", "blue/base", "--reason", "An example."),
        lambda: (
            box.run("keys", "rotate", "--new-key-file", new_key, key=True),
            new_key.replace(box.key_file),
        ),
        lambda: box.run("retire", "quiz", "--early", key=True),
    ):
        step()
        box.score()
        assert found(box) == found(box, key=False) == []


def test_what_the_bot_publishes_passes_with_its_history(github, tmp_path):
    stage = Stage.of_quiz(github, Sandbox.quiz(tmp_path / "first"), tmp_path)
    stage.configure(splits={"live": {"ladder": True}}, rules={"attempts-per-day": 2})
    for name, live in (("first", 20), ("worse", 10), ("over", 40)):
        stage.propose(stage.ada, stage.sealed(name=name, live=live))
    stage.sync()
    report = audit(stage.published())
    assert (report["differences"], report["notes"], report["checked"]["attempts"]) == ([], [], 2)


def test_an_edited_score_is_named_with_the_right_one(box):
    change_standings(box, lambda s: s["entries"]["blue/base"]["scores"].update(accuracy=0.55))
    what = "entries.blue/base.scores.accuracy is 0.55, but recomputing gives 0.5"
    assert found(box) == [("score", STANDINGS, what)]
    told = box.run("audit", key=True, status=1).stdout
    assert f"{STANDINGS}: {what}" in told and "1 difference." in told


@pytest.mark.parametrize(
    ("run", "score", "what"),
    [
        ("red/a", 0.775, "the accuracy of red/a is 0.775, but attempt 2 showed 0.75"),
        ("blue/base", 0.99, "the accuracy of blue/base lies outside its own interval"),
    ],
)
def test_a_score_that_contradicts_public_records_is_caught_with_no_key(box, run, score, what):
    change_standings(box, lambda s: s["entries"][run]["scores"].update(accuracy=score))
    assert found(box, key=False) == [("score", STANDINGS, what)]


def test_an_edited_rank_range_is_caught(box):
    change_standings(box, lambda s: s["rank_ranges"]["blue/base"].update(accuracy=[1, 1]))
    [(_, _, what)] = found(box)
    assert what.startswith("rank_ranges.blue/base.accuracy is [1, 1]")


@with_and_without_key
def test_a_run_that_is_dropped_from_the_standings_is_caught(box, key):
    change_standings(box, lambda s: s["entries"].pop("red/a"))
    assert ("run", STANDINGS, "red/a is left out") in found(box, key=key)


def test_a_forged_result_of_the_final_split_is_caught_and_no_final_score_is_told(box):
    board = box.board
    scorer = Scorer(board.benchmark("quiz"), box.key)
    store, run = (
        ResultStore(scorer.splits[1], board.keyring.recipients),
        board.run("quiz", "red", "a"),
    )
    true = store.read(run)
    store.write(run, replace(true, scores={"accuracy": 1 - true.scores["accuracy"]}))
    file = f"results/quiz/scores/final/{store.name(run)}"
    assert found(box) == [("score", file, "this is not the Result of red/a")]


@with_and_without_key
def test_swapped_runs_are_caught(box, key):
    folders = "submissions/red/quiz/a", "submissions/blue/quiz/base"
    exchange(box, *(f"{folder}/run.zip.age" for folder in folders))
    named = {file for subject, file, _ in found(box, key=key) if subject == "run"}
    assert named >= {*folders, STANDINGS}


def test_a_run_that_a_maintainer_replaced_is_caught_until_it_is_scored_and_then_noted(box):
    box.submit("red", "a", answers(40))
    assert {subject for subject, _, _ in found(box, key=False)} == {"run"}
    box.score()
    report = audit(box)
    assert report["passed"]
    assert "submissions/red/quiz/a" in [note["file"] for note in report["notes"]]


def test_a_run_cannot_borrow_the_receipt_of_the_one_it_replaced(box):
    box.submit("red", "a", answers(40))
    box.score()
    digest = box.board.run("quiz", "red", "a").digest
    receipts = box.root / "results/quiz/receipts/red"
    shutil.copy(next(receipts.glob("b.*")), receipts / f"a.{digest[:16]}.json")
    what = "this is not the run that attempt 3 scored"
    assert found(box, key=False) == [("run", "submissions/red/quiz/a", what)]


@with_and_without_key
def test_swapped_references_are_caught(box, key):
    files = f"{REFERENCES}/live-v1.zip.age", f"{REFERENCES}/final-v1.zip.age"
    exchange(box, *files)
    assert {each[:2] for each in found(box, key=key)} == {("references", file) for file in files}


def test_references_that_are_replaced_with_their_digest_are_caught_by_the_history(box):
    commit(box.root)
    shutil.rmtree(box.root / "benchmarks/quiz")
    other = box.file("other.json", LIVE | {"q00": 1})
    references = "--ref", f"reference={other}", "--ref", f"final:reference={box.outside}/final.json"
    box.run("benchmark", "add", "quiz", "--task", "multiple-choice", *references)
    assert ("references", STANDINGS) in [each[:2] for each in found(box, key=False)]
    box.score()
    commit(box.root, NOON + timedelta(days=1))
    ledger = [what for _, file, what in found(box, key=False) if file.endswith("ledger.yml")]
    assert ledger[0].startswith("version 1 of the live references is not the one that commit")

    shutil.rmtree(box.root / "results")
    box.score()
    report = audit(box)
    assert report["passed"], "with no attempt made, a benchmark may be made anew"
    assert "benchmarks/quiz/ledger.yml" in [note["file"] for note in report["notes"]]


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_deleted_attempt_is_caught_with_no_key(box, number):
    (box.root / ATTEMPT.format(number)).unlink()
    assert found(box, key=False) == [
        ("attempt", ATTEMPT.format(number), "this attempt was deleted")
    ]


def test_an_edited_attempt_breaks_the_chain(box):
    edit(box, ATTEMPT.format(1), "2020-01-01", "2019-01-01")
    assert [each[:2] for each in found(box, key=False)] == [("attempt", ATTEMPT.format(1))]


def test_git_remembers_an_attempt_that_was_deleted_with_every_trace_until_it_is_restored(box):
    commit(box.root / "results")
    last = box.root / ATTEMPT.format(3)
    record = last.read_bytes()
    last.unlink()
    next(box.root.glob("results/quiz/receipts/red/b.*")).unlink()
    commit(box.root / "results")
    assert found(box, key=False) == [("attempt", ATTEMPT.format(3), "this attempt was deleted")]

    attempt(box, "c", 26, hour=4)
    commit(box.root / "results")
    [(_, file, what)] = found(box, key=False)
    assert file == ATTEMPT.format(3) and "is not as commit" in what

    subprocess.run(["git", "reset", "-q", "--hard", "HEAD^"], cwd=box.root / "results", check=True)
    last.write_bytes(record)
    assert found(box, key=False) == []


@pytest.mark.parametrize(
    ("rules", "number", "what"),
    [
        ({"attempts-per-day": 2}, 3, "is over the limit of 2 in 24 hours"),
        ({"attempts-total": 2}, 3, "is over the limit of 2 in all"),
        ({"deadline": "2020-01-01T14:30:00Z"}, 3, "is of a run that came after the deadline"),
        ({"opens": "2020-01-01T13:30:00Z"}, 1, "was made before the benchmark opened"),
    ],
)
def test_an_attempt_against_the_rules_is_caught(box, rules, number, what):
    box.configure({"rules": rules})
    assert found(box, key=False) == [("limit", ATTEMPT.format(number), f"this attempt {what}")]


def test_no_limit_is_held_against_a_waived_attempt_or_one_that_is_older_than_the_limit(box):
    box.configure({"rules": {"attempts-total": 3}})
    attempt(box, "c", 26, hour=4, waived=True)
    commit(box.root)
    box.configure({"rules": {"attempts-total": 1}})
    commit(box.root, NOON + timedelta(days=1))
    assert found(box, key=False) == []


@pytest.mark.slow
def test_each_edit_to_a_site_is_named(box):
    box.run("build")
    edit(box, "_site/api/v1/quiz/live.csv", "0.75", "0.95")
    (box.root / "_site/quiz/index.html").unlink()
    for name in ("winner.html", "CNAME"):
        (box.root / "_site" / name).write_text("example.org", "utf-8")
    assert sorted(found(box, key=False)) == [
        ("site", "_site/api/v1/quiz/live.csv", "a fresh build differs, from line 2"),
        ("site", "_site/quiz/index.html", "this file of the site is missing"),
        ("site", "_site/winner.html", "a fresh build has no such file"),
    ]


@pytest.mark.slow
def test_a_site_may_be_elsewhere_but_must_exist(box):
    site = box.outside / "site"
    assert found(box, "--site", site) == [("site", str(site), "there is no such folder")]
    box.run("build", "--out", site)
    assert audit(box, "--site", site)["checked"]["site_files"] > 5


def test_standings_of_a_split_that_is_not_revealed_are_caught(box):
    shutil.copy(box.root / STANDINGS, box.root / STANDINGS.replace("live", "final"))
    [(_, _, what)] = found(box, key=False)
    assert "not revealed" in what


@with_and_without_key
@pytest.mark.parametrize("file", [STANDINGS, ATTEMPT.format(3), "benchmarks/quiz/ledger.yml"])
def test_a_damaged_file_is_a_difference(box, file, key):
    (box.root / file).write_bytes(b"[1, 2")
    assert [named for _, named, _ in found(box, key=key)] == [file]


def test_anybody_can_recompute_a_retired_benchmark(tmp_path):
    box = Sandbox.quiz(tmp_path, "--runs", "sealed-until-retired")
    attempt(box, "a", 30, hour=1, merge=True)
    box.run("retire", "quiz", "--early", key=True)
    report = audit(box, key=False)
    assert (report["differences"], report["checked"]["recomputed"]) == ([], 2)

    final = STANDINGS.replace("live", "final")
    edit(box, final, '"accuracy": 0.65\n', '"accuracy": 0.7\n')
    assert [each[:2] for each in found(box, key=False)] == [("score", final)]

    edit(box, f"{REFERENCES}/live-v1/reference.json", '"q00": 0', '"q00": 1')
    assert f"{REFERENCES}/live-v1" in [file for _, file, _ in found(box, key=False)]
