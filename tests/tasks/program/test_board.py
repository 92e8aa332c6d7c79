"""A benchmark with a scoring program, from `benchmark add` to its retirement."""

import gzip
import shutil

import pytest

from sealboard.board.sealing import decrypt
from tests.boards import Sandbox
from tests.leaks import leaks, public_files
from tests.render.visiting import text
from tests.tasks.program.support import add_matcher, answer, words, write

pytestmark = pytest.mark.slow
SECRETS = ["live-zebra", "final-zebra"]


@pytest.fixture
def box(tmp_path):
    box = Sandbox.empty(tmp_path)
    box.run("team", "add", "red", "--member", "red-one:101")
    return box


def test_a_program_takes_a_benchmark_from_its_start_to_its_retirement(sandboxed, box):
    add_matcher(box, "--option=lower-is-better=missed")
    metrics = box.board.benchmark("words").metrics
    assert [(m.name, m.lower_is_better) for m in metrics] == [("Accuracy", False), ("missed", True)]
    assert box.files()["benchmarks/words/references/open-v1/reference/truth.txt"]
    box.submit("red", "first", answer(box), slug="words")
    box.score()
    entry = box.leaderboard(slug="words").rows[0].entry
    assert entry.scores == {"Accuracy": 0.75, "missed": 10}
    assert entry.intervals["Accuracy"] == pytest.approx((0.6, 0.89), abs=0.06)
    assert entry.intervals["missed"] is None
    box.run("build")
    assert leaks(SECRETS, public_files(box.root)) == []

    corrected = write(
        box.outside / "new", {"truth.txt": " ".join(words("live", 60)), "a/b.gz": "?"}
    )
    box.run("benchmark", "update", "words", f"--ref=live:reference={corrected}", key=True)
    box.score()
    assert box.scores(slug="words") == {"red/first": 0.5}
    box.run("reveal", "words", "--early", key=True)
    box.run("retire", "words", "--early", key=True)
    assert box.files()["benchmarks/words/references/live-v2/reference/a/b.gz"] == b"?"
    assert box.scores("final", "words") == {"red/first": 0.75}
    box.run("check")
    box.run("build")
    box.run("audit", key=True)


def test_a_failure_is_sealed_at_the_usual_size_and_is_not_run_again(sandboxed, box):
    add_matcher(box, "--metric=Accuracy", splits=("live", "final"))
    for name, split in {"a": "live", "b": "final", "c": "none"}.items():
        box.submit("red", name, answer(box, f"crash-{split}"), slug="words")
    done = box.score(status=1)
    assert "Scored 2 runs, 1 failed" in done.output
    assert "words/a: on live, the scoring program ended with an error" in done.output
    assert "final" not in done.output
    assert box.scores(slug="words") == {"red/a": None, "red/b": 0.75, "red/c": 0.75}
    assert [row.rank for row in box.leaderboard(slug="words").rows] == [1, 1, None]
    for split in ("live", "final"):
        stored = [data for name, data in box.files().items() if f"/scores/{split}/" in name]
        assert len(stored) == 3
        assert len({len(decrypt(data, box.key, file="")) for data in stored}) == 1
    assert "3 up to date" in box.score().output
    box.run("build")
    for name in "abc":  # The failure of b is on a split that is not revealed.
        page = (box.root / f"_site/words/runs/red/{name}/index.html").read_text("utf-8")
        assert ("The scorer failed" in page) == (name == "a")
        assert ("Not ranked: it has no score" in page) == (name == "a")
    assert leaks(SECRETS, public_files(box.root) | {"output": done.output}) == []
    logs = box.run("logs", "words", key=True).stdout
    assert "red/b on final: the scoring program ended with an error" in logs
    assert "KeyError: 'live-zebra1'" in logs


def test_a_failure_on_the_final_split_is_told_of_official_and_late_runs(sandboxed, box):
    add_matcher(box, "--metric=Accuracy", splits=("live", "final"))
    box.submit("red", "best", answer(box, "crash-final", right=40), slug="words")
    box.submit("red", "other", answer(box), slug="words")
    box.score()
    box.run("reveal", "words", "--early", key=True)
    box.submit("red", "late", answer(box, "crash-final"), slug="words")
    box.score(status=1)
    box.run("build")
    site = box.root / "_site/words"
    listed = text(site / "index.html").partition("The scorer failed")[2]
    assert "red / best red / late" in listed
    assert "The scorer failed" in text(site / "runs/red/late/index.html")
    assert "Down from" not in text(site / "runs/red/best/index.html")


def test_only_scoring_needs_a_sandbox_or_an_environment(no_sandbox, box, monkeypatch):
    monkeypatch.setenv("SEALBOARD_HOME", str(box.outside / "home"))
    write(box.outside / "scorer", {"requirements.txt": "--no-index\nabsent"})
    add_matcher(box, "--metric=Accuracy")
    told = box.submit("red", "first", answer(box), "--dry-run", slug="words").stderr
    assert "Only the names of the run's files were checked. Add --trust-task" in told
    box.submit("red", "first", answer(box), slug="words")
    box.run("check")
    box.run("build")
    assert "has no sandbox" in box.score(status=1).stderr
    assert not (box.outside / "home" / "environments").exists()
    assert not (box.root / "results" / "words").exists()


def test_an_audit_without_the_key_installs_and_runs_nothing_unasked(sandboxed, box, monkeypatch):
    write(box.outside / "scorer", {"requirements.txt": "--no-index\n"})
    add_matcher(box, "--metric=Accuracy", "--runs=plain", splits=("open",))
    box.submit("red", "first", answer(box), slug="words")
    box.score()
    box.run("build")
    monkeypatch.setenv("SEALBOARD_HOME", str(stranger := box.outside / "stranger"))

    done = box.run("audit")
    assert "(0 recomputed)" in done.stdout
    assert "the scoring program was not installed or run" in done.stderr
    box.submit("red", "second", answer(box, right=9), slug="words")
    assert "second: this run has not been scored" in box.run("audit", status=1).stdout
    assert not (stranger / "environments").exists()

    assert "(2 recomputed)" in box.run("audit", "--trust-task", status=1).stdout
    assert (stranger / "environments").exists()


def test_a_dry_run_with_consent_tries_the_public_references(sandboxed, box):
    add_matcher(box, "--metric=Accuracy")
    flags = "--dry-run", "--trust-task"
    tried = box.submit("red", "a", answer(box, "crash-live"), *flags, slug="words")
    assert "On open: Accuracy 0.7500." in tried.stdout
    box.configure({"percent": ["Accuracy"]}, "words")
    assert "Accuracy 75.00." in box.submit("red", "a", answer(box), *flags, slug="words").stdout
    failed = box.submit("red", "a", answer(box, "crash-open"), *flags, slug="words", status=1)
    assert "KeyError: 'open-zebra1'" in failed.stderr


def test_a_plain_run_stays_as_it_is_and_a_key_renames_a_score(sandboxed, box):
    code = "import os; print('size:', os.path.getsize('/app/input/res/a.gz'))"
    scorer = write(box.outside / "scorer", {"score.py": code})
    run = write(box.outside / "run", {"a.gz": (packed := gzip.compress(bytes(999)))})
    options = f"program={scorer}", "command=python score.py", r"pattern=(\w+): (\d+)"
    flags = f"--ref=reference={box.file('t', 'x')}", f"--public=sample={run}", "--runs=plain"
    box.run(
        "benchmark", "add", "words", "--task=program", *flags, *(f"--option={o}" for o in options)
    )
    assert box.board.benchmark("words").public == {"a.gz": packed}
    box.configure({"metrics": ["bytes"], "scores": {"bytes": {"key": "size"}}}, "words")
    box.submit("red", "first", run / "a.gz", slug="words")
    box.score()
    assert box.scores(slug="words") == {"red/first": len(packed)}


@pytest.mark.parametrize("copy", ["truth.txt", "truth.txt.gz", "key"])
def test_a_folder_with_the_answers_or_the_key_is_not_published(box, copy):
    truth = " ".join(words("live")).encode()
    content = {"truth.txt": truth, "truth.txt.gz": gzip.compress(truth), "key": box.key.secrets[0]}
    write(box.outside / "scorer", {copy: content[copy]})
    assert f"secret references ('{copy}')" in add_matcher(box, "--metric=a", status=1).stderr
    assert box.board.slugs == []


def test_metrics_that_cannot_be_learnt_are_asked_for(sandboxed, box):
    write(box.outside / "scorer", {"metadata.yaml": "command: python -c 'open(\"absent\")'"})
    told = add_matcher(box, status=1).stderr
    assert "Name them with --metric" in told
    assert "FileNotFoundError" in told


def test_a_missing_program_is_named(box):
    add_matcher(box, "--metric=Accuracy")
    shutil.rmtree(box.root / "benchmarks/words/program")
    assert "the program 'program' is not in the" in box.run("check", status=1).stderr
