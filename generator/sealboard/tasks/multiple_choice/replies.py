"""The choice in a free-text reply, by the rules that docs/tasks/multiple-choice.md states.

The first rule that gives a choice decides, and none guesses. The patterns for sentences read the
standard form that `mentions` makes. Each looks at a bounded stretch of text, which keeps the time
linear in the length of the reply.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sealboard.tasks.multiple_choice.mentions import (
    BARE,
    CLAUSE_END,
    LETTERS,
    NAMED,
    NOUN,
    SEVERAL,
    fold,
    fold_option,
    has_numbers,
    normalise,
    standard_form,
    undecorated,
)


class Reading(NamedTuple):
    """A choice, the rule that found it, and the number that it was written as, if any."""

    choice: int | None
    rule: str
    number: int | None = None


MISSING = Reading(None, "missing")
NO_CHOICE = Reading(None, "no-choice")

_SHORT = 300
"""A reply of at most so many characters is taken to hold no working."""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


# Which part of a reply is read.
_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_REASONING_END = _pattern(rf"[<◁\[]/{_THOUGHT}[>▷\]]|<\|end_of_thought\|>|<\|channel\|>final")
_REASONING_START = _pattern(
    rf"[<◁]{_THOUGHT}[>▷]|(?-i:\[THINK\])|<\|begin_of_thought\|>|<\|channel\|>analysis"
)
_RUNS_ON = re.compile(
    r"(?:\n|\. )[ #*]{0,8}(?:Question|Q(?=:)|Problem|Human|User)(?: ?\d{1,3})?\*{0,2}:"
    r"(?! [a-z][^?\n]{0,200}[.\n])|The following are multiple.choice questions"
    r"|<EOS_TOKEN>|<\|end_?of_?text\|>|(?:总结|汇总)(?:以上|所有|上述)\w{0,4}答案"
    r"|\b(?:summari[sz]|combin|consider|recap|list)[a-z]{0,4}"
    r" (?:all (?:of )?the (?:questions|answers)|the final answers)"
)
_TOKEN = re.compile(r"<\|[^<>\s]{1,40}\|>|</s>|<s>|<(?:eos|bos|pad|end_of_turn)>|\[/INST\]")
# "A:" answers "Q:", and is no label, where a refusal or a lone label follows.
_SPEAKER = re.compile(r"\AA: (?=I\b|Sorry|Unfortunately|\(?[B-Z](?:[.)]|\Z))")

# marked: <answer>B</answer>, a model's own box tokens, \boxed{B}, and "answer": "B" in JSON.
_MARK = _pattern(
    r"<(?:final_)?answer>(?P<tag>[^<]*+(?:<(?!/?(?:final_)?answer>)[^<]*+)*+)"
    r"|(?:<\|begin_of_box\|>|(?-i:\[ANSWER\]))(?P<tokens>[^<\[]*+)"
    r"|\\(?:boxed|fbox) ?\{(?P<box>(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,600}+\}){0,600}+\}){0,600}+)\}"
    r"|(?:[\"']|(?<=\{))(?P<key>(?:(?:final|best|correct|selected|predicted|chosen|my)[_ ]?)?"
    r"(?:answer|choice|option|prediction|pred|letter|response)"
    r"(?:[_ ]?(?:letter|index|idx|choice|option))?)"
    r"[\"']?\s{0,8}:\s{0,8}(?P<json>\"(?:[^\"\\]|\\.){0,2000}+\"|'[^'\n]{0,2000}+'"
    r"|\[[^\[\]]{0,200}+\]|[^\s,{}\[\"']{1,20})"
)
_VAGUE_KEYS = ("option", "choice", "letter", "response")

# whole: the words of a reply that is one label.
_ONLY_A_LABEL = re.compile(
    rf"(?:the )?(?:(?:{NOUN}|answer|number|index|选|选 项) ?)?"
    r"(?:(?P<letter>[a-z])|(?P<number>\d{1,3})(?:\.0+)?)(?: option| 选 项)?"
)

# stated: "the answer is B", "I choose B", and "B is correct".
_BEST = (
    r"(?:best|better|correct|right|final|closest|likeliest|chosen|selected|predicted|preferred"
    r"|most [a-z]{3,15})"
)
_PICK = r"(?:option|choice|letter|match|fit|one|description|statement|summary|guess|pick)"
_SUBJECT = (
    rf"(?<!to )answer|ans|(?:{_BEST}|my)(?: [a-z]{{3,12}})? {_PICK}"
    rf"|{_PICK} (?:that|which)(?: [a-z]{{3,12}}){{0,2}} (?:best|most)"
)
_ADVERB = r"(?:(?!part)[a-z]{3,12}ly|therefore|thus|hence|then|indeed|still|also|now|most|perhaps)"
_VERB = (
    r"(?:is|was|'s|remains|(?:would|should|must|will|can|seems to|appears to|has to)\S{0,3}"
    r" (?:\w+ )?be)"
)
# Between subject and verb: "the answer [to this question] is".
_ASIDE = (
    r"(?: choice| option| letter"
    r"|,? (?:to|for|of|that|which|based|from|among|in|given|here|\()[^.:\n⟦]{0,100}?)?"
)
# "The answer is" in other languages, with spaces between words and without.
_ABROAD = (
    r"\b(?:respuesta|resposta|réponse|risposta|antwort|antwoord|ответ|odpowiedź|jawaban(?:nya)?"
    r"|cevap|đáp án|opción correcta|opção correta|alternativa correta)(?: (?!no\b)\w{2,12}){0,2}?"
    r"(?: ?[:—–-]| (?:es|é|est|è|ist|lautet|is|to|adalah|là)\b)(?: la(?= )| a(?= ⟦))?"
    r"|(?:答案|正确的?选项|最\w{1,4}选项)(?:应该?|就)?[是为為选]?|(?<!不)[我应故][该会]?选择?"
    r"|(?:答え|正解|回答|解答)[はが]?|(?:정답|답)[은:]|उत्तर(?: है)?"
    r"|(?:الإجابة|الجواب)(?: الصحيحة?)?(?: هي| هو)?"
)
_FILLER = (
    r"(?:[^\w.?⟦⟨•]|\.\.\.|\b(?:not|neither|either|both|between|that|the|to be|it's|it is|number"
    rf"|as follows|{_ADVERB})\b){{0,30}}?"
)
_ANNOUNCED = _pattern(
    rf"(?:(?<![a-z])(?:(?:{_SUBJECT}){_ASIDE}(?:,? {_ADVERB},?)?"
    rf"(?P<verb>\s?{_VERB}(?:n't)?\b|[\]) ]?[:=→—–-]| ?\n)"
    r"|final answer|ans\.|(?<![a-z] )(?:choice|option|prediction|conclusion|verdict):"
    r"|(?P<who>(?:I|we)(?:'\w{1,2})?(?: \w{2,10}(?:'t)?){0,4}? )"
    r"(?:choose|chose|select|pick|answer|vote|say"
    r"|(?:go|going|opt|settle|lean) (?:with|for|on|towards?))\b"
    r"|(?:actually|wait|correction)(?=[^\n.]{0,20}\.?\Z))"
    rf"|{_ABROAD})(?P<filler>{_FILLER})"
    rf"(?P<option>{NAMED}|{BARE}(?={CLAUSE_END})(?!(?<=\d)\) \w)|none of the|not among)"
)
_JUDGED = _pattern(
    rf"(?P<option>{NAMED}|{BARE})(?: \([^()\n]{{1,120}}\)|\)|,)?"
    rf"(?:(?: (?:{_VERB}|are|seems|provides|to be)|(?<=makes .))"
    rf"(?P<verb>n't| not)?(?: {_ADVERB})?? "
    rf"(?:(?:the|my) (?:{_BEST} ){{0,2}}answer\b|(?:the|my) (?:{_BEST} ){{1,2}}{_PICK}\b|my choice"
    r"|(?:the )?(?:correct|right|best|most (?:likely|plausible|accurate|appropriate))"
    r"(?= ?(?:$|[^\w -])| (?:because|since|as|here|and)\b))"
    r"| best (?:describes|matches|fits|captures|summari[sz]es|answers|explains)| fits best"
    r"| makes the most sense|(?:选项)?(?:是?正确|是对的|符合题意))"
)

# What takes a mention back: words that deny it, or that only suppose it.
_NEGATION = r"\b(?:not|never|neither|nor|cannot|unlikely|wrong|incorrect)\b|n't"
_NEGATED = _pattern(_NEGATION)
_DENIED = _pattern(
    rf"(?:{_NEGATION}|\bno way|\b(?:least|less) \w+|rather than|instead of|anything(?: but)?"
    r"|rul\w+ out|eliminat\w+|exclud\w+|different from|no evidence for)"
    r"(?: (?:think|believe|sure|true))?(?: that)?(?: (?:the|my|option))? \Z"
)
_SUPPOSED = _pattern(
    r"\b(?:(?<!as )if|whether|unless|suppose|assum\w+|argue|tempting|e\.g\.,?|format(?: is)?:?"
    r"|consider|look at|start(?: with)?|(?<!is )about|second|next|other|another \w+)"
    r"(?:[ -]best)?(?: that)?(?: (?:the|my|your))?(?: answer)?[ -]\Z"
)
_REJECTED = _pattern(
    r"[ .:,\-–—(]{0,4}(?:(?:this |it |which )?(?:is|was|seems) (?:\w+ly |also )?)?"
    r"(?:wrong|incorrect|false|unlikely|ruled out)\b| (?:is|does|can|would)(?:n't|not| not)\b"
    r"|(?: \w+)?,? (?:which|but it|but this) is not (?:the )?correct"
)
_UNREAL = _pattern(r"\b(?:if (?!I )|otherwise\b)|\?(?= \w)")

# leading: a label that opens the reply, and is set off from what follows.
_LEADING = _pattern(
    r"(?:[\s#>]|[-*] |(?:assistant|sure|okay|ok)[:,.!\n]){0,20}"
    r"(?!(?:\d+[.)]|⟦?(?-i:a|i)[⟧)]) (?!because)\S)"  # Not a step, or a part of the question.
    rf"(?P<option>⟦\w+⟧(?! [^\n.]{{1,200}}?(?<!not )(?<!than )⟦)"
    rf"|{BARE}(?= ?(?:$|[\n.:);!|–—-]|\([^()\n]*\)\.?$|,? ?(?:because|since|not|I \w+)\b)))"
)

# contained: the conclusion of a finished reply.
_END = re.compile(r"(?:[.!⟧]|[\n ][A-Z])[)\]}]?\Z")
_LAST_NUMBER = re.compile(r"(?<![⟨\d])(\d++)(?:⟨\d*⟩|\D)*+\Z")
_OPENS_A_LIST = re.compile(r"\n(?:A[.)]|\d+\.)\Z|(?:(?<!is):|options?\.)\s+⟦A⟧\.?\Z")
_SENTENCE_END = re.compile(r"[.!?]\)? |\n")
_POINTED_TO = _pattern(
    # A clear label: after a linking word, on a line of its own, or at the very end.
    r"(?:\b(?:is|be|to|with|by|as|match\w+|only|mak\w+|leaves|answer)\b[:,]?\s{1,3}(?=⟦)"
    r"|\n(?=⟦(?-i:[A-Z]))|(?=⟦.⟧(?:[)\]]?[.!]?\Z| is the most))"
    # A bare letter: at the very end after a linking word, or in a few set phrases.
    r"|(?:\n|[,:] |\b(?:it's|(?<!wearer )is|so|but|think|with|choose|leaves|matches|\w+ly) )"
    r"(?=\w[.!]?\Z)"
    r"|\bbe (?=\w(?:[.,]|\Z))|\bonly (?=\w (?:fits|matches))|\A(?=\w is (?:true|the one)\.)"
    r")(?P<option>⟦[a-z]⟧|(?-i:[A-Z]))"
)
_TEXT = re.compile(r"(?P<option>⟨\d*⟩)")
_HEDGE = _pattern(r"\b(?:might|could|maybe)\b")
_GIVES_UP = _pattern(r"\b(?:none of|no correct|not (?:among|listed|one of|an option)|unable)")


def read_reply(text: str, options: Sequence[str] = (), base: int = 0) -> Reading:
    """Return the choice that a reply makes. Numbers count from `base`.

    `options` has an empty text for each option whose text is unknown, and is empty when even
    their number is unknown.
    """
    text = _REASONING_END.split(normalise(text))[-1]
    if _REASONING_START.search(text):
        return NO_CHOICE
    # A reply that numbers its prompt's examples comes to its own question last.
    if (sign := _RUNS_ON.search(text)) and not text.lstrip(" \n*#").startswith("Question 1"):
        before, after = text[: sign.start()], text[sign.start() :]
        reading = _marked(before, options, base)
        if reading.rule not in ("contained", "no-choice"):
            return reading
        # A reply may also repeat its prompt, and only then answer.
        if len(before) > _SHORT and any(options) and not _quotes(after, options):
            return reading
    return _marked(text, options, base)


def _quotes(text: str, options: Sequence[str]) -> bool:
    """Tell whether a text lists these options, by the first two."""
    words = f" {fold(undecorated(text))} "
    return all(f" {fold_option(option)} " in words for option in options[:2])


def _marked(text: str, options: Sequence[str], base: int) -> Reading:
    """Read the last marked answer, or else all of the text."""
    marks = [mark for mark in _MARK.finditer(text) if mark[mark.lastindex or 0].strip()]
    # A reply in JSON may also have an "option" for each that it weighs.
    for mark in ([mark for mark in marks if mark["key"] not in _VAGUE_KEYS] or marks)[-1:]:
        content = mark["box"] or mark[mark.lastindex or 0].replace("\\n", "\n")
        marked = _unmarked(content, options, base)
        if mark["box"]:  # It may hold a result of the working, and not the answer.
            is_value = marked.number is not None and has_numbers(options)
            later = _unmarked(text[mark.end() :], options, base)
            is_revised = later.rule == "stated" and later.choice != marked.choice
            if is_value or is_revised or marked.rule == "contained":
                break
        if marked.choice is not None:
            return marked._replace(rule="marked")
    return _unmarked(text, options, base)


def _unmarked(text: str, options: Sequence[str], base: int) -> Reading:
    text = _SPEAKER.sub("", _TOKEN.sub("\n", text).strip())
    return _whole(text, options, base) or _Prose(text, options, base).read()


def _whole(text: str, options: Sequence[str], base: int) -> Reading | None:
    """Read a reply that is nothing but a letter, an option's text or an index."""
    words = fold(undecorated(text))
    label = _ONLY_A_LABEL.fullmatch(words)
    named = label and _label(label["letter"] or label["number"], "whole", options, base)
    if named and named.choice is not None and named.number is None:
        return named
    same = [index for index, option in enumerate(options) if option and option == text] or [
        index for index, option in enumerate(options) if words and fold_option(option) == words
    ]
    if same:
        return Reading(same[0], "whole") if len(same) == 1 else NO_CHOICE
    return named


def _label(label: str, rule: str, options: Sequence[str], base: int) -> Reading:
    """Return the option that a letter or a number stands for."""
    number = int(label) if label.isdecimal() else None
    index = LETTERS.find(label.upper()) if number is None else number - base
    if 0 <= index < (len(options) or len(LETTERS)):
        return Reading(index, rule, number)
    return NO_CHOICE._replace(number=number)


class _Prose:
    """The rules for a reply that has sentences."""

    def __init__(self, text: str, options: Sequence[str], base: int) -> None:
        self.text, self.options, self.base = standard_form(text, options), options, base
        self.is_short = len(text) <= _SHORT
        self.denied: set[int | None] = set()

    def read(self) -> Reading:
        """Return the choice. An option that is denied, and not stated after that, is never it."""
        reading = self._stated() or self._leading() or self._contained()
        return NO_CHOICE if reading.choice in self.denied - {None} else reading

    def _stated(self) -> Reading | None:
        """Read the last statement that is not a denial."""
        found = [*_ANNOUNCED.finditer(self.text), *_JUDGED.finditer(self.text)]
        statements = sorted(filter(self._is_meant, found), key=lambda one: one.start("option"))
        while statements:
            *_, statement = recent = statements[-3:]
            if not self._is_denied(statement):
                # Three in a row recite the answers to the prompt's examples. The reply's own
                # answer is then the first or the last, so these must agree.
                is_recital = len(recent) == 3 and statement.end() - recent[0].start() < 65
                first, last = (self._option(one, "stated") for one in (statements[0], statement))
                return NO_CHOICE if is_recital and first.choice != last.choice else last
            self.denied.add(self._option(statements.pop(), "stated").choice)
        return None

    def _leading(self) -> Reading | None:
        label = _LEADING.match(self.text)
        if label and self._is_meant(label) and not self._is_denied(label):
            return self._option(label, "leading")
        return None

    def _contained(self) -> Reading:
        """Read the one option that a finished reply points to, in its last sentence if it can."""
        text = self.text
        last = max((end.end() for end in _SENTENCE_END.finditer(text)), default=0)
        is_finished = _END.search(text[-3:]) or (self.is_short and (not last or text[-1] == "⟩"))
        if not is_finished or _OPENS_A_LIST.search(text[-20:]):
            return NO_CHOICE
        labels = [one for one in self._affirmed(_POINTED_TO) if self._option(one) != NO_CHOICE]
        found = labels or self._texts(last)
        # A long reply may well end on the options that it rejects, which it names by their text.
        if (labels or self.is_short) and not _HEDGE.search(text, last):
            found = [one for one in found if one.start("option") >= last] or found
        readings = {self._option(one) for one in found}
        if len(readings) != 1 or _GIVES_UP.search(text, found[-1].end()):
            return NO_CHOICE
        return readings.pop()

    def _texts(self, last_sentence: int) -> list[re.Match[str]]:
        """Find the options' texts, if one is in a short reply or at either end of a long one."""
        text, start = self.text, 0
        if has_numbers(self.options):  # Working passes through many. Only its last one counts.
            number = _LAST_NUMBER.search(text)
            start = max(0 if self.is_short else last_sentence, number.end(1) if number else 0)
        ends = _SENTENCE_END.split(text, maxsplit=1)[0] + text[last_sentence:]
        return self._affirmed(_TEXT, start) if self.is_short or "⟨" in ends else []

    def _affirmed(self, pattern: re.Pattern[str], start: int = 0) -> list[re.Match[str]]:
        found = pattern.finditer(self.text, start)
        return [one for one in found if self._is_meant(one) and not self._is_denied(one)]

    def _option(self, found: re.Match[str], rule: str = "contained") -> Reading:
        option = found["option"]
        if option == SEVERAL or " " in option:  # Or "none of the above".
            return NO_CHOICE
        if option.startswith("⟨"):
            return Reading(int(option[1:-1]), rule)
        return _label(option.strip("⟦⟧"), rule, self.options, self.base)

    def _is_meant(self, found: re.Match[str]) -> bool:
        """Tell whether a mention is neither a quantity, nor a question, nor only supposed."""
        before, after = self._before(found), self.text[found.end() : found.end() + 10]
        return not (
            (found["option"].isdecimal() and has_numbers(self.options))
            or after.startswith("? ")
            or _SUPPOSED.search(before[-40:])
            or ("would" in found[0] and _UNREAL.search(_SENTENCE_END.split(before)[-1] + after))
        )

    def _is_denied(self, found: re.Match[str]) -> bool:
        words = " ".join(filter(None, map(found.groupdict().get, ("who", "verb", "filler"))))
        return bool(
            _NEGATED.search(words)
            or _DENIED.search(self._before(found)[-40:])
            or _REJECTED.match(self.text, found.end("option"))
        )

    def _before(self, found: re.Match[str]) -> str:
        return self.text[max(0, found.start() - 200) : found.start()]
