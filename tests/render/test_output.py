import json
import shutil
from pathlib import Path

import pytest

from sealboard.errors import SealboardError
from sealboard.render.build import Site
from sealboard.render.output import drafting, write_files
from tests.render.showcase import write
from tests.render.visiting import files


@pytest.mark.slow
def test_a_rebuild_drops_what_is_gone_keeps_what_is_not_ours_and_changes_the_digest(built):
    site = built.root / "_site"
    digest = json.loads((site / "build.json").read_bytes())["digest"]
    write(site / "CNAME", "example.org")
    write(site / ".git/HEAD", "kept")
    write(site / ".sealboard-draft-killed/new/index.html", "left by a build that was killed")
    shutil.rmtree(built.root / "submissions/blue")
    built.run("build")
    assert files(site).keys() - dict(Site(built.board).files()).keys() == {"CNAME", ".git/HEAD"}
    assert not (site / "teams/blue").exists()
    assert json.loads((site / "build.json").read_bytes())["digest"] != digest


@pytest.mark.parametrize("marker", [None, "{}", "[1]", "not JSON", '{"generator": "other"}'])
def test_a_folder_that_no_build_made_is_refused(quiz, marker):
    out = quiz.outside / "thesis"
    write(out / "index.html", "years of work")
    if marker:
        write(out / "build.json", marker)
    before = files(out)
    assert "sealboard did not make it" in quiz.run("build", "--out", out, status=1).stderr
    assert files(out) == before


@pytest.mark.slow
def test_a_name_that_somebody_else_has_in_the_folder_is_not_taken(built):
    write(built.root / "_site/pages/mine.txt", "mine")
    write(built.root / "site/pages/faq.md", "Hello")
    before = files(built.root / "_site")
    assert "'pages'" in built.run("build", status=1).stderr
    assert files(built.root / "_site") == before


@pytest.mark.slow
def test_a_failure_at_any_move_leaves_the_last_site(built, monkeypatch):
    before, rename = files(built.root / "_site"), Path.rename
    built.configure({"title": "Changed"})
    for failing in (0, 5, 11, 19):
        count = iter(range(100))

        def move(source, target, count=count, failing=failing):
            if next(count) == failing:
                raise OSError(28, "No space left on device")
            return rename(source, target)

        monkeypatch.setattr(Path, "rename", move)
        built.run("build", status=1)
        assert files(built.root / "_site") == before


@pytest.mark.slow
def test_a_build_that_a_later_one_overtakes_leaves_the_later_site(built):
    before = files(built.root / "_site")
    with pytest.raises(SealboardError, match="took over"), drafting(built.root / "_site") as folder:
        built.run("build")
        write_files(folder, [("index.html", b"half a site"), ("build.json", b"{}")])
    assert files(built.root / "_site") == before
