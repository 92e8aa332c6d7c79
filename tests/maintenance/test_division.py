"""A correction keeps every item in its split, and no final item comes into the live one."""

import json
import re

import pytest

from sealboard.board.membership import current_ids
from sealboard.maintenance import division
from sealboard.tasks.registry import find_task, task_names
from tests.boards import FINAL, LIVE, Sandbox, answers

PLUGIN = """
import numpy as np
from sealboard.plugin import Items, Metric, Outcome, Role, Source, Task

class Words(Task):
    name, title, run_format = "words", "Words", "Words."
    roles = [Role("reference", "Words.", holds_answers=True)]
    metrics = [Metric("recall", "Recall")]

    def read_public(self, files):
        return None

    def read_run(self, files, public, report):
        return files[0].data.decode().split()

    def read_reference(self, files, metrics):
        return files["reference"].data.decode().split()

    def items(self, reference):
        return Items(IDS)

    def score(self, run, reference, metrics):
        return Outcome({"recall": np.array([word in run for word in reference], float)})

    def divide(self, files, share, rng):
        words = files["reference"].data.split()
        return [{"reference": Source("words.txt", b" ".join(words[at::2]))} for at in (0, 1)]
"""


def rows(header, pattern):
    return lambda ids, wrong: (
        header + "".join(pattern.format(n=n, odd=(n + (n == wrong)) % 2) + "\n" for n in ids)
    )


def images(ids, wrong):
    data = [
        {"image_id": n, "relations": [[0, 1, n % 2]], "neg_relations": [[1, 0, int(n == wrong)]]}
        for n in ids
    ]
    return json.dumps({"predicate_classes": ["on", "by"], "data": data})


REFERENCES = {
    "classification": rows("id,label\n", "{n},{odd}"),
    "regression": rows("id,target\n", "{n},{n}.{odd}"),
    "multiple-choice": rows("id,answer\n", "{n},{odd}"),
    "ranking": rows("", "{n} 0 d{odd} 1"),
    "haystack": images,
    "short-answer": rows("id,answer\n", "{n},word{odd}"),
}
labels = REFERENCES["classification"]


@pytest.fixture
def box(tmp_path):
    return Sandbox.empty(tmp_path)


def add(box, text, *flags, task="classification", status=0):
    flag = f"--ref=reference={box.file('answers.txt', text)}"
    return box.run("benchmark", "add", "quiz", "--task", task, flag, *flags, status=status)


def update(box, text, *flags, split="", key=True, status=0):
    flag = f"--ref={split}reference={box.file('answers.txt', text)}"
    return box.run("benchmark", "update", "quiz", flag, *flags, key=key, status=status)


def members(box):
    return [current_ids(box.board.benchmark("quiz"), kind, box.key) for kind in ("live", "final")]


def versions(box):
    return [split.reference.version for split in box.board.benchmark("quiz").scored_splits]


def as_released(box):
    """Take out of the ledger what the first release did not write."""
    box.board.benchmark("quiz").record(divided=None)


@pytest.mark.parametrize("task", REFERENCES)
@pytest.mark.parametrize("released", [False, True])
def test_a_correction_keeps_every_item_in_its_split(box, task, released):
    make = REFERENCES[task]
    add(box, make(range(40), None), "--final-share=0.5", task=task)
    if released:
        as_released(box)
    before, files = members(box), box.files()
    assert "only the key" in update(box, make(range(40), 7), key=False, status=1).stderr
    assert "Nothing changes" in update(box, make(range(40), None)).stdout
    assert box.files() == files
    assert "keeps 20 items, gains 0 and loses 0" in update(box, make(range(40), 7)).stdout
    assert (members(box), versions(box)) == (before, [2, 2])

    update(box, make(range(4, 50), 7))
    live, final = members(box)
    dropped = set("0123")
    assert [live & before[0], final & before[1]] == [part - dropped for part in before]
    assert [len(live - before[0]), len(final - before[1]), len(live & final)] == [5, 5, 0]
    update(box, make(range(50), 7))
    assert members(box) == [live | before[0], final | before[1]]


@pytest.mark.parametrize(
    ("task", "pattern"),
    [("translation", "word {n} {odd}"), ("transcription", "a {odd}"), ("tagging", "w B-{odd}\n")],
)
def test_items_that_are_matched_by_position_stay_in_their_split_too(box, task, pattern):
    make = rows("", pattern)
    add(box, make(range(40), None), "--final-share=0.5", task=task)
    as_released(box)
    before = members(box)
    assert "only the key" in update(box, make(range(40), 7), key=False, status=1).stderr
    update(box, make(range(40), 7))
    assert (members(box), versions(box), len(before[0] - before[1])) == (before, [2, 2], 20)


def test_new_items_follow_their_group_and_the_share_that_is_given(box):
    def grouped(ids):
        return "id,label,group\n" + "".join(f"{n},c{n % 2},g{n % 100 // 2}\n" for n in ids)

    add(box, grouped(range(20)), "--final-share=0.5")
    update(box, grouped([*range(40), *range(100, 120)]), "--final-share=0.8")
    live, final = ({int(item) for item in part} for part in members(box))
    assert not {n % 100 // 2 for n in live} & {n % 100 // 2 for n in final}
    assert len(final & set(range(20, 40))) == 16


def test_final_items_come_into_the_live_split_only_when_asked_for(box):
    add(box, labels(range(40), None), "--final-share=0.5")
    live, final = ([int(item) for item in part] for part in members(box))
    before = box.files()
    for ids, split in ((range(40), "live:"), ([*live, final[0]], ""), (final, "")):
        assert "--allow-overlap" in update(box, labels(ids, None), split=split, status=1).stderr
    assert box.files() == before
    told = update(box, labels([*live, final[0]], None), "--allow-overlap").stderr
    assert "the final split shares 1 item with the live one" in told
    assert "shares 1 item" in box.run("audit", key=True, status=None).output


def test_a_final_split_that_an_update_has_put_into_the_live_one_is_taken_out_again(box):
    add(box, labels(range(40), None), "--final-share=0.5")
    before = members(box)
    update(box, labels(range(40), 7), "--allow-overlap")  # As the first release did.
    update(box, labels(range(40), 7))
    assert members(box) == before


def test_one_split_can_be_corrected_alone(box):
    add(box, labels(range(40), None), "--final-share=0.5")
    before = members(box)
    live, final = ([int(item) for item in part] for part in before)
    update(box, labels(final, final[0]), split="final:", key=False)
    update(box, labels(live, live[0]), split="live:", key=False)
    assert (members(box), versions(box)) == (before, [2, 2])
    assert "Nothing changes" in update(box, labels(live, live[0]), split="live:", key=False).stdout


def test_splits_that_overlap_on_purpose_stay_so(box):
    final = box.file("final.csv", labels(range(40), None))
    assert (
        "shares 10 items"
        in add(box, labels(range(10), None), f"--ref=final:reference={final}").stderr
    )
    before = members(box)
    update(box, labels(range(10), 3))
    update(box, labels(range(40), 3))
    assert (members(box), versions(box)) == (before, [3, 2])


def test_what_an_update_without_the_key_could_not_see_is_never_scored(quiz):
    quiz.submit("red", "a", answers())
    mixed = json.dumps(LIVE | {"q40": FINAL["q40"]})
    update(quiz, mixed, key=False)
    assert "gained items of the final one" in quiz.score(status=1).stderr
    assert quiz.scores() == {}
    assert "1 item of the final split" in update(quiz, mixed, status=1).stderr
    update(quiz, json.dumps(LIVE | FINAL))
    quiz.score()
    assert (members(quiz), quiz.scores()) == ([set(LIVE), set(FINAL)], {"red/a": 1.0})


@pytest.mark.parametrize("ids", ["reference", "[str(n) for n in range(len(reference))]", "['all']"])
def test_a_plug_in_that_cannot_divide_as_before_is_refused(box, ids):
    add(box, "a b c d", "--final-share=0.5", task=box.file("task.py", PLUGIN.replace("IDS", ids)))
    as_released(box)
    before = box.files()
    assert "only the key" in update(box, "a b c d", key=False, status=1).stderr
    assert "a file of its own" in update(box, "a b c d", status=1).stderr
    assert box.files() == before
    update(box, "b e", split="live:")


def test_each_built_in_task_that_divides_can_do_so_again():
    for task in (find_task(name, {}) for name in task_names()):
        assert division._defines(task, "divide") == division._defines(task, "select"), task.name


SOLUTION = "id,label,Usage\n" + "".join(
    f"{n},{'' if n % 3 == 2 else n % 2},{('Public', 'Private', 'Ignored')[n % 3]}\n"
    for n in range(90)
)
PARTS = [set(map(str, range(start, 90, 3))) for start in (0, 1)]


@pytest.mark.parametrize("task", ["classification", "multiple-choice"])
def test_usage_divides_a_solution_file_and_is_never_published(box, task):
    add(box, SOLUTION, task=task)
    assert members(box) == PARTS
    box.run("team", "add", "red", "--member", "a:1")
    box.submit("red", "a", box.file("run.csv", labels(range(90), None)))
    box.run("reveal", "quiz", "--early", key=True)
    box.run("build")
    assert box.scores() == box.scores("final") == {"red/a": 1.0}
    assert box.leaderboard().rows[0].entry.breakdowns == {}
    # The task's description on the site has the word too, in a sentence.
    cell = re.compile(rb"(?<! )Ignored")
    assert not [name for name, data in box.files().items() if cell.search(data)]

    update(box, SOLUTION + "90,1,Private\n")
    assert members(box) == [PARTS[0], PARTS[1] | {"90"}]
    public = rows("id,label,Usage\n", "{n},{odd},Public")
    update(box, public([*range(0, 90, 3), 91], None), split="live:")
    [listed] = box.board.benchmark("quiz").public_files.values()
    assert set(re.findall(rb"\d+", listed.data)) == {b"%d" % n for n in range(92)}
    moved = SOLUTION.replace("Private", "Public", 1)
    assert "1 item of the final split" in update(box, moved, status=1).stderr


@pytest.mark.parametrize("task", ["classification", "multiple-choice"])
@pytest.mark.parametrize(
    ("solution", "split", "ids"),
    [
        (SOLUTION, "", range(90)),
        (SOLUTION, "final:", [n for n in range(90) if n % 3]),
        (SOLUTION.replace("Private", "Public"), "", range(90)),
        (SOLUTION.replace("Private", "Public"), "live:", range(90)),
    ],
    ids=["both splits", "final", "no private rows", "live"],
)
def test_a_correction_without_the_usage_column_scores_no_ignored_row(
    box, task, solution, split, ids
):
    add(box, solution, task=task)
    before, files = members(box), box.files()
    said = update(box, labels(ids, 1), split=split, status=1).stderr
    assert "no Usage column" in said and "30 items" in said and "Ignored" in said
    assert "no Usage column" in update(box, labels(ids, 1), split=split, key=False, status=1).stderr
    assert box.files() == files
    update(box, labels([n for n in ids if n % 3 != 2], 1), split=split)
    assert (members(box), versions(box)[-1]) == (before, 2)


def test_rows_that_a_correction_made_ignored_stay_so(box):
    add(box, labels(range(2), None), "--final-share=0.5")
    live, final = (int(*ids) for ids in members(box))
    update(box, f"id,label,Usage\n{live},1,Public\n{final},2,Private\n2,0,Ignored\n")
    assert "no Usage column" in update(box, labels(range(3), None), status=1).stderr


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (SOLUTION, ["--final-share=0.5"], "no Private rows"),
        (SOLUTION, ["--ref=open:reference={file}"], "does not fit the open split"),
        (SOLUTION, ["--public=items={items}"], "has a Usage column"),
        (SOLUTION + "90,c1,Privat\n", [], "line 92: the Usage is not"),
        (SOLUTION + "0,0,Private\n", [], "repeated with another Usage"),
    ],
    ids=range(5),
)
def test_a_usage_column_that_cannot_be_followed_is_refused(box, text, flags, message):
    items = box.file("items.csv", "id,Usage\n" + "".join(f"{n},Public\n" for n in range(90)))
    flags = [flag.format(file=box.file("open.csv", text), items=items) for flag in flags]
    assert message in add(box, text, *flags, status=1).stderr


def test_private_rows_are_refused_where_the_task_cannot_divide_by_them(box):
    solution = "id,answer,Usage\n1,hen,Public\n2,fox,Private\n"
    assert "cannot divide by" in add(box, solution, task="short-answer", status=1).stderr


def test_eval_scores_public_and_private_together_and_each_as_a_breakdown(box):
    solution = "id,label,Usage\n1,hen,Public\n2,fox,Private\n3,hen,Ignored\n4,fox,Ignored\n"
    run = box.file("run.csv", "id,label\n1,hen\n2,hen\n3,hen\n4,fox\n")
    flag = f"--ref=reference={box.file('solution.csv', solution)}"
    [result] = json.loads(box.run("eval", "classification", run, flag, "--json").stdout)
    parts = {
        name: part["scores"]["accuracy"] for name, part in result["breakdowns"]["usage"].items()
    }
    assert (result["scores"]["accuracy"], parts) == (0.5, {"Public": 1.0, "Private": 0.0})


def test_both_splits_under_other_ids_do_not_all_become_live(box):
    add(box, labels(range(40), None), "--final-share=0.5")
    as_released(box)
    before, respelt = box.files(), rows("id,label\n", "{n}.jpg,{odd}")
    assert "board's key" in update(box, respelt(range(40), None), key=False, status=1).stderr
    assert "in neither split" in update(box, respelt(range(40), None), status=1).stderr
    assert box.files() == before
    update(box, respelt(range(100, 140), None), split="live:")


def test_dropping_a_line_of_labels_with_no_ids_is_warned_of(box):
    make = rows("", "{odd}")
    add(box, make(range(40), None), "--final-share=0.5")
    assert "only at the end" in update(box, make(range(1, 40), None)).stdout


def test_a_private_row_made_public_without_the_key_is_told_of_by_update_and_audit(box):
    add(box, SOLUTION)
    said = update(box, SOLUTION.replace("Private", "Public", 1), key=False).stdout
    assert "not compared with the final one" in said
    assert "brought final items into the live" in box.run("audit", key=True, status=None).output
