import csv
import hashlib
import json
import re
import shlex
from xml.etree import ElementTree

import pytest

from tests.boards import Sandbox, answers
from tests.render.showcase import FIELDS, HOSTILE, edit
from tests.render.visiting import files, parse, text

ATOM = "{http://www.w3.org/2005/Atom}"


def rows(site, name):
    return json.loads((site / "api/v1" / name).read_bytes())["rows"]


def test_the_api_has_every_published_run_best_first(site):
    found = rows(site, "quiz/live.json")
    assert [(row["rank"], row["run"][:6], row["scores"]["accuracy"]) for row in found] == [
        (1, "large", 0.95),
        (2, "wide", 0.9),
        (3, "small", 0.6),
        (4, "run", 0.5),
        (5, "wwwwww", 0.4),
        (None, "chance", 0.25),
    ]
    low, high = found[2]["intervals"]["accuracy"]
    assert low < 0.6 < high
    assert (found[0]["rank_range"], found[-1]["rank_range"]) == ([1, 2], None)
    assert found[0]["fields"] == {"extra": True, "family": "tree", "size": 700}
    table = list(csv.DictReader((site / "api/v1/quiz/live.csv").read_text("utf-8").splitlines()))
    assert [row["accuracy"] for row in table] == ["0.95", "0.9", "0.6", "0.5", "0.4", "0.25"]
    assert (float(table[2]["accuracy_low"]), float(table[2]["accuracy_high"])) == (low, high)


def test_an_undefined_score_is_null_and_has_no_place(site):
    (constant,) = (row for row in rows(site, "prices/open.json") if row["run"] == "constant")
    assert (constant["scores"]["spearman"], constant["intervals"]["spearman"]) == (None, None)
    assert "ρ –Undefined for this run Not ranked" in text(
        site / "prices/runs/blue/constant/index.html"
    )


@pytest.mark.slow
def test_a_final_split_is_named_but_shows_nothing_until_it_is_revealed(quiz):
    quiz.submit("red", "a", answers(30, 13))
    quiz.submit("blue", "b", answers(20, 17))
    quiz.score()
    quiz.run("build")
    site = quiz.root / "_site"
    assert "Final sealed" in text(site / "quiz/index.html")
    assert [name for name in files(site) if "final" in name or "references" in name] == []
    assert [
        name for name, data in files(site).items() if b"0.6500" in data or b":0.65" in data
    ] == []

    quiz.run("reveal", "quiz", "--early", key=True)
    quiz.run("build")
    final = [(row["team"], row["rank"], row["live_rank"]) for row in rows(site, "quiz/final.json")]
    assert final == [("blue", 1, 2), ("red", 2, 1)]
    assert "+1 from 2nd" in text(site / "quiz/index.html")
    assert "0.750" in text(site / "quiz/splits/live/index.html")


def test_the_ladder_shows_nothing_of_a_run_that_is_no_step(site):
    assert [row["run"] for row in rows(site, "ladder/public.json")] == ["step"]
    assert "not shown by the Ladder red / hidden" in text(site / "ladder/index.html")
    assert "Scored, but not shown" in text(site / "ladder/runs/red/hidden/index.html")
    telling = {
        name: data for name, data in files(site).items() if b"ladder" in name.encode() + data
    }
    hidden = re.compile(rb'0\.6750?\b|(?<!%">)(?<!")0\.68\b')  # An axis has a tick at 0.68.
    assert [name for name, data in telling.items() if hidden.search(data)] == []
    assert [name for name, data in telling.items() if b"<b>0.72</b>" in data] != []


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("index.html", "Quiz Deadline 30 Jun 2030"),
        ("index.html", "4 teams · 8 runs"),
        ("quiz", "2 runs could be first"),
        ("quiz", "red / large 1 attempt"),
        ("quiz", "Waiting for a score blue / late"),
        ("quiz", "Disqualified blue / cheat: It used the answers."),
        ("quiz", "every run was scored again. The questions were put in order."),
        ("quiz/runs/red/small", "3rd of 5"),
        ("quiz/runs/red/large", "#17, 29 Jul 2026, 00:00 UTC, attempt 1 Commitc0ffee"),
        ("quiz/runs/blue/cheat", "Disqualified. It used the answers."),
        ("quiz/metrics/accuracy", "29 Jul 2026 red / large 0.9500 29 Jun 2026 blue / wide 0.9000"),
        ("quiz/submit", "9 in all"),
        ("prices/metrics/mae", "MAE puts the runs in the same order τ = 1.00"),
        ("prices/metrics/mae", "kind 9"),
        ("teams/red", "1 of 9 attempts used"),
        ("teams/red", "Example, of this team, holds a key"),
        ("teams/idle", "No runs on the board"),
        ("empty", "No scores yet"),
        ("single/compare", "It takes two"),
        ("judged", "Scores are pending"),
        ("judged/judging", "1,234 of 1,289"),
        ("judged/submit", "--accept"),
    ],
)
def test_a_page_says(site, page, words):
    path = site / page if page.endswith(".html") else site / page / "index.html"
    assert words.replace(" ", "") in text(path).replace(" ", "")


def test_a_run_shows_its_digest_and_signature(shown, site):
    page = text(site / "quiz/runs/red/large/index.html")
    sealed = shown.root / "submissions/red/quiz/large/run.zip.age"
    assert hashlib.sha256(sealed.read_bytes()).hexdigest() in page
    assert shown.leaderboard().standings.signature in page


def test_every_page_of_a_demo_board_says_so_and_no_other_board_does(site, quiz):
    assert [path for path in site.rglob("*.html") if b"Demo board" not in path.read_bytes()] == []
    quiz.run("build")
    assert "Demo board" not in text(quiz.root / "_site/index.html")


def test_retired_references_can_be_checked_from_the_site_alone(site):
    (digest, salt), _ = re.findall(
        r"digest (\w{64}) salt (\w{64})", text(site / "retired/about/index.html")
    )
    file = hashlib.sha256((site / "retired/references/live-v1/reference.json").read_bytes())
    assert hashlib.sha256(f"{salt}\nreference {file.hexdigest()}\n".encode()).hexdigest() == digest


def test_the_shown_command_submits_the_sample_run(quiz):
    fields = FIELDS | {"family": {"choices": ["it's a tree", "net"]}}
    required = ["description", "authors", "paper", "code", *fields]
    quiz.configure({"fields": fields, "rules": {"required": required}})
    quiz.run("build")
    folder = quiz.root / "_site/quiz"
    codes = (code.text for code in parse(folder / "submit/index.html").iter("code"))
    (command,) = (code for code in codes if "YOUR-RUN-FILE" in code)
    (sample,) = (folder / "sample").iterdir()
    filled = {"YOUR-RUN-FILE": sample, "your-team": "red"}
    *words, flag, repository = [filled.get(w, w) for w in shlex.split(command.replace("\\\n", ""))]
    assert (flag, repository) == ("--repo", "example/board")
    launcher = shlex.split(quiz.board.settings.launcher)
    assert words[: len(launcher)] == launcher and launcher[0] == "uvx"
    quiz.run(*words[len(launcher) :], "--local")
    quiz.run("check")


def test_submitted_text_stays_text_in_pages(site):
    assert text(site / "quiz/runs/hostile/run/index.html").count(HOSTILE) == 4
    assert [
        name for name, data in files(site).items() if b"<script>" in data and ".csv" not in name
    ] == []
    for path in [*site.glob("quiz/**/*.html"), *site.glob("teams/**/*.html")]:
        for element in parse(path).iter():
            assert not [name for name in element.attrib if name.startswith("on")]
            assert "javascript:" not in element.get("href", "")


def test_submitted_text_stays_text_in_downloads(site):
    assert rows(site, "quiz/live.json")[3]["description"] == HOSTILE
    row = list(csv.DictReader((site / "api/v1/quiz/live.csv").read_text("utf-8").splitlines()))[3]
    assert row["team_title"] == row["field_family"] == f"'{HOSTILE}"
    names = ElementTree.parse(site / "feed.xml").iterfind(f"{ATOM}entry/{ATOM}author/{ATOM}name")
    assert HOSTILE in [name.text for name in names]

    codes = parse(site / "quiz/runs/hostile/run/index.html").iter("code")
    (bibtex,) = (code.text for code in codes if code.text.startswith("@misc"))
    assert " and {A and B}}" in bibtex
    table = (site / "api/v1/quiz/live.tex").read_text("utf-8")
    for source in (bibtex, table.replace(r"\\{}", " ")):  # A long name is broken into lines.
        assert (
            r"\textbackslash{}input\textbraceleft{}x\textbraceright{} \textbraceright{}\%\$"
            in source
        )
        assert source.count("{") == source.count("}")


def test_an_organisers_text_stays_text_in_a_badge_and_a_preview(quiz):
    quiz.configure({"title": HOSTILE[:38], "summary": HOSTILE})
    edit(quiz.root / "site/board.yml", title=HOSTILE)
    quiz.run("build")
    site = quiz.root / "_site"
    assert ElementTree.parse(site / "badges/quiz.svg").find(".//{*}text").text == HOSTILE[:38]
    head = parse(site / "quiz/index.html").find("head")
    assert head.find("title").text == f"{HOSTILE[:38]} · {HOSTILE}"
    assert head.find("meta[@property='og:description']").get("content").startswith(HOSTILE)


def test_the_feed_is_newest_first_and_the_sitemap_has_every_page(site):
    entries = ElementTree.parse(site / "feed.xml").findall(f"{ATOM}entry")
    times = [entry.findtext(f"{ATOM}updated") for entry in entries]
    assert times == sorted(times, reverse=True)
    assert len({entry.findtext(f"{ATOM}id") for entry in entries}) == len(entries) == 25
    places = {place.text for place in ElementTree.parse(site / "sitemap.xml").iterfind(".//{*}loc")}
    pages = (name.removesuffix("index.html") for name in files(site) if name.endswith("index.html"))
    assert places == {f"https://example.github.io/board/{page}" for page in pages}


def test_a_board_with_nothing_on_it_has_a_site(tmp_path):
    box = Sandbox.empty(tmp_path)
    box.run("build")
    assert "No benchmarks yet" in text(box.root / "_site/index.html")
    assert ElementTree.parse(box.root / "_site/feed.xml").findall(f"{ATOM}entry") == []


def test_a_benchmark_with_a_final_split_alone_lists_its_runs_and_no_score(quiz):
    reference = f"final:reference={quiz.file('all.json', answers())}"
    quiz.run("benchmark", "add", "blind", "--task", "multiple-choice", "--ref", reference)
    quiz.submit("red", "a", answers(30, 13), slug="blind")
    quiz.score()
    quiz.run("build")
    page = text(quiz.root / "_site/blind/index.html")
    assert "Scores are sealed" in page and "Runs so far red / a" in page
    assert not (quiz.root / "_site/api/v1/blind").exists()


OWN_TASK = '''
from sealboard.plugin import task

@task(bounds=(0, 1))
def same(truth: str, prediction: str) -> float:
    """Whether the two are equal."""
    return float(truth == prediction)

@same.also()
def length(truth: str, prediction: str) -> float:
    """How long the prediction is."""
    return len(prediction)

same.version, same.changes = 2, {2: "Case now counts."}
'''


@pytest.mark.slow
def test_own_task_code_needs_consent_and_the_ladder_hides_its_other_metric(quiz):
    table = "".join(f"item{n},abcdefg\n" for n in range(10))
    reference = "reference=" + str(quiz.file("truth.csv", f"id,label\n{table}"))
    quiz.run(
        "benchmark", "add", "own", "--task", quiz.file("task.py", OWN_TASK), "--ref", reference
    )
    quiz.configure({"splits": {"live": {"ladder": True}}}, "own")
    quiz.submit("red", "a", f"id,prediction\n{table}", slug="own")
    code = quiz.root / "benchmarks/own/task.py"
    code.write_text(f"{OWN_TASK}# Changed since consent was given.\n", "utf-8")
    quiz.score("--trust-task")
    site = quiz.root / "_site"
    assert "--trust-task" in quiz.run("build").stderr and not (site / "own").exists()

    quiz.run("build", "--trust-task")
    assert "Case now counts." in text(site / "own/index.html")
    assert "Hidden by the Ladder" in text(site / "own/metrics/length/index.html")
    assert rows(site, "own/live.json")[0]["scores"] == {"same": 1}


def test_scores_of_an_earlier_scorer_keep_their_own_signature(quiz, monkeypatch):
    quiz.submit("red", "a", answers(30))
    quiz.score()
    made_by = quiz.leaderboard().standings.signature
    task = type(quiz.board.benchmark("quiz").task)
    monkeypatch.setattr(task, "version", task.version + 1)
    benchmark = quiz.board.benchmark("quiz")
    latest = benchmark.signature(benchmark.splits[0])
    quiz.run("build")
    site = quiz.root / "_site"
    assert latest != made_by
    assert [name for name, data in files(site).items() if latest.encode() in data] == []
    for name in ("quiz/about/index.html", "quiz/runs/red/a/index.html", "api/v1/quiz/live.json"):
        assert made_by in (site / name).read_text("utf-8")
    assert "names the version that made them" in text(site / "quiz/index.html")
