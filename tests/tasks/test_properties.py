"""What holds for any input."""

import contextlib
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from latex2mathml.converter import convert

from sealboard.errors import SealboardError
from sealboard.evaluation.evaluator import Evaluator
from sealboard.example.digits import digits_benchmark
from sealboard.metrics.ranking import FAMILIES
from sealboard.reading.source import Source
from sealboard.tasks.registry import find_task
from tests.tasks.support import evaluate, source, table

TASKS = ["classification", "regression", "ranking"]
METRICS = {"ranking": [f"{family}@4" for family in FAMILIES]}


def case(name, seed, size=12, classes=3):
    """Return a random run, a perfect one and their reference, each with a header."""
    rng = np.random.default_rng(seed)
    if name == "ranking":
        pairs = [f"q{n // 6},d{n % 6}" for n in range(3 * size)]
        grades = [1 + n % 2 if n % 6 < 4 else 0 for n in range(len(pairs))]
        return [
            "\n".join([f"query,document,{title}", *map("{},{}".format, pairs, numbers)])
            for title, numbers in [
                ("score", rng.integers(3, size=len(pairs))),
                ("score", grades),
                ("grade", grades),
            ]
        ]
    truth = [0, 1, *rng.integers(classes, size=size)]
    reference = table("label", truth)
    if name == "regression":
        return table("y", rng.integers(9, size=len(truth)) / 2), reference, reference
    header = ",".join(map(str, range(classes)))
    p = rng.multinomial(4, [1 / classes] * classes, size=len(truth)) / 4
    return table(header, *p.T), table(header, *np.eye(classes)[truth].T), reference


def shuffled(text, seed):
    header, *rows = text.splitlines()
    return "\n".join([header, *np.random.default_rng(seed).permutation(rows)])


@pytest.mark.parametrize("name", TASKS)
@settings(max_examples=12)
@given(seed=st.integers(0, 10_000))
@pytest.mark.slow
def test_scores_are_in_range_perfect_for_the_truth_and_blind_to_row_order(name, seed):
    run, perfect, reference = case(name, seed)
    metrics = METRICS.get(name)
    found = evaluate(name, run, reference, metrics=metrics).scores
    again = evaluate(name, shuffled(run, seed), shuffled(reference, seed + 1), metrics=metrics)
    assert again.scores == found
    best = evaluate(name, perfect, reference, metrics=metrics).scores
    for metric in find_task(name).choose_metrics(metrics):
        low, high = metric.bounds
        assert found[metric.name] is None or low <= found[metric.name] <= high
        assert best[metric.name] == pytest.approx(low if metric.lower_is_better else high, abs=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TASKS)
@given(data=st.data())
@pytest.mark.slow
def test_mangled_bytes_are_scored_or_refused_clearly(name, data):
    run, _, reference = (text.encode() for text in case(name, 0, size=4))

    def mangled(content):
        at, cut = data.draw(st.integers(0, len(content))), data.draw(st.integers(0, 20))
        return Source(
            "mangled", content[:at] + data.draw(st.binary(max_size=6)) + content[at + cut :]
        )

    for files in (mangled(run), Source("r", reference)), (Source("r", run), mangled(reference)):
        with contextlib.suppress(SealboardError):
            scores = evaluate(name, *files).scores
            assert all(score is None or math.isfinite(score) for score in scores.values())
    with pytest.raises(SealboardError):
        evaluate(name, Source("cut", run[: data.draw(st.integers(0, 12))]), Source("r", reference))


WORDS = st.sampled_from(
    ["i0", "i1", "q0", "id", "label", "qid", "docid", "score", "probs", "", "0"]
)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TASKS)
@given(value=ANY_JSON)
def test_json_of_any_shape_is_scored_or_refused_clearly(name, value):
    reference = {"q0": ["i0"]} if name == "ranking" else {"i0": 0, "i1": 1}
    for files in (json.dumps(value), reference), (json.dumps(value),) * 2:
        with contextlib.suppress(SealboardError):
            assert evaluate(name, *files).scores


@pytest.mark.parametrize(
    ("name", "size", "classes"),
    [
        ("classification", 3, 2),
        ("classification", 150, 80),
        ("regression", 2, 2),
        ("regression", 150, 80),
    ],
)
def test_reducing_many_resamples_agrees_with_reducing_each(name, size, classes):
    run, _, reference = case(name, 1, size, classes)
    evaluator = Evaluator(find_task(name), {"reference": source(reference)})
    values, count = evaluator.score("run", source(run)).outcome.values, size + 2
    draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, size=20)
    for metric in evaluator.metrics:
        each = [metric.reduce(np.repeat(values[metric.name], row, axis=0)) for row in draws]
        together = metric.reduce_many(values[metric.name], draws.astype(float))
        assert together == pytest.approx(each, nan_ok=True), metric.name


@pytest.mark.parametrize("name", TASKS)
def test_every_metric_is_explained(name):
    for metric in find_task(name).choose_metrics(METRICS.get(name)):
        assert metric.summary.endswith(".")
        assert "\\" not in convert(metric.formula)


def test_default_metrics_need_neither_scikit_learn_nor_pandas():
    code = """if True:
        import sys, sealboard
        for task in "classification", "regression":
            sealboard.evaluate(task, {"a": 0.2, "b": 0.9}, {"reference": {"a": 0, "b": 1}})
        sealboard.evaluate("ranking", {"q": {"a": 1, "b": 1}}, {"reference": {"q": ["a"]}})
        print(sorted({"sklearn", "scipy", "pandas"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.slow
def test_the_digits_have_real_runs_that_differ():
    reference, runs = digits_benchmark()
    results = [evaluate("classification", run, reference) for _, _, run in runs]
    accuracies = sorted(result.scores["accuracy"] for result in results)
    assert len(runs) == 8 and 0.75 < accuracies[0] < 0.9 < 0.97 < accuracies[-1] < 1
    assert all("log-loss" in result.scores and not result.warnings for result in results)
