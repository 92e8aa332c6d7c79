"""A small suite for tests: `exam`, whose parts are the quizzes `art`, `law` and `maths`."""

import json
import shutil

import pytest
import yaml

from sealboard.errors import Report
from sealboard.results.suite import SuiteSplit
from tests.boards import FINAL, LIVE, Sandbox, answers

PARTS = ("art", "law", "maths")


class Exam(Sandbox):
    """A board with the suite, and the teams `red` and `blue`."""

    @classmethod
    def unjoined(cls, folder):
        box = cls.empty(folder)
        live, final = box.file("live.json", LIVE), box.file("final.json", FINAL)
        refs = "--ref", f"reference={live}", "--ref", f"final:reference={final}"
        for part in PARTS:
            box.run("benchmark", "add", part, "--task", "multiple-choice", *refs)
        box.run("team", "add", "red", "--member", "red-one:101")
        box.run("team", "add", "blue", "--member", "blue-one:201")
        return box

    def join(self, *flags, parts=("art", "law", "maths:2"), status=0):
        listed = (f"--part={part}" for part in parts)
        return self.run("suite", "add", "exam", *listed, *flags, status=status)

    def set(self, settings):
        """Set top-level keys of suite.yml."""
        path = self.root / "benchmarks/exam/suite.yml"
        path.write_text(yaml.safe_dump(yaml.safe_load(path.read_bytes()) | settings), "utf-8")

    def folder(self, **right):
        """Write a submission with that many right answers on each part: (live, final), or live."""
        shutil.rmtree(folder := self.outside / "entry", ignore_errors=True)
        folder.mkdir()
        for part, counts in right.items():
            run = answers(*counts) if isinstance(counts, tuple) else answers(counts, counts // 2)
            (folder / f"{part}.json").write_text(json.dumps(run), "utf-8")
        return folder

    def enter(self, team, name, *flags, **right):
        """Submit each part on its own."""
        for path in self.folder(**right).iterdir():
            self.submit(team, name, path, *flags, slug=path.stem)

    def table(self, kind="live", slug="exam"):
        board = self.board
        suite = board.suite(slug)
        split = next(split for split in suite.splits if split.kind == kind)
        return SuiteSplit.read(suite, split, board.runs(slug, Report())).leaderboard()

    def overall(self, kind="live", slug="exam"):
        """Return each entry's rank and overall score, in the order of the page."""
        rows = self.table(kind, slug).rows
        return {row.run.id: (row.rank, row.entry.scores["overall"]) for row in rows}


@pytest.fixture(scope="session")
def _parts(tmp_path_factory):
    return Exam.unjoined(tmp_path_factory.mktemp("parts")).root.parent


@pytest.fixture
def parts(_parts, tmp_path):
    """The three benchmarks, before they are a suite."""
    shutil.copytree(_parts, tmp_path / "exam")
    return Exam(tmp_path / "exam/board", tmp_path / "exam/outside")


@pytest.fixture
def exam(parts):
    """The suite, in which maths counts double."""
    parts.join()
    return parts


@pytest.fixture
def entered(exam):
    """The suite with two complete entries and one that lacks maths, all scored."""
    exam.enter("red", "one", art=(40, 20), law=(20, 5), maths=(30, 10))
    exam.enter("blue", "one", art=(10, 10), law=(24, 20), maths=(20, 20))
    exam.enter("blue", "half", art=(30, 3), law=(40, 3))
    exam.score()
    return exam
