"""The documents that a search is to be like, or unlike."""

from dataclasses import dataclass

import numpy as np

from index.backends.collection import Filter
from index.base.arrays import union
from index.base.doc_ids import DocId, DocIds
from index.base.errors import SearcherError
from index.text.documents import Document
from searcher.pipeline.ranking import Ranker

MAX_EXAMPLES = 10_000  # of each kind: a few hundred MB once analysed


@dataclass(frozen=True)
class Examples:
    """As the user names them."""

    given: tuple[str | Document, ...] = ()
    """Ids, or documents that need not be in the index."""
    where: str | None = None
    """A filter, whose documents are examples too."""

    def __bool__(self) -> bool:
        return bool(self.given) or self.where is not None

    def found(self, ranker: Ranker) -> tuple[DocIds, list[Document]]:
        """Those in the index and the others, each once."""
        doc_ids = ranker.doc_ids_of([each for each in self.given if isinstance(each, str)])
        outside = {each.text: each for each in self.given if isinstance(each, Document)}
        passing = np.empty(0, DocId)
        if self.where is not None:
            passing = ranker.snapshot.doc_ids(Filter(self.where))
            if not len(passing):
                raise SearcherError(f"no document passes {self.where!r}. Widen that filter")
        doc_ids = union(doc_ids, passing)
        if (count := len(doc_ids) + len(outside)) > MAX_EXAMPLES:
            raise SearcherError(f"there are {count:,} examples. Give at most {MAX_EXAMPLES:,}")
        return doc_ids, list(outside.values())

    def texts(self, ranker: Ranker) -> tuple[str, ...]:
        doc_ids, outside = self.found(ranker)
        return tuple(each.text for each in [*ranker.snapshot.documents(doc_ids), *outside])
