"""Every public function and method documents its arguments and its result."""

import inspect
import re
from dataclasses import is_dataclass

import searcher


def public_callables():
    index = searcher.Index("unopened")
    parts = [name for name, _ in inspect.getmembers(searcher.Index, inspect.isdatadescriptor)]
    parts = [type(getattr(index, name)) for name in parts if not name.startswith("_")]
    for public in [*(getattr(searcher, name) for name in searcher.__all__), *parts]:
        if inspect.isfunction(public):
            yield public.__name__, public
        elif inspect.isclass(public) and not is_dataclass(public):
            for name, member in inspect.getmembers(public, inspect.isfunction):
                if not name.startswith("_") and member.__module__.startswith(("searcher", "index")):
                    yield f"{public.__name__}.{name}", member


def lacks(function):
    """Return what the docstring should say, and does not."""
    text = inspect.getdoc(function) or ""
    signature = inspect.signature(inspect.unwrap(function))
    arguments = [name for name in signature.parameters if name != "self"]
    missing = [name for name in arguments if not re.search(rf"^    \**{name}: ", text, re.M)]
    says_result = re.search(r"^Returns:|^Yields:|\b([Rr]eturn|Yield) ", text, re.M)
    if not text or not (says_result or signature.return_annotation is None):
        missing.append("its result")
    return missing


def test_public_docstrings_name_every_argument_and_the_result():
    assert {name: gaps for name, each in public_callables() if (gaps := lacks(each))} == {}
