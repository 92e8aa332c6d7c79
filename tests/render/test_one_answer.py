"""No two pages, nor the bot's comment, disagree on a pair of runs."""

import json
import random
from collections import Counter
from datetime import UTC, datetime
from itertools import combinations
from xml.etree import ElementTree

import pytest

from sealboard.board.run import RunSettings
from sealboard.board.submission import prepare_run, write_run
from sealboard.reading.files import load
from sealboard.render.charts import scatter
from sealboard.render.splits import SplitView
from sealboard.results.attempts import Receipt
from sealboard.results.verdicts import Verdict
from sealboard.scoring.pending import PendingRun
from sealboard.scoring.scorer import Scorer
from tests.boards import LIVE, Sandbox, answers
from tests.render.showcase import add_run
from tests.render.visiting import parse, text

pytestmark = pytest.mark.slow

COMPARE = """pairs => pairs.map(runs => {
    history.replaceState(null, "", `?runs=${runs}`);
    dispatchEvent(new Event("popstate"));
    return document.querySelector(".comparison .verdict strong").textContent;
})"""
OPENINGS = {
    Verdict.REAL: "The gap is real.",
    Verdict.PAIR_ALONE: "Real for this pair alone.",
    Verdict.TOO_CLOSE: "Too close to call.",
}


def words(element):
    return " ".join("".join(element.itertext()).split())


def headline(path):
    return words(next(p for p in parse(path).iter("p") if "verdict" in p.get("class", "")))


def random_board(folder, seed, settings):
    """Return a board of 30 runs that fail on much the same items, and the last one's feedback."""
    box, draw = Sandbox.quiz(folder), random.Random(seed)
    truth = {f"q{number}": number % 4 for number in range(300)}
    reference = f"reference={box.file('truth.json', truth)}"
    box.run("benchmark", "add", "many", "--task", "multiple-choice", "--ref", reference)
    box.configure({"baselines": ["red/r0"], **settings}, "many")

    def guesses(right):
        return {
            question: (answer + ((index >= right) != (draw.random() < 0.02))) % 4
            for index, (question, answer) in enumerate(truth.items())
        }

    for number in range(29):
        add_run(box, "many", "red", f"r{number}", guesses(draw.randrange(100, 260)))
    box.score()
    files = load(box.file("run.json", guesses(draw.randrange(225, 275))))
    run, _ = prepare_run(box.board, "many", "blue", "new", files, RunSettings())
    scorer, now = Scorer(box.board.benchmark("many"), box.key), datetime(2030, 1, 1, tzinfo=UTC)
    pending = PendingRun(box.board, scorer, scorer.read(run))
    pending.record(Receipt(pull_request=1, commit="c" * 40, time=now), now)
    (feedback,) = pending.feedback()
    write_run(box.board, run)
    box.score()
    box.run("build")
    return box, feedback


@pytest.mark.parametrize(("seed", "settings"), [(1, {"live-scores": None}), (2, {})])
def test_no_two_pages_disagree_on_a_pair(tmp_path, visit, seed, settings):
    box, feedback = random_board(tmp_path, seed, settings)
    site, table = box.root / "_site", box.leaderboard(slug="many")
    verdicts = table.verdicts(table.metrics[0])
    rows = json.loads((site / "api/v1/many/live.json").read_bytes())["rows"]
    ranges = {f"{row['team']}/{row['run']}": row["rank_range"] for row in rows}
    found = {(a, b): verdicts.gap(a, b).verdict for a, b in combinations(ranges, 2)}
    assert len(Counter(found.values())) == 3

    pairs = [*found, *(pair[::-1] for pair in list(found)[::7])]
    page = visit("many/compare/index.html", base=f"{site.as_uri()}/")
    said = page.evaluate(COMPARE, [",".join(pair) for pair in pairs])
    assert said == [OPENINGS[found.get(pair) or found[pair[::-1]]] for pair in pairs]

    compare, ids = parse(site / "many/compare/index.html"), list(ranges)
    grid = compare.find(".//table[@class='heat grid']/tbody")
    for a, b in combinations(range(len(grid)), 2):
        cell, verdict = grid[a][b + 1], found[ids[a], ids[b]]
        assert (cell.get("class") == "better") == (verdict is Verdict.REAL)
        assert ("*" in words(cell)) == (verdict is Verdict.PAIR_ALONE)
    steps = compare.find(".//table[@class='gaps steps']/tbody")
    assert [words(row[-1]).lower() for row in steps] == [
        found[ids[n], ids[n + 1]] for n in range(len(steps))
    ]

    for (a, b), verdict in found.items():
        if ranges[a] and ranges[b] and ranges[a][1] < ranges[b][0]:
            assert verdict is Verdict.REAL
    could = [run for run, span in ranges.items() if span and span[0] == 1]
    among = {found[pair] for pair in combinations(could, 2)}
    sentence = headline(site / "many/index.html")
    assert Verdict.REAL not in among and sentence == headline(site / "index.html")
    assert ("too close" in sentence) == (among == {Verdict.TOO_CLOSE})
    assert ("clearly first" in sentence) == (len(could) == 1)
    assert feedback.rival[1] == verdicts.gap("blue/new", feedback.rival[0])


@pytest.mark.parametrize("ranked", ["all", "best"])
@pytest.mark.parametrize("leaving", ["disqualify", "withdraw"])
def test_a_run_that_leaves_casts_no_doubt_on_the_first(quiz, ranked, leaving):
    quiz.configure({"live-scores": None, "ranked": ranked})
    for team, name, right in [("red", "a", 32), ("blue", "b", 20), ("blue", "c", 19)]:
        quiz.submit(team, name, answers(right))
    quiz.score()
    if leaving == "disqualify":
        quiz.run("disqualify", "quiz", "blue/b", "--reason", "It cheated.")
    else:
        quiz.run("submit", "quiz", "--withdraw", "--team", "blue", "--name", "b", "--local")
    quiz.run("build")
    assert headline(quiz.root / "_site/quiz/index.html") == "red / a is clearly first on Accuracy."


def test_the_headline_owns_up_to_a_better_run_that_is_not_ranked(quiz):
    quiz.configure({"ranked": "primary"})
    for team, name, right in [("red", "extra", 40), ("red", "a", 36), ("blue", "b", 5)]:
        add_run(quiz, "quiz", team, name, answers(right), primary=name != "extra")
    quiz.score()
    quiz.run("build")
    assert headline(quiz.root / "_site/quiz/index.html") == (
        "red / a is clearly first on Accuracy among the ranked runs. "
        "1 unranked run has a better score."
    )
    page = text(quiz.root / "_site/quiz/runs/red/extra/index.html")
    assert "Not ranked: only primary runs are" in page


def test_a_dry_run_after_the_deadline_says_that_it_is_too_late(quiz):
    assert "closed at" not in quiz.submit("red", "a", answers(), "--dry-run").stderr
    quiz.configure({"rules": {"deadline": "2020-01-31"}})
    assert "the bot would refuse" in quiz.submit("red", "a", answers(), "--dry-run").stderr


def test_the_headline_names_no_run_that_a_filter_hides(visit):
    page = visit("prices/index.html?q=fair")
    assert page.locator(".verdict strong").inner_text() == "This view hides the leading run"
    page.get_by_label("Search teams and runs").fill("")
    assert "blue / close is clearly first" in page.locator(".verdict").inner_text()


def test_move_follows_the_metric_that_the_table_is_sorted_by(quiz, visit):
    def table(values):
        return "id,label\n" + "".join(f"r{n},{value}\n" for n, value in values)

    live, final = range(40), range(40, 80)
    references = [
        f"{kind}:reference={quiz.file(f'{kind}.csv', table((n, 0) for n in ids))}"
        for kind, ids in (("live", live), ("final", final))
    ]
    flags = (word for reference in references for word in ("--ref", reference))
    quiz.run("benchmark", "add", "prices", "--task", "regression", *flags)
    quiz.configure({"live-scores": None}, "prices")
    # On live, `spiky` is behind by RMSE and ahead by MAE. On final, it is ahead by both.
    add_run(quiz, "prices", "red", "even", table((n, 1) for n in range(80)))
    add_run(quiz, "prices", "blue", "spiky", table((n, 20 * (n == 0)) for n in range(80)))
    quiz.run("reveal", "prices", "--early", key=True)
    quiz.score()
    quiz.run("build")
    for sort, moves in (("rmse", ["+1", "−1"]), ("mae", ["=", "="])):
        page = visit(f"prices/index.html?sort={sort}", base=f"{(quiz.root / '_site').as_uri()}/")
        assert page.locator("td.move span").all_inner_texts() == moves


def test_a_rescored_run_is_not_news_but_the_correction_is(built):
    def feed():
        built.run("build")
        entries = ElementTree.parse(built.root / "_site/feed.xml").iterfind("{*}entry")
        return {entry.findtext("{*}id"): entry.findtext("{*}title") for entry in entries}

    before = feed()
    corrected = f"reference={built.file('live.json', LIVE | {'q00': 3})}"
    built.run("benchmark", "update", "quiz", "--ref", corrected, "--reason", "A slip.", key=True)
    built.score()
    after = feed()
    assert all(after[id] != title for id, title in before.items())
    assert ["references changed" in after[id] for id in after.keys() - before.keys()] == [True]


def test_downloads_are_named_and_a_page_without_scripts_says_what_it_shows(site):
    page = parse(site / "prices/index.html")
    names = [link.get("download") for link in page.iterfind(".//a[@download]")]
    assert names == ["prices-open.csv", "prices-open.tex"]
    assert "usual order" in words(page.find(".//noscript"))
    assert "or it has withdrawn" in text(site / "teams/idle/index.html")


def test_a_run_that_is_only_worse_than_some_score_stretches_no_axis(quiz):
    truth = {f"q{number}": number % 4 for number in range(400)}
    reference = f"reference={quiz.file('truth.json', truth)}"
    quiz.run("benchmark", "add", "many", "--task", "multiple-choice", "--ref", reference)
    quiz.configure({"live-scores": {"worst": {"accuracy": 0.1}}}, "many")
    for name, right in {"good": 360, "fair": 340, "poor": 4}.items():
        run = {key: (x + (row >= right)) % 4 for row, (key, x) in enumerate(truth.items())}
        quiz.submit("red", name, run, slug="many")
    quiz.score()
    view = SplitView(quiz.leaderboard(slug="many"), "many", {"red": "Red"})
    assert view.lines[2].cells[0].text == "worse than 0.1" and view.columns[0].scale.low >= 0.75
    good, fair, poor = (places for _, places in view.podium)
    assert good[0] - fair[0] > 20 and poor == []
    assert scatter(view, 0) is None, "two runs have a score to plot, and a chart takes three"
    quiz.run("build")
    assert "←" in text(quiz.root / "_site/many/index.html")
    assert "worse than 0.1" in text(quiz.root / "_site/index.html")
