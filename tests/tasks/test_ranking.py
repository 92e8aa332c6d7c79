import json

import numpy as np
import pytest

import sealboard
from sealboard.errors import Report
from sealboard.tasks.ranking import pairs
from sealboard.tasks.ranking.judgments import read_judgments, write_judgments
from sealboard.tasks.ranking.runs import read_run
from tests.support import missing
from tests.tasks.support import evaluate, refusal, source

DEPTHS = (5, 10, 30, 100, 1000)
CUT = {"p": "P", "recall": "recall", "ndcg": "ndcg_cut", "map": "map_cut"}
TREC_NAMES = {
    "map": "map",
    "mrr": "recip_rank",
    "ndcg": "ndcg",
    "recall": "set_recall",
    "rprec": "Rprec",
    "bpref": "bpref",
    "infap": "infAP",
    **{f"success@{k}": f"success_{k}" for k in (1, 5)},
    **{f"{ours}@{k}": f"{theirs}_{k}" for ours, theirs in CUT.items() for k in DEPTHS},
}
QRELS = "q1 0 a 0\nq1 0 b 2\nq1 0 c 1\nq2 0 a 1\n"
RUN = "q1 Q0 a 1 3.0 x\nq1 Q0 b 2 2.0 x\nq1 Q0 z 3 1.0 x\nq2 Q0 a 1 1.0 x\n"


def trec(run):
    return "".join(f"{q} Q0 {d} 0 {s!r} x\n" for q, found in run.items() for d, s in found.items())


@pytest.mark.parametrize("qrels", ["qrels.test", "qrels.test.with-comments"])
@pytest.mark.parametrize(
    ("run", "output"), [("results.test", "out.test.aq"), ("results.trunc", "out.test.aqc")]
)
def test_equals_trec_eval_query_by_query(data, qrels, run, output):
    folder = data / "trec"
    lines = map(str.split, (folder / output).read_text("utf-8").splitlines())
    printed = {(name, query): value for name, query, value in lines}
    result = sealboard.evaluate(
        "ranking", folder / run, {"reference": folder / qrels}, metrics=list(TREC_NAMES)
    )
    assert list(result.items) == ["301", "302", "303"]
    for query, values in {**result.items, "all": result.scores}.items():
        for ours, theirs in TREC_NAMES.items():
            assert f"{values[ours]:.4f}" == printed[theirs, query], (query, ours)


@pytest.mark.parametrize("seed", range(12))
def test_equals_pytrec_eval_with_ties_grades_and_unjudged_documents(seed):
    try:
        import pytrec_eval
    except ImportError:
        missing("pytrec-eval-terrier")
    rng, level = np.random.default_rng(seed), 1 + seed % 3
    pool = [f"{start}{n}" for start in ("d", "D", "é", "a-long-document-name-") for n in range(15)]

    def some():
        return rng.choice(pool, rng.integers(1, 50), replace=False).tolist()

    qrels = {f"q{q}": {d: int(rng.integers(-2, 4)) for d in some()} for q in range(20)}
    for grades in qrels.values():
        grades["unretrieved"] = 0  # pytrec_eval reads out of bounds if all grades are negative.
    scores = [0.0, -0.0, 1.0, 1.00000001, -2.5, 1e-60, 1e300, 1e301, *rng.normal(size=seed * 5)]
    run = {f"q{q}": {d: float(rng.choice(scores)) for d in some()} for q in range(3, 23)}
    lines = trec(run).splitlines()
    rng.shuffle(lines)

    oracle = pytrec_eval.RelevanceEvaluator(qrels, set(TREC_NAMES.values()), level)
    expected = oracle.evaluate(run)
    options, metrics = {"relevance-level": level}, [*TREC_NAMES, "mrr@3"]
    result = evaluate("ranking", "\n".join(lines), qrels, options=options, metrics=metrics)
    assert set(result.items) == set(qrels)
    for query, values in result.items.items():
        for ours, theirs in TREC_NAMES.items():
            wanted = expected[query][theirs] if query in run else 0
            assert values[ours] == pytest.approx(wanted, abs=1e-12), (query, ours)
        assert values["mrr@3"] == (values["mrr"] if values["mrr"] > 0.3 else 0)


def test_scores_that_can_be_checked_by_hand():
    best, found = 2 + 1 / np.log2(3), 2 / np.log2(3)
    assert evaluate("ranking", RUN, QRELS).items["q1"] == pytest.approx(
        {"ndcg@10": found / best, "map": 1 / 4, "mrr": 1 / 2, "p@10": 1 / 10, "recall@100": 1 / 2}
    )


@pytest.mark.parametrize(
    "run",
    [
        "q1\ta\t1\nq1\tz\t3\nq1\tb\t2\nq2\ta\t1\n",
        "q1\ta\t0\nq1\tb\t1\nq1\tz\t2\nq2\ta\t0\n",
        "q1 a 3.5\nq1 b 2\nq1 z 1\nq2 a 1\n",
        "q1 Q0 a 9 3 x more words\nq1 Q0 b 9 2 x\nq1 Q0 z 1 1 x\nq2 Q0 a 1 1 x y\n",
        "qid,query,docid,docno,rank,score\nq1,x,1,a,9,3\nq1,x,2,b,8,2\nq1,x,3,z,7,1\nq2,y,1,a,1,1",
        "Rank;Query;Document\n1;q1;a\n2;q1;b\n3;q1;z\n1;q2;a\n",
        {"q1": {"z": 1, "a": 3, "b": 2.5}, "q2": {"a": 0}},
        {"q1": ["a", "b", "z"], "q2": ["a"]},
        {"q1": [["b", 2], ["a", 3]], "q2": [["a", 1]]},
        {
            "q1": [{"docid": "b", "score": 2}, {"id": "a", "score": 3}],
            "q2": [{"id": "a", "score": 1}],
        },
        '{"qid": "q1", "docs": ["a", "b"]}\n{"qid": "q2", "docs": ["a"]}\n',
        [
            {"query_id": q, "doc_id": d, "score": s}
            for q, d, s in [("q1", "a", 3), ("q1", "b", 2), ("q2", "a", 1)]
        ],
    ],
)
def test_every_form_of_a_run_scores_the_same(run):
    result = evaluate("ranking", run, QRELS)
    assert (result.items, result.warnings) == (evaluate("ranking", RUN, QRELS).items, [])


@pytest.mark.parametrize(
    "qrels",
    [
        "query-id\tcorpus-id\tscore\nq1\ta\t0\nq1\tb\t2\nq1\tc\t1\nq2\ta\t1\n",
        "q1 a 0\nq1 b 2.0\nq1 c 1\nq2 a 1\nq1 c 1\n",
        {"q2": {"a": 1}, "q1": {"a": 0, "b": 2, "c": "1"}},
    ],
)
def test_every_form_of_judgments_scores_the_same(qrels):
    assert evaluate("ranking", RUN, qrels).items == evaluate("ranking", RUN, QRELS).items


@pytest.mark.parametrize(
    "queries",
    [
        "q1\nq2\n",
        "q1\twhat is a seal, and why\nq2\twhere do boards grow\n",
        'q1 seals, mostly\nq2 "boards\n',
        "<top>\n<num> Number: q1\n<title> seals\n</top>\n<top>\n<num>q2</num>\n</top>\n",
        "qid\tquery\nq1\tseals\nq2\tboards\n",
        '{"_id": "q1", "text": "seals"}\n{"_id": "q2", "text": "boards"}\n',
        {"q1": "seals", "q2": "boards"},
        ["q1", "q2"],
    ],
)
def test_every_form_of_queries_lists_the_same(queries):
    assert evaluate("ranking", RUN, QRELS, queries=queries).warnings == []


def test_strict_tells_scores_apart_that_are_equal_in_32_bits():
    run, qrels = {"q": {"a": 1.00000001, "b": 1.0}}, {"q": ["a"]}
    assert evaluate("ranking", run, qrels).scores["mrr"] == 1 / 2
    assert evaluate("ranking", run, qrels, options={"strict": True}).scores["mrr"] == 1


def test_a_missing_query_scores_zero_and_an_unknown_one_is_left_out():
    result = evaluate("ranking", {"q2": ["a"], "q9": ["a"]}, QRELS)
    assert result.scores["mrr"] == 1 / 2
    assert "1 unknown query" in result.warnings[0]
    assert "1 of 2 queries missing" in result.warnings[1]


@pytest.mark.parametrize(
    ("run", "told"),
    [
        ({"q1": ["A.txt"], "q2": ["B.txt"]}, "none of the run's documents"),
        ("q1 a 30\nq1 b 20\nq2 a 10\n", "looks like scores"),
    ],
)
def test_a_likely_mistake_is_named(run, told):
    assert told in evaluate("ranking", run, QRELS).warnings[0]


@pytest.mark.parametrize(
    ("run", "qrels", "told"),
    [
        (RUN + "q1 Q0 b 4 0.5 x\n", QRELS, "lines 2, 5: a document is repeated"),
        ({"q1": ["a", "b", "a"]}, QRELS, "a document is repeated"),
        (RUN + "q2 Q0 b 2 nan x\n", QRELS, "line 5: the score is NaN or infinite"),
        ({"q1": {"a": float("inf")}}, QRELS, "NaN or infinite"),
        ({"q1": {"a": None}}, QRELS, "not a number"),
        ({"q1": "a"}, QRELS, "neither an object nor a list"),
        ("q1 a 1\nq1 b 1\n", QRELS, "line 2: two documents of a query have the same rank"),
        ("query,document\nq1,a\n", QRELS, "no column for: score"),
        (QRELS, QRELS, "found 4"),
        (RUN, RUN, "found 6"),
        (RUN, QRELS + "q1 0 b 1\n", "lines 2, 5: a document has two different grades"),
        (RUN, QRELS + "q1 0 d 0.5\n", "line 5: the grade is not a whole number"),
    ],
)
def test_bad_files_are_refused_with_the_cause(run, qrels, told):
    assert told in refusal("ranking", run, qrels)


def test_references_must_be_among_the_public_queries():
    assert "not in the list of queries" in refusal("ranking", RUN, QRELS, queries="q1\n")


def test_metrics_have_one_name_however_they_are_asked_for():
    names = ["nDCG@10", "ndcg_cut_10", "P.5", "recip_rank", "Rprec"]
    assert list(evaluate("ranking", RUN, QRELS, metrics=names).scores) == [
        *("ndcg@10", "p@5", "mrr", "rprec")
    ]
    for name in ("p", "map@0", "ndgc@10"):
        assert "has no metric" in refusal("ranking", RUN, QRELS, metrics=[name])


def test_equal_hashes_never_make_different_documents_the_same(monkeypatch):
    expected = evaluate("ranking", RUN, QRELS).items
    monkeypatch.setattr(pairs, "_HASHED_BYTES", 0)
    assert evaluate("ranking", RUN, "# Read afresh\n" + QRELS).items == expected


def test_a_repeated_document_is_found_wherever_its_rows_are():
    rows = ["q1 a", "q2 a", "q1 b", "q2 c", "q1 c", "q3 a", "q2 b", "q1 a"]
    run = "".join(f"{row.replace(' ', ' Q0 ')} 1 0.5 mine\n" for row in rows)
    assert "lines 1, 8: a document is repeated" in refusal("ranking", run, QRELS)


def test_a_run_large_enough_for_the_fast_reader_scores_as_its_top_does():
    rng = np.random.default_rng(0)
    name = "a-document-with-a-long-name-" * 2
    run = {
        f"q{q}": {f"{name}{d}": float(rng.integers(300)) for d in range(1000)} for q in range(40)
    }
    qrels = {query: {f"{name}{d}": d % 3 for d in range(0, 1000, 7)} for query in run}
    top = {q: sorted(found, key=lambda d: (found[d], d))[::-1][:20] for q, found in run.items()}
    text, metrics = trec(run), ["ndcg@20", "map@20"]
    assert len(text) > 2 << 20  # More than one block.
    expected = evaluate("ranking", top, qrels, metrics=metrics).items
    assert evaluate("ranking", text, qrels, metrics=metrics).items == expected


def test_top_breaks_a_tie_that_the_depth_cuts_through():
    run = json.dumps({"q1": {"a": 1, "c": 1, "b": 1, "z": 0, "m": 2}, "q2": {"a": 1}})
    read = read_run(source(run), Report(), exact=False)
    assert read.top(3) == {"q1": ["m", "c", "b"], "q2": ["a"]}


@pytest.mark.parametrize("query", ["q1", "#1", 'what, "if" any'])
def test_written_judgments_read_back(query):
    triples = [(query, "d1", 2), (query, "007", -1)]
    assert read_judgments(write_judgments("qrels.txt", triples)).triples() == triples


def test_a_fault_is_told_once():
    assert refusal("ranking", "q 0 a 2", "q 0 a 2").count("found 4") == 1


def test_a_frame_saved_with_spaces_may_keep_its_index():
    run = " qid Q0 docid rank score tag\n0 q Q0 a 1 2.0 mine\n1 q Q0 b 2 1.0 mine\n"
    assert evaluate("ranking", run, "q 0 b 1").scores["mrr"] == 0.5


@pytest.mark.parametrize(
    ("own", "mrr", "warned"), [("", 0.25, 1), ("keep", 0.25, 0), ("drop", 0.5, 0)]
)
@pytest.mark.parametrize(
    "run", ["a Q0 a 1 9 r\na Q0 x 2 7 r\nb Q0 b 1 8 r\n", "a\ta\t1\na\tx\t2\nb\tb\t1\n"]
)
def test_a_query_that_retrieves_itself_counts_unless_that_is_dropped(run, own, mrr, warned):
    result = evaluate("ranking", run, "a 0 x 1\nb 0 y 1\n", options={"own-id": own})
    assert result.scores["mrr"] == mrr
    assert sum("2 queries retrieve their own id" in w for w in result.warnings) == warned
    assert ("own-id" in result.signature) == bool(own)
