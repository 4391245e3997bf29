"""The fast candidate scorer, against Whoosh on its own codec, Whoosh on ours, and a plain loop.

All four get the same terms, weights and mean lengths. Whoosh's own codec rounds a length to one of
256 values, so its scorer reads the exact length from a stored field.
"""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.analysis.analysis import passage_rows
from index.backends.embedded.candidates import CandidateSource
from index.base.arrays import owners_of
from index.retrieval.codec import KEYWORDS, ArrayReader
from index.retrieval.filters.matching import matching
from index.retrieval.keyword_queries import KeywordRange
from index.retrieval.query_terms import K1, B, query_terms
from index.retrieval.quiet_whoosh import fields, query, reading, searching
from index.text.fields import FIELDS
from tests.index.retrieval.filters.oracle import FILLER, FILTERS, WORDS

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")


@dataclass
class Passage:
    id: str
    counts: dict

    def length(self, field):
        return sum(self.counts[field].values())


class Rivals:
    def __init__(self, collection, documents):
        with collection.snapshot() as snapshot:
            self.generation = generation = snapshot._generation
            live = generation.live.nonzero()[0]
            entries = snapshot.entries(generation.numbers[live])
        self.ids = dict(zip(live.tolist(), (entry.id for entry in entries), strict=True))
        self.documents = documents
        self.passages = [p for document in documents for p in self._passages_of(document)]
        self.means = {
            field: np.mean([p.length(field) for p in self.passages if p.length(field)])
            for field in FIELDS
        }
        readers = [ArrayReader(part.segment, part.live) for part in generation.parts]
        self.our_reader, self.stock_reader = reading.MultiReader(readers), self._stock_reader()
        self.places = np.concatenate(
            [
                owners_of(part.segment.offsets) + start
                for part, start in zip(generation.parts, generation.starts, strict=False)
            ]
        )

    def _passages_of(self, document):
        batch = self.generation.analyse([document.text])
        for row in passage_rows(batch.offsets):
            bags = {field: batch.views.field(field)[0].take(np.array([row])) for field in FIELDS}
            counts = {
                field: dict(zip(bag.terms.tolist(), bag.counts.tolist(), strict=True))
                for field, bag in bags.items()
            }
            yield Passage(document.id, counts)

    def _stock_reader(self):
        from whoosh.filedb.filestore import RamStorage

        schema = fields.Schema(
            id=fields.ID(stored=True),
            lengths=fields.STORED(),
            **{field: fields.KEYWORD(scorable=True) for field in FIELDS},
        )
        index = RamStorage().create_index(schema)
        with index.writer() as writer:
            for passage in [*self.passages, Passage("deleted", self.passages[0].counts)]:
                texts = {
                    field: "".join(f"{term} " * count for term, count in counts.items())
                    for field, counts in passage.counts.items()
                }
                lengths = {field: passage.length(field) for field in FIELDS}
                writer.add_document(id=passage.id, lengths=lengths, **texts)
        index.delete_by_term("id", "deleted")
        return index.reader()

    def saturated(self, count, field, length):
        return count / (count + K1 * (1 - B + B * length / self.means[field]))

    def fast(self, views, where):
        generation, allowed = self.generation, self.generation.live.copy()
        if where:
            segments = [part.segment for part in generation.parts]
            allowed &= matching(where, segments, generation.analyser.knowledge.concepts)
        source = CandidateSource(generation)
        by_row = source.bm25(views, 0, allowed[source._places])
        scores = np.maximum.reduceat(by_row, source._offsets[:-1])
        best = np.sort(scores[source.best_documents(by_row, 3)])[-3:]
        assert best.tolist() == np.sort(scores[scores > 0])[-3:].tolist()
        return [(self.ids[place], scores[place]) for place in scores.nonzero()[0]]

    def loop(self, terms, ids):
        for passage in (passage for passage in self.passages if passage.id in ids):
            score = 0
            for field, term, weight in terms:
                count = passage.counts[field].get(term, 0)
                score += count and weight * self.saturated(count, field, passage.length(field))
            if score:
                yield passage.id, score

    def stock(self, terms, ids):
        def length(searcher, row, field):
            return searcher.stored_fields(row)["lengths"][field]

        terms = [(field, str(term), weight) for field, term, weight in terms]
        allowed = [query.Term("id", id) for id in [*ids, "deleted"]]
        hits = self._search(self.stock_reader, terms, allowed, length)
        return [(hit["id"], hit.score) for hit in hits]

    def on_our_codec(self, terms, ids):
        def length(searcher, row, field):
            return searcher.doc_field_length(row, field)

        hits = self._search(self.our_reader, terms, None, length)
        found = [(self.ids[self.places[hit.docnum]], hit.score) for hit in hits]
        return [(id, score) for id, score in found if id in ids]

    def _search(self, reader, terms, allowed, length):
        from whoosh.scoring import FunctionWeighting

        def gain(searcher, field, _, matcher):
            return self.saturated(matcher.weight(), field, length(searcher, matcher.id(), field))

        clauses = query.Or([query.Term(field, term, boost=weight) for field, term, weight in terms])
        searcher = searching.Searcher(reader, FunctionWeighting(gain))
        hits = searcher.search(clauses, limit=None, filter=allowed and query.Or(allowed))
        return [] if allowed and len(allowed) == 1 else hits  # Whoosh ignores an empty filter


@pytest.fixture(scope="module")
def rivals(segmented):
    return Rivals(*segmented)


def by_best_passage(hits):
    return dict(sorted(hits, key=lambda hit: hit[1]))


@given(st.lists(st.sampled_from(WORDS + FILLER), min_size=1, max_size=12), st.none() | FILTERS)
def test_every_scorer_gives_each_document_the_same_score(rivals, words, filter):
    """And so the same top k, for every k."""
    views = rivals.generation.analyse([" ".join(words)]).views
    terms = [
        (field, int(term), float(weight))
        for field in FIELDS
        for term, weight in zip(
            *query_terms(views, 0, field, rivals.generation.frequencies), strict=True
        )
    ]
    ids = {d.id for d in rivals.documents if filter is None or filter.passes(d)}
    fast = dict(rivals.fast(views, filter and filter.where))
    for rival in (rivals.loop, rivals.stock, rivals.on_our_codec):
        assert by_best_passage(rival(terms, ids)) == pytest.approx(fast, rel=1e-5), rival.__name__


@given(st.lists(st.sampled_from(WORDS[2:]), min_size=3, max_size=6), st.integers(1, 10))
def test_whoosh_prunes_nothing_from_the_top_k_on_our_codec(rivals, words, k):
    terms = rivals.generation.analyse(words).views.words.terms.tolist()
    first, *others = [query.Term("words", term) for term in terms]
    searcher, both = searching.Searcher(rivals.our_reader), query.And([query.Or(others), first])
    top, every = ([hit.score for hit in searcher.search(both, limit=n)] for n in (k, None))
    assert top == pytest.approx(every[:k])


def test_whoosh_reads_the_terms_and_their_statistics(rivals):
    reader, field = rivals.our_reader, rivals.our_reader.schema["words"]
    terms = [field.from_bytes(term) for term in reader.lexicon("words")]
    assert terms == sorted(
        {term for passage in rivals.passages for term in passage.counts["words"]}
    )
    last = reader.readers[-1]
    assert sum(info.weight() for _, info in last.iter_field("words")) == last.field_length("words")


def test_our_range_finds_what_the_range_of_whoosh_does(rivals):
    searcher = searching.Searcher(rivals.our_reader)
    stock = query.TermRange(KEYWORDS, "id:=doc-1", "id:=doc-3", endexcl=True)
    found = list(searcher.docs_for_query(KeywordRange("id:=doc-1", "id:=doc-3")))
    assert found == list(searcher.docs_for_query(stock))
    assert len(found) == sum("doc-1" <= document.id < "doc-3" for document in rivals.documents)
