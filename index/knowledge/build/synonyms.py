"""The detection of link targets that are one concept, although no redirect joins them."""

import numpy as np

from index.base.arrays import Ints, Mask, Matrix, run_starts
from index.knowledge.build.anchor_counts import Senses

MIN_SHARED_ANCHORS = 0.4  # the share of two concepts' links that use the same anchors
MIN_COSINE = 0.65  # of their vectors: separates namesakes, such as a city and its team


def find_synonyms(senses: Senses, vectors: Matrix, has_article: Mask) -> Ints:
    """Return for each concept its more linked synonym, or the concept itself if it has none."""
    links = senses.links[:, -1] + (senses.naming > 0)
    usage = links / np.bincount(senses.concepts, links)[senses.concepts]
    # Concepts are numbered from the most linked, so an anchor's first sense is the merge target.
    strong = (usage >= MIN_SHARED_ANCHORS / 4).nonzero()[0]
    starts = run_starts(senses.anchors[strong])
    leaders = strong[starts].repeat(np.diff(starts, append=len(strong)))
    pairs, places = np.unique(
        senses.concepts[strong] << 32 | senses.concepts[leaders], return_inverse=True
    )
    shared = np.bincount(places, np.minimum(usage[strong], usage[leaders]))
    minor, major = pairs >> 32, pairs & 0xFFFFFFFF
    alike = (minor != major) & (shared >= MIN_SHARED_ANCHORS)
    alike &= ~(has_article[minor] & has_article[major])
    minor, major = minor[alike], major[alike]
    alike = np.einsum("ij,ij->i", vectors[minor], vectors[major]) >= MIN_COSINE
    into = np.arange(len(vectors))
    np.minimum.at(into, minor[alike], major[alike])
    while (into != into[into]).any():
        into = into[into]
    return into
