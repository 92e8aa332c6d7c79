"""The text tasks' scores: by hand, beside other scorers, and on real benchmarks' files."""

import json
import random

import pytest
from latex2mathml.converter import convert

from sealboard import evaluate
from sealboard.tasks.registry import find_task
from tests.support import sealboard


def scores(task, run, reference, *metrics, **options):
    return evaluate(task, run, {"reference": reference}, options, metrics or None).scores


def lines(texts):
    return "".join(f"{text}\n" for text in texts).encode()


def sentences(rng, count, words, most=9):
    return [[rng.choice(words) for _ in range(rng.randint(1, most))] for _ in range(count)]


def evaluated(task, runs, references, *arguments):
    roles = (f"--ref=reference={reference}" for reference in references)
    printed = sealboard("eval", task, *runs, *roles, *arguments, "--json", "--no-intervals").stdout
    return [run["scores"] for run in json.loads(printed)]


@pytest.mark.slow
@pytest.mark.parametrize("pair", ["de-en", "liv-en", "en-zh"])
def test_wmt22_has_its_published_scores(data, pair):
    expected = json.loads((data / "wmt22/expected.json").read_bytes())[pair]
    folder = data / "wmt22" / pair
    runs = [folder / "runs" / f"{name}.txt" for name in expected]
    options = ["--option=tokenize=zh"] if pair == "en-zh" else []
    found = evaluated("translation", runs, sorted(folder.glob("ref.*")), *options)
    assert found == [pytest.approx(own, abs=1e-9) for own in expected.values()]


@pytest.mark.parametrize(
    ("task", "folder", "reference", "suffix"),
    [
        ("tagging", "wnut17", "emerging.test.annotated", ""),
        ("short-answer", "squad2", "dev-subset.json", ".json.gz"),
    ],
)
def test_real_runs_score_as_with_their_own_scorer(data, task, folder, reference, suffix):
    expected = json.loads((data / folder / "expected.json").read_bytes())
    runs = [data / folder / "runs" / f"{name}{suffix}" for name in expected]
    found = evaluated(task, runs, [data / folder / reference])
    assert found == [pytest.approx(own, abs=1e-9) for own in expected.values()]


@pytest.mark.parametrize("count", [1, 3])
def test_translation_equals_sacrebleu_and_carries_its_signatures(count):
    from sacrebleu.metrics import BLEU, CHRF, TER

    rng = random.Random(count)
    words = ["the", "The", "boat", "sails,", '"', "#", "é", "e\u0301", "\u2028", "\r", "\t", ""]
    run, *references = ([" ".join(s) for s in sentences(rng, 40, words)] for _ in range(count + 1))
    theirs = {"bleu": BLEU(), "chrf": CHRF(), "chrf++": CHRF(word_order=2), "ter": TER()}
    files = {"reference": list(map(lines, references))}
    ours = evaluate("translation", lines(run), files, metrics=list(theirs))
    for name, metric in theirs.items():
        assert ours.scores[name] == pytest.approx(metric.corpus_score(run, references).score)
        assert f"|{name}({metric.get_signature()})" in ours.signature


@pytest.mark.parametrize("seed", range(4))
def test_transcription_equals_jiwer(seed):
    import jiwer

    rng, words = random.Random(seed), ["a", "A", "boat", "boats.", "é", "e\u0301", "", "\t", "\xa0"]
    run, reference = ([" ".join(s) for s in sentences(rng, 50, words)] for _ in range(2))
    expected = pytest.approx({"wer": jiwer.wer(reference, run), "cer": jiwer.cer(reference, run)})
    assert scores("transcription", lines(run), lines(reference)) == expected
    kaldi = [lines(f"u{n} {text}" for n, text in enumerate(side)) for side in (run, reference)]
    assert scores("transcription", *kaldi) == expected
    keyed = [{f"u{n}": text for n, text in enumerate(side)} for side in (run, reference)]
    assert scores("transcription", *keyed) == expected


@pytest.mark.slow
@pytest.mark.parametrize("marks", ["BI", "I", "BIES"])
def test_tagging_equals_seqeval(marks):
    from seqeval.metrics import classification_report

    rng = random.Random(marks)
    tags = ["O", "O", *(f"{mark}-{kind}" for mark in marks for kind in ("PER", "art-work"))]
    reference = sentences(rng, 200, tags)
    run = [[rng.choice([tag, tag, rng.choice(tags)]) for tag in own] for own in reference]
    report = classification_report(reference, run, output_dict=True)
    files = [lines("".join(f"w {t}\n" for t in own) for own in side) for side in (run, reference)]
    for suffix, row in (("", "micro avg"), ("@per", "PER"), ("@art-work", "art-work")):
        found = scores("tagging", *files, *(m + suffix for m in ("f1", "precision", "recall")))
        expected = [report[row][name] for name in ("f1-score", "precision", "recall")]
        assert list(found.values()) == pytest.approx(expected)


def test_bilou_tags_mark_the_same_entities_as_bio():
    bilou, bio = [["U-a", "U-a", "B-a", "L-a", "O"]], [["B-a", "B-a", "B-a", "I-a", "O"]]
    assert scores("tagging", bilou, bio) == {"f1": 1, "precision": 1, "recall": 1}
    assert scores("tagging", [["O"] * 5], bio) == {"f1": 0, "precision": 0, "recall": 0}


def test_errors_are_summed_before_they_are_divided():
    found = scores("transcription", {"u1": "a b c"}, {"u1": "a b c", "u2": "d"}, "wer")
    assert found == {"wer": 1 / 4}  # The mean of the utterances' rates would be 1/2.


def test_transcripts_are_normalised_only_on_request():
    run, reference = ["Cafe\u0301,  «open»!"], ["café open"]
    assert scores("transcription", run, reference)["wer"] == 1
    assert scores("transcription", run, reference, normalise=True) == {"wer": 0, "cer": 0}


@pytest.mark.parametrize(
    ("answers", "prediction", "f1", "exact"),
    [
        (["The Old Pier"], "old pier.", 1, 1),
        (["pier", "the old stone pier"], "stone pier", 0.8, 0),
        (["go go go"], "go", 0.5, 0),
        (["«pier»"], "pier", 0, 0),
        (["é"], "e\u0301", 0, 0),
        (["1.50"], 1.5, 0, 0),
        (["the", "pier"], "", 0, 0),
        ([], "", 1, 1),
        ([], "The", 1, 1),
        ([], "pier", 0, 0),
    ],
)
def test_short_answers_follow_squads_rules(answers, prediction, f1, exact):
    found = scores("short-answer", {"q1": prediction}, {"q1": answers})
    assert found == pytest.approx({"f1": f1, "exact-match": exact})


def test_a_missing_prediction_is_wrong_even_where_there_is_no_answer():
    result = evaluate("short-answer", {"q1": "pier"}, {"reference": {"q1": ["pier"], "q2": []}})
    assert result.scores == {"f1": 0.5, "exact-match": 0.5}
    assert "1 of 2 questions missing" in result.warnings[0]


@pytest.mark.parametrize("name", ["translation", "transcription", "short-answer", "tagging"])
def test_every_metric_has_words_and_a_formula_that_the_site_can_draw(name):
    task = find_task(name)
    more = map(task.metric, ["chrf++", "ter"] if name == "translation" else [])
    for metric in (*task.metrics, *more):
        assert metric.summary.endswith(".")
        assert "<mfrac>" in convert(metric.formula) and "\\" not in convert(metric.formula)
