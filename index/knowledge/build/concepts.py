"""The choice of titles that become concepts, and the map from link targets to concepts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from index.base.arrays import Ints, Mask, locate, values_at
from index.base.errors import SearcherError
from index.knowledge.build.chunks import Chunk
from index.knowledge.build.tally import Tally
from index.text.bags import Bags

MAX_REDIRECT_CHAIN = 8  # a longer one is a loop
ARTICLE_WORTH = 2  # counts as this many links: a title with an article gives more to learn from
HELD_OUT_SHARE = 0.02
MAX_HELD_OUT = 1_000  # plenty to train the linker on one half and measure it on the other


@dataclass(frozen=True)
class Catalogue:
    keys: Ints
    """Sorted keys of the titles and redirects that lead to a concept."""
    concepts: Ints
    """The concept that each key leads to. Concepts are numbered from the most linked."""
    title_keys: Ints
    """The key of each concept's own title."""
    has_article: Mask
    """Whether each concept has an article with links in it. Plain text does not count."""
    held_out_share: float

    def __len__(self) -> int:
        return len(self.title_keys)

    def concept_of(self, titles: Ints) -> Ints:
        """Return the concept for each title's key, or -1."""
        return values_at(self.concepts, locate(self.keys, titles), -1)

    def merged(self, into: Ints, most: int) -> "Catalogue":
        """Merge each concept c into `into[c]`, and keep the first `most` that remain."""
        kept = (into == np.arange(len(self))).nonzero()[0][:most]
        concepts = locate(kept, into[self.concepts])
        return replace(
            self,
            keys=self.keys[concepts >= 0],
            concepts=concepts[concepts >= 0],
            title_keys=self.title_keys[kept],
            has_article=(np.bincount(into, self.has_article) > 0)[kept],
        )

    def names(self, chunks: Sequence[Path]) -> list[str]:
        """Return the title that each of `keys` stands for."""
        names = [""] * len(self.keys)
        missing = np.ones(len(names), bool)
        for chunk in map(Chunk, chunks):
            places = locate(self.keys, chunk.title_keys)
            for title in ((places >= 0) & missing[places]).nonzero()[0].tolist():
                names[places[title]] = chunk.titles[title]
            missing[places[places >= 0]] = False
        return names


def choose_concepts(chunks: Sequence[Path], most: int) -> Catalogue:
    """Choose the titles that most articles link to. A target with no article counts too."""

    def every(part: str) -> Ints:
        return np.concatenate([getattr(chunk, part).copy() for chunk in map(Chunk, chunks)])

    articles = every("articles") if chunks else np.empty(0, np.int64)
    if not len(articles):
        raise SearcherError("the dumps hold no articles", "Give a pages-articles dump")
    linking = articles[every("has_links")]
    share = min(HELD_OUT_SHARE, MAX_HELD_OUT / max(len(linking), 1))
    sources, targets = _follow_redirects(every("redirects"), articles)

    def resolve(titles: Ints) -> Ints:
        places = locate(sources, titles)
        return np.where(places >= 0, values_at(targets, places), titles)

    tally = Tally()
    for linked in _mentioned_titles(chunks, share):
        tally.add(Bags.count(len(linked), linked.owners, resolve(linked.terms)).terms)
    tally.add(np.unique(articles).repeat(ARTICLE_WORTH))
    titles, worth = tally.totals()
    unfit = [np.setdiff1d(every("disambiguations"), articles), every("no_topics"), sources]
    fit = ~np.isin(titles, np.concatenate(unfit))
    chosen = titles[fit][np.argsort(-worth[fit], kind="stable")[:most]]

    order = chosen.argsort()
    redirected = values_at(order, locate(chosen[order], targets), -1)
    keys = np.append(chosen, sources[redirected >= 0])
    concepts = np.append(np.arange(len(chosen)), redirected[redirected >= 0])
    order = keys.argsort()
    return Catalogue(keys[order], concepts[order], chosen, np.isin(chosen, linking), share)


def _follow_redirects(redirects: Ints, articles: Ints) -> tuple[Ints, Ints]:
    """Return the sorted redirect sources, and the title at which each one's chain ends.

    A loop ends at a source, which is never a concept.
    """
    redirects = redirects[~np.isin(redirects[:, 0], articles)]
    sources, firsts = np.unique(redirects[:, 0], return_index=True)
    steps = targets = redirects[firsts, 1]
    for _ in range(MAX_REDIRECT_CHAIN):
        places = locate(sources, targets)
        targets = np.where(places >= 0, steps[places], targets)
    return sources, targets


def _mentioned_titles(chunks: Sequence[Path], share: float) -> Iterator[Bags]:
    for chunk in map(Chunk, chunks):
        links = chunk.links
        counted = ~chunk.is_held_out(share)[links.articles]
        yield Bags.count(len(chunk.articles), links.articles[counted], links.targets[counted])
