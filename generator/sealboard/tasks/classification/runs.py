"""A run's predicted classes and probabilities, told apart without the reference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from sealboard.errors import fault
from sealboard.metrics.base import Values
from sealboard.reading.cells import is_number, number, parse
from sealboard.reading.columns import Cells
from sealboard.reading.tables import Codes, Table
from sealboard.tasks.classification.classes import without_affixes
from sealboard.tasks.tabular.records import POSITION, by_position
from sealboard.tasks.tabular.sheets import BOOKKEEPING, find_name, without
from sealboard.tasks.tabular.task import PREDICTION, refuse_blanks

_NAMES_OF_PROBABILITIES = (
    "probability",
    "proba",
    "prob",
    "p",
    "y_prob",
    "y_proba",
    "y_score",
    "score",
)
_NEVER_A_CLASS = (*_NAMES_OF_PROBABILITIES, *BOOKKEEPING, "confidence", "time")

_EXACT = 1.0001e-4
"""A row that sums to within this of 1 is always taken as written."""

_ROUNDED = 0.05
"""A row further off than this was not merely rounded, and is refused."""

_SAMPLE = 25
_LIST = re.compile(r"\[[^\[\]]*\.[^\[\]]*\]")
_ELEMENT = re.compile(r"[^\s,\[\]]+")
_NAME_OF_SCORES = re.compile(r"(?i)prob|score|logit")


@dataclass(frozen=True)
class Predictions:
    """Predicted classes, probabilities with the names of their columns, or both.

    One column alone is the probability of one of two classes. If it is also what `classes` was read
    from, then only the reference can tell whether 0.5 is a class or a probability. With `raw`,
    the numbers are scores or logits, which rank the items but are no probabilities.
    """

    classes: Codes | None
    columns: Sequence[str] = ()
    probabilities: Values | None = None
    ambiguous: bool = False
    raw: bool = False

    def __getitem__(self, row: int) -> object:
        """Return a row's whole answer, for comparing rows that have the same id."""
        chances = None if self.probabilities is None else self.probabilities[row].tobytes()
        return None if self.classes is None else self.classes[row], chances


def read_class_predictions(table: Table, need_probabilities: bool) -> Predictions:
    """Return what a run's table holds, noting its faults in the table's report."""
    table = _with_lists_spread(table)
    columns = _probability_columns(table)
    if PREDICTION not in table:
        if not columns:
            raise fault(
                "it is not clear which column is the prediction",
                "Name it prediction, or give one column of probabilities for each class.",
                file=table.name,
                examples=list(table.others),
            )
        return _read_scores(table, None, columns, need_probabilities)
    refuse_blanks(table, PREDICTION)
    classes, title = table.classes(PREDICTION), (table.header or ["", ""])[1]
    if columns:
        return _read_scores(table, classes, columns, need_probabilities)
    sure = need_probabilities or find_name([title], _NAMES_OF_PROBABILITIES[:-1]) is not None
    if _are_probabilities(table, classes) or (sure and any(map(is_number, classes.labels))):
        read = _read_scores(table, None if sure else classes, [PREDICTION], need_probabilities)
        return replace(read, columns=[title], ambiguous=not sure)
    if need_probabilities:
        remedy = "Give one column of probabilities for each class."
        table.report.error("this benchmark needs probabilities", remedy, file=table.name)
    refuse_nan(table, PREDICTION, classes)
    numbers = table.columns[PREDICTION].floats() if len(classes.labels) > 2 else None
    if numbers is None:
        return Predictions(classes)
    return Predictions(classes, [title], numbers[:, None], ambiguous=True, raw=True)


def check_sums(table: Table, predictions: Predictions, *, strict: bool) -> Predictions:
    """Refuse rows that do not sum to 1, and warn of those that only nearly do.

    With `strict` those are scaled instead, because a sum above 1 lowers the log loss.
    """
    if predictions.probabilities is None or predictions.raw or len(predictions.columns) == 1:
        return predictions
    if table.report.errors:
        return predictions
    # Sorted, the sums are the same in any order of columns.
    sums = np.sort(predictions.probabilities, axis=1).sum(axis=1)
    remedy = "Give one column for each class, and divide each row by its sum."
    table.error("the probabilities do not sum to 1", remedy, np.abs(sums - 1) > _ROUNDED)
    if table.report.errors:
        return predictions
    off = np.abs(sums - 1) > _EXACT
    if strict:
        return replace(
            predictions, probabilities=predictions.probabilities / np.where(off, sums, 1)[:, None]
        )
    if off.any():
        table.report.warn(
            "the probabilities do not quite sum to 1, and are taken as written",
            "Write more decimals.",
            file=table.name,
            lines=table.lines[off].tolist(),
            unit=table.unit,
        )
    return predictions


def _with_lists_spread(table: Table) -> Table:
    """Give each number of a prediction such as `[0.9, 0.1]` a column of its own."""
    if PREDICTION not in table or not _LIST.fullmatch(table.columns[PREDICTION].at(0)):
        return table
    rows = list(map(_ELEMENT.findall, table.text(PREDICTION)))
    # A class may be spelled as a list too, such as the interval [0.5, 1.5].
    are_scores = _NAME_OF_SCORES.match((table.header or ["", ""])[1])
    if not (are_scores or _sum_to_one([[number(cell) or 0] for cell in rows[0]])):
        return table
    odd = [len(row) != len(rows[0]) for row in rows]
    table.error("the lists differ in length", "Give a number for each class.", odd, PREDICTION)
    table.report.check()
    spread = by_position(Cells(list(column)) for column in zip(*rows, strict=True))
    return replace(table, columns={"id": table.columns["id"]}, others=spread)


def _probability_columns(table: Table) -> list[str]:
    """Return the columns that hold probabilities, and not some remark such as a time."""
    samples = _numeric_samples(table)
    if _sum_to_one(list(samples.values())):
        return list(samples)
    plain = without(samples, _NEVER_A_CLASS)
    affixed = [name for name in samples if without_affixes(name) != name]
    fractions = [name for name, sample in samples.items() if 0 <= min(sample) <= max(sample) <= 1]
    for names in (plain, affixed, fractions):
        if _sum_to_one([samples[name] for name in names]):
            return names
    # Columns that are plainly meant as probabilities are taken too: reading them tells the fault.
    marked = [name for name in samples if name.lower().startswith(("prob", "p_", POSITION))]
    if len(meant := marked if PREDICTION in table else plain) > 1:
        return meant
    chance = find_name(samples, _NAMES_OF_PROBABILITIES) or next(iter(marked), None)
    if PREDICTION in table and (
        chance not in fractions or len(table.classes(PREDICTION).labels) > 2
    ):
        return []
    return [chance] if chance else []


def _sum_to_one(columns: Sequence[Sequence[float]]) -> bool:
    errors = (abs(sum(row) - 1) for row in zip(*columns, strict=True))
    return len(columns) > 1 and median(errors) <= _ROUNDED


def _numeric_samples(table: Table) -> dict[str, list[float]]:
    """Return the first cells of each other column that is mostly numbers, with 0 for the rest."""
    samples = {}
    for name, cells in table.others.items():
        try:
            parsed: list[float | None] = list(map(float, head := cells.head(_SAMPLE)))
        except ValueError:
            parsed = list(map(_value, head))
        if 2 * parsed.count(None) <= len(parsed):
            samples[name] = [value if value and abs(value) < 1e9 else 0.0 for value in parsed]
    return samples


def _value(text: str) -> float | None:
    return parse(text, "," if "," in text else ".")


def _are_probabilities(table: Table, classes: Codes) -> bool:
    """Tell probabilities and scores, even faulty ones, from classes that are named by numbers."""
    numbers = table.columns[PREDICTION].floats()
    if numbers is None:
        values = [_value(name) for name in classes.labels]
        parsed = np.array([value is not None for value in values])[classes.codes]
        numbers = np.array(values, float)[classes.codes[parsed]]
    fractions = numbers[np.isfinite(numbers) & (numbers != np.round(numbers))]
    if 2 * len(numbers) <= len(classes) or not len(fractions):
        return False
    finite = numbers[np.isfinite(numbers)]
    return bool(len(finite) == len(classes) or finite.max() <= 1 or np.mean(fractions < 1) >= 0.4)


def _read_scores(
    table: Table, classes: Codes | None, columns: Sequence[str], need_probabilities: bool
) -> Predictions:
    """Read probabilities or, where they are not needed, scores or logits."""
    probabilities = np.empty((len(table), len(columns)))
    for at, column in enumerate(columns):
        probabilities[:, at] = table.numbers(column)
    outside = (probabilities < -_EXACT) | (probabilities > 1 + _EXACT)
    if outside.any() and not need_probabilities and _are_raw(probabilities):
        return Predictions(classes, columns, probabilities, raw=True)
    for at, column in enumerate(columns if outside.any() else ()):
        remedy = (
            "Give fractions, not percentages. For logits, apply softmax or the sigmoid. "
            "If a column holds classes, name it prediction."
        )
        table.error("a probability is not between 0 and 1", remedy, outside[:, at], column)
    return Predictions(classes, columns, probabilities.clip(0.0, 1.0, out=probabilities))


def _are_raw(numbers: Values) -> bool:
    """Tell logits from percentages, and from probabilities with a slip: their rows sum alike."""
    if numbers.shape[1] == 1:
        return True
    with np.errstate(all="ignore"):
        sums = np.median(numbers.sum(axis=1))
    return bool(numbers.min() < -_EXACT and abs(sums - 1) > _ROUNDED)


def refuse_nan(table: Table, column: str, classes: Codes) -> None:
    """Note NaN among classes that are numbers. Among words it may be a name."""
    gaps = {name for name in classes.labels if name.lower() in ("nan", "inf", "-inf")}
    if gaps and all(map(is_number, classes.labels)):
        rows = classes.apply(gaps.__contains__)
        table.error(f"the {column} is NaN or infinite", "Give a class.", rows, column)
