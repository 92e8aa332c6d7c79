"""Answers that are changed, withdrawn or confirmed. The judges are simulated."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from sealboard.board.keys import new_key
from sealboard.board.team import Member, Team, TeamSettings
from sealboard.errors import Report
from sealboard.judging.client.config import judge_folder
from sealboard.judging.client.page_data import load_page_data
from sealboard.judging.client.server import make_app
from sealboard.judging.demo import GOLD, RUNS, SLUG, right_answer
from sealboard.judging.packets import Batch
from sealboard.judging.pool import update_pool
from tests.judging.campaigns import DEMO_REFERENCES, IDS, Search, references, together

pytestmark = pytest.mark.slow


def grade_of(box, key):
    lines = together(box.references(), "reference")
    return [line.split()[3] for line in lines if line.split()[2] == key[1]]


def test_a_change_reopens_the_item_and_counts_once_even_from_another_machine(search):
    search.work(*IDS)
    search.pool()
    shutil.rmtree(judge_folder("search"))
    red = search.workspace("red")
    assert (len(red.items), red.left, red.unsent) == (6, 0, [])
    key = red.items[0].assignment.key
    search.change("red", key, "dont-know")
    counts = search.counts()
    assert (counts.open, counts.settled, counts.judgments) == (1, 8, 18)
    assert [each for team in IDS for each in search.items(team)] == [key]
    monitor = json.loads(search.run("pool", "search", "--monitor", "--json", key=True).stdout)
    assert [judge["judgments"] for judge in monitor["judges"]] == [0, 6, 6, 6]


def test_a_withdrawn_answer_leaves_the_references_and_goes_to_another_team(search):
    search.work(*IDS)
    search.pool()
    key = search.workspace("red").items[0].assignment.key
    search.change("red", key, None)
    assert search.counts(force=True).judgments == 17 and grade_of(search, key) == []
    assert search.items("red") == [] and search.items("blue") + search.items("green") == [key]
    assert "Nothing to send" in search.judge("red", "--send", "--local").stdout


def test_an_undo_in_a_log_of_the_first_release_is_sent_as_a_withdrawal(search):
    search.work("red")
    search.pool()
    log = search.workspace("red").log
    with log.path.open("a") as file:
        file.write(
            "\n"
            + json.dumps({"format": 1, "undo": search.workspace("red").items[0].assignment.ticket})
        )
    assert "Wrote 1 judgment," in search.judge("red", "--send", "--local").stdout
    assert search.counts().judgments == 5
    assert "Nothing to send" in search.judge("red", "--send", "--local").stdout


def test_only_a_batch_with_a_withdrawal_has_the_new_format(search, monkeypatch):
    formats = []
    monkeypatch.setattr(Batch, "name", property(lambda batch: formats.append(batch.format) or "n"))
    red = search.workspace("red")
    for answer, expected in (({"grade": "1"}, 1), (None, 2)):
        red.log.answer(red.items[0].assignment, answer, 1)
        red.seal_batch()
        assert formats[-1] == expected


def test_an_unsent_answer_stays_in_the_list_when_its_item_leaves_the_packet(search):
    red = search.workspace("red")
    red.log.answer(red.items[0].assignment, {"grade": "0"}, 1, red.items[0].show)
    for hours in (73, 74):
        search.work("blue", "green")
        search.pool(hours)
    search.work("blue", "green")
    search.pool(75)
    assert search.items("red") == [] and search.workspace("red").items == red.items[:1]


def test_after_the_reveal_a_sent_answer_stays(search):
    search.work(*IDS)
    search.run("pool", "search", key=True)
    search.run("reveal", "search", "--early", key=True)
    search.pool()
    red = search.workspace("red")
    client = make_app(load_page_data(red, search.media(), Report()), "t").test_client()
    reply = next(iter(red.log.replies.values()))
    ticket = reply.assignment.ticket
    change = {"answer": None, "seconds": 1, "replaces": reply.at}
    assert "final" in client.put(f"/t/answers/{ticket}", json=change).json["error"]
    assert red.unsent == [] and "are final" in client.get("/t/data").json["keeping"]


def test_a_judge_is_asked_again_after_a_spelling_is_changed_and_changed_back(demo):
    def spell(name):
        workspace = demo.workspace("organiser")
        (item,) = (item for item in workspace.items if item.show["name"] == GOLD)
        workspace.log.answer(item.assignment, {"name": name}, 1)
        demo.pool()

    for who in demo.keys:
        demo.simulate(who)
    spell("example_goald")
    demo.simulate("example-one")
    spell(GOLD)
    workspace = demo.workspace("example-one")
    page = load_page_data(workspace, demo.folder, Report()).to_json()
    (asked,) = (item for item in page["items"] if item["ticket"] not in page["replies"])
    assert (asked["names"], workspace.left, page["counts"]["sent"]) == ([GOLD], 1, 8)


def test_the_send_button_follows_a_rotation_and_a_rename_while_the_page_is_open(
    search, monkeypatch
):
    def judge_and_send(pages, port, browse):
        (page_data,) = pages.values()
        search.answer("red", first=1)
        page_data.send()
        search.run("keys", "rotate", "--new-key-file", search.outside / "new.key", key=True)
        (search.outside / "new.key").replace(search.key_file)
        search.run("rename", "team", "red", "rose")
        search.answer("red", first=2)
        assert "to submissions/rose/" in page_data.send()

    monkeypatch.setattr("sealboard.cli.judge._serve", judge_and_send)
    search.judge("red", "--media", search.media(), "--local")
    done = search.pool()
    assert (done.progress.queues[0].judgments, list(done.warnings)) == (2, [])
    assert "rose/red-one: 4 of 6" in search.judge("red", "--check").stdout
    assert "rose/red-one" in search.run("pool", "search", "--monitor", key=True).stdout


def test_items_wait_for_the_teams_keys_and_an_organiser_is_no_team(tmp_path):
    box = Search.make(tmp_path, teams=["red", "blue"], organisers=["red", "blue"])
    done = box.pool()
    assert (done.progress.queues[0].open, done.progress.queues[0].stuck) == (9, 0)
    assert box.items("red") == [] and "no team has a judge" in done.warnings[0].what
    box.judging()
    box.pool()
    box.work("red", grade=lambda assignment: "2")
    box.work("blue")
    box.pool()
    box.work("board")
    progress = box.pool().progress
    assert (progress.judges, progress.teams, progress.queues[0].settled_by_organiser) == (2, 2, 6)


@pytest.mark.parametrize("second_says", [GOLD, None])
def test_a_rejection_that_removes_a_person_needs_a_second_organiser(demo, second_says):
    demo.keys["hosts"], demo.keys["second"] = new_key(), new_key()
    members = [Member(login=who, key=demo.keys[who].public[0]) for who in ("hosts", "second")]
    demo.board.add_team(Team("hosts", TeamSettings(members=members)))
    settings = "task: person-discovery-2015\njudging: {organisers: hosts}\n"
    (demo.board.root / f"benchmarks/{SLUG}/benchmark.yml").write_text(settings, "utf-8")
    board_key = demo.keys["organiser"]

    def round_of(gold):
        """Answer all rightly but for Gold's evidence, and return who was asked about that."""
        update_pool(demo.board, SLUG, board_key, now=datetime.now(UTC))
        asked = []
        for who in ("hosts", "second", *RUNS):
            workspace = demo.workspace(who)
            for item in workspace.packet.items:
                answer = right_answer(item.assignment)
                if item.show.get("name") == GOLD:
                    asked.append((who, item.show["confirm"]))
                    answer = {"name": gold}
                workspace.log.answer(item.assignment, answer, 1)
            workspace.send_locally()
        return asked

    ((first, confirms),) = round_of(None)
    assert not confirms
    assert round_of(second_says) == [("second" if first == "hosts" else "hosts", True)]
    workspace = demo.workspace(first)  # The first "no" is now the later of the two answers.
    (gold,) = (item for item in workspace.items if item.show["name"] == GOLD)
    workspace.log.answer(gold.assignment, {"name": None}, 1)
    workspace.send_locally()
    assert round_of(None) == round_of(None) == []
    assert together(references(demo.board, SLUG, board_key), "reference") == [
        line for line in DEMO_REFERENCES["reference"] if second_says or GOLD not in line
    ]
