"""A document's profile: what Huang et al.'s features need that does not depend on the pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import Matrix
from rerank.common.chunks import runs_within
from rerank.common.tfidf import inverse_document_frequency
from rerank.huang.centrality import local_centrality
from rerank.huang.contexts import Contexts
from rerank.huang.groups import Groups
from rerank.huang.sources import ConceptSource

MAX_CONCEPTS = 200
"""A pair costs the product of its documents' concepts, so a long one keeps only its top ones."""
CONCEPTS_RELATED_TOGETHER = 192
"""Each call for relatedness has a fixed cost, so short documents' matrices share one call."""


@dataclass(frozen=True)
class Scheme:
    weighted: bool = False
    """Whether a concept weighs as often as it occurs. Otherwise each weighs 1 (binary)."""
    full: bool = False
    """Whether a concept in no clique is a group by itself. Otherwise it is ignored (strict)."""


@dataclass(frozen=True)
class Profiles:
    """The profiles of one or more documents that have concepts."""

    contexts: Contexts
    local: Matrix
    """Each document's `local_centrality`, as a row."""
    groups: Groups

    @classmethod
    def join(cls, parts: Sequence["Profiles"]) -> "Profiles":
        return cls(
            Contexts.join([part.contexts for part in parts]),
            np.concatenate([part.local for part in parts]),
            Groups.join([part.groups for part in parts]),
        )

    @property
    def entries(self) -> int:
        """Return the number of concepts and group members, with which time and memory grow."""
        return len(self.contexts.concepts) + len(self.groups.members.concepts)


def profiles_of(
    batch: Batch, source: ConceptSource, scheme: Scheme, collection_size: int
) -> Iterator[Profiles | None]:
    """Yield a profile for each document, or None for one without concepts."""
    contexts = list(_contexts_of(batch, source, scheme, collection_size))
    for run in runs_within([len(one.concepts) for one in contexts], CONCEPTS_RELATED_TOGETHER):
        concepts = np.unique(np.concatenate([context.concepts for context in contexts[run]]))
        related = source.system.relatedness(concepts, concepts) if len(concepts) else np.empty(0)
        for context in contexts[run]:
            if not len(context.concepts):
                yield None
                continue
            places = concepts.searchsorted(context.concepts)
            square = related[places[:, None], places]
            local = local_centrality(square, context)
            yield Profiles(context, local[None], Groups.find(square, context, full=scheme.full))


def _contexts_of(
    batch: Batch, source: ConceptSource, scheme: Scheme, collection_size: int
) -> Iterator[Contexts]:
    bags = source.bags(batch)
    concepts, columns = np.unique(bags.terms, return_inverse=True)
    idf = inverse_document_frequency(source.frequencies(concepts), collection_size)
    tf_idf = (bags.counts * idf[columns]).astype(np.float32)
    weights = (bags.counts if scheme.weighted else np.ones_like(bags.counts)).astype(np.float32)
    for start, end in pairwise(bags.offsets.tolist()):
        kept = start + np.sort((-tf_idf[start:end]).argsort(kind="stable")[:MAX_CONCEPTS])
        yield Contexts(np.array([len(kept)]), bags.terms[kept], weights[kept], tf_idf[kept])
