"""The example board at the root of this repository."""

import json
import shutil

import pytest

from tests.support import ROOT, sealboard


@pytest.mark.slow
def test_the_example_board_is_in_order_and_builds_a_site_that_says_it_is_a_demo(tmp_path):
    for folder in ("site", "benchmarks", "submissions"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    assert not sealboard("check", cwd=tmp_path).stderr
    sealboard("score", "--key-file", ROOT / "DEMO-KEY.txt", cwd=tmp_path)
    sealboard("build", cwd=tmp_path)
    api = tmp_path / "_site/api/v1"
    assert len(json.loads((api / "video-quiz/live.json").read_bytes())["rows"]) >= 15
    notices = json.loads((api / "harbour-notices/live.json").read_bytes())
    assert len(notices["rows"]) == 6 and "bleu(nrefs:2|" in notices["signature"]
    reviews = json.loads((api / "reviews/live.json").read_bytes())["rows"]
    assert [row["rank"] for row in reviews] == [1, 2, 3, 4, 5, None, None, None]
    assert not (api / "video-quiz/final.json").exists()
    assert (api / "who-speaks/final.json").exists()
    assert "Its key is public" in (tmp_path / "_site/index.html").read_text("utf-8")


def test_the_example_boards_workflows_and_schemas_are_those_of_this_version():
    assert "up to date" in sealboard("upgrade", cwd=ROOT).stdout
