import json
import os
import shutil
import subprocess
import sys

import pytest

from sealboard.render import build, parallel
from sealboard.render.build import Site
from tests.render.showcase import write
from tests.render.visiting import files, parse, text


@pytest.mark.slow
def test_the_same_inputs_give_the_same_bytes_anywhere(shown, site, tmp_path):
    shutil.copytree(shown.root, tmp_path / "moved", ignore=shutil.ignore_patterns("_site"))
    settings = {"PYTHONHASHSEED": "7", "TZ": "Pacific/Auckland", "LC_ALL": "C"}
    command = [sys.executable, "-m", "sealboard", "build", "--out", tmp_path / "out"]
    subprocess.run(command, cwd=tmp_path / "moved", env=os.environ | settings, check=True)
    assert files(tmp_path / "out") == files(site) == dict(Site(shown.board).files())


@pytest.mark.slow
def test_several_cores_write_the_same_site_and_tell_of_a_failure(built, monkeypatch):
    before = files(built.root / "_site")
    monkeypatch.setattr(build, "_BATCH", 1)
    monkeypatch.setattr(parallel, "_FEWEST_PARTS", 1)
    built.run("build")
    write(built.root / "site/templates/run.html", "{{ nonsense }}")
    assert "site/templates/run.html, line 1" in built.run("build", status=1).stderr
    assert files(built.root / "_site") == before


@pytest.mark.parametrize("out", [".", "..", "site/new", "submissions/new", "README.md"])
def test_the_board_itself_is_no_place_for_the_site(quiz, out):
    before = quiz.files()
    assert "--out" in quiz.run("build", "--out", out, status=1).stderr
    assert quiz.files() == before


@pytest.mark.slow
def test_a_typo_in_one_benchmark_fails_the_build_and_the_site_stays(built):
    before = files(built.root / "_site")
    write(built.root / "benchmarks/broken/benchmark.yml", "task: [")
    told = built.run("build", status=1).stderr
    assert "benchmarks/broken/benchmark.yml" in told and "--partial" in told
    assert files(built.root / "_site") == before


def test_a_colour_that_yaml_takes_for_a_comment_is_pointed_out(quiz):
    path = quiz.root / "site/board.yml"
    assert "colour" not in quiz.run("build").stderr
    write(path, path.read_text("utf-8") + "\ncolour: #ff0000\n")
    assert "Put it in quotes" in quiz.run("build").stderr


@pytest.mark.slow
def test_a_bad_run_or_team_is_left_out_and_a_bad_benchmark_only_if_asked(built):
    write(built.root / "submissions/blue/quiz/b/run.yml", "paper: javascript:alert(1)")
    write(built.root / "submissions/green/team.yml", "titel: Green")
    assert "Left out: submissions/blue/quiz/b, submissions/green." in built.run("build").stderr
    write(built.root / "benchmarks/broken/benchmark.yml", "task: [")
    told = built.run("build", "--partial").stderr
    assert told.count("warning:") == 3 and "b/run.yml, line 1" in told
    assert "Left out: benchmarks/broken, submissions/blue" in told
    assert "broken" in (home := text(built.root / "_site/index.html")) and "Unavailable" in home
    (row,) = json.loads((built.root / "_site/api/v1/quiz/live.json").read_bytes())["rows"]
    assert (row["team"], row["rank_range"]) == ("red", [1, 1])


def test_with_no_readable_benchmark_the_build_fails_and_the_site_stays(built):
    before = files(built.root / "_site")
    write(built.root / "benchmarks/quiz/benchmark.yml", "task: nonsense")
    assert "benchmarks/quiz/benchmark.yml" in built.run("build", status=1).stderr
    assert files(built.root / "_site") == before
    built.run("build", "--out", built.outside / "new", status=1)
    assert not (built.outside / "new").exists()


def test_an_organiser_adds_pages_and_styles_and_nothing_else_is_published(quiz):
    secret = quiz.key_file.read_text("utf-8")
    for name in ("notes.txt", "assets/board.key", "assets/old.yml", "pages/draft.txt"):
        write(quiz.root / "site" / name, secret)
    (quiz.root / "site/link.png").symlink_to(quiz.key_file)
    write(quiz.root / "site/assets/custom.css", "h1 { color: teal }")
    write(quiz.root / "benchmarks/quiz/figure.svg", "<svg/>")
    write(quiz.root / "benchmarks/quiz/README.md", "# Quiz\n![Figure](figure.svg)")
    links = "![a](../link.png) [b](../keys.yml) ![c](../../../outside/board.key) [d](javascript:x)"
    write(quiz.root / "site/pages/Our rules.md", links)
    told = quiz.run("build").stderr
    assert "board.key: this kind of file is not published" in told and "../link.png" in told

    site = files(quiz.root / "_site")
    assert [name for name, data in site.items() if b"SECRET-KEY" in data or ".yml" in name] == []
    assert site["assets/site.css"].endswith(b"h1 { color: teal }")
    assert site["assets/images/benchmarks/quiz/figure.svg"] == b"<svg/>"
    article = parse(quiz.root / "_site/pages/our-rules/index.html").find(".//article")
    assert article.find("h1").text == "Our rules"
    assert [link.get("href") for link in article.iter("a")] == [
        f"https://github.com/example/board/blob/HEAD/site/{name}"
        for name in ("link.png", "keys.yml")
    ]
