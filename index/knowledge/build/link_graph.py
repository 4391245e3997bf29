"""The builder of the concepts' link graph."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from index.base.arrays import narrowed
from index.knowledge.build.chunks import Chunk
from index.knowledge.build.concepts import Catalogue
from index.knowledge.wikipedia.graph import LinkGraph
from index.text.bags import Bags

MAX_OTHER_ARTICLES = 500_000
"""Articles counted besides the concepts' own. WLM needs only shares, so a sample is enough."""


def collect_links(chunks: Sequence[Path], catalogue: Catalogue) -> LinkGraph:
    share = MAX_OTHER_ARTICLES / max(sum(Chunk(path).has_links.sum() for path in chunks), 1)
    parts, subjects = [], []
    for chunk in map(Chunk, chunks):
        own, targets = (
            catalogue.concept_of(chunk.articles),
            catalogue.concept_of(chunk.links.targets),
        )
        sampled = (own >= 0) | ((chunk.articles >> 32) % 1_000_000 < share * 1_000_000)
        known = targets >= 0
        linked = Bags.count(len(own), chunk.links.articles[known], targets[known])
        kept = (sampled & (linked.sizes > 0)).nonzero()[0]
        parts.append(linked.take(kept))
        subjects.append(own[kept])
    links, subject = Bags.join(parts), np.concatenate(subjects)
    incoming = Bags.count(len(catalogue), links.terms, links.owners)
    own_links = subject[links.owners] >= 0
    outgoing = Bags.count(len(catalogue), subject[links.owners[own_links]], links.terms[own_links])
    return LinkGraph(
        max(len(links), 1),
        incoming.offsets.astype(np.int32),
        narrowed(incoming.terms),
        outgoing.offsets.astype(np.int32),
        narrowed(outgoing.terms),
    )
