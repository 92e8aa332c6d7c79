import json
import shutil
import subprocess
from unittest.mock import Mock

import pytest

from sealboard.board.judging import read_progress
from sealboard.board.keys import load_key
from sealboard.board.sealing import WrongKeyError, decrypt
from sealboard.errors import SealboardError
from sealboard.judging import packets, pool
from sealboard.judging.state import PoolState, PoolStore
from tests.judging.campaigns import IDS, QUERIES, RUNS, Search, together
from tests.leaks import leaks
from tests.support import program

QRELS = sorted(
    f"{query} 0 {query}-{kind} {grade}"
    for query in QUERIES
    for grade, kind in enumerate(("zero", "one", "two"))
)


def versions(box):
    return [len(split.versions) for split in box.board.benchmark("search").scored_splits]


def test_the_commands_take_a_ranking_from_no_references_to_scores(tmp_path):
    box = Search.make(tmp_path)
    assert "2 waiting for references" in box.score().stdout
    box.run("pool", "search", key=True)
    box.work(*IDS)
    assert "Scored 2 runs" in box.run("pool", "search", key=True).stdout

    made = box.references()
    assert together(made, "reference") == QRELS
    assert [len(made[kind]["reference"]) for kind in ("live", "final")] == [3, 6]
    # Blue has grade 2 at rank 2, and the ideal is 2 then 1: (2 / log2 3) / (2 + 1 / log2 3).
    assert box.scores(slug="search") == {"red/first": 1.0, "blue/first": 0.48}
    assert leaks(["q1-two", "q2-zero", "q3-deep"], box.files()) == []
    assert all(box.items(who) == [] for who in (*IDS, "board"))
    box.run("check")


def test_a_packet_opens_for_its_judge_alone_and_names_no_other_team(search):
    packet = search.root / "results/search/judging/packets/green/green-one.zip.age"
    with pytest.raises(WrongKeyError):
        decrypt(packet.read_bytes(), search.key, file="")
    text = search.workspace("green").packet.model_dump_json()
    assert not any(word in text for word in ('"red', '"blue', "first", "worth", "votes"))
    assert [len(search.items(team)) for team in IDS] == [6, 6, 6]


def test_the_size_of_a_packet_does_not_tell_what_it_holds(tmp_path):
    box = Search.make(tmp_path, teams=["red", "blue"])
    box.pool()
    packet = box.root / "results/search/judging/packets/red/red-one.zip.age"
    key, full = load_key(box.outside / "red.key"), packet.read_bytes()
    box.work("red")
    box.pool()
    assert box.items("red") == []
    assert len(decrypt(packet.read_bytes(), key, file="")) == len(decrypt(full, key, file=""))


def test_a_judge_can_use_an_ssh_key(tmp_path):
    box, key = Search.make(tmp_path, teams=["red", "blue"]), tmp_path / "home/.ssh/id_ed25519"
    key.parent.mkdir(parents=True)
    subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    box.join("green", public=key.with_suffix(".pub").read_text("utf-8").strip())
    box.pool()
    shown = box.run("judge", "search", "--check", "--media", box.media()).stdout
    assert "green/green-one: 6 of 6 items" in shown


def test_a_round_with_nothing_new_writes_nothing(search):
    for hours in (0, 80):
        search.pool(hours)
        before = search.files()
        again = search.pool(hours + 1)
        assert (again.results, again.main) == ((), ()) and search.files() == before


def test_a_later_run_adds_only_what_is_not_settled(search):
    search.work(*IDS)
    search.pool()
    search.submit("green", "first", {"q1": ["q1-late", "q1-two"], "q9": ["q9-one"]}, slug="search")
    assert not search.pool().main
    assert [key for team in IDS for key in search.items(team)] == [("q1", "q1-late")] * 2
    search.work(*IDS)
    search.pool()
    assert together(search.references(), "reference") == sorted([*QRELS, "q1 0 q1-late 1"])
    assert versions(search) == [2, 2]


def test_disagreement_goes_to_a_third_judge_and_then_to_the_organiser(search):
    for _ in range(2):
        for grade, team in enumerate(IDS):
            search.work(team, grade=lambda assignment, grade=grade: str(grade))
        counts = search.counts()
    assert (counts.stuck, counts.settled, counts.judgments) == (9, 0, 27)
    assert search.workspace("board").packet.items[0].show["votes"] == {
        "grade": {"0": 1, "1": 1, "2": 1}
    }
    search.work("board")
    assert search.counts().settled_by_organiser == 9
    assert together(search.references(), "reference") == QRELS


def test_items_left_too_long_are_reassigned_and_late_answers_still_count(search):
    search.work("red", "blue")
    search.pool(71)
    assert search.items("red") == search.items("blue") == []
    search.pool(73)
    assert sorted(search.items("red") + search.items("blue")) == sorted(search.items("green"))
    search.work("green")
    assert search.counts(hours=74).settled == 9


def test_while_items_are_open_references_are_made_once_a_day(tmp_path):
    box = Search.make(tmp_path, teams=["red", "blue"], **{"live-share": 1})
    box.pool()
    for made in (True, False):
        box.work("red", "blue", first=3)
        assert bool(box.pool(1).main) is made
    assert not box.pool(24).main
    assert {path.name for path in box.pool(26).main} == {"ledger.yml", "live-v2.zip.age"}
    box.work("red", "blue", first=1)
    assert box.pool(27, force=True).main and not box.pool(28, force=True).main


def test_no_split_gets_references_alone_which_would_tell_whose_they_are(tmp_path):
    box = Search.make(tmp_path, teams=["red", "blue"])
    box.pool()
    box.work("red", "blue", first=1)
    assert "add --publish" in box.run("pool", "search", key=True).stderr
    assert versions(box) == []
    box.work("red", "blue", first=2)  # Each query now has its first document.
    box.pool()
    assert versions(box) == [1, 1]


def test_references_that_a_person_corrected_are_not_replaced_unasked(search):
    search.work(*IDS)
    search.pool()
    query = search.references()["live"]["reference"][0].split()[0]
    qrels = search.file("qrels.txt", f"{query} 0 {query}-zero 2\n")
    update = "benchmark", "update", "search", "--ref", f"reference={qrels}", "--reason", "Mended"
    search.run(*update, key=True)
    assert "were not made by judging" in search.run("pool", "search", key=True).stderr
    assert versions(search) == [2, 1]
    search.run("pool", "search", "--publish", key=True)
    assert together(search.references(), "reference") == QRELS


def test_references_that_never_reached_main_are_made_again(search):
    search.work(*IDS)
    ledger = (search.root / "benchmarks/search/ledger.yml").read_bytes()
    for path in search.pool().main:
        path.unlink()
    (search.root / "benchmarks/search/ledger.yml").write_bytes(ledger)
    assert search.pool().main and together(search.references(), "reference") == QRELS


def test_packets_of_an_interrupted_first_round_stay_valid(tmp_path, monkeypatch):
    box = Search.make(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pool, "publish", Mock(side_effect=KeyboardInterrupt))
        box.pool()
    box.work(*IDS)
    assert box.counts().settled == 9


def test_judging_goes_on_after_the_boards_key_is_rotated(search):
    search.work("red")
    search.answer("blue")
    search.workspace("blue").seal_batch()
    search.run("keys", "rotate", "--new-key-file", search.outside / "new.key", key=True)
    (search.outside / "new.key").replace(search.key_file)
    search.work("blue", "green")
    done = search.pool()
    assert not done.warnings and done.progress.queues[0].settled == 9


def test_a_team_gets_nothing_until_it_accepts_the_agreement(tmp_path):
    box = Search.make(tmp_path, teams=["red", "blue"])
    box.pool()
    box.judging(agreement="For research only.")
    box.join("green", "--accept", "search")
    assert [problem.file for problem in box.pool().warnings] == [
        f"submissions/{team}/team.yml" for team in ("blue", "red")
    ]
    assert len(box.items("green")) == 9
    assert "no packet is sealed to this key" in box.judge("red", "--check", status=1).stderr


def test_a_bad_run_or_key_is_reported_and_stops_nothing(search):
    (search.root / "submissions/blue/search/first/run.zip.age").write_bytes(b"q1 secret-row")
    search.join("grey", public="age1" + "q" * 58)
    result = search.run("pool", "search", key=True)
    assert "submissions/blue/search/first" in result.stderr and "grey/team.yml" in result.stderr
    progress = read_progress(search.root / "results", "search")
    assert (progress.runs, progress.queues[0].total) == (1, 6)


def test_no_run_can_make_the_pool_too_large_to_open(search, monkeypatch):
    monkeypatch.setattr(packets, "_LARGEST", 20_000)
    search.submit("green", "long", {"q1": ["x" * 30_000, "q1-late"]}, slug="search")
    assert search.counts().total == 10
    with pytest.raises(SealboardError, match="too large to open again"):
        PoolStore(search.board, "search").write(PoolState(secret="x" * 30_000))
    assert search.counts(force=True).total == 10


def test_a_disqualified_run_leaves_the_pool(search):
    search.run("disqualify", "search", "blue/first", "--reason", "Spam", key=True)
    assert search.counts().total == 6


def test_without_the_results_the_pool_is_not_started_afresh(search):
    search.work("red")
    shutil.rmtree(search.root / "results")
    assert "the branch `results`" in search.run("pool", "search", key=True, status=1).stderr


def test_a_benchmark_that_cannot_be_judged_says_why(tmp_path):
    box = Search.quiz(tmp_path)
    assert "is not judged" in box.run("pool", "quiz", key=True, status=1).stderr
    box.configure({"judging": {}})
    assert "cannot be judged" in box.run("pool", "quiz", key=True, status=1).stderr
    assert "needs the board's key" in box.run("pool", "quiz", status=1).stderr


def test_the_monitor_gives_agreement_and_each_judges_work(tmp_path):
    box = Search.make(tmp_path, teams=["red", "blue"], runs={"red": RUNS["red"]})
    box.pool()
    box.work("red", grade=lambda assignment: "2")
    box.work("blue", first=4)  # The three that are ranked first, and one that has grade 1.
    box.pool()
    box.work("board")
    before = box.files()
    figures = json.loads(box.run("pool", "search", "--monitor", "--json", key=True).stdout)
    (queue,) = figures["queues"]
    assert (queue["first_two_agree"], queue["settled_by"]) == (3 / 4, {"2": 3})
    assert [list(judge.values())[1:] for judge in figures["judges"][1:]] == [
        [4, 3.0, 1.0, 2, 0],
        [6, 3.0, 3 / 4, 0, 0],
    ]
    assert "75.0 %" in box.run("pool", "search", "--monitor", key=True).stdout
    assert box.files() == before
