import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sealboard import SealboardError, evaluate
from sealboard.plugin import Source
from sealboard.tasks.multiple_choice import MultipleChoice

TRUTH = {"q1": 0, "q2": 1, "q3": 2, "q4": 0}
PICKS = {"q1": 0, "q2": 1, "q3": 2, "q4": 1}  # Three of four are right.
OPTIONS = ["C sews.", "C knits.", "C paints."]
QUESTIONS = {key: {"options": OPTIONS} for key in TRUTH}


def score(run, reference=TRUTH, questions=QUESTIONS, **options):
    references = {"reference": reference} | ({"questions": questions} if questions else {})
    return evaluate("multiple-choice", run, references, options)


def choices(*arguments, **options):
    return {key: row["choice"] for key, row in score(*arguments, **options).items.items()}


def refusal(*arguments, **options):
    with pytest.raises(SealboardError) as caught:
        score(*arguments, **options)
    return str(caught.value)


def lines(records):
    return "\n".join(map(json.dumps, records)).encode()


def table(header, row):
    return "\n".join([header, *(row(key, pick) for key, pick in PICKS.items())]).encode()


def losses(pick):
    return [0.5 if option == pick else 2.5 for option in range(3)]


def each(make):
    return [make(key, pick) for key, pick in PICKS.items()]


def keyed(make):
    return {key: make(pick) for key, pick in PICKS.items()}


def log_line(key, reply, **more):
    """A line of lmms-eval's sample log, whose own reading and truth both say 2."""
    own = {"submission": {key: 2}, "score": {"pred": 2, "ground_truth": "2"}}
    return {"doc_id": int(key[1]) - 1, "target": "2", "filtered_resps": reply, **own, **more}


def old_log_line(key, reply):
    labelled = [f"{letter}. {text}" for letter, text in zip("ABC", OPTIONS, strict=True)]
    doc = {"question_idx": "00001", "video_idx": key, "option": labelled, "answer": "2"}
    return log_line(key, [reply], doc=doc, resps=[[reply]], submission=None)


FORMS = {
    "indexes": PICKS,
    "indexes as text": keyed(str),
    "indexes as floats": keyed(float),
    "letters": keyed("abc".__getitem__),
    "texts": keyed(OPTIONS.__getitem__),
    "losses": keyed(losses),
    "objects": keyed(lambda pick: {"answer": pick, "label": 2, "corr": 1}),
    "records": each(lambda key, pick: {"q_uid": key, "pred": pick, "answer": 2}),
    "camel case": each(lambda key, pick: {"questionId": key, "modelAnswer": pick, "answer": 2}),
    "a row number too": each(lambda key, pick: {"id": int(key[1]), "q_uid": key, "answer": pick}),
    "replies": lines(
        each(lambda key, pick: {"id": key, "gpt_response": f"({'ABC'[pick]})", "answer": 2})
    ),
    "chat messages": each(lambda key, pick: {"id": key, "output": {"content": "ABC"[pick]}}),
    "wrapped": {"model": "example", "predictions": PICKS},
    "a key a line": lines(each(lambda key, pick: {key: pick})),
    "pairs": each(lambda key, pick: [key, pick]),
    "kaggle": table("q_uid,answer", "{},{}".format),
    "no header": "\n".join(each("{} {}".format)).encode(),
    "a table with the truth": table("Answer;ID;Prediction", "2;{};{}.0".format),
    "a table of replies": table(
        "id,response", lambda key, pick: f'{key},"Well,\nit is {"ABC"[pick]}."'
    ),
    "a table of losses": table("id,losses", lambda key, pick: f'{key},"{losses(pick)}"'),
    "replies with no header": "\n".join(
        each(lambda key, pick: f"{key},The answer is {'ABC'[pick]}.")
    ).encode(),
    "a column for each loss": pd.DataFrame.from_dict(keyed(losses), orient="index").rename_axis(
        "id"
    ),
    "a table with any name": table("id,my_model", "{},{}".format),
    "a frame": pd.DataFrame({"id": list(PICKS), "prediction": list(PICKS.values())}),
    "a series": pd.Series(PICKS),
    "lmms-eval 0.7": lines(each(lambda key, pick: log_line(key, "ABC"[pick]))),
    "lmms-eval 0.7 losses": lines(
        each(lambda key, pick: log_line(key, [[str(loss), "False"] for loss in losses(pick)]))
    ),
    "lmms-eval 0.3": lines(each(lambda key, pick: old_log_line(key, "ABC"[pick]))),
    "lmms-eval 0.2": {"args": {}, "logs": each(lambda key, pick: old_log_line(key, "ABC"[pick]))},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_choices(form):
    result = score(FORMS[form])
    assert {key: row["choice"] for key, row in result.items.items()} == PICKS
    assert (result.scores, result.warnings) == ({"accuracy": 0.75}, [])


def test_the_published_run_scores_as_published(data):
    folder = data / "egoschema"
    result = score(folder / "akeys.json", folder / "subset_answers.json", None)
    assert (result.scores, result.warnings) == ({"accuracy": 330 / 500}, [])


def test_a_run_on_more_questions_is_valid_for_fewer():
    result = score(PICKS, {"q1": 0, "q4": 0}, None)
    assert result.scores == {"accuracy": 0.5}
    assert "2 unknown questions" in result.warnings[0]


def test_a_file_of_one_record_is_a_record():
    assert score(lines([{"id": "q2", "prediction": "B"}])).scores == {"accuracy": 0.25}


def test_arrays_are_matched_by_position():
    truth = np.array(list(TRUTH.values()))
    for run in (np.array([0, 1, 2, 1]), list("ABCB"), np.array(list(keyed(losses).values()))):
        assert score(run, truth, None).scores == {"accuracy": 0.75}
    assert "no id column" in refusal([0, 1, 2, 1])


@pytest.mark.parametrize(
    "run", [b"A\nB\nC\nB\n", b"0\r\n1\r\n2\r\n1", b"Prediction\na\nb\nc\nb", b"0,A\n1,B\n2,C\n3,B"]
)
@pytest.mark.parametrize("truth", [b"A\nB\nC\nA\n", b"label\n0\n1\n2\n0"])
def test_one_answer_a_line_is_matched_by_position(run, truth):
    result = score(run, truth, None)
    assert (result.scores, result.warnings) == ({"accuracy": 0.75}, [])


def test_another_count_of_lines_is_refused_with_both_counts():
    message = refusal(b"A\nB\n\nB\n", b"A\nB\nC\nA\n", None)
    assert "3 answers and no ids, but there are 4" in message


def test_lines_keep_their_positions_when_the_reference_is_divided():
    task, files = MultipleChoice(), {"reference": Source("answers.txt", b"A\nB\nC\n" * 4)}
    parts = task.divide(files, 0.5, np.random.default_rng(0))
    questions = task.derive_public({}, parts)["questions"].data
    for part in parts:
        result = score(b"A\nB\nC\n" * 4, part["reference"].data, questions)
        assert (result.scores, len(result.items)) == ({"accuracy": 1}, 6)
        assert task.select(files, set(result.items)) == part


def test_a_log_brings_its_own_options():
    run = each(lambda key, pick: old_log_line(key, OPTIONS[pick]))
    assert choices(run, questions=None) == PICKS


def test_missing_answers_and_no_choice_are_wrong_and_counted():
    result = score({"q1": "I cannot tell.", "q2": None, "q3": "C"})
    assert result.items == {
        "q1": {"accuracy": 0.0, "choice": None, "rule": "no-choice"},
        "q2": {"accuracy": 0.0, "choice": None, "rule": "missing"},
        "q3": {"accuracy": 1.0, "choice": 2, "rule": "whole"},
        "q4": {"accuracy": 0.0, "choice": None, "rule": "missing"},
    }
    told = "\n".join(result.warnings)
    for count in ("1 of 4 questions missing", "1 of 3 answers missing", "no choice in 1 of 3"):
        assert count in told


def test_questions_may_differ_in_their_number_of_options():
    questions = {"q1": {"options": ["yes", "no"]}, "q2": {"options": list("uvwxyz")}}
    assert choices({"q1": "F", "q2": "F"}, {"q1": 0, "q2": 5}, questions) == {"q1": None, "q2": 5}
    assert choices({"q1": 2, "q2": 0}, {"q1": 0, "q2": 5}, questions) == {"q1": None, "q2": 0}


def test_the_first_of_equal_losses_wins():
    assert choices({"q1": [2, 1, 1]})["q1"] == 1


@pytest.mark.parametrize(
    ("scores", "best", "choice"),
    [
        ([1.5, 0.2, 3], "", 1),
        ([-1.5, -0.2, -3], "", 1),
        ([0.2, 0.7, 0.1], "", 1),
        ([0, 1, 0], "", 1),
        ([1.5, 0.2, 3], "highest", 2),
        ([-1.5, -0.2, -3], "lowest", 2),
        ([0.2, 0.7, 0.1], "lowest", 2),
        ([-1, 4, 2], "highest", 1),
    ],
)
def test_the_kind_of_scores_tells_which_end_wins_unless_the_option_does(scores, best, choice):
    assert choices(dict.fromkeys(TRUTH, scores), best=best) == dict.fromkeys(TRUTH, choice)


def test_scores_of_both_signs_are_refused_without_the_option():
    assert "best=highest" in refusal(dict.fromkeys(TRUTH, (-1, 4, 2)))


def test_a_reference_may_be_one_hot():
    truth = {key: [int(index == option) for option in range(3)] for key, index in TRUTH.items()}
    assert score(PICKS, truth).scores == {"accuracy": 0.75}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ([1.0, 2.0], "number of losses"),
        ([1.0, float("nan"), 2.0], "NaN"),
        (float("inf"), "infinite"),
        (["A", "B"], "other than a loss"),
        (0.5, "fraction"),
        (True, "truth value"),
    ],
)
def test_a_value_that_is_no_answer_is_refused_with_its_place(answer, cause):
    message = refusal(lines([{"id": "q1", "pred": 0}, {"id": "q2", "pred": answer}]))
    assert cause in message
    assert "line 2" in message


def test_an_id_may_repeat_only_with_the_same_choice():
    assert choices(lines([{"id": "q1", "pred": 1}, {"id": "q1", "pred": "B"}]))["q1"] == 1
    assert "lines 1, 2" in refusal(lines([{"id": "q1", "pred": 1}, {"id": "q1", "pred": 2}]))


def test_a_record_without_its_prediction_does_not_fall_back_on_the_truth():
    run = [{"id": "q1", "prediction": 0, "answer": 0}, {"id": "q2", "answer": 1}]
    assert choices(run)["q2"] is None


@pytest.mark.parametrize("truth", ["label", "corr", "target", "ground_truth", "expected_output"])
def test_the_truth_alone_is_not_a_prediction(truth):
    assert "field=NAME" in refusal(keyed(lambda pick: {truth: pick}))


def test_option_field_settles_doubt_but_cannot_name_the_truth():
    run = keyed(lambda pick: {"pred": pick, "prediction": 2, "answer": 0, "label": 0})
    assert "several fields" in refusal(run)
    assert choices(run, field="pred") == PICKS
    assert "no record has" in refusal(run, field="perd")
    assert "copy of the truth" in refusal(run, field="label")
    assert "copy of the truth" in refusal(run, field="answer")


def test_an_answer_beside_an_unusual_field_of_choices_is_in_doubt():
    run = keyed(lambda pick: {"answer": 2, "llava": "ABC"[pick], "question": "What is C doing?"})
    assert "field=NAME" in refusal(run)
    assert choices(run, field="llava") == PICKS


def test_answers_from_one_are_refused_with_the_cause():
    run = keyed(lambda pick: pick + 1)
    assert "index-base=1" in refusal(run)
    assert "index-base=1" in refusal(run, questions=None, option_count=3)
    assert "index-base=1" in score(run, questions=None).warnings[0]
    assert choices(run, index_base=1) == PICKS
    assert "an answer is 0" in refusal(PICKS, index_base=1)


def test_many_answers_from_one_are_refused_without_knowing_the_options():
    truth = {f"q{number}": number % 5 for number in range(100)}
    assert "index-base=1" in refusal({key: t + 1 for key, t in truth.items()}, truth, None)


def test_a_run_that_never_picks_the_first_option_is_valid():
    assert score({"q1": 1, "q2": 1, "q3": 2, "q4": 2}).warnings == []


def test_a_reference_from_one_is_read_so_only_when_asked():
    truth, run = {key: index + 1 for key, index in TRUTH.items()}, keyed(lambda pick: pick + 1)
    assert "reference's answers run from 1" in refusal(run, truth)
    assert score(run, truth, index_base=1).scores == {"accuracy": 0.75}
    assert "may count from 1 too" in score(run, truth, None, index_base=1).warnings[0]


ANSWERS = st.integers(0, 2) | st.sampled_from(["A", "b", "C knits.", "no idea", None])


@given(st.lists(st.tuples(st.integers(0, 2), ANSWERS), min_size=1, max_size=8), st.randoms())
def test_scores_are_in_range_whatever_the_order_and_the_truth_is_perfect(pairs, random):
    truth = {f"q{number}": answer for number, (answer, _) in enumerate(pairs)}
    questions = {key: {"options": OPTIONS} for key in truth}
    run = [{"id": key, "pred": answer} for key, (_, answer) in zip(truth, pairs, strict=True)]
    result = score(run, truth, questions)
    assert 0 <= result.scores["accuracy"] <= 1
    assert score(random.sample(run, len(run)), truth, questions).items == result.items
    assert score(truth, truth, questions).scores == {"accuracy": 1}


KEYS = ["q1", "id", "answer", "pred", "options", "logs", "doc", "filtered_resps", "submission"]
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.floats()
    | st.sampled_from(["q1", "B", "", "[1"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3)
    ),
    max_leaves=8,
)


@st.composite
def mangled(draw):
    data = bytearray(FORMS[draw(st.sampled_from(["kaggle", "replies", "lmms-eval 0.7 losses"]))])
    start = draw(st.integers(0, len(data)))
    data[start : start + draw(st.integers(0, 40))] = draw(st.binary(max_size=3))
    return bytes(data)


@given(mangled() | JSON.map(lambda value: json.dumps(value).encode()))
def test_mangled_files_give_a_score_or_a_clear_error(data):
    for files in ((data, TRUTH, QUESTIONS), (PICKS, data, None), (PICKS, TRUTH, data)):
        try:
            assert 0 <= score(*files).scores["accuracy"] <= 1
        except SealboardError as error:
            assert all(problem.file and problem.remedy for problem in error.problems)


@pytest.mark.parametrize("name", ["label", "target"])
def test_the_only_column_of_a_table_is_the_prediction_but_a_records_label_is_not(name):
    assert choices(table(f"id,{name}", lambda key, pick: f"{key},{pick}")) == PICKS
    assert "no field has a usual name" in refusal(keyed(lambda pick: {name: pick}))


def test_an_answer_beside_other_indexes_is_not_silently_taken_for_the_prediction():
    def run(name):
        return each(lambda key, pick: {"id": key, name: pick, "answer": TRUTH[key]})

    assert choices(run("model_guess")) == PICKS
    assert "though another could be it ('gpt4')" in score(run("gpt4")).warnings[0]
    assert score(run("confidence")).warnings == []
