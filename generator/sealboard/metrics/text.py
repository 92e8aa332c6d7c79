"""Metrics of transcripts, of short answers and of tagged entities."""

import math
import re
import string
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from sealboard.metrics.base import Additive, Metric, Values, ratio

_SPACES = re.compile(r"\s\s+")
_ARTICLES = re.compile(r"\b(a|an|the)\b")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def word_errors(reference: str, transcript: str) -> tuple[int, int]:
    """Return the edit distance in words, and the reference's length."""
    numbers: dict[str, int] = {}  # rapidfuzz would compare words by their hashes.
    wanted, given = (
        [numbers.setdefault(word, len(numbers)) for word in _words(text)]
        for text in (reference, transcript)
    )
    return Levenshtein.distance(wanted, given), len(wanted)


def character_errors(reference: str, transcript: str) -> tuple[int, int]:
    """Return the edit distance in characters, and the reference's length."""
    return Levenshtein.distance(reference.strip(), transcript.strip()), len(reference.strip())


def _words(text: str) -> list[str]:
    """Split as jiwer does, for which a lone tab or no-break space is part of a word."""
    return [word for word in _SPACES.sub(" ", text).strip().split(" ") if word]


def _error_rate(sums: Values) -> Values:
    return sums[:, 0] / np.maximum(sums[:, 1], 1)  # With no reference, jiwer counts insertions.


def _rate_of(name: str, unit: str) -> Metric:
    return Metric(
        name,
        name.upper(),
        f"{unit.title()} error rate: the {unit}s substituted (S), deleted (D) and inserted (I) in "
        f"all utterances, divided by the {unit}s of the references (N). It can be above 1.",
        r"\frac{\sum_i (S_i + D_i + I_i)}{\sum_i N_i}",
        lower_is_better=True,
        bounds=(0.0, math.inf),
        reduce=Additive(np.asarray, _error_rate),
    )


WER, CER = _rate_of("wer", "word"), _rate_of("cer", "character")


def answer_words(text: str) -> list[str]:
    """Return the words that SQuAD compares: in lower case, without punctuation and articles."""
    return _ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def word_f1(answer: Sequence[str], prediction: Sequence[str]) -> float:
    """Return the F1 of two bags of words. An empty one matches only another."""
    shared = (Counter(answer) & Counter(prediction)).total()
    return 2 * shared / (len(answer) + len(prediction)) if answer or prediction else 1.0


ANSWER_F1 = Metric(
    "f1",
    "F1",
    "The overlap between the words of a prediction and those of the answer that suits it best, "
    "averaged over the questions. Case, punctuation and the words a, an and the are ignored.",
    r"\frac{1}{n} \sum_{i=1}^{n} \max_{a \in A_i} "
    r"\frac{2 \cdot \text{shared}(p_i, a)}{\text{words}(p_i) + \text{words}(a)}",
)
EXACT_MATCH = Metric(
    "exact-match",
    "Exact match",
    "The share of questions whose prediction is one of their answers, apart from case, "
    "punctuation and the words a, an and the.",
    r"\frac{1}{n} \sum_{i=1}^{n} [p_i \in A_i]",
)


class Entity(NamedTuple):
    """The tokens from `start` up to `stop`, and their type."""

    type: str
    start: int
    stop: int


def entities(tags: Sequence[str]) -> set[Entity]:
    """Return the entities that a sentence's tags mark. As in conlleval, a stray I- starts one."""
    found: list[Entity] = []
    unfinished = None  # The type of the entity that the next token could continue.
    for place, tag in enumerate(tags):
        mark, kind = tag[0], tag[2:]
        if mark in "IEL" and kind == unfinished:
            found[-1] = found[-1]._replace(stop=place + 1)
        elif mark != "O":
            found.append(Entity(kind, place, place + 1))
        unfinished = kind if mark in "BI" else None
    return set(found)


def _of_entities(name: str, summary: str, formula: str, weights: tuple[float, float]) -> Metric:
    """Return a metric of rows that count the right, the predicted and the true entities."""

    def score_from_sums(sums: Values) -> Values:
        return ratio(sums[:, 0], weights[0] * sums[:, 1] + weights[1] * sums[:, 2], 0.0)

    summary += " An entity is right if its type and both its ends are."
    return Metric(
        name, name.title(), summary, formula, reduce=Additive(np.asarray, score_from_sums)
    )


ENTITY_F1 = _of_entities(
    "f1",
    "The balance of precision and recall, over the entities of all sentences.",
    r"\frac{2 \cdot \text{right}}{\text{predicted} + \text{true}}",
    (0.5, 0.5),
)
ENTITY_PRECISION = _of_entities(
    "precision",
    "The share of the predicted entities that are right.",
    r"\frac{\text{right}}{\text{predicted}}",
    (1, 0),
)
ENTITY_RECALL = _of_entities(
    "recall",
    "The share of the true entities that are found.",
    r"\frac{\text{right}}{\text{true}}",
    (0, 1),
)
