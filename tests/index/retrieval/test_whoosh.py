"""Our collector, against Whoosh's stock one on the same index, Whoosh's codec, and a plain loop."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.analysis.analysis import Text
from index.analysis.rows import passage_rows
from index.retrieval.collector import ArrayCollector, RowSet
from index.retrieval.filters.queries import KeywordRange
from index.retrieval.query_terms import K1, B
from index.retrieval.quiet_whoosh import fields, query, scoring, searching
from index.retrieval.schema import KEYWORDS
from index.store.collection import Filter
from index.text.bags import FIELDS
from index.text.descriptors import Descriptors
from searcher import Document, Index
from tests.index.retrieval.filters.oracle import FILLER, FILTERS, WORDS
from tests.support import news

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")

TEXTS = st.lists(st.sampled_from(WORDS + FILLER), min_size=1, max_size=12).map(" ".join)


@dataclass
class Passage:
    id: str
    counts: dict

    def length(self, field):
        return sum(self.counts[field].values())


class Rivals:
    """Each gives (id, score) for the passages that it finds."""

    def __init__(self, snapshot, documents):
        self.snapshot, self.documents = snapshot, documents
        self.generation, self.terms = snapshot._generation, snapshot._published.fusion.terms
        self.searcher = self.terms.searcher
        self.passages = [p for document in documents for p in self._passages_of(document)]
        self.means = {
            field: np.mean([p.length(field) for p in self.passages if p.length(field)])
            for field in FIELDS
        }
        self.stock_reader = self._stock_reader()

    def query(self, text):
        return self.terms.more_like(self.snapshot.analyse([text]).whole)

    def rows(self, filter):
        if filter:
            allowed = self.snapshot._allowed(Filter(filter.where))
            return RowSet(allowed[self.generation.segments.doc_of_row])
        return None

    def ours(self, clauses, filter, limit=1000):
        collector = ArrayCollector(np.array([limit]), filter=self.rows(filter))
        self.searcher.search_with_collector(clauses, collector)
        return [(hit["id"], hit.score) for hit in collector.results()]

    def stock_collector(self, clauses, filter, limit=None):
        hits = self.searcher.search(clauses, limit=limit, filter=self.rows(filter))
        return [(hit["id"], hit.score) for hit in hits]

    def loop(self, like, filter):
        clauses = like.clauses(0)
        ids, weights = self._passing(filter), [*map(self._weight, clauses)]
        for passage in (passage for passage in self.passages if passage.id in ids):
            score = 0
            for clause, weight in zip(clauses, weights, strict=True):
                field = clause.fieldname
                count = passage.counts[field].get(clause.text, 0)
                score += weight * self._saturated(count, field, passage.length(field))
            if score:
                yield passage.id, score

    def stock_codec(self, clauses, filter):
        """That codec rounds a length to one of 256 values, so the exact one is stored."""

        def gain(searcher, field, _, matcher):
            length = searcher.stored_fields(matcher.id())["lengths"][field]
            return self._saturated(matcher.weight(), field, length)

        clauses = clauses.clauses(0)
        terms = query.Or([query.Term(c.fieldname, str(c.text), self._weight(c)) for c in clauses])
        searcher = searching.Searcher(self.stock_reader, scoring.FunctionWeighting(gain))
        ids, hits = self._passing(filter), searcher.search(terms, limit=None)
        return [(hit["id"], hit.score) for hit in hits if hit["id"] in ids]

    def _passing(self, filter):
        return {d.id for d in self.documents if filter is None or filter.passes(d)}

    def _weight(self, clause):
        return clause.boost * float(self.generation.idf(clause.field(), np.array([clause.text]))[0])

    def _saturated(self, count, field, length):
        return count / (count + K1 * (1 - B + B * length / self.means[field]))

    def _passages_of(self, document):
        text = Text(document.text, Descriptors.from_document(document))
        batch = self.snapshot._generation.analyse([text])
        for row in passage_rows(batch.offsets):
            bags = {field: batch.views.field(field)[0].take(np.array([row])) for field in FIELDS}
            counts = {
                field: dict(zip(bag.terms.tolist(), bag.counts.clip(1).tolist(), strict=True))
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
            for passage in self.passages:
                texts = {
                    field: "".join(f"{term} " * count for term, count in counts.items())
                    for field, counts in passage.counts.items()
                }
                lengths = {field: passage.length(field) for field in FIELDS}
                writer.add_document(id=passage.id, lengths=lengths, **texts)
        return index.reader()


@pytest.fixture(scope="module")
def rivals(segmented):
    collection, documents = segmented
    with collection.snapshot() as snapshot:
        yield Rivals(snapshot, documents)


def by_best_passage(hits):
    return dict(sorted(hits, key=lambda hit: hit[1]))


@given(TEXTS, st.none() | FILTERS)
def test_every_scorer_gives_each_document_the_same_score(rivals, text, filter):
    clauses = rivals.query(text)
    ours = dict(rivals.ours(clauses, filter))
    for rival in (rivals.loop, rivals.stock_codec, rivals.stock_collector):
        assert by_best_passage(rival(clauses, filter)) == pytest.approx(ours, rel=1e-5), rival


@given(TEXTS, st.none() | FILTERS, st.integers(1, 12))
def test_the_stock_collector_gives_our_top_k(rivals, text, filter, k):
    clauses = rivals.query(text)
    ours = rivals.ours(clauses, filter, k)
    passages = max(np.diff(rivals.generation.segments.row_offsets))
    stock = by_best_passage(rivals.stock_collector(clauses, filter, k * passages))
    top = sorted(stock.values(), reverse=True)[:k]
    assert [score for _, score in ours] == pytest.approx(top, rel=1e-5)
    untied = {id for id, score in ours if score > top[-1] * 1.0001}
    assert untied == {id for id, score in stock.items() if score > top[-1] * 1.0001}


@given(st.lists(st.sampled_from(WORDS[2:]), min_size=3, max_size=6), st.integers(1, 10))
def test_whoosh_prunes_nothing_from_the_top_k_on_our_codec(rivals, words, k):
    first, *others = [query.Term("words", word) for word in words]
    both = query.And([query.Or(others), first])
    top, every = ([hit.score for hit in rivals.searcher.search(both, limit=n)] for n in (k, None))
    assert top == pytest.approx(every[:k])


def test_whoosh_reads_the_terms_and_their_statistics(rivals):
    reader, field = rivals.searcher.reader(), rivals.searcher.schema["words"]
    terms = [field.from_bytes(term) for term in reader.lexicon("words")]
    assert terms == sorted({t for passage in rivals.passages for t in passage.counts["words"]})
    last = reader.readers[-1]
    assert sum(info.weight() for _, info in last.iter_field("words")) == last.field_length("words")


def test_our_range_finds_what_the_range_of_whoosh_does(rivals):
    stock = query.TermRange(KEYWORDS, "id:=doc-1", "id:=doc-3", endexcl=True)
    found = list(rivals.searcher.docs_for_query(KeywordRange("id:=doc-1", "id:=doc-3")))
    assert found == list(rivals.searcher.docs_for_query(stock))
    assert {rivals.searcher.stored_fields(row)["id"] for row in found} == {
        document.id for document in rivals.documents if "doc-1" <= document.id < "doc-3"
    }


def names(hits):
    return [hit["id"].rpartition("/")[2] for hit in hits]


def test_users_search_with_stock_queries(examples):
    from whoosh.qparser import QueryParser

    with examples.whoosh() as searcher:
        assert names(searcher.search(query.Term("words", "Mosquitoes"))) == ["malaria.txt"]
        assert names(searcher.search(query.Term("concepts", "black hole")))[0] == "black-holes.md"
        typed = QueryParser("words", searcher.schema).parse('the comets NOT concepts:"Black hole"')
        assert names(searcher.search(typed))[0] == "comets.txt"
        for nothing in [("words", "the"), ("words", "zzyzx"), ("concepts", "No such thing at all")]:
            assert not searcher.search(query.Term(*nothing))
    assert examples.search("mosquitoes", 1)  # closing their searcher leaves ours open


def test_a_hit_is_a_passage_and_a_label_filters_all_of_them():
    text = "\n\n".join([*news()[:6], "The quokka lives on Rottnest Island."])
    with Index("index") as index:
        index.add([Document("long", text, label="news"), Document("short", "A quokka.")])
        searcher, label = index.whoosh(), query.Term(KEYWORDS, "label:=news")
        (hit,) = searcher.search(query.Term("words", "quokka"), filter=label)
        assert (hit["id"], hit["end"]) == ("long", len(text)) and hit["start"] > 0


def test_a_searcher_keeps_its_snapshot_until_it_is_refreshed():
    with Index("index") as index:
        index.add([])
        searcher, quokka = index.whoosh(), query.Term("words", "quokka")
        index.add([Document("new", "A quokka.")])
        assert not searcher.up_to_date() and not searcher.search(quokka)
        assert names(searcher.refresh().search(quokka)) == ["new"]


def test_every_search_and_write_goes_through_whoosh(monkeypatch):
    from whoosh.writing import IndexWriter

    from index.store.embedded.whoosh_index import WhooshIndex

    seen, search, write = [], searching.Searcher.search_with_collector, WhooshIndex.writer
    monkeypatch.setattr(WhooshIndex, "writer", lambda *a: seen.append(write(*a)) or seen[-1])
    monkeypatch.setattr(
        searching.Searcher, "search_with_collector", lambda *a: (seen.append(a[1]), search(*a))
    )
    with Index("index") as index:
        index.add([Document("a", "Comets orbit the Sun.", label="space")])
        assert isinstance(seen[-1], IndexWriter)
        for where in None, "label:space":
            seen.clear()
            assert index.search("a comet", where=where)
            assert {clause.field() for clause in seen[0].clauses(0)} == {"words", "concepts"}


def test_without_whoosh_a_plain_search_fails():
    search = "from searcher import Index; print(Index('index').search('comet')[0].id)"
    with Index("index") as index:
        index.add([Document("found", "Comets orbit the Sun.")])
    for blocked, outcome in ("nltk", b"found"), ("whoosh", b"ModuleNotFoundError"):
        script = f"import sys; sys.modules[{blocked!r}] = None; {search}"
        ran = subprocess.run([sys.executable, "-c", script], capture_output=True)
        assert outcome in ran.stdout + ran.stderr
