"""A copy of the code in which one constant has another value."""

import ast
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from index.base.files import bundled

CHECKOUT = Path(__file__).parents[2]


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
        """With an assignment just after the constant's own."""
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


@contextmanager
def variant(change: Change | None) -> Iterator[Path]:
    """A folder to put on Python's path."""
    with tempfile.TemporaryDirectory() as scratch:
        code = Path(scratch)
        for package in "index", "rerank", "searcher", "benchmarks":
            shutil.copytree(CHECKOUT / package, code / package)
        (code / "searcher_data").symlink_to(bundled().resolve())
        if change:
            path = code.joinpath(*change.module.split(".")).with_suffix(".py")
            path.write_text(change.applied_to(path.read_text("utf-8")), "utf-8")
        yield code
