"""Sealed contact addresses, and `team list`."""

import csv
import io

import pytest

from sealboard.board.team import contact_files
from tests.boards import Sandbox

pytestmark = pytest.mark.slow


@pytest.fixture
def box(tmp_path):
    box = Sandbox.quiz(tmp_path)
    about = "--affiliation", "=SUM(A1)", "--accept", "quiz", "--email", "+eva@example.org"
    box.run("team", "add", "Équipe 7", "--member", "eva:7", "--member", "lou:8", *about)
    return box


def listed(box, **options):
    rows = csv.DictReader(io.StringIO(box.run("team", "list", "--csv", **options).stdout))
    return {row.pop("team"): row for row in rows}


def test_only_a_key_holder_gets_the_addresses_and_no_cell_is_a_formula(box):
    assert listed(box, key=True)["equipe-7"] == {
        "title": "Équipe 7",
        "affiliation": "'=SUM(A1)",
        "members": "eva, lou",
        "contact": "'+eva@example.org",
        "accepts": "quiz",
    }
    assert [row["contact"] for row in listed(box).values()] == ["", "(sealed)", ""]


def test_an_address_outlives_a_rename_and_a_rotation(box):
    box.run("rename", "team", "equipe-7", "seven")
    box.run("keys", "rotate", "--new-key-file", box.outside / "new.key", key=True)
    (box.outside / "new.key").replace(box.key_file)
    assert "+eva@example.org" in box.run("team", "list", key=True).stdout
    box.run("check")


def test_an_address_opens_only_for_its_team_and_a_bad_one_adds_no_team(box):
    (path,) = contact_files(box.root, "equipe-7")
    (box.root / path).rename(box.root / path.replace("equipe-7", "red"))
    done = box.run("team", "list", key=True)
    assert "not sealed as this contact" in done.stderr and "eva@" not in done.output
    box.run("team", "add", "green", "--member", "g:9", "--email", "nobody", status=1)
    assert "green" not in listed(box)
