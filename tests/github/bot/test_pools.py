"""References that judges made reach main, also where it is protected. The judges are simulated."""

from datetime import timedelta

import pytest

from sealboard.board.storage import write_file
from tests.github.stage import Stage
from tests.judging.campaigns import IDS, Search


@pytest.fixture
def judged(github, tmp_path):
    """A board on GitHub whose pool is fully judged, and that has no references yet."""
    box = Search.make(tmp_path / "search")
    box.pool()
    for team in IDS:
        box.answer(team)
        if sealed := box.workspace(team).seal_batch():
            write_file(box.root / sealed.path, sealed.data)
    stage = Stage(github, box, tmp_path)
    stage.repository.commit_folder(box.root / "results", "results")
    stage.repository.commit_folder(box.root)
    return stage


def test_a_protected_main_gets_them_by_the_bots_own_pull_request(judged):
    repository = judged.repository
    repository.refused_pushes["main"] = "protected branch"
    repository.required_statuses, repository.required_reviews = {"sealboard"}, 1
    assert "Merge the branch 'references/search'" in judged.sync(status=1).stderr
    assert not [path for path in repository.paths("results") if "queues" in path]
    repository.required_reviews = 0
    judged.sync()
    (pull,) = repository.pulls
    assert pull.merge_commit == judged.outputs["main"]
    assert set(judged.published().scores(slug="search")) == {"red/first", "blue/first"}
    judged.sync()
    assert judged.writes() == []


def test_the_bots_own_pull_request_waits_until_github_sees_its_status(judged):
    repository = judged.repository
    repository.refused_pushes["main"] = "ruleset"
    repository.required_statuses, repository.status_lag = {"sealboard"}, timedelta(seconds=25)
    judged.sync()
    assert repository.pulls[0].merge_commit == judged.outputs["main"]


def test_a_pool_whose_inputs_are_unchanged_downloads_no_run_or_judgment(judged):
    judged.sync(fresh=True)
    assert list(judged.checkout.glob("submissions/*/_judgments/*/*"))
    assert set(judged.published().scores(slug="search")) == {"red/first", "blue/first"}
    judged.sync(fresh=True)
    assert {path.name for path in judged.checkout.glob("submissions/*/*/*/*")} == {"run.yml"}
    assert judged.writes() == []
