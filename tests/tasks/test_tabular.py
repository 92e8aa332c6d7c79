"""References, the public list of items, and dividing a reference in two."""

from collections import Counter

import numpy as np
import pytest

from sealboard.errors import Report, SealboardError
from sealboard.tasks.dividing import stratified
from sealboard.tasks.registry import find_task
from tests.boards import Sandbox
from tests.tasks.support import evaluate, refusal, source, table

RUN = {"a1": "x", "a2": "y", "a3": "y"}


def split(task, reference, **others):
    files = {role: source(text) for role, text in {"reference": reference, **others}.items()}
    parts = task.divide(files, 0.25, np.random.default_rng(0))
    return [task.read_reference(part, task.metrics) for part in parts]


@pytest.mark.parametrize(
    ("reference", "options"),
    [
        ("a1,x\na2,y\na3,y", {}),
        ("Photo,Species\na1,x\na2,y\na3,y", {}),
        ("Id,Category,Usage\na1,x,Public\na2,y,Private\na3,y,Public", {}),
        ("id,category,kind\na1,k,x\na2,k,y\na3,l,y", {}),
        ('text,label,id\n"one, two",x,a1\nthree,y,a2\nfour,y,a3', {}),
        ("id,age,kind\na1,3,x\na2,4,y\na3,5,y", {"column": "kind"}),
        ("n,code,label\n1,a1,x\n2,a2,y\n3,a3,y", {"id-column": "code"}),
    ],
)
def test_the_answers_are_found_however_a_reference_is_laid_out(reference, options):
    result = evaluate("classification", RUN, reference, options=options)
    assert (list(result.items), result.scores["accuracy"]) == (list(RUN), 1)


@pytest.mark.parametrize(
    ("reference", "named", "told"),
    [
        ("id,age,kind\na1,3,x", {}, "--option column=NAME"),
        ("id,kind\na1,x", {"options": {"column": "sort"}}, "no column has the name"),
        ("id,label\na1,x\na1,y", {}, "lines 2, 3: the same id appears twice"),
        ("id,label\na1,x\na2,", {}, "line 3: the truth is empty"),
        ("id,label\na1,x\n#2,y\na3,y", {}, "line 3: a line that starts with #"),
        ("id,label\na1,x\na2,#N/A", {}, "line 3: the truth is a spreadsheet's error"),
        ("id,label\na1,1\na2,nan", {}, "line 3: the truth is NaN"),
        (RUN, {"items": "id\na1\na2"}, "not in the list of items ('a3')"),
    ],
)
def test_a_bad_reference_is_refused_with_the_cause(reference, named, told):
    assert told in refusal("classification", RUN, reference, **named)


def test_ids_stay_text():
    ids = ["007", "7", "1e5", "NA", "null", "a#b"]
    reference = "id,label\n" + "".join(f"{key},{n}\n" for n, key in enumerate(ids))
    assert set(evaluate("classification", reference, reference).items) == set(ids)


def test_the_derived_list_tells_neither_answers_nor_splits():
    live, final = "id,label\n10,cat\n2,dog", "id,label,category\n9,eel,wet\n1,cat,dry"
    splits = [{"reference": source(live)}, {"reference": source(final)}]
    [listed] = find_task("classification").derive_public({}, splits).values()
    assert listed.data == b"id\n1\n2\n9\n10\n"


def test_categories_and_groups_come_from_the_list_of_items_alone():
    task, reference = find_task("regression"), source("id,y,category,group\na,1,k,g\nb,2,l,g")
    items = task.items(task.read_reference({"reference": reference}, ()))
    assert (items.attributes, items.groups) == ({}, None)
    listed = source("id,Group,Category,text\nb,h,m,so\na,h,n,on\nc,i,o,too")
    items = task.items(task.read_reference({"reference": reference, "items": listed}, ()))
    assert (items.attributes, items.groups) == ({"category": ["n", "m"]}, ["h", "h"])


def test_a_list_of_items_may_have_its_ids_in_a_nameless_column():
    task = find_task("regression")
    files = {"reference": source("id,y\na,1\nb,2"), "items": source(",category\na,k\nb,l")}
    assert task.items(task.read_reference(files, ())).attributes == {"category": ["k", "l"]}


def test_a_list_that_holds_the_answers_is_not_published():
    task, truths = find_task("classification"), "ababab"
    given = {"items": source(table("category", truths))}
    with pytest.raises(SealboardError, match="holds the answers"):
        task.derive_public(given, [{"reference": source(table("label", truths))}])
    for name, role, text, refused in [
        ("classification", "items", table("target", "0101"), True),
        ("classification", "items", table("target", "0000"), False),
        ("ranking", "queries", "q1 0 a 1\nq1 0 b 0\n", True),
        ("ranking", "queries", "q1\tseals\nq2\tboards\n", False),
    ]:
        find_task(name).check_public({role: source(text)}, report := Report())
        assert bool(report.errors) == refused


def test_each_class_is_divided_by_the_share():
    first, second = split(find_task("classification"), table("label", "a" * 80 + "b" * 16 + "cccc"))
    assert Counter(first.truths) == {"a": 20, "b": 4, "c": 1}
    assert sorted([*first.items.ids, *second.items.ids]) == sorted(f"i{n}" for n in range(100))


def test_each_band_of_numbers_is_divided_by_the_share():
    numbers = np.arange(400) + 1 / 3
    first, second = split(find_task("regression"), table("y", numbers))
    assert set(Counter(int(truth) // 20 for truth in first.truths).values()) == {5}
    assert sorted([*first.truths, *second.truths]) == list(numbers)


@pytest.mark.parametrize("public", [True, False])
def test_groups_stay_whole(public):
    groups, truths = [n // 5 for n in range(100)], "ab" * 50
    others = {"items": table("group", groups)} if public else {}
    reference = table("label", truths) if public else table("label,group", truths, groups)
    first, _ = split(find_task("classification"), reference, **others)
    assert list(Counter(int(key[1:]) // 5 for key in first.items.ids).values()) == [5] * 5


def test_queries_keep_all_their_judgments():
    qrels = "".join(f"q{q} 0 d{d} {d}\n" for q in range(12) for d in range(3))
    first, second = split(find_task("ranking"), qrels)
    assert [len(part.items.ids) for part in (first, second)] == [3, 9]
    assert [len(part.judgments.rows) for part in (first, second)] == [9, 27]


def test_awkward_ids_and_answers_survive_a_division():
    reference = '"id","label"\n"#1","a,b"\n"x y","say ""no"""\n"007","a,b"\n"=1","two\nlines"\n'
    parts = split(find_task("classification"), reference)
    found = {k: v for part in parts for k, v in zip(part.items.ids, part.truths, strict=True)}
    assert found == {"#1": "a,b", "x y": 'say "no"', "007": "a,b", "=1": "two\nlines"}


def test_a_division_is_random_and_leaves_no_part_empty():
    def chosen(count, share, seed):
        return stratified("a" * count, share, np.random.default_rng(seed))

    assert (chosen(40, 0.5, 0) != chosen(40, 0.5, 1)).any()
    assert (chosen(3, 0.01, 0).sum(), chosen(3, 0.99, 0).sum()) == (1, 2)
    with pytest.raises(SealboardError, match="too few"):
        chosen(1, 0.5, 0)


@pytest.mark.slow
def test_a_table_of_answers_becomes_a_benchmark_that_keeps_its_classes_secret(tmp_path):
    box, truths = Sandbox.empty(tmp_path), ["secret-one", "secret-two"] * 20
    answers = box.file("answers.csv", table("Species", truths))
    metrics = "--metric", "accuracy", "--metric", "sklearn.f1_score(average=macro)"
    box.run(
        *("benchmark", "add", "pets", "--task", "classification", *metrics),
        *("--ref", f"reference={answers}", "--final-share", "0.5", "--option", "classes="),
    )
    box.run("team", "add", "red", "--member", "red-one:101")
    box.submit("red", "same", box.file("run.csv", table("Species", truths[:1] * 40)), slug="pets")
    box.score()
    assert list(box.scores(slug="pets").values()) == [0.5]
    assert not any(b"secret-" in data for data in box.files().values())


def test_a_repeated_id_does_not_stand_in_for_a_missing_one():
    run = "id,prediction\na1,x\na2,y\na2,y\n"
    assert "1 of 3 ids missing ('a3')" in refusal("classification", run, RUN)


def test_a_group_counts_towards_the_stratum_of_most_of_its_items():
    strata, groups = "baa" * 2 + "abb" * 2, "111222333444"
    for seed in range(10):
        chosen = stratified(strata, 0.5, np.random.default_rng(seed), groups)
        assert (chosen[:6].sum(), chosen[6:].sum()) == (3, 3)


def test_a_reference_is_parsed_once_however_often_it_is_used(monkeypatch):
    task, files = find_task("classification", {}), {"reference": source(table("label", "xyxy"))}
    parsed, read = [], task.read_truths
    monkeypatch.setattr(task, "read_truths", lambda table: parsed.append(1) or read(table))
    task.read_reference(files | task.derive_public({}, [files]), task.metrics)
    task.divide(files, 0.5, np.random.default_rng(0))
    assert len(parsed) == 1
