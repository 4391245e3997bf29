"""A reader's view: one fit, and each document as it was when this reader first met it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial

import numpy as np
from cachetools import LRUCache

from index.analysis.analyser import Analyser
from index.analysis.batch import Batch, Views
from index.analysis.fit import COLLECTION_SPACE
from index.analysis.weighting import weigh
from index.base.arrays import Array, DocId, DocIds, Ints, hash64
from index.base.ragged import Ragged
from index.retrieval.filters.tree import Condition
from index.retrieval.query_terms import query_terms
from index.store.collection import (
    Candidates,
    Entry,
    Filter,
    KeyPhraseSource,
    Members,
    RemovedMeanwhileError,
)
from index.store.labels import CONFIRMED, GivenLabels
from index.store.opensearch import queries
from index.store.opensearch.cache import cached_arrays, documents_version
from index.store.opensearch.client import Json
from index.store.opensearch.records import (
    decode_analysis,
    decode_document,
    decode_entry,
    vector_features,
)
from index.store.opensearch.sample import Sample
from index.store.opensearch.state import Header, State
from index.store.query_languages import read_queries
from index.text.bags import FIELDS, Field
from index.text.documents import Document
from index.text.tokens import Tokens

FOR_RANKING = ["key", "digest", "entry", "analysis"]
WORD_ALLOWANCE = 2.5  # Words fetch this multiple of `count`, since no tuned vectors are searched.
MAX_HITS = 10_000  # OpenSearch's own limit on one search
MAX_PASSAGES = 20  # A long query is searched for by this many evenly spread passages.
REMEMBERED_RECORDS = 20_000


class OpenSearchSnapshot:
    """A `Snapshot` of a cluster. A `DocId` is the hash of a document's id, stored as `key`."""

    def __init__(
        self,
        state: State,
        analyser: Analyser,
        sample: Sample,
        header: Header,
        labels: GivenLabels,
        key_phrases: KeyPhraseSource,
    ) -> None:
        self.given_labels, self._key_phrases = labels, key_phrases
        self.version = documents_version(state, header)
        self._state, self._client, self._index = state, state.client, state.documents
        self._analyser, self._sample = analyser, sample
        self.knowledge, self.concepts = analyser.knowledge, analyser.knowledge.concepts
        self.fit, self.profile = sample.fit, analyser.profile
        self.has_encoder = analyser.encoder is not None
        self._fetched = LRUCache[int, Json](REMEMBERED_RECORDS)

    def __len__(self) -> int:
        return self._size

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        """Return the terms' document frequencies, estimated from the sample."""
        scale = len(self) / max(len(self._sample), 1)
        estimates: Ints = np.rint(self._sample.text_frequencies(field, terms) * scale).astype(
            np.int64
        )
        return estimates

    def texts(self) -> Iterator[str]:
        found = self._client.scan(self._index, queries.EVERYTHING, ["entry", "content"])
        return (decode_document(record).text for record in found)

    def cached(
        self, name: str, compute: Callable[[], Mapping[str, Array]], key: str = ""
    ) -> Mapping[str, Array]:
        return cached_arrays(self._state, self.version, name, compute, key)

    def analyse(self, texts: Sequence[str]) -> Batch:
        analysis = self._analyser.analyse(read_queries(texts, self))
        return weigh(analysis, self.knowledge, self.fit, lambda: texts)

    def candidates(self, queries: Batch, count: int, doc_filter: Filter) -> list[Candidates]:
        allowed, each = self._allowed(doc_filter), np.arange(len(queries))[:, None]
        return [self._candidates(queries.take(own).views, count, allowed) for own in each]

    def doc_ids(self, doc_filter: Filter | None = None) -> DocIds:
        found = self._client.scan(self._index, self._allowed(doc_filter or Filter()), ["key"])
        return np.array([record["key"] for record in found], DocId)

    def members(self, doc_filter: Filter) -> Members:
        found = self._client.scan(self._index, self._allowed(doc_filter), ["key", "digest"])
        rows = sorted((each["key"], each["digest"]) for each in found)
        keys, digests = np.array(rows, np.int64).reshape(-1, 2).T.copy()
        return Members(np.asarray(keys, DocId), digests)

    def sample(self, count: int) -> DocIds:
        answer = self._client.search(
            self._index, size=min(count, MAX_HITS), sort=[{"digest": "desc"}], _source=["key"]
        )
        return np.array([hit["_source"]["key"] for hit in answer["hits"]["hits"]], DocId)

    def doc_ids_of(self, ids: Sequence[str]) -> list[int | None]:
        found = self._client.fetch(self._index, [*map(hash64, ids)], ["key"])
        return [record["key"] if record else None for record in found]

    def batch(self, doc_ids: DocIds) -> Batch:
        if not len(doc_ids):
            return self.analyse([])
        analysis = decode_analysis(self._records(doc_ids, FOR_RANKING))
        return weigh(
            analysis,
            self.knowledge,
            self.fit,
            lambda: [each.text for each in self.documents(doc_ids)],
        )

    def token_sequences(self, doc_ids: DocIds) -> Ragged:
        return Tokens.from_texts([document.text for document in self.documents(doc_ids)]).sequence

    def entries(self, doc_ids: DocIds) -> list[Entry]:
        return self.given_labels.relabel_entries(
            [*map(decode_entry, self._records(doc_ids, ["entry"]))]
        )

    def documents(self, doc_ids: DocIds) -> list[Document]:
        records = self._records(doc_ids, ["entry", "content"])
        return self.given_labels.relabel_documents([*map(decode_document, records)])

    @cached_property
    def _size(self) -> int:
        return self._client.count(self._index, queries.EVERYTHING)

    def _records(self, doc_ids: DocIds, fields: list[str]) -> list[Json]:
        wanted, is_ranked = doc_ids.tolist(), set(fields) <= set(FOR_RANKING)
        found = {key: self._fetched[key] for key in wanted if is_ranked and key in self._fetched}
        missing = [key for key in dict.fromkeys(wanted) if key not in found]
        for key, record in zip(
            missing, self._client.fetch(self._index, missing, fields), strict=True
        ):
            if record is None:
                raise RemovedMeanwhileError(
                    "a document was removed while it was being read", "Try again"
                )
            found[key] = record
        return [found[key] for key in wanted]

    def _candidates(self, views: Views, count: int, allowed: Json) -> Candidates:
        scores = self._top_scores(
            self._term_clauses(views, 0), allowed, int(WORD_ALLOWANCE * count)
        )
        others = self._top_scores(self._vector_clauses(views), allowed, count)
        passages = range(1, len(views), len(views) // MAX_PASSAGES + 1)
        for row in passages:
            others |= self._top_scores(
                self._term_clauses(views, row), allowed, count // len(passages) + 2
            )
        scores = dict.fromkeys(others, 0.0) | scores
        return Candidates(np.array([*scores], DocId), np.array([*scores.values()]))

    def _top_scores(self, clauses: list[Json], allowed: Json, count: int) -> dict[int, float]:
        """Return the best scores by `DocId`. Ties break by key, whatever the number of shards."""
        if not clauses:
            return {}
        answer = self._client.search(
            self._index,
            query=queries.any_of(clauses, allowed),
            size=min(count, MAX_HITS),
            sort=["_score", "key"],
            _source=FOR_RANKING,
        )
        hits = answer["hits"]["hits"]
        self._fetched.update({hit["_source"]["key"]: hit["_source"] for hit in hits})
        return {hit["_source"]["key"]: hit["sort"][0] for hit in hits}

    def _term_clauses(self, query: Views, row: int) -> list[Json]:
        def frequencies(field: Field, terms: Ints) -> Ints:
            # A term that the sample lacks may still be in the rest.
            return self._sample.frequencies(field, terms) + 2 * (len(self) > len(self._sample))

        clauses, own = list[Json](), query.take(np.array([row]))
        for field in FIELDS:
            chosen, (bags, idf) = query_terms(own, field, frequencies), own.field(field)
            weights = chosen.boosts * idf[bags.terms.searchsorted(chosen.terms)]
            clauses += map(partial(queries.bm25, field), chosen.terms.tolist(), weights.tolist())
        return clauses

    def _vector_clauses(self, query: Views) -> list[Json]:
        """Return the clauses for a query's vectors. Records hold no tuned vectors, which change."""
        clauses = [
            queries.along(direction, weight)
            for space, vectors in query.vectors.items()
            if space != COLLECTION_SPACE and vectors[0].any()
            for direction, weight in vector_features(space, vectors[0]).items()
        ]
        # Distant documents match too, so that a narrow filter still fills the list.
        return [*clauses, queries.EVERYTHING] if clauses else []

    def _allowed(self, doc_filter: Filter) -> Json:
        def occurs(condition: Condition) -> bool:
            return bool(self._client.count(self._index, queries.translate(condition)))

        parts = []
        if doc_filter.under is not None:
            parts.append(queries.under(doc_filter.under))
        if doc_filter.condition is not None:
            parts.append(queries.translate(doc_filter.condition))
        if doc_filter.labelled:
            parts.append(queries.translate(self.given_labels.rewrite_condition(CONFIRMED)))
        if doc_filter.where is not None:
            from index.retrieval.filters.parsing import Lexicon, parse

            lexicon = Lexicon(self.knowledge, lambda: self._key_phrases(self))
            condition = parse(doc_filter.where, lexicon, occurs)
            parts.append(queries.translate(self.given_labels.rewrite_condition(condition)))
        return queries.all_of(*parts)
