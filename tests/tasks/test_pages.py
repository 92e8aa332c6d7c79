"""The pages of these tasks, run as they are written."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from sealboard.plugin import check_task
from tests.support import ROOT, program, sealboard


def follow(page, folder):
    """Save a page's Python files and run its commands. Return what sealboard printed."""
    text, printed = (ROOT / "docs" / "tasks" / page).read_text("utf-8"), []
    for name, code in re.findall(r"^```python\n# (\S+)\n(.*?)^```", text, re.M | re.S):
        (folder / name).write_text(code, "utf-8")
    script = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S))
    for line in script.replace("\\\n", "").splitlines():
        command, _, rest = line.partition(" ")
        if command == "cd":
            folder /= rest
        elif command == "sealboard":
            printed.append(sealboard(*shlex.split(rest), cwd=folder).stdout)
        elif command == "python":
            subprocess.run([sys.executable, rest], cwd=folder, check=True)
        else:
            subprocess.run([program("bash"), "-ec", line], cwd=folder, check=True)
    return printed


def live_scores(site, slug):
    [row] = json.loads((site / "api" / "v1" / slug / "live.json").read_bytes())["rows"]
    assert set(row["intervals"]) == set(row["scores"])
    return row["scores"]


@pytest.mark.slow
def test_the_tutorial_leads_from_a_function_to_a_leaderboard(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    printed = follow("own.md", tmp_path)
    assert "0.5000" in printed[0] and "0.7500" in printed[-1]
    site = tmp_path / "quiz" / "_site"
    assert live_scores(site, "animals") == {"word-overlap": 0.5, "length-ratio": 0.82}
    page = (site / "animals" / "metrics" / "word-overlap" / "index.html").read_text("utf-8")
    assert "The words that an answer shares" in page
    assert not list(tmp_path.rglob("__pycache__"))
    check_task(tmp_path / "tags.py", tmp_path / "found.csv", {"reference": tmp_path / "tags.csv"})

    code = tmp_path / "quiz" / "benchmarks" / "animals" / "task.py"
    code.write_text(code.read_text("utf-8").replace("wanted | given", "wanted"), "utf-8")
    score = "score", "--key-file", tmp_path / "quiz.key"
    assert "--trust-task" in sealboard(*score, cwd=site.parent, status=1).stderr
    sealboard(*score, "--trust-task", cwd=site.parent)
    sealboard("build", "--trust-task", cwd=site.parent)
    assert live_scores(site, "animals")["word-overlap"] == 0.667


@pytest.mark.slow
def test_the_page_on_text_leads_from_two_references_to_a_leaderboard(tmp_path):
    assert "nrefs:2" in follow("text.md", tmp_path)[0]
    # Of the n-grams of each line, 8 of 8, 6 of 7, 3 of 6 and 1 of 5 are in a reference.
    bleu = 100 * (6 / 7 * 3 / 6 * 1 / 5) ** (1 / 4)
    assert live_scores(tmp_path / "news/_site", "de-en")["bleu"] == pytest.approx(bleu, abs=0.05)


@pytest.mark.parametrize(
    ("page", "board", "slug", "metric", "whole"),
    [
        ("classification.md", "pets", "species", "accuracy", "0.9500"),
        ("ranking.md", "search", "passages", "mrr", "0.8875"),
    ],
)
@pytest.mark.slow
def test_a_page_leads_from_answers_to_a_leaderboard(tmp_path, page, board, slug, metric, whole):
    assert whole in follow(page, tmp_path)[0]
    assert 0.75 < live_scores(tmp_path / board / "_site", slug)[metric] <= 1
