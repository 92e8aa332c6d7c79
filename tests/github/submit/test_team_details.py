"""Typed names, terms and contact addresses, by the command and through the bot."""

import pytest

from sealboard.board.team import is_contact
from tests.boards import answers

pytestmark = pytest.mark.slow


def test_terms_and_an_address_are_asked_for_once_and_the_address_stays_sealed(stage):
    stage.rules(terms="Be fair.", contact=True)
    run = "quiz", answers(30), "--team", "red", "--name"
    refused = stage.submit(stage.ada, *run, "one", status=1).stderr
    assert "--accept" in refused and "--email" in refused
    by_hand = stage.propose(stage.ada, stage.sealed(name="bare"))
    stage.sync()
    assert "accepted the terms" in stage.comment(by_hand)
    assert "need a contact address" in stage.comment(by_hand)
    stage.github.close(by_hand)

    for name in ("one", "two"):  # Two open pull requests do not conflict.
        stage.submit(stage.ada, *run, name, "--accept", "--email", "zqxfirst@example.org")
    stage.sync(fresh=True)
    stage.submit(stage.ada, *run, "three")
    stage.submit(stage.ada, *run, "four", "--email", "zqxsecond@example.org")
    stage.sync(fresh=True)
    box = stage.published()
    assert len(box.scores()) == 4
    assert len([*filter(is_contact, stage.repository.paths())]) == 1
    listed = box.run("team", "list", key=True).stdout
    assert "zqxsecond@example.org" in listed and "zqxfirst" not in listed
    assert stage.leaks("zqxfirst", "zqxsecond") == []


def test_the_bot_takes_no_other_file_for_an_address(stage):
    (_, sealed) = stage.sealed().values()
    pull = stage.propose(stage.ada, {"submissions/red/contact-01234567.zip.age": sealed})
    stage.sync()
    assert "not sealed as this contact" in stage.comment(pull) and not pull.merge_commit


def test_typed_names_become_titles_and_never_replace_another_run(stage):
    names = "--team", "Équipe 7", "--name"
    stage.submit(stage.eve, "quiz", answers(30), *names, "BERT")
    stage.github.merge(stage.repository.pulls[0])
    stage.sync()
    board = stage.published().board
    assert board.team("equipe-7").title == "Équipe 7"
    assert board.run("quiz", "equipe-7", "bert").title == "BERT"
    for what in (answers(20), "--withdraw"):
        refused = stage.submit(stage.eve, "quiz", what, *names, "BERT+", status=1).stderr
        assert "which a run with another name has" in refused
    taken = stage.submit(stage.bob, "quiz", answers(20), "--team=EQUIPE-7", "--name=x", status=1)
    assert "If yours is another team" in taken.stderr
    assert "Opened" in stage.submit(stage.eve, "quiz", "--withdraw", *names, "Bert").stdout
