"""How an option is labelled, and what reading an answer gives."""

from typing import NamedTuple

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

NOUN = (
    r"(?:option|choice|letter|answer|alternative|number|index|opci[oó]n|opção|opzione|letra"
    r"|lettre|lettera|alternativa|réponse|antwort|вариант|选项|選項|選択肢)"
)
"""A word that says that a label comes next."""

OPEN = r"(?:[*_`\"'$(\[{<]|</?[a-z]{1,6}>)"
"""One piece of decoration before a label: Markdown, a quote, a bracket, LaTeX or a tag."""

CLOSE = r"(?:</[a-z]{1,6}>|[*_`\"$)\]}>]|'(?![a-z]))"
"""The same after a label."""

EDGE = r"(?<![a-z0-9à-ÿа-я])"
"""The start of a word, also in scripts that put no space before a Latin letter."""


class Reading(NamedTuple):
    """A choice, the rule that found it, and the number that it was written as, if any."""

    choice: int | None
    rule: str
    number: int | None = None


MISSING = Reading(None, "missing")
NO_CHOICE = Reading(None, "no-choice")
