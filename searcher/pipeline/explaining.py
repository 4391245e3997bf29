"""Saying why two documents are alike."""

from dataclasses import replace

import numpy as np

from index.analysis.batch import Batch, Views
from index.base.arrays import Ints, Mask
from index.knowledge.knowledge import Knowledge
from index.text.bags import BOILERPLATE, LEAD_WORDS
from index.text.fields import Field
from index.text.language import Language
from index.text.tokens import Tokens, spellings
from rerank.common.measure import Explaining, Measure
from searcher.pipeline.mentions import find_mentions
from searcher.pipeline.shown_concepts import ShownConcepts
from searcher.results import Explanation, Link, Mark

MAX_SHARED = 8
MAX_LINKS = 5
MIN_RELATEDNESS = 0.3  # below this, a link is mostly chance
MAX_LINKED = 20  # links are sought among each text's top concepts, by term weight
RARE_IDF = 4.0  # in Wikipedia. A commoner word that both texts use in passing is no reason
LIKED, UNLIKED = "examples you liked", "examples you did not like"


def explain(a: Batch, b: Batch, measure: Measure, shown: ShownConcepts) -> Explanation:
    """`a` and `b` hold one document each."""
    knowledge = shown.knowledge
    shared = shown.distinctive(_shared(a.whole, b.whole, "concepts"))
    ours, theirs = (
        shown.telling_in(one, np.append(shared, shown.distinctive(_own(one.whole, other.whole))))
        for one, other in ((a, b), (b, a))
    )
    both = ours[np.isin(ours, theirs)]
    words = _shared(a.whole, b.whole, "words")
    is_chance = _in_passing(a.whole, words) & _in_passing(b.whole, words)
    words = words[~is_chance | (knowledge.idf("words", words) >= RARE_IDF)][:MAX_SHARED]
    return Explanation(
        tuple(map(knowledge.concepts.title, both[:MAX_SHARED].tolist())),
        _strongest_links(ours[~np.isin(ours, shared)], theirs[~np.isin(theirs, shared)], knowledge),
        _spelt(words, a.texts[0], knowledge.language),
        measure.contributions(a, b) if isinstance(measure, Explaining) else {},
    )


def steered(
    why: Explanation, score: float, liked: float | None, *, has_unlike: bool
) -> Explanation:
    """With parts that add up to a steered `score`. `liked` is the mean score against the likes."""
    parts = dict(why.evidence)
    if liked is not None:
        parts = {name: part / 2 for name, part in (parts | {LIKED: liked}).items()}
    if has_unlike:
        parts[UNLIKED] = min(score - sum(parts.values()), 0)
    ranked = ((name, round(parts[name], 3)) for name in sorted(parts, key=lambda n: -parts[n]))
    return replace(why, evidence={name: part for name, part in ranked if part})


def named_in(
    text: str, span: tuple[int, int], why: Explanation, shown: ShownConcepts
) -> list[Mark]:
    """Where a passage of the second text mentions what its explanation names."""
    start, concepts = span[0], {*why.concepts, *(link.concept_b for link in why.links)}
    return [
        Mark(start + each.start, start + each.end, "concept", each.concept)
        for each in (find_mentions(text[slice(*span)], shown.knowledge) if concepts else [])
        if each.concept in concepts
    ]


def _shared(a: Views, b: Views, field: Field) -> Ints:
    """The terms that both have outside boilerplate, the strongest first."""
    (ours, idf), (theirs, _) = a.field(field), b.field(field)
    terms, here, there = np.intersect1d(ours.terms, theirs.terms, return_indices=True)
    weights = ours.term_weights[here] * theirs.term_weights[there] * idf[here] ** 2
    is_own = (ours.firsts[here] < BOILERPLATE) & (theirs.firsts[there] < BOILERPLATE)
    return terms[is_own][np.argsort(-weights[is_own], kind="stable")]


def _in_passing(views: Views, words: Ints) -> Mask:
    """Whether the text uses each of these words just once, and not in its opening."""
    at = views.words.terms.searchsorted(words)
    in_passing: Mask = (views.words.counts[at] == 1) & (views.words.firsts[at] >= LEAD_WORDS)
    return in_passing


def _own(views: Views, other: Views) -> Ints:
    """The top concepts that the other text lacks, the strongest first."""
    concepts, idf = views.field("concepts")
    alone = ~np.isin(concepts.terms, other.concepts.terms) & (concepts.firsts < BOILERPLATE)
    order = np.argsort(-(concepts.term_weights * idf)[alone], kind="stable")
    return concepts.terms[alone][order[:MAX_LINKED]]


def _strongest_links(ours: Ints, theirs: Ints, knowledge: Knowledge) -> tuple[Link, ...]:
    """No concept is in two links."""
    if not len(ours) or not len(theirs):
        return ()
    system, links = knowledge.concepts, list[Link]()
    relatedness = system.relatedness(ours, theirs)
    # WLM overrates two rare concepts that share one article, so scale it by their vectors' cosine.
    cosines = knowledge.directions("concepts", ours) @ knowledge.directions("concepts", theirs).T
    strength = relatedness * (relatedness >= MIN_RELATEDNESS) * (cosines if cosines.any() else 1)
    while len(links) < MAX_LINKS and strength.max() >= MIN_RELATEDNESS**2:
        row, column = divmod(int(strength.argmax()), len(theirs))
        titles = system.title(int(ours[row])), system.title(int(theirs[column]))
        links.append(Link(*titles, round(float(relatedness[row, column]), 2)))
        strength[row], strength[:, column] = 0, 0
    return tuple(links)


def _spelt(stems: Ints, text: str, language: Language) -> tuple[str, ...]:
    """Each stem as the text first spells it. CJK bigrams have no token, and are left out."""
    token_stems, written = Tokens.of([text], language).stems, spellings(text)
    places = [(token_stems == stem).nonzero()[0] for stem in stems]
    return tuple(written[found[0]].lower() for found in places if len(found))
