import json

import numpy as np
import pytest

from sealboard.errors import Report
from sealboard.reading.files import load_one
from sealboard.reading.memory import as_source
from sealboard.tasks.multiple_choice import MultipleChoice
from tests.boards import Sandbox
from tests.tasks.multiple_choice.test_runs import (
    OPTIONS,
    PICKS,
    QUESTIONS,
    TRUTH,
    choices,
    each,
    keyed,
    lines,
    refusal,
    score,
    table,
)

TASK = MultipleChoice()


def files(**roles):
    return {role: as_source(role, value) for role, value in roles.items()}


@pytest.mark.parametrize(
    "reference",
    [
        keyed("ABC".__getitem__),
        keyed(OPTIONS.__getitem__),
        keyed(lambda pick: {"answer": "ABC"[pick], "answer_idx": pick, "prediction": 0}),
        lines(each(lambda key, pick: {"q_uid": key, "label": pick})),
        table("q_uid,answer", "{},{}".format),
        table("id,Label,Usage", "{},{},Public".format),
    ],
)
def test_references_come_in_any_form(reference):
    assert score(PICKS, reference).scores == {"accuracy": 1}


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ({"q1": 0, "q2": 3}, "not one of its question's options"),
        ({"q1": 0, "q2": None}, "not one of its question's options"),
        ({"q1": {"answer": 0, "label": 1}}, "several fields"),
        ({"q1": {"this": 0, "that": 1}}, "usual name"),
        ({"q1": 0, "q9": 1}, "lacks 1 that the reference has"),
        ({}, "no questions"),
    ],
)
def test_a_doubtful_reference_is_refused(reference, cause):
    assert cause in refusal(PICKS, reference)


@pytest.mark.parametrize(
    "questions",
    [
        [{"id": key, "options": OPTIONS} for key in TRUTH],
        [{"q_uid": key} | {f"option {n}": text for n, text in enumerate(OPTIONS)} for key in TRUTH],
        {key: {"choices": dict(zip("ABC", OPTIONS, strict=True))} for key in TRUTH},
        {key: {"choices": {"label": list("ABC"), "text": OPTIONS}} for key in TRUTH},
        dict.fromkeys(TRUTH, OPTIONS),
        table("id,A,B,C", lambda key, _: ",".join([key, *OPTIONS])),
        table("id,options", lambda key, _: f'{key},"{OPTIONS}"'),
    ],
)
def test_options_come_in_any_form_and_are_not_taken_for_answers(questions):
    assert choices(keyed(OPTIONS.__getitem__), questions=questions) == PICKS
    assert public_faults(questions) == []


@pytest.mark.parametrize("questions", [list(TRUTH), b"q1\nq2\nq3\nq4\n", b"q_uid\nq1\nq2\nq3\nq4"])
def test_questions_may_be_ids_alone(questions):
    assert list(TASK.read_public(files(questions=questions))) == list(TRUTH)
    assert public_faults(questions) == []


def public_faults(questions):
    report = Report()
    TASK.check_public(files(questions=questions), report)
    return report.errors


@pytest.mark.parametrize(
    "questions",
    [
        TRUTH,
        keyed("ABC".__getitem__),
        keyed(OPTIONS.__getitem__),
        keyed(lambda pick: {"options": OPTIONS, "answer": pick}),
        keyed(lambda pick: {"meta": {"correctOption": pick}}),
        keyed(lambda pick: {"options": [{"text": "x", "is_correct": True}, {"text": "y"}]}),
        keyed(lambda pick: {"wrong_answer_1": "x"}),
        {"questions": QUESTIONS, "answers": TRUTH},
        each(lambda key, pick: {"id": key, "answerKey": pick}),
        [0, 1, 2, 0],
        table("id,gt", "{},{}".format),
        "\n".join(each("{},{}".format)).encode(),
    ],
)
def test_questions_that_hold_answers_cannot_be_public(questions):
    assert "would be public" in str(public_faults(questions)[0])


def test_the_derived_list_tells_neither_answers_nor_splits():
    one = TASK.derive_public({}, [files(reference={"b": 0, "c": 4}), files(reference={"a": 1})])
    other = TASK.derive_public({}, [files(reference={"c": 1}), files(reference={"b": 2, "a": 2})])
    assert one == other
    assert json.loads(one["questions"].data) == {"a": {}, "b": {}, "c": {}}


def test_sealed_options_stay_sealed_and_still_read_replies():
    split = files(reference=TRUTH, questions=QUESTIONS)
    public, report = TASK.derive_public({}, [split]), Report()
    assert json.loads(public["questions"].data) == {key: {"options": 3} for key in TRUTH}
    run = TASK.read_run(
        [as_source("run", keyed(OPTIONS.__getitem__))], TASK.read_public(public), report
    )
    outcome = TASK.score(run, TASK.read_reference(public | split, TASK.metrics), TASK.metrics)
    assert outcome.details["choice"] == list(PICKS.values())


def test_validation_counts_over_the_public_list_and_keeps_ids_out_of_what_is_published():
    report = Report()
    TASK.read_run(
        [as_source("run", {"q1": "hm", "q9": 0})],
        TASK.read_public(files(questions=QUESTIONS)),
        report,
    )
    told = " ".join(str(problem.redacted()) for problem in report.warnings)
    assert "3 of 4 questions missing" in told
    assert not any(word in told for word in ("q1", "q2", "q9", "hm"))


def test_the_sample_run_is_valid():
    public, report = TASK.read_public(files(questions=QUESTIONS)), Report()
    run = TASK.read_run(TASK.sample_run(public), public, report)
    assert (list(run.answers), report.errors, report.warnings) == (list(TRUTH), [], [])


def test_dividing_keeps_every_answer_and_each_group_whole():
    truth = {f"q{n}": {"answer": n % 3, "group": f"video {n // 4}"} for n in range(40)}
    parts = TASK.divide(files(reference=truth), 0.3, np.random.default_rng(0))
    first, second = (TASK.read_reference(part, TASK.metrics) for part in parts)
    assert first.answers | second.answers == {key: entry["answer"] for key, entry in truth.items()}
    assert (len(first.answers), len(second.answers)) == (12, 28)
    assert set(TASK.items(first).groups).isdisjoint(TASK.items(second).groups)


def test_clips_of_one_video_are_resampled_together(data):
    names = {"reference": "subset_answers.json", "questions": "uid_to_ego4d.json.gz"}
    given = {role: load_one(data / "egoschema" / name) for role, name in names.items()}
    items, report = TASK.items(TASK.read_reference(given, TASK.metrics)), Report()
    videos = json.loads(given["questions"].data)
    assert len(set(items.groups)) == len({videos[key]["video_uid"] for key in items.ids}) < 500
    TASK.check_public(given, report)
    assert report.errors == []


def test_egoschema_runs_on_a_board_as_the_docs_say(data, tmp_path):
    folder, box = data / "egoschema", Sandbox.empty(tmp_path)
    reference = "--ref", f"open:reference={folder / 'subset_answers.json'}"
    questions = "--public", f"questions={folder / 'subset_questions.jsonl'}"
    box.run("benchmark", "add", "egoschema", "--task", "multiple-choice", *reference, *questions)
    box.run("team", "add", "example", "--member", "example:1")
    box.submit("example", "akeys", folder / "akeys.json", slug="egoschema")
    box.score()
    assert list(box.scores("open", "egoschema").values()) == [0.66]
