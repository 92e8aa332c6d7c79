import json
import shutil
from unittest.mock import Mock

import pytest

from sealboard.judging.client.workspace import AnswerLog, LogLine
from sealboard.judging.packets import Assignment, Batch


def assignment(ticket):
    return Assignment(queue="evidence", key=("v", ticket), asked=(), last_word=True, ticket=ticket)


def test_a_write_cut_short_loses_no_other_answer(tmp_path):
    path = tmp_path / "answers.jsonl"
    log = AnswerLog(path)
    for ticket in "abc":
        log.answer(assignment(ticket), {"name": None}, 1)
    path.write_bytes(path.read_bytes()[:-20])
    AnswerLog(path).answer(assignment("d"), {"name": "ann"}, 1)
    AnswerLog(path).answer(assignment("a"), None, 1)
    answers = {r.assignment.ticket: r.answer for r in AnswerLog(path).replies.values()}
    assert answers == {"a": None, "b": {"name": None}, "d": {"name": "ann"}}


def test_a_later_answer_is_the_last_even_if_the_clock_went_back(tmp_path, monkeypatch):
    log = AnswerLog(tmp_path / "answers.jsonl")
    log.answer(assignment("a"), {}, 1)
    first = log.reply_to(assignment("a")).at
    monkeypatch.setattr("time.time_ns", lambda: 0)
    again = AnswerLog(log.path)
    again.answer(assignment("a"), {}, 1)
    assert again.reply_to(assignment("a")).at > first


@pytest.mark.parametrize(
    ("events", "lacking"),
    [("answer undo", []), ("answer send undo", [None]), ("answer send undo answer undo", [None])],
)
def test_an_undo_of_the_first_release_withdraws_what_may_have_been_sent(tmp_path, events, lacking):
    reply, lines, on_board = {"slip": assignment("a").model_dump(), "answer": {}}, [], []
    for at, event in enumerate(events.split()):
        line = {
            "answer": {"reply": reply | {"at": 10 * at, "seconds": 1}},
            "send": {"sent": ["batch", 0]},
            "undo": {"undo": "a"},
        }[event]
        lines.append(json.dumps({"format": 1, **line}))
        if event == "send":
            on_board.append(LogLine.model_validate_json(lines[0]).reply)
    (tmp_path / "log").write_text("\n".join(lines), "utf-8")
    log = AnswerLog(tmp_path / "log", on_board)
    assert [each.answer for each in log.unreceived(["batch"])] == lacking


@pytest.mark.parametrize(
    ("who", "flags", "hint"),
    [("red", [], ""), ("red", ["--local"], " --local"), ("board", [], " --local")],
)
def test_whoever_judges_without_github_is_told_to_send_without_it(
    search, monkeypatch, who, flags, hint
):
    search.judging(**{"max-judgments": 2})
    search.work("red", "blue", grade=lambda assignment: "dont-know")
    search.pool()
    workspace = search.workspace(who)
    workspace.log.answer(workspace.items[0].assignment, {"grade": "1"}, 1)
    monkeypatch.setattr("sealboard.cli.judge._serve", Mock())
    told = search.judge(who, "--media", search.media(), *flags).stderr
    assert told.endswith(
        f"1 answer saved and not sent. To send: sealboard judge search --send{hint}\n"
    )


def test_the_key_and_the_media_are_given_once(search):
    search.judging(obtain="Ask the archive.")
    search.pool()
    assert "your own key" in search.run("judge", "search", status=1).stderr
    assert "--media FOLDER. Ask the archive." in search.judge("red", status=1).stderr
    search.judge("red", "--media", search.media(), "--check")
    assert "red/red-one: 6 of 6 items" in search.run("judge", "search", "--check").stdout
    (search.outside / "media/documents.tsv").unlink()
    assert "6 of 6 texts are not in" in search.run("judge", "search", "--check", status=1).stderr
    shutil.rmtree(search.outside / "media")
    assert "folder is not there" in search.run("judge", "search", status=1).stderr


def test_a_key_that_two_judges_list_needs_a_name(search):
    public = search.board.team("red").settings.members[0].key
    search.join("copy", public=public)
    search.pool()
    assert "copy/copy-one, red/red-one" in search.judge("red", "--check", status=1).stderr
    assert (
        "red/"
        in search.judge("red", "--as", "Red-One", "--check", "--media", search.media()).stdout
    )


def test_a_log_of_the_first_release_opens_and_gives_the_same_batch(tmp_path):
    path = tmp_path / "answers.jsonl"
    path.write_bytes(
        b'{"format":1,"reply":{"slip":{"queue":"grade","key":["q","d"],"asked":["0","1"],'
        b'"last_word":false,"ticket":"t"},"answer":{"grade":"1"},"at":5,"seconds":2.0}}'
    )
    log = AnswerLog(path)
    assert Batch(judge="red/ann", replies=tuple(log.unreceived([]))).name == "08aebc2ca71e7ee0"
    log.answer(assignment("a"), {}, 1)
    assert b'"reply":{"slip":{"queue":"evidence"' in path.read_bytes()
