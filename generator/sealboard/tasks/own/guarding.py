"""Hiding the messages of a plug-in's exceptions, because they can quote an answer."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from typing import Any

from sealboard.errors import Problem, SealboardError, describe_crash, fault
from sealboard.metrics.base import Additive, FirstOrder, Metric, Values, mean
from sealboard.metrics.scikit import Call
from sealboard.tasks.base import AnyTask

_METHODS = (
    *("read_public", "read_run", "read_reference", "items", "score"),
    *("derive_public", "check_public", "sample_run", "constant_scores"),
    *("review_reference", "public_options", "public_from_run"),
    *("divide", "division_items", "select", "usage"),
)
_REQUIRED_ATTRIBUTES = ("name", "title", "run_format", "roles", "metrics")
_METRIC_NAME = re.compile(r"[a-z0-9][a-z0-9._@-]{0,99}")


class CrashError(SealboardError):
    """A task's code raised an unexpected exception."""


@contextmanager
def hiding_errors(
    who: str,
    remedy: str = "Correct the task's code, or tell its author.",
    trusted: tuple[type[Exception], ...] = (SealboardError,),
) -> Iterator[None]:
    """Re-raise any exception that is not `trusted` as a CrashError with only its type and place."""
    try:
        yield
    except trusted:
        raise
    except (Exception, SystemExit) as error:
        raise CrashError(Problem(f"{who} failed: {describe_crash(error)}", remedy)) from None


def guard(kind: type[AnyTask], **attributes: object) -> type[AnyTask]:
    """Return a task like this one, whose methods and reduces raise only SealboardErrors."""
    _refuse_missing(sorted(kind.__abstractmethods__))

    def metric(task: AnyTask, name: str) -> Metric:
        return _guard_metric(_guarded(kind.metric)(task, name))

    def start(task: AnyTask, options: Mapping[str, object] | None = None) -> None:
        _guarded(kind.__init__)(task, options)
        _refuse_missing([name for name in _REQUIRED_ATTRIBUTES if not getattr(task, name, None)])
        task.metrics = list(map(_guard_metric, task.metrics))

    methods = {name: _guarded(getattr(kind, name)) for name in _METHODS}
    own = {"__doc__": kind.__doc__, "__init__": start, "metric": metric}
    return type(kind.__name__, (kind,), methods | own | attributes)


def _refuse_missing(names: Sequence[str]) -> None:
    if names:
        raise fault(f"the task does not define: {', '.join(names)}", "See sealboard.plugin.Task.")


def _guard_metric(metric: Metric) -> Metric:
    if not isinstance(metric, Metric) or not _METRIC_NAME.fullmatch(metric.name):
        what = "each metric must be a Metric whose name can be a folder of the site"
        raise fault(what, "Name it with a-z, 0-9, '.', '_', '-' and '@'.")
    if metric.reduce is mean or isinstance(metric.reduce, Call):
        return metric
    weighted = metric.reduce_weighted and _guarded(metric.reduce_weighted)
    return replace(metric, reduce=_guard_reduce(metric.reduce), reduce_weighted=weighted)


def _guard_reduce(reduce: Callable[[Values], float]) -> Callable[[Values], float]:
    """Guard a reduce, and keep its form, which decides how it is resampled."""
    if isinstance(reduce, Additive):
        return Additive(_guarded(reduce.statistics), _guarded(reduce.score_from_sums))
    if isinstance(reduce, FirstOrder):
        return FirstOrder(_guarded(reduce.score_and_influences))
    return _guarded(reduce)


def _guarded(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        with hiding_errors("the task"):
            return function(*arguments, **named)

    return call
