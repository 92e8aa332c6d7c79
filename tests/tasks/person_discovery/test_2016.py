import random

import pytest

from sealboard.errors import Report
from sealboard.reading.source import Source
from sealboard.tasks.person_discovery import PersonDiscovery2016
from tests.tasks.driver import drive, refusal, text
from tests.tasks.person_discovery import oracles

VIDEOS = [("INA", "v10"), ("DW", "v2"), ("INA", "v2"), ("DW", "w")]
DEPTHS = (1, 3, 10, 100)


def score(run, reference, strict=False, metrics=None, **files):
    files = {role: text(role, rows) for role, rows in {"reference": reference, **files}.items()}
    return drive(PersonDiscovery2016({"strict": strict}), [text("run.txt", run)], files, metrics)


def random_case(seed):
    """Return a run and a reference that are full of ties and repeats."""
    rng = random.Random(seed)
    names = [
        "".join(rng.choices("ab_", k=rng.randint(1, 4))) for _ in range(rng.choice([2, 5, 30]))
    ]
    confidences = [1, 1 + 1e-9, 0.0, -0.0, 1e-50, -2, 1 + 2e-7][: rng.randint(1, 7)]
    shots = [(*video, shot) for video in VIDEOS for shot in range(7, 7 + rng.choice([1, 4, 30]))]
    size = rng.choice([1, 4, 40, 150])
    run = [(*rng.choice(shots), rng.choice(names), rng.choice(confidences)) for _ in range(size)]
    people = [*names[:2], "abab"]
    reference = [(*rng.choice(shots), rng.choice(people)) for _ in range(rng.choice([3, 30, 330]))]
    return rng, run, reference


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("seed", range(80))
def test_scores_equal_the_rules_written_as_loops(seed, strict):
    rng, run, reference = random_case(seed)
    subset = [reference[0][:2], *rng.sample(VIDEOS, 2)] if seed % 3 == 0 else VIDEOS
    inside = [[row for row in rows if row[:2] in subset] for rows in (run, reference)]
    queries = sorted({row[3] for row in inside[1]})
    files = {} if subset is VIDEOS else {"subset": subset}
    if seed % 2:
        files["queries"] = queries = ["nobody", *reversed(queries)]
    items = score(run, reference, strict, [f"map@{k}" for k in DEPTHS], **files).items
    assert list(items) == queries
    for query, found in items.items():
        expected = oracles.discovery_2016(query, *inside, DEPTHS, strict)
        assert found == pytest.approx({name: float(value) for name, value in expected.items()})
        assert all(0 <= value <= 1 for value in found.values())


@pytest.mark.parametrize("seed", range(30))
def test_row_order_is_irrelevant_under_strict(seed):
    rng, run, reference = random_case(seed)
    shuffled = [rng.sample(rows, len(rows)) for rows in (run, reference)]
    assert score(*shuffled, strict=True).items == score(run, reference, strict=True).items


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_a_perfect_run_is_perfect(seed, strict):
    reference = list(dict.fromkeys(random_case(seed)[2]))
    assert set(score([(*row, 1) for row in reference], reference, strict).scores.values()) == {1}


@pytest.mark.parametrize(("strict", "first"), [(False, 3), (True, 1)])
def test_the_tie_number_is_an_argsort_unless_strict(strict, first):
    run = [f"c v {shot} ann 1" for shot in (2, 3, 1)]  # The argsort is 2, 0, 1.
    assert score(run, [f"c v {first} ann"], strict).scores["map@1"] == 1


@pytest.mark.parametrize(("strict", "expected"), [(False, 1), (True, 1 / 3)])
def test_one_shot_under_many_spellings_counts_once_only_under_strict(strict, expected):
    run = [f"c v 1 {name} 1" for name in ("ann", "anna", "anne")]
    assert (
        score(run, [f"c v {shot} ann" for shot in (1, 2, 3)], strict).scores["map@10"] == expected
    )


@pytest.mark.parametrize(("higher", "expected"), [("1.00000001", 0), ("1.0000002", 1)])
def test_confidences_are_compared_as_32_bit_floats(higher, expected):
    assert score(["c a 1 ann 1", f"c b 1 ann {higher}"], ["c b 1 ann"]).scores["map@1"] == expected


def test_a_run_for_other_videos_scores_nothing_and_is_told_why():
    result = score(["c V 1 ann 1"], ["c v 1 ann"], subset=["c v"])
    assert (result.scores["map@10"], result.details["nearest"]) == (0, [None])
    assert "letter case" in str(result.warnings[0])


def test_a_query_belongs_to_the_corpus_with_most_of_its_shots():
    rows = ["INA v 1 ann", "INA v 2 ann", "DW v 1 ann", "INA v 1 bob", "DW v 1 bob"]
    task, files = PersonDiscovery2016(), {"queries": text("q", ["bob", "cat", "ann", "bob"])}
    items = task.items(task.read_reference({"reference": text("r", rows), **files}, task.metrics))
    assert (items.ids, items.attributes) == (
        ["bob", "cat", "ann"],
        {"corpus": ["DW", "none", "INA"]},
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c v 2 Ann 1", "a name has characters other than a-z and _ ('Ann')"),
        ("c v 2 zoé 1", "a name has characters other than a-z and _"),
        (f"c v 2 {'a' * 1001} 1", "a name is longer than 1,000 characters"),
        ("c v 2 ann inf", "the confidence is NaN or infinite"),
        ("c v 2 ann high", "the confidence is not a number"),
        ("c v 3 ann 1", "a shot is not in the list of shots ('c v 000003')"),
        ("d v 1 ann 1", "a video is not in the list of shots"),
        ("c v 2 ann", "expected 5 fields, found 4"),
    ],
    ids=lambda value: value[:20],
)
def test_an_invalid_run_is_told_where_and_why(row, message):
    run, shots = ["c v 1 ann 1", row, "c v 1 bob 1"], ["c v 1 0.0 2.5", "c v 2 2.5 4.0"]
    assert f"run.txt, line 2: {message}" in refusal(score, run, ["c v 1 ann"], shots=shots)


@pytest.mark.parametrize(
    ("row", "message"),
    [("c v 1 ann 0.5", "a row repeats"), ("c v 2 ann 1e39", "a confidence is too large")],
)
def test_an_oddity_that_the_campaign_scored_is_only_a_warning(row, message):
    [warning] = score(["c v 1 ann 1", row], ["c v 1 ann"]).warnings
    assert str(warning).startswith(f"run.txt, line 2: {message}")


def test_a_subset_that_leaves_no_reference_is_refused():
    assert "none of its videos" in refusal(score, ["c v 1 ann 1"], ["c v 1 ann"], subset=["c w"])


def test_a_spreadsheet_with_the_evidence_beside_it_scores_as_the_plain_run():
    saved = b"\xef\xbb\xbfPerson name;Score;corpus_id;video_id;shot_id\r\nann;0,5;c;v;53\r\n"
    run = [text("evidence.txt", ["ann c v written 1.0"]), Source("run.csv", saved)]
    result = drive(PersonDiscovery2016(), run, {"reference": text("r", ["c v 000053 ann"])})
    assert result.scores["map@10"] == 1


def test_neither_subsets_nor_names_are_made_public():
    split = {"reference": text("r", ["c v 1 ann"]), "subset": text("s", ["c v"])}
    assert PersonDiscovery2016().derive_public({}, [split]) == {}


def test_a_doubt_about_the_reference_is_passed_on():
    [warning] = score(["c v 1 ann 1"], ["c v 1 ann", "#c v 2 ann"]).warnings
    assert str(warning).startswith("reference, line 2: a line that starts with #")


@pytest.mark.parametrize("role", ["subset", "shots"])
@pytest.mark.parametrize("rows", [["c v 1 ann"], ["corpus,video,shot,name", "c,v,1,ann"]])
def test_the_reference_cannot_be_published_in_another_role(role, rows):
    def publish():
        PersonDiscovery2016().check_public({role: text("r", rows)}, report := Report())
        report.check()

    assert refusal(publish).startswith("r")
