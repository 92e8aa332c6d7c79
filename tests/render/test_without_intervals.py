"""The site of a benchmark that has no intervals, and of one where only some metrics have them."""

import csv
import json
import re

import pytest

from sealboard.results.standings import standings_file
from tests.boards import Sandbox
from tests.render.showcase import add_run
from tests.render.visiting import AXE, serving, sideways, text
from tests.support import node_file

SENTENCE = "This benchmark has no intervals, so a small gap may be noise."
CLAIMS = re.compile(r"(?i)interval|clearly|too close|could be|range\b|real gap|verdict|uncertain")
ERRORS = {"near": 1, "twin": -1, "far": 5}


def table(header, value):
    return f"{header}\n" + "".join(f"r{n},{value(n)}\n" for n in range(30))


def add_regression(box, slug, errors, **settings):
    """Add a benchmark whose runs miss every other item by a fixed amount."""
    reference = box.file("truth.csv", table("id,label", lambda n: n))
    metrics = "--metric", "rmse", "--metric", "mae"
    flags = "--task", "regression", "--ref", f"reference={reference}", *metrics
    box.run("benchmark", "add", slug, *flags)
    box.configure({"live-scores": None, **settings}, slug)
    for day, (name, error) in enumerate(errors.items()):
        content = table("id,prediction", lambda n, error=error: n + n % 2 * error)
        add_run(box, slug, "red", name, content, day)


def keep_scores_alone(box, slug, *metrics):
    """Rewrite the standings as they are for metrics that give scores alone."""
    benchmark = box.board.benchmark(slug)
    path = standings_file(benchmark, benchmark.splits[0])
    standings = json.loads(path.read_bytes())
    nothing = dict.fromkeys(metrics)
    for entry in standings["entries"].values():
        entry["intervals"] |= nothing
        entry["spreads"] |= nothing
    for ranges in standings["rank_ranges"].values():
        for metric in metrics:
            ranges.pop(metric, None)
    for others in standings["differences"].values():
        for differences in others.values():
            differences |= nothing
    path.write_text(json.dumps(standings), "utf-8")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """A site. `off` and `tied` have no intervals, `first` none on RMSE, `second` none on MAE."""
    box = Sandbox.empty(tmp_path_factory.mktemp("plain"))
    box.run("team", "add", "red", "--member", "red-one:101")
    add_regression(box, "off", {"near": 1, "far": 5}, intervals=False)
    add_regression(box, "tied", ERRORS, intervals=False)
    for slug in ("first", "second"):
        add_regression(box, slug, {"near": 1, "far": 5})
    box.score()
    keep_scores_alone(box, "first", "rmse")
    keep_scores_alone(box, "second", "mae")
    box.run("build")
    return box.root / "_site"


@pytest.fixture(scope="module")
def served(plain):
    with serving(plain) as address:
        yield address


@pytest.mark.slow
def test_no_page_claims_anything_of_uncertainty_and_two_say_why(plain):
    pages = {path.relative_to(plain).as_posix(): text(path) for path in plain.glob("off/**/*.html")}
    assert len(pages) == 8
    assert {page: words.count(SENTENCE) for page, words in pages.items() if SENTENCE in words} == {
        "off/index.html": 1,
        "off/compare/index.html": 1,
    }
    claims = {page: CLAIMS.findall(words.replace(SENTENCE, "")) for page, words in pages.items()}
    assert {page: found for page, found in claims.items() if found} == {}


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("off", "red / near is first on RMSE."),
        ("off/runs/red/far", "2nd of 2"),
        ("off/compare", "over red / far −2.8284"),  # √0.5 − 5 √0.5
        ("tied", "2 runs share first place on RMSE."),
        ("first", "red / near is first on RMSE. RMSE has no intervals here"),
        ("first/metrics/rmse", "No intervals"),
        ("second", "red / near is clearly first on RMSE."),
        ("second/runs/red/far", "2.5000 No interval"),
    ],
)
def test_a_page_says(plain, page, words):
    assert words.replace(" ", "") in text(plain / page / "index.html").replace(" ", "")


def test_downloads_keep_their_keys_and_latex_has_no_empty_column(plain):
    off, second = (
        json.loads((plain / f"api/v1/{slug}/live.json").read_bytes())["rows"][1]
        for slug in ("off", "second")
    )
    assert off.keys() == second.keys()
    assert (off["rank"], off["rank_range"], off["ranks"]) == (2, None, {"rmse": 2, "mae": 2})
    assert off["intervals"] == off["rank_ranges"] == {"rmse": None, "mae": None}
    assert second["rank_ranges"] == {"rmse": [2, 2], "mae": None}

    row = next(csv.DictReader((plain / "api/v1/off/live.csv").read_text("utf-8").splitlines()))
    assert [row[name] for name in ("rank", "mae", "mae_low", "rank_best")] == ["1", "0.5", "", ""]

    latex = (plain / "api/v1/off/live.tex").read_text("utf-8").splitlines()
    assert latex[3] == r"\begin{tabular}{rllrr}"
    assert latex[5] == r"Rank & Team & Run & RMSE $\downarrow$ & MAE $\downarrow$ \\"
    assert latex[8] == r"2 & red & far & 3.5355 & 2.5000 \\"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("slug", "headline", "intervals"),
    [
        ("tied", f"2 runs share first place on MAE. The ranks below follow MAE. {SENTENCE}", 0),
        ("first", "red / near is clearly first on MAE. The ranks below follow MAE.", 4),
        ("second", "red / near is first on MAE. The ranks below follow MAE. MAE has no in", 0),
    ],
)
def test_the_headline_and_the_legend_follow_the_metric(visit, served, slug, headline, intervals):
    page = visit(f"{slug}/index.html?sort=mae", base=served)
    assert page.locator(".verdict").inner_text().startswith(headline)
    assert page.locator("[data-intervals]:visible").count() == intervals
    assert page.locator(".runs .rank b").first.inner_text() == "1"


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1440])
def test_compare_gives_differences_and_no_verdict(visit, served, width):
    page = visit("off/compare/index.html", width, base=served)
    assert page.locator(".verdict").inner_text().strip() == "red / near is ahead on RMSE by 2.8284."
    assert page.locator(".comparison td.focus b").all_inner_texts() == ["−2.8284", "−2.0000"]
    assert page.locator(".outcome, .plot").count() == sideways(page) == 0

    page = visit("first/compare/index.html", width, base=served)
    assert "RMSE has no intervals here" in page.locator(".verdict").inner_text()
    assert page.locator(".comparison td.outcome").all_inner_texts() == [
        "No interval",
        "A is better",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("path", ["off/index.html", "off/compare/index.html"])
def test_the_pages_are_accessible(visit, served, path):
    page = visit(path, 360, base=served, script=node_file("axe-core/axe.min.js"))
    assert (page.evaluate(AXE), sideways(page)) == ([], 0)
