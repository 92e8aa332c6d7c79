"""The packed rows here were made by the release that wrote format 1."""

import numpy as np

from sealboard.plugin import task
from sealboard.tasks.own.format_1 import unpack_format_1
from sealboard.tasks.registry import find_task

TEXTS = np.array(
    [
        [2, 1705624430, 0, 0, 0, 0],
        [2, 1920298854, 0, 3869612006, 2867375260, 158],
        [2, 120, 0, 3616816, 0, 0],
    ],
    float,
)


def test_packed_texts_come_back_as_they_were():
    @task(whole_set=True)
    def texts(truths: list[str], predictions: list[str]):
        return 0

    rows = unpack_format_1(texts(), "texts", TEXTS)
    assert rows.tolist() == [["née", ""], ["four", "日本語"], ["x", "007"]]
    assert unpack_format_1(texts(), "texts", rows) is rows


def test_packed_numbers_come_back_with_their_types():
    @task(whole_set=True)
    def numbers(truths: list[int], predictions: np.ndarray):
        return 0

    rows = unpack_format_1(numbers(), "numbers", np.array([[1, 3, 0.25], [1, -(2.0**53), 2]]))
    assert str(rows.tolist()) == "[[3, 0.25], [-9007199254740992, 2.0]]"


def test_the_values_of_other_metrics_are_left_alone():
    @task
    def same(truth, prediction):
        return truth == prediction

    values = np.array([1.0, 0.0])
    assert unpack_format_1(same(), "same", values) is values
    assert unpack_format_1(find_task("classification"), "roc-auc", TEXTS) is TEXTS
