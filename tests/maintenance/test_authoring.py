import errno
import json

import pytest

from sealboard.board.storage import write_file
from sealboard.judging.schemes import SCHEMES
from sealboard.maintenance import authoring, changes
from sealboard.reading.source import Limits
from sealboard.tasks.registry import task_names
from tests.boards import FINAL, LIVE, Sandbox, answers

ADD = "benchmark", "add", "quiz", "--task", "multiple-choice"


@pytest.fixture
def box(tmp_path):
    return Sandbox.empty(tmp_path)


def test_only_the_ids_are_made_public_and_that_is_said(box):
    live, final = box.file("l.json", {"b": 1, "d": 0}), box.file("f.json", {"c": 2, "a": 3})
    result = box.run(*ADD, "--ref", f"reference={live}", "--ref", f"final:reference={final}")
    assert "questions.json, made public" in result.stdout
    public = json.loads(box.files()["benchmarks/quiz/public/questions.json"])
    assert list(public.items()) == [("a", {}), ("b", {}), ("c", {}), ("d", {})]


def test_secret_references_inside_the_board_are_refused(box):
    (box.root / "answers.json").write_text(json.dumps(LIVE))
    before = box.files()
    assert "out of the board" in box.run(*ADD, "--ref", "reference=answers.json", status=1).stderr
    assert box.files() == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--public", "reference={live}"], "cannot be public"),
        (["--ref", "reference={live}", "--public", "questions={live}"], "cannot be public"),
        (["--ref", "referense={live}"], "Did you mean 'reference'?"),
        (["--ref", "liv:reference={live}"], "Did you mean 'live'?"),
        (["--ref", "reference={live}", "--metric", "acuracy"], "Did you mean 'accuracy'?"),
        (["--ref", "reference={live}", "--option", "index-base=x"], "index-base"),
        (["--ref", "reference={live}", "--ref", "final:reference={bad}"], "bad.json"),
        (["--ref", "reference=/no/such/file"], "/no/such/file"),
    ],
)
def test_a_faulty_benchmark_leaves_nothing_behind(box, flags, message):
    files = {"live": box.file("live.json", LIVE), "bad": box.file("bad.json", '{"q": ')}
    before = box.files()
    assert message in box.run(*ADD, *(flag.format(**files) for flag in flags), status=1).stderr
    assert box.files() == before


def test_one_file_is_divided_into_live_and_final(box):
    box.run(*ADD, "--ref", f"reference={box.file('a.json', LIVE)}", "--final-share", "0.7")
    box.run("team", "add", "red", "--member", "a:1")
    box.submit("red", "a", LIVE)
    box.run("reveal", "quiz", "--early", key=True)
    assert [box.leaderboard(kind).standings.items for kind in ("live", "final")] == [12, 28]


def test_an_open_benchmark_with_plain_runs_needs_no_key(box):
    box.run(*ADD, "--ref", f"open:reference={box.file('a.json', LIVE)}", "--runs", "plain")
    box.run("team", "add", "red", "--member", "a:1")
    box.submit("red", "a", answers(live=10))
    box.run("score")
    assert box.scores("open") == {"red/a": 0.25}


def test_runs_wait_for_references_that_come_later(box):
    box.run(*ADD, "--public", f"questions={box.file('q.json', {id: {} for id in LIVE})}")
    box.run("team", "add", "red", "--member", "a:1")
    box.submit("red", "a", LIVE)
    assert "1 waiting for references" in box.score().stdout
    assert [run.id for run in box.leaderboard().pending] == ["red/a"]
    box.run("benchmark", "update", "quiz", "--ref", f"reference={box.file('a.json', LIVE)}")
    box.score()
    assert box.scores() == {"red/a": 1.0}


def test_a_correction_is_a_new_version_and_old_scores_are_not_shown_beside_it(quiz):
    quiz.submit("red", "a", answers())
    quiz.score()
    corrected = quiz.file("new.json", LIVE | {"q00": 3})
    quiz.run("benchmark", "update", "quiz", "--ref", f"reference={corrected}", "--reason", "A slip")
    versions = quiz.leaderboard().split.versions
    assert [(v.version, v.reason) for v in versions] == [(1, ""), (2, "A slip")]
    assert quiz.scores() == {}
    quiz.score()
    assert quiz.scores() == {"red/a": 39 / 40}
    assert "ref=v2." in quiz.leaderboard().standings.signature


def test_new_items_renew_the_derived_list_with_the_key(quiz):
    quiz.submit("red", "a", answers())
    update = (
        "benchmark",
        "update",
        "quiz",
        "--ref",
        f"reference={quiz.file('n.json', LIVE | {'z': 0})}",
    )
    before = quiz.files()
    assert "needs the board's key" in quiz.run(*update, status=1).stderr
    assert quiz.files() == before
    quiz.run(*update, key=True)
    assert set(json.loads(quiz.files()["benchmarks/quiz/public/questions.json"])) == {
        *LIVE,
        *FINAL,
        "z",
    }
    quiz.score()
    assert quiz.scores() == {"red/a": round(40 / 41, 3)}


def test_a_split_can_have_another_name(quiz):
    quiz.configure({"splits": {"live": {"name": "test-dev"}}})
    quiz.run(
        "benchmark", "update", "quiz", "--ref", f"test-dev:reference={quiz.outside / 'live.json'}"
    )
    split = quiz.leaderboard().split
    assert (split.name, split.reference.version) == ("test-dev", 2)


def update(box, *flags, key=True, status=0):
    return box.run("benchmark", "update", "quiz", *flags, key=key, status=status)


def test_a_faulty_correction_is_explained_before_a_key_is_asked_for(quiz):
    broken = quiz.file("bad.json", '{"q": ')
    assert "bad.json" in update(quiz, "--ref", f"reference={broken}", key=False, status=1).stderr


def test_a_public_file_that_a_sealed_split_does_not_fit_is_refused_without_quoting_it(quiz):
    flag = f"--public=questions={quiz.file('q.json', {id: {} for id in LIVE})}"
    before = quiz.files()
    assert "needs the board's key" in update(quiz, flag, key=False, status=1).stderr
    told = update(quiz, flag, status=1).stderr
    assert "final-v1" in told
    assert not [id for id in FINAL if id in told]
    assert quiz.files() == before


def test_answers_cannot_be_made_public_by_an_update(box):
    rows = [f"i{n},{'ab'[n % 2]}\n" for n in range(20)]
    truth = box.file("truth.csv", "id,kind\n" + "".join(rows))
    box.run("benchmark", "add", "quiz", "--task", "classification", "--ref", f"reference={truth}")
    before = box.files()
    disguised = box.file("items.csv", "id,kind\n" + "".join(reversed(rows)))
    assert "answers" in update(box, f"--public=items={disguised}", status=1).stderr
    assert box.files() == before


def test_a_sealed_item_list_that_grows_renews_the_public_one_with_a_warning(quiz):
    questions = quiz.file("q.json", {id: {} for id in [*LIVE, "z"]})
    answered = quiz.file("n.json", LIVE | {"z": 0})
    result = update(quiz, f"--ref=reference={answered}", f"--ref=questions={questions}")
    assert "which items were added" in result.stderr
    assert "z" in json.loads(quiz.files()["benchmarks/quiz/public/questions.json"])


def test_dropping_an_item_does_not_show_in_the_public_list(quiz):
    before = quiz.files()["benchmarks/quiz/public/questions.json"]
    fewer = quiz.file("n.json", dict(list(LIVE.items())[1:]))
    assert "warning" not in update(quiz, f"--ref=reference={fewer}").stderr
    assert quiz.files()["benchmarks/quiz/public/questions.json"] == before


@pytest.mark.parametrize("failing", ["reference.json", "questions.json", "ledger.yml"])
def test_an_update_that_cannot_be_written_changes_nothing(quiz, monkeypatch, failing):
    write = changes.write_file

    def full(path, data, **options):
        if path.name == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data, **options)

    before = quiz.files()
    monkeypatch.setattr(changes, "write_file", full)
    assert (
        "No space"
        in update(quiz, f"--ref=open:reference={quiz.file('o.json', {'z': 1})}", status=1).stderr
    )
    assert quiz.files() == before
    assert not (quiz.root / "benchmarks/quiz/references/open-v1").exists()


def test_an_update_clears_what_a_killed_one_left(quiz):
    write_file(quiz.root / "benchmarks/quiz/references/open-v1/reference.csv", b"id,answer\nz,0\n")
    update(quiz, f"--ref=open:reference={quiz.file('o.json', {'z': 1})}")
    quiz.run("check")


def test_the_same_answers_in_two_splits_get_a_warning(box):
    file = box.file("a.json", LIVE)
    added = box.run(*ADD, f"--ref=reference={file}", f"--ref=final:reference={file}")
    assert "the final split has the same answers as the live one" in added.stderr
    opened = update(box, f"--ref=open:reference={file}")
    assert "the live split has the same answers as the open one" in opened.stderr


def test_a_lacking_role_is_told_with_its_split(box):
    files = (
        f"--ref=reference={box.file('a.json', LIVE)}",
        f"--ref=final:questions={box.file('q.json', {'q': {}})}",
    )
    assert "the final split: multiple-choice needs" in box.run(*ADD, *files, status=1).stderr


def test_an_empty_file_name_is_not_the_current_folder(box):
    assert "No file is given" in box.run(*ADD, "--ref", "open:reference=", status=2).stderr


@pytest.mark.parametrize("route", ["to-board/a.json", "to-file.json", "../board/site/../a.json"])
def test_no_route_hides_that_references_lie_inside_the_board(box, route):
    (box.root / "a.json").write_text(json.dumps(LIVE))
    (box.outside / "to-board").symlink_to(box.root)
    (box.outside / "to-file.json").symlink_to(box.root / "a.json")
    assert (
        "out of the board"
        in box.run(*ADD, f"--ref=reference={box.outside / route}", status=1).stderr
    )


@pytest.mark.parametrize("place", ["reference.json", "public/reference.json"])
def test_check_finds_answers_that_were_copied_in_by_hand(quiz, place):
    (quiz.root / "benchmarks/quiz" / place).write_text(json.dumps(LIVE))
    assert f"quiz/{place}: this file is named as answers" in quiz.run("check", status=1).stderr


@pytest.mark.parametrize("task", [name for name in task_names() if name != "program"])
def test_judging_is_offered_only_where_the_task_can_be_judged(box, task):
    box.run("benchmark", "add", "quiz", "--task", task)
    assert (box.board.benchmark("quiz").settings.judging is not None) == (task in SCHEMES)


def test_references_that_github_would_refuse_are_not_stored(box, monkeypatch):
    monkeypatch.setattr(authoring, "LIMITS", Limits(sealed_bytes=100))
    flag = f"--ref=reference={box.file('a.json', LIVE)}"
    assert "GitHub would refuse" in box.run(*ADD, flag, status=1).stderr
    assert box.board.slugs == []


def test_secret_splits_may_be_subsets_of_one_file_of_answers(box):
    truth = box.file("truth.txt", "tv one 1 ann\ntv two 1 bob\n")
    flags = [
        f"--ref={kind}:{role}={file}"
        for kind, video in (("live", "one"), ("final", "two"))
        for role, file in (("reference", truth), ("subset", box.file(video, f"tv {video}\n")))
    ]
    added = box.run("benchmark", "add", "people", "--task", "person-discovery-2016", *flags)
    assert "same answers" not in added.stderr
