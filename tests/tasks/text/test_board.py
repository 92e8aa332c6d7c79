"""A translation benchmark with two references, on a board."""

import json
import random
import subprocess
import sys

import pytest

from tests.support import sealboard
from tests.tasks.text.test_files import CASES

pytestmark = pytest.mark.slow

WITHOUT_SACREBLEU = """
import importlib.metadata, sys
def version(name, found=importlib.metadata.version):
    return found("absent" if name == "sacrebleu" else name)
importlib.metadata.version, sys.modules["sacrebleu"] = version, None
from sealboard.cli import main
main()
"""
BOTH = "--ref=reference=../a.en", "--ref=reference=../b.en"
KEY = "--key-file=../board.key"
SUBMIT = "submit", "news", "../run.en", "--team=example", "--local"


@pytest.fixture
def board(tmp_path):
    for name, words in (("a", "is in port"), ("b", "has come home"), ("run", "has come home")):
        (tmp_path / f"{name}.en").write_text("".join(f"Ship {n} {words}\n" for n in range(30)))
    sealboard("init", "board", "--key-file=board.key", "--install=sealboard", cwd=tmp_path)
    sealboard("team", "add", "example", "--member=example-login:1", cwd=tmp_path / "board")
    return tmp_path / "board"


def published(board):
    sealboard("score", KEY, cwd=board)
    sealboard("build", cwd=board)
    return json.loads((board / "_site/api/v1/news/live.json").read_bytes())


def test_references_are_added_corrected_and_dropped(board):
    adding = "benchmark", "add", "news", "--task=translation", *BOTH, "--final-share=0.5"
    assert "reference, reference-2 (sealed)" in sealboard(*adding, cwd=board).stdout
    sealboard(*SUBMIT, "--name=first", cwd=board)
    live = published(board)
    assert live["rows"][0]["scores"] == {"bleu": 100, "chrf": 100}
    assert "bleu(nrefs:2|" in live["signature"]

    update = "benchmark", "update", "news", KEY
    sealboard(*update, "--ref=reference=../a.en", cwd=board)
    live = published(board)
    assert live["rows"][0]["scores"]["bleu"] < 20 and "bleu(nrefs:1|" in live["signature"]
    sealboard(*update, *BOTH, cwd=board)
    assert published(board)["rows"][0]["scores"]["bleu"] == 100
    assert "Nothing changes" in sealboard(*update, *BOTH, cwd=board).stdout

    sealboard("retire", "news", "--early", KEY, cwd=board)
    assert (board / "benchmarks/news/references/live-v3/reference-2.json").is_file()
    assert published(board)["rows"][0]["scores"]["bleu"] == 100
    sealboard("check", cwd=board)


@pytest.mark.parametrize("name", CASES)
def test_a_correction_keeps_each_item_in_its_split(board, name):
    (run, files), arguments = CASES[name], []
    for role, file in {**files, "run": run}.items():
        (board.parent / role).write_bytes(file.data)
        if role != "run":
            arguments.append(f"--{'ref' if 'reference' in role else 'public'}={role}=../{role}")
    adding = "benchmark", "add", "news", f"--task={name}", "--final-share=0.5"
    assert not sealboard(*adding, *arguments, cwd=board).stderr
    sealboard("submit", "news", "../run", "--team=example", "--local", "--name=first", cwd=board)
    (board.parent / "reference").write_bytes(files["reference"].data.replace(b"zq", b"qz"))
    told = sealboard("benchmark", "update", "news", KEY, *arguments, cwd=board).output
    assert told.count("keeps 6 items, gains 0 and loses 0") == 2 and "warning" not in told
    [row] = published(board)["rows"]
    assert set(row["intervals"]) == set(row["scores"])
    assert not sealboard("check", cwd=board).stderr


def test_a_second_reference_is_as_secret_as_the_first(board):
    adding = "benchmark", "add", "news", "--task=translation", *BOTH
    for public in ("--public=source=../b.en", "--public=reference-3=../run.en"):
        assert "holds answers" in sealboard(*adding, public, cwd=board, status=1).stderr
    sealboard(*adding, cwd=board)
    (board / "benchmarks/news/public/reference-2.en").write_text("Ship\n")
    assert "named as answers" in sealboard("check", cwd=board, status=1).stderr


def test_only_a_role_that_repeats_can_be_given_twice(board):
    for command in (["benchmark", "add", "news", "--task=tagging"], ["eval", "tagging", "run"]):
        assert "given twice" in sealboard(*command, *BOTH, cwd=board, status=2).stderr


def test_only_scoring_needs_the_extra(board):
    def bare(*arguments, status=0):
        command = [sys.executable, "-c", WITHOUT_SACREBLEU, *arguments]
        done = subprocess.run(command, cwd=board, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr

    bare("benchmark", "add", "news", "--task=translation", *BOTH)
    bare(*SUBMIT, "--name=first")
    bare("check")
    assert "sealboard[text]" in bare("score", KEY, status=1)
    assert "sealboard[text]" in bare("eval", "translation", "../run.en", *BOTH, status=1)
    sealboard("score", KEY, cwd=board)
    bare("build")
    [row] = json.loads((board / "_site/api/v1/news/live.json").read_bytes())["rows"]
    assert row["scores"]["bleu"] == 100


@pytest.mark.parametrize(
    ("form", "split", "tells"),
    [
        ("{mark}{noise}", "live", True),  # As in SQuAD 2.0.
        ("{noise}-{mark}", "final", True),
        ("{mark}{noise}", "open", False),
        ("{noise}", "live", False),
    ],
)
def test_ids_that_tell_which_questions_have_no_answer_are_warned_of(board, form, split, tells):
    rng = random.Random(1)
    kinds = [("56", ["a port"]), ("5a", [])] * 30
    answers = {form.format(mark=m, noise=rng.randbytes(6).hex()): texts for m, texts in kinds}
    (board.parent / "answers.json").write_text(json.dumps(answers))
    adding = "benchmark", "add", "quiz", "--task=short-answer"
    told = sealboard(*adding, f"--ref={split}:reference=../answers.json", cwd=board).stderr
    assert ("tell which questions have no answer" in told) == tells
