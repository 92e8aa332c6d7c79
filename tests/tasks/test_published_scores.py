"""The figures that the benchmarks' own scorers gave on their public files."""

import json

import pytest

from sealboard.errors import Report
from sealboard.reading.files import load_one
from sealboard.tasks.haystack import Haystack
from sealboard.tasks.person_discovery import PersonDiscovery2015, PersonDiscovery2016
from tests.tasks.driver import drive

PROTOCOLS = {
    "live": {"subset": "test.leaderboard", "reference": "reference.2016-09-14.txt"},
    "final": {
        "subset": "test.eval",
        "reference": "reference.2016-10-16.txt",
        "queries": "queries.txt",
    },
}


def loaded(folder, names):
    return {role: load_one(folder / name) for role, name in names.items()}


def test_the_2015_baseline(data):
    folder, task = data / "person-discovery-2015", PersonDiscovery2015()
    names = {
        "reference": "2015.ref",
        "evidence": "2015.eviref",
        "shots": "2015.shot.gz",
        "consensus": "2015.consensus.gz",
        "queries": "2015.queries",
    }
    result = drive(task, task.load_run(folder / "baseline.label"), loaded(folder, names))
    expected = {"ewmap": 0.746349, "map": 0.748925, "correctness": 0.916908}
    assert result.scores == pytest.approx(expected, abs=1e-6)
    assert (len(result.items), result.warnings) == (2070, [])


def test_every_real_2016_run_on_both_protocols(data):
    folder, task = data / "person-discovery-2016", PersonDiscovery2016()
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    references = {
        protocol: task.read_reference(loaded(folder, names), task.metrics)
        for protocol, names in PROTOCOLS.items()
    }
    assert [len(task.items(each).ids) for each in references.values()] == [119, 599]
    assert len(expected) == 12
    for name, protocols in expected.items():
        run = task.read_run(
            task.load_run(folder / "runs" / f"{name}.txt.gz"), None, report := Report()
        )
        report.check()
        repeats = [warning.count for warning in report.warnings]
        assert repeats == ([14] if name.startswith("hcmus") else [])
        for protocol, reference in references.items():
            values = task.score(run, reference, task.metrics).values
            scores = {metric.name: metric.reduce(values[metric.name]) for metric in task.metrics}
            assert scores == pytest.approx(protocols[protocol], abs=1e-6), (name, protocol)


def test_the_2016_sample(data):
    folder, task = data / "person-discovery-2016" / "sample", PersonDiscovery2016()
    files = loaded(folder, {"reference": "reference.txt.gz", "queries": "queries.txt"})
    scores = drive(task, task.load_run(folder / "hypothesis.txt.gz"), files).scores
    assert scores == pytest.approx({"map@1": 0.000, "map@10": 0.127, "map@100": 0.105}, abs=5e-4)


@pytest.mark.parametrize("mode", ["default", "strict"])
def test_haystack_predicate_by_predicate(data, mode):
    folder, task = data / "haystack", Haystack({"strict": mode == "strict"})
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))[mode]
    files = loaded(folder, {"reference": "annotation.json"})
    result = drive(task, task.load_run(folder / "outputs.npy"), files)
    assert result.scores == pytest.approx(expected["scores"], abs=1e-6)
    assert list(result.items) == list(expected["predicates"])
    for name, scores in expected["predicates"].items():
        assert result.items[name] == pytest.approx(scores, abs=1e-6)
    assert result.warnings == []
