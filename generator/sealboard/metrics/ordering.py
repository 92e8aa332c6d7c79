"""Counting along a sorted column, for metrics that depend only on the order of numbers."""

import numpy as np

from sealboard.metrics.base import Flags, Values


class Ordering:
    """Some numbers, sorted once. `places` has each one's place among the distinct numbers."""

    def __init__(self, numbers: Values) -> None:
        self.places = np.unique(numbers, return_inverse=True)[1]

    def totals(self, weights: Values | Flags | None = None) -> Values:
        """Return the total weight of each distinct number, from the lowest up."""
        return np.bincount(self.places, weights).astype(np.float64, copy=False)

    def below(self, weights: Values | None = None) -> Values:
        """Return, for each number, the total weight of the smaller ones and half that of equals.

        With no weights that is its rank less a half, where ties share their mean rank.
        """
        return below(self.totals(weights))[self.places]


def below(totals: Values) -> Values:
    """Return, for each of some totals, the sum of those before it and half of itself."""
    return np.cumsum(totals) - totals / 2
