import gzip
from urllib.parse import urlsplit

import pytest

from tests.boards import Sandbox, answers
from tests.render.showcase import FIELDS, HOSTILE, LONG, add_run, edit
from tests.render.visiting import serving, sideways

LONGEST = f"{LONG}/{LONG}"
UNIVERSITY = "University of Science and Technology, Northern Example Campus"
BY_SCORE = ["red/large", "blue/wide", "red/small", "hostile/run", LONGEST]
widths = pytest.mark.parametrize("width", [360, 1440])


def listed(page, rows=".runs tr"):
    page.wait_for_selector("table:not([aria-busy])")
    return page.locator(rows).evaluate_all("rows => rows.map(row => row.dataset.run)")


def query(page):
    return urlsplit(page.url).query


def sort_by(page, name):
    page.locator("thead").get_by_role("button", name=name).click()


@widths
def test_sorting_lives_in_the_address(visit, width):
    page = visit("quiz/index.html", width)
    assert listed(page) == BY_SCORE
    sort_by(page, "Accuracy")
    assert (listed(page), query(page)) == (BY_SCORE[::-1], "order=asc")
    sort_by(page, "Parameters")
    sort_by(page, "Parameters")
    smallest_first = ["red/small", "blue/wide", "red/large", "hostile/run", LONGEST]
    assert (listed(page), query(page)) == (smallest_first, "sort=f.size&order=asc")
    assert page.locator(".runs .field.number").first.is_visible()
    page.reload()
    assert listed(page) == smallest_first
    assert page.locator("[aria-sort=ascending]").get_attribute("data-sort") == "f.size"
    page.go_back()
    assert listed(page)[:3] == ["red/large", "blue/wide", "red/small"]
    assert sideways(page) == 0


@widths
def test_search_filters_and_best_runs_combine_and_survive_a_change_of_split(visit, width):
    page = visit("retired/index.html", width)
    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Best per team").check()
    assert listed(page) == ["blue/wide", "red/large", "hostile/run", LONGEST]
    page.get_by_label("Extra data").select_option("No")
    assert listed(page) == ["blue/wide", "red/small"]  # The best of those that pass the filter.
    page.get_by_label("Parameters (M), at most").fill("50")
    assert page.locator(".count span").inner_text() == "1 of 5 runs"
    assert sideways(page) == 0

    page.get_by_role("link", name="Live", exact=True).click()
    page.wait_for_url("**/splits/live/index.html?show=best&f.extra=false&max.size=50")
    assert listed(page) == ["red/small"]
    assert page.get_by_label("Parameters (M), at most").input_value() == "50"
    page.get_by_role("button", name="Reset").click()
    assert (listed(page), query(page)) == (BY_SCORE, "")

    page.get_by_role("button", name="Filters").click()
    page.get_by_role("searchbox").fill("NET blúe")
    assert listed(page, "tr[data-run]") == ["blue/wide"]
    page.get_by_role("searchbox").fill("nobody")
    assert page.get_by_text("No run matches.").is_visible()


def test_ranks_and_the_plot_follow_the_chosen_metric_and_undefined_scores_stay_last(visit):
    page = visit("prices/index.html")
    assert listed(page) == ["blue/close", "blue/fair", "blue/constant", "blue/wild"]
    assert page.locator("[data-run='blue/wild'] .whisker").text_content() == "→"
    sort_by(page, "Spearman")
    assert listed(page) == ["blue/close", "blue/fair", "blue/wild", "blue/constant"]
    assert page.locator(".runs .rank b").all_inner_texts() == ["1", "2", "3", "–"]
    assert "first on Spearman" in page.locator(".verdict").inner_text()
    assert page.locator(".runs circle").count() == 3
    assert page.locator(".plot-title").inner_text().startswith("Spearman")
    sort_by(page, "Spearman")
    assert listed(page) == ["blue/wild", "blue/fair", "blue/close", "blue/constant"]


def test_the_script_draws_the_rows_that_the_build_wrote(visit):
    describe = """rows => rows.map(row => [row.innerText, ...[...row.querySelectorAll("*")].map(
        e => [e.tagName, [...e.classList].sort(), e.href, e.ariaLabel, e.getAttribute("cx")])])"""
    for slug in ("quiz", "retired", "prices"):
        drawn = []
        for ending in ("", "?sort=nonsense&page=-3&show=x&min.none=1&runs=no/run"):
            page = visit(f"{slug}/index.html{ending}")
            drawn.append(page.locator("tr[data-run]").evaluate_all(describe))
        assert drawn[0] == drawn[1] != []


@widths
def test_chosen_runs_are_compared_with_a_verdict(visit, width):
    page = visit("quiz/index.html", width)
    for run in ("red/small", "red/large"):
        page.get_by_label(f"Compare {run}").check()
    page.locator(".tray").get_by_role("link", name="Compare").click()
    page.wait_for_url("**/compare/index.html?runs=red/small,red/large")
    assert page.locator(".verdict").inner_text() == (
        "The gap is real. red / large beats red / small on Accuracy by 0.3500, "
        "which is more than noise explains."
    )
    assert page.locator(".comparison .focus b").inner_text() == "−0.3500"
    assert page.locator(".comparison .unpaired").is_hidden()

    page.get_by_role("button", name="Remove red / small").click()
    page.get_by_label("Add a run").fill("hostile")
    page.keyboard.press("Enter")
    assert query(page) == "runs=red/large,hostile/run"
    assert HOSTILE in page.locator(".verdict").inner_text()
    assert sideways(page) == 0


def test_a_small_gap_is_too_close_to_call_and_a_lower_score_can_win(visit, address):
    page = visit("retired/splits/live/compare/index.html")
    assert page.locator(".verdict strong").inner_text() == "Too close to call."
    page.goto(f"{address}prices/compare/index.html?runs=blue/constant,blue/close")
    assert "blue / close beats blue / constant on RMSE" in page.locator(".verdict").inner_text()
    outcomes = page.locator(".comparison td.outcome").all_inner_texts()
    assert outcomes == ["B is better"] * 3 + ["No verdict"]


@widths
def test_the_keyboard_alone_sorts_chooses_and_compares(visit, width):
    page = visit("quiz/index.html", width)

    def tab_to(selector):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("s => document.activeElement.matches(s)", selector):
                return
        pytest.fail(f"the keyboard does not reach {selector}")

    tab_to(".skip")
    page.keyboard.press("Enter")
    if width == 360:
        tab_to("[aria-controls=filters]")
        page.keyboard.press("Enter")
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Shift+Tab")
    tab_to("[name=show]")
    page.keyboard.press("ArrowRight")
    tab_to("[data-sort=date] button")
    page.keyboard.press("Enter")
    page.keyboard.press("Space")  # The focus is still on the button.
    assert listed(page) == [LONGEST, "hostile/run", "blue/wide", "red/large"]
    for run in ("blue/wide", "red/large"):
        tab_to(f"[data-run='{run}'] input")
        page.keyboard.press("Space")
    tab_to(".tray a")
    page.keyboard.press("Enter")
    page.wait_for_url("**/compare/index.html?runs=blue/wide,red/large")


def test_it_works_from_files_and_remembers_the_theme(visit, site):
    page = visit("index.html", base=f"{site.as_uri()}/", color_scheme="light")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_role("button", name="Dark theme").click()
    page.get_by_role("link", name="Quiz", exact=True).click()
    page.wait_for_load_state()
    sort_by(page, "Accuracy")
    page.reload()
    assert listed(page) == BY_SCORE[::-1]
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_without_the_script_every_figure_shows_and_no_dead_control(visit):
    page = visit("prices/index.html", 360, java_script_enabled=False)
    assert page.locator("td.score b:visible").count() == 4 * 4
    assert page.locator("button:visible, input:visible").count() == 0


def test_states_follow_the_visitors_clock(visit):
    page = visit("index.html", now="2030-06-27T12:00:00Z")
    states = page.locator(".state").all_inner_texts()
    assert states == [
        "Closed",
        *["Accepting runs"] * 3,
        "Accepting runs, closes in 3 days",
        "Retired",
        "Starts in 6 months",
    ]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """The site of 130 runs. Run n has about n / 4 answers right."""
    box = Sandbox.quiz(tmp_path_factory.mktemp("crowded"))
    box.configure({"fields": FIELDS | {"year": {"title": "Year", "type": "number"}}})
    edit(box.root / "submissions/red/team.yml", title=UNIVERSITY)
    for n in range(130):
        ending = " It has many layers." * 6 + " Made in Tromsø." if n == 7 else ""
        fields = {"size": str(n), "year": str(2024 - n % 3)}
        details = {"description": f"Variant {n * 7919:x} of the model.{ending}", "fields": fields}
        add_run(box, "quiz", ("red", "blue")[n % 2], f"run-{n:03}", answers(n // 4), n, **details)
    box.score()
    box.run("build")
    with serving(box.root / "_site") as address:
        yield address


def test_a_long_table_is_paged_yet_sorted_and_searched_as_a_whole(visit, crowded):
    plain = visit("quiz/index.html", base=crowded, java_script_enabled=False)
    first = listed(plain)
    plain.get_by_role("link", name="Next").click()
    plain.wait_for_url("**/page/2/index.html")
    second = listed(plain)
    assert (len(first), len({*first, *second})) == (100, 130)

    page = visit("quiz/page/2/index.html", base=crowded)
    page.get_by_role("link", name="Previous").click()
    assert listed(page) == first
    sort_by(page, "Date")
    page.get_by_role("link", name="Last").click()
    page.reload()
    assert listed(page)[-2:] == ["blue/run-001", "red/run-000"]
    page.get_by_role("searchbox").fill("run-129")
    assert listed(page) == ["blue/run-129"]
    page.goto(f"{crowded}quiz/index.html?runs=red/run-000")
    assert listed(page) == second and page.get_by_label("Compare red/run-000").is_checked()


def test_runs_with_no_paired_interval_get_a_wider_one_and_a_note(visit, crowded):
    page = visit("quiz/compare/index.html?runs=red/run-128,red/run-096,red/run-004", base=crowded)
    assert page.locator(".comparison .unpaired:visible").count() == 3
    # Paired, a gap of 8 of 40 answers with none the other way would be real.
    verdicts = page.locator(".verdict strong").all_inner_texts()
    assert verdicts == ["Too close to call.", "The gap is real.", "Real for this pair alone."]


def test_a_leaderboard_of_a_hundred_runs_weighs_under_100_kb(visit, crowded):
    page = visit("quiz/index.html", base=crowded)
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert len(loaded) >= 5 and len(listed(page)) == 100
    weights = [len(gzip.compress(page.request.get(url).body())) for url in (page.url, *loaded)]
    assert sum(weights) < 100_000


def test_a_reload_keeps_the_page_wherever_the_ticked_run_has_gone(visit, crowded):
    page = visit("quiz/index.html", base=crowded)
    page.get_by_label("Compare blue/run-129").check()
    sort_by(page, "Accuracy")
    before = listed(page)
    page.reload()
    assert listed(page) == before and "blue/run-129" not in before


def test_the_tabs_keep_the_ticked_runs(visit):
    page = visit("quiz/index.html")
    for run in ("red/small", "hostile/run"):
        page.get_by_label(f"Compare {run}").check()
    page.locator(".sections").get_by_role("link", name="Compare").click()
    page.wait_for_url("**/compare/index.html?runs=red/small,hostile/run")
    page.locator(".sections").get_by_role("link", name="Leaderboard").click()
    page.wait_for_url("**/quiz/index.html?runs=red/small,hostile/run")
    assert listed(page, "tr:has(:checked)") == ["red/small", "hostile/run"]


def test_typing_a_runs_exact_name_adds_that_run_and_not_a_longer_one(visit, quiz):
    for name, right in (("top", 40), ("next", 39), ("net-large", 30), ("net", 20)):
        add_run(quiz, "quiz", "red", name, answers(right))
    quiz.score()
    quiz.run("build")
    page = visit("quiz/compare/index.html", base=f"{(quiz.root / '_site').as_uri()}/")
    page.get_by_label("Add a run").fill("net")
    page.keyboard.press("Enter")
    assert query(page) == "runs=red/top,red/next,red/net"


def test_search_finds_the_end_of_a_description_by_its_plain_letters(visit, crowded):
    for words in ("tromso", "TROMSØ made"):
        assert listed(visit(f"quiz/index.html?q={words}", base=crowded)) == ["blue/run-007"]


@widths
def test_a_long_name_shows_whole_and_a_year_has_no_comma(visit, crowded, width):
    for ending in ("", "?order=desc"):  # As the build wrote it, and as the script draws it.
        row = visit(f"quiz/index.html{ending}", width, base=crowded).locator("[data-run$=run-126]")
        assert row.locator("[data-label=Year]").text_content() == "2024"
        assert row.locator(".team").inner_text() == UNIVERSITY
        assert row.locator(".team").evaluate("name => name.scrollWidth <= name.clientWidth")


def test_a_wide_table_keeps_its_head_and_its_names_in_sight(visit, crowded):
    page = visit("quiz/index.html", 800, base=crowded)
    frame = page.locator("[data-ready] .frame:not(.fits)")
    frame.evaluate("frame => { frame.scrollIntoView(); frame.scrollTo(2000, 2000); }")
    assert frame.evaluate("frame => frame.scrollLeft > 100 && frame.scrollTop == 2000")
    corner = frame.bounding_box()
    assert abs(page.locator("thead .date").bounding_box()["y"] - corner["y"]) < 2
    assert abs(page.locator(".runs .run").nth(40).bounding_box()["x"] - corner["x"]) < 2


def test_a_phone_shows_the_order_and_the_filter_and_keeps_its_first_screen_for_runs(visit, crowded):
    page = visit("quiz/index.html", 360, base=crowded)
    assert page.locator(".toolbar").bounding_box()["height"] < 50
    page.goto(f"{crowded}quiz/index.html?sort=date&order=asc&min.year=2024")
    assert listed(page)[:2] == ["red/run-000", "blue/run-003"]
    head = page.locator("[aria-sort]")
    order = head.evaluate("head => getComputedStyle(head, '::after').content")
    assert "oldest first" in order and sum(map(head.bounding_box().get, ("x", "width"))) < 360
    assert "Year at least 2024" in page.locator(".count").inner_text()
    assert page.locator(".runs [data-label=Year]").first.is_visible()
    assert page.locator("#filters").is_hidden()


def test_percentages_show_everywhere_but_in_the_data(visit, built):
    site, names = built.root / "_site", ("live.json", "live.csv")
    data = [(site / "api/v1/quiz" / name).read_bytes() for name in names]
    built.configure({"percent": True})
    built.run("build")
    assert [(site / "api/v1/quiz" / name).read_bytes() for name in names] == data
    assert r"\textbf{75.0}" in (site / "api/v1/quiz/live.tex").read_text("utf-8")
    for ending in ("", "?order=desc"):
        page = visit(f"quiz/index.html{ending}", base=f"{site.as_uri()}/")
        assert page.locator(".runs .focus b").all_inner_texts() == ["75.0", "50.0"]
        assert "80" in page.locator(".axis span").all_inner_texts()
    page.locator(".sections").get_by_role("link", name="Compare").click()
    assert "by 25.0 points" in page.locator(".verdict").inner_text()
    assert page.locator(".focus b").all_inner_texts() == ["+25.0", "+25.0"]
