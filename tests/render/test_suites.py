"""A suite on the site, and the visitor's own view of it."""

import json

import pytest

from sealboard.errors import Problem
from sealboard.results.invalid import InvalidRuns
from tests.boards import FINAL
from tests.browser import browser  # noqa: F401
from tests.exam import PARTS, Exam
from tests.leaks import leaks, public_files
from tests.render.visiting import AXE, Visitor, parse, serving, sideways, text
from tests.support import node_file

pytestmark = pytest.mark.slow

ROWS = """[...document.querySelectorAll("tr[data-run]")].map(row =>
    [row.dataset.run, ...[".rank b", ".overall b"].map(s => row.querySelector(s).textContent)])"""


@pytest.fixture
def visit(browser, entered):  # noqa: F811
    with serving(entered.root) as address:
        visitor = Visitor(browser, f"{address}_site/")
        yield visitor.open
        assert visitor.faults == []


def test_the_site_lists_the_suite_once_and_says_nothing_of_its_final_split(entered):
    assert "warning" not in entered.run("build").stderr
    site = entered.root / "_site"
    assert [h.text for h in parse(site / "index.html").findall(".//h3/a")] == ["exam"]
    assert "Part of exam" in text(site / "law/index.html")
    assert "Without an overall score" in text(site / "exam/index.html")
    assert "Not entered" in text(site / "exam/runs/blue/half/index.html")
    assert not list(site.glob("api/v1/*/final.*"))
    data = json.loads((site / "api/v1/exam/live.json").read_bytes())
    assert data["weights"] == {"art": 1, "law": 1, "maths": 2}
    assert [row["rank"] for row in data["rows"]] == [1, 2, None]
    assert data["rows"][2]["scores"] == {"overall": None, "art": 0.75, "law": 1.0, "maths": None}
    for page in site.rglob("index.html"):
        for link in parse(page).iterfind(".//a[@href]"):
            target = link.get("href").partition("#")[0].partition("?")[0]
            assert "://" in target or (page.parent / target).exists(), (page, target)


def test_a_split_that_a_part_lacks_has_no_overall_score(entered):
    practice = entered.file("open.json", {"q00": 0, "q01": 1})
    entered.run("benchmark", "update", "art", f"--ref=open:reference={practice}", key=True)
    entered.score()
    entered.run("build")
    page = text(entered.root / "_site/exam/splits/open/index.html")
    assert "This split has no overall score, as 2 parts lack it" in page
    assert {rank for rank, _ in entered.overall("open").values()} == {None}


def test_own_weights_reorder_the_runs_are_marked_and_live_in_the_address(entered, visit):
    entered.run("build")
    page = visit("exam/index.html")
    official = [["red/one", "1", "0.750"], ["blue/one", "2", "0.463"], ["blue/half", "–", "–"]]
    assert page.evaluate(ROWS) == official and not page.is_visible(".notice")
    page.click("text=Weights")
    page.uncheck("[name=maths]")
    page.fill("[aria-label='Weight of law']", "3")
    own = [["blue/half", "1", "0.938"], ["red/one", "2", "0.625"], ["blue/one", "3", "0.512"]]
    assert page.evaluate(ROWS) == own and page.url.endswith("?weights=law:3,maths:0")
    page.reload()
    assert page.evaluate(ROWS) == own and "Your own view" in page.inner_text(".notice")
    page.click("text=Back to the official ranking")
    assert page.evaluate(ROWS) == official and "?" not in page.url
    page = visit("exam/index.html?weights=law:-1,nothing:2,art&q=blue")
    assert page.evaluate(ROWS) == official[1:] and not page.is_visible(".notice")


def test_an_own_mean_rank_agrees_with_the_official_one_at_the_same_shares(entered, visit):
    entered.set({"overall": "mean-rank"})
    entered.run("build")
    official = visit("exam/index.html").evaluate(ROWS)
    assert official[:2] == [["red/one", "1", "1.25"], ["blue/one", "2", "1.75"]]
    assert visit("exam/index.html?weights=art:2,law:2,maths:4").evaluate(ROWS) == official


def test_compare_has_the_overall_score_and_every_part(entered, visit):
    entered.run("reveal", "exam", "--early", key=True)
    entered.run("build")
    page = visit("exam/compare/index.html")
    assert "The gap is real" in page.inner_text(".comparison .verdict")
    outcomes = page.locator(".comparison td.outcome").all_inner_texts()
    assert outcomes == ["A is better", "B is better", "A is better", "A is better"]


def test_its_pages_are_accessible_and_fit_a_phone(entered, visit):
    entered.run("build")
    axe = node_file("axe-core/axe.min.js")
    for kind in ("", "?weights=art:0", "about/", "submit/", "runs/blue/half/"):
        page = visit(f"exam/{kind}", 360, color_scheme="dark", script=axe)
        assert (page.evaluate(AXE), sideways(page)) == ([], 0), kind


def test_a_suite_builds_with_sealed_or_missing_references_and_an_own_template(tmp_path):
    box = Exam.empty(tmp_path)
    final = f"--ref=final:reference={box.file('final.json', FINAL)}"
    box.run("benchmark", "add", "art", "--task=multiple-choice", final)
    box.run("benchmark", "add", "law", "--task=multiple-choice", final.replace("final:", "", 1))
    box.run("benchmark", "add", "maths", "--task=multiple-choice")
    box.run("team", "add", "red", "--member=red-one:101")
    box.join()
    (path := box.outside / "entry").mkdir()
    for part in PARTS:
        box.file(f"entry/{part}.json", FINAL)
    box.submit("red", "one", path, slug="exam")
    (box.root / "site/templates").mkdir()
    (box.root / "site/templates/404.html").write_text("Lost", "utf-8")
    box.score()
    box.run("build")
    assert "no overall score" in text(box.root / "_site/exam/index.html")
    assert not (box.root / "_site/api/v1/exam/final.json").exists()
    box.run("reveal", "exam", "--early", key=True)
    box.run("rename", "benchmark", "exam", "finals")
    box.run("build")
    box.run("audit", key=True)
    assert "moved" in text(box.root / "_site/exam/index.html")
    assert box.table("final", "finals").rows[0].ranks == {"art": 1}


def test_a_broken_suite_takes_only_its_own_parts_off_the_site(entered):
    live = f"--ref=reference={entered.outside / 'live.json'}"
    entered.run("benchmark", "add", "quiz", "--task=multiple-choice", live)
    entered.set({"overall": "median"})
    assert "suite.yml" in entered.run("build", status=1).stderr
    entered.run("build", "--partial")
    assert "Unavailable" in text(entered.root / "_site/index.html")
    assert (entered.root / "_site/quiz/index.html").exists()


def test_the_heading_of_the_ranks_shows_whole(entered, visit):
    entered.run("build")
    heading = visit("exam/index.html").locator("thead .rank")
    assert "could be" in heading.inner_text()
    assert heading.evaluate("cell => cell.scrollWidth - cell.clientWidth") == 0


def test_an_entry_says_which_of_its_parts_is_no_longer_valid(entered):
    run = entered.board.run("law", "red", "one")
    InvalidRuns(entered.board.benchmark("law")).write(run, [Problem("1 id is missing")])
    (entered.root / "results/law/standings/live.json").unlink()
    entered.run("build")
    assert "No longer valid" in text(entered.root / "_site/exam/runs/red/one/index.html")
    listed = text(entered.root / "_site/exam/index.html").partition("No longer valid")[2]
    assert "red / one: in law, 1 id is missing" in listed


@pytest.mark.parametrize("width", [1440, 360])
def test_the_head_of_the_table_stays_in_view_however_it_is_scrolled(entered, visit, width):
    entered.run("build")
    page = visit("exam/index.html", width)
    page.add_style_tag(content="tbody tr { height: 900px }")
    page.wait_for_selector(".frame.fits" if width > 1000 else "[data-ready] .frame:not(.fits)")
    page.locator("tr[data-run] .part b").last.evaluate("e => e.scrollIntoView({block: 'end'})")
    assert page.locator("tr[data-run]").first.bounding_box()["y"] < -900
    head, frame = (page.locator(each).last.bounding_box() for each in ("thead .part", ".frame"))
    assert head["y"] == pytest.approx(0 if width > 1000 else frame["y"], abs=1)
    assert (frame["height"] < 800) == (width < 1000)


GIVES_UP = """
from sealboard.plugin import RunFailedError
from sealboard.tasks.multiple_choice import MultipleChoice

class Fussy(MultipleChoice):
    def score(self, run, reference, metrics):
        outcome = super().score(run, reference, metrics)
        if outcome.values["accuracy"].sum() == 24:
            raise RunFailedError("marker-" + "answer")
        return outcome
"""


def test_a_part_that_its_task_gives_up_on_is_named_and_its_words_are_not(entered):
    (entered.root / "benchmarks/law/task.py").write_text(GIVES_UP, "utf-8")
    entered.configure({"task": "task.py"}, "law")
    told = entered.score("--trust-task", status=1).output
    assert "blue/law/one: on live, the task could not score the run" in told
    entered.run("build", "--trust-task")
    site = entered.root / "_site/exam"
    listed = text(site / "index.html").partition("The scorer failed")[2]
    assert "blue / one" in listed and "red" not in listed.split()
    assert text(site / "runs/blue/one/index.html").count("The scorer failed") == 1
    assert leaks(["marker-answer"], public_files(entered.root) | {"output": told}) == []
    assert "marker-answer" in entered.run("logs", "law", "--trust-task", key=True).stdout
