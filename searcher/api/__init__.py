"""The Python API, through which the command line and the web layer do everything.

What this file exports is public. The other modules serve only our own front ends, and may change.
"""

from searcher.api.index import Index
from searcher.api.texts import compare, concepts

__all__ = ["Index", "compare", "concepts"]
