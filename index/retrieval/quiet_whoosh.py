"""Whoosh, without the warnings that Python gives when it compiles its old string escapes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quietly() -> Iterator[None]:
    """For importing the parts of Whoosh that a plain search does not need."""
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
