"""Any metric of scikit-learn, by name.

`sklearn.f1_score(average="macro")` is known as `sklearn.f1_score@average-macro`, which is safe in
a path or a URL. An item's row is its truth, then its prediction or its probabilities.
"""

import inspect
import math
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from sealboard.errors import fault, suggestion
from sealboard.metrics.base import Metric, Values

PREFIX = "sklearn."

_NAME = re.compile(r"(?:sklearn[.:](?:metrics\.)?)?(\w+)(?:\((.*)\)|@(.*))?", re.ASCII)
_ARGUMENT = re.compile(r"""\s*(\w+)\s*[-=]\s*['"]?([\w.-]+)['"]?\s*""", re.ASCII)
_LOWER_IS_BETTER = ("_loss", "_error", "_deviance")
_HIGHER_IS_BETTER = ("_score", "_corrcoef")
_TRUTHS = ("y_true", "y1", "labels_true")
_PREDICTIONS = ("y_pred", "y2", "labels_pred")
_WORDS = {"true": True, "false": False, "none": None}


@dataclass(frozen=True)
class Call:
    """A reduce that calls a function of `sklearn.metrics`."""

    function: str
    arguments: tuple[tuple[str, Any], ...]
    takes_probabilities: bool

    def __call__(self, rows: Values) -> float:
        """Return the score, or NaN where scikit-learn gives no single finite number."""
        function, arguments = _functions()[self.function], dict(self.arguments)
        truth, predicted = rows[:, 0], rows[:, -1]
        if self.takes_probabilities:
            truth, classes = truth.astype(np.intp), rows.shape[1] - 1
            predicted = rows[:, 1:] if classes > 2 else predicted
            if "labels" in inspect.signature(function).parameters:
                arguments.setdefault("labels", np.arange(classes))
        try:
            with warnings.catch_warnings(action="ignore"):
                score = function(truth, predicted, **arguments)
        except (ValueError, TypeError, IndexError, ArithmeticError):
            return math.nan
        return float(score) if np.ndim(score) == 0 and np.isfinite(score) else math.nan


def is_scikit_name(name: str) -> bool:
    """Tell a name that is meant for scikit-learn, without the cost of importing it."""
    match = _NAME.fullmatch(name.strip().lower())
    ending = match is not None and match[1].endswith(_LOWER_IS_BETTER + _HIGHER_IS_BETTER)
    return ending or name.strip().lower().startswith("sklearn")


def scikit_metric(name: str) -> Metric:
    """Return the metric of a name such as `sklearn.cohen_kappa_score(weights=quadratic)`."""
    match, functions = _NAME.fullmatch(name.strip().lower()), _functions()
    if not match or match[1] not in functions:
        known = [PREFIX + function for function in functions]
        raise fault(f"scikit-learn has no metric '{name}'", suggestion(name, known))
    function = match[1]
    parameters = list(inspect.signature(functions[function]).parameters)
    written = _arguments(match[2] or match[3] or "", function, parameters[2:])
    call = Call(
        function,
        tuple((key, _value(text)) for key, text in written.items()),
        takes_probabilities=parameters[1] not in _PREDICTIONS or "log_loss" in function,
    )
    shown = ", ".join(f"{key}={text}" for key, text in written.items())
    lower = function.endswith(_LOWER_IS_BETTER)
    escaped = function.replace("_", r"\_")
    return Metric(
        PREFIX + function + "".join(f"@{key}-{text}" for key, text in written.items()),
        function.replace("_", " ").capitalize() + (f" ({shown})" if shown else ""),
        f"What scikit-learn's {function} gives{f' with {shown}' if shown else ''}.",
        rf"\mathrm{{{escaped}}}(y, \hat{{y}})",
        lower_is_better=lower,
        bounds=(0.0 if lower else -math.inf, math.inf),
        reduce=call,
        library="scikit-learn",
    )


def check_usable(metric: Metric, perfect: Values) -> None:
    """Refuse a metric of scikit-learn that has no value even for a perfect run's rows."""
    varied = len(np.unique(perfect[:, 0])) > 1
    if isinstance(metric.reduce, Call) and varied and math.isnan(metric.reduce(perfect)):
        raise fault(
            f"{metric.name} gives no score on this kind of answers",
            "It may need arguments: with more than two classes, add @average-macro, or "
            "@multi_class-ovr for roc_auc_score.",
        )


@cache
def _functions() -> dict[str, Callable[..., Any]]:
    """Return the functions that compare truths with predictions, and have a known direction."""
    from sklearn import metrics

    names = [n for n in metrics.__all__ if n.endswith(_LOWER_IS_BETTER + _HIGHER_IS_BETTER)]
    found = {name: getattr(metrics, name) for name in names}
    return {
        n: f for n, f in found.items() if next(iter(inspect.signature(f).parameters)) in _TRUTHS
    }


def _arguments(text: str, function: str, allowed: list[str]) -> dict[str, str]:
    found = {}
    for part in filter(str.strip, re.split("[,@]", text)):
        if not (match := _ARGUMENT.fullmatch(part)):
            raise fault(
                f"the arguments of {function} cannot be read",
                f"Give single words or numbers, as in {PREFIX}f1_score@average-macro.",
            )
        if match[1] not in allowed:
            raise fault(f"{function} has no argument '{match[1]}'", suggestion(match[1], allowed))
        found[match[1]] = match[2]
    return dict(sorted(found.items()))


def _value(text: str) -> object:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return _WORDS.get(text, text)
