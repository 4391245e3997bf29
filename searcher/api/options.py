"""The keyword options of a search, declared once for all the methods that take them."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar, get_args

from index.readers import id_of
from index.store.collection import Filter
from index.text.documents import Document
from searcher.feedback.examples import Examples
from searcher.search.ranking import Request

StrPath = str | os.PathLike[str]
Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")

_PASSED_ON = {field.name for field in fields(Request)} - {"like", "unlike"}
"""The options that a `Request` takes as they are. It holds examples as texts, not as ids."""


class RelatedOptions(TypedDict, total=False):
    """The keyword options of `related` and `related_many`, which `search` takes too.

    Attributes:
        where: A filter that the hits must pass, such as `label:sport AND NOT "own goal"`.
        measure: A measure's name, or a model file. By default, the index's own.
        rerank: If False, keep the candidates' BM25 order and scores. The default is True.
        min_score: Leave out the documents that score less.
        explain: If True, give each hit an explanation and an excerpt.
        fold_copies: If True, list near-copies as one hit, whose `copies` names the others.
        excerpts: If True, give each hit an excerpt. If "passages", only each that has a `passage`.
    """

    where: str | None
    measure: StrPath | None
    rerank: bool
    min_score: float | None
    explain: bool
    fold_copies: bool
    excerpts: bool | Literal["passages"]


class SearchOptions(RelatedOptions, total=False):
    """The keyword options of `search` and `search_many`: those of `RelatedOptions`, and these.

    Attributes:
        under: An indexed folder. Only the documents in it are searched.
        like: Examples of what is wanted: ids, or documents that need not be in the index.
        unlike: Examples of what is not wanted, in the same forms.
        like_where: A filter. The documents that pass it join `like`.
        unlike_where: A filter. The documents that pass it join `unlike`.
        margin: If True, set the `margin` of each hit: how far its score lies above those of its
            and the query's other neighbours. This costs one more search for each hit.
    """

    under: StrPath | None
    like: Sequence[str | Document]
    unlike: Sequence[str | Document]
    like_where: str | None
    unlike_where: str | None
    margin: bool


def expand_options(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make `**options: Unpack[...]` act like named arguments.

    `help` and `inspect.signature` show each option with its default, and an unknown keyword
    raises `TypeError`.
    """
    signature = inspect.signature(method)
    *parameters, options = signature.parameters.values()
    (declared,) = get_args(options.annotation)
    for name, annotation in declared.__annotations__.items():
        default = getattr(Request, name, None)
        keyword = inspect.Parameter(name, options.KEYWORD_ONLY, default=default)
        parameters.append(keyword.replace(annotation=annotation))
    names = {each.name for each in parameters}

    @wraps(method)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if unknown := keywords.keys() - names:
            name = method.__name__
            raise TypeError(f"{name}() got an unexpected keyword argument {min(unknown)!r}")
        return method(*arguments, **keywords)

    vars(checked)["__signature__"] = signature.replace(parameters=parameters)
    return checked


def parse_request(top: int, options: RelatedOptions) -> tuple[Request, str | None]:
    """Return the request that the options make, without its examples, and their measure."""
    given: dict[str, Any] = dict(options)
    under = given.get("under")
    doc_filter = Filter(given.get("where"), None if under is None else id_of(Path(under)))
    same = {name: given[name] for name in given.keys() & _PASSED_ON}
    return Request(top=top, doc_filter=doc_filter, **same), optional_path(given.get("measure"))


def parse_examples(options: SearchOptions) -> tuple[Examples, Examples]:
    """Return the liked and the unliked examples."""

    def parse(given: Sequence[str | Document], where: str | None) -> Examples:
        return Examples((given,) if isinstance(given, str | Document) else tuple(given), where)

    return (
        parse(options.get("like", ()), options.get("like_where")),
        parse(options.get("unlike", ()), options.get("unlike_where")),
    )


def optional_path(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)


def as_items(items: Iterable[Item]) -> Iterable[Item | str]:
    """Return the items, taking a lone string as one item and not as its letters."""
    return [items] if isinstance(items, str) else items
