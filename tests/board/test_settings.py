from datetime import UTC, datetime

import pytest

from sealboard.board.benchmark_settings import BenchmarkSettings
from sealboard.board.rules import Rules
from sealboard.board.run import RunSettings
from sealboard.board.settings import parse_settings
from sealboard.errors import SealboardError
from tests.boards import answers

NOON = datetime(2027, 1, 10, 12, tzinfo=UTC)


def benchmark(text):
    return parse_settings(BenchmarkSettings, "b.yml", f"task: ranking\n{text}".encode())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("titel: A", "b.yml, line 2: unknown key ('titel'). Did you mean 'title'?"),
        (
            "rules:\n  opens: 2027-01-01\n  dedline:",
            "line 4: unknown key ('rules.dedline'). Did you mean 'deadline'?",
        ),
        ("fields:\n  size: {typ: number}", "Did you mean 'type'?"),
        (
            "splits:\n  live:\n    lader: true",
            "line 4: unknown key ('splits.live.lader'). Did you mean 'ladder'?",
        ),
        ("splits:\n  test: {}", "'open', 'live' or 'final'"),
        (
            "precision: four",
            "line 2: a key has a value that cannot be used ('precision'). Write a whole",
        ),
        ("rules: {deadline: 31/01/2027}", "Write a time such as"),
        ("rules: {opens: 2027-02-01, deadline: 2027-01-01}", "before the deadline"),
        ("rules: {required: [papr]}", "Did you mean 'paper'?"),
        ("splits: {final: {ladder: true}}", "Only the live split"),
        ("splits: {live: {name: final}}", "no other split has"),
        ("format: 2", "Upgrade sealboard"),
    ],
)
def test_a_mistake_is_told_with_its_line_and_remedy(text, message):
    with pytest.raises(SealboardError) as raised:
        benchmark(text)
    assert message in str(raised.value)


def test_text_is_not_guessed_to_be_anything_else():
    assert [benchmark(f"title: {text}").title for text in ("no", "1.10")] == ["no", "1.10"]


def test_a_section_with_only_comments_takes_its_defaults():
    settings = benchmark("rules:\n  # opens: 2030-01-01\nsplits:\n  live:\n")
    assert settings.rules == Rules()
    assert list(settings.splits) == ["live"]


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("2027-01-31", "2027-01-31T23:59:59"),
        ("2027-01-31 AoE", "2027-02-01T11:59:59"),
        ("2027-01-31 12:00", "2027-01-31T12:00:00"),
        ("2027-01-31T12:00:00+01:00", "2027-01-31T11:00:00"),
    ],
)
def test_deadlines_are_read_as_people_write_them(written, utc):
    deadline = benchmark(f"rules:\n  deadline: {written}").rules.deadline
    assert deadline.astimezone(UTC).isoformat() == f"{utc}+00:00"
    assert deadline.tzname() == ("AoE" if "AoE" in written else "UTC")


@pytest.mark.parametrize(
    "text", ["null", "007", "a: b # c", "two\nlines", "${{ x }}", "é ☃ 🎉", "*a"]
)
def test_what_is_written_is_read_back(text):
    settings = RunSettings(description=text, fields={"size": text}, submitted=NOON)
    assert parse_settings(RunSettings, "run.yml", settings.dump()) == settings


def test_an_account_is_in_one_team_only(quiz):
    assert (
        "also in the team 'red'"
        in quiz.run("team", "add", "x", "--member", "y:101", status=1).stderr
    )
    (quiz.root / "submissions/blue/team.yml").write_text("members: [{login: a, id: 101}]")
    assert "one team only" in quiz.run("check", status=1).stderr


def test_check_tells_every_fault_at_once(quiz):
    quiz.submit("red", "a", answers())
    (quiz.root / "submissions/red/quiz/a/run.yml").write_text("primry: true")
    (quiz.root / "submissions/red/quizz").mkdir()
    (quiz.root / "submissions/blue/quiz/plain").mkdir(parents=True)
    (quiz.root / "submissions/blue/quiz/plain/run.json").write_text("{")
    (quiz.root / "benchmarks/quiz/references/answers.json").write_text("{}")
    message = quiz.run("check", status=1).stderr
    for part in ("'primary'?", "'quiz'?", "takes sealed runs", "plain/run.json", "knows nothing"):
        assert part in message


def test_a_link_in_a_run_is_never_followed(quiz):
    (folder := quiz.root / "submissions/red/quiz/a").mkdir(parents=True)
    (folder / "run.json").symlink_to(quiz.outside / "live.json")
    assert "this is a link" in quiz.score(status=1).stderr
    assert quiz.scores() == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format: 2\nnew-key: 1\n", "Upgrade sealboard"),
        ("task: multiple-choice\nrules: {deadline: 2030-02-30}\n", "a day and a time that exist"),
    ],
)
def test_one_cause_gets_one_message(quiz, text, message):
    (quiz.root / "benchmarks/quiz/benchmark.yml").write_text(text)
    (line,) = quiz.run("check", status=1).stderr.splitlines()
    assert message in line


def test_an_option_that_is_left_empty_takes_its_default(quiz):
    quiz.configure({"options": {"index-base": None}})
    assert quiz.board.benchmark("quiz").settings.options == {}


def test_a_folder_in_place_of_a_file_stops_only_what_depends_on_it(quiz):
    (quiz.root / "submissions/green/team.yml").mkdir(parents=True)
    (quiz.root / "submissions/red/team.yml").write_text("titel: Red")
    told = quiz.run("check", status=1).stderr
    assert "submissions/green/team.yml: this is a folder" in told
    assert "Did you mean 'title'?" in told
