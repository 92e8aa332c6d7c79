import csv
import io
import json
import re

import pytest

from tests.boards import Sandbox, answers
from tests.render.visiting import page, published
from tests.results.test_real_suites import tweeteval

PAPERS = """Model,Team,Date,Accuracy,Source
Big,Example lab,2021-06-05,0.9,https://example.org/big
Small,,2019,0.6,
Small,,2020-03,0.7,
"""


def report(box, text, *flags, slug="quiz", status=0):
    return box.run("report", slug, box.file("table.csv", text), *flags, status=status)


def stored(box, slug="quiz"):
    results = box.board.benchmark_or_suite(slug).reported.results
    return [(result.name or result.run, result.scores) for result in results]


def edit(box, old, new):
    path = box.root / "benchmarks/quiz/reported.yml"
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    return path


@pytest.fixture
def scored(quiz):
    quiz.submit("red", "one", answers(32, 10))
    quiz.submit("blue", "one", answers(20, 10))
    quiz.score()
    return quiz


@pytest.mark.slow
def test_they_stand_in_score_order_and_change_no_run(scored):
    before = published(scored)
    compare, headline = page(scored, "quiz/pairs.js"), r'(?s)<p class="verdict">.*?</p>'
    verdict = re.search(headline, page(scored, "quiz/index.html"))[0]
    report(scored, PAPERS)
    after, html = published(scored), page(scored, "quiz/index.html")
    assert after["rows"] == before["rows"] and page(scored, "quiz/pairs.js") == compare
    assert re.search(headline, html)[0] == verdict
    assert [(r["run"], r["scores"]["accuracy"], r["date"]) for r in after["reported"]] == [
        ("Big", 0.9, "2021-06-05"),
        ("Small", 0.7, "2020-03"),
        ("Small", 0.6, "2019"),
    ]
    order = re.findall(r'<tr data-(?:run="(.*?)"|unranked)', html)
    assert order == ["", "red/one", "", "", "blue/one"]
    assert 'href="https://example.org/big"' in html and ">Mar 2020<" in html
    rows = list(csv.DictReader(io.StringIO(page(scored, "api/v1/quiz/live.csv").lstrip("\ufeff"))))
    assert [(row["kind"], row["rank"]) for row in rows[1:3]] == [("run", "2"), ("reported", "")]
    assert r"Big$^\dagger$" in page(scored, "api/v1/quiz/live.tex")
    scored.run("audit", key=True)


def test_reading_again_adds_no_twins_and_takes_corrections(quiz):
    report(quiz, PAPERS)
    before = quiz.files()
    assert "3 unchanged" in report(quiz, PAPERS).stdout and quiz.files() == before
    corrected = PAPERS.replace("0.7,", "0.75,").replace("Big,", "Bigger,").replace("2019", "2018")
    assert "3 corrected" not in report(quiz, corrected.replace("Bigger", "Big")).stdout
    assert "1 corrected" in report(quiz, corrected).stdout
    assert stored(quiz) == [
        ("Bigger", {"accuracy": 0.9}),
        ("Small", {"accuracy": 0.6}),
        ("Small", {"accuracy": 0.75}),
    ]


def test_the_same_name_from_another_source_is_another_result(quiz):
    for source, score in (("a", 0.5), ("b", 0.6)):
        report(quiz, f"System,acc\nBERT,{score}\n", "--source", f"https://example.org/{source}")
    assert stored(quiz) == [("BERT", {"accuracy": 0.5}), ("BERT", {"accuracy": 0.6})]


def test_edits_comments_and_deletions_survive(quiz):
    report(quiz, PAPERS)
    edit(quiz, "name: Big", "name: Big one  # As its authors write it.")
    edit(quiz, "0.9}", "0.91}")
    edit(
        quiz,
        "- id: 2\n  name: Small\n  date: '2019'\n  split: live\n",
        "# By hand.\n- name: Mine\n",
    )
    path = edit(quiz, "0.6}", "0.1}")
    told = report(quiz, PAPERS.replace("0.7,", "0.75,").replace("0.9,", "0.92,")).stderr
    assert stored(quiz) == [
        ("Big one", {"accuracy": 0.91}),
        ("Mine", {"accuracy": 0.1}),
        ("Small", {"accuracy": 0.75}),
    ]
    assert "the edit stays" in told and "stays out" in told
    text = path.read_text("utf-8")
    assert "# As its authors write it.\n- id: 1" in text and "# By hand.\n- name: Mine" in text


@pytest.mark.parametrize(
    "text",
    [
        'Rank;System;Accuracy (%);Date\n1;A;"93,2";5 June 2021\n2;B;–;\n3;C;50;Jun 5, 2021\n',
        "Model,**Accuracy**,Date\n`A`,93.2\\*<sup>1</sup>,2021-06-05\nB,**--**,\n"
        "C,$50 \\pm 1$,5 Jun 2021",
        "# Results\n\n|#|Model|[Accuracy](#how)|Date\n|-|:--|--:|-\n|1|**A**|__93.2__|2021-06-05|\n"
        "|2|B\n|3|[C](https://example.org)|<b>50</b><sub>1</sub> (1.5)|2021-06-05\n\nNotes.",
        "Run\tacc\tPublished\nA\t93.2 ± 0.3\t2021-06-05 00:00:00\nC\t**50%**\t05.06.2021\n",
    ],
)
def test_tables_as_people_keep_them(quiz, text):
    report(quiz, text, "--percent")
    assert stored(quiz) == [("A", {"accuracy": 0.932}), ("C", {"accuracy": 0.5})]
    assert {r.date for r in quiz.board.benchmark("quiz").reported.results} == {"2021-06-05"}


def test_sources_are_the_links_of_a_readmes_table(quiz):
    told = report(
        quiz,
        "| Model | Accuracy | Paper / Source |\n|---|---|---|\n"
        "| a_b_c* | 0.9 (cased) | [[1] A, b](https://example.org/a_(b)) [c](http://c.org) |\n"
        "| [B](https://example.org/b) (ours) | 0.8 | - |\n"
        "| c:d\\|e | 0.7 | Tagging: a survey |\n",
    ).stderr
    assert [(r.name, r.source) for r in quiz.board.benchmark("quiz").reported.results] == [
        ("a_b_c*", "https://example.org/a_(b)"),
        ("B (ours)", "https://example.org/b"),
        ("c:d|e", None),
    ]
    assert "line 3: what follows a score in brackets is left out ('0.9 (cased)')" in told
    assert "line 5: a source has no link" in told


@pytest.mark.parametrize(
    ("flags", "read"),
    [
        ([], ("Example lab", "")),
        (["--column=Model=name"], ("Big", "")),
        (["--column=Name=team"], ("Big", "Example lab")),
    ],
)
def test_of_two_columns_that_could_hold_the_names_either_can_be_chosen(quiz, flags, read):
    report(quiz, "Rank,Name,Model,Accuracy\n1,Example lab,Big,0.9\n", *flags)
    assert [(r.name, r.team) for r in quiz.board.benchmark("quiz").reported.results] == [read]


def test_error_rates_are_fractions_though_they_have_no_upper_bound(quiz):
    said = quiz.file("text", "u1 the ferry\nu2 a boat\n")
    quiz.run("benchmark", "add", "speech", "--task=transcription", f"--ref=reference={said}")
    told = report(quiz, "Model,WER\nA,5.2\nB,7\nC,0.9\n", slug="speech", status=1).stderr
    assert "add --percent" in told
    report(quiz, "Model,WER,CER\nA,5.2%,0.02\nB,120%,1.1\nC,-,0.5\n", slug="speech")
    assert [scores for _, scores in stored(quiz, "speech")] == [
        {"wer": 0.052, "cer": 0.02},
        {"wer": 1.2, "cer": 1.1},
        {"cer": 0.5},
    ]
    quiz.run("suite", "add", "both", "--part=quiz", "--part=speech", "--overall=mean-rank")
    report(quiz, "Model,Quiz,Speech\nA,80,5\n", "--percent", slug="both")
    assert stored(quiz, "both") == [("A", {"quiz": 0.8, "speech": 0.05})]


def test_new_metrics_that_are_errors_put_the_lowest_first(quiz):
    headings = "Test perplexity,WER (%),Time ↓,Error detection F1,Answer"
    report(quiz, f"Model,{headings}\nA,1,2,3,4,5\n", "--new", slug="old")
    metrics = quiz.board.benchmark("old").reported.metrics.values()
    assert [metric.lower_is_better for metric in metrics] == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("other", "read"), [("22/02/2021", "2021-04-03"), ("2/22/2021", "2021-03-04")]
)
def test_a_column_of_dates_shows_which_part_is_the_day(quiz, other, read):
    report(quiz, f"Model,Date,Accuracy\nA,03/04/2021,0.5\nB,{other},0.6\n")
    assert [r.date for r in quiz.board.benchmark("quiz").reported.results] == [read, "2021-02-22"]


@pytest.mark.parametrize(
    ("text", "flags", "told"),
    [
        ("Model,Accuracy\nA,93.2\n", [], "add --percent"),
        ("Model,Accuracy\nA,0.5\nB,high\n", [], "line 3"),
        ("Model,Accuracy,Source\nA,0.5,javascript:alert(1)\n", [], "https://"),
        ("Model,Accuracy\nA,0.5\n", ["--source", "ftp://example.org"], "https://"),
        ("Model,Accuracy,Date\nA,0.5,03/04/2021\n", [], "2021-06-05"),
        ("Model,Points\nA,0.5\n", [], "--column HEADING=METRIC"),
        ("Model,Points\nA,0.5\n", ["--column", "Points=acuracy"], "accuracy"),
        ("Model,Points\nA,0.5\n", ["--column", "Pints=accuracy"], "Points"),
        ("Model,Accuracy\nA,0.5\n", ["--split", "open"], "no open split"),
        ("Model|Accuracy\n--|--\nA|0.5\n\n" * 2, [], "holds 2 tables"),
        ("Model,Accuracy\nA,8<br>5\nB,8*5\n", ["--percent"], "lines 2, 3: the value"),
        ("Entrant,Accuracy\nA,0.5\n", [], "HEADING=name"),
    ],
)
def test_a_bad_table_is_refused_whole(quiz, text, flags, told):
    before = quiz.files()
    assert told in report(quiz, text, *flags, status=1).stderr
    assert quiz.files() == before


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("0.9}", "90}", "outside 0 to 1"),
        ("{accuracy", "{acuracy", "no metric 'acuracy'"),
        ("https://", "javascript://", "https://"),
        ("format: 1", "format: 2", "Upgrade"),
    ],
)
def test_check_validates_the_stored_file(quiz, old, new, told):
    report(quiz, PAPERS)
    edit(quiz, old, new)
    assert told in quiz.run("check", status=1).stderr


@pytest.mark.slow
def test_ratings_follow_a_run_until_its_files_are_replaced(scored):
    def ratings():
        return {row["team"]: row["reported_scores"]["human"] for row in published(scored)["rows"]}

    table = "System,Human rating\nred/one,4.5\nblue,3\nReference,4.9\n"
    assert "Reference" in report(scored, table, "--column", "Human rating=human").stderr
    scored.run("rename", "team", "red", "rose")
    assert ratings() == {"rose": 4.5, "blue": 3}
    assert 'data-label="Human rating">4.5<' in page(scored, "quiz/index.html")
    scored.submit("blue", "one", answers(21, 10))
    scored.score()
    assert ratings() == {"rose": 4.5, "blue": None}


@pytest.mark.slow
def test_squad_has_reported_results_alone(tmp_path, data):
    box, table = Sandbox.empty(tmp_path), data / "squad2/history.csv"
    assert "--new" in box.run("report", "squad", table, status=1).stderr
    box.run("report", "squad", table, "--new")
    assert "186 unchanged" in box.run("report", "squad", table).stdout
    box.run("check")
    box.run("score")
    found = published(box, slug="squad")
    assert (found["rows"], len(found["reported"])) == ([], 186)
    assert found["reported"][0]["scores"] == {"em": 90.939, "f1": 93.214}
    html = page(box, "squad/metrics/f1/index.html")
    assert html.count(", reported</title>") == 186 and "2018</text>" in html
    box.run("team", "add", "red", "--member", "red-one:101")
    assert "takes no runs" in box.submit("red", "one", {}, slug="squad", status=1).stderr


@pytest.mark.slow
def test_tweetevals_published_rows_stand_beside_the_run(tmp_path, data):
    box, table = tweeteval(tmp_path, data), data / "tweeteval/history.csv"
    box.score()
    assert "--percent" in box.run("report", "tweeteval", table, status=1).stderr
    box.run("report", "tweeteval", table, "--percent")
    found = published(box, "open", "tweeteval")
    assert [row["rank"] for row in found["rows"]] == [1]
    rows = list(csv.DictReader(table.read_text("utf-8").splitlines()))
    rows.sort(key=lambda row: -float(row["ALL"]))
    assert len(found["reported"]) == len(rows) == 8
    for result, row in zip(found["reported"], rows, strict=True):
        assert (result["run"], result["source"]) == (row.pop("Model"), row.pop("Source") or None)
        figures = {
            name.lower().replace("all", "overall"): float(x) / 100 for name, x in row.items()
        }
        assert result["scores"] == pytest.approx(figures)
    assert page(box, "tweeteval/index.html").count("<tr data-unranked") == 8


@pytest.mark.slow
def test_a_suite_has_a_column_for_each_part(entered):
    before = published(entered, slug="exam")["rows"]
    table = "Model,Art,Law,Maths,Avg\nGiven,90,80,70,78\nWorked out,10,20,50,\nHalf,50,-,-,\n"
    report(entered, table, "--percent", slug="exam")
    found = published(entered, slug="exam")
    assert found["rows"] == before
    assert [result["scores"]["overall"] for result in found["reported"]] == [0.78, 0.325, None]
    law = json.loads(page(entered, "api/v1/law/live.json"))["reported"]
    assert [result["scores"]["accuracy"] for result in law] == [0.8, 0.2]


@pytest.mark.slow
@pytest.mark.parametrize("slug", ["exam", "art"])
def test_a_visitor_can_hide_and_search_them(entered, browser, slug):
    report(entered, "Model,Art,Law,Maths\n<b>Big</b>,1,1,1\nSmall,0.1,0.1,0.1\n", slug="exam")
    entered.run("build")
    tab, errors = browser.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.goto((entered.root / f"_site/{slug}/index.html").as_uri())
    names = tab.locator("tbody tr:not(.group) .run")
    static = names.all_inner_texts()
    assert ["<b>Big</b>", "reported"] in [name.split() for name in static[:2]]
    tab.get_by_text("Scored only").click()
    assert names.all_inner_texts() == [name for name in static if "reported" not in name]
    assert "reported=hide" in tab.url
    tab.get_by_text("With reported").click()
    assert names.all_inner_texts() == static
    tab.fill("[name=q]", "small")
    assert names.count() == 1 and errors == []


def test_on_a_phone_their_names_line_up_with_those_of_the_runs(entered, browser):
    report(entered, "Model,Art,Law,Maths\nBig,1,1,1\n", slug="exam")
    entered.run("build")
    tab = browser.new_page(viewport={"width": 360, "height": 800})
    tab.goto((entered.root / "_site/art/index.html").as_uri())
    rank, name, other = (
        tab.locator(cell).first.bounding_box()
        for cell in ("tr.reported .rank", "tr.reported .run", "tr[data-run] .run")
    )
    assert rank["x"] + rank["width"] <= name["x"] == other["x"]
