"""The names of classes: their order, and how a run's spellings map to the reference's."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from sealboard.reading.cells import label, number
from sealboard.tasks.tabular.records import POSITION

_AFFIXED = re.compile(
    r"(?i)(?:probability|proba|probs?|p|pred|score|class|label)"
    r"(?:[ _.:(\[-]+?(?![ _.:(\[])(.+?)[)\]]?|(\d+))"
    r"|(.+?)[ _.-](?:probability|proba|prob)"
)
_YES_AND_NO = (("0", "1"), ("false", "true"))


def in_class_order(classes: Iterable[str]) -> list[str]:
    """Return distinct classes as scikit-learn sorts them: numbers by value, and text by letter."""
    return sorted(set(classes), key=_sort_key)


@lru_cache(maxsize=4096)
def _sort_key(name: str) -> tuple[bool, float, str]:
    value = number(name)
    return value is None, value or 0.0, name


def with_both_binary(classes: Sequence[str]) -> Sequence[str]:
    """Return both of 0 and 1, or of false and true, if there is no other class."""
    return next((pair for pair in _YES_AND_NO if set(classes) <= set(pair)), classes)


def respell_binary(names: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Return predicted classes with false and true as 0 and 1, or the reverse, as `classes` has."""
    own = with_both_binary(classes)
    if own not in _YES_AND_NO:
        return list(names)
    spelling = {name: own[at] for pair in _YES_AND_NO for at, name in enumerate(pair)}
    return [spelling.get(name, name) for name in names]


def without_affixes(column: str) -> str:
    """Return a column's name without words that only say what it holds: `prob_cat` is `cat`."""
    match = _AFFIXED.fullmatch(column)
    return (
        without_affixes(match[1] or match[2] or match[3]) if match and len(column) < 200 else column
    )


def classes_of(columns: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Return the class of each column of probabilities. It may be one that is never true."""
    if all(re.fullmatch(POSITION + r"\d+", column) for column in columns):
        by_position = [column.removeprefix(POSITION) for column in columns]
        return list(classes) if len(classes) == len(columns) else by_position
    known = set(classes)
    if known.issuperset(columns) and list(map(label, columns)) == list(columns):
        return list(columns)
    folded = {name.casefold(): name for name in classes}
    unprefixed = [_AFFIXED.sub(lambda m: m[1] or m[2] or m[3], c, count=1) for c in columns]
    readings = [
        respell_binary(
            [name if name in known else folded.get(name.casefold(), name) for name in names],
            classes,
        )
        for names in (
            list(map(label, form)) for form in (columns, unprefixed, map(without_affixes, columns))
        )
    ]
    distinct = [names for names in readings if len(set(names)) == len(columns)]
    return max(distinct, key=lambda names: len(known.intersection(names)), default=list(columns))
