import subprocess
from urllib.parse import unquote, urlsplit

import pytest

from tests.render.showcase import LONG
from tests.render.visiting import AXE, parse, sideways
from tests.support import node_file, program

KINDS = [
    "index.html",
    "404.html",
    "pages/faq/index.html",
    "teams/index.html",
    f"teams/{LONG}/index.html",
    "teams/red/index.html",
    "quiz/index.html?f.extra=false&runs=blue/wide",
    "retired/index.html",
    "empty/index.html",
    "prices/metrics/mae/index.html",
    "retired/compare/index.html",
    "prices/runs/blue/constant/index.html",
    f"quiz/runs/{LONG}/{LONG}/index.html",
    "judged/submit/index.html",
    "retired/about/index.html",
    "judged/judging/index.html",
]


@pytest.mark.parametrize(("theme", "width"), [("light", 1440), ("dark", 360)])
def test_every_kind_of_page_is_accessible_and_fits_the_window(visit, theme, width):
    axe, found = node_file("axe-core/axe.min.js"), {}
    for kind in KINDS:
        page = visit(kind, width, color_scheme=theme, script=axe)
        if faults := page.evaluate(AXE) + ["scrolls sideways"] * (sideways(page) > 0):
            found[kind] = faults
    assert found == {}


@pytest.mark.slow
def test_the_validator_finds_no_error(site):
    checker = [program("java"), "-Xss4m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar"]
    checker += [node_file("vnu-jar/build/dist/vnu.jar"), "--errors-only", "--also-check-svg"]
    pages = [*site.rglob("*.html"), *site.glob("badges/quiz/*/*.svg"), site / "assets/icon.svg"]
    done = subprocess.run([*checker, *pages], capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.slow
def test_no_link_is_broken_and_every_page_is_reached(site):
    waiting, pages, anchors = [site / "index.html"], {}, set()
    while waiting:
        path = waiting.pop()
        if path in pages:
            continue
        pages[path] = parse(path)
        for element in pages[path].iter():
            link = urlsplit(element.get("href") or element.get("src") or "")
            if link.scheme:
                assert link.scheme == "https"
                assert element.tag == "a" or element.get("rel") == "canonical"
                continue
            assert not link.netloc and not link.path.startswith("/")
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.is_relative_to(site) and target.is_file(), (path, link.path)
            anchors |= {(target, link.fragment)} if link.fragment else set()
            waiting += [target] if target.suffix == ".html" else []
    assert set(site.rglob("*.html")) - set(pages) == {site / "404.html"}
    assert [(p, name) for p, name in anchors if pages[p].find(f".//*[@id='{name}']") is None] == []
