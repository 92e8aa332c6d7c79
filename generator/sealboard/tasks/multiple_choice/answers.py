"""One answer in any form (index, letter, reply or losses), and whether indexes count from 1."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import Any

from sealboard.errors import Report, fault
from sealboard.reading.cells import label, parse
from sealboard.tasks.multiple_choice.fields import BARE, QuestionRecords
from sealboard.tasks.multiple_choice.replies import MISSING, NO_CHOICE, Reading, read_reply

MOST_OPTIONS = 1000

Answer = int | str | tuple[float, ...] | None
"""A number, a reply, a loss for each option, or nothing."""

Numbers = Iterable[tuple[int | None, int]]
"""For each answer, its number if it is one, and its question's number of options, or 0."""

_ROUNDING = 0.02
_ENOUGH_TO_SUSPECT = 20
_ENOUGH_TO_KNOW = 100
_USUAL_MOST_OPTIONS = 5
_INDEX = re.compile(r"-?\d{1,2}")
_NUMBERS = re.compile(r"\[[\d\s,.eE+-]*+\]")


class UnreadableError(ValueError):
    """A value cannot be an answer. The message says why, and does not quote the value."""


def values_of(records: QuestionRecords, field: str) -> list[Any]:
    """Return a field of each record. In a table, parse the cells that spell indexes or lists."""
    values = [row.get(field, row.get(BARE)) for row in records.rows]
    if not records.is_table:
        return values
    if all(_INDEX.fullmatch(label(value)) for value in values if value):
        return [int(label(value)) if value else None for value in values]
    return [
        re.findall(r"[^\s,\[\]]+", value) if _NUMBERS.fullmatch(value) else value or None
        for value in values
    ]


def to_answer(value: Any) -> Answer:
    """Return a JSON value as an answer."""
    if isinstance(value, list):
        value = _unwrap(value)
    if type(value) is int or isinstance(value, str):
        return value
    if value is None or value == []:
        return None
    if isinstance(value, list):
        return tuple(map(_loss, value))
    if isinstance(value, dict):
        return (
            value["content"]
            if isinstance(value.get("content"), str)
            else json.dumps(value, ensure_ascii=False)
        )
    if isinstance(value, float) and not math.isfinite(value):
        raise UnreadableError("an answer is NaN or infinite")
    if isinstance(value, bool) or value != int(value):
        raise UnreadableError("an answer is a fraction or a truth value, not an index")
    return int(value)


def choose(answer: Answer, options: Sequence[str], base: int) -> Reading:
    """Return the option that an answer stands for."""
    if answer is None:
        return MISSING
    if isinstance(answer, str):
        return read_reply(answer, options, base)
    if isinstance(answer, tuple):
        fits = len(options) in (0, len(answer))
        return Reading(answer.index(min(answer)), "losses") if fits else NO_CHOICE
    if base <= answer < base + (len(options) or MOST_OPTIONS):
        return Reading(answer - base, "index", answer)
    return NO_CHOICE._replace(number=answer)


def as_losses(lists: Sequence[tuple[float, ...]], best: str, file: str) -> list[tuple[float, ...]]:
    """Return a run's lists of scores so that the lowest wins. `best` is that option's value.

    Without it, their kind tells: a loss is never negative, a log-likelihood is never positive,
    and probabilities add up to 1.
    """
    if best == "lowest" or not lists:
        return list(lists)
    if all(min(p) >= 0 and math.isclose(sum(p), 1, abs_tol=_ROUNDING) for p in lists):
        return [tuple(-math.log(p) if p else math.inf for p in shares) for shares in lists]
    negative, positive = min(map(min, lists)) < 0, max(map(max, lists)) > 0
    if negative and positive and not best:
        raise fault(
            "the options' scores are neither losses nor log-likelihoods: some are negative, "
            "and some positive",
            "Give --option best=highest or best=lowest, or write each choice as a letter.",
            file=file,
        )
    return [tuple(-s for s in scores) for scores in lists] if best or negative else list(lists)


def _unwrap(value: Any) -> Any:
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value


def _loss(value: Any) -> float:
    """Return a number, or the first of one of lmms-eval's `[loss, greedy]` pairs."""
    value = _unwrap(value)
    if isinstance(value, list) and len(value) == 2 and str(value[1]) in ("True", "False"):
        value = value[0]
    loss = parse(str(value)) if isinstance(value, str | int | float) else None
    if loss is None:
        raise UnreadableError("a list holds something other than a loss or a score for each option")
    if not math.isfinite(loss):
        raise UnreadableError("a loss is NaN or infinite")
    return loss


class FromOne(Enum):
    """How likely it is that numbers count from 1."""

    NO = auto()
    MAYBE = auto()
    SURELY = auto()


def counts_from_one(answers: Numbers) -> FromOne:
    """Tell whether numbers count from 1: none is 0, and some are one past the last index."""
    pairs = [(number, count) for number, count in answers if number is not None and number >= 0]
    seen = {number for number, _ in pairs}
    if not seen or 0 in seen:
        return FromOne.NO
    unbroken = len(seen) == max(seen) > 1
    if any(number == count for number, count in pairs):
        return FromOne.SURELY if unbroken else FromOne.MAYBE
    if any(count for _, count in pairs) or not unbroken or len(pairs) < _ENOUGH_TO_SUSPECT:
        return FromOne.NO
    sure = len(pairs) >= _ENOUGH_TO_KNOW and max(seen) >= _USUAL_MOST_OPTIONS
    return FromOne.SURELY if sure else FromOne.MAYBE


def check_numbering(answers: Numbers, base: int, report: Report, *, file: str) -> None:
    """Report a run whose numbers do not count from where option `index-base` says."""
    if base == 1:
        if any(number == 0 for number, _ in answers):
            report.error(
                "an answer is 0, yet option index-base says that they count from 1",
                "Add 1 to each, or use index-base=0. Write null for no answer.",
                file=file,
            )
    elif (verdict := counts_from_one(answers)) is not FromOne.NO:
        report_from_one(report, file, sure=verdict is FromOne.SURELY)


def report_from_one(report: Report, file: str, *, sure: bool) -> None:
    """Name the cause of answers that are all one too high."""
    (report.error if sure else report.warn)(
        f"the answers {'' if sure else 'may '}run from 1 to the number of options, "
        "but an index counts from 0",
        "Subtract 1 from each, write letters, or give --option index-base=1.",
        file=file,
    )
