"""The text that a view is about: one that was pasted, or an indexed document."""

from dataclasses import dataclass

from index.analysis.batch import Batch
from index.base.arrays import Ints
from index.base.doc_ids import DocId
from index.text.documents import Document
from searcher.pipeline.ranking import Ranker
from searcher.pipeline.shown_concepts import ShownConcepts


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

    def concepts(self, shown: ShownConcepts) -> Ints:
        """Those that are fit to describe it: by term weight, the highest first."""
        bags, idf = self.analysed.whole.field("concepts")
        ranked = bags.terms[(-bags.term_weights * idf).argsort(kind="stable")]
        return shown.telling_in(self.analysed, ranked)
