"""The optional part of a knowledge base that ESA reads: the words and links of every article."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy.sparse import csr_array

from index.base.arrays import Ints, Vector
from index.base.errors import SearcherError
from index.base.files import ArrayFile, require_format, write_arrays

ARTICLES = "articles.arrays"
FORMAT = 1
_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Articles:
    """The words and links of pages, which are numbered with the concepts first."""

    stems: Ints
    """The sorted stem keys."""
    idf: Vector
    weights: Any
    """A sparse matrix of stems by pages. Each column is an article's unit tf-idf vector."""
    links: Any
    """A sparse, symmetric matrix of the links between pages."""

    @classmethod
    def open(cls, folder: Path) -> "Articles":
        if not (folder / ARTICLES).exists():
            raise SearcherError(
                "this knowledge base lacks the articles' words, which ESA needs",
                "Build one with `searcher kb build DUMP --esa --out DIR`, then run `searcher "
                "index --kb DIR`",
            )
        file = ArrayFile.open(folder / ARTICLES)
        require_format(file.facts["format"], FORMAT, str(file.path))
        weights, links = (
            csr_array(tuple(file[f"{name}.{part}"] for part in _PARTS), tuple(file.facts[name]))
            for name in ("weights", "links")
        )
        return cls(file["stems"], file["idf"], weights, links)

    def save(self, folder: Path) -> None:
        arrays: dict[str, Any] = {"stems": self.stems, "idf": self.idf}
        facts: dict[str, Any] = {"format": FORMAT}
        for name, matrix in ("weights", self.weights), ("links", self.links):
            arrays |= {f"{name}.{part}": getattr(matrix, part) for part in _PARTS}
            facts[name] = [int(size) for size in matrix.shape]
        write_arrays(folder / ARTICLES, arrays, facts)
