"""The text tasks' files: the forms that are read, those that are refused, and dividing them."""

import json

import numpy as np
import pytest

from sealboard import evaluate
from sealboard.board.membership import division_items
from sealboard.errors import Report
from sealboard.plugin import Source, check_task
from sealboard.tasks.registry import find_task
from tests.tasks.driver import document, drive, refusal, text

SECRET = "zqsecret"


def squad(articles):
    def paragraph(a):
        answers = [[{"text": f"{SECRET} {a}", "answer_start": 0}], []]
        qas = [{"id": f"q{a}-{n}", "answers": answers[n], "is_impossible": n} for n in (0, 1)]
        return {"context": SECRET, "qas": qas}

    return {"data": [{"title": f"t{a}", "paragraphs": [paragraph(a)]} for a in range(articles)]}


ENGLISH = [f"ferry {n} has a {SECRET} cargo" for n in range(12)]
CONLL = [f"-DOCSTART- O\n\nw{n} B-{SECRET}\nx O\n\ny O\n" for n in range(6)]
CASES = {
    "translation": (
        text("run", [f"ferry {n} has a cargo" + " now" * n for n in range(12)]),
        {
            "reference": text("a", ENGLISH),
            "reference-2": text("b", [line.replace("has", "carries") for line in ENGLISH]),
            "documents": text("d", [f"{'ab'[n // 6]}\tdoc{n // 2}" for n in range(12)]),
        },
    ),
    "transcription": (
        text("run", [f"u{n} ferry 3 has" for n in range(12)]),
        {
            "reference": text("r", [f"u{n} {line}" for n, line in enumerate(ENGLISH)]),
            "items": text("i", ["id,group", *(f"u{n},s{n // 2}" for n in range(12))]),
        },
    ),
    "short-answer": (
        document("run", {f"q{a}-{n}": "3" * (a % 2) for a in range(6) for n in (0, 1)}),
        {"reference": document("r", squad(6))},
    ),
    "tagging": (
        text("run", [f"B-{SECRET}\n{'OI'[n % 2]}\n\nO\n" for n in range(6)]),
        {"reference": text("r", CONLL)},
    ),
}
every_task = pytest.mark.parametrize("name", CASES)


def refused(task, run, reference, options=None, **others):
    return refusal(evaluate, task, run, {"reference": reference, **others}, options)


@every_task
def test_the_task_keeps_to_the_interface(name):
    run, files = CASES[name]
    check_task(name, run, files)


@every_task
def test_dividing_keeps_groups_together_and_changes_no_value_and_no_public_file(name):
    (run, files), task = CASES[name], find_task(name)
    given = {role: file for role, file in files.items() if not task.holds_answers(role)}
    public = given | task.derive_public(given, [files])
    whole, parts = drive(task, [run], files), task.divide(files, 0.5, np.random.default_rng(0))
    assert given | task.derive_public(given, parts) == public
    sample = task.sample_run(task.read_public(public))
    assert not any(SECRET.encode() in file.data for file in (*public.values(), *sample))

    items = [division_items(task, given, part) for part in parts]
    assert [len(set(own.groups)) for own in items] == [3, 3]
    assert not set(items[0].groups) & set(items[1].groups)
    assert sorted([*items[0].ids, *items[1].ids]) == sorted(whole.items)
    for part, own in zip(parts, items, strict=True):
        assert task.select(files, set(own.ids)) == part
        np.testing.assert_equal(
            drive(task, [run], {**public, **part}).items, {key: whole.items[key] for key in own.ids}
        )


def test_squads_public_file_is_the_same_whichever_questions_have_no_answer():
    task, changed = find_task("short-answer"), squad(3)
    for article in changed["data"]:
        questions = article["paragraphs"][0]["qas"]
        questions[0]["answers"], questions[1]["answers"] = [], questions[0]["answers"]
        questions.reverse()
    first, second = ([{"reference": document("r", d)}] for d in (squad(3), changed))
    assert task.derive_public({}, first) == task.derive_public({}, second)


@pytest.mark.parametrize(
    "items",
    [document("i", squad(3)), text("i", ["id,answer", "q1,a", "q2,b"]), document("i", {"q1": "a"})],
)
def test_a_list_of_items_that_could_hold_answers_cannot_be_public(items):
    find_task("short-answer").check_public({"items": items}, report := Report())
    assert "could hold answers" in refusal(report.check)


@pytest.mark.parametrize("task", ["translation", "transcription"])
def test_a_wrong_count_of_lines_gives_both_counts(task):
    assert "has 2 lines, but 3 are expected" in refused(task, b"a\nb\n", b"a\nb\nc\n")
    assert "empty lines at its end" in refused(task, b"a\nb\n\n", b"a\nb\n")
    assert "carriage returns" in refused(task, b"a\rb\r", b"a\nb\n")


def test_references_and_public_files_must_have_the_same_lines():
    message = refused("translation", b"a\n", [b"a\n", b"a\nb\n"])
    assert "has 2 segments, and the first has 1" in message
    assert "1 line, but 2 are" in refused("translation", b"a\n", b"a\n", source=b"a\nb\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_lines_are_read_as_written_however_they_are_saved(encoding, end):
    written = ['["a"] ', "# b", "", ' "c, d', "e\u0301\u2028f\x0cg\rh", "```"]
    result = evaluate("translation", end.join(written).encode(encoding), {"reference": written})
    assert [item["translation"] for item in result.items.values()] == written


def test_a_list_of_paths_is_several_references_and_a_list_of_sentences_is_one(tmp_path):
    (tmp_path / "a").write_text("one two three four\n")
    (tmp_path / "b").write_text("five six seven eight\n")
    run, paths = ["five six seven eight"], [str(tmp_path / "a"), tmp_path / "b"]
    assert evaluate("translation", run, {"reference": paths}).scores["chrf"] == 100
    assert "nrefs:1" in evaluate("translation", run, {"reference": run}).signature
    assert "no such file" in refused("translation", run, [paths[0], "typo"])


@pytest.mark.parametrize(
    "run",
    [
        b"u2 c x\nu1 a b\n\nu3\n",
        b"u1\ta b\nu2\tc x\nu3\t\n",
        b";; by a system\nc x\t(u2)\na b (u1) \n\n(u3)\n",
        b"u1,a b\nu2,c x\nu3,\n",
        b"sep=,\nid,text\nu1,a b\nu2,c x\nu3,\n",
        b"id,said\nu1,a b\nu2,c x\nu3,\n",
        b"id,text\nu1,a b\nu2,c x\nu3,\n",
        b"utt_id\tduration\ttranscript\nu1\t1.5\ta b\nu2\t2\tc x\nu3\t1\t\n",
        b'{"id": "u1", "text": "a b"}\n{"id": "u2", "text": "c x"}\n{"id": "u3", "text": ""}\n',
    ],
)
def test_transcripts_with_ids_come_in_several_forms(run):
    kaldi = b"u1 a b\nu2 c d\nu3\n"
    for given, reference in ((run, kaldi), (kaldi, run)):
        result = evaluate("transcription", given, {"reference": reference})
        assert (result.scores["wer"], result.warnings) == (1 / 4, [])


def test_numbers_at_the_start_of_transcripts_are_not_taken_for_ids_unasked():
    run, reference = b"1 cat\n2 cows\n", {"reference": b"1 cat\n2 dogs\n"}
    assert "format=kaldi" in refusal(evaluate, "transcription", run, reference)
    assert evaluate("transcription", run, reference, {"format": "kaldi"}).scores["wer"] == 1 / 2
    assert evaluate("transcription", run, reference, {"format": "lines"}).scores["wer"] == 1 / 4


def test_ids_at_the_ends_of_lines_are_no_words_but_remarks_in_brackets_are():
    def wer(run, reference, **options):
        return evaluate("transcription", run, {"reference": reference}, options).scores["wer"]

    assert wer(b"c (uh) (s_2)\na x (s_1)\n", b"a b (s_1)\nc (uh) (s_2)\n") == 1 / 4
    assert wer(b"a (laughs)\nx (laughs)\n", b"a (laughs)\nb (laughs)\n") == 1 / 4
    assert wer(b"u1 a (x1)\nu2 c (x2)\n", b"u1 a\nu2 c\n") == 2 / 2
    run, years = b"a (1990)\nx (1991)\n", b"a (1990)\nb (1991)\n"
    assert "format=kaldi, trn" in refused("transcription", run, years)
    assert (wer(run, years, format="trn"), wer(run, years, format="lines")) == (1 / 2, 1 / 4)


@pytest.mark.parametrize(
    ("run", "reference", "message"),
    [
        (b"a (u1)\n", b"{ a / b } (u1)\n", "line 1: sclite's alternatives"),
        (b"a (u1)\nb\n", b"a (u1)\nb (u2)\n", "line 2: a line has no id"),
        (b"a (u1)\n", b"a (u1)\nb (u2)\nc\n", "not clear whether the lines have ids"),
        (b"a (U1)\nb (U2)\n", b"a (u1)\nb (u2)\n", "letter case"),
    ],
)
def test_trn_files_that_would_score_wrongly_are_refused(run, reference, message):
    assert message in refused("transcription", run, reference)


@pytest.mark.parametrize(
    ("task", "remedy"),
    [("translation", "tokenize=zh"), ("transcription", "--metric cer"), ("short-answer", "MLQA")],
)
def test_references_with_no_spaces_between_words_get_a_warning(task, remedy):
    def warnings(line):
        files = {"q1": line} if task == "short-answer" else [line]
        return evaluate(task, files, {"reference": files}).warnings

    for line in ("渡轮九点离开港口。", "フェリーは九時に出ます。", "เรือออกตอนเก้าโมง ครับ"):
        assert remedy in warnings(line)[0]
    for line in ("渡轮 九点 离开 港口 。", "the sign says 渡轮九点离开", "배는 아홉 시에 떠납니다"):
        assert warnings(line) == []


def test_a_tokenizer_for_such_text_ends_the_warning():
    lines = ["渡轮九点离开港口。"]
    assert evaluate("translation", lines, {"reference": lines}, {"tokenize": "zh"}).warnings == []


def test_a_first_column_that_may_not_be_ids_is_not_guessed_at():
    both = b"first\ta b\nsecond\tc d\n"
    assert "format=kaldi" in refused("transcription", both, both)


@pytest.mark.parametrize("task", ["translation", "transcription", "short-answer"])
def test_accents_that_are_written_apart_get_a_warning(task):
    def files(word):
        return {"q1": word} if task == "short-answer" else [word]

    assert evaluate(task, files("é"), {"reference": files("é")}).warnings == []
    assert "accents" in evaluate(task, files("e\u0301"), {"reference": files("é")}).warnings[0]
    assert "accents" in evaluate(task, files("é"), {"reference": files("e\u0301")}).warnings[0]


def test_a_transcript_needs_its_id_and_only_one_text():
    reference = b"u1 a\nu2 b\n"
    assert "no utterance matches" in refused("transcription", b"a\nb\n", reference)
    assert "lines 1, 3: the same id" in refused("transcription", b"u1 a\nu2 b\nu1 c\n", reference)


@pytest.mark.parametrize(
    "reference",
    [
        {"q1": ["pier", "quay"], "q2": []},
        {"q1": "quay", "q2": None},
        b"id,answer\nq1,quay\nq2,\n",
        b'{"id": "q1", "answers": {"text": ["quay"]}}\n{"id": "q2", "answers": {"text": []}}',
    ],
)
@pytest.mark.parametrize(
    "run",
    [
        b"id,prediction\nq1,quay\nq2,\n",
        [{"id": "q1", "prediction_text": "quay", "p": 0.5}, {"id": "q2", "prediction_text": ""}],
    ],
)
def test_short_answers_come_in_several_forms(run, reference):
    assert evaluate("short-answer", run, {"reference": reference}).scores["f1"] == 1


def test_short_answers_of_the_wrong_shape_are_refused():
    assert "is not text" in refused("short-answer", {"q1": ["a", "b"]}, {"q1": "a"})
    unanswered = json.loads(json.dumps(squad(1)).replace('"answers"', '"other"'))
    assert "answers are missing" in refused("short-answer", {"q1": "a"}, unanswered)


def test_tags_are_read_from_the_last_column_past_comments_and_documents():
    run = b"-DOCSTART- -X- O\n\n# id = 1\n# SYM B-a\nx NN I-a\n \n\ny\tNN\tO"
    assert evaluate("tagging", run, {"reference": [["B-a", "I-a"], ["O"]]}).scores["f1"] == 1


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (b"a O\nb O\nc O\n", "has 1 sentence, but 2 are expected"),
        (b"a O\nb O\n\nc O\nd O\n", "line 4: a sentence has the wrong number of tokens"),
        (b"a O\nb O\n\nc O\nd O\n", "sentence 2 has 2, but 1 are expected"),
        (b"a O\nb PER\n\nc O\n", "line 2: a tag is not O, B-TYPE or I-TYPE ('PER')"),
    ],
)
def test_tags_that_do_not_fit_the_sentences_are_refused(run, message):
    assert message in refused("tagging", run, b"a B-x\nb O\n\nc O\n")


def test_conllevals_input_is_not_scored_against_its_own_predictions():
    both = b"# id = 1\nAda NNP B-a B-a\nof IN O O\nOslo NNP B-b B-a\n"
    assert "--option column=N" in refused("tagging", both, both)
    assert evaluate("tagging", both, {"reference": both}, {"column": 3}).scores["f1"] == 1 / 2
    assert "says that it is field 5" in refused("tagging", both, both, {"column": 5})


def test_a_column_of_other_tags_before_the_last_leaves_no_doubt():
    chunks = b"Ada NNP B-NP B-a\nsailed VBD B-VP O\n. . O O\n"
    assert evaluate("tagging", chunks, {"reference": chunks}).scores["f1"] == 1


def test_eval_says_when_a_metrics_type_is_not_in_the_reference():
    tags, metrics = [["B-PER"]], ["f1@per", "f1@person"]
    (warning,) = evaluate("tagging", tags, {"reference": tags}, metrics=metrics).warnings
    assert "every run scores 0 ('f1@person')" in warning


def test_eval_says_when_no_type_is_spelled_as_in_the_reference():
    result = evaluate("tagging", [["B-PER"]], {"reference": [["B-person"]]})
    assert "entity types" in result.warnings[0]


def test_a_part_from_a_later_version_is_refused():
    part = Source("r", b'{"sealboard-text-references": 2, "items": {}}')
    assert "Upgrade" in refused("translation", b"a\n", part)


def test_domains_and_categories_break_a_score_down():
    task, (_, files) = find_task("translation"), CASES["translation"]
    items = text("i", ["id,category", *(f"{n},{'xy'[n % 2]}" for n in range(12, 0, -1))])
    found = task.division_items({**files, "items": items}).attributes
    assert found == {"domain": list("aaaaaabbbbbb"), "category": list("yx" * 6)}
