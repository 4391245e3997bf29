"""Where the files of `data/` are, in a checkout and in an installed wheel alike."""

from importlib import import_module
from pathlib import Path


def bundled(*parts: str) -> Path:
    return Path(import_module("searcher_data").__path__[0], *parts)
