"""The 25 attributes of Huang et al., for blocks of pairs."""

from collections.abc import Iterator, Sequence

import numpy as np

from index.analysis.batch import Batch
from index.analysis.statistics import Statistics
from index.base.arrays import Array, Ints, Matrix, places_by_value
from rerank.common.chunks import runs_within
from rerank.common.memo import Memo
from rerank.common.tfidf import cosine_words, word_vectors
from rerank.huang.centrality import RelativeCentrality
from rerank.huang.connections import enriched_concepts, max_no_rel, max_rel
from rerank.huang.contexts import Block
from rerank.huang.groups import group_attributes
from rerank.huang.profiles import Profiles, Scheme, profiles_of
from rerank.huang.sources import ConceptSource
from rerank.huang.summaries import in_either_order
from rerank.huang.table import ATTRIBUTES

LEFT_ENTRIES = 2**9
RIGHT_ENTRIES = 2**14
"""The most concepts and group members on each side of a tile: 32 MB of relatedness."""
MIN_ENTRIES = 16
"""Every document counts as at least this many entries, which also bounds a tile's pairs."""
BYTES_PER_ENTRY = 64
"""The memory that an entry of a cached profile takes, with its derived arrays."""

Profiled = Sequence[Profiles | None]


def concept_attributes(left: Profiles, right: Profiles, relatedness: Matrix) -> Matrix:
    """Return F2 to F17 in the order of Table 1, for one left document and each right one."""
    block = Block(left.contexts, right.contexts, relatedness)
    centrality = RelativeCentrality.of(block)
    local = zip(left.local.T, right.local.T, strict=True)
    return np.column_stack(
        [
            enriched_concepts(block, centrality),
            *(attribute for both in local for attribute in in_either_order(*both)),
            *centrality.attributes(block),
            max_rel(block),
            max_no_rel(block),
            *group_attributes(block, left.groups, right.groups),
        ]
    )


class Attributes:
    """The calculator of attributes. If a document has no concepts, all but CosineWords are NaN."""

    def __init__(self, statistics: Statistics, source: ConceptSource, scheme: Scheme) -> None:
        self._statistics = statistics
        self._system = source.system
        self._profiles = Memo(
            lambda batch: profiles_of(batch, source, scheme, len(statistics)),
            lambda profile: _entries(profile) * BYTES_PER_ENTRY,
        )

    def tiles(self, left: Batch, right: Batch) -> Iterator[tuple[slice, slice, Array]]:
        """Yield all pairs in tiles: the rows, the columns, and rows x columns x attributes.

        Python loops over the left documents, so the smaller batch belongs there.
        """
        cosines = cosine_words(
            word_vectors(left.whole.words, self._statistics),
            word_vectors(right.whole.words, self._statistics),
        )
        for rows, columns, concepts in self._tiles(self._profiles(left), self._profiles(right)):
            yield rows, columns, np.dstack([cosines[rows, columns].astype(np.float32), concepts])

    def of_pairs(self, documents: Batch, left: Ints, right: Ints) -> Matrix:
        """Return a row for each pair of `documents[left[i]]` and `documents[right[i]]`."""
        attributes = np.empty((len(left), ATTRIBUTES), np.float32)
        words = word_vectors(documents.whole.words, self._statistics)
        profiles = self._profiles(documents)
        for pairs in places_by_value(left):
            one, others = left[pairs[:1]], right[pairs]
            attributes[pairs, 0] = cosine_words(words.take(one), words.take(others))[0]
            tiles = self._tiles([profiles[one[0]]], [profiles[other] for other in others])
            for _, columns, concepts in tiles:
                attributes[pairs[columns], 1:] = concepts[0]
        return attributes

    def _tiles(self, left: Profiled, right: Profiled) -> Iterator[tuple[slice, slice, Array]]:
        for columns in runs_within([*map(_entries, right)], RIGHT_ENTRIES):
            present = _present(right[columns])
            others = Profiles.join([*present.values()]) if present else None
            for rows in runs_within([*map(_entries, left)], LEFT_ENTRIES):
                shape = len(left[rows]), len(right[columns]), ATTRIBUTES - 1
                tile = np.full(shape, np.nan, np.float32)
                if others and (ones := _present(left[rows])):
                    tile[np.ix_([*ones], [*present])] = self._compare([*ones.values()], others)
                yield rows, columns, tile

    def _compare(self, ones: Sequence[Profiles], others: Profiles) -> list[Matrix]:
        concepts = np.unique(np.concatenate([one.contexts.concepts for one in ones]))
        related = self._system.relatedness(concepts, others.contexts.distinct)
        related = related.astype(np.float32, copy=False)
        return [
            concept_attributes(one, others, related[concepts.searchsorted(one.contexts.concepts)])
            for one in ones
        ]


def _entries(profile: Profiles | None) -> int:
    return max(profile.entries if profile else 0, MIN_ENTRIES)


def _present(profiles: Profiled) -> dict[int, Profiles]:
    return {place: profile for place, profile in enumerate(profiles) if profile}
