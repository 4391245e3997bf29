"""The text that a view is about: one that was pasted, or an indexed document."""

from dataclasses import dataclass

from index.analysis.batch import Batch
from index.base.doc_ids import DocId
from index.text.documents import Document
from searcher.pipeline.ranking import Ranker


@dataclass(frozen=True)
class Subject:
    document: Document
    analysed: Batch
    doc_id: DocId | None
    """None if it is not in the index."""

    @classmethod
    def of(cls, ranker: Ranker, id: str | None, text: str | None = None) -> "Subject":
        if id is None:
            return cls(Document("", text or ""), ranker.analyse_query(text or ""), None)
        snapshot = ranker.snapshot
        doc_ids = ranker.doc_ids_of([id])
        return cls(snapshot.documents(doc_ids)[0], snapshot.batch(doc_ids), doc_ids[0])

    def concepts(self, limit: int | None = None) -> list[int]:
        """By term weight, the highest first."""
        whole = self.analysed.whole
        order = (-whole.concepts.term_weights * whole.idf["concepts"]).argsort(kind="stable")
        concepts: list[int] = whole.concepts.terms[order[:limit]].tolist()
        return concepts
