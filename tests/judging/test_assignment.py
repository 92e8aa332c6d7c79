from hypothesis import given
from hypothesis import strategies as st

from sealboard.judging.assignment import Assigner
from sealboard.judging.items import Judge, Judgment, Question, team_of
from sealboard.judging.schemes.relevance import GRADE, GradeAnswer
from sealboard.judging.status import evaluate_queue

ORGANISER = Judge("o/1", "", organiser=True)


def assign(names, worths, judgments=(), *, size=9, held=(), away=(), asked=("0", "1")):
    questions = [Question((str(n),), asked, worth) for n, worth in enumerate(worths)]
    assigner = Assigner([ORGANISER, *(Judge(name, "") for name in names)], size, 100, 50, away)
    assigner.assign(evaluate_queue(GRADE, questions, judgments, 5), {("grade", ("0",)): dict(held)})
    return {
        name: [int(item.key[0]) for item in items]
        for name, items in assigner.assigned.items()
        if items
    }


def graded(judge, grade, item=0):
    return Judgment(judge, "grade", (str(item),), ("0", "1"), GradeAnswer(grade=grade))


def test_what_is_half_done_and_then_what_is_worth_most_comes_first():
    assigned = assign(["a/1", "b/1"], [1, 2, 9, 5], [graded("a/1", "1")], size=2)
    assert assigned == {"a/1": [2, 3], "b/1": [0, 2]}


def test_a_split_vote_goes_to_one_more_team_and_in_the_end_to_an_organiser():
    split = [graded("a/1", "1"), graded("b/1", "0")]
    assert assign(["a/1", "a/2", "b/1", "c/1"], [1], split) == {"c/1": [0]}
    assert len(assign(["a/1", "b/1", "c/1", "d/1"], [1], split)) == 1
    assert assign(["a/1", "a/2", "b/1"], [1], split) == {"o/1": [0]}


def test_an_item_held_too_long_goes_to_another_judge_as_well():
    judges = ["a/1", "b/1", "c/1"]
    assert assign(judges, [1], held={"a/1": 51, "b/1": 51}).keys() == {"a/1", "b/1"}
    assert assign(judges, [1], held={"a/1": 50, "b/1": 51}).keys() == set(judges)
    alone = assign(judges[:2], [1], [graded("b/1", "1")], held={"a/1": 50})
    assert alone.keys() == {"a/1", "o/1"}


def test_a_teammate_can_take_an_item_over_and_then_answers_for_the_team():
    judges, other = ["a/1", "a/2", "b/1"], graded("b/1", "1")
    assert assign(judges, [1], [other], held={"a/1": 50}).keys() == {"a/1", "a/2"}
    held = {"a/1": 50, "a/2": 60}
    assert assign([*judges, "c/1"], [1], [other, graded("a/1", "0")], held=held) == {"c/1": [0]}


def test_a_judge_who_is_away_gets_only_what_the_others_have_no_room_for():
    assigned = assign(["a/1", "b/1", "c/1"], [3, 2, 1], size=2, away=["a/1"])
    assert assigned == {"a/1": [2], "b/1": [0, 1], "c/1": [0, 1]}


def test_an_item_that_is_asked_again_goes_back_to_its_judges():
    old, judges = [graded("b/1", "1"), graded("d/2", "1")], ["a/1", "b/1", "c/1", "d/1", "d/2"]
    assert assign(judges, [1], old, asked=("0", "1", "2")).keys() == {"b/1", "d/2"}


@given(st.lists(st.sampled_from("abcd"), min_size=1), st.integers(0, 20), st.integers(1, 12))
def test_no_packet_is_too_large_and_no_team_gets_an_item_twice(teams, items, size):
    assigned = assign([f"{team}/{n}" for n, team in enumerate(teams)], [1] * items, size=size)
    assert all(len(own) <= size for own in assigned.values())
    assert bool(assigned) == bool(items)
    for item in range(items):
        holders = [team_of(name) for name, own in assigned.items() if item in own]
        assert len(holders) == len(set(holders)) <= 2


def test_a_judge_gets_whole_queries_as_far_as_a_fair_share_allows():
    def assigned(queries):
        questions = [Question((q, str(n)), worth=-n) for q in queries for n in range(6)]
        assigner = Assigner([Judge(f"{team}/1", "") for team in "abcd"], 99, 100, 50)
        assigner.assign(evaluate_queue(GRADE, questions, [], 5), {})
        return [(len(own), len({i.key[0] for i in own})) for own in assigner.assigned.values()]

    assert assigned("pqrs") == [(12, 2)] * 4
    assert assigned("p") == [(3, 1)] * 4
