"""Notices of a made-up harbour town, in German with two English translations."""

from importlib.resources import files

import numpy as np

from sealboard.reading.source import Source, text_file
from sealboard.tasks.base import Files
from sealboard.tasks.tabular.sheets import write_columns
from sealboard.tasks.text.base import numbers


class Notices:
    """A translation benchmark's files, and runs that are simulated from its references."""

    def __init__(self, rng: np.random.Generator) -> None:
        lines = files("sealboard.example").joinpath("notices.tsv").read_text("utf-8").splitlines()
        columns = zip(*(line.split("\t") for line in lines), strict=True)
        self._topics, self._german, self._first, self._second = columns
        self._rng = rng

    def public(self) -> Files:
        """Return the text to translate, and the topic of each line."""
        columns = [numbers(len(self._topics)), self._topics]
        return {
            "source": text_file("source.txt", self._german),
            "items": write_columns("items.csv", ["id", "category"], columns),
        }

    def references(self) -> Files:
        """Return both translations."""
        return {
            "reference": text_file("first.txt", self._first),
            "reference-2": text_file("second.txt", self._second),
        }

    def run(self, skill: float) -> Source:
        """Return lines that keep about this share of a reference's words, and German for others."""
        lines = []
        for german, *english in zip(self._german, self._first, self._second, strict=True):
            words, foreign = english[self._rng.integers(2)].split(), german.split()
            for place in np.flatnonzero(self._rng.random(len(words)) >= skill):
                words[place] = foreign[place * len(foreign) // len(words)]
            lines.append(" ".join(words))
        return text_file("translation.txt", lines)
