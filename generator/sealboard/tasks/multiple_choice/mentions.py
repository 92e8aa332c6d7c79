"""Whether a place in a reply names an option: by its letter, its number or its text.

The hard part is that "A", "C" and "I" are words too. So a letter counts only where what follows
it cannot be the rest of a sentence about it. Every pattern here looks at a bounded stretch of
text, which keeps the time linear in the length of the reply.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sealboard.tasks.multiple_choice.labels import CLOSE, EDGE, LETTERS, NOUN, OPEN
from sealboard.tasks.multiple_choice.option_texts import Quote, find_quotes, has_numbers

# After "E." or "C.", these make the name of a species.
_SPECIES = (
    r"(?:coli|elegans|subtilis|difficile|albicans|thaliana|melanogaster|anthracis|botulinum"
    r"|pylori|influenzae|faecalis|cereus|sapiens|erectus)"
)
# What shows a letter or a number to be part of something longer: "Be", "2%", "C++", "C's",
# "D-Day", "E=mc2", "e.g.", "E. coli", "2.5".
_GOES_ON = (
    r"[a-z0-9à-ÿ%]|\+\+|['-](?-i:[a-z0-9])|-(?!the|this|it\b|because)(?-i:[A-Z][a-z])|[=^]\S"
    rf"|\.[a-z]\.|\. {_SPECIES}\b|(?<=\d)[.,:/]\d"
)
# "B", "**(b)**", "option 2", "Choice: [B]".
_LABEL = re.compile(
    rf"(?P<open>{OPEN}{{0,8}})(?P<noun>{NOUN}[ _*]{{0,3}}(?:no\.|number|letter|#|:)? ?)?"
    rf"(?P<inner>{OPEN}{{0,8}}) ?{EDGE}(?:(?P<letter>[a-z])|(?P<number>\d{{1,3}})(?:\.0{{1,3}})?)"
    rf"(?!{_GOES_ON})(?P<close>(?: (?=[)\]]))?{CLOSE}{{0,8}})",
    re.IGNORECASE,
)
# A letter with its option's number right after it: "D2".
_GLUED = re.compile(rf"{OPEN}{{0,8}}(?P<letter>[A-Z])(?=\d)")
# What shows "a" or "A" to be an article, though no word comes next: "a *strong* hint".
_ARTICLE = re.compile(r"a [^\s\w.,]|A [*_\"'$]{1,3}(?!because|since)\w")
_OPENING = re.compile(rf"{OPEN}{{0,8}} ?")
_CLOSING = re.compile(rf"\.?{CLOSE}{{0,8}}")
# Between a label and its option's text: "B. ", "B, which is ".
_GAP = re.compile(
    r"[\s.:,;)\]\-–—=*_`\"'(\[]{0,12}(?:(?:which is|i\.e\.|that is|namely)[,:]? [*\"']{0,3})?"
)
# What may follow a complete answer: punctuation, or a word that links on ("B because").
_STOP = re.compile(r"[ \t]{0,8}(?:$|[^\w \t]|[^\x00-\u024f])")
_LINK = re.compile(
    r" {1,3}(?:because|since|as|given|based|due|which|but|though|although|however|so|for|here"
    r"|with|in|if|unless|rather|instead|not|or|nor|over|according|considering|judging|from|after"
    r"|and (?:it|this|that|here|i|not|no|so|the reason)"
    r"|porque|ya|pois|car|parce|weil|da|perché|ou|oder|o)\b",
    re.IGNORECASE,
)
# A new sentence with no full stop before it: "B The wearer ...".
_SENTENCE = re.compile(r" (?:[A-Z]|The|This|That|There|It|In|Because|Explanation|Reason\w*)\b")
# A verb that makes the letter a subject: "B is", "D mentions".
_PREDICATE = re.compile(
    r" {1,3}(?:is|was|are|has|does|would|could|can|may|might|seems|says|states|suggests|mentions"
    r"|describes|implies|talks|involves|needs|requires|lacks|fails)(?:n't|not)?\b"
)
# C as a person, surely ("C, the camera wearer,") or perhaps ("C, in gloves,").
_PERSON = re.compile(r" ?[,(] ?(?:the camera[ -]wearer[,)]|who\b)")
_PERHAPS_PERSON = re.compile(
    r", (?!because|since|as |not |which|given|based|C )| ?\([^()\n]{1,80}\),? [a-z]"
    r"| (?:in|with|from|after|for|over|and) "
)
# What joins a second option to the first: "B or D", "B/D", "B, maybe D", "B D".
_ALSO = re.compile(
    r"[ ,(]{0,3}(?:(?:and/or|or|and|nor|vs\.?|ou|oder|und|et|o|y|или|и)\b"
    r"|[/&|,+]|(?<! )[-–](?=[A-Z]\b)|或者?|还是|和|か|또는)"
    r" {0,3}(?:(?:maybe|perhaps|possibly|also|else|even|it (?:is|could be|might be)),? ){0,2}"
    r"| (?=(?-i:[A-Z])(?: [A-Z]){0,25}\.?(?:\n|$))",
    re.IGNORECASE,
)
_WRONG = (
    r"(?:wrong|incorrect|false|unlikely|implausible|ruled out|eliminated|excluded"
    r"|less (?:likely|plausible|accurate)|not (?:correct|right|true|the answer))"
)
_IS = r"(?:is|was|seems|looks|would be|can be) (?:also |clearly |probably |definitely )?"
# After a mention: " is wrong", ": incorrect", " does not".
_REJECTED = re.compile(
    rf"[ .:,\-–—(*]{{0,6}}(?:(?:(?:this|that|it|which) )?{_IS}{_WRONG}\b"
    rf"|{_WRONG}(?= ?(?:$|[^\w ]))|不正确|不对|是?错误)"
    rf"| (?:{_IS}not\b(?! only)|(?:is|does|can|would)(?:n't|not|'t| not)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Mention:
    """A reply's naming of one option. `choice` is None if the question has no such option.

    `number` is the number that named it, as written. `complete` says that no sentence about the
    option follows, and `quoted` that its text is there.
    """

    start: int
    end: int
    choice: int | None
    labelled: bool = True
    quoted: bool = False
    complete: bool = True
    number: int | None = None


class Reply:
    """A reply's text beside its question's options."""

    def __init__(self, text: str, options: Sequence[str], base: int) -> None:
        self.text, self.options, self.base = text, options, base
        quotes = find_quotes(text, options)
        # An option that reads "C" is quoted only after its own label.
        self.quotes = [quote for quote in quotes if not _is_letter(quote.words)]
        self._after_label = {quote.start: quote for quote in quotes}
        self._quote_at = {quote.start: quote for quote in self.quotes}
        self.quote_start = {quote.end: quote.start for quote in self.quotes}

    def choice(self, index: int) -> int | None:
        """Return the index if the question can have such an option."""
        return index if 0 <= index < (len(self.options) or len(LETTERS)) else None

    def mention(self, start: int) -> Mention | None:
        """Return what is named at `start`. An option's text comes before a label."""
        label = _LABEL.match(self.text, start)
        quote = self._quote_at.get(self._skip(_OPENING, start))
        if quote and not (label and self._outranks_text(label, quote)):
            end = self._skip(_CLOSING, quote.end)
            return Mention(start, end, quote.choice, False, True, self._ends(end))
        if label:
            return self._with_text(self._label(label), label)
        glued = _GLUED.match(self.text, start)
        return self._with_text(None, glued) if glued else None

    def label(self, start: int) -> Mention | None:
        """Return the label at `start`, where the words around it show that it is one."""
        label = _LABEL.match(self.text, start)
        return self._label(label, certain=True) if label else None

    def rival(self, mention: Mention) -> Mention | None:
        """Return a second option that is offered with the first, as in "B or D"."""
        for _ in LETTERS:
            also = _ALSO.match(self.text, mention.end)
            other = self.mention(also.end()) if also else None
            if not (also and other) or self.is_rejected(other):
                return None
            # After a comma or "and", a new clause may begin: "B, and option A needs a stove".
            if not other.complete and (
                "or" not in also[0] or _PREDICATE.match(self.text, other.end)
            ):
                return None
            if other.choice != mention.choice:
                return other
            mention = other
        return None

    def is_rejected(self, mention: Mention) -> bool:
        """Tell whether the words after a mention say that it is wrong."""
        return bool(_REJECTED.match(self.text, mention.end))

    def could_be_person(self, mention: Mention) -> bool:
        """Tell whether a plain C may be the subject of a sentence, as in "C, in gloves, sews"."""
        plain = self.text[mention.start : mention.end] == "C"
        return plain and bool(_PERHAPS_PERSON.match(self.text, mention.end))

    def _label(self, label: re.Match[str], *, certain: bool = False) -> Mention | None:
        """Return a letter or number as a mention, unless it is a word or a quantity."""
        letter, end = label["letter"], label.end()
        marked = certain or bool(label["noun"] or label["close"])
        complete = self._ends(end)
        if not letter:
            number = int(label["number"])
            if not label["noun"] and (not complete or has_numbers(self.options)):
                return None
            choice = self.choice(number - self.base)
            return Mention(label.start(), end, choice, complete=complete, number=number)
        if letter.upper() not in LETTERS or (letter == "C" and _PERSON.match(self.text, end)):
            return None
        if not marked and _ARTICLE.match(self.text, label.start("letter")):
            return None
        if not (marked or complete or self._stands_alone(letter, end)):
            return None
        choice = self.choice(LETTERS.index(letter.upper()))
        return Mention(label.start(), end, choice, complete=complete)

    def _stands_alone(self, letter: str, end: int) -> bool:
        """Tell a letter before more words from an article, a pronoun or a person called C."""
        if letter.islower() or letter == "I":
            return False
        if _SENTENCE.match(self.text, end) or self._rival_letter(end):
            return True
        return letter not in "AC" and not _PREDICATE.match(self.text, end)

    def _rival_letter(self, end: int) -> bool:
        also = _ALSO.match(self.text, end)
        label = _LABEL.match(self.text, also.end()) if also else None
        return bool(label and (label["noun"] or (label["letter"] or "").isupper()))

    def _with_text(self, mention: Mention | None, label: re.Match[str]) -> Mention | None:
        """Extend a label over the option's text, where that follows it."""
        gap = range(label.end(), self._skip(_GAP, label.end()) + 1)
        quote = next((self._after_label[at] for at in gap if at in self._after_label), None)
        if quote is None:
            return mention
        end = self._skip(_CLOSING, quote.end)
        whole = Mention(label.start(), end, quote.choice, True, True, self._ends(end))
        if not label["letter"]:
            # People number options from 0 or from 1, so the text says more than the number.
            return whole if "," not in self.text[label.end() : quote.start] else mention
        own = self.choice(ord(label["letter"].upper()[0]) - ord("A"))
        return replace(whole, choice=own) if quote.choice in (own, None) else mention

    def _outranks_text(self, label: re.Match[str], quote: Quote) -> bool:
        """Tell "A. Person ..." from an option that begins "A person ..." or "A. Lincoln"."""
        option = "" if quote.choice is None else self.options[quote.choice]
        punctuated = label[0].endswith((")", "]")) or self.text.startswith((".", ":"), label.end())
        return bool(label["letter"] and punctuated and option[1:2] != ".")

    def _ends(self, end: int) -> bool:
        text = self.text
        return text[end - 1] == "." or bool(_STOP.match(text, end) or _LINK.match(text, end))

    def _skip(self, pattern: re.Pattern[str], start: int) -> int:
        match = pattern.match(self.text, start)
        return match.end() if match else start


def _is_letter(words: str) -> bool:
    return len(words) == 1 and words.upper() in LETTERS
