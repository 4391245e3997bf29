"""Raise a clear error when a user's own `index.py` or `rerank.py` hides our package."""

from importlib.util import find_spec
from pathlib import Path

for name, own_file in (("index", "retrieval"), ("rerank", "catalogue.py")):
    spec = find_spec(name)
    if spec and not (
        spec.origin and Path(spec.origin).with_name(own_file).exists() and spec.parent
    ):
        where = spec.origin or next(iter(spec.submodule_search_locations or []), name)
        raise ImportError(f"{where} hides searcher's own package `{name}`. Rename it")
