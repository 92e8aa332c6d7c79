"""Real suites, with their published figures."""

import json
import shutil

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from tests.boards import Sandbox
from tests.render.visiting import text

TWEETEVAL = {
    **dict.fromkeys(("emoji", "emotion", "hate"), ("--metric=macro-f1",)),
    "irony": ("--metric=f1@1",),
    "offensive": ("--metric=macro-f1",),
    "sentiment": ("--metric=macro-recall",),
    "stance": ("--metric=f1@1@2",),
}


def published(box, slug, split):
    box.score()
    box.run("build")
    return json.loads((box.root / f"_site/api/v1/{slug}/{split}.json").read_bytes())["rows"]


def tweeteval(folder, data):
    """Return a board with TweetEval as a suite, and its one real run."""
    box = Sandbox.empty(folder)
    for part, flags in TWEETEVAL.items():
        labels = f"--ref=open:reference={data}/tweeteval/labels/{part}.txt"
        box.run("benchmark", "add", part, "--task=classification", labels, *flags)
        box.configure({"precision": 10}, part)
    box.run("suite", "add", "tweeteval", *(f"--part={part}" for part in TWEETEVAL))
    box.run("team", "add", "example", "--member=example:1")
    box.submit("example", "roberta", data / "tweeteval/run", slug="tweeteval")
    return box


def tweeteval_interval(data, resamples=20_000):
    """Return the overall score's percentile interval, from resampled confusion matrices."""
    rng, scores = np.random.default_rng(0), []
    for part in TWEETEVAL:
        files = (data / "tweeteval" / kind / f"{part}.txt" for kind in ("labels", "run"))
        counts = confusion_matrix(*map(np.loadtxt, files))
        drawn = rng.multinomial(counts.sum(), counts.ravel() / counts.sum(), resamples)
        drawn = drawn.reshape(resamples, *counts.shape)
        hits, true, predicted = drawn.diagonal(0, 1, 2), drawn.sum(2), drawn.sum(1)
        by_class = hits / true if part == "sentiment" else 2 * hits / (true + predicted)
        scores.append(by_class[:, 1 if part in ("irony", "stance") else 0 :].mean(1))
    return np.quantile(np.mean(scores, 0), [0.025, 0.975]).tolist()


def wmt22(folder, data):
    """Return a board with two of WMT22's language pairs, whose files have their real names."""
    box, pairs = Sandbox.empty(folder), ("de-en", "liv-en")
    for pair in pairs:
        reference = f"--ref=open:reference={data}/wmt22/{pair}/ref.A.en"
        box.run("benchmark", "add", pair, "--task=translation", "--metric=bleu", reference)
        box.configure({"precision": 1}, pair)
    box.run("suite", "add", "wmt22", *(f"--part={pair}" for pair in pairs))
    for pair in pairs:
        for run in sorted((data / "wmt22" / pair / "runs").iterdir())[:3]:
            (sent := box.outside / run.stem).mkdir()
            shutil.copy(run, sent / f"generaltest2022.{pair}.hyp.{run.stem}.en")
            box.run("team", "add", run.stem.lower(), f"--member={run.stem}")
            box.submit(run.stem.lower(), "primary", sent, slug="wmt22")
    return box


def test_tweeteval_has_its_own_scorers_figures_from_one_submission(tmp_path, data):
    (row,) = published(tweeteval(tmp_path, data), "tweeteval", "open")
    expected = json.loads((data / "tweeteval/expected.json").read_bytes())
    assert row["scores"] == pytest.approx(expected, abs=1e-10)
    # With the board's 1,000 resamples, each end has a standard error of 0.0007.
    assert row["intervals"]["overall"] == pytest.approx(tweeteval_interval(data), abs=0.002)


def test_wmt22_makes_sense_though_no_team_entered_both_parts(tmp_path, data):
    box = wmt22(tmp_path, data)
    rows = published(box, "wmt22", "open")
    assert [row["ranks"] for row in rows] == [
        {pair: rank} for pair in ("de-en", "liv-en") for rank in (1, 2, 3)
    ]
    assert {(row["rank"], row["scores"]["overall"]) for row in rows} == {(None, None)}
    assert "No run has a score in both parts" in text(box.root / "_site/wmt22/index.html")
    assert "Best in practice, by part" in text(box.root / "_site/index.html")
