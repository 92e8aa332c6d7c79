"""A suite through the bot, on the stand-in for GitHub."""

import pytest
import yaml

from tests.exam import PARTS, Exam
from tests.github.stage import Stage


class SuiteStage(Stage):
    def send(self, user, team, name, *flags, slug="exam", **right):
        folder = self.box.folder(**right)
        path = folder if slug == "exam" else folder / f"{slug}.json"
        self.submit(user, slug, path, "--team", team, "--name", name, *flags)
        return self.repository.pulls[-1]

    def set(self, **settings):
        path = "benchmarks/exam/suite.yml"
        self.repository.commit(
            {path: yaml.safe_dump(yaml.safe_load(self.repository.read(path)) | settings)}
        )

    def used(self, team="red"):
        return [len(self.attempts(team, part)) for part in PARTS]

    def public(self):
        return Exam(self.published().root, self.box.outside)


@pytest.fixture
def stage(github, exam, tmp_path):
    return SuiteStage.of_quiz(github, exam, tmp_path)


def test_a_suite_goes_from_pull_request_to_reveal(stage):
    pull = stage.send(stage.ada, "red", "one", art=(40, 20), law=(20, 5), maths=(30, 10))
    stage.sync(fresh=True)
    comment = stage.comment(pull)
    assert "| **Overall** | **0.750** |" in comment and "| law (accuracy) | **0.500** |" in comment
    assert "an attempt on 3 of these 3 parts" in comment and pull.merge_commit
    added = "log", "--format=%H", "--diff-filter=A", "results", "--", "*/attempts/*"
    assert len(stage.repository.git(*added).split()) == 1

    pull = stage.send(stage.bob, "blue", "one", art=(10, 10), law=(24, 20))
    stage.sync(fresh=True)
    assert "no overall score or rank, as it lacks `maths`" in stage.comment(pull)
    pull = stage.send(stage.bob, "blue", "one", slug="maths", maths=(20, 20))
    stage.sync(fresh=True)
    assert "| **Overall** | **0.463** |" in stage.comment(pull)
    assert "**place 2** of 2" in stage.comment(pull).partition("Overall")[2]
    assert stage.used("blue") == stage.used("red") == [1, 1, 1]
    assert stage.leaks("0.5625", "0.875") == []

    box = stage.public()
    box.run("reveal", "exam", "--early")
    ledgers = {name: data for name, data in box.files().items() if name.endswith("/ledger.yml")}
    stage.repository.commit(ledgers)
    stage.sync(fresh=True)
    box = stage.public()
    assert box.overall("final") == {"blue/one": (1, 0.875), "red/one": (2, 0.5625)}
    box.run("audit")
    box.run("audit", key=True)


def test_only_changed_parts_cost_attempts_and_all_wait_for_the_one_that_has_none(stage):
    stage.set(rules={"attempts-per-day": 2, "attempts-total": 3})
    stage.send(stage.ada, "red", "one", art=40, law=20, maths=30)
    stage.sync()
    pull = stage.send(stage.ada, "red", "one", art=40, law=22, maths=30)
    stage.sync()
    assert "an attempt on 1 of these 3 parts" in stage.comment(pull)
    assert stage.used() == [1, 2, 1]

    pull = stage.send(stage.ada, "red", "two", art=11, law=13, maths=17)
    stage.sync()
    assert "waiting for an attempt" in stage.comment(pull) and "**0." not in stage.comment(pull)
    assert stage.used() == [1, 2, 1]
    stage.github.advance(24 * 3600)
    stage.sync()
    assert stage.used() == [2, 3, 2] and pull.merge_commit

    pull = stage.send(stage.ada, "red", "three", art=12, law=14, maths=18)
    alone = stage.send(stage.ada, "red", "four", slug="law", law=15)
    stage.sync()
    assert "No attempt left" in stage.comment(pull) and "No attempt left" in stage.comment(alone)
    assert stage.used() == [2, 3, 2]
    stage.set(rules={"attempts-total": 4})  # The verdict follows the suite's file.
    stage.sync()
    assert pull.merge_commit
    stage.public().run("audit")

    stage.submit(stage.ada, "exam", "--team=red", "--name=one", "--withdraw")
    stage.sync()
    assert set(stage.public().overall()) == {"red/two", "red/three"}


def test_without_limits_the_comment_has_the_exact_figures_that_the_site_then_shows(stage):
    for part in PARTS:
        stage.configure(part, **{"live-scores": None})
    stage.send(stage.ada, "red", "one", art=40, law=20, maths=30)
    stage.sync(fresh=True)
    pull = stage.send(stage.bob, "blue", "one", art=10, law=24, maths=20)
    stage.sync(fresh=True)
    row = stage.public().table().rows[1]
    low, high = row.entry.intervals["overall"]
    assert f"| **Overall** | **0.4625** | {low:.4f} to {high:.4f} | 2 of 2 |" in stage.comment(pull)


def test_a_ladder_hides_a_part_and_counts_the_teams_best(stage):
    stage.configure("law", splits={"live": {"ladder": True}})
    stage.send(stage.ada, "red", "one", art=20, law=20, maths=20)
    stage.sync()
    pull = stage.send(stage.ada, "red", "two", art=40, law=19, maths=40)
    stage.sync()
    assert "| **Overall** | **0.875** |" in stage.comment(pull)
    assert "| law (accuracy) | not clearly better" in stage.comment(pull)
    assert stage.public().overall() == {"red/two": (1, 0.875), "red/one": (None, 0.5)}


def test_a_new_teams_run_that_a_maintainer_merges_is_told_whole(stage):
    pull = stage.send(stage.eve, "green", "one", art=40, law=20, maths=30)
    stage.sync()
    assert "**0." not in stage.comment(pull) and stage.used("green") == [0, 0, 0]
    stage.github.merge(pull)
    stage.sync()
    assert "| **Overall** | **0.750** |" in stage.comment(pull)
    assert stage.used("green") == [1, 1, 1]


def test_the_parts_of_an_entry_count_as_one_run_of_a_pull_request(stage, monkeypatch):
    monkeypatch.setattr("sealboard.github.rules.change.MOST_RUNS", 1)
    pull = stage.send(stage.ada, "red", "one", art=40, law=20, maths=30)
    stage.sync()
    assert pull.merge_commit
