import io
import zipfile
from datetime import UTC, datetime

import pytest

from sealboard.errors import fault
from sealboard.importing import codabench
from sealboard.maintenance.authoring import current_references
from sealboard.tasks.program import sandbox
from tests.boards import Sandbox
from tests.importing.bundles import (
    PNG,
    PROGRAM,
    SCORER,
    VERSION_1,
    VERSION_2,
    answers,
    bundle,
    zipped,
)
from tests.leaks import leaks, public_files
from tests.tasks.program.support import need_sandbox, write

MIGRATING = VERSION_2.replace("name: Test,", "name: Test, auto_migrate_to_this_phase: true,")


@pytest.fixture
def box(tmp_path):
    return Sandbox.empty(tmp_path)


@pytest.fixture
def untried(monkeypatch):
    """No program can run, as on a system without a sandbox."""

    def refuse(*, consent):
        assert not consent
        raise fault("there is no sandbox", "Install it.")

    monkeypatch.setattr(sandbox, "require", refuse)


def bring(box, files, slug="birds", status=0):
    path = box.outside / f"{slug}.zip"
    path.write_bytes(zipped(files))
    return box.run("import", "codabench", path, "--slug", slug, status=status)


def sealed(box, slug):
    splits = current_references(box.board.benchmark(slug), box.key)
    return {
        kind: files["reference"].files["answers.csv"].decode() for kind, files in splits.items()
    }


def moment(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.slow
def test_an_imported_benchmark_takes_a_run_scores_it_and_is_built(box):
    need_sandbox()
    never_given = "      - {index: 4, key: duration}\n"
    done = bring(box, bundle(MIGRATING.replace(", ingestion_program: runner", "") + never_given))
    assert "did not fill when it was tried ('duration')" in done.stdout
    box.run("team", "add", "red", "--member", "example:1")
    run = box.file("answers.csv", answers("spring", count=4) + answers("autumn", count=9))
    box.submit("red", "first", run, slug="birds")
    box.score()
    box.run("reveal", "birds", "--early", key=True)
    box.run("check")
    assert "warning" not in box.run("build").output
    for kind, scores in (("live", "0.333,8.0,4.2"), ("final", "0.75,3.0,1.875")):
        (table,) = (box.root / "_site/api").rglob(f"{kind}.csv")
        assert f"red,first,{scores}" in table.read_text("utf-8")
    about = (box.root / "_site/birds/about/index.html").read_text("utf-8")
    assert "Listen closely." in about and "pages/birds-terms/" in about
    submit = (box.root / "_site/birds/submit/index.html").read_text("utf-8")
    assert "--accept" in submit and "pages/birds-terms/" in submit.partition('id="terms"')[2]


def test_each_phase_is_a_benchmark_with_its_own_rules(box, untried):
    done = bring(box, bundle())
    assert box.board.slugs == ["birds-1", "birds-2"]
    assert sealed(box, "birds-1") == {"live": answers("spring")}
    assert sealed(box, "birds-2") == {"live": answers("autumn")}
    first, second = (box.board.benchmark(slug) for slug in box.board.slugs)
    assert (first.title, first.settings.summary) == ("Birds: Practice", "Name the bird.")
    rules = [benchmark.settings.rules for benchmark in (first, second)]
    assert [(r.opens, r.deadline, r.attempts_per_day, r.attempts_total) for r in rules] == [
        (moment(2020, 1, 2), moment(2999, 1, 31), 5, 12),
        (moment(2999, 2, 1, 12, 30), None, None, 100),
    ]
    assert [(m.name, m.title, m.lower_is_better) for m in first.metrics] == [
        ("share-right", "Right", False),
        ("wrong", "Mistakes", True),
        ("mean", "mean", False),
    ]
    assert (first.settings.precision, first.task.settings["seconds"]) == (3, 90)
    assert first.task.program.files["score.py"].decode() == SCORER
    assert (box.root / "site" / box.board.settings.logo).read_bytes() == PNG
    terms = (box.root / "site/pages/birds-terms.md").read_text("utf-8")
    assert terms == "# Birds: terms\n\nBe *fair*.\n"
    for words in ("('runner')", "Docker", "hidden columns ('inner')"):
        assert words in done.stdout
    assert "untried" in done.stderr


def test_codalabs_version_with_wrapped_zips_and_a_migrating_phase(box, untried):
    files = {name: data for name, data in bundle(VERSION_1).items() if "scorer" not in name}
    wrapped = {f"scorer/{name}": text for name, text in PROGRAM.items()}
    files["scorer.zip"] = zipped(wrapped | {"__MACOSX/scorer/._score.py": "x"})
    inner = {f"birds/v1/{name}": data for name, data in files.items()}
    bring(box, {"download.zip": zipped(inner | {"__MACOSX/birds/._competition.yaml": "x"})})
    assert sealed(box, "birds") == {"live": answers("spring"), "final": answers("autumn")}
    benchmark = box.board.benchmark("birds")
    assert benchmark.settings.rules.deadline == moment(2999, 2, 1)
    assert [(m.name, m.lower_is_better) for m in benchmark.metrics] == [
        ("share-right", False),
        ("wrong", True),
    ]
    assert set(benchmark.task.program.files) == set(PROGRAM)


def test_codalabs_average_is_one_of_ranks_and_is_left_out(box, untried):
    average = "    both: {leaderboard: *RESULTS, computed: {operation: Avg, fields: 'wrong, x'}}\n"
    done = bring(box, bundle(VERSION_1 + average, **{"scorer.zip": zipped(PROGRAM)}))
    assert "columns computed from ranks ('both')" in done.stdout
    assert "the column that ranked is left out" in done.stderr


def test_a_warning_about_the_program_of_several_phases_is_given_once(box, untried):
    done = bring(box, bundle(**{"scorer/charts.py": "import matplotlib"}))
    assert done.stderr.count("('matplotlib')") == 1


def test_a_folder_gives_the_same_as_its_zip(box, untried, tmp_path):
    other = Sandbox.empty(tmp_path / "other")
    bring(box, bundle())
    other.run("import", "codabench", write(other.outside / "b", bundle()), "--slug", "birds")
    first, second = (
        {name: data for name, data in one.files().items() if name.startswith("benchmarks/")}
        for one in (box, other)
    )
    assert first.keys() == second.keys()
    assert all(
        name.endswith((".age", "ledger.yml")) for name in first if first[name] != second[name]
    )


PARALLEL = VERSION_1.replace("auto_migration: True", "parent_phasenumber: 0").replace(
    "  1: {", "  0: {phasenumber: 0, is_parallel_parent: true}\n  1: {parent_phasenumber: 0, "
)
SHAPES = {
    "several tasks": (
        VERSION_2.replace("tasks: [7]", "tasks: [7, 3]"),
        {"birds-1-1": ["live"], "birds-1-2": ["live"], "birds-2": ["live"]},
    ),
    "parallel phases": (PARALLEL, {"birds-1": ["live"], "birds-2": ["live"]}),
    "migration to another program": (
        MIGRATING.replace("index: 3, name", "scoring_program: other, index: 3, name"),
        {"birds-1": ["live"], "birds-2": ["live"]},
    ),
    "a hidden leaderboard": (
        VERSION_2.replace("- primary_index: 1", "- hidden: true"),
        {"birds-1": ["final"], "birds-2": ["final"]},
    ),
    "references on the server": (
        VERSION_2.replace("./autumn.zip", "af5e8c26-0000-485a-a8b9-a572dd88d828"),
        {"birds-1": ["live"], "birds-2": []},
    ),
    "no references yet": (MIGRATING.replace("./autumn.zip", "null"), {"birds": ["live"]}),
    "a program that may hold its answers": (
        VERSION_2.replace("./autumn.zip", "null, scoring_program: other"),
        {"birds": ["live"]},
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_phases_and_tasks_become_benchmarks_and_splits(box, untried, shape):
    settings, expected = SHAPES[shape]
    bring(box, bundle(settings, **{"other.zip": zipped(PROGRAM | {"more.py": "pass"})}))
    assert {slug: list(sealed(box, slug)) for slug in box.board.slugs} == expected


def test_the_fact_sheet_becomes_fields(box, untried):
    sheet = """fact_sheet: {
      "Extra Data": {"type": "checkbox", "title": "More?", "selection": [true, false]},
      "code": {"type": "select", "selection": ["a", 2], "is_required": "true"}}"""
    bring(box, bundle(MIGRATING + sheet))
    settings = box.board.benchmark("birds").settings
    fields = {name: (field.type, field.choices) for name, field in settings.fields.items()}
    assert fields == {"extra-data": ("flag", []), "question-2": ("text", ["a", "2"])}
    assert settings.rules.required == ["question-2"]


def test_nothing_that_holds_references_is_copied(box, untried):
    later = "name: Test, public_data: later,"
    settings = VERSION_2.replace("name: Test,", later) + "solutions: [{path: best, tasks: [7]}]"
    copies = {
        "scorer/tests/truth.txt": answers("autumn").replace("\n", "\r\n"),
        "kit/old.zip": zipped({"inner.zip": zipped({"a.csv": answers("autumn")})}),
        "kit/sample_result_submission/answers.csv": answers("spring"),
        "best/answers.csv": answers("spring"),
        "later/questions.txt": "zqxquestion",
        "pages/overview.html": "<p>Look: <img src='bird.png'></p>",
        "pages/bird.png": PNG + b"\n" + answers("spring").encode(),
    }
    done = bring(box, bundle(settings, **copies))
    box.run("build")
    assert leaks(["zqxanswer", "zqxquestion"], public_files(box.root) | {"": done.output}) == []
    kit = (box.root / "benchmarks/birds-1/public/starting-kit.zip").read_bytes()
    assert zipfile.ZipFile(io.BytesIO(kit)).namelist() == ["README.md"]
    for name in ("tests/truth.txt", "old.zip", "bird.png", "best", "later"):
        assert f"'{name}'" in done.stdout


FAULTS = {
    "no competition.yaml": {"a.txt": "a", "b.txt": "b"},
    "several bundles": {"a/competition.yaml": "", "b/competition.yaml": ""},
    "line 2: this is not valid YAML": bundle("title: a\n  b: c"),
    "has no settings": bundle("words"),
    "('phases.1.end'). Write a time": bundle(VERSION_2.replace("1-31-2999", "2999-02-31")),
    "('phases')": bundle("version: 2"),
    "no task has": bundle(VERSION_2.replace("[7]", "[8]")),
    "no phase can be imported": bundle(VERSION_2.replace("scorer/", "../elsewhere")),
    "no leaderboard shows": bundle(VERSION_2.partition("leaderboards")[0]),
    "its code holds references": bundle(**{"scorer/truth.py": f"T = {answers('autumn')!r}"}),
    "no file named metadata": bundle(
        VERSION_2.replace("index: 3, name", "scoring_program: kit, index: 3, name")
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_bundle_that_cannot_be_imported_leaves_the_board_as_it_was(box, untried, message):
    before = box.files()
    assert message in bring(box, FAULTS[message], status=1).stderr
    assert box.files() == before


def test_a_failure_to_write_takes_back_the_benchmarks(box, untried):
    (box.root / "site/images").write_text("A file, where a folder is needed.")
    before = box.files()
    bring(box, bundle(), status=1)
    assert (box.files(), box.board.slugs) == (before, [])


def test_a_second_import_says_what_to_do_and_keeps_the_boards_logo(box, untried):
    bring(box, bundle())
    before = box.files()
    assert "give another --slug" in bring(box, bundle(), status=1).stderr
    assert box.files() == before
    bring(box, bundle(), "again")
    assert before.items() <= box.files().items()
    assert "![Logo]" in (box.root / "benchmarks/again-1/README.md").read_text("utf-8")


def test_a_bundle_inside_the_board_is_refused(box):
    folder = write(box.root / "bundle", bundle())
    done = box.run("import", "codabench", folder, "--slug", "birds", status=1)
    assert "must not lie inside the board" in done.stderr


def test_a_download_that_is_too_large_for_git_is_listed(box, untried, monkeypatch):
    monkeypatch.setattr(codabench, "_LARGEST_DOWNLOAD", 5)
    assert "('kit'). Host them elsewhere" in bring(box, bundle()).stdout
    assert not (box.root / "benchmarks/birds-1/public").exists()


def test_a_program_in_python_2_is_named(box, untried):
    done = bring(box, bundle(**{"scorer/old.py": "if 1:\n\tprint 'a'", "scorer/b.py": "print (1)"}))
    assert "Python 2, which cannot run here ('old.py')" in done.stderr
