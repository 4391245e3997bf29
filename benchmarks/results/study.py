"""What a section works with: the data sets, their indexes, and the page that it writes to."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.fitting.examples import Examples
from benchmarks.pages import write_plot, write_table
from index.base.errors import SearcherError
from searcher import Document, Index
from searcher.cli.output import say
from searcher.evaluation.datasets import Dataset, build_index, open_index
from searcher.evaluation.reports import Plot
from searcher.search.engine import Engine


@dataclass(frozen=True)
class Study:
    data: Path
    """With a folder for each data set."""
    indexes: Path
    docs: Path
    esa: Path | None = None
    """A knowledge base that was built with `--esa`."""
    debian: Path | None = None
    """With the manual pages that `learned` is fitted to."""
    manuals: Path | None = None
    """A folder of PDFs."""
    asreview: Path | None = None
    """The Python of an environment that has ASReview. By default, this one."""

    def examples(self, *, encoder: bool = False) -> Examples:
        if self.debian is None:
            raise SearcherError(
                "this section fits a model. Give --debian: see docs/internals/learned.md"
            )
        return Examples(self.data, self.debian, encoder, self.indexes / "evidence")

    def dataset(self, name: str, *, encoder: bool = False, kb: str | None = None) -> Dataset:
        return Dataset(self.data / name, kb=kb, encoder=encoder, warn=say)

    def index(self, name: str, *, encoder: bool = False) -> AbstractContextManager[Engine]:
        """Of a data set's documents. One that is there already is used as it is."""
        location = self.indexes / (f"{name}-enc" if encoder else name)
        if not location.exists():
            dataset = self.dataset(name, encoder=encoder)
            draft = location.with_name(f"{location.name}.draft")  # an interrupted run resumes it
            build_index(draft, dataset, [dataset.documents or self.data / name])
            draft.rename(location)
        return open_index(str(location))

    def index_of(self, name: str, documents: Iterable[Document], *, encoder: bool) -> Index:
        """Return a kept index of these documents, for the caller to close."""
        index = Index(self.indexes / (f"{name}-enc" if encoder else name))
        index.add(documents)
        index.update(encoder=encoder)
        return index

    def table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        write_table(self.docs / "results.md", name, header, rows)

    def plot(self, plot: Plot) -> None:
        write_plot(self.docs, plot)
