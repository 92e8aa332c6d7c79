"""What a Sync downloads in the workflow's checkout, counted by the blobs that arrive."""

import json
import re
import subprocess
from base64 import b64encode

import pytest

from sealboard.board.storage import sha256
from tests.github.world import Refusal

pytestmark = pytest.mark.slow

LARGE = re.compile(r"submissions/.*\.age|quiz/(scores|items)/.*|quiz/attempts/.*\.age")


def downloaded(stage):
    """Return the runs and Results, of any commit, whose blobs the last Sync's clones have."""
    listing = "cat-file", "--batch-all-objects", "--batch-check=%(objectname)"
    here = set()
    for clone in (stage.checkout, stage.checkout / "results"):
        here |= set(subprocess.check_output(["git", "-C", clone, *listing], text=True).split())
    everything = stage.repository.text("rev-list", "--objects", "--all").splitlines()
    named = (line.partition(" ") for line in everything)
    return {path for id, _, path in named if id in here and LARGE.fullmatch(path) and "." in path}


def runs(paths):
    return sorted(path.split("/")[3] for path in paths if path.startswith("submissions/"))


def results(paths):
    """Return the split and the run of each Result."""
    parts = (path.split("/") for path in paths if path.split("/")[1] in ("scores", "items"))
    return sorted(f"{split} {name.partition('.')[0]}" for _, _, split, _, name in parts)


@pytest.fixture
def board(stage):
    """Three scored runs of Bob's. The last has no run.yml, so nothing of it is checked out."""
    files = {}
    for name, right in {"a": 10, "b": 20, "c": 35}.items():
        files |= stage.sealed("blue", name, right)
    del files["submissions/blue/quiz/c/run.yml"]
    stage.repository.commit(files)
    stage.sync()
    return stage


def test_an_idle_sync_downloads_no_run_and_no_result(board):
    assert runs(downloaded(board)) == ["a", "b", "c"]  # The full clone.
    board.sync(fresh=True)
    assert downloaded(board) == set()
    assert board.writes() == []


def test_a_pull_request_downloads_its_own_run_and_the_results_that_it_is_compared_with(board):
    board.configure(**{"live-scores": None})  # So that runs are compared in pairs.
    board.sync()
    pull = board.propose(board.ada, board.sealed("red", "new", 30))
    board.sync(fresh=True)
    assert "**place 2** of 4" in board.comment(pull)
    assert runs(downloaded(board)) == ["new"]
    assert results(downloaded(board)) == ["final new", "live a", "live b", "live c", "live new"]
    assert len(board.published().scores()) == 4

    stored = b"".join(path.read_bytes() for path in board.checkout.rglob("*") if path.is_file())
    assert board.token.encode() not in stored
    assert b64encode(f"x-access-token:{board.token}".encode()) not in stored
    board.sync(fresh=True)
    assert downloaded(board) == set()


def test_requests_do_not_grow_with_the_number_of_runs(board):
    def fetches_to_score(*names):
        board.repository.commit({k: v for n in names for k, v in board.sealed(name=n).items()})
        board.github.fetches.clear()
        board.sync(fresh=True)
        assert runs(downloaded(board)) == list(names)
        return len(board.github.fetches)

    assert fetches_to_score("d") == fetches_to_score(*"efghi")


def test_a_withdrawn_runs_results_are_deleted_without_being_downloaded(board):
    folder = "submissions/blue/quiz/a"
    board.propose(board.bob, {f"{folder}/run.yml": None, f"{folder}/run.zip.age": None})
    board.sync(fresh=True)
    assert runs(downloaded(board)) == []
    assert "final a" not in results(downloaded(board))
    kept = results(path for path in board.repository.paths("results") if LARGE.fullmatch(path))
    assert kept == ["final b", "final c", "live b", "live c"]


def test_a_replaced_run_is_scored_without_the_teams_other_runs(board):
    board.propose(board.bob, board.sealed("blue", "a", 40))
    board.sync(fresh=True)
    assert runs(downloaded(board)) == ["a"]
    assert board.published().scores()["blue/a"] == 1


def test_workers_score_what_a_sparse_checkout_has_fetched(board):
    board.configure(metrics=["accuracy"], limits={"members": 7})  # Every Result is out of date.
    assert "Scored 3 runs" in board.sync("--jobs", "2", fresh=True).output


def test_lost_checksums_cost_one_download_and_no_scoring(board):
    board.repository.commit({"_bot/checksums.json": None}, "results")
    assert "Scored 0 runs" in board.sync(fresh=True).output
    assert runs(downloaded(board)) == ["a", "b", "c"]
    board.sync(fresh=True)
    assert downloaded(board) == set()


def test_a_wrong_checksum_is_put_right_when_its_run_is_read(board):
    right = board.repository.read("_bot/checksums.json", "results")
    digest = sha256(board.repository.read("submissions/blue/quiz/a/run.zip.age"))
    assert digest in json.loads(right)["by_blob"].values()
    board.repository.commit(
        {"_bot/checksums.json": right.replace(digest.encode(), b"0" * 64)}, "results"
    )
    board.sync(fresh=True)
    assert board.repository.read("_bot/checksums.json", "results") == right
    assert set(board.published().scores()) == {"blue/b", "blue/c"}  # A full clone hashes the run.
    board.sync(fresh=True)
    assert len(board.published().scores()) == 3


def test_a_failed_download_loses_no_result_and_blames_no_team(board, monkeypatch):
    pull = board.propose(board.ada, files := board.sealed("red", "new", 30))
    before = [path for path in board.repository.paths("results") if LARGE.fullmatch(path)]
    blob = board.repository.text("hash-object", "--stdin", data=files[max(files)])
    serve = board.github._git

    def fail(match, query, token, headers, data):
        if f"want {blob}".encode() in data:
            raise Refusal(502, "Bad Gateway")
        return serve(match, query, token, headers, data)

    with monkeypatch.context() as patch:
        patch.setattr(board.github, "_git", fail)
        assert "the connection to GitHub failed" in board.sync(fresh=True, status=1).stderr
    assert "not your fault" in board.comment(pull)
    assert board.attempts() == []
    assert [path for path in board.repository.paths("results") if LARGE.fullmatch(path)] == before


def test_what_format_1_stored_is_deleted_without_being_downloaded(board):
    old = "quiz/items/live/blue/a.0123456789abcdef.zip.age"
    board.repository.commit({old: "Per-item values"}, "results")
    board.sync(fresh=True)
    assert old not in board.repository.paths("results")
    assert downloaded(board) == set()


def test_a_damaged_result_is_replaced_though_the_checkout_leaves_its_folder_out(board):
    board.configure(**{"live-scores": None})  # So that a rival's Result is read.
    board.sync()
    path = next(p for p in board.repository.paths("results") if "scores/live/blue/a." in p)
    board.repository.commit({path: "Damaged"}, "results")
    board.propose(board.ada, board.sealed("red", "new", 30))
    board.sync(fresh=True)
    assert board.repository.read(path, "results").startswith(b"age-encryption")
    assert runs(downloaded(board)) == ["a", "new"]


def test_a_link_in_a_run_is_refused_as_in_a_full_clone(board):
    board.repository.commit({"submissions/red/quiz/linked/run.json": ("120000", "../../x")})
    assert "this is a link" in board.sync(fresh=True, status=1).stderr


def test_the_checkout_of_a_released_workflow_still_works(board):
    board.checkout = board.repository.clone_sparsely(board.folder / "old", "/*")
    subprocess.run(["git", "-C", board.checkout, "sparse-checkout", "disable"], check=True)
    pull = board.propose(board.ada, board.sealed("red", "new", 30))
    board.sync()
    assert pull.merge_commit
    assert len(board.published().scores()) == 4
