"""Where a reply quotes an option, whatever its case, spacing and punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

_IDEOGRAPH = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:(?<![\w-])-)?\d+(?:[.,/:]\d+)*|[{_IDEOGRAPH}]|[^\W\d_{_IDEOGRAPH}]+|[+^]")
_PLAIN = re.compile(r"[A-Za-z ,.'-]*+")
_UNPUNCTUATED = str.maketrans(",.'-", "    ")
_QUANTITY = re.compile(r"(?:frac |sqrt |-)?\d")
_SPACES = re.compile("  +")
_TYPOGRAPHY = str.maketrans(
    "‘’“”„«»「」『』【】。、−", '\'\'"""""""""[].,-', "\u200b\u200c\u200d\u2060\ufeff"
)
# LaTeX that only sets a font, a space or the start of a formula.
_FONT = re.compile(r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]*+)\}")
_SPACING = re.compile(r"\\(?:[()\[\] ,;!]|q?quad\b|left\b|right\b)")
# What makes a number part of a formula: "2 \pi", "2 * 3", "x^2", "\sqrt{2}".
_FORMULA_AFTER = re.compile(r"(?<=\d) ?(?:[×·^+]|\\[a-z]|[*x/] ?\d|\}\{)")
_FORMULA_BEFORE = re.compile(r"(?:[×·^√/]|\\(?:times|cdot|sqrt)|\}(?=\{)) ?\{?\d\Z")


class Quote(NamedTuple):
    """An option's text in a reply. `choice` is None where several options have that text."""

    start: int
    end: int
    choice: int | None
    words: str


def normalise(text: str) -> str:
    """Return text with plain characters, single spaces and none of LaTeX's fonts."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    if "\\" in text:
        text = text.replace("\\dfrac", "\\frac")
        text = _SPACING.sub(" ", _FONT.sub(r"\1", _FONT.sub(r"\1", text)))
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ")
    return _SPACES.sub(" ", text) if "  " in text else text


def fold(text: str) -> str:
    """Return only the words of a text, in one case."""
    is_plain = _PLAIN.fullmatch(text)  # Most texts are, and splitting them is much quicker.
    words = text.translate(_UNPUNCTUATED).split() if is_plain else _WORD.findall(text)
    return " ".join(words).casefold()


@lru_cache(maxsize=64)
def fold_option(option: str) -> str:
    """Return the words of an option, which each rule asks for in turn."""
    return fold(normalise(option))


def has_numbers(options: Sequence[str]) -> bool:
    """Tell whether some option is a quantity, so that a number in a reply need be no index."""
    return any(_QUANTITY.match(fold_option(option)) for option in options)


def find_quotes(text: str, options: Sequence[str]) -> list[Quote]:
    """Return the quoted options in order, leaving out any that lies inside a longer one."""
    flat = f" {fold(text)} " if any(options) else ""
    quoted = {words: choice for words, choice in _distinct(options).items() if f" {words} " in flat}
    if not quoted:
        return []
    matches = list(_WORD.finditer(text))
    offsets = accumulate((len(match[0].casefold()) + 1 for match in matches), initial=0)
    word_at = {offset: number for number, offset in enumerate(offsets)}
    quotes = []
    for wanted, choice in quoted.items():
        start = flat.find(f" {wanted} ")
        while start >= 0:
            end = start + len(wanted) + 1
            first, last = matches[word_at[start]], matches[word_at[end] - 1]
            quotes.append(Quote(first.start(), last.end(), choice, wanted))
            start = flat.find(f" {wanted} ", end)
    return [quote for quote in _outermost(quotes) if not _in_formula(text, quote)]


def _in_formula(text: str, quote: Quote) -> bool:
    before = _FORMULA_BEFORE.search(text, max(0, quote.start - 9), quote.start + 1)
    return bool(before or _FORMULA_AFTER.match(text, quote.end))


def _distinct(options: Sequence[str]) -> dict[str, int | None]:
    choices: dict[str, int | None] = {}
    for choice, option in enumerate(options):
        if words := fold_option(option):
            choices[words] = None if words in choices else choice
    return choices


def _outermost(quotes: list[Quote]) -> list[Quote]:
    kept: list[Quote] = []
    for quote in sorted(quotes, key=lambda quote: (quote.start, -quote.end)):
        if not kept or quote.end > kept[-1].end:
            kept.append(quote)
    return kept
