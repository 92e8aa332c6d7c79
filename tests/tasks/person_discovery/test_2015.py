import gzip
import random
import zipfile

import pytest

from sealboard.errors import Report
from sealboard.reading.source import Source
from sealboard.tasks.person_discovery import PersonDiscovery2015, files_2015
from tests.tasks.driver import drive, refusal, text
from tests.tasks.person_discovery import oracles

SHOTS = [(video, shot) for video in ("v10", "v2") for shot in (1, 2, 3, 9, 10)]
FILES = {
    "shots": text("all.shot", [f"{video} {shot:06d} 0.5 1.5 12 37" for video, shot in SHOTS]),
    "reference": text("all.ref", ["v2 000001 ann", "v2 000003 ann", "v2 2 bob", "v2 9 ?unknown?"]),
    "evidence": text("all.eviref", ["v2 000001 ann both", "v2 000002 bob audio"]),
}
LABELS = ["v2 1 ann 0.9", "v2 2 ann 0.8", "v2 3 ann 0.7", "v2 2 bob 0.5"]
EVIDENCE = ["ann v2 1 image", "bob v2 2 image"]


def score(labels=LABELS, evidence=EVIDENCE, /, **files):
    run = [text("my.evidence", evidence), text("my.label", labels)]
    return drive(PersonDiscovery2015(), run, FILES | files)


def test_a_name_with_wrong_evidence_counts_for_map_alone():
    result = score()
    ann = (1 + 2 / 3) / 2
    expected = {"ewmap": ann / 2, "map": (ann + 1) / 2, "correctness": 1 / 2}
    assert result.scores == pytest.approx(expected)
    assert result.details == {"matched": ["ann", "bob"], "relevant": [2, 1], "found": [2, 1]}


def test_a_perfect_run_is_perfect():
    result = score(["v2 1 ann 1", "v2 3 ann 1", "v2 2 bob 1"], ["ann v2 1 audio", "bob v2 2 audio"])
    assert set(result.scores.values()) == {1}


@pytest.mark.parametrize(("length", "expected"), [(20, 0), (21, 1)])
def test_a_name_matches_only_above_the_threshold(length, expected):
    query, name = "a" * length, "a" * (length - 1) + "b"  # 38/40 is exactly 0.95.
    files = {
        "reference": text("r", [f"v2 1 {query}"]),
        "evidence": text("e", [f"v2 1 {query} both"]),
    }
    assert score([f"v2 1 {name} 1"], [f"{name} v2 1 audio"], **files).scores["ewmap"] == expected


def test_the_unknown_speaker_is_nobody_to_find():
    evidence = text("e", ["v2 1 ann both", "v2 9 ?unknown? image"])
    assert list(score(evidence=evidence).items) == ["ann"]
    assert score(queries=text("q", ["?unknown?"])).details["relevant"] == [0]
    assert score(reference=text("r", ["v2 9 ?unknown?"])).details["relevant"] == [0, 0]


@pytest.mark.parametrize("seed", range(60))
def test_scores_equal_the_rules_written_as_loops(seed):
    rng = random.Random(seed)
    names = ["".join(rng.choices("ab", k=rng.randint(2, 5))) for _ in range(8)]

    def rows(most, *columns):
        return [
            (*rng.choice(SHOTS), *map(rng.choice, columns)) for _ in range(rng.randint(1, most))
        ]

    labels = rows(40, names[:6], [-1, 0.5, 0.5 + 1e-12, 2])
    named = rng.sample(distinct := sorted({row[2] for row in labels}), len(distinct))
    evidence = [(name, *rng.choice(SHOTS), rng.choice(["audio", "image"])) for name in named]
    reference, proofs = rows(20, names[2:]), rows(50, names, ["audio", "image", "both"])
    consensus, threshold = rng.choice([None, rows(12)]), rng.choice([0, 0.5, 0.6, 0.8, 0.95])
    files = {"reference": text("r", reference), "evidence": text("e", proofs)}
    queries = sorted({row[2] for row in proofs})
    if consensus:
        files["consensus"] = text("c", consensus)
    if seed % 2:
        files["queries"] = text("q", queries := list(dict.fromkeys(names)))

    run = [text("my.evidence", evidence), text("my.label", labels)]
    items = drive(PersonDiscovery2015({"threshold": threshold}), run, FILES | files).items
    assert list(items) == queries
    for query, found in items.items():
        expected = oracles.discovery_2015(
            query, labels, evidence, reference, proofs, consensus, threshold
        )
        assert found == pytest.approx({name: float(value) for name, value in expected.items()})
        assert all(0 <= value <= 1 for value in found.values())


@pytest.mark.parametrize(
    ("labels", "evidence", "message"),
    [
        (["v2 4 ann 1"], [], "my.label, line 5: a shot is not in the list of shots ('v2 000004')"),
        (["v3 1 ann 1"], [], "my.label, line 5: a video is not in the list of shots"),
        (["V2 1 ann 1"], [], "only in letter case"),
        (["v2 1 cat 1"], ["cat v2 4 audio"], "my.evidence, line 3: a shot is not in the list"),
        (["v2 1 cat 1", "v2 2 cat 1"], [], "my.label, line 5: a name has no evidence ('cat')"),
        ([], ["cat v2 1 audio"], "my.evidence, line 3: there is evidence for a name that has no"),
        ([], ["ann v2 1 image"], "my.evidence, lines 1, 3: a name has more than one row"),
        (["v2 1 cat 1"], ["cat v2 1 both"], "my.evidence, line 3: a source is not audio or image"),
        (["v2 1 ann nan"], [], "my.label, line 5: the confidence is NaN or infinite"),
        (["v2 1.5 ann 1"], [], "my.label, line 5: the shot is not a whole number"),
        (["v2 -1 ann 1"], [], "my.label, line 5: a shot number is negative"),
        (["v2 1 ann"], [], "my.label, line 5: expected 4 fields, found 3"),
    ],
)
def test_an_invalid_run_is_told_where_and_why(labels, evidence, message):
    assert message in refusal(score, LABELS + labels, EVIDENCE + evidence)


def test_labels_outside_the_consensus_are_validated_before_they_are_dropped():
    consensus = text("c", ["v2 1", "v2 3", "v2 3"])
    assert score(consensus=consensus).items["ann"]["map"] == 1
    assert "line 5" in refusal(score, [*LABELS, "v2 4 ann 1"], consensus=consensus)


def test_reference_shots_that_the_list_lacks_are_told():
    [note] = score(reference=text("r", ["v2 1 ann", "v2 4 ann"])).warnings
    assert "lacks 1 of the reference's rows ('v2 000004')" in str(note)
    assert "none of its shots" in refusal(score, reference=text("r", ["v3 1 ann"]))


@pytest.mark.parametrize("given", ["my.label", "my.evidence", "z.label.gz", "folder", "run.zip"])
def test_a_run_is_found_from_one_file_a_folder_or_an_archive(tmp_path, given):
    (tmp_path / "folder").mkdir()
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        for file in (text("my.label", LABELS), text("my.evidence", EVIDENCE)):
            (tmp_path / file.name).write_bytes(file.data)
            (tmp_path / "folder" / file.name).write_bytes(file.data)
            (tmp_path / f"z{file.name[2:]}.gz").write_bytes(gzip.compress(file.data))
            archive.writestr(f"wrapping/{file.name}", file.data)
    task = PersonDiscovery2015()
    assert drive(task, task.load_run(tmp_path / given), FILES).scores == score().scores


def test_labels_without_their_evidence_are_refused(tmp_path):
    for name in ("my.label", "other.evidence", "my.evidence.bak"):
        (tmp_path / name).write_bytes(text(name, LABELS).data)
    task = PersonDiscovery2015()
    message = refusal(drive, task, task.load_run(tmp_path / "my.label"), FILES)
    assert "needs one .evidence file, and this has none" in message


def test_sealed_lists_of_shots_are_published_as_one_without_times():
    splits = [{"shots": text("a", ["v2 1 0 1 0 25"])}, {"shots": text("b", ["v1 7 0 1 0 25"])}]
    task = PersonDiscovery2015()
    assert task.derive_public({}, splits)["shots"].data == b"v1 000007\nv2 000001\n"
    assert task.derive_public({"shots": FILES["shots"]}, splits) == {}


def test_a_file_with_names_cannot_be_public():
    task, report = PersonDiscovery2015(), Report()
    task.check_public({"shots": FILES["shots"], "consensus": text("c", ["v2 1"])}, report)
    assert report.errors == []
    task.check_public({"consensus": text("c", ["video,shot,person", "v2,1,ann"])}, report)
    assert "a column of names" in refusal(report.check)
    for role in ("reference", "evidence"):
        assert refusal(task.check_public, {"shots": FILES[role]}, Report())


def test_a_run_can_be_pooled_and_written_as_references_that_it_matches():
    files = [text("my.evidence", EVIDENCE), text("my.label", LABELS)]
    run = files_2015.read_run(files, None, Report())
    assert next(iter(run.labels)) == (("v2", 1), "ann", 0.9)
    speakers = [(shot, name) for shot, name, _ in run.labels]
    written = files_2015.write_references([shot for shot, _ in speakers], speakers, run.evidence)
    assert written["consensus"] == Source("consensus.txt", b"v2 000001\nv2 000002\nv2 000003\n")
    assert drive(PersonDiscovery2015(), files, FILES | written).scores["ewmap"] == 1


def test_the_times_of_shots_are_read_where_the_list_has_them():
    assert files_2015.read_times(FILES["shots"])["v10", 9] == (0.5, 1.5)
    assert "has no times" in refusal(files_2015.read_times, text("s", ["v2 1"]))
