"""The other values to try for each constant, and a copy of the code that has one of them."""

import ast
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from benchmarks.pages import CHECKOUT
from index.base.files import bundled


@dataclass(frozen=True)
class Change:
    module: str
    name: str
    value: str
    """As source code."""

    @classmethod
    def parse(cls, text: str) -> "Change":
        module, _, assignment = text.partition(":")
        name, value = assignment.split("=", 1)
        return cls(module, name, value)

    @property
    def shipped(self) -> str:
        return str(getattr(import_module(self.module), self.name))

    @property
    def alters_indexes(self) -> bool:
        return self.module.startswith(("index.text", "index.analysis", "index.knowledge"))

    def applied_to(self, source: str) -> str:
        """Return the source with an assignment just after the constant's own."""
        definition = next(
            statement
            for statement in ast.parse(source).body
            if isinstance(statement, ast.Assign | ast.AnnAssign)
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and node.id == self.name
        )
        lines = source.split("\n")
        lines.insert(definition.end_lineno, f"{self.name} = {self.value}")
        return "\n".join(lines)


def _vary(module: str, **values: list[object]) -> list[Change]:
    return [Change(module, name, repr(value)) for name, own in values.items() for value in own]


TRIALS = [
    *_vary(
        "index.retrieval.fusion",
        TERM_OVERSAMPLING=[1, 4],
        VECTOR_OVERSAMPLING=[2, 10],
        BM25_WEIGHT=[0, 0.15, 0.6],
        PASSAGE_SHARE=[0, 0.5],
        MAX_PASSAGE_SHARE=[0.5, 5],
    ),
    *_vary(
        "index.retrieval.query_terms",
        MAX_TERMS=[{"words": 14, "concepts": 4}, {"words": 56, "concepts": 16}],
        FIELD_BOOSTS=[{"words": 1, "concepts": 0}, {"words": 1, "concepts": 1}],
    ),
]


@contextmanager
def variant(change: Change | None) -> Iterator[Path]:
    """Yield a folder with the changed code, to put on Python's path."""
    with tempfile.TemporaryDirectory() as scratch:
        code = Path(scratch)
        for package in "index", "rerank", "searcher", "benchmarks":
            shutil.copytree(CHECKOUT / package, code / package)
        (code / "searcher_data").symlink_to(bundled().resolve())
        if change:
            path = code.joinpath(*change.module.split(".")).with_suffix(".py")
            path.write_text(change.applied_to(path.read_text("utf-8")), "utf-8")
        yield code
