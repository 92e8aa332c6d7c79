"""A function of a truth and a prediction as a metric."""

import inspect
import math
import numbers
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import Report, SealboardError, fault
from sealboard.metrics.base import Metric
from sealboard.tasks.own.annotations import Argument, arguments_of
from sealboard.tasks.own.guarding import hiding_errors

Function = Callable[[Any, Any], float]

METRIC_FAILED = "metric-failed"
"""The code of the warning that a function failed on a run's predictions."""

_WORST = "Such items get the worst score. Have the function return one for any prediction."
_NO_SCORE = "The run has no score on it. Have the function return one for any prediction."
_HINT = "Correct it. Its arguments are text, unless they are annotated as int, float or list[str]."


@dataclass
class FunctionMetric:
    """A function, with the arguments that `task` or `also` was given for it."""

    function: Function
    whole_set: bool
    lower_is_better: bool
    bounds: tuple[float, float]
    formula: str
    _last: tuple[object, float] = field(default=(None, math.nan), init=False, repr=False)
    """The rows that `values` last returned, and their score. It saves `reduce` a slow call."""

    @cached_property
    def name(self) -> str:
        """Return the function's name as a metric's, which is also a folder of the site."""
        name = self.function.__name__.lower().strip("_").replace("_", "-")
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", name):
            raise fault("a metric's function needs a plain name", "Use a-z, 0-9 and _.")
        return name

    @cached_property
    def arguments(self) -> list[Argument]:
        """Return how the function takes the truth and the prediction."""
        return arguments_of(self.function, self.name, whole_set=self.whole_set)

    @property
    def kinds(self) -> tuple[type, ...]:
        """Return the `Argument.kind` of the truth and of the prediction."""
        return tuple(argument.kind for argument in self.arguments)

    @cached_property
    def metric(self) -> Metric:
        """Return the metric, which the function's docstring describes."""
        title = self.name.replace("-", " ").capitalize()
        summary = " ".join(
            (inspect.getdoc(self.function) or f"The benchmark's own {self.name}.").split()
        )
        called = rf"\text{{{self.name}}}"
        formula = rf"\frac{{1}}{{n}} \sum_{{i=1}}^{{n}} {called}(y_i, \hat{{y}}_i)"
        described = self.name, title, summary
        if not self.whole_set:
            return Metric(*described, self.formula or formula, self.lower_is_better, self.bounds)
        formula = self.formula or rf"{called}(y, \hat{{y}})"
        return Metric(*described, formula, self.lower_is_better, self.bounds, self._reduce)

    def values(
        self, truths: Sequence[Any], predictions: Sequence[Any], report: Report
    ) -> NDArray[Any]:
        """Return each item's score, or for a function of the whole set its (truth, prediction).

        An error that a prediction causes would tell of that item's answer, and without
        `live-scores` for no attempt. So that item gets the worst score, or else the run gets none.
        """
        if self.whole_set:
            score, failure = self._score_or_failure(truths, predictions)
            if failure:
                report.warn(failure, _NO_SCORE, code=METRIC_FAILED)
            rows = object_rows(truths, predictions)
            rows.flags.writeable = False
            self._last = rows, score
            return rows
        scores, failures = zip(*map(self._score_or_failure, truths, predictions), strict=True)
        values, failed = np.array(scores), np.array(list(map(bool, failures)))
        if not failed.any():
            return values
        worst = self.bounds[self.lower_is_better]
        remedy = _WORST if math.isfinite(worst) else _NO_SCORE
        report.warn(next(filter(None, failures)), remedy, code=METRIC_FAILED)
        return np.where(failed, worst, values) if math.isfinite(worst) else values * math.nan

    def _reduce(self, rows: NDArray[Any]) -> float:
        """Return the score, or NaN where the function fails, as on a resample of one class."""
        last, score = self._last
        if rows is last:
            return score
        try:
            return self._call(*rows.T.tolist()) if len(rows) else math.nan
        except SealboardError:
            return math.nan

    def _score_or_failure(self, truth: Any, prediction: Any) -> tuple[float, str]:
        """Return the score, or NaN and why. Raise if the function fails on a right answer too."""
        try:
            return self._call(truth, prediction), ""
        except SealboardError as error:
            if len(set(self.kinds)) == 1 or set(self.kinds) == {int, float}:
                self._call(truth, truth)
            return math.nan, error.problems[0].what

    def _call(self, truth: Any, prediction: Any) -> float:
        first, second = self.arguments
        truth, prediction = first.convert(truth), second.convert(prediction)
        with hiding_errors(f"the metric {self.name}", _HINT, trusted=()):
            value = self.function(truth, prediction)
        if not isinstance(value, numbers.Real | np.bool_):
            raise fault(f"the metric {self.name} gave something other than a number", "Return one.")
        score, (low, high) = float(value), self.bounds
        if math.isinf(score) or score < low - 1e-9 or score > high + 1e-9:
            what = f"the metric {self.name} gave a number that is infinite or out of its bounds"
            raise fault(what, "Correct the function or its bounds.")
        return score


def object_rows(truths: Sequence[Any], predictions: Sequence[Any]) -> NDArray[np.object_]:
    """Return an (n, 2) array of objects, in which an item's tuple of texts stays one element."""
    return np.column_stack([np.fromiter(c, object, len(c)) for c in (truths, predictions)])
