"""The text that a view is about: one that was pasted, or an indexed document."""

from dataclasses import dataclass

from index.analysis.batch import Batch
from index.text.documents import Document
from searcher.pipeline.ranking import Ranker
from searcher.web.served import exact_doc_ids


@dataclass(frozen=True)
class Subject:
    document: Document
    analysed: Batch
    key: int | None
    """None if it is not in the index."""

    @classmethod
    def of(cls, ranker: Ranker, id: str | None, text: str | None = None) -> "Subject":
        if id is None:
            return cls(Document("", text or ""), ranker.analyse_query(text or ""), None)
        snapshot = ranker.snapshot
        keys = exact_doc_ids(snapshot, [id])
        return cls(snapshot.documents(keys)[0], snapshot.batch(keys), int(keys[0]))

    def concepts(self, most: int | None = None) -> list[int]:
        """The weightiest first."""
        whole = self.analysed.whole
        order = (-whole.concepts.term_weights * whole.concept_idf).argsort(kind="stable")
        concepts: list[int] = whole.concepts.terms[order[:most]].tolist()
        return concepts
