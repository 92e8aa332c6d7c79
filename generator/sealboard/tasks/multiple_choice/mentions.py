"""Where a reply names an option, written in one standard form for the rules in `replies`.

| In the reply                                    | Standard form                  |
|-------------------------------------------------|--------------------------------|
| A clear label: `(B)`, `**B**`, `option B`       | `⟦B⟧`, and `⟦2⟧` for option 2  |
| An option's text, in any case and punctuation   | `⟨1⟩`, with its index          |
| A letter and then an option's text: `B. Birch`  | `⟦B⟧`                          |
| Several options at once: `B or D`, a twin text  | `⟨⟩`                           |
| An item in a list of the options                | `•`, which names no option     |

Any other letter or number stays as it is, since it may be a word, a variable or a quantity.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
SEVERAL = "⟨⟩"

NOUN = (
    r"(?:option|choice|letter|opci[oó]n|opção|opzione|letra|lettre|lettera|alternativa|вариант"
    r"|选项|選項|選択肢)"
)
"""A word that says that a label comes next."""

# Not after a letter, a digit or a minus. Chinese puts no space before a Latin letter.
_START = r"(?<![A-Za-z0-9à-ÿа-я⟦⟨])(?<!\S[-'^_])(?<!-(?=\d))(?<!\d[.,/])"
# Not "Be", "2%", "2.5", "C's", "D-Day", "E=mc2", "e.g.", "E. coli" or the article "a".
_STOP = (
    r"(?![A-Za-z0-9à-ÿ%+]|(?<=\d)[.,:/]\d|'[a-z]|-(?!(?i:the|this) )\w| ?[=^]|\.[A-Za-z]\."
    r"|\. (?:coli|elegans)\b|(?<=(?-i:a)) (?!or |is |because )\S)"
)
BARE = rf"{_START}(?:[A-Za-z]|\d{{1,3}}){_STOP}"
"""A letter or a number that is not part of anything longer."""

NAMED = r"⟦\w+⟧|⟨\d*⟩"
"""A clear label or an option's text."""

CLAUSE_END = (
    r"(?!,? \(?(?:the camera[ -]wearer|who\b))(?: ?(?:$|[\n.,;:!?()\]}>/&|—–-]|[^\x00-\u024f⟦⟨])"
    r"| (?:because|since|as|given|based|due|which|but|(?:al)?though|while|so|for|here|if|unless"
    r"|rather|instead|not|or|nor|over|and (?:it|this|that|not?|the reason|\w\b|⟦)|porque|parce|weil"
    r"|(?-i:The|This|Explanation|[A-Z]))\b)"
)
"""What follows a letter that is a label, as in "C, because", and not a name, as in "C picks up"."""

_TYPOGRAPHY = str.maketrans(
    "‘’“”„«»「」『』【】⟦⟧⟨⟩。、−", '\'\'"""""""""[][]<>.,-', "\u200b\u200c\u200d\u2060\ufeff"
)
# LaTeX that only sets a font, a space or the start of a formula.
_FONT = re.compile(r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]*+)\}")
_SPACING = re.compile(r"\\(?:[()\[\] ,;!]|q?quad\b|left\b|right\b)")
_BOLD_LETTER = re.compile(r"\*\*([A-Z])\*\*(?! [a-z])")
# Markdown's emphasis, quotes, LaTeX's dollars, HTML's tags and a terminal's colours.
_DECORATION = re.compile(
    r"\*\*+|\*(?![ \d])|(?<![ \d])\*|```[a-z]*|[`\"]|\\?\$|(?<!\w)['_]+|(?<!['_])['_]++(?!\w)"
    r"|</?[a-z]{2,6}>|</[a-z]>|<[bipu]>(?=.)|\\boxed|\x1b\[[\d;]{0,20}m"
)

_IDEOGRAPH = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:(?<![\w-])-)?\d+(?:[.,/:]\d+)*|[{_IDEOGRAPH}]|[^\W\d_{_IDEOGRAPH}]+|[+^]")
_QUANTITY = re.compile(r"(?:frac |sqrt |-)?\d")
# What makes an option's text part of something longer: "\sqrt{2}", "x^2", "2 \pi", "no doubt".
_JOINED_BEFORE = re.compile(r"(?:[×·^√/]|\\(?:times|cdot|sqrt)|\}(?=\{)) ?\{?\d\Z")
_JOINED_AFTER = re.compile(r"(?<=\d) ?(?:[×·^+]|\\[a-z]|[*x/] ?\d|\}\{)|(?<=\b[Nn]o) (?!bec)[a-z]")

_CLEAR_LABEL = re.compile(
    rf"(?:\b|(?![a-z]))(?i:{NOUN})(?: (?:number|letter))?[ #]{{0,2}}"
    rf"(?:[(\[](\w\d?)[)\]]|({BARE}))|(?<![A-Za-z0-9])[(\[{{] ?([A-Za-z]) ?[)\]}}]"
)
_LETTER_AND_TEXT = re.compile(
    rf"(?:⟦([A-Za-z])⟧|{_START}([A-Z]|[a-z](?=[.)])))"
    r"([ \n.:,)\-–—(\[\\]{0,6})(?:(?:which is|i\.e\.|that is|namely),? )?(⟨\d*⟩)"
)
_NUMBER_BEFORE_TEXT = re.compile(rf"(?:⟦\d+⟧|{BARE}(?<=\d))[.:)]? \(?(?=⟨)")

_ANY = rf"(?:{NAMED}|{BARE})"
_OR = r"(?:\.? ?[,()]{0,2} ?(?:\b(?:or|nor|ou|oder)\b|[/或]|还是)|, (?=maybe|perhaps))"
_TOGETHER = re.compile(
    r"(?<![\d/] )(?<!°)"  # Not a unit, as in "133 J / K, or (H)".
    rf"{_ANY}(?:{_OR} ?(?:(?:maybe|perhaps|possibly|also) )?(?:{_ANY}|(?-i:[A-Z])\b)"
    rf"|(?:,? and (?:also )?| ?[&,和] ?|(?<=\w) (?=\w\.?$)){_ANY}(?= are\b|{CLAUSE_END}))++",
    re.IGNORECASE,
)
_MENTION = re.compile(rf"{NAMED}|\b(?:[A-Za-z]|\d+)\b", re.ASCII)

_ITEM = r"(?<!is )(?:⟦{0}⟧|\b{0}[.):](?=\s))(?! (?:is|and|or)\b)"
_ITEM_ON_A_LINE = re.compile(rf"^[ >#•*-]{{0,8}}(?=⟦?(\w)){_ITEM.format('[A-Z]')}", re.MULTILINE)
_LIST_IN_A_SENTENCE = re.compile(
    r"[^.\n]{1,200}? ".join(map(_ITEM.format, "ABC")) + r"[^\n.]*|\b1[.)] [^\n]{1,200}?\s2[.)] "
)


def normalise(text: str) -> str:
    """Return text with plain characters, single spaces and none of LaTeX's fonts."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    if "\\" in text:
        text = _SPACING.sub(" ", _FONT.sub(r"\1", _FONT.sub(r"\1", text.replace("\\dfr", "\\fr"))))
    return re.sub(r"[ \t]{2,}|\t", " ", re.sub(r"\r\n?", "\n", text))


def undecorated(text: str) -> str:
    """Return text without emphasis, quotes and tags. A letter in bold gets brackets instead."""
    return _DECORATION.sub("", _BOLD_LETTER.sub(r"(\1)", text)).strip()


def fold(text: str) -> str:
    """Return only the words and numbers of a text, in one case."""
    return " ".join(_WORD.findall(text)).casefold()


@lru_cache(maxsize=64)
def fold_option(option: str) -> str:
    """Return the words of an option's text."""
    return fold(undecorated(normalise(option)))


def has_numbers(options: Sequence[str]) -> bool:
    """Tell whether some option is a quantity, so that a number in a reply need be no index."""
    return any(_QUANTITY.match(fold_option(option)) for option in options)


def standard_form(text: str, options: Sequence[str]) -> str:
    """Return a reply with each mention of an option in the standard form."""
    text = _with_texts(undecorated(text), options)
    text = _CLEAR_LABEL.sub(lambda label: f"⟦{label[label.lastindex or 0]}⟧", text)
    text = _LETTER_AND_TEXT.sub(_letter_alone, text)
    if not has_numbers(options):
        # People number options from 0 or from 1, so the text says more than the number before it.
        text = _NUMBER_BEFORE_TEXT.sub("", text)
    return _without_lists(_TOGETHER.sub(_one_or_several, text))


def _with_texts(text: str, options: Sequence[str]) -> str:
    """Replace each option's text. Where one contains another, the longer counts."""
    flat, folded = f" {fold(text)} ", list(map(fold_option, options))
    # An option that reads "C" cannot be told from the label.
    quoted = {one for one in folded if f" {one} " in flat} - {"", *LETTERS.lower()}
    if not quoted:
        return text
    words = list(_WORD.finditer(text))
    offsets = accumulate((len(word[0].casefold()) + 1 for word in words), initial=0)
    word_at = {offset: number for number, offset in enumerate(offsets)}
    pattern = "|".join(map(re.escape, sorted(quoted, key=len, reverse=True)))
    pieces, done = [], 0
    for quote in re.finditer(f" ({pattern})(?= )", flat):
        start, end = words[word_at[quote.start()]].start(), words[word_at[quote.end()] - 1].end()
        before = _JOINED_BEFORE.search(text, max(0, start - 9), start + 1)
        if not (before or _JOINED_AFTER.match(text, end)):
            is_twin = folded.count(quote[1]) > 1
            pieces += [text[done:start], SEVERAL if is_twin else f"⟨{folded.index(quote[1])}⟩"]
            done = end + text.startswith("%", end)
    return "".join([*pieces, text[done:]])


def _as_text(mention: str) -> str:
    """Write a letter as its option's text is written, so that the two can be compared."""
    label = mention.strip("⟦⟧").upper()
    return f"⟨{LETTERS.index(label)}⟩" if label in list(LETTERS) else label


def _letter_alone(found: re.Match[str]) -> str:
    """Keep the letter before a text, unless it is one word with another option's text: "C4"."""
    clear, bare, gap, text = found.groups()
    if bare and not gap and _as_text(bare) != text:
        return SEVERAL
    return f"⟦{(clear or bare).upper()}⟧"


def _one_or_several(found: re.Match[str]) -> str:
    """Leave "8 metres, or (C)" as it is, where both are one option or one is just a number."""
    named = set(map(_as_text, _MENTION.findall(found[0])))
    return SEVERAL if len({one for one in named if not one.isdecimal()} or named) > 1 else found[0]


def _without_lists(text: str) -> str:
    """Replace the labels of a list: of lines that follow one another, or go through the letters."""
    listed: set[int] = set()
    for item, after in pairwise(_ITEM_ON_A_LINE.finditer(text)):
        between, step = text[item.end() : after.start()].rstrip(), ord(after[1]) - ord(item[1])
        is_next = step == 1 or (step > 1 and "\n" not in between)
        if is_next and not between.endswith(":"):  # As "The answer is:" or "The others:" would.
            listed |= {item.start(), after.start()}
    text = _ITEM_ON_A_LINE.sub(lambda item: "•" if item.start() in listed else item[0], text)
    return _LIST_IN_A_SENTENCE.sub("• ", text)
