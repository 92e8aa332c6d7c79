import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sealboard.errors import SealboardError
from sealboard.render import build, parallel
from sealboard.render.build import Site
from sealboard.render.output import drafting, write_files
from tests.boards import answers
from tests.render.showcase import write
from tests.render.visiting import files, parse, text


@pytest.fixture
def built(quiz):
    quiz.submit("red", "a", answers(30))
    quiz.submit("blue", "b", answers(20))
    quiz.score()
    quiz.run("build")
    return quiz


def test_the_same_inputs_give_the_same_bytes_anywhere(shown, site, tmp_path):
    shutil.copytree(shown.root, tmp_path / "moved", ignore=shutil.ignore_patterns("_site"))
    settings = {"PYTHONHASHSEED": "7", "TZ": "Pacific/Auckland", "LC_ALL": "C"}
    command = [sys.executable, "-m", "sealboard", "build", "--out", tmp_path / "out"]
    subprocess.run(command, cwd=tmp_path / "moved", env=os.environ | settings, check=True)
    assert files(tmp_path / "out") == files(site) == dict(Site(shown.board).files())


def test_several_cores_write_the_same_site_and_tell_of_a_failure(built, monkeypatch):
    before = files(built.root / "_site")
    monkeypatch.setattr(build, "_BATCH", 1)
    monkeypatch.setattr(parallel, "_FEWEST_PARTS", 1)
    built.run("build")
    write(built.root / "site/templates/run.html", "{{ nonsense }}")
    assert "site/templates/run.html, line 1" in built.run("build", status=1).stderr
    assert files(built.root / "_site") == before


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


@pytest.mark.parametrize("out", [".", "..", "site/new", "submissions/new", "README.md"])
def test_the_board_itself_is_no_place_for_the_site(quiz, out):
    before = quiz.files()
    assert "--out" in quiz.run("build", "--out", out, status=1).stderr
    assert quiz.files() == before


def test_a_name_that_somebody_else_has_in_the_folder_is_not_taken(built):
    write(built.root / "_site/pages/mine.txt", "mine")
    write(built.root / "site/pages/faq.md", "Hello")
    before = files(built.root / "_site")
    assert "'pages'" in built.run("build", status=1).stderr
    assert files(built.root / "_site") == before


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


def test_a_build_that_a_later_one_overtakes_leaves_the_later_site(built):
    before = files(built.root / "_site")
    with pytest.raises(SealboardError, match="took over"), drafting(built.root / "_site") as folder:
        built.run("build")
        write_files(folder, [("index.html", b"half a site"), ("build.json", b"{}")])
    assert files(built.root / "_site") == before


def test_one_bad_run_team_or_benchmark_is_a_warning(built):
    write(built.root / "submissions/blue/quiz/b/run.yml", "paper: javascript:alert(1)")
    write(built.root / "submissions/green/team.yml", "titel: Green")
    write(built.root / "benchmarks/broken/benchmark.yml", "task: [")
    told = built.run("build").stderr
    assert told.count("warning:") == 3 and "b/run.yml, line 1" in told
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


def test_a_template_can_extend_the_one_that_it_shadows_and_the_rest_is_unchanged(shown, tmp_path):
    root = shutil.copytree(shown.root, tmp_path / "board")
    block = "{% block footer %}{{ super() }}<p>Thanks!</p>{% endblock %}"
    write(root / "site/templates/base.html", '{% extends "default/base.html" %}' + block)
    made = dict(Site(type(shown.board)(root)).files())
    assert b"Thanks!" in made["quiz/runs/red/large/index.html"]
    plain = {name: data.replace(b"<p>Thanks!</p>", b"") for name, data in made.items()}
    assert [name for name, data in files(root / "_site").items() if plain[name] != data] == [
        "build.json"
    ]


@pytest.mark.parametrize(
    ("template", "told"),
    [
        ("\n{% if %}", "home.html, line 2"),
        ("{{ site.nothing }}", "home.html, line 1"),
        ('{% extends "home.html" %}', "default/"),
        ("{{ site.benchmarks[0].benchmark.root.joinpath('README.md').read_text() }}", "unsafe"),
        ("{{ site.benchmarks[0].benchmark.record(disqualified={}) }}", "unsafe"),
        ("{{ paths.re.enum.sys.argv }}", "unsafe"),
        ("{{ site.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_a_bad_template_is_named_and_reaches_no_file(quiz, template, told):
    write(quiz.root / "site/templates/home.html", template)
    before = quiz.files()
    assert told in quiz.run("build", status=1).stderr
    assert quiz.files() == before
