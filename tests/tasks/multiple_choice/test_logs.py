import json
import zipfile

import pyarrow as pa
import pytest

from sealboard import SealboardError, evaluate
from sealboard.errors import Report
from sealboard.plugin import Source
from sealboard.tasks.multiple_choice import MultipleChoice
from tests.tasks.multiple_choice.test_runs import choices, lines, refusal, score

WORDS = ["no", "certainly so"]
TRUTH = {"0": 1, "1": 1}
BOTH = ["accuracy", "acc_norm"]


def harness_line(number, scores, requests=None):
    """A line of lm-evaluation-harness, whose own truth and score must not count."""
    requests = requests or [("Is it?", f" {word}") for word in WORDS]
    return {
        "doc_id": number,
        "doc": {"label": 1},
        "target": "1",
        "arguments": {
            f"gen_args_{n}": {"arg_0": context, "arg_1": ending}
            for n, (context, ending) in enumerate(requests)
        },
        "resps": [[[str(value), "False"]] for value in scores],
        "filtered_resps": [[str(value), "False"] for value in scores],
        "acc": 1.0,
    }


# The short option is likelier in both. Per character, the long one wins the first: 6/12 < 2/2.
HARNESS = lines([harness_line(0, [-2, -6]), harness_line(1, [-2, -13])])


def sample(key, reply, **more):
    output = {"choices": [{"message": {"content": reply}}] if reply else []}
    return {"id": key, "epoch": 1, "choices": WORDS, "target": "B", "output": output, **more}


def inspect_log(*samples):
    return {"eval": {}, "plan": {}, "results": {"scores": []}, "samples": list(samples)}


def both(run, reference=TRUTH, **references):
    return evaluate("multiple-choice", run, {"reference": reference, **references}, metrics=BOTH)


def test_the_real_harness_log_gives_its_own_scores(data):
    folder = data / "harness-logs" / "lm-eval"
    result = both(folder / "samples_emotion.jsonl", folder / "reference.json")
    assert (result.scores, result.warnings) == ({"accuracy": 0.62, "acc_norm": 0.32}, [])


@pytest.mark.parametrize(
    ("name", "truth", "accuracy"),
    [
        ("data_arc_sonnet.json", "ABDDB", 1),
        ("data_arc_qwen.json", "ABD", 1 / 3),
        ("mmlu-summary-choices.eval", "A", 0),
    ],
)
def test_the_real_inspect_logs_give_their_own_scores(data, name, truth, accuracy):
    result = score(
        data / "harness-logs" / "inspect" / name,
        {str(n): letter for n, letter in enumerate(truth, 1)},
        None,
    )
    assert (result.scores, result.warnings) == ({"accuracy": accuracy}, [])


def test_acc_norm_divides_by_the_length_of_each_option():
    expected = {"accuracy": 0, "acc_norm": 0.5}
    assert both(HARNESS).scores == expected
    questions = {key: {"options": WORDS} for key in TRUTH}
    assert both({"0": [2, 6], "1": [2, 13]}, questions=questions).scores == expected


def test_acc_norm_is_accuracy_for_letters_and_needs_texts_for_losses():
    assert both({"0": "B", "1": "A"}).scores == {"accuracy": 0.5, "acc_norm": 0.5}
    assert both({"0": [2, 6], "1": [2, 13]}).scores["acc_norm"] is None


def test_the_second_scoring_for_mutual_information_is_left_out():
    requests = [(context, f" {word}") for context in ("Is it?", "") for word in WORDS]
    assert choices(lines([harness_line(0, [-5, -4, -1, -9], requests)]), TRUTH, None)["0"] == 1


def test_with_several_filters_the_reply_itself_is_read():
    line = {"doc_id": 0, "resps": [["I pick B."]]}
    run = [line | {"filter": f, "filtered_resps": [f]} for f in ("[invalid]", "A")]
    assert choices(run, TRUTH, None)["0"] == 1


def test_the_output_folder_is_read_if_it_has_one_log(tmp_path):
    (folder := tmp_path / "example-model").mkdir()
    (folder / "results_2031-03-10T09-00-00.1.json").write_text('{"results": {"quiz": {"acc": 1}}}')
    assert "--log_samples" in refusal(tmp_path, TRUTH, None)
    (folder / "samples_quiz_2031-03-10T09-00-00.1.jsonl").write_bytes(HARNESS)
    assert both(tmp_path).scores == {"accuracy": 0, "acc_norm": 0.5}
    (folder / "samples_other_2031-03-10T09-00-00.1.jsonl").write_bytes(HARNESS)
    assert "logs of 2 tasks or runs" in refusal(tmp_path, TRUTH, None)


def test_inspects_reasoning_is_not_read_and_a_failed_sample_is_missing():
    parts = [{"type": "text", "text": "A"}, {"type": "reasoning", "reasoning": "The answer is B."}]
    log = inspect_log(sample(0, parts), sample(1, None, scores={"choice": {"answer": "B"}}))
    assert choices(log, TRUTH, None) == {"0": 0, "1": None}


def test_shuffled_options_are_matched_by_their_text():
    log = inspect_log(sample(0, "ANSWER: A", choices=WORDS[::-1]), sample(1, "ANSWER: A"))
    reference = {key: {"options": WORDS, "answer": 1} for key in TRUTH}
    questions = {key: {"options": WORDS} for key in TRUTH}
    assert choices(log, reference, None) == choices(log, TRUTH, questions) == {"0": 1, "1": 0}


def test_a_log_with_several_epochs_or_no_samples_is_refused_with_the_cause():
    assert "several epochs" in refusal(inspect_log(sample(0, "A"), sample(0, "B", epoch=2)))
    assert "no samples" in refusal(inspect_log())


def write_eval(path, count, *, zstandard=False):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("header.json", "{}")
        for key in range(count):
            data = json.dumps(sample(key, f"ANSWER: {'AB'[key % 2]}")).encode()
            name = f"samples/{key}_epoch_1.json"
            archive.writestr(name, pa.compress(data, "zstd", asbytes=True) if zstandard else data)
            if zstandard:  # The zip's directory is written last, from these entries.
                entry = archive.getinfo(name)
                entry.compress_type, entry.file_size = 93, len(data)
                entry.CRC = zipfile.crc32(data)
    return path


@pytest.mark.parametrize(("count", "zstandard"), [(1002, False), (2, True)])
def test_an_eval_log_may_have_many_samples_and_use_zstandard(tmp_path, count, zstandard):
    write_eval(tmp_path / "quiz.eval", count, zstandard=zstandard)
    truth = dict.fromkeys(map(str, range(count)), "B")
    assert score(tmp_path, truth, None).scores == {"accuracy": 0.5}


def test_a_damaged_eval_log_is_refused(tmp_path):
    path = write_eval(tmp_path / "quiz.eval", 2, zstandard=True)
    path.write_bytes(path.read_bytes().replace(b"\x28\xb5\x2f\xfd", b"\0\0\0\0"))
    assert "damaged" in refusal(path, TRUTH, None)


LOGS = [HARNESS, json.dumps(inspect_log(sample(0, "A"), sample(1, "A"))).encode()]


@pytest.mark.parametrize("log", LOGS, ids=["lm-eval", "inspect"])
def test_a_logs_truth_is_never_the_prediction_and_is_not_submitted(tmp_path, log):
    assert score(log, TRUTH, None).scores == {"accuracy": 0}
    assert "copy of the truth" in refusal(log, TRUTH, None, field="target")
    (path := tmp_path / "log.json").write_bytes(log)
    (stored,) = MultipleChoice().load_run(path)
    names = {name for line in stored.data.splitlines() for name in json.loads(line)}
    assert names <= {"id", "doc_id", "options", "lengths", "resps", "filtered_resps"}
    assert both(stored.data).scores == both(log).scores


@pytest.mark.parametrize("log", [*LOGS, lines([{"doc_id": 0, "doc": {"y": 1}, "resps": "A"}])])
def test_a_log_cannot_be_the_public_questions(log):
    report = Report()
    MultipleChoice().check_public({"questions": Source("log.json", log)}, report)
    with pytest.raises(SealboardError, match="a harness's log"):
        report.check()
