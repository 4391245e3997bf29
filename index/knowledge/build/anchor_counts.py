"""Anchor statistics: which concepts each phrase links to, and how often it is linked at all.

Everything is counted in articles, since authors link only the first mention in each.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from index.base.arrays import Ints, Mask, Matrix, Vector, locate, reduce_rows, to_offsets
from index.base.files import ArrayFile, write_arrays
from index.base.parallel import in_parallel
from index.base.progress import Progress, tracked
from index.knowledge.build.chunks import Chunk
from index.knowledge.build.concepts import Catalogue
from index.knowledge.build.tally import Tally
from index.knowledge.wikipedia.anchors import PLAIN_NAME, Anchors
from index.knowledge.wikipedia.linker import MIN_LINK_PROBABILITY
from index.text.bags import Bags
from index.text.phrases import Phrases, can_be_phrases, phrase_keys, prefix_keys
from index.text.tokens import NO_STEM, UNTELLING, Tokens
from index.text.words import Shape

CASES = UNTELLING + 1
ANCHORS_PER_CONCEPT = 6  # bounds the dictionary when a large dump offers far more
MIN_COMMONNESS = 0.02  # Milne and Witten's floor: rarer senses cost time and are seldom right
_QUALIFIER = re.compile(r" \([^()]*\)$")


@dataclass(frozen=True)
class Spans:
    """Anchors in a token stream, and the concepts that they lead to."""

    tokens: Tokens
    starts: Ints
    ends: Ints
    concepts: Ints

    @classmethod
    def of(cls, tokens: Tokens, starts: Ints, ends: Ints, concepts: Ints) -> "Spans":
        fit = (concepts >= 0) & can_be_phrases(tokens, starts, ends)
        return cls(tokens, starts[fit], ends[fit], concepts[fit])

    @classmethod
    def of_links(cls, chunk: Chunk, catalogue: Catalogue) -> "Spans":
        links = chunk.links
        concepts = catalogue.concept_of(links.targets)
        concepts[chunk.is_held_out(catalogue.held_out_share)[links.articles]] = -1
        return cls.of(chunk.tokens, links.starts, links.ends, concepts)

    @classmethod
    def of_names(cls, names: Sequence[str], concepts: Ints) -> "Spans":
        tokens = Tokens.from_texts([_QUALIFIER.sub("", name) for name in names])
        return cls.of(tokens, tokens.offsets[:-1], tokens.offsets[1:] - 1, concepts)

    @property
    def keys(self) -> Ints:
        return phrase_keys(self.tokens.keys, self.starts, self.ends)

    @property
    def is_topical(self) -> Mask:
        """Return whether each anchor holds more than stop words and numbers."""
        content = (self.tokens.stems != NO_STEM) & (self.tokens.shapes != Shape.NUMBER)
        seen = to_offsets(content)
        return seen[self.ends] > seen[self.starts]


@dataclass(frozen=True)
class Senses:
    """Pairs of an anchor and a concept, sorted."""

    phrases: Phrases
    is_topical: Mask
    """One flag for each phrase."""
    anchors: Ints
    concepts: Ints
    links: Matrix
    """Link counts, a column for each letter case; the last column is for any case."""
    naming: Ints

    def merged(self, concepts: Ints) -> "Senses":
        """Return the senses with each concept c renumbered as `concepts[c]`, or dropped at -1."""
        renumbered = concepts[self.concepts]
        kept = renumbered >= 0
        pairs, places = np.unique(self.anchors[kept] << 32 | renumbered[kept], return_inverse=True)
        links = np.array([np.bincount(places, column) for column in self.links[kept].T], float).T
        naming = np.zeros(len(pairs), np.uint8)
        np.maximum.at(naming, places, self.naming[kept])
        return Senses(self.phrases, self.is_topical, pairs >> 32, pairs & 0xFFFFFFFF, links, naming)


def count_senses(
    chunks: Sequence[Path], catalogue: Catalogue, names: Sequence[str], progress: Progress
) -> Senses:
    named = Spans.of_names(names, catalogue.concepts)
    tally = Tally(ANCHORS_PER_CONCEPT * max(len(catalogue), 10_000))
    for path in tracked(chunks, progress, "Collecting anchors", len(chunks)):
        tally.add(Spans.of_links(Chunk(path), catalogue).keys)
    keys = np.union1d(tally.totals()[0], named.keys)
    is_topical, prefixes, cells = np.zeros(len(keys), bool), Tally(), Tally()

    def note(spans: Spans) -> tuple[Mask, Ints]:
        anchors = locate(keys, spans.keys)
        kept = anchors >= 0
        is_topical[anchors[kept]] = spans.is_topical[kept]
        prefixes.add(prefix_keys(spans.tokens.keys, spans.starts[kept], spans.ends[kept]))
        return kept, anchors[kept] * len(catalogue) + spans.concepts[kept]

    for path in tracked(chunks, progress, "Counting senses", len(chunks)):
        spans = Spans.of_links(Chunk(path), catalogue)
        kept, pairs = note(spans)
        cells.add(_once_an_article(spans.tokens, spans.ends[kept], pairs))
    name_pairs = note(named)[1]
    is_plain = np.array([not _QUALIFIER.search(name) for name in names], bool)
    plain_pairs = name_pairs[is_plain[named.tokens.owners[named.starts]]]
    counted, counts = cells.totals()
    pairs = np.union1d(counted // CASES, name_pairs)
    links = np.zeros((len(pairs), CASES))
    links[pairs.searchsorted(counted // CASES), counted % CASES] = counts
    anchors, concepts = np.divmod(pairs, len(catalogue))
    phrases = Phrases(keys, prefixes.totals()[0])
    naming = np.where(np.isin(pairs, plain_pairs), PLAIN_NAME, np.isin(pairs, name_pairs))
    return Senses(phrases, is_topical, anchors, concepts, links, naming.astype(np.uint8))


def _once_an_article(tokens: Tokens, ends: Ints, things: Ints) -> Ints:
    """Return keys `thing * CASES + case`, once per article, for the case seen and for any case."""
    cells = np.concatenate([things * CASES + tokens.cases[ends - 1], things * CASES + UNTELLING])
    articles = np.tile(tokens.owners[ends - 1], 2)
    return Bags.count(len(tokens), articles, cells).terms


def count_occurrences(
    chunks: Sequence[Path], catalogue: Catalogue, phrases: Phrases, progress: Progress
) -> Matrix:
    """Count the articles that hold each phrase in each letter case, among articles with links."""
    shared = chunks[0].with_name("phrases.arrays")
    write_arrays(shared, phrases.arrays("phrases"))
    totals = np.zeros(len(phrases.keys) * CASES)
    counted = in_parallel(partial(_occurrences, shared, catalogue.held_out_share), chunks)
    for cells in tracked(counted, progress, "Counting phrases", len(chunks)):
        totals += np.bincount(cells, minlength=len(totals))
    return totals.reshape(-1, CASES)


def _occurrences(shared: Path, held_out_share: float, path: Path) -> Ints:
    chunk = Chunk(path)
    counted = chunk.has_links & ~chunk.is_held_out(held_out_share)
    if not counted.any():
        return np.empty(0, np.int64)
    matches = Phrases.read(ArrayFile.open(shared), "phrases").find(chunk.tokens.keys)
    matches = matches.take(counted[chunk.tokens.owners[matches.starts]])
    return _once_an_article(chunk.tokens, matches.ends, matches.phrases)


def estimate_anchors(senses: Senses, occurrences: Matrix) -> tuple[Anchors, Vector]:
    """Return the smoothed and pruned anchors, and about how many articles mention each sense."""
    offsets = to_offsets(np.bincount(senses.anchors, minlength=len(occurrences)))
    counts = senses.links.copy()
    counts[:, UNTELLING] += senses.naming > 0  # a title is as good as one link
    links = reduce_rows(np.add, counts.T, offsets).T

    overall = links[:, UNTELLING:] / (np.maximum(occurrences, links)[:, UNTELLING:] + 3)
    # A letter case never seen gets the overall rate. But a common phrase that is never in
    # lower case is a name, and the same words in lower case mean something else.
    prior = overall.repeat(CASES, axis=1)
    prior[:, Shape.LOWER] /= 1 + occurrences[:, Shape.CAPITALISED : UNTELLING].sum(axis=1) / 3
    probability = np.minimum((links + 2 * prior) / (occurrences + 2), 1)
    probability[:, UNTELLING:] = overall
    probability[np.ix_(~senses.is_topical, np.arange(CASES) != Shape.UPPER)] = (
        0  # capitals stay: "WHO"
    )
    probability[~senses.is_topical & (links[:, Shape.UPPER] < 2)] = 0

    common = counts[:, UNTELLING:] / links[senses.anchors, UNTELLING:]
    commonness = (counts + common) / (links[senses.anchors] + 1)
    commonness[:, UNTELLING:] = common

    is_anchor = probability.max(axis=1) >= MIN_LINK_PROBABILITY
    best = reduce_rows(np.maximum, common[:, 0], offsets)[senses.anchors]
    is_sense = (commonness.max(axis=1) >= MIN_COMMONNESS) | (common[:, 0] == best)
    is_sense |= senses.naming > 0
    is_sense &= is_anchor[senses.anchors]
    anchors = Anchors(
        Phrases(senses.phrases.keys[is_anchor], senses.phrases.prefixes),
        probability[is_anchor].astype(np.float16),
        np.log(links[is_anchor, UNTELLING]).astype(np.float16),
        to_offsets(np.bincount(senses.anchors, is_sense, len(links))[is_anchor]).astype(np.int32),
        senses.concepts[is_sense].astype(np.int32),
        commonness[is_sense].astype(np.float16),
        senses.naming[is_sense],
    )
    return anchors, (common[:, 0] * occurrences[senses.anchors, UNTELLING])[is_sense]
