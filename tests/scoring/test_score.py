import shutil

import pytest

from sealboard.board.keys import new_key
from sealboard.board.sealing import Content, Label, decrypt, encrypt, seal
from sealboard.board.storage import write_file
from sealboard.scoring import standings
from sealboard.tasks.multiple_choice import MultipleChoice
from tests.boards import LIVE, Sandbox, answers

STANDINGS = "results/quiz/standings/live.json"


@pytest.fixture
def busy(quiz):
    for team, name, live, flags in [
        ("red", "a", 38, []),
        ("red", "b", 30, ["--primary"]),
        ("blue", "c", 30, []),
        ("blue", "d", 4, ["--primary"]),
    ]:
        quiz.submit(team, name, answers(live, final=live // 2), *flags)
    return quiz


def ranks(box):
    return {row.run.name: row.rank for row in box.leaderboard().rows}


def test_only_what_is_out_of_date_is_scored(busy):
    assert busy.score().stdout == "Scored 4 runs.\n"
    before = busy.files()
    assert busy.score().stdout == "Scored 0 runs, 4 up to date.\n"
    assert busy.files() == before
    busy.submit("red", "a", answers(live=10))
    assert "red/a" not in busy.scores()
    assert busy.score().stdout == "Scored 1 run, 3 up to date.\n"
    assert busy.scores()["red/a"] == 0.25
    shutil.rmtree(busy.root / "submissions/blue/quiz/d")
    busy.score()
    assert len([name for name in busy.files() if "/scores/" in name]) == 3 * 2


def test_a_new_scorer_version_scores_everything_again(busy, monkeypatch):
    busy.score()
    monkeypatch.setattr(MultipleChoice, "version", MultipleChoice.version + 1)
    old = busy.leaderboard().standings.signature
    assert f"|v{MultipleChoice.version - 1}|" in old, "they stand under their own signature"
    assert "another version" in busy.run("audit", key=True).output
    assert busy.score().stdout == "Scored 4 runs.\n"
    assert f"|v{MultipleChoice.version}|" in busy.leaderboard().standings.signature
    assert "another version" not in busy.run("audit", key=True).output


def test_a_bad_run_is_reported_without_its_content_and_stops_no_other(busy):
    (busy.root / "submissions/red/quiz/a/run.yml").write_text("primry: true")
    twice = Content({"run.json": b'{"q01": 1,\n"q01": 987}'})
    sealed = seal(Label("run", "quiz", "blue", "odd"), twice, busy.key.public)
    write_file(busy.root / "submissions/blue/quiz/odd/run.zip.age", sealed)
    result = busy.score(status=1)
    assert "red/quiz/a/run.yml, line 1" in result.stderr
    assert "submissions/blue/quiz/odd/*.json, keys 1, 2" in result.stderr
    assert "987" not in result.output
    assert "q01" not in result.output
    assert list(busy.scores()) == ["blue/c", "red/b", "blue/d"]


def test_equal_scores_share_a_rank_and_a_clear_gap_is_seen(busy):
    busy.configure({"live-scores": None})  # So that runs are compared in pairs.
    busy.score()
    table = busy.leaderboard()
    assert ranks(busy) == {"a": 1, "c": 2, "b": 2, "d": 4}
    best, tied, twin, last = table.rows
    assert last.rank_range == (4, 4)
    assert table.difference(tied, twin, table.metrics[0]) == (0, 0)
    low, high = table.difference(last, best, table.metrics[0])
    assert low < 0.1 - 0.95 < high < 0


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"ranked": "best"}, {"a": 1, "c": 2, "b": None, "d": None}),
        ({"ranked": "primary"}, {"a": None, "c": None, "b": 1, "d": 2}),
        ({"baselines": ["red/a"]}, {"a": None, "c": 1, "b": 1, "d": 3}),
        ({"precision": 0}, {"a": 1, "c": 1, "b": 1, "d": 4}),
    ],
)
def test_the_benchmark_chooses_what_is_ranked_with_no_new_scoring(busy, settings, expected):
    busy.score()
    busy.configure(settings)
    assert busy.score().stdout.startswith("Scored 0 runs")
    assert ranks(busy) == expected


def test_lower_is_better_where_the_metric_says_so(tmp_path):
    box = Sandbox.empty(tmp_path)
    table = "id,y\n" + "".join(f"i{n},{{}}\n" for n in range(20))
    truth = box.file("truth.csv", table.format(*range(20)))
    box.run("benchmark", "add", "quiz", "--task", "regression", "--ref", f"reference={truth}")
    box.run("team", "add", "red", "--member", "a:1")
    for name, error in (("a-far", 3), ("b-near", 1)):
        box.submit("red", name, table.format(*range(error, 20 + error)))
    box.score()
    assert list(box.scores().items()) == [("red/b-near", 1.0), ("red/a-far", 3.0)]
    assert [row.rank_range for row in box.leaderboard().rows] == [(1, 1), (2, 2)]


def test_a_secret_split_has_no_breakdown_of_a_small_group(tmp_path):
    sizes = ["big"] * 16 + ["middle"] * 12 + ["small"] * 10 + ["tiny"] * 2
    records = [{"id": id, "category": size} for id, size in zip(LIVE, sizes, strict=True)]
    box = Sandbox.empty(tmp_path)
    files = (
        f"--ref=reference={box.file('a.json', LIVE)}",
        f"--public=questions={box.file('q.json', records)}",
    )
    box.run("benchmark", "add", "quiz", "--task", "multiple-choice", *files)
    box.run("team", "add", "red", "--member", "a:1")
    box.configure({"smallest-group": 10, "live-scores": {"breakdowns": True}})
    box.submit("red", "a", answers(live=22))
    box.score()
    groups = box.leaderboard().rows[0].entry.breakdowns["category"]
    # "small" goes too, or "tiny" could be had by subtraction.
    assert {name: (group.items, group.scores["accuracy"]) for name, group in groups.items()} == {
        "big": (None, 1.0),
        "middle": (None, 0.5),
    }


def test_shards_jobs_and_increments_give_the_bytes_of_one_process(busy, monkeypatch):
    monkeypatch.setattr(standings, "PAIRED", 2)
    busy.score()
    whole = busy.files()

    def same_as_whole():
        files = busy.files()
        shutil.rmtree(busy.root / "results")
        return files.keys() == whole.keys() and files[STANDINGS] == whole[STANDINGS]

    shutil.rmtree(busy.root / "results")
    counts = [int(busy.score("--shard", f"{i}/4").stdout.split()[1]) for i in (1, 2, 3, 4)]
    assert sum(counts) == 4 > max(counts)
    assert same_as_whole()
    busy.score("--jobs", "2")
    assert same_as_whole()
    (busy.root / "submissions/red/quiz/a").rename(aside := busy.outside / "aside")
    busy.score()
    aside.rename(busy.root / "submissions/red/quiz/a")
    busy.score()
    assert same_as_whole()


def test_the_size_of_a_sealed_result_does_not_follow_the_score(busy):
    busy.score()
    sealed = [data for name, data in busy.files().items() if "/final/red/" in name]
    assert len(sealed) == 2
    assert len({len(decrypt(data, busy.key, file="")) for data in sealed}) == 1


def test_damaged_standings_are_made_again(busy):
    busy.score()
    before = busy.files()[STANDINGS]
    (busy.root / STANDINGS).write_text("{")
    busy.score()
    assert busy.files()[STANDINGS] == before


def test_a_crash_is_told_by_type_and_place_alone(busy, monkeypatch, capfd):
    def crash(self, run, reference, metrics):
        print("the answer is 42")
        raise KeyError("the answer is 42")

    monkeypatch.setattr(MultipleChoice, "score", crash)
    output = busy.score(status=1).output + "".join(capfd.readouterr())
    assert "KeyError at scoring/test_score.py" in output
    assert "the answer" not in output


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "a/b"])
def test_a_shard_is_counted_from_one(quiz, shard):
    assert "from 1 to N" in quiz.score("--shard", shard, status=2).stderr


def test_labels_that_were_sealed_make_no_breakdown(tmp_path):
    box = Sandbox.empty(tmp_path)
    questions = box.file("q.json", [{"id": id, "category": "hush"} for id in LIVE])
    files = f"--ref=reference={box.file('a.json', LIVE)}", f"--ref=questions={questions}"
    box.run("benchmark", "add", "quiz", "--task", "multiple-choice", *files)
    box.run("team", "add", "red", "--member", "a:1")
    box.submit("red", "a", LIVE)
    box.score()
    assert box.scores() == {"red/a": 1.0}
    assert not [name for name, data in box.files().items() if b"hush" in data]


@pytest.mark.parametrize("damage", ["cut", "empty", "swapped", "old key"])
def test_results_that_do_not_open_are_made_again(busy, damage):
    busy.score()
    before = busy.files()[STANDINGS]
    first, second = sorted((busy.root / "results/quiz/scores/live/red").iterdir())
    spoilt = {
        "cut": first.read_bytes()[:-9],
        "empty": b"",
        "swapped": second.read_bytes(),
        "old key": encrypt(b"values", new_key().public),
    }
    first.write_bytes(spoilt[damage])
    (busy.root / STANDINGS).unlink()
    busy.score()
    assert busy.files()[STANDINGS] == before
    busy.run("audit", key=True)


def test_a_lower_limit_gives_the_board_that_scoring_from_nothing_would(quiz):
    quiz.submit("red", "short", "".join(f"{id},{answer}\n" for id, answer in answers().items()))
    quiz.submit("red", "long", answers() | {"q00": "A" + " " * 300})
    quiz.score()
    quiz.configure({"limits": {"line-bytes": 200}})
    assert "red/quiz/long" in quiz.score(status=1).stderr
    assert list(quiz.scores()) == ["red/short"]


def test_references_that_no_longer_fit_are_told_once_and_blamed_on_no_run(busy):
    busy.score()
    (busy.root / "benchmarks/quiz/public/questions.json").write_text('{"q00": {}}')
    result = busy.score(status=1)
    assert result.stdout == "Scored 0 runs.\n"
    (line,) = result.stderr.splitlines()
    assert "reading the live references failed: the task refuses them" in line
    assert busy.scores() == {}


def test_a_file_that_cannot_be_written_is_named_and_leaves_no_draft(busy):
    (busy.root / STANDINGS).mkdir(parents=True)
    assert "live.json: " in busy.score(status=1).stderr
    assert not list(busy.root.rglob(".draft-*"))
