"""A reader's view of an embedded index: one generation, and the store as it was with it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import xxhash

from index.analysis.batch import Batch
from index.analysis.fit import CollectionFit
from index.analysis.profile import Profile
from index.base.arrays import Array, DocIds, Ints, Mask, locate
from index.base.ragged import Ragged
from index.knowledge.knowledge import Knowledge
from index.knowledge.system import ConceptSystem
from index.retrieval.filters.tree import Condition
from index.retrieval.fusion import Fusion
from index.retrieval.term_search import TermSearch
from index.retrieval.top_k import unpaired
from index.retrieval.vector_search import VectorSearch
from index.store.collection import Candidates, Entry, Filter, KeyPhraseSource, Members
from index.store.embedded.annotations import EmbeddedLabels
from index.store.embedded.cache import cached_arrays
from index.store.embedded.document_store import DocumentStore
from index.store.embedded.failures import OTHER_DOCUMENTS, needs_rebuild
from index.store.embedded.generation import Generation
from index.store.embedded.manifest import DERIVED
from index.store.embedded.whoosh_index import WhooshIndex
from index.store.labels import CONFIRMED
from index.store.query_languages import read_queries
from index.text.bags import Field
from index.text.documents import Document

CACHED_FILTERS = 32


class SharedGeneration:
    """What every snapshot of one generation shares."""

    def __init__(self, manifest_text: str, generation: Generation) -> None:
        self.manifest_text, self.generation = manifest_text, generation
        self.digest = xxhash.xxh3_64_intdigest(manifest_text.encode())
        self.searcher = WhooshIndex(lambda: generation).searcher()
        self.fusion = Fusion(
            generation.segments,
            TermSearch(self.searcher, generation.frequencies),
            VectorSearch(generation.segments, generation.fit),
        )
        self.masks: dict[tuple[Filter, str], Mask] = {}
        """The documents that pass a filter, by that filter and the version of the labels."""


class EmbeddedSnapshot:
    def __init__(
        self, published: SharedGeneration, store: DocumentStore, key_phrases: KeyPhraseSource
    ) -> None:
        self._published, self._generation, self._store = published, published.generation, store
        self.given_labels = EmbeddedLabels(store)
        self._key_phrases = key_phrases

    @property
    def version(self) -> str:
        return f"{self._published.digest:016x}"

    @property
    def knowledge(self) -> Knowledge:
        return self._generation.analyser.knowledge

    @property
    def concepts(self) -> ConceptSystem:
        return self.knowledge.concepts

    @property
    def fit(self) -> CollectionFit:
        return self._generation.fit

    @property
    def profile(self) -> Profile:
        return self._generation.analyser.profile

    @property
    def has_encoder(self) -> bool:
        return self._generation.analyser.encoder is not None

    def __len__(self) -> int:
        return len(self._generation)

    def frequencies(self, field: Field, terms: Ints) -> Ints:
        return self._generation.text_frequencies(field, terms)

    def texts(self) -> Iterator[str]:
        return self._store.texts()

    def cached(
        self, name: str, compute: Callable[[], Mapping[str, Array]], key: str = ""
    ) -> Mapping[str, Array]:
        folder, manifest = self._generation.folder, self._generation.manifest

        def is_outdated() -> bool:
            return not all((folder / DERIVED / file.name).exists() for file in manifest.files())

        return cached_arrays(folder, self.version, name, compute, key, is_outdated)

    def analyse(self, texts: Sequence[str]) -> Batch:
        return self._generation.analyse(read_queries(texts, self))

    def candidates(self, queries: Batch, count: int, doc_filter: Filter) -> list[Candidates]:
        allowed = None if doc_filter == Filter() else self._allowed(doc_filter)
        pairs, scores = self._published.fusion.candidates(queries, count, allowed)
        owners, docs = unpaired(pairs)
        doc_ids = self._generation.segments.doc_ids[docs]
        ends = owners.searchsorted(np.arange(len(queries) + 1)).tolist()
        return [Candidates(doc_ids[run], scores[run]) for run in map(slice, ends, ends[1:])]

    def doc_ids(self, doc_filter: Filter | None = None) -> DocIds:
        return self._generation.segments.doc_ids[self._allowed(doc_filter or Filter())]

    def members(self, doc_filter: Filter) -> Members:
        segments, allowed = self._generation.segments, self._allowed(doc_filter)
        return Members(segments.doc_ids[allowed], segments.digests[allowed])

    def sample(self, count: int) -> DocIds:
        segments = self._generation.segments
        return segments.doc_ids[segments.sample(count)]

    def doc_ids_of(self, ids: Sequence[str]) -> list[int | None]:
        found = [self._store.doc_id_of(id) for id in ids]
        stored = np.array([doc_id for doc_id in found if doc_id is not None], np.int64)
        if (locate(self._generation.segments.doc_ids, stored) < 0).any():
            raise needs_rebuild(OTHER_DOCUMENTS)
        return found

    def batch(self, doc_ids: DocIds) -> Batch:
        def read_texts() -> list[str]:
            return [document.text for document in self.documents(doc_ids)]

        return self._generation.batch(self._generation.segments.docs_of(doc_ids), read_texts)

    def token_sequences(self, doc_ids: DocIds) -> Ragged:
        segments = self._generation.segments
        return segments.token_sequences(segments.docs_of(doc_ids))

    def entries(self, doc_ids: DocIds) -> list[Entry]:
        return self.given_labels.relabel_entries(self._store.entries(doc_ids.tolist()))

    def documents(self, doc_ids: DocIds) -> list[Document]:
        return self.given_labels.relabel_documents(self._store.documents(doc_ids.tolist()))

    def _allowed(self, doc_filter: Filter) -> Mask:
        if doc_filter.condition is not None:  # It is used once, so it must not crowd the cache.
            rest = self._allowed(replace(doc_filter, condition=None))
            return rest & self._matching(doc_filter.condition)
        masks, generation = self._published.masks, self._generation
        if (known := masks.get(key := (doc_filter, self.given_labels.version))) is not None:
            return known
        allowed = np.ones(len(generation), bool)
        if doc_filter.under is not None:
            allowed &= np.isin(
                generation.segments.doc_ids, self._store.doc_ids_under(doc_filter.under)
            )
        if doc_filter.labelled:
            allowed &= self._matching(CONFIRMED)
        if doc_filter.where is not None:
            from index.retrieval.filters.parsing import Lexicon, parse

            lexicon = Lexicon(self.knowledge, lambda: self._key_phrases(self))
            allowed &= self._matching(parse(doc_filter.where, lexicon, self._occurs))
        if len(masks) >= CACHED_FILTERS:
            masks.clear()
        masks[key] = allowed
        return allowed

    def _matching(self, condition: Condition) -> Mask:
        from index.retrieval.filters.matching import matching

        return matching(self.given_labels.rewrite_condition(condition), self._published.searcher)

    def _occurs(self, condition: Condition) -> bool:
        return bool(self._matching(condition).any())
