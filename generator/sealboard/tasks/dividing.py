"""Dividing a reference's items between two splits."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import fault
from sealboard.metrics.base import Values
from sealboard.reading.columns import Indices, factorize

_QUANTILES = 20
_LEAST_IN_QUANTILE = 5


def stratified(
    strata: Sequence[Hashable],
    share: float,
    rng: np.random.Generator,
    groups: Sequence[Hashable] | None = None,
) -> NDArray[np.bool_]:
    """Choose about `share` of the items of each stratum at random, and never all or none.

    Items of one group stay together, and count towards the stratum that most of them are in.
    """
    unit = np.arange(len(strata)) if groups is None else factorize(groups)
    sizes = np.bincount(unit)
    if len(sizes) < 2:
        raise fault(
            "the reference has too few items or groups to divide",
            "Keep it as one split, or give it at least two.",
        )
    stratum = factorize(strata) if groups is None else _commonest(factorize(strata), unit)
    order = _shuffled_by_stratum(stratum, rng)
    taken, owed = [], 0.0
    for size in sizes[order].tolist():
        owed += share * size
        taken.append(owed >= size / 2)
        owed -= size * taken[-1]
    chosen = np.empty(len(sizes), np.bool_)
    chosen[order] = taken
    if chosen.all() or not chosen.any():
        chosen[order[sizes[order].argmin()]] ^= True
    return chosen[unit]


def quantiles(numbers: Values) -> list[int]:
    """Return strata for numbers: bands from low to high, each with about as many items."""
    bands = max(1, min(_QUANTILES, len(numbers) // _LEAST_IN_QUANTILE))
    below = np.searchsorted(np.sort(numbers), numbers)
    strata: list[int] = (below * bands // len(numbers)).tolist()
    return strata


def _commonest(stratum: Indices, group: Indices) -> Indices:
    """Return the stratum that most items of each group are in, or the earliest of equals."""
    pairs = group.astype(np.int64) << 32 | stratum
    _, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
    ranked = firsts[np.lexsort((firsts, -counts, group[firsts]))]
    return stratum[ranked[np.unique(group[ranked], return_index=True)[1]]]


def _shuffled_by_stratum(stratum: Indices, rng: np.random.Generator) -> Indices:
    """Return a random order in which the members of each stratum are next to each other."""
    order = rng.permutation(len(stratum))
    return order[np.argsort(factorize(stratum[order].tolist()), kind="stable")]
