"""The text that a view is about: one that was pasted, or an indexed document."""

from dataclasses import dataclass

from index.analysis.batch import Batch
from index.base.arrays import Ints
from index.text.documents import Document
from searcher.explanation.shown_concepts import ShownConcepts
from searcher.search.ranking import Queries, Ranker
from searcher.search.searching import phrase_of


@dataclass(frozen=True)
class Subject:
    document: Document
    block: Queries
    """Of this one text."""

    @property
    def analysed(self) -> Batch:
        return self.block.batch

    @classmethod
    def of(cls, ranker: Ranker, id: str | None, text: str | None = None) -> "Subject":
        if id is None:
            text = text or ""
            phrase = phrase_of(text)  # even one of stop words can be looked up
            analysed = ranker.snapshot.analyse([phrase]) if phrase else ranker.analyse_query(text)
            return cls(Document("", phrase or text), Queries(analysed))
        snapshot, doc_ids = ranker.snapshot, ranker.doc_ids_of([id])
        return cls(snapshot.documents(doc_ids)[0], Queries.stored(snapshot, doc_ids))

    def concepts(self, shown: ShownConcepts) -> Ints:
        """Those that are fit to describe it: by term weight, the highest first."""
        bags, idf = self.analysed.whole.field("concepts")
        ranked = bags.terms[(-bags.term_weights * idf).argsort(kind="stable")]
        return shown.telling_in(self.analysed, ranked)
