"""The decorator `task`, and the task that it makes from functions of a truth and a prediction."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, ClassVar, overload

import numpy as np

from sealboard.errors import Report, fault
from sealboard.metrics.base import Metric
from sealboard.reading.documents import WrittenFloat
from sealboard.reading.source import Source
from sealboard.reading.tables import Table
from sealboard.tasks.base import Outcome
from sealboard.tasks.own.functions import Function, FunctionMetric
from sealboard.tasks.tabular.items import IdIndex, ItemList
from sealboard.tasks.tabular.records import JsonCells, as_written
from sealboard.tasks.tabular.sheets import Wanted
from sealboard.tasks.tabular.task import (
    PREDICTION,
    TRUTH,
    Answers,
    TabularTask,
    read_numbers,
    refuse_blanks,
)

_ANY_NUMBER = (-math.inf, math.inf)
_LARGEST_EXACT = 2**53
_NAMES_OF_LISTS = ("answers", "references", "tags")

_RUN_FORMAT = """\
A table with one row for **every** item: its id and your prediction, which is {words}.

```csv
id,prediction
a1,{cell}
```

JSON such as `{{"a1": {json}}}` works too.{note}
"""
_AS_WRITTEN = " Text is scored as you write it, with its spaces and its spelling."
_LISTS = {
    "cell": '"[""red"", ""round""]"',
    "json": '["red", "round"]',
    "note": f" A table's cell that starts with `[` must be a JSON array.{_AS_WRITTEN}",
}
_FORMATS = {
    str: {"words": "text", "cell": "Paris", "json": '"Paris"', "note": _AS_WRITTEN},
    int: {"words": "a whole number", "cell": "3", "json": "3", "note": ""},
    float: {"words": "a number", "cell": "0.25", "json": "0.25", "note": ""},
    list: {"words": "a list of texts", **_LISTS},
    object: {"words": "a text or a list of texts", **_LISTS},
}


@dataclass(frozen=True)
class Run:
    """A run: the row of each id, and the prediction in each row."""

    rows: IdIndex
    predictions: Sequence[Any]


class _JsonList(list[str]):
    """A list that `eval --per-item` prints as a JSON array, as a table's cell must hold it."""

    def __str__(self) -> str:
        return json.dumps(self, ensure_ascii=False)


class FunctionTask(TabularTask[Run]):
    """A task whose metrics are functions. `task` makes a subclass of it."""

    functions: ClassVar[list[FunctionMetric]]
    version = 2
    changes = MappingProxyType(
        {
            2: "The functions get text as it was written, not trimmed. A first row that is an item "
            "is not taken for a header. Rows whose Usage is Ignored are not scored."
        }
    )

    @classmethod
    def also(
        cls,
        function: Function | None = None,
        /,
        *,
        whole_set: bool = False,
        lower_is_better: bool = False,
        bounds: tuple[float, float] = _ANY_NUMBER,
        formula: str = "",
    ) -> Any:
        """Add a function to the task as a further metric, and return the function.

        The arguments are those of `task`, which has an example.

        Raises:
            SealboardError: If its name is taken, or it reads other types than the first function.
        """

        def add(function: Function) -> Function:
            own = FunctionMetric(function, whole_set, lower_is_better, bounds, formula)
            first = cls.functions[0]
            if own.kinds != first.kinds:
                what = f"the metrics {first.name} and {own.name} take different types"
                raise fault(what, "Annotate their arguments alike.")
            if own.name in (other.name for other in cls.functions):
                raise fault(f"two metrics are called {own.name}", "Rename one function.")
            cls.functions = [*cls.functions, own]
            cls.metrics = [*cls.metrics, own.metric]
            return function

        return add(function) if function else add

    def read_truths(self, table: Table) -> Sequence[Any]:
        return _read_column(table, TRUTH, self.functions[0].kinds[0])

    def read_run(self, files: Sequence[Source], public: ItemList | None, report: Report) -> Run:
        table = self.read_predictions(files, report, public)
        self.require_prediction(table)
        if self.numeric_prediction:
            refuse_blanks(table, PREDICTION)
        predictions = _read_column(table, PREDICTION, self.functions[0].kinds[1])
        return Run(self.check_ids(table, predictions, public), predictions)

    def score(self, run: Run, reference: Answers, metrics: Sequence[Metric]) -> Outcome:
        predictions = [run.predictions[row] for row in reference.rows_in(run.rows)]
        wanted, report = {metric.name for metric in metrics}, Report()
        values = {
            own.name: own.values(reference.truths, predictions, report)
            for own in self.functions
            if own.name in wanted
        }
        details = {
            name: [_JsonList(value) if isinstance(value, tuple) else value for value in column]
            for name, column in ((TRUTH, reference.truths), (PREDICTION, predictions))
        }
        return Outcome(values, details, report.warnings)

    def sample_prediction(self) -> str:
        return '["0"]' if self.functions[0].kinds[1] is list else "0"

    def write_reference(self, name: str, ids: Sequence[str], truths: Sequence[Any]) -> Source:
        """Write texts as JSON, which unlike CSV can hold any text, and tells it from a list."""
        if self.numeric_truth:
            return super().write_reference(name, ids, truths)
        id_name, truth_name = self.settings["id-column"] or "id", self.settings["column"] or TRUTH
        records = [{id_name: i, truth_name: t} for i, t in zip(ids, truths, strict=True)]
        return Source(f"{name}.json", json.dumps(records, ensure_ascii=False, indent=1).encode())

    def _wanted_truth(self) -> Wanted:
        return self._with_lists(super()._wanted_truth(), 0)

    def _wanted_prediction(self) -> Wanted:
        return self._with_lists(super()._wanted_prediction(), 1)

    def _with_lists(self, wanted: Wanted, argument: int) -> Wanted:
        if not self.functions[0].arguments[argument].has_lists:
            return wanted
        named = wanted.answer == TRUTH and self.settings["column"]
        names = wanted.names if named else [*wanted.names, *_NAMES_OF_LISTS]
        return replace(wanted, names=names, lists=True)


@overload
def task(function: Function, /) -> type[FunctionTask]: ...
@overload
def task(
    *,
    whole_set: bool = ...,
    lower_is_better: bool = ...,
    bounds: tuple[float, float] = ...,
    formula: str = ...,
) -> Callable[[Function], type[FunctionTask]]: ...
def task(
    function: Function | None = None,
    /,
    *,
    whole_set: bool = False,
    lower_is_better: bool = False,
    bounds: tuple[float, float] = _ANY_NUMBER,
    formula: str = "",
) -> Any:
    """Make a task from a function `f(truth, prediction)`, whose mean over the items ranks runs.

    The function's name and docstring describe the metric on the site, and `@f.also` adds a
    further metric. Its annotations tell how the files are read:

    - `str`, or none: the text exactly as it was written.
    - `int` or `float`: a number. A file with anything else is refused.
    - `list[str]`: several answers or tags. In a table, a cell that starts with `[` is a JSON
      array, and any other cell is one text.

    Args:
        function: The metric. It returns a number, or NaN to leave the item out.
        whole_set: Call the function with all truths and all predictions, as lists of the types
            above or as NumPy arrays. For intervals, it is called again on each resample.
        lower_is_better: Rank the lowest score first.
        bounds: The lowest and the highest score. A prediction that the function fails on gets
            the worse of the two.
        formula: The metric's definition in LaTeX, for its page.

    Returns:
        A subclass of `Task`, or without `function` a decorator that makes one.

    Raises:
        SealboardError: If the function does not take two arguments of types that can be read.

    Example:
        >>> from sealboard import evaluate
        >>> @task(bounds=(0, 1))
        ... def any_match(answers: list[str], prediction: str) -> float:
        ...     return prediction in answers
        >>> @any_match.also(whole_set=True, lower_is_better=True)
        ... def longest(answers: list[list[str]], predictions: list[str]) -> float:
        ...     return max(map(len, predictions))
        >>> reference = {"q1": ["NYC", "New York"], "q2": ["Paris"]}
        >>> evaluate(any_match(), {"q1": "NYC", "q2": "Lyon"}, {"reference": reference}).scores
        {'any-match': 0.5, 'longest': 4.0}
    """

    def make(function: Function) -> type[FunctionTask]:
        own = FunctionMetric(function, whole_set, lower_is_better, bounds, formula)
        numeric = [kind in (int, float) for kind in own.kinds]
        attributes = {
            "__doc__": own.metric.summary,
            "__module__": function.__module__,
            "name": own.name,
            "title": own.metric.title,
            "run_format": _RUN_FORMAT.format(**_FORMATS[own.kinds[1]]),
            "functions": [own],
            "metrics": [own.metric],
            "numeric_truth": numeric[0],
            "numeric_prediction": numeric[1],
            "verbatim": not all(numeric),
        }
        return type(function.__name__, (FunctionTask,), attributes)

    return make(function) if function else make


def _read_column(table: Table, column: str, kind: type) -> list[Any]:
    """Return a column's values as an `Argument.kind`, noting those that are not of that kind."""
    if kind is float:
        return list(read_numbers(table, column).tolist())
    if kind is int:
        whole = table.integers(column)
        what, remedy = f"the {column} is too large", "Keep it to 15 digits."
        table.error(what, remedy, np.abs(whole) > _LARGEST_EXACT, column)
        return list(whole.tolist())
    if isinstance(cells := table.columns[column], JsonCells):
        written = cells.values
    else:
        written = table.verbatim(column)
        written = written if kind is str else list(map(_parse_cell, written))
    values = [_texts(value, kind) for value in written]
    if kind is str:
        what = f"the {column} is a list or an object, but the task takes one text"
        remedy = "Give one text. For a task to take several, annotate its argument as list[str]."
    else:
        what = f"the {column} is not a list of texts"
        remedy = 'Write a JSON array, such as ["red", "round"], as json.dumps does.'
    table.error(what, remedy, [row for row, value in enumerate(values) if value is None], column)
    return values


def _parse_cell(text: str) -> Any:
    """Return the JSON array in a cell that starts with `[`, or else the text itself."""
    if not text.lstrip().startswith("["):
        return text
    try:
        return json.loads(text, parse_float=WrittenFloat, strict=False)
    except (ValueError, RecursionError):
        return {}  # Like any object, it is reported as not being a list.


def _texts(value: Any, kind: type) -> str | tuple[str, ...] | None:
    """Return a JSON value as a text or a tuple of texts, or None if `kind` does not allow it."""
    if isinstance(value, list) and kind is not str:
        flat = all(isinstance(element, str | int | float) for element in value)
        return tuple(map(as_written, value)) if flat else None
    if isinstance(value, list | dict):
        return None
    text = as_written(value)
    if kind is list:
        return (text,) if text else ()
    return text
