"""What the annotations of a metric's function ask for, and how to pass it such values."""

import builtins
import inspect
import typing
from collections import abc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import numpy.typing as npt

from sealboard.errors import fault

_Container = Callable[[Any], Any]

_SEQUENCES: dict[object, _Container] = {
    **dict.fromkeys([list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable], list),
    tuple: tuple,
}
_COLLECTIONS = _SEQUENCES | {set: set, abc.Set: set, frozenset: frozenset}
_SCALARS = {str: (str, np.str_), float: (float, np.floating), int: (int, np.integer)}
_DTYPES = {str: object, float: np.float64, int: np.int64}

_USUAL_NAMES = {
    **{name: getattr(m, name) for m in (typing, abc, npt) for name in m.__all__ if name != "test"},
    "typing": typing,
    "abc": abc,
    "np": np,
    "numpy": np,
    "npt": npt,
    "ndarray": np.ndarray,
    **vars(builtins),
}
"""Names that an annotation may use although they are imported only under `TYPE_CHECKING`."""

_ITEM_REMEDY = (
    "Annotate it as str, int, float, or list[str] for several answers or tags. "
    "To get all the items at once, use whole_set=True."
)
_SET_REMEDY = (
    "Annotate it as list[str], list[int], list[float], numpy.ndarray, "
    "or list[list[str]] for several answers or tags."
)


@dataclass(frozen=True)
class Argument:
    """The truth or the prediction, as a function wants it.

    Attributes:
        kind: The type of one item's value: `str`, `int`, `float`, `list` for several texts, or
            `object` for whichever of `str` and `list` was written.
        several: Makes the collection of one item's texts.
        whole: Makes the collection of all the items' values, for a function of the whole set.
    """

    kind: type
    several: _Container = list
    whole: _Container | None = None

    def convert(self, value: Any) -> Any:
        """Return one item's value, or the whole set's, as a copy that the function may change."""
        if self.whole is None:
            return self._one(value)
        return self.whole(list(map(self._one, value)) if self.has_lists else value)

    @property
    def has_lists(self) -> bool:
        """Tell whether an item may have several texts. They are held in a tuple."""
        return self.kind in (list, object)

    def _one(self, value: Any) -> Any:
        return self.several(value) if isinstance(value, tuple) else value


def arguments_of(function: Callable[..., Any], name: str, *, whole_set: bool) -> list[Argument]:
    """Return how the function of the metric `name` takes the truth and the prediction."""
    parameters = list(inspect.signature(function).parameters.values())
    if len(parameters) < 2 or any(p.default is p.empty for p in parameters[2:]):
        what = f"the metric {name} must take two arguments"
        raise fault(what, "Define it with the truth first, and then the prediction.")
    arguments = []
    for parameter in parameters[:2]:
        place = f"the annotation of '{parameter.name}' in the metric {name}"
        try:
            hint = _resolve(parameter, function)
        except (NameError, AttributeError, SyntaxError, TypeError):
            remedy = "Import the names in it at the top of the file, outside TYPE_CHECKING."
            raise fault(f"{place} cannot be resolved", remedy) from None
        if (argument := _whole_set(hint) if whole_set else _item(hint)) is None:
            what = f"{place} is a type that cannot be read from a file"
            raise fault(what, _SET_REMEDY if whole_set else _ITEM_REMEDY)
        arguments.append(argument)
    return arguments


def _resolve(parameter: inspect.Parameter, function: Callable[..., Any]) -> Any:
    """Evaluate one annotation alone, so that the function's others need not be resolvable."""
    if parameter.annotation is parameter.empty:
        return str
    names = _USUAL_NAMES | getattr(inspect.unwrap(function), "__globals__", {})
    holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
    hint = get_type_hints(holder, names, {})["hint"]
    if hint == npt.ArrayLike:  # Released tasks rely on numbers where it is quoted, else on text.
        return np.ndarray if isinstance(parameter.annotation, str) else npt.NDArray[np.str_]
    return hint


def _alternatives(hint: Any) -> list[Any]:
    """Return the types that an annotation allows, but for None, which is never passed."""
    if get_origin(hint) in (typing.Union, UnionType):
        return [one for member in get_args(hint) for one in _alternatives(member)]
    for attribute in ("__supertype__", "__value__"):  # NewType, and the `type` statement.
        if hasattr(hint, attribute) and get_origin(hint) is None:
            return _alternatives(getattr(hint, attribute))
    return [] if hint is NoneType else [hint]


def _item(hint: Any) -> Argument | None:
    return _widest([_one_item(one) for one in _alternatives(hint)])


def _one_item(hint: Any) -> Argument | None:
    origin = get_origin(hint) or hint
    if origin in (Any, object):
        return Argument(str)
    if origin in _COLLECTIONS:
        holds_text = _item(_element(hint)) == Argument(str)
        return Argument(list, _COLLECTIONS[origin]) if holds_text else None
    return Argument(kind) if (kind := _scalar(origin)) else None


def _whole_set(hint: Any) -> Argument | None:
    return _widest([_one_whole_set(one) for one in _alternatives(hint)])


def _one_whole_set(hint: Any) -> Argument | None:
    origin = get_origin(hint) or hint
    if origin in (np.ndarray, npt.NDArray):
        kind = _array_kind(hint)
        return Argument(kind, whole=partial(np.array, dtype=_DTYPES[kind]))
    # A bare `str` or `int` names the type of each item.
    item = _item(_element(hint) if origin in _SEQUENCES else hint)
    if item is None or (origin not in _SEQUENCES and item.has_lists):
        return None
    return Argument(item.kind, item.several, _SEQUENCES.get(origin, list))


def _element(hint: Any) -> Any:
    """Return the type of a collection's elements. A tuple of fixed length has none."""
    element, *rest = get_args(hint) or [Any]
    return element if rest in ([], [...]) else None


def _array_kind(hint: Any) -> type:
    """Return the type of an array's elements, which is `float` unless it says otherwise."""
    scalar = hint
    while inner := get_args(scalar):
        scalar = inner[-1]
        if kind := _scalar(get_origin(scalar) or scalar):
            return kind
    return str if scalar is np.object_ else float


def _scalar(hint: Any) -> type | None:
    if hint is bool or not isinstance(hint, type):
        return None
    return next((kind for kind, bases in _SCALARS.items() if issubclass(hint, bases)), None)


def _widest(alternatives: Sequence[Argument | None]) -> Argument | None:
    """Return the alternative of a union that accepts the most files, and an array before a list."""
    served = [argument for argument in alternatives if argument]
    if not served:
        return None
    order = [object, list, str, float, int]
    best = min(served, key=lambda a: (order.index(a.kind), not isinstance(a.whole, partial)))
    if best.kind is list and any(argument.kind is str for argument in served):
        return Argument(object, best.several, best.whole)
    return best
