"""Sentences that state an answer: "the answer is B", "I choose B", "B is correct"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from sealboard.tasks.multiple_choice.labels import CLOSE, EDGE, NOUN, OPEN
from sealboard.tasks.multiple_choice.mentions import Mention, Reply
from sealboard.tasks.multiple_choice.option_texts import has_numbers

_LOOK_BACK = 60
_MOST_WEIGHED = 200  # Of each kind, from the end: a model may repeat itself for pages.

# Parts of the patterns below. "most likely", and other words for "best".
_MOST = (
    r"most (?:likely|probable|plausible|accurate|appropriate|suitable|fitting|relevant|reasonable"
    r"|consistent|logical|comprehensive|correct|precise|complete|concise|apt|sensible|convincing)"
)
_BEST = (
    r"(?:best|correct|right|final|true|closest|chosen|selected|predicted|preferred|likeliest"
    rf"|{_MOST}|best[ -][a-z]{{3,12}}(?:ing|ed)|only (?:valid|possible|plausible|remaining))"
)
# Nouns for an option, which make a subject after "best" or "my".
_PICK = r"(?:option|choice|letter|match|fit|one|description|statement|summary|guess|alternative)"
_ADVERB = (
    r"(?:(?!unlikely|hardly|part|nearly|incorrectly|wrongly)[a-z]{3,12}ly|therefore|thus|hence"
    r"|then|indeed|still|also|now|just|most|almost|very|perhaps|maybe|here|in fact|of course)"
)
# "answer", "best option", "my pick", "option that best".
_SUBJECT = (
    r"(?:(?<!to )answer(?: choice| option| letter)?|ans"
    rf"|{_BEST} (?:[a-z]{{3,12}} )?(?:{_PICK}|response|solution|conclusion)"
    rf"|my (?:choice|pick|guess|selection|prediction|vote)"
    rf"|{_PICK} (?:that|which) (?:[a-z]{{3,12}} ){{0,2}}"
    r"(?:best|most(?: sense)?|correctly|accurately))"
)
# Between subject and verb: "the answer [to this question] is".
_ASIDE = (
    r"(?:,? (?!(?:is|this|options?|choices?)\b)"
    r"(?:to|for|of|that|which|based|from|among|in|given|here|i|would|[a-z]{3,12}(?:s|ing|ly))\b"
    r"(?>(?:what|how|why|where)(?: \w{1,12}){1,3}? (?:is|was)"
    r"|\"[^\"\n]{0,200}\"|\w++|[^.:\n]){0,80}?)??"
)
# "is", "must be", "might be", "can't be". Its groups tell denial and doubt.
_VERB = (
    rf"(?:,? {_ADVERB},?)?\s\**(?:(?:is|was|remains|becomes)(?P<not>n't)?"
    rf"|(?:(?:(?P<would>would)|should|must|will)(?P<never>n't| not)?"
    rf"|(?P<cannot>can ?not|can't|couldn't)"
    rf"|(?P<might>might|may|could|can)|(?:seems|appears|has|is going) to)(?: {_ADVERB})? be)\b"
)
# "The answer is" in other languages, with spaces between words and without.
_ABROAD = (
    r"(?:respuesta|resposta|réponse|risposta|antwort|antwoord|ответ|odpowiedź|jawaban(?:nya)?"
    r"|cevap|đáp án|opción correcta|opção correta|alternativa correta|richtige option)"
    r"(?: (?!no\b|não|non\b|incorre|falsch|errad)[^\W\d]{2,12}){0,2}?"
    r"(?:[* ]{0,3}[:—–-]| (?:es|é|est|è|ist|lautet|is|to|adalah|là)\b)"
    r"(?: (?:la|a|die|le)(?= (?:\w{4}|[*(]|(?-i:[A-Z])\b)))?"
)
_UNSPACED = (
    r"(?:答案|正确的?选项|最佳选项|最\w{1,4}的选项)(?:应该?|就)?[是为為选]?"
    r"|(?<!不)[我应故][该会]?选择?|(?:答え|正解|回答|解答)[はが]?|(?:정답|답)[은:]"
    r"|उत्तर(?: है)?|(?:الإجابة|الجواب)(?: الصحيحة?)?(?: هي| هو)?"
)
# Words that announce an answer: "the answer is", "Answer:", "Choice:", "I would choose".
_CUE = re.compile(
    rf"(?=\w)(?:{EDGE}(?:{_SUBJECT}(?![a-z])[*_]{{0,3}}(?: \([^()\n]{{2,60}}\)(?= is|:))?"
    rf"(?:{_ASIDE}{_VERB}|{_ASIDE}[*_\"'\] ]{{0,4}}:"
    rf"|'s\b|[* ]{{0,3}}(?:[=→—–]|-+>?)|[*_ ]{{0,3}}(?=\n))"
    rf"|(?<=final )answer|ans\.|(?<![a-z] )(?:choice|option|prediction|selection"
    rf"|conclusion|verdict|decision|response|result)[*_]{{0,3}}:"
    rf"|(?:i|we)(?:'d|'ll|'m| am| would| will| must| have| should| can)?(?: {_ADVERB}){{0,2}}"
    rf"(?P<refuse> not| never| wouldn't| won't| don't| do not| can't| cannot)?"
    rf"(?: (?:going|inclined|have) to)? (?:choose|chose|chosen|select(?:ed)?|pick(?:ed)?|answer"
    rf"|go(?:ing)? (?:with|for)|opt for|vote(?: for)?|settle on|lean(?:ing)? towards?|stick with"
    rf"|change my answer to|say|guess)\b"
    rf"|{_ABROAD})|(?![a-z])(?:{_UNSPACED}))",
    re.IGNORECASE,
)
# Words that point to a letter: "it is B", "therefore B". Those in the group `weak` point only to
# one that is clearly a label: "the tree is (B)", "closest to option B".
_POINTER = re.compile(
    rf"(?=\w){EDGE}(?:(?:it|that|this)(?:'s| is)|(?:must|should|would|has to|could|might) be"
    r"|i (?:think|believe)|therefore|thus|hence|so|probably|most likely|leaves(?: us with)?"
    r"|(?:corresponds?|points?) to|match(?:es|ing)|go(?:ing)? with|choose|guess|definitely"
    r"|in (?:conclusion|summary|short)|overall|(?<=not [a-z], )but"
    r"|(?:objective|goal|purpose|theme|activity|task)(?: [\w']{1,15}){0,8}? (?:is|was)"
    r"|(?P<retraction>actually|wait|correction|on (?:second thoughts?|reflection))"
    r"|(?P<weak>(?P<verb>is|are|was)|(?:close|near)(?:st|est)? to"
    r"|(?:aligns?|consistent) (?:best )?with"
    r"|(?:described|captured|summari[sz]ed|given|represented) (?:by|in|as)))\b",
    re.IGNORECASE,
)
# A letter that is surely a label, one that may be, and what must follow the latter.
_CLEAR = re.compile(rf" ?(?:[*_]{{0,3}}(?:\(?(?i:{NOUN})|[(\[][A-Z][)\]])|\*\*[A-Z])")
_CAPITAL = re.compile(r" ?(?:[*_\"']{0,3}[A-Z]|\([a-z]\)[.!]?\Z)")
# A mere "is" points only after a superlative, to bold type, or in the last sentence.
_SUPERLATIVE = re.compile(r"\b(?:most|least|only|correct|right|\w*est)\b[^.\n]*\Z")
_REST_OF_REPLY = re.compile(r"(?<!\.)[^.\n]{0,200}\.?\Z|\Z")
_CLAUSE_END = re.compile(r"[.;:!)]| ?(?:$|\n)| [(–—]|,? (?:because|since|as|not|but|given|based)\b")
# What may stand between a cue and its option: "is[: clearly] B", "is [not] B".
_FILLER = re.compile(
    rf"[\s:,=>#•→—–]{{1,12}}|-(?!\d)|\.\.\.|[*_]{{1,3}}(?=[\s:])|</[a-z]{{1,6}}>|```[a-z]{{0,9}}\n"
    rf"|\$\$|\$ |[✅👉✔\ufe0f]"
    rf"|(?P<not>[*_]{{0,3}}(?:not|neither|unlikely|nicht|pas|не)\b[*_]{{0,3}}|不是)"
    rf"|(?:{_ADVERB}|either|both|between|that|the|to be|going to be|it's|it is|as follows)\b",
    re.IGNORECASE,
)
# Words after an option that make it the answer: "is correct", "fits best". Those in the group
# `led` count only after "only" or "making": "making B the best choice".
_VERDICT = re.compile(
    r"(?=[ 是正最符])"  # Only to pass quickly over the letters at which none can start.
    rf"(?: (?:is|are|seems|appears|looks|(?:would|must|should|to) be|remains|as"
    rf"|provides|offers|gives)(?: to be| like)?"
    rf"(?P<not>n't| not)?(?: {_ADVERB})??"
    rf" [*_]{{0,2}}(?:(?:the|my|our) (?:{_BEST} |likely ){{0,2}}answer\b"
    rf"|(?:the|my|our) (?:{_BEST} |likely ){{1,2}}(?:and [a-z]{{3,15}} )?{_PICK}\b|my {_PICK}\b"
    rf"|(?:the )?{_MOST} (?:with|for)\b|(?:the )?(?:{_BEST}|one)"
    rf"(?=[*_]{{0,2}}(?: ?(?:$|[^\w -])| (?:because|since|as|given|based|here|and)\b)))"
    rf"| (?:best|most (?:accurately|closely)) (?:describes|matches|fits|captures|summari[sz]es"
    rf"|answers|explains|reflects|represents|aligns)\b"
    rf"| (?:fits|matches)(?: [a-z]{{2,9}}){{0,2}} best\b| makes (?:the )?most sense"
    rf"|(?P<led> (?:fits|matches|correct|the {_BEST} (?:answer|{_PICK}))\b)"
    rf"| (?:es|est|é|è) (?:la|a) (?:respuesta|opción|bonne|réponse|resposta|risposta)\b"
    rf"| ist (?:richtig|korrekt|die richtige)\b"
    r"| ?(?:是?正确|是对的|最合适|最恰当|符合题意)(?!的?吗))",
    re.IGNORECASE,
)
# The label that a verdict is about, with any aside: "Option B (laundry)".
_LABEL_BEFORE = re.compile(
    rf"{EDGE}{OPEN}{{0,4}}(?:{NOUN} ?{OPEN}{{0,4}}(?:[a-z]|\d{{1,2}})|(?-i:[A-Z])|\A[a-z])"
    rf"{CLOSE}{{0,4}}(?: \([^()\n]{{1,120}}\)|, (?:which|\")[^\n]{{1,120}},\"?|,|选项)?\Z",
    re.IGNORECASE,
)
_QUOTE_END = re.compile(r"[.,*_\"')\]]{0,6}\Z")
# Before a cue that states nothing: "if [the answer is]", "second [best option]".
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|suppose|assume|assuming|(?:might|may|could) (?:think|argue|say)"
    r"|tempting(?: to \w{1,9})?|e\.g\.,?|format(?: is)?:?|(?:second|next)(?:[ -]best)?|other"
    r"|(?:another|alternative)(?: \w{3,10})?)(?: that)?(?: (?:the|my|your))?[ *\"'-]{1,4}\Z",
    re.IGNORECASE,
)
# What makes "the answer would be B" unreal.
_IF_BEFORE = re.compile(r"\b(?:if|had|otherwise|were)\b[^.\n]*\Z", re.IGNORECASE)
_IF_AFTER = re.compile(r"[*_]{0,2},? (?:only )?if (?!I )")
_LEADS_TO_VERDICT = re.compile(r"\b(?:only|makes|making) \Z", re.IGNORECASE)
_LAST_WORDS = re.compile(r"[.! ]{0,3}\Z")
# "not A[, but] B".
_INSTEAD = re.compile(r",? (?:but(?: rather)?|sondern) ")
# Before a cue or an option: "I don't think", "least likely", "rather than".
_DENIED = re.compile(
    r"(?:(?:n't|\bnot) (?:think|believe|say|mean|sure|true|the case)|\bdoubt|\bunlikely"
    r"|\bno way|\bworst|\b(?:least|less) \w{4,12}"
    r"|\b(?:wrong|incorrect|not|neither|nor|rather than|instead of))"
    r"(?: that)?(?: (?:the|my))?[ *\"']{1,4}\Z",
    re.IGNORECASE,
)
# Another option before the judged one: "[A and] D are correct".
_PAIRED = re.compile(
    rf"(?:{EDGE}(?-i:[A-Z]){CLOSE}{{0,4}}(?:,? (?:or|and) | ?[/&] ?)|{NOUN}s [^.\n]{{1,20}})\Z",
    re.IGNORECASE,
)
# "Is the answer B? No ...".
_QUESTION = re.compile(r"\?\s{0,8}\S")
# Signs that "A." or "1." opens a list.
_NEXT_LINE_IS_B = re.compile(r"[^\n]{0,600}\n[\s*\-(\[]{0,8}B[.):\]]")
_SECOND_STEP = re.compile(r"[.)] [^\n]{1,600}?\s2[.)] ")
_LINE_HAS_B_AND_C = re.compile(r"(?>[^\n]{0,600}?[ (]B[.)] (?!and|or))[^\n]{0,600}?[ (]C[.)] ")


@dataclass(frozen=True)
class Statement:
    """What a sentence says of an option. One that is not `firm` only points to it."""

    mention: Mention
    negated: bool = False
    double: bool = False
    firm: bool = True


def find_statements(reply: Reply) -> list[Statement]:
    """Return the reply's statements of an answer, in order."""
    kinds = (_announced(reply), _judged(reply), _pointed(reply))
    found = [statement for kind in kinds for statement in islice(kind, _MOST_WEIGHED)]
    return sorted(found, key=lambda statement: statement.mention.start)


def is_denied(text: str, start: int) -> bool:
    """Tell whether the words before `start` deny what comes there."""
    return _follows(_DENIED, text, start)


def _announced(reply: Reply) -> Iterator[Statement]:
    """Find the likes of "the answer is B" and "I choose B"."""
    text = reply.text
    for cue in _last_first(_CUE, text):
        statement = _after(reply, cue.end())
        if statement is None or _follows(_SUPPOSED, text, cue.start()):
            continue
        end = statement.mention.end
        denied = any(cue.group("not", "never", "cannot", "refuse")) or is_denied(text, cue.start())
        unreal = cue["would"] and (
            _IF_AFTER.match(text, end) or _follows(_IF_BEFORE, text, cue.start())
        )
        negated = statement.negated or denied
        yield replace(statement, negated=negated, firm=not (cue["might"] or unreal))
        instead = _INSTEAD.match(text, end) if negated else None
        if instead and (other := _after(reply, instead.end())) and other.mention.complete:
            yield other


def _pointed(reply: Reply) -> Iterator[Statement]:
    """Find the likes of "so, B" and "this matches option B"."""
    text = reply.text
    for cue in _last_first(_POINTER, text):
        statement = _after(reply, cue.end())
        if statement is None or _follows(_SUPPOSED, text, cue.start()):
            continue
        if cue["verb"] and not (
            _follows(_SUPERLATIVE, text, cue.start())
            or "**" in text[cue.end() : statement.mention.end]
            or _REST_OF_REPLY.match(text, statement.mention.end)
        ):
            continue
        if _is_pointed_to(reply, statement.mention, weakly=bool(cue["weak"])):
            negated = statement.negated or is_denied(text, cue.start())
            firm = bool(cue["retraction"] and _LAST_WORDS.match(text, statement.mention.end))
            if not (cue["weak"] and negated):
                yield replace(statement, negated=negated, firm=firm)


def _is_pointed_to(reply: Reply, mention: Mention, *, weakly: bool) -> bool:
    """Tell an option from a variable or a quantity, with no statement to vouch for it."""
    text, start, end = reply.text, mention.start, mention.end
    if mention.choice is None or reply.could_be_person(mention):
        return False
    if not mention.labelled:
        in_bold = text.startswith("**", start) and not has_numbers(reply.options)
        return in_bold or (end == len(text) and text.endswith((".", "*")))
    if mention.quoted:
        return True
    if _CLEAR.match(text, start):
        return mention.complete or text[end - 1] == ")"
    return bool(not weakly and _CAPITAL.match(text, start) and _CLAUSE_END.match(text, end))


def _judged(reply: Reply) -> Iterator[Statement]:
    """Find the likes of "B is correct" and "option B fits best"."""
    text = reply.text
    for verdict in _last_first(_VERDICT, text):
        mention = _before(reply, verdict.start())
        if mention is None or _follows(_SUPPOSED, text, mention.start):
            continue
        if not mention.labelled and verdict[0].endswith("true"):  # Of a claim, not of a choice.
            continue
        if verdict["led"] and not _follows(_LEADS_TO_VERDICT, text, mention.start):
            continue
        if not (text.startswith("?", verdict.end()) or _IF_AFTER.match(text, verdict.end())):
            negated = bool(verdict["not"]) or is_denied(text, mention.start)
            yield Statement(mention, negated, double=_follows(_PAIRED, text, mention.start))


def _after(reply: Reply, start: int) -> Statement | None:
    """Return the option that is named next, past any filling words."""
    negated = False
    for _ in range(12):
        if mention := reply.mention(start):
            if _QUESTION.match(reply.text, mention.end) or opens_list(reply.text, mention):
                return None
            rejected = negated or (not mention.complete and reply.is_rejected(mention))
            return Statement(mention, rejected, double=reply.rival(mention) is not None)
        filler = _FILLER.match(reply.text, start)
        if filler is None:
            break
        start, negated = filler.end(), negated or bool(filler["not"])
    return None


def _before(reply: Reply, end: int) -> Mention | None:
    """Return the option whose label or text ends at `end`."""
    text = reply.text
    tail = _QUOTE_END.search(text, max(0, end - 6), end)
    if tail and tail.start() in reply.quote_start:
        return reply.mention(reply.quote_start[tail.start()])
    reach = 160 if text[end - 1 : end] in ')",' else 24
    label = _LABEL_BEFORE.search(text, max(0, end - reach), end)
    return reply.label(label.start()) if label else None


def opens_list(text: str, mention: Mention) -> bool:
    """Tell a heading such as "Answer:" above a list of options or steps from an answer."""
    if mention.number == 1 and _SECOND_STEP.match(text, mention.end):
        return True
    starts_line = "\n" in text[max(0, mention.start - 4) : mention.start]
    goes_on = _NEXT_LINE_IS_B if starts_line else _LINE_HAS_B_AND_C
    return mention.choice == 0 and bool(goes_on.match(text, mention.end))


def _last_first(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    return reversed(list(pattern.finditer(text)))


def _follows(pattern: re.Pattern[str], text: str, start: int) -> bool:
    return bool(pattern.search(text, max(0, start - _LOOK_BACK), start))
