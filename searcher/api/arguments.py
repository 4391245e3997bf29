"""Checks the arguments of public calls against their annotations, to name a slip where it is made.

A library such as typeguard would add its import to every cold search, and would refuse what users
rightly pass: NumPy's numbers for ours, and a pandas column for a list.
"""

import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin

from index.base.errors import SearcherError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_ID_ARGUMENTS = {"id", "ids", "id_a", "id_b", "like", "unlike"}  # A file's path is its id.
_ACCEPTED: dict[Any, Any] = {int: Integral, float: Real, bool: object, tuple: Iterable}
_NAMES: dict[Any, str] = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    tuple: "a pair",
    NoneType: "None",
    os.PathLike: "a path",
    Callable: "a function",
    Mapping: "a dict",
    Iterable: "a list",
    Sequence: "a list",
}


class WrongTypeError(SearcherError, TypeError):
    """An argument has the wrong type."""


def check_methods(cls: type[Result]) -> type[Result]:
    """Apply `check_arguments` to a class's constructor and public methods, inherited ones too."""
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            checked = check_arguments(method)
            # Pickle finds a function by these names, when a server sends it to a worker.
            checked.__module__, checked.__qualname__ = cls.__module__, f"{cls.__qualname__}.{name}"
            setattr(cls, name, checked)
    return cls


def check_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function raise `WrongTypeError` for an argument that its annotation rules out.

    Where a list is wanted, a lone item is passed on as a list of one.
    """

    @cache
    def read_parameters() -> tuple[list[str], str | None, dict[str, Sequence[Any]]]:
        """Return the positional names, the name of `*arguments`, and the kinds that each takes."""
        every = inspect.signature(function).parameters.values()
        positional = [each.name for each in every if each.kind < each.VAR_POSITIONAL]
        rest = next((each.name for each in every if each.kind is each.VAR_POSITIONAL), None)
        return positional, rest, {each.name: _list_kinds(each.annotation) for each in every}

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Result:
        # An argument that fits no parameter is passed on, so the call gives Python's usual message.
        positional, rest, kinds = read_parameters()
        given = zip(positional, arguments, strict=False)
        first = [_check(name, value, kinds[name], f"`{name}`") for name, value in given]
        more = arguments[len(first) :]
        for name in filter(kinds.__contains__, keywords):
            keywords[name] = _check(name, keywords[name], kinds[name], f"`{name}`")
        return function(
            *first, *(_check_items(rest, more, kinds[rest]) if rest else more), **keywords
        )

    return checked


def _check(name: str, value: Any, kinds: Sequence[Any], subject: str) -> Any:
    """Return the value as the function should get it, or raise."""
    if type(value) in kinds or inspect.Parameter.empty in kinds:  # This settles most calls.
        return value
    if isinstance(value, os.PathLike) and name in _ID_ARGUMENTS:
        value = os.fspath(value)
    lists = [kind for kind in kinds if get_origin(kind) in (Iterable, Sequence)]
    if any(_is_instance(value, kind) for kind in kinds if kind not in lists):
        return value
    items = [item for kind in lists for item in _list_kinds(get_args(kind)[0])]
    is_frame = hasattr(value, "columns")  # Iterating over one would give its column names.
    if lists and isinstance(value, Iterable) and not (is_frame or isinstance(value, str | bytes)):
        if object in items:
            return value
        checked = _check_items(name, value, items)
        # What has no length may be a long stream, so its items are checked as they are read.
        is_lazy = not isinstance(value, Sized) and get_origin(lists[0]) is Iterable
        return checked if is_lazy else [*checked]
    if not is_frame and any(_is_instance(value, item) for item in items):
        return [value]
    wanted = " or ".join(dict.fromkeys(map(_describe_kind, kinds)))
    given = "a data frame" if is_frame else f"{reprlib.repr(value)} ({type(value).__name__})"
    raise WrongTypeError(f"{subject} must be {wanted}, not {given}", _advise(value, kinds, items))


def _check_items(name: str, values: Iterable[Any], kinds: Sequence[Any]) -> Iterator[Any]:
    for at, value in enumerate(values):
        yield _check(name, value, kinds, f"item {at} of `{name}`")


def _list_kinds(annotation: Any) -> Sequence[Any]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]


def _is_instance(value: object, annotation: Any) -> bool:
    kind = get_origin(annotation) or annotation
    if kind in (inspect.Parameter.empty, Any) or not isinstance(kind, type):
        return True
    if kind is tuple and isinstance(value, str):
        return False
    return isinstance(value, _ACCEPTED.get(kind, kind))


def _describe_kind(annotation: Any) -> str:
    kind = get_origin(annotation) or annotation
    return _NAMES.get(kind) or f"{'an' if kind.__name__[0] in 'AEIOU' else 'a'} {kind.__name__}"


def _advise(value: object, kinds: Sequence[Any], items: Sequence[Any]) -> str | None:
    """Return the remedy for one of the usual slips."""
    if hasattr(value, "columns") and str in items:
        return 'Give one of its columns, such as frame["text"]'
    if str not in kinds or os.PathLike[str] in kinds:
        return None
    if isinstance(value, os.PathLike):
        return "To use a file's text, give read_query(str(path)).text"
    if isinstance(value, bytes):
        return "Decode it"
    if isinstance(value, float) and value != value:
        return 'Fill the gaps in a column with fillna("")'
    return "Convert it with str()" if isinstance(value, Real) else None
