import random
from dataclasses import replace

from sealboard.judging.items import Judgment, Question
from sealboard.judging.schemes.people import LABEL, LabelAnswer
from sealboard.judging.status import Status, evaluate_queue

SHOT = ("video", "000001")


def said(judge, unknown=False, *, asked=("ann",), at=0, last_word=False, **states):
    answer = LabelAnswer(
        states={n: s.replace("_", "-") for n, s in states.items()}, unknown=unknown
    )
    return Judgment(f"{judge}/one", "label", SHOT, asked, answer, last_word, at)


def judged(*judgments, asked=("ann",), waiting=False, most=5):
    (item,) = evaluate_queue(LABEL, [Question(SHOT, asked, waiting=waiting)], judgments, most)
    return item


def by_the_rule(answers):
    """The rule as the docs state it, written apart from the code."""
    columns = {"?unknown?": ["speaking" if flag else "no-face" for _, flag in answers]}
    for name in {name for states, _ in answers for name in states}:
        columns[name] = [s.get(name, "dont-know" if flag else "no-face") for s, flag in answers]
    verdict = {}
    for name, votes in columns.items():
        known = [vote for vote in votes if vote != "dont-know"]
        for state in set(known):
            if known.count(state) > max(1, votes.count("dont-know"), len(known) / 2):
                verdict[name] = state
    return verdict if len(verdict) == len(columns) else None


def test_the_flag_is_voted_on_like_a_name():
    split = [said("a", True, ann="silent"), said("b", ann="silent")]
    assert judged(*split).status is Status.OPEN
    verdict = judged(*split, said("c", True, ann="silent")).verdict
    assert verdict == {"ann": "silent", "?unknown?": "speaking"}


def test_an_unrated_name_is_no_face_unless_the_judge_flagged_an_unknown_speaker():
    added = said("a", ann="silent", bob="speaking")
    assert (
        judged(added, said("b", ann="silent"), said("c", ann="silent")).verdict["bob"] == "no-face"
    )
    flagged = said("b", True, ann="silent"), said("c", True, ann="silent")
    assert judged(added, *flagged).status is Status.OPEN


def test_random_answers_settle_as_the_rule_says():
    rng, settled = random.Random(0), 0
    states = ["speaking"] * 4 + ["silent", "no-face", "dont-know"]
    for _ in range(1500):
        last, given = {}, []
        for at in range(rng.randint(1, 7)):
            names = ["ann", "bob"][: rng.choice([1, 1, 2])]
            judge, flag = rng.choice("abcde"), rng.random() < 0.25
            last[judge] = {name: rng.choice(states) for name in names}, flag
            given.append(said(judge, flag, at=at, **last[judge][0]))
        rng.shuffle(given)
        verdict = judged(*given).verdict
        assert verdict == by_the_rule(list(last.values()))
        settled += verdict is not None
    assert 200 < settled < 1300


def test_two_judges_of_one_team_have_one_vote():
    first = said("a", ann="speaking")
    teammate = replace(first, judge="a/two", at=1)
    assert judged(first, teammate).status is Status.OPEN
    assert judged(first, teammate, said("b", ann="silent")).status is Status.OPEN
    assert judged(first, teammate, said("b", ann="speaking")).verdict["ann"] == "speaking"


def test_a_teammates_late_answer_to_an_older_question_does_not_take_the_teams_vote():
    both = ("ann", "bob")
    new = [said(team, asked=both, ann="silent", bob="speaking") for team in "ab"]
    late = replace(said("a", at=1, ann="silent"), judge="a/two")
    assert judged(*new, late, asked=both).verdict["bob"] == "speaking"


def test_only_a_judges_last_answer_counts():
    twice = said("a", ann="speaking", at=2), said("a", ann="silent", at=1)
    assert judged(*twice).status is Status.OPEN
    assert judged(*twice, said("b", ann="speaking")).verdict["ann"] == "speaking"


def test_a_new_name_opens_a_settled_shot_until_two_judges_have_seen_it():
    old, both = [said("a", ann="silent"), said("b", ann="silent")], ("ann", "bob")
    new = [said(judge, asked=both, at=1, ann="silent", bob="speaking") for judge in "ab"]
    assert judged(*old, asked=both).status is Status.OPEN
    assert judged(*old, new[0], asked=both).status is Status.OPEN
    assert judged(*old, *new, asked=both).verdict["bob"] == "speaking"


def test_waiting_on_new_evidence_unsettles_nothing():
    assert judged(said("a", ann="silent"), waiting=True).status is Status.WAITING
    assert judged(said("a", ann="silent"), said("b", ann="silent"), waiting=True).verdict


def test_an_organiser_has_the_last_word():
    split = said("a", ann="silent"), said("b", ann="speaking")
    assert judged(*split, most=2).status is Status.STUCK
    ruling = said("o", ann="no_face", last_word=True)
    assert judged(*split, said("c", ann="silent"), ruling).verdict["ann"] == "no-face"
    assert judged(*split, ruling, asked=("ann", "bob")).status is Status.STUCK
    assert judged(*split, said("o", ann="dont_know", last_word=True)).status is Status.UNDECIDABLE


def test_a_withdrawn_runs_shots_stay_only_if_they_were_settled():
    agreed = [said("a", ann="silent"), said("b", ann="silent")]
    assert [item.key for item in evaluate_queue(LABEL, [], agreed, 5)] == [SHOT]
    assert evaluate_queue(LABEL, [], agreed[:1], 5) == []
