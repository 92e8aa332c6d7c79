"""Every task reads the same layouts of JSON, and knows the same names for an id."""

import io
import json

import numpy as np
import pytest

from sealboard.reading.source import Source
from tests.tasks.support import evaluate, refusal

TRUTH = {"q1": "A", "q2": "B", "q3": "A", "q4": "C"}
RUN = {"q4": "C", "q3": "B", "q2": "B", "q1": "A"}


def records(name="id"):
    return [{name: key, "prediction": answer} for key, answer in RUN.items()]


@pytest.mark.parametrize("name", ["classification", "multiple-choice"])
@pytest.mark.parametrize(
    "run",
    [
        RUN,
        {key: {"prediction": answer} for key, answer in RUN.items()},
        {"id": list(RUN), "prediction": list(RUN.values())},
        [{key: answer} for key, answer in RUN.items()],
        {"rows": records()},
        {"model": "m", "tags": ["new"], "results": records()},
        {"model": "m", "predictions": RUN},
        "\n".join(map(json.dumps, records())),
        *map(records, ["q_uid", "questionId", "filename", "ids"]),
        [{"split": "test", **record} for record in records("qid")],
    ],
)
def test_tasks_read_the_same_layouts(name, run):
    assert evaluate(name, run, TRUTH).scores["accuracy"] == 0.75


@pytest.mark.parametrize("name", ["classification", "multiple-choice"])
def test_an_array_may_hold_text_unless_it_is_damaged(name):
    np.save(saved := io.BytesIO(), np.array(["A", "B"]))
    data, truth = saved.getvalue(), {"0": "A", "1": "A"}
    assert evaluate(name, Source("run.npy", data), truth).scores["accuracy"] == 0.5
    for character in (b"\xff\xff\xff\xff", b"\x00\xd8\x00\x00"):
        assert "damaged" in refusal(name, Source("run.npy", data[:-4] + character), truth)


def test_ids_of_a_table_task_may_be_the_names_of_fields_and_wrappers():
    truth = {"data": 0, "video": 1, "index": 1}
    assert evaluate("classification", truth, truth).scores["accuracy"] == 1
    for shape in (list, lambda shares: dict(enumerate(shares))):
        run = {key: shape([0.2, 0.8]) for key in truth}
        assert evaluate("classification", run, truth).scores["accuracy"] == 2 / 3


@pytest.mark.parametrize("name", ["classification", "multiple-choice"])
@pytest.mark.parametrize("heading", ["gold", "target", "answer"])
def test_answers_with_no_ids_may_have_a_heading(name, heading):
    assert evaluate(name, "A\nB\nB\nB", f"{heading}\nA\nB\nC\nB").scores["accuracy"] == 0.75


def test_a_row_number_does_not_displace_the_ids():
    run = "index,filename,prediction\n0,b,y\n1,a,x\n"
    assert evaluate("classification", run, {"a": "x", "b": "y"}).scores["accuracy"] == 1
