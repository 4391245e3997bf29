"""Whoosh, without the warnings that Python gives on compiling its old string escapes.

Importing it takes longer than a search does, so only filters reach this module.
"""

import warnings

with warnings.catch_warnings():
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.filterwarnings("ignore", "invalid escape sequence", DeprecationWarning)
    from whoosh import fields, formats, matching, qparser, query, reading, searching
    from whoosh.codec import base as codec

__all__ = ["codec", "fields", "formats", "matching", "qparser", "query", "reading", "searching"]
