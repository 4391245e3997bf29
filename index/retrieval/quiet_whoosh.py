"""Whoosh, without the warnings that Python gives when it compiles its old string escapes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quietly() -> Iterator[None]:
    """Silence those warnings while importing a part of Whoosh that is not listed here."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        warnings.filterwarnings("ignore", "invalid escape sequence", DeprecationWarning)
        yield


with quietly():
    from whoosh import (
        collectors,
        fields,
        formats,
        idsets,
        index,
        matching,
        query,
        reading,
        scoring,
        searching,
        writing,
    )
    from whoosh.codec import base as codec

__all__ = [
    "codec",
    "collectors",
    "fields",
    "formats",
    "idsets",
    "index",
    "matching",
    "query",
    "quietly",
    "reading",
    "scoring",
    "searching",
    "writing",
]
