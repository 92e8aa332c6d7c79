"""BLEU, chrF and TER. sacrebleu gives both the statistics of a segment and the score of their sums.

It is imported only to score, so that a board can be checked and built without it.
"""

import math
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from sealboard.errors import fault
from sealboard.metrics.base import Additive, Metric, Values

TOKENIZERS = ("13a", "intl", "zh", "ja-mecab", "ko-mecab", "char", "none")
"""Those of sacrebleu's tokenizers that download nothing."""


class Sacrebleu:
    """One of sacrebleu's metrics, with all that depends on the references alone worked out once.

    Args:
        name: The name of our metric.
        tokenize: BLEU's tokenizer.
        references: For each reference translation, its text of each segment.

    Raises:
        SealboardError: If sacrebleu, or what the tokenizer needs, is not installed.
    """

    def __init__(self, name: str, tokenize: str, references: Sequence[Sequence[str]]) -> None:
        try:
            from sacrebleu import BLEU, CHRF, TER
        except ImportError:
            what = "scoring translations needs the extra 'text'"
            raise fault(what, "Install sealboard[text], or run `pip install sacrebleu`.") from None
        makers: dict[str, Any] = {
            "bleu": partial(BLEU, tokenize=tokenize, force=True),  # force only stops a warning.
            "chrf": CHRF,
            "chrf++": partial(CHRF, word_order=2),
            "ter": TER,
        }
        try:
            self._metric = makers[name](references=references)
        except RuntimeError:  # MeCab is missing.
            remedy = f"Install sacrebleu[{tokenize.partition('-')[0]}]."
            raise fault(f"the tokenizer {tokenize} is not installed", remedy) from None

    @property
    def signature(self) -> str:
        """Return sacrebleu's own signature, which papers quote."""
        return str(self._metric.get_signature())

    # sacrebleu's own significance tests use these two methods, though their names are private.
    def statistics(self, translations: Sequence[str]) -> Values:
        """Return a row for each segment."""
        return np.array(self._metric._extract_corpus_statistics(translations, None), np.float64)

    def scores(self, sums: Values) -> Values:
        """Return the score of each row of summed statistics."""
        score = self._metric._compute_score_from_stats
        return np.array([score(row).score for row in sums.tolist()], np.float64)


@cache
def without_text(name: str, tokenize: str = "none", references: int = 1) -> Sacrebleu:
    """Return a metric that can give its signature and score sums, which need no references."""
    return Sacrebleu(name, tokenize, [[""]] * references)


def _scores(name: str, sums: Values) -> Values:
    return without_text(name).scores(sums)


def _metric(name: str, title: str, summary: str, formula: str, *, rate: bool = False) -> Metric:
    bounds = (0.0, math.inf if rate else 100.0)
    reduce = Additive(np.asarray, partial(_scores, name))
    return Metric(name, title, summary, formula, rate, bounds, reduce, library="sacrebleu")


_F_SCORE = r"100 \cdot \frac{5 P R}{4 P + R}"

BLEU = _metric(
    "bleu",
    "BLEU",
    "How many of a translation's sequences of one to four words are in a reference. The four "
    "precisions p are counted over all segments, and their geometric mean is lowered if the "
    "translation's length c is below the references' length r.",
    r"100 \cdot \min\left(1, e^{1 - \frac{r}{c}}\right) \cdot \sqrt[4]{p_1 p_2 p_3 p_4}",
)
CHRF = _metric(
    "chrf",
    "chrF",
    "The balance of precision P and recall R of sequences of one to six characters, in which "
    "recall counts twice as much. Each segment is compared with the reference that suits it best.",
    _F_SCORE,
)
CHRF_PLUS = _metric(
    "chrf++",
    "chrF++",
    "chrF, with single words and pairs of words counted too in precision P and recall R.",
    _F_SCORE,
)
TER = _metric(
    "ter",
    "TER",
    "Translation edit rate: the words to insert, delete or replace, and the phrases to move, to "
    "reach the nearest reference, for each hundred words of the references. Case is ignored.",
    r"100 \cdot \frac{\sum_i \text{edits}_i}{\sum_i \text{mean reference length}_i}",
    rate=True,
)
