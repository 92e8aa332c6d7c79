"""A run's predictions on one split, in terms of that split's classes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sealboard.errors import SHOWN, Problem
from sealboard.metrics.base import Values
from sealboard.reading.cells import number
from sealboard.reading.columns import Codes, Indices
from sealboard.tasks.classification.classes import (
    classes_of,
    in_class_order,
    respell_binary,
    with_both_binary,
)
from sealboard.tasks.classification.runs import Predictions
from sealboard.tasks.tabular.records import POSITION

_MANY_NUMBERS = 10

_NEITHER = ""
"""Stands for the second of two classes where a split holds only one."""

_SCORES = Problem(
    "the predictions are read as scores, which rank the items for ROC AUC but name no class",
    "For the other metrics, give classes or probabilities between 0 and 1.",
)
_LOGITS = Problem(
    "the columns are read as logits: ROC AUC is that of their softmax, and there is no log loss",
    "If they are meant otherwise, give probabilities.",
)


@dataclass
class Matched:
    """The predicted class of each item, and perhaps its probability of each of `classes`."""

    predicted: Codes
    classes: Sequence[str] = ()
    probabilities: Values | None = None
    notes: list[Problem] = field(default_factory=list)


def says_classes(run: Predictions, classes: Sequence[str]) -> bool:
    """Tell whether a run's column of predictions holds classes, and not probabilities or scores."""
    if run.classes is None or not run.ambiguous:
        return run.classes is not None
    if any(map(_is_fraction, classes)):
        return True
    if not run.raw or len(pair := with_both_binary(classes)) > 2:
        return run.raw
    # Whole numbers may be classes that this split lacks, unless there are very many.
    labels, known = run.classes.labels, run.classes.apply(pair.__contains__)
    many = len(labels) > _MANY_NUMBERS and known.mean() < 0.5
    return bool(known.any()) and not many and not any(map(_is_fraction, labels))


def match(run: Predictions, rows: Indices, classes: Sequence[str], positive: str) -> Matched:
    """Return these rows of a run. Without predicted classes, the likeliest one is taken."""
    if run.probabilities is None or (run.ambiguous and says_classes(run, classes)):
        return _classes_alone(run, rows, classes)
    given = run.probabilities.take(rows, axis=0)
    if len(run.columns) > 1:
        found = _one_column_each(
            run.columns, _softmax(given) if run.raw else given, classes, positive
        )
    else:
        found = _one_column(run.columns[0], given[:, 0], classes, positive, raw=run.raw)
    if run.raw and found.probabilities is not None:
        found.notes.append(_LOGITS if len(run.columns) > 1 else _SCORES)
    if run.classes is None or run.ambiguous:
        return found
    said = _classes_alone(run, rows, classes)
    if len(run.columns) == 1 and not _agrees(found, said.predicted):
        return said
    return Matched(said.predicted, found.classes, found.probabilities, found.notes + said.notes)


def _classes_alone(run: Predictions, rows: Indices, classes: Sequence[str]) -> Matched:
    assert run.classes is not None
    given = run.classes.take(rows)
    predicted = given.renamed(respell_binary(given.labels, classes))
    return Matched(predicted, notes=_unknown_classes(predicted.labels, classes))


def _one_column_each(
    columns: Sequence[str], given: Values, classes: Sequence[str], positive: str
) -> Matched:
    named = classes_of(columns, with_both_binary(classes))
    every = in_class_order([*classes, *named])
    probabilities = given
    if named != every:
        place = {name: at for at, name in enumerate(every)}
        probabilities = np.zeros((len(given), len(every)))
        probabilities[:, [place[name] for name in named]] = given
    found = Matched(Codes.choose(every, probabilities.argmax(axis=1)), every, probabilities)
    if len(every) == 2 and every[0] == positive:
        found = Matched(found.predicted, every[::-1], probabilities[:, ::-1])
    if lacking := in_class_order(set(classes) - set(named)):
        what = "a true class has no column of probabilities, so its probability is 0"
        remedy = "Name each column exactly as its class."
        found.notes.append(Problem(what, remedy, examples=tuple(lacking[:SHOWN])))
    return found


def _softmax(logits: Values) -> Values:
    with np.errstate(over="ignore"):
        if logits.shape[1] == 2:  # The difference ranks alike, and does not round to 0 or 1.
            return logits - logits[:, ::-1]
        powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Values = powers / np.sort(powers, axis=1).sum(axis=1, keepdims=True)
    return shares


def _one_column(
    column: str, chances: Values, classes: Sequence[str], positive: str, *, raw: bool
) -> Matched:
    pair = list(with_both_binary(classes))
    if len(pair) > 2:
        what = "one column of probabilities cannot tell more than two classes apart"
        note = Problem(what, "Give one column for each class. Until then every item is wrong.")
        return Matched(Codes(np.zeros(len(chances), np.int32), [_NEITHER]), notes=[note])
    unnamed = column in ("0", f"{POSITION}0")  # This is what pandas calls a column with no name.
    named = None if unnamed else classes_of([column], pair)[0]
    subject = named if named and named in pair else positive or pair[-1]
    other = next((name for name in pair if name != subject), _NEITHER)
    names = [other, subject]
    probabilities = np.column_stack([-chances if raw else 1 - chances, chances])
    found = Matched(Codes.choose(names, probabilities.argmax(axis=1)), names, probabilities)
    if (positive or pair[-1]) == other:
        found = Matched(found.predicted, names[::-1], probabilities[:, ::-1])
    if named not in pair and not positive and (column == "0" or subject not in ("1", "true")):
        what = "the probability is taken for that of the later class"
        remedy = "To be sure, name the column prob_ and its class."
        found.notes.append(Problem(what, remedy, examples=(subject,)))
    return found


def _agrees(found: Matched, predicted: Codes) -> bool:
    """Tell whether some threshold on the lone probability gives the predicted classes.

    If none does, the column is a confidence in the prediction, and no class's probability.
    """
    if found.probabilities is None:
        return False
    chances, said = found.probabilities[:, 1], predicted.apply(found.classes[1].__eq__)
    if said.all() or not said.any():
        return list(found.predicted) == list(predicted)
    return bool(chances[~said].max() <= chances[said].min())


def _is_fraction(name: str) -> bool:
    return not (number(name) or 0.0).is_integer()


def _unknown_classes(predicted: Sequence[str], classes: Sequence[str]) -> list[Problem]:
    if not (unknown := in_class_order(set(predicted) - set(with_both_binary(classes)))):
        return []
    folded = {name.casefold() for name in classes}
    remedy = "Check the spelling, and whether the benchmark's classes are names or numbers."
    if all(name.casefold() in folded for name in unknown):
        remedy = "It differs from a true one only in letter case."
    what = "a predicted class is never the true one, so it is always wrong"
    return [Problem(what, remedy, examples=tuple(unknown[:SHOWN]))]
