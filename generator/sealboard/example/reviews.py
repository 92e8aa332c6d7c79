"""Seeded, made-up references for the example's suite, and runs of a chosen skill."""

from collections.abc import Iterable

import numpy as np

from sealboard.reading.source import Source


class Labels:
    """Items of a few classes that differ in how common they are, and items in how hard."""

    def __init__(self, rng: np.random.Generator, classes: tuple[str, ...], items: int) -> None:
        self._rng, self._classes = rng, np.array(classes)
        shares = 1 / np.arange(2, len(classes) + 2)
        self._truth = rng.choice(len(classes), size=items, p=shares / shares.sum())
        self._difficulty = rng.random(items)

    def reference(self) -> Source:
        """Return every item's class."""
        return _table("label", self._classes[self._truth])

    def run(self, skill: float) -> Source:
        """Return the classes from a model that knows about `skill` of them and guesses the rest."""
        luck = self._rng.normal(scale=0.15, size=len(self._truth))
        guesses = self._rng.integers(len(self._classes), size=len(self._truth))
        known = (self._difficulty + luck < skill) & (skill > 0)
        return _table("prediction", self._classes[np.where(known, self._truth, guesses)])


def _table(column: str, labels: Iterable[str]) -> Source:
    rows = (f"r{number:04},{label}\n" for number, label in enumerate(labels))
    return Source("labels.csv", "".join([f"id,{column}\n", *rows]).encode())
