"""The switch between the compiled core and plain NumPy.

A kernel is a plain function that marks a loop worth compiling. If the extension beside its module
was built (`_bags.pyx` beside `bags.py`), the function of the same name there takes its place.
"""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

SWITCH = "SEARCHER_COMPILED"
"""The environment variable that turns the compiled core off, when it is 0."""

_plain: dict[Callable[..., Any], Callable[..., Any]] = {}


def kernel(function: Function) -> Function:
    """Return the function's compiled twin, or the function itself if there is none."""
    if (extension := _extension_of(function.__module__)) is None:
        return function
    if (compiled := getattr(extension, function.__name__, None)) is None:
        raise ImportError(f"{extension.__file__} is out of date. Install searcher again")
    _plain[compiled] = function
    return cast(Function, compiled)


def plain(function: Function) -> Function:
    """Return a kernel's NumPy version, which is the oracle of the compiled one."""
    return cast(Function, _plain.get(function, function))


def is_compiled() -> bool:
    """Return whether the kernels that have been imported are the compiled ones."""
    return bool(_plain)


@cache
def _extension_of(module: str) -> ModuleType | None:
    if os.environ.get(SWITCH) == "0":
        return None
    package, _, name = module.rpartition(".")
    try:
        return import_module(f"{package}._{name}")
    except ImportError:  # It was not built, or this machine cannot load it.
        return None
