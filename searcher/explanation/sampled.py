"""Learns a collection's key phrases and senses from a sample of its documents.

The `phrase:` filter and the list of a whole text's concepts need them, and explanations do not.
This happens on first use, and the results are cached until the documents change.
"""

import threading
from collections.abc import Iterable, Iterator
from operator import attrgetter

from cachetools import LRUCache, cached

from index.analysis.profile import Profile
from index.base.arrays import DocIds
from index.knowledge.knowledge import Knowledge
from index.store.collection import Snapshot
from index.text.language import ENGLISH
from index.text.passages import passage_spans
from searcher.explanation.key_phrases.dictionary import KeyPhrases
from searcher.explanation.key_phrases.mining import mine
from searcher.explanation.senses import Senses

MAX_SAMPLED = 8_000  # documents
DOCUMENTS_AT_ONCE = 200
LINKED_CHARACTERS = 1_500_000  # about a second of linking
LINKED_PASSAGES = 1_200  # The documents share this quota, so a few long ones fill the sample.
CACHED_COLLECTIONS = 8  # Results stay in memory too, since a read-only index cannot store them.


@cached(LRUCache(CACHED_COLLECTIONS), attrgetter("version"), threading.Lock())
def key_phrases_of(snapshot: Snapshot) -> KeyPhrases:
    """Return the collection's key phrases, mining them if they are not cached."""

    def compute() -> KeyPhrases:
        texts = _texts(snapshot, snapshot.sample(MAX_SAMPLED))
        return mine(texts, snapshot.profile, snapshot.knowledge)

    arrays = snapshot.cached("key-phrases-5", lambda: compute().arrays())
    return KeyPhrases.read(arrays, snapshot.profile)


@cached(LRUCache(CACHED_COLLECTIONS), attrgetter("version"), threading.Lock())
def senses_of(snapshot: Snapshot) -> Senses:
    """Return the senses that were seen in enough passages."""

    def compute() -> Senses:
        doc_ids, profile = snapshot.sample(MAX_SAMPLED), snapshot.profile
        texts = _texts(snapshot, doc_ids)
        return learn_senses(texts, len(doc_ids), profile, snapshot.knowledge, LINKED_CHARACTERS)

    return Senses.read(snapshot.cached("senses-4", lambda: compute().arrays()))


def learn_senses(
    texts: Iterable[str], count: int, profile: Profile, knowledge: Knowledge, characters: int
) -> Senses:
    """Judge the concepts of some texts, of which there are `count`.

    Reading stops after `characters`. A concept that too few passages have is left out.
    """
    passages, quota = list[str](), max(LINKED_PASSAGES // max(count, 1), 2)
    for text in texts:
        # The linker would take the words of any other language for English ones.
        if profile.language_of(text) in (ENGLISH, profile.language):
            spans = passage_spans(text)
            for start, end in spans[:: -(-len(spans) // quota)]:
                passages.append(profile.extract_prose(text[start:end]))
                characters -= end - start
        if characters <= 0:
            break
    return Senses.of(passages, knowledge).firm()


def _texts(snapshot: Snapshot, doc_ids: DocIds) -> Iterator[str]:
    for first in range(0, len(doc_ids), DOCUMENTS_AT_ONCE):
        for document in snapshot.documents(doc_ids[first : first + DOCUMENTS_AT_ONCE]):
            yield document.text
