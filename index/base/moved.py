"""Keeps the pickles of version 0.1.0 loadable.

A pickle names each class by its module, and these modules have moved. Each gets a stand-in in
`sys.modules`, which imports nothing until a pickle asks it for a class.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

_FIELDS_ONLY = "types:SimpleNamespace"  # `DocumentClassifier.__setstate__` reads the old fields
MOVED: dict[str, dict[str, str]] = {
    "index.collection": {"Rating": "searcher:Rating"},
    "index.documents": {"Document": "searcher:Document"},
    "index.errors": {
        "SearcherError": "searcher:SearcherError",
        "DamagedFileError": "searcher:SearcherError",
    },
    "index.filters": {},
    "index.filters.tree": {"FilterError": "searcher:SearcherError"},
    "index.sync": {"Outcome": "searcher:Outcome"},
    "searcher.classification": {},
    "searcher.classification.classifier": {"Classifier": _FIELDS_ONLY, "Hubs": _FIELDS_ONLY},
    "searcher.classification.voting": {"Rule": _FIELDS_ONLY},
    "searcher.ranking": {"NoWordsError": "searcher:SearcherError"},
}
"""Old module, old class, and what stands for it: a public name, so that no later move matters."""


def register_moved_modules() -> None:
    for module in MOVED:
        stand_in = sys.modules[module] = ModuleType(module)
        vars(stand_in)["__getattr__"] = partial(_moved_class, module)


def _moved_class(module: str, name: str) -> object:
    if name not in MOVED[module]:
        raise AttributeError(f"module {module!r} has moved, and has no attribute {name!r}")
    home, _, successor = MOVED[module][name].partition(":")
    return getattr(import_module(home), successor)
