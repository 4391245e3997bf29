"""Keep a user's own Python files from standing in for the modules that we import."""

import os
import sys

# `python -m searcher` puts the working folder first on the path, where `searcher` does not.
# Until it is off the path, only modules that the interpreter has loaded are safe to import.
if (
    sys.argv[:1] == ["-m"]
    and sys.orig_argv[-len(sys.argv)].removeprefix("-m") == "searcher"
    and not sys.flags.safe_path
    and os.path.dirname(__file__) != os.path.join(sys.path[0], "searcher")  # noqa: PTH118, PTH120
):
    del sys.path[0]

from importlib.util import find_spec
from pathlib import Path

for name, own_file in (("index", "retrieval"), ("rerank", "measures.py")):
    spec = find_spec(name)
    if spec and not spec.origin:  # a plain folder, such as an index, comes before a checkout's hook
        sys.path.append(str(Path(__file__).parents[1]))
        spec = find_spec(name)
    if spec and not (
        spec.origin and Path(spec.origin).with_name(own_file).exists() and spec.parent
    ):
        where = spec.origin or next(iter(spec.submodule_search_locations or []), name)
        raise ImportError(f"{where} hides searcher's own package `{name}`. Rename it")
