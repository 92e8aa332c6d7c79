import gzip

import pytest

from sealboard.board.sealing import Content, seal
from sealboard.board.storage import write_file
from sealboard.errors import SealboardError
from sealboard.judging.intake import is_judgments, read_answer, review
from sealboard.judging.packets import Assignment, Batch, Reply, batch_label, seal_record
from sealboard.judging.schemes.people import People
from tests.judging.campaigns import IDS

PATH = "submissions/red/_judgments/search/0123456789abcdef.zip.age"


def assignment_of(box, who, **changes):
    return box.workspace(who).packet.items[0].assignment.model_copy(update=changes)


def batch(box, assignment, answer=None, judge="red/red-one"):
    good = Reply(assignment=assignment_of(box, "red"), answer={"grade": "1"}, at=1, seconds=1)
    reply = Reply(assignment=assignment, answer=answer or {"grade": "1"}, at=2, seconds=1)
    record = Batch(judge=judge, replies=(good, reply))
    return seal_record(record, batch_label("search", "red"), box.board.keyring.recipients)


def holding(box, data):
    content = Content({"record.json.gz": data})
    return seal(batch_label("search", "red"), content, box.board.keyring.recipients)


def rivals_file(box):
    box.answer("blue")
    return box.workspace("blue").seal_batch().data


def test_bad_judgments_are_refused_with_a_reason_that_quotes_nothing(search):
    own = assignment_of(search, "red")
    cases = [
        ("judgment 2: this item was not assigned", batch(search, assignment_of(search, "blue"))),
        ("not assigned", batch(search, assignment_of(search, "red", key=("q1", "q1-deep")))),
        ("not assigned", batch(search, assignment_of(search, "red", last_word=True))),
        ("not assigned", batch(search, assignment_of(search, "red", asked=("1", "9")))),
        ("not assigned", batch(search, assignment_of(search, "red", ticket="é"))),
        ("not assigned", batch(search, own, judge="red/red-two")),
        ("another judge's", batch(search, assignment_of(search, "blue"), judge="blue/blue-one")),
        ("not sealed as this judgments", rivals_file(search)),
        ("not a well-formed answer", batch(search, own, {"grade": "3"})),
        ("not a well-formed answer", batch(search, own, {"grade": "1", "q1-secret": 1})),
        ("not well-formed", holding(search, b"q1-secret")),
        ("not well-formed", holding(search, gzip.compress(b'{"judge": "q1-secret"}'))),
        ("not well-formed", holding(search, gzip.compress(b"[" * 100_000))),
        ("damaged", batch(search, own)[:-9]),
        (PATH, b"q1-secret 0 1"),
    ]
    for reason, data in cases:
        with pytest.raises(SealboardError, match=reason) as refusal:
            review(search.board, search.key, PATH, data, IDS["red"])
        assert "q1-" not in str(refusal.value)
        write_file(search.root / PATH, data)  # A maintainer merged it all the same.
        done = search.pool()
        assert done.progress.queues[0].judgments == 0 and reason in str(done.warnings[0])


def test_judgments_are_taken_only_from_their_judges_account_and_folder(search):
    data = batch(search, assignment_of(search, "red"))
    assert review(search.board, search.key, PATH, data, IDS["red"]).startswith("2 judgments")
    with pytest.raises(SealboardError, match="another judge's"):
        review(search.board, search.key, PATH, data, 102)
    with pytest.raises(SealboardError, match="not the place"):
        review(search.board, search.key, PATH.replace("0123", "x/"), data, IDS["red"])
    assert is_judgments(PATH) and not is_judgments("submissions/red/search/_judgments/x")


def test_sending_the_same_judgments_twice_changes_nothing(search):
    search.answer("red", first=2)
    sealed = search.workspace("red").seal_batch()
    assert search.workspace("red").seal_batch() == sealed
    assert "Wrote 2 judgments" in search.judge("red", "--send", "--local").stdout
    assert "Nothing to send" in search.judge("red", "--send", "--local").stdout
    before = search.pool().progress
    write_file(search.root / PATH, sealed.data)
    assert search.pool(1).progress == before


def test_answers_are_sent_until_a_packet_says_that_they_arrived(search):
    search.answer("red", first=2)
    search.workspace("red").seal_batch()  # Its pull request is never merged.
    workspace = search.workspace("red")
    workspace.log.answer(workspace.packet.items[2].assignment, {"grade": "0"}, 1)
    assert "Wrote 3 judgments" in search.judge("red", "--send", "--local").stdout
    search.pool()
    search.answer("red", first=1)
    assert search.workspace("red").seal_batch().count == 1


@pytest.mark.parametrize(
    ("queue", "answer", "fits"),
    [
        ("evidence", {"name": None}, True),
        ("evidence", {"name": "ann_lee", "mugshot": {"time": 1, "box": [0, 0, 1, 0.5]}}, True),
        ("evidence", {"name": "ann_b__lee_"}, True),
        ("evidence", {}, False),
        ("evidence", {"name": "ann lee"}, False),
        ("evidence", {"name": "ann\n"}, False),
        ("evidence", {"name": "ann", "mugshot": {"time": 1, "box": [0.5, 0, 0.5, 1]}}, False),
        ("evidence", {"name": "ann", "mugshot": {"time": 1, "box": [0, 0, 1, 2]}}, False),
        (
            "evidence",
            {"name": "ann", "mugshot": {"time": float("inf"), "box": [0, 0, 1, 1]}},
            False,
        ),
        ("label", {"states": {"ann": "silent", "bob": "speaking"}}, True),
        ("label", {"states": {"bob": "speaking"}}, False),
        ("label", {"states": {"ann": "silent", "?unknown?": "silent"}}, False),
        ("label", {"states": {"ann": "silent"}, "unknown": "yes"}, False),
        ("grade", {"grade": "1"}, False),
    ],
)
def test_an_answer_must_fit_its_question(queue, answer, fits):
    assignment = Assignment(queue=queue, key=("v", "1"), asked=("ann",), last_word=False, ticket="")
    assert (read_answer(People, assignment, answer) is not None) is fits
