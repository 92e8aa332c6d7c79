import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from sealboard import evaluate
from sealboard.evaluation.evaluator import run_names
from tests.support import sealboard

TRUTH = {f"q{number}": number % 4 for number in range(40)}
COMMAND = ("eval", "multiple-choice", "--ref", "reference=truth.json")


def right_on(count):
    """A run that has the first `count` questions right."""
    return {key: (index + (row >= count)) % 4 for row, (key, index) in enumerate(TRUTH.items())}


@pytest.fixture
def folder(tmp_path):
    questions = {
        key: {"category": "early" if row < 10 else "late"} for row, key in enumerate(TRUTH)
    }
    contents = {
        "truth": TRUTH,
        "questions": questions,
        "good": right_on(36),
        "close": right_on(35),
        "poor": right_on(8),
    }
    for name, content in contents.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content), "utf-8")
    return tmp_path


@pytest.fixture
def run(folder):
    return lambda *arguments, status=0: sealboard(*COMMAND, *arguments, cwd=folder, status=status)


def words(text):
    return [line.split() for line in text.splitlines()]


def test_the_table_shows_the_score_its_direction_and_the_signature(run):
    header, row, _, signature = words(run("good.json").stdout)
    assert (header, row) == (["run", "accuracy", "↑"], ["good", "0.9000"])
    assert signature[1].startswith("multiple-choice|v2|")


def test_json_of_one_run_has_exactly_the_promised_keys(run):
    [found] = json.loads(run("good.json", "--json").stdout)
    assert list(found) == ["run", "scores", "signature", "warnings"]
    assert (found["run"], found["scores"], found["warnings"]) == ("good", {"accuracy": 0.9}, [])


def test_each_item_is_shown_on_request_in_every_format(run):
    [found] = json.loads(run("good.json", "--json", "--per-item").stdout)
    assert found["items"]["q39"] == {"accuracy": 0.0, "choice": 0, "rule": "index"}
    assert run("good.json", "--csv", "--per-item").stdout.endswith("good,q39,0.0,0,index\n")
    assert ["q9", "poor", "0.0000", "2", "index"] in words(
        run("good.json", "poor.json", "--per-item").stdout
    )


def test_several_runs_are_compared_in_pairs(run):
    arguments = ("poor.json", "good.json", "close.json")
    poor, good, close = json.loads(run(*arguments, "--json").stdout)
    assert [found["rank_range"] for found in (poor, good, close)] == [[3, 3], [1, 2], [1, 2]]
    low, high = good["intervals"]["accuracy"]
    assert 0.7 < low < 0.9 < high <= 1
    gap = good["differences"]["close"]["accuracy"]
    assert gap["difference"] == pytest.approx(1 / 40)
    assert gap["interval"][1] - gap["interval"][0] < high - low  # Pairing removes shared noise.
    assert verdicts(run(*arguments).stdout) == {"poor": "real", "close": "too close to call"}


def verdicts(printed):
    lines = printed.partition("the gap is\n")[2].partition("\n\n")[0].splitlines()
    return {line.split()[0]: line.partition("]")[2].strip() for line in lines}


def test_a_run_that_could_be_first_is_behind_for_that_pair_alone(run, folder):
    counts = range(36, 24, -1)
    for count in counts:
        (folder / f"r{count}.json").write_text(json.dumps(right_on(count)), "utf-8")
    arguments = [f"r{count}.json" for count in counts]
    _, *others = json.loads(run(*arguments, "--json").stdout)
    told = verdicts(run(*arguments).stdout)
    alone = [
        found["run"]
        for found in others
        if found["rank_range"][0] == 1
        and found["differences"]["r36"]["accuracy"]["interval"][1] < 0
    ]
    assert alone and {told[name] for name in alone} == {"real for this pair alone"}


def test_a_runs_interval_does_not_depend_on_its_company(run):
    [alone] = json.loads(run("good.json", "--json", "--intervals").stdout)
    _, beside = json.loads(run("poor.json", "good.json", "--json").stdout)
    assert alone["intervals"] == beside["intervals"]


def test_scores_are_broken_down_by_category(run):
    arguments = ("poor.json", "--ref", "questions=questions.json")
    [found] = json.loads(run(*arguments, "--json").stdout)
    assert found["breakdowns"]["category"] == {
        "early": {"items": 10, "scores": {"accuracy": 0.8}},
        "late": {"items": 30, "scores": {"accuracy": 0.0}},
    }
    assert ["early", "10", "0.8000", "1.0000"] in words(run(*arguments, "good.json").stdout)


def test_warnings_go_to_standard_error_and_into_json(run, folder):
    (folder / "short.json").write_text('{"q0": 0}', "utf-8")
    result = run("short.json", "--json")
    [warning] = json.loads(result.stdout)[0]["warnings"]
    assert "39 of 40 questions missing" in warning
    assert result.stderr == f"warning: {warning}\n"


def test_every_bad_run_is_told_and_the_good_ones_are_scored(run, folder):
    (folder / "old").mkdir()
    (folder / "old" / "cut.json").write_text('{"q0": ', "utf-8")
    result = run("old/cut.json", "good.json", "absent.json", "--json", status=1)
    assert [found["run"] for found in json.loads(result.stdout)] == ["good"]
    cut, absent = result.stderr.splitlines()
    assert cut.startswith(f"error: {Path('old/cut.json')}, line 1: the JSON is cut off")
    assert absent.startswith("error: absent.json: no such file")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--json", "--csv"], 2, "not both"),
        (["--ref", "questions.json"], 2, "ROLE=FILE"),
        (["--ref", "question=questions.json"], 1, "Did you mean 'questions'?"),
        (["--metric", "acuracy"], 1, "Did you mean 'accuracy'?"),
        (["--option", "index-base=2"], 1, "one of 0, 1"),
    ],
)
def test_mistakes_are_explained(run, arguments, status, message):
    result = run("good.json", *arguments, status=status)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_name_stays_text_in_csv(run, folder):
    (folder / "good.json").rename(folder / "=1+1.json")
    [row] = csv.DictReader(run("=1+1.json", "--csv").stdout.splitlines())
    assert (row["run"], row["accuracy"]) == ("'=1+1", "0.9")


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (
            ["a/mine.txt.gz", "b.tar.gz", "model-2.5-7b.json", "x.label"],
            ["mine", "b", "model-2.5-7b", "x"],
        ),
        (["a/run.json", "b/run.json", "c/other.json"], ["a/run", "b/run", "other"]),
        (["a/out/run.json", "b/out/run.json"], ["a/out/run", "b/out/run"]),
        (["run.json", "run.csv"], ["run.json", "run.csv"]),
        (["run.json", "run.json"], ["run (1)", "run (2)"]),
    ],
)
def test_runs_are_named_by_their_files(paths, names):
    assert run_names(list(map(Path, paths))) == names


def test_the_signature_follows_content_and_options_but_not_packing(folder):
    def signature(reference, **options):
        return evaluate("multiple-choice", TRUTH, {"reference": reference}, options).signature

    plain, packed = folder / "truth.json", folder / "packed.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    assert signature(plain) == signature(str(packed))
    assert (
        len({signature(plain), signature(folder / "good.json"), signature(plain, option_count=4)})
        == 3
    )


def test_an_evaluation_gives_a_frame_of_items(folder):
    result = evaluate("multiple-choice", folder / "good.json", references={"reference": TRUTH})
    frame = result.to_frame()
    assert (result.run, frame["accuracy"].sum(), frame.loc["q2", "choice"]) == ("good", 36, 2)


def test_scoring_answers_imports_no_slow_library(folder):
    command = [sys.executable, "-X", "importtime", "-m", "sealboard", *COMMAND, "good.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"pandas", "pyarrow", "pydantic", "rich", "scipy", "sklearn"})


def test_an_items_value_is_the_score_that_it_would_have_alone():
    result = evaluate("regression", {"a": 4, "b": 2}, {"reference": {"a": 1, "b": 2}})
    assert result.items["a"]["rmse"] == 3  # Not the squared error, 9.
    assert "r2" not in result.items["a"]


def test_an_undefined_score_is_null_or_a_dash(tmp_path):
    (tmp_path / "truth.csv").write_text("id,target\na,1\nb,2\nc,3\n", "utf-8")
    (tmp_path / "flat.csv").write_text("id,prediction\na,2\nb,2\nc,2\n", "utf-8")
    command = ("eval", "regression", "flat.csv", "--ref", "reference=truth.csv", "--intervals")
    command += ("--metric", "spearman", "--metric", "mae")
    [found] = json.loads(sealboard(*command, "--json", cwd=tmp_path).stdout)
    assert found["scores"] == {"spearman": None, "mae": pytest.approx(2 / 3)}
    assert found["intervals"]["spearman"] is None
    header, row, *_ = words(sealboard(*command, cwd=tmp_path).stdout)
    assert (header, row[:3]) == (["run", "spearman", "↑", "mae", "↓"], ["flat", "–", "0.6667"])


def test_a_task_may_be_a_python_file(folder):
    (folder / "near.py").write_text(
        "from sealboard.plugin import task\n\n"
        "@task\n"
        "def near(truth: float, prediction: float) -> float:\n"
        "    return abs(truth - prediction) <= 1\n",
        "utf-8",
    )
    result = sealboard("eval", "near.py", "good.json", *COMMAND[2:], "--json", cwd=folder)
    assert json.loads(result.stdout)[0]["scores"] == {"near": 39 / 40}  # Only 0 for 3 is far.
