"""The real MediaEval 2016 campaign, from an empty folder to its final leaderboard."""

import json
import re
import shutil

import pytest

from tests.boards import Sandbox
from tests.leaks import leaks, public_files

SLUG = "person-discovery"
SPLITS = {
    "live:reference": "reference.2016-09-14.txt",
    "live:subset": "test.leaderboard",
    "final:reference": "reference.2016-10-16.txt",
    "final:subset": "test.eval",
    "final:queries": "queries.txt",
}
PRECISION = 6  # More than the default, so that a final score cannot turn up by chance.


@pytest.fixture(scope="module")
def source(data):
    return data / "person-discovery-2016"


@pytest.fixture(scope="module")
def expected(source):
    """The official scores, by split and then by `team/run`."""
    official = json.loads((source / "expected.json").read_bytes())
    runs = sorted(path.name.removesuffix(".txt.gz") for path in (source / "runs").iterdir())
    return {
        split: {run.replace("_", "/"): official[run][split] for run in runs}
        for split in ("live", "final")
    }


@pytest.fixture(scope="module")
def campaign(source, expected, tmp_path_factory):
    """The board before the reveal, and all that its commands printed."""
    box = Sandbox.empty(tmp_path_factory.mktemp("campaign"))
    references = [f"--ref={role}={source / name}" for role, name in SPLITS.items()]
    told = [box.run("benchmark", "add", SLUG, "--task", "person-discovery-2016", *references)]
    box.configure({"precision": PRECISION, "live-scores": None}, SLUG)
    for number, team in enumerate(sorted({run.split("/")[0] for run in expected["live"]}), 1):
        told.append(box.run("team", "add", team, "--member", f"example-{number}:{number}"))
    for team, name in (run.split("/") for run in expected["live"]):
        flags = ["--primary"] if name == "primary" else []
        box.submit(team, name, source / "runs" / f"{team}_{name}.txt.gz", *flags, slug=SLUG)
    told += [box.run("check"), box.score(), box.run("build"), box.run("audit")]
    return box, "".join(result.output for result in told)


def assert_published(box, split, official):
    rows = json.loads((box.root / f"_site/api/v1/{SLUG}/{split}.json").read_bytes())["rows"]
    best_first = sorted(official, key=lambda run: -official[run]["map@10"])
    assert [f"{row['team']}/{row['run']}" for row in rows] == best_first
    assert [row["rank"] for row in rows] == list(range(1, 13))
    for row, run in zip(rows, best_first, strict=True):
        assert row["scores"] == pytest.approx(official[run], abs=1e-6)
        assert row["rank_range"][0] <= row["rank"] <= row["rank_range"][1]
        for metric, (low, high) in row["intervals"].items():
            assert low <= row["scores"][metric] <= high


def scores_in(text, official):
    """Return the official scores that a text holds, to five decimals or more."""
    numbers = {float(number) for number in re.findall(r"(?<![\d.])0\.\d{5,}", text)}
    scores = {score for run in official.values() for score in run.values()}
    return {score for score in scores if any(abs(score - n) < 6e-7 for n in numbers)}


def everything(box, told):
    return public_files(box.root) | {"output": told.encode()}


def test_the_live_leaderboard_is_the_official_one(campaign, expected):
    assert_published(campaign[0], "live", expected["live"])


def test_no_public_place_holds_a_reference_row_or_a_query_name(campaign, source):
    files = (source / name for role, name in SPLITS.items() if not role.endswith("subset"))
    lines = {line for file in files for line in file.read_text("utf-8").splitlines() if line}
    names = {name for line in lines if "_" in (name := line.split()[-1])}
    # A name of one word could be an English word, so it is sought with the rest of its row.
    rows = {line for line in lines if " " in line and line.split()[-1] not in names}
    assert len(names) > 500
    assert leaks(names | rows, everything(*campaign)) == []


def test_no_public_place_holds_a_final_score_before_the_reveal(campaign, expected):
    text = b"\n".join(everything(*campaign).values()).decode(errors="replace")
    assert scores_in(text, expected["final"]) == set()
    assert len(scores_in(text, expected["live"])) > 30, "the search does find what is published"
    assert not list(campaign[0].root.glob("**/final.*"))


def test_the_revealed_leaderboard_is_the_official_one_and_passes_an_audit(
    campaign, expected, tmp_path
):
    box = Sandbox(shutil.copytree(campaign[0].root, tmp_path / "board"), campaign[0].outside)
    box.run("reveal", SLUG, "--early", key=True)
    box.run("build")
    assert_published(box, "final", expected["final"])
    assert_published(box, "live", expected["live"])
    assert "24 scores (24 recomputed)" in box.run("audit", key=True).stdout
