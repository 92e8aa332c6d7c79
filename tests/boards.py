"""Small boards for tests, made with the commands alone."""

import json
from dataclasses import dataclass
from pathlib import Path

import yaml

from sealboard.board.keys import load_key
from sealboard.board.repository import Board
from sealboard.errors import Report
from sealboard.results.leaderboard import leaderboard
from tests.support import sealboard

LIVE = {f"q{number:02}": number % 4 for number in range(40)}
FINAL = {f"q{number:02}": number % 4 for number in range(40, 60)}


def answers(live=40, final=20):
    """Return a run of the quiz with that many right answers on each split."""
    return {
        question: truth if index < right else (truth + 1) % 4
        for split, right in ((LIVE, live), (FINAL, final))
        for index, (question, truth) in enumerate(split.items())
    }


@dataclass
class Sandbox:
    """A board in `root`. Its key and plain files are in `outside`."""

    root: Path
    outside: Path

    @classmethod
    def empty(cls, folder):
        box = cls(folder / "board", folder / "outside")
        box.outside.mkdir(parents=True)
        flags = "--repo", "example/board", "--install", "git+https://example.org/sealboard@v1"
        sealboard("init", box.root, "--key-file", box.key_file, *flags)
        return box

    @classmethod
    def quiz(cls, folder, *flags):
        """A board with `quiz` (40 live and 20 final questions) and the teams `red` and `blue`."""
        box = cls.empty(folder)
        live, final = box.file("live.json", LIVE), box.file("final.json", FINAL)
        refs = "--ref", f"reference={live}", "--ref", f"final:reference={final}"
        box.run("benchmark", "add", "quiz", "--task", "multiple-choice", *refs, *flags)
        box.run("team", "add", "red", "--member", "red-one:101")
        box.run("team", "add", "blue", "--member", "blue-one:201")
        return box

    @property
    def key_file(self):
        return self.outside / "board.key"

    @property
    def key(self):
        return load_key(self.key_file)

    @property
    def board(self):
        return Board(self.root)

    def file(self, name, content):
        """Write text, or anything else as JSON, outside the board."""
        path = self.outside / name
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    def run(self, *arguments, key=False, status=0):
        """Run a command in the board, with or without the key."""
        env = {"SEALBOARD_KEY": self.key_file.read_text("utf-8")} if key else None
        return sealboard(*arguments, cwd=self.root, env=env, status=status)

    def submit(self, team, name, content, *flags, slug="quiz", status=0):
        path = content if isinstance(content, Path) else self.file("run.json", content)
        names = "--team", team, "--name", name
        return self.run("submit", slug, path, *names, "--local", *flags, status=status)

    def score(self, *flags, status=0):
        return self.run("score", *flags, key=True, status=status)

    def configure(self, settings, slug="quiz"):
        """Set top-level keys of benchmark.yml."""
        path = self.root / "benchmarks" / slug / "benchmark.yml"
        path.write_text(yaml.safe_dump(yaml.safe_load(path.read_bytes()) | settings), "utf-8")

    def leaderboard(self, kind="live", slug="quiz"):
        board = self.board
        benchmark = board.benchmark(slug)
        split = next(split for split in benchmark.splits if split.kind == kind)
        return leaderboard(benchmark, split, board.runs(slug, Report()))

    def scores(self, kind="live", slug="quiz"):
        """Return the main score of each published run, best first."""
        table = self.leaderboard(kind, slug)
        return {row.run.id: row.entry.scores[table.metrics[0].name] for row in table.rows}

    def files(self):
        """Return every file of the board, by relative path."""
        paths = (path for path in sorted(self.root.rglob("*")) if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}
