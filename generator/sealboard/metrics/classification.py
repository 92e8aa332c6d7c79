"""Metrics of predicted classes and of class probabilities, as scikit-learn defines them.

For classes, an item's row is (true class, predicted class). For probabilities it is the column
of the true class, then a probability for each class.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sealboard.metrics.base import Additive, Counts, FirstOrder, Metric, Values, ratio
from sealboard.metrics.ordering import Ordering, below

_EPSILON = float(np.finfo(np.float64).eps)

OfCounts = Callable[[Values, Values, Values], Values]
"""A score from how often each class is true, predicted and both, with a row for each resample."""


def log_losses(rows: Values) -> Values:
    """Return each item's negative log probability of its true class, clipped to stay finite."""
    given = rows[np.arange(len(rows)), 1 + rows[:, 0].astype(np.intp)]
    return -np.log(np.clip(given, _EPSILON, 1 - _EPSILON))


def _class_counts(pairs: Values) -> Counts:
    """Count, for each class, the items that it misses, wrongly claims and gets right."""
    classes = np.unique(pairs)
    return _chosen_counts(len(classes), np.searchsorted(classes, pairs))


def _from_counts(score: OfCounts, sums: Values) -> Values:
    missed, claimed, twice_right = sums.reshape(len(sums), 3, -1).transpose(1, 0, 2)
    right = twice_right / 2  # Every item adds to two counts, and a right one to the same twice.
    return score(missed + right, claimed + right, right)


def _macro_f1(true: Values, predicted: Values, right: Values) -> Values:
    seen = true + predicted
    return ratio(ratio(2 * right, seen, 0.0).sum(axis=1), np.count_nonzero(seen, axis=1))


def _balanced_accuracy(true: Values, predicted: Values, right: Values) -> Values:
    return ratio(ratio(right, true, 0.0).sum(axis=1), np.count_nonzero(true, axis=1))


def _chosen_counts(size: int, pairs: np.ndarray) -> Counts:
    """Count as `_class_counts` does, for classes that are numbered from 0 to `size` - 1."""
    truth, predicted = pairs.T.astype(np.intp, copy=False)
    columns = np.where(truth == predicted, truth + 2 * size, [truth, predicted + size])
    return Counts(columns, 3 * size)


def _chosen_f1(true: Values, predicted: Values, right: Values) -> Values:
    each = ratio(2 * right, true + predicted, 0.0)
    return np.asarray(each[:, :-1].mean(axis=1))


def f1_of(classes: Sequence[str]) -> Metric:
    """Return the mean F1 of some classes. Rows hold their positions, and the next for others."""
    named = " and ".join(filter(None, [", ".join(classes[:-1]), classes[-1]]))
    return Metric(
        "@".join(["f1", *classes]),
        f"F1 of {named}",
        f"The balance of precision and recall for {named}"
        f"{', averaged' if len(classes) > 1 else ''}. Other classes count only as mistakes.",
        r"\frac{1}{|S|} \sum_{c \in S} \frac{2\,TP_c}{2\,TP_c + FP_c + FN_c}",
        reduce=Additive(
            partial(_chosen_counts, len(classes) + 1), partial(_from_counts, _chosen_f1)
        ),
    )


def _mcc(true: Values, predicted: Values, right: Values) -> Values:
    count = true.sum(axis=1)
    together = right.sum(axis=1) * count - (true * predicted).sum(axis=1)
    apart = (count**2 - (true**2).sum(axis=1)) * (count**2 - (predicted**2).sum(axis=1))
    return ratio(together, np.sqrt(apart), 0.0)


def _roc_auc(rows: Values) -> tuple[float, Values]:
    """Return the mean area over the true classes, and each item's influence on it."""
    truth, probabilities = rows[:, 0].astype(np.intp), rows[:, 1:]
    classes = np.flatnonzero(np.bincount(truth))
    area, influences = 0.0, np.zeros(len(rows))
    if len(classes) < 2:
        return math.nan, influences
    if probabilities.shape[1] == 2:  # Scoring 1 - p too would round tiny probabilities into ties.
        classes = classes[1:]
    for label in classes:
        own_area, own_influences = _area(probabilities[:, label], truth == label)
        area += own_area
        influences += own_influences
    return area / len(classes), influences / len(classes)


def _area(scores: Values, positive: np.ndarray) -> tuple[float, Values]:
    """Return the share of (positive, negative) pairs in the right order, ties counting half.

    An item's influence follows from its placement: the share of its own pairs that are in the
    right order (DeLong, DeLong and Clarke-Pearson, 1988).
    """
    order = Ordering(scores)
    positives, everything = order.totals(positive), order.totals()
    negatives = everything - positives
    pairs = positives.sum() * negatives.sum()
    negatives_below, positives_above = below(negatives), positives.sum() - below(positives)
    area = float((positives * negatives_below).sum() / pairs)
    of_negative = positives_above - area * positives.sum()
    of_positive = negatives_below - area * negatives.sum()
    influences = np.where(positive, of_positive[order.places], of_negative[order.places])
    return area, influences * (len(scores) / pairs)


def _of_classes(
    name: str, title: str, summary: str, formula: str, score: OfCounts, lowest: float = 0.0
) -> Metric:
    reduce = Additive(_class_counts, partial(_from_counts, score))
    return Metric(name, title, summary, formula, bounds=(lowest, 1.0), reduce=reduce)


ACCURACY = Metric(
    "accuracy",
    "Accuracy",
    "The share of items whose class is predicted right.",
    r"\frac{1}{n} \sum_{i=1}^{n} [\hat{y}_i = y_i]",
)
MACRO_F1 = _of_classes(
    "macro-f1",
    "Macro F1",
    "The balance of precision and recall for each class, averaged so that a rare class counts as "
    "much as a common one. Every class that is true or predicted at least once takes part.",
    r"\frac{1}{|C|} \sum_{c \in C} \frac{2\,TP_c}{2\,TP_c + FP_c + FN_c}",
    _macro_f1,
)
BALANCED_ACCURACY = _of_classes(
    "balanced-accuracy",
    "Balanced accuracy",
    "The share of each true class's items that are predicted right, averaged over the classes.",
    r"\frac{1}{|C|} \sum_{c \in C} \frac{TP_c}{TP_c + FN_c}",
    _balanced_accuracy,
)
MACRO_RECALL = replace(BALANCED_ACCURACY, name="macro-recall", title="Macro recall")
MCC = _of_classes(
    "mcc",
    "MCC",
    "Matthews' correlation of predicted and true classes: 1 is perfect, and 0 is no better than "
    "chance or a constant guess. Of n items, r are right; class c is true t times and "
    "predicted p times.",
    r"\frac{r n - \sum_c p_c t_c}{\sqrt{(n^2 - \sum_c p_c^2)(n^2 - \sum_c t_c^2)}}",
    _mcc,
    lowest=-1.0,
)
ROC_AUC = Metric(
    "roc-auc",
    "ROC AUC",
    "The chance that an item of a class gets a higher probability for it than an item of another "
    "class does, averaged over the true classes. Ties count half, and guessing scores 0.5.",
    r"\frac{1}{|C|} \sum_{c \in C} P(p_{ic} > p_{jc} \mid y_i = c, y_j \neq c)",
    reduce=FirstOrder(_roc_auc),
)
LOG_LOSS = Metric(
    "log-loss",
    "Log loss",
    "How little probability the true classes get. A confident mistake costs the most.",
    r"-\frac{1}{n} \sum_{i=1}^{n} \ln p_{i y_i}",
    lower_is_better=True,
    bounds=(0.0, math.inf),
)
