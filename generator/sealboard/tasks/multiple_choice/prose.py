"""The rules for a reply that is more than a label: `stated`, `leading` and `contained`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sealboard.tasks.multiple_choice.labels import EDGE, NO_CHOICE, NOUN, OPEN, Reading
from sealboard.tasks.multiple_choice.mentions import Mention, Reply
from sealboard.tasks.multiple_choice.option_texts import fold
from sealboard.tasks.multiple_choice.statements import (
    Statement,
    find_statements,
    is_denied,
    opens_list,
)

# What may come before a label that opens a line.
_LEAD = re.compile(r"(?:[\s#>•]|[-*] |(?:assistant|sure|okay|ok)[:,.!\n]){0,20}", re.IGNORECASE)
# What follows a label, and no subject of a sentence: "B. ", "B - ", "B because".
_SET_OFF = re.compile(r"[ \t]{0,8}(?:$|[\n.:)(\-–—;!]|,? ?(?:because|since|as|not)\b)|, ")
_LINE_END = re.compile(r"[.)]? {0,4}(?:\n|$)")
# What numbers a step or a question's first part, unless at most a few words follow: "1.", "(a)".
_STEP = re.compile(r"[*(\[]*(?:\d+|a|i)[*)\]]*")
_GLOSS = re.compile(r"[.)]? [a-z][^.\n]{1,80}\.?\Z")
# A label as a list has it: first on its line, or "B. " within one.
_LISTED = re.compile(
    rf"(?:^[ \t>#•*\-]{{0,8}}{OPEN}{{0,3}}(?:option )?|(?<=[ ;,]){OPEN}{{0,3}}(?=.[.)] ))"
    rf"{EDGE}(?P<letter>[A-Z])\*{{0,2}}(?:[.):\]](?![a-z]\.)|[ \t]{{0,3}}$)",
    re.MULTILINE | re.IGNORECASE,
)
_HEADING = re.compile(r"(?::|\b(?:option|choice)s?\.)[*\s]*\Z")
_BETWEEN_SENTENCES = re.compile(r"(?<!\b[A-Z])[.!?][*\"')]{0,3} |\n")
_FINISHED = re.compile(r"[.!][*_\"'$)\]]{0,4}\Z")
_CLEAR_LABEL = re.compile(rf"(?<![^ ])(?:\([A-Z]\)|\*\*\(?[A-Z]\b|\(?(?i:{NOUN}) )")
_DOUBT = re.compile(
    r"\b(?:no|not|none|never|cannot|wrong|incorrect|rul\w+ out|eliminat\w+|exclud\w+)\b|n't"
    r"|\b(?:could|might|may|maybe|if|(?-i:[A-Z]) (?:or|and))\b",
    re.IGNORECASE,
)
_NONE = (
    r"\b(?:none of|no correct|not (?:among|listed|one of|in the|an option)|cannot|can't|unable)\b"
)
_GIVES_UP = re.compile(_NONE, re.IGNORECASE)
_NO_FINAL_ANSWER = re.compile(
    rf"final answer[*: ]{{1,6}}(?:is:? |the answer (?:is )?)?\(?{_NONE}", re.IGNORECASE
)
_DIGIT = re.compile(r"\d")
# An option that is one of these is not quoted where the sentence goes on: "no idea".
_COMMON_WORDS = ("no", "none", "one", "all", "both", "it", "in", "on", "so")
_PROSE = re.compile(r" [a-z]")
_LONGEST_SENTENCE = 1000
_WORDS_OF_A_QUANTITY = 8


def read_prose(text: str, options: Sequence[str], base: int) -> Reading:
    """Return the choice that some sentences make. None that they deny is ever it."""
    reply = Reply(text, options, base)
    # What an option's own text states, the reply does not.
    quoted = {at for quote in reply.quotes for at in range(quote.start + 1, quote.end)}
    statements = [s for s in find_statements(reply) if s.mention.start not in quoted]
    if stated := _stated(reply, statements):
        return stated
    denied = {statement.mention.choice for statement in statements if statement.negated}
    if (mention := _leading(reply)) and mention.choice not in denied:
        return NO_CHOICE if reply.rival(mention) else _reading(mention, "leading")
    if (mention := _contained(reply, statements)) and mention.choice not in denied:
        return _reading(mention, "contained")
    return NO_CHOICE


def _stated(reply: Reply, statements: list[Statement]) -> Reading | None:
    """Return the last statement, unless it is double, taken back, or the end of a list of them."""
    denied = set()
    for statement in reversed(statements):
        if statement.negated:
            denied.add(statement.mention.choice)
        elif statement.firm:
            listed = _ends_list(reply, [s.mention for s in statements if s.firm and not s.negated])
            withdrawn = _NO_FINAL_ANSWER.search(reply.text, statement.mention.end)
            void = statement.double or listed or withdrawn or statement.mention.choice in denied
            return NO_CHOICE if void else _reading(statement.mention, "stated")
    return None


def _ends_list(reply: Reply, mentions: list[Mention]) -> bool:
    """Tell whether three or more statements differ, with only "The answer is" between them."""
    choices = [mentions[-1].choice]
    for after, before in pairwise(reversed(mentions)):
        if fold(reply.text[before.end : after.start]) != "the answer is":
            break
        choices.append(before.choice)
    return len(choices) > 2 and len(set(choices)) > 1


def _leading(reply: Reply) -> Mention | None:
    """Return a label that opens the reply or has a line to itself, and is no part of a list."""
    mention = _opening(reply, 0) or next(_label_lines(reply), None)
    if mention is None or reply.is_rejected(mention) or _lists_others(reply, mention):
        return None
    return None if opens_list(reply.text, mention) else mention


def _label_lines(reply: Reply) -> Iterator[Mention]:
    """Yield the labels that have a line to themselves, but none that may open a cut-off list."""
    text = reply.text
    for line in _LISTED.finditer(text, 1):
        mention = _opening(reply, line.start()) if text[line.start() - 1] == "\n" else None
        if mention is None or not _LINE_END.match(text, mention.end):
            continue
        heading = _HEADING.search(text, max(0, line.start() - 20), line.start())
        first_item = heading if mention.quoted else text.startswith((".", ")"), mention.end)
        if mention.choice != 0 or not first_item:
            yield mention


def _contained(reply: Reply, statements: list[Statement]) -> Mention | None:
    """Return the label that ends the reply, else the only one pointed to, else the only text."""
    pointers = [statement for statement in statements if not statement.negated]
    ends = [end.end() for end in _BETWEEN_SENTENCES.finditer(reply.text)] or [0]
    last_sentence = ends[-1]
    if label := _final_label(reply, last_sentence):
        return label
    if _GIVES_UP.search(reply.text, max([last_sentence, *(p.mention.end for p in pointers)])):
        return None
    if not pointers:
        return _only_text(reply, ends[0], last_sentence)
    agreed = len({pointer.mention.choice for pointer in pointers}) == 1
    return pointers[-1].mention if agreed and not any(p.double for p in pointers) else None


def _final_label(reply: Reply, start: int) -> Mention | None:
    """Return a label that ends the last sentence, which names no other and has no doubt."""
    text = reply.text
    if len(text) - start > _LONGEST_SENTENCE:
        return None
    labels = (reply.mention(label.start()) for label in _CLEAR_LABEL.finditer(text, start))
    mentions = [mention for mention in labels if mention and mention.labelled]
    if len({mention.choice for mention in mentions}) != 1:
        return None
    last = mentions[-1]
    goes_on = fold(text[last.end :]) or "?" in text[last.end :]
    doubted = is_denied(text, last.start) or _DOUBT.search(text, start, last.start)
    starts_line = last.start == start and text[start - 1 : start] in ("", "\n")
    return None if goes_on or doubted or starts_line else last


def _only_text(reply: Reply, first_end: int, last_start: int) -> Mention | None:
    """Return the one option whose text a finished reply has, in its first or last sentence.

    Working is full of numbers, so a short text with a digit must hold the reply's last number.
    """
    text = reply.text
    quotes = {
        quote.words: quote
        for quote in reply.quotes
        if not (quote.words in _COMMON_WORDS and _PROSE.match(text, quote.end))
    }
    longest = [
        quote
        for words, quote in quotes.items()
        if not any(f" {words} " in f" {other} " for other in quotes if other != words)
    ]
    if len(longest) != 1:
        return None
    start, end, choice, words = longest[0]
    if _DIGIT.search(words) and words.count(" ") < _WORDS_OF_A_QUANTITY:
        in_word = text[start - 1 : start].isupper()
        placed = end > last_start and not (in_word or _DIGIT.search(text, end))
    else:
        placed = end > last_start or start < first_end
    fills_sentence = start <= last_start and not fold(text[end:])
    finished = not last_start or _FINISHED.search(text[-6:]) or fills_sentence
    mention = reply.mention(start) or Mention(start, end, choice)
    denied = is_denied(text, start) or reply.is_rejected(mention) or text.startswith("?", end)
    return Mention(start, end, choice) if placed and finished and not denied else None


def _opening(reply: Reply, start: int) -> Mention | None:
    """Return a label at the start of a line that is set off from the words after it."""
    text = reply.text
    lead = _LEAD.match(text, start)
    mention = reply.mention(lead.end() if lead else start)
    if mention is None or not mention.labelled or reply.could_be_person(mention):
        return None
    if mention.quoted:
        return mention
    if _STEP.fullmatch(text, mention.start, mention.end):
        gloss = mention.number is None and _GLOSS.match(text, mention.end)
        return mention if gloss or _LINE_END.match(text, mention.end) else None
    bracketed = text[mention.end - 1] in ")]" and not text.startswith(" is", mention.end)
    return mention if bracketed or _SET_OFF.match(text, mention.end) else None


def _lists_others(reply: Reply, mention: Mention) -> bool:
    """Tell whether the reply labels other options as a list does."""
    in_line = set()
    for label in _LISTED.finditer(reply.text):
        letter = label["letter"]
        choice = reply.choice(ord(letter.upper()[0]) - ord("A"))
        if choice in (None, mention.choice):
            continue
        if label.start() == 0 or reply.text[label.start() - 1] == "\n":
            return True
        if letter.isupper():
            in_line.add(choice)
    return len(in_line) > 1 or (mention.choice == 0 and 1 in in_line and mention.quoted)


def _reading(mention: Mention, rule: str) -> Reading:
    return Reading(
        mention.choice, NO_CHOICE.rule if mention.choice is None else rule, mention.number
    )
