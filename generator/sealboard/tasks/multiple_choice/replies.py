"""The choice in a free-text reply. The first rule that gives one decides, and none guesses."""

import re
from collections.abc import Sequence

from sealboard.tasks.multiple_choice.labels import LETTERS, NO_CHOICE, NOUN, Reading
from sealboard.tasks.multiple_choice.option_texts import (
    find_quotes,
    fold,
    fold_option,
    has_numbers,
    normalise,
)

_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_REASONING_END = re.compile(
    rf"[<◁\[]/{_THOUGHT}[>▷\]]|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
_REASONING_START = re.compile(
    rf"[<◁]{_THOUGHT}[>▷]|(?-i:\[THINK\])|<\|begin_of_thought\|>|<\|channel\|>analysis",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"<\|[^<>\s]{1,40}\|>|</s>|<s>|<(?:eos|bos|pad|end_of_turn)>|\[/INST\]")
# "A:" answers "Q:", and labels no option, where a refusal or a lone label follows.
_SPEAKER = re.compile(
    r"\AA: (?=I (?:can|do|am)|I'm|Sorry|Unfortunately|\([B-Z]\)|[B-Z](?:[.)]|\Z))"
)
# <answer>B</answer>, a model's own box tokens, \boxed{B}, and "answer": "B" in JSON.
_MARK = re.compile(
    r"<(?:final_)?answer>(?P<tag>[^<]*+(?:<(?!/?(?:final_)?answer>)[^<]*+)*+)"
    r"|(?:<\|begin_of_box\|>|(?-i:\[ANSWER\]))(?P<box>[^<\[]*+)"
    r"|\\(?:boxed|fbox) ?\{(?P<latex>(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,600}+\}){0,600}+\}){0,600}+)\}"
    r"|(?:[\"']|(?<=\{))(?P<key>(?:(?:final|best|correct|selected|predicted|chosen|my)[_ ]?)?"
    r"(?:answer|choice|option|prediction|pred|letter|response)"
    r"(?:[_ ]?(?:letter|index|idx|choice|option))?)"
    r"[\"']?\s{0,8}:\s{0,8}(?P<json>\"(?:[^\"\\]|\\.){0,2000}+\"|'[^'\n]{0,2000}+'"
    r"|\[[^\[\]]{0,200}+\]|[^\s,{}\[\"']{1,20})",
    re.IGNORECASE,
)
_VAGUE_KEYS = ("option", "choice", "letter", "response")
# The heading of a question that the model makes up for itself, or of the next turn of a chat.
_NEXT_QUESTION = re.compile(
    r"(?:\A|\n|(?<=\.) )[ #*]{0,8}(?:(?:Question|Q(?=:)|Problem|Human|User)(?: ?\d{1,3})?\*{0,2}:"
    r"(?! [a-z][^?\n]{0,200}\.)"
    r"|The following are multiple.choice questions)"
)
_LONGEST_PREAMBLE = 300
# What else shows that a model runs on: its end token, or a recital of the prompt's other answers.
_RUNS_ON = re.compile(
    r"<EOS_TOKEN>|<\|end_?of_?text\|>|(?:总结|汇总)(?:以上|所有|上述)\w{0,4}答案"
    r"|\b(?:summari[sz]|combin|consider|recap|list)[a-z]{0,4} all (?:of )?the (?:questions|answers)"
)
_EXPLICIT = ("marked", "stated", "whole", "leading")
_TAG = re.compile(r"</?[a-z]{2,6}>|</[a-z]>|<[bipu]>(?=.)|```[a-z]{2,9}\n|\\boxed")
_BARE = re.compile(
    rf"(?:the )?(?P<noun>{NOUN} ?|选 ?)?(?:(?P<letter>[a-z])|(?P<number>\d{{1,3}})(?:\.0+)?)"
    r"(?: option| 选 项)?"
)


def read_reply(text: str, options: Sequence[str] = (), base: int = 0) -> Reading:
    """Return the choice that a reply makes. Numbers count from `base`.

    `options` has an empty text for each option whose text is unknown, and is empty when even
    their number is unknown.
    """
    text = _REASONING_END.split(normalise(text))[-1]
    if _REASONING_START.search(text):
        return NO_CHOICE
    return _read_marked(_own_part(text, options, base), options, base)


def _own_part(text: str, options: Sequence[str], base: int) -> str:
    """Return a reply without what it says after it has left its question."""
    if sign := _RUNS_ON.search(text):
        before = text[: sign.start()]
        text = before if _read_marked(before, options, base).rule in _EXPLICIT else text
    if heading := _NEXT_QUESTION.search(text):
        before, after = text[: heading.start()], text[heading.start() :]
        # A reply may also repeat its prompt, and only then answer.
        is_new = (
            len(before) > _LONGEST_PREAMBLE and any(options) and not find_quotes(after, options)
        )
        if is_new or _read_marked(before, options, base).rule in _EXPLICIT:
            return before
    return text


def _read_marked(text: str, options: Sequence[str], base: int) -> Reading:
    marks = [mark for mark in _MARK.finditer(text) if _content(mark).strip()]
    # A reply in JSON may also have an "option" for each that it weighs.
    marks = [mark for mark in marks if mark["key"] not in _VAGUE_KEYS] or marks
    if not marks:
        return _read(text, options, base)
    marked = _read(_content(marks[-1]), options, base)
    if marks[-1]["latex"]:
        # A box may hold a result of the working, which is neither an index nor the last word.
        is_value = marked.number is not None and has_numbers(options)
        later = _read(text[marks[-1].end() :], options, base)
        if later.rule == "stated" and later.choice != marked.choice:
            return later
        if is_value or marked.rule == "contained":
            marked = NO_CHOICE
    return _read(text, options, base) if marked.choice is None else marked._replace(rule="marked")


def _content(mark: re.Match[str]) -> str:
    return mark["latex"] or (mark["tag"] or mark["box"] or mark["json"] or "").replace("\\n", "\n")


def _read(text: str, options: Sequence[str], base: int) -> Reading:
    text = _SPEAKER.sub("", _TOKEN.sub("\n", text).strip())
    if whole := _whole(text, options, base):
        return whole
    # Its patterns take a while to compile, and most runs never need them.
    from sealboard.tasks.multiple_choice.prose import read_prose

    return read_prose(text, options, base)


def _whole(text: str, options: Sequence[str], base: int) -> Reading | None:
    """Read a reply that is nothing but a letter, an option's text or an index."""
    words = fold(_TAG.sub(" ", text))
    bare, count = _BARE.fullmatch(words), len(options) or len(LETTERS)
    if bare and bare["letter"] and (index := LETTERS.index(bare["letter"].upper())) < count:
        return Reading(index, "whole")
    same = [index for index, option in enumerate(options) if option and option == text] or [
        index for index, option in enumerate(options) if words and fold_option(option) == words
    ]
    if same:
        return Reading(same[0], "whole") if len(same) == 1 else NO_CHOICE
    if bare and bare["number"]:
        number = int(bare["number"])
        known = 0 <= number - base < count
        return (
            Reading(number - base, "whole", number) if known else NO_CHOICE._replace(number=number)
        )
    return NO_CHOICE if bare else None
