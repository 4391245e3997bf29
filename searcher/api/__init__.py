"""The Python API, through which the front ends do everything. `searcher` exports its names."""

from searcher.api.index import Index
from searcher.api.texts import compare, concepts

__all__ = ["Index", "compare", "concepts"]
