"""Counting along a sorted column, for metrics that depend only on the order of numbers."""

import numpy as np

from sealboard.metrics.base import Flags, Values


class Ordering:
    """Some numbers, sorted once."""

    def __init__(self, numbers: Values) -> None:
        self._places = np.unique(numbers, return_inverse=True)[1]

    def below(self, weights: Values | Flags | None = None) -> Values:
        """Return, for each number, the total weight of the smaller ones and half that of equals.

        With no weights that is its rank less a half, where ties share their mean rank.
        """
        totals = np.bincount(self._places, weights)
        found: Values = (np.cumsum(totals) - totals / 2)[self._places]
        return found
