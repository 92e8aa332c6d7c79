"""One folder or archive for all parts."""

import shutil
from types import SimpleNamespace

import pytest

from sealboard.board.suite_submission import parts_named

WMT = SimpleNamespace(slug="wmt22", parts=["wmt22-de-en", "wmt22-en-de", "wmt22-liv-en"])
GLUE = SimpleNamespace(slug="glue", parts=["mnli", "mnli-mm", "sts_b", "v1", "v1.1", "tsv"])


@pytest.mark.parametrize(
    ("suite", "file", "wanted"),
    [
        (WMT, "generaltest2022.de-en.hyp.Online-W.en", ["wmt22-de-en"]),
        (WMT, "generaltest2022.en-de.hyp.en", ["wmt22-en-de"]),
        (WMT, "wmt22-liv-en", ["wmt22-liv-en"]),
        (WMT, "generaltest2022.en-zh.hyp.zh", []),
        (WMT, "run.de-en.en-de.txt", ["wmt22-de-en", "wmt22-en-de"]),
        (GLUE, "MNLI-mm.tsv", ["mnli-mm"]),
        (GLUE, "STS-B.tsv", ["sts_b"]),
        (GLUE, "v1.1.json", ["v1.1"]),
        (GLUE, "run.v1.1.json", ["v1.1"]),
        (GLUE, "mnli-m.json", []),
    ],
)
def test_a_file_is_named_after_its_part_between_dots(suite, file, wanted):
    assert parts_named(suite, file) == wanted


@pytest.mark.slow
@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_folder_or_archive_gives_a_run_to_each_part(exam, packing):
    path = exam.folder(art=40, law=20, maths=30)
    (path / "maths").mkdir()
    (path / "maths.json").rename(path / "maths/answers.json")
    for extra in ("README.md", ".DS_Store"):
        (path / extra).write_text("Hello", "utf-8")
    if packing:
        path = path.parent / shutil.make_archive(path, packing, path.parent, path.name)
    before = exam.files()
    assert exam.submit("red", "one", path, "--dry-run", slug="exam").stdout.count("Would") == 3
    assert exam.files() == before
    exam.submit("red", "one", path, slug="exam")
    exam.score()
    assert exam.overall() == {"red/one": (1, 0.75)}


@pytest.mark.slow
def test_all_faults_are_told_at_once_and_nothing_is_written(exam):
    path, before = exam.folder(art=40, law=20, maths=30), exam.files()
    (path / "maths.json").rename(path / "math.json")
    (path / "law.json").write_text("{", "utf-8")
    shutil.copy(path / "art.json", path / "old.art.json")
    told = exam.submit("red", "one", path, slug="exam", status=1).stderr
    assert "math.json: this is named after no part of exam. Did you mean 'maths'?" in told
    assert "error: law.json" in told and "several files are named after art" in told
    assert "no run here" in exam.submit("red", "one", exam.folder(), slug="exam", status=1).stderr
    assert "no such file" in exam.submit("red", "one", path / "x", slug="exam", status=1).stderr
    assert exam.files() == before


@pytest.mark.slow
def test_parts_can_follow_later_and_a_withdrawal_takes_them_all(exam):
    told = exam.submit("red", "one", exam.folder(art=40, law=0), slug="exam").stderr
    assert "lacks 1 of the 3 parts" in told
    told = exam.submit("red", "one", exam.folder(law=20, maths=30), "--primary", slug="exam").stderr
    assert "keep the files" in told and "lacks" not in told
    exam.score()
    assert exam.overall() == {"red/one": (1, 0.75)} and exam.table().rows[0].run.settings.primary
    withdraw = "submit", "exam", "--team=red", "--name=one", "--withdraw", "--local"
    assert exam.run(*withdraw).stdout.count("Removed") == 3
    assert "no such run" in exam.run(*withdraw, status=1).stderr
    assert exam.overall() == {}
