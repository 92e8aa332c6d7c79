import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sealboard.tasks.multiple_choice.replies import read_reply
from tests.tasks.multiple_choice.mmlu_pro import tally

OPTIONS = {
    "wearer": [
        "C is cooking dinner.",
        "C is doing laundry.",
        "C is repairing a bicycle.",
        "C is cleaning dishes.",
        "C is painting a wall.",
    ],
    "people": [
        "A woman teaches a child to knit",
        "A man sorts tools in a garage",
        "Two people play a card game",
        "A person waters plants, then prunes them",
        "A person waters plants",
    ],
    "numbers": ["2", "4", "8", "16", "32"],
    "names": ["E. coli", "A. Lincoln", "B cells", "D-Day", "Vitamin C"],
    "yes and no": ["Yes", "No"],
    "letters": ["C", "D", "A", "B"],
    "ten": [""] * 10,
}
WEARER = OPTIONS["wearer"]


def labelled_replies():
    kinds = {}
    for line in Path(__file__).with_name("replies.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            cases = kinds[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            choice = None if line[0] == "-" else ord(line[0]) - ord("A")
            cases.append((line[2:].replace("¶", "\n"), choice))
    return kinds


KINDS = labelled_replies()


def misread(cases, options):
    found = ((reply, choice, read_reply(reply, options).choice) for reply, choice in cases)
    return [case for case in found if case[1] != case[2]]


def json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_reply_is_read_as_labelled(kind):
    assert misread(KINDS[kind], OPTIONS[kind.partition(": ")[2]]) == []


def test_the_shared_replies_are_read_as_labelled(data):
    replies = json_lines(data / "egoschema" / "replies.jsonl")
    assert len(replies) == 68
    found = {
        reply["id"]: read_reply(reply["response"], reply["options"]).choice for reply in replies
    }
    assert found == {reply["id"]: reply["choice"] for reply in replies}


@pytest.mark.slow
def test_few_real_replies_are_misread(data):
    counts = sum(tally(data).values(), Counter())
    assert counts.total() == 3200
    assert counts["wrong"] <= 0.003 * 3200
    assert counts["unread"] <= 0.007 * 3200


@pytest.mark.parametrize(
    "form",
    [
        "{text}",
        "{letter}. {text}",
        "The answer is {text}",
        "From what I can see, {text}",
        "Option {other} is wrong. The best answer is **({letter}) {text}**",
    ],
)
def test_real_options_are_read_whatever_word_they_begin_with(data, form):
    questions = json_lines(data / "egoschema" / "subset_questions.jsonl")
    for number, question in enumerate(questions):
        options, choice = question["options"], number % 5
        reply = form.format(text=options[choice], letter="ABCDE"[choice], other="EABCD"[choice])
        if options.count(options[choice]) == 1:
            assert read_reply(reply, options).choice == choice, reply


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("<answer>B</answer> The answer is A.", "marked"),
        ("A. Or so I thought: the answer is B.", "stated"),
        ("(B)", "whole"),
        ("B. It is not that C is cooking dinner.", "leading"),
        ("I see that C is doing laundry.", "contained"),
    ],
)
def test_the_first_rule_that_gives_a_choice_decides(reply, rule):
    assert read_reply(reply, WEARER)[:2] == (1, rule)


def test_windows_line_ends_change_nothing():
    cases = [
        (reply.replace("\n", "\r\n"), choice)
        for reply, choice in KINDS["leading: wearer"] + KINDS["stated: wearer"]
    ]
    assert misread(cases, WEARER) == []


def test_a_terminals_colours_change_nothing():
    replies = ["\x1b[1;32mAnswer: B\x1b[0m", "\x1b[32mB\x1b[0m", "I choose \x1b[1mB\x1b[m."]
    assert [read_reply(reply, WEARER).choice for reply in replies] == [1] * 3


def test_numbers_in_replies_count_from_the_base():
    replies = ["2", "Option 2", "The answer is 2.", '{"answer": 2}', "B"]
    assert [read_reply(reply, WEARER, base=1).choice for reply in replies] == [1] * 5


def test_the_text_of_two_equal_options_chooses_neither():
    options = ["a cat", "a dog", "a dog"]
    assert read_reply("a dog", options).choice is None
    assert read_reply("C. a dog", options).choice == 2


def test_options_that_differ_only_in_symbols_are_told_apart():
    assert read_reply("x < 1", ["x > 1", "x < 1"]).choice == 1
    assert read_reply("It is -1 degrees.", ["1", "-1"]).choice == 1


PIECES = [
    *'ABCF a1.:,()*\n"{}',
    "The answer is ",
    " or ",
    "not ",
    "<answer>",
    "\\boxed{",
    " is correct",
    *WEARER,
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12), st.integers(0, 5))
def test_any_text_gives_an_option_or_no_choice(pieces, count):
    choice = read_reply("".join(pieces), WEARER[:count]).choice
    assert choice is None or 0 <= choice < (count or 26)
