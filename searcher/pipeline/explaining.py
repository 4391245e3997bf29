"""Saying why two documents are alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, filterfalse, islice

import numpy as np

from index.analysis.batch import Batch, Views
from index.analysis.key_phrases.mining import mine
from index.backends.collection import Snapshot
from index.backends.sampled import key_phrases_of
from index.base.arrays import Ints
from index.knowledge.knowledge import Knowledge
from index.text.bags import BOILERPLATE
from index.text.fields import Field
from index.text.language import Language
from index.text.tokens import Tokens, spellings
from rerank.common.measure import Explaining, Measure
from searcher.pipeline.mentions import find_mentions
from searcher.pipeline.shown_concepts import ShownConcepts, in_passing
from searcher.results import Explanation, Link, Mark

MAX_SHARED = 8
MAX_LINKS = 5
MIN_RELATEDNESS = 0.3  # below this, a link is mostly chance
MIN_COSINE = 0.5  # of their vectors: WLM overrates a chance pair, as Wool and Black Death
MAX_LINKED = 12  # links are sought among each text's top concepts, by term weight
RARE_IDF = 4.0  # in Wikipedia. A commoner word that both texts use in passing is no reason
RARE_SHARE = 0.01  # of the documents. A commoner word of code or of an address is no reason
MAX_TYPED = 20  # words; of so short a text, each was meant
LIKED, UNLIKED = "examples you liked", "examples you did not like"

_POSSESSIVE = re.compile("['’]s$")
_SLIGHT = re.compile(r".|[\d.,]{,4}|www|https?|com|org")


def explain(a: Batch, b: Batch, measure: Measure, shown: ShownConcepts) -> Explanation:
    """`a` and `b` hold one document each."""
    knowledge = shown.knowledge
    shared = shown.distinctive(_shared(a.whole, b.whole, "concepts"))
    ours, theirs = (
        shown.telling_in(one, np.append(shared, shown.distinctive(_own(one.whole, other.whole))))
        for one, other in ((a, b), (b, a))
    )
    both = ours[np.isin(ours, theirs)]
    titles = [*map(knowledge.concepts.title, both[:MAX_SHARED].tolist())]
    prose = [shown.profile.prose_of(one.texts[0]) for one in (a, b)]
    phrases = _shared_phrases(prose, titles, shown)
    return Explanation(
        tuple(title for title in titles if not _is_part(title, [*titles, *phrases], prose)),
        strongest_links(ours[~np.isin(ours, shared)], theirs[~np.isin(theirs, shared)], knowledge),
        _shared_words(a, b, prose, shown),
        measure.contributions(a, b) if isinstance(measure, Explaining) else {},
        phrases,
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


def named_in(text: str, span: tuple[int, int], why: Explanation, snapshot: Snapshot) -> list[Mark]:
    """Where a passage of the second text mentions what its explanation names."""
    start, passage = span[0], text[slice(*span)]
    concepts = {*why.concepts, *(link.concept_b for link in why.links)}
    marks = [
        Mark(start + each.start, start + each.end, "concept", each.concept)
        for each in (find_mentions(passage, snapshot.knowledge) if concepts else [])
        if each.concept in concepts
    ]
    return marks + [
        Mark(start + each.start, start + each.end, "phrase", each.phrase)
        for each in key_phrases_of(snapshot).mentions(passage)
        if each.phrase in why.phrases
    ]


def _shared(a: Views, b: Views, field: Field) -> Ints:
    """The terms that both have outside boilerplate, the strongest first."""
    (ours, idf), (theirs, _) = a.field(field), b.field(field)
    terms, here, there = np.intersect1d(ours.terms, theirs.terms, return_indices=True)
    weights = ours.term_weights[here] * theirs.term_weights[there] * idf[here] ** 2
    is_own = (ours.firsts[here] < BOILERPLATE) & (theirs.firsts[there] < BOILERPLATE)
    return terms[is_own][np.argsort(-weights[is_own], kind="stable")]


def _shared_phrases(
    prose: Sequence[str], said: Sequence[str], shown: ShownConcepts
) -> tuple[str, ...]:
    if shown.snapshot is None:  # the two texts are all the collection that there is
        return mine(prose, shown.profile, shown.knowledge).shared(prose[0], prose[1], said)
    phrases = key_phrases_of(shown.snapshot).shared(prose[0], prose[1], said)
    # Mining reads only prose, so it cannot tell that every document's log has a word.
    words = Tokens.of(phrases, shown.knowledge.language).words
    common = np.setdiff1d(words.terms, shown.distinctive(words.terms, "words"))
    is_common = np.bincount(words.owners, np.isin(words.terms, common), len(words)) > 0
    return tuple(compress(phrases, ~is_common | (words.sizes > 1)))


def _is_part(title: str, names: Sequence[str], texts: Sequence[str]) -> bool:
    """Whether it is a common noun that a longer name holds, maybe in another sense."""
    word = title.lower()
    is_held = any(word in name.lower().split() for name in names if " " in name)
    return is_held and any(word in text for text in texts)


def _shared_words(
    a: Batch, b: Batch, prose: Sequence[str], shown: ShownConcepts
) -> tuple[str, ...]:
    knowledge, words = shown.knowledge, _shared(a.whole, b.whole, "words")
    ours, theirs = (bags.terms[in_passing(bags)] for bags in (a.whole.words, b.whole.words))
    is_chance = np.isin(words, np.intersect1d(ours, theirs))
    words = words[~is_chance | (knowledge.idf("words", words) >= RARE_IDF)]
    if len(a.whole.words.terms) <= MAX_TYPED:
        return tuple(islice(_spelt(words, a.texts[0], knowledge.language), MAX_SHARED))
    words, bags = shown.distinctive(words, "words"), Tokens.of(prose, knowledge.language).words
    ours, theirs = np.split(bags.terms, bags.offsets[1:2])
    is_reason = np.isin(words, np.intersect1d(ours, theirs))
    if (snapshot := shown.snapshot) is not None:
        is_reason |= snapshot.frequencies("words", words) <= max(RARE_SHARE * len(snapshot), 2)
    spelt = _spelt(words[is_reason], a.texts[0], knowledge.language)
    return tuple(islice(filterfalse(_SLIGHT.fullmatch, spelt), MAX_SHARED))


def _own(views: Views, other: Views) -> Ints:
    """The top concepts that the other text lacks, the strongest first."""
    concepts, idf = views.field("concepts")
    alone = ~np.isin(concepts.terms, other.concepts.terms) & (concepts.firsts < BOILERPLATE)
    order = np.argsort(-(concepts.term_weights * idf)[alone], kind="stable")
    return concepts.terms[alone][order[:MAX_LINKED]]


def strongest_links(ours: Ints, theirs: Ints, knowledge: Knowledge) -> tuple[Link, ...]:
    """No concept is in two links."""
    if not len(ours) or not len(theirs):
        return ()
    system, links = knowledge.concepts, list[Link]()
    relatedness = system.relatedness(ours, theirs)
    cosines = knowledge.directions("concepts", ours) @ knowledge.directions("concepts", theirs).T
    strength = relatedness * (relatedness >= MIN_RELATEDNESS)
    if cosines.any():  # WordNet has no vectors
        strength *= cosines * (cosines >= MIN_COSINE)
    while len(links) < MAX_LINKS and strength.max() > 0:
        row, column = divmod(int(strength.argmax()), len(theirs))
        titles = system.title(int(ours[row])), system.title(int(theirs[column]))
        links.append(Link(*titles, round(float(relatedness[row, column]), 2)))
        strength[row], strength[:, column] = 0, 0
    return tuple(links)


def _spelt(stems: Ints, text: str, language: Language) -> Iterator[str]:
    """Each stem as the text first spells it. CJK bigrams have no token, and are left out."""
    token_stems, written = Tokens.of([text], language).stems, spellings(text)
    places = ((token_stems == stem).nonzero()[0] for stem in stems)
    return (_POSSESSIVE.sub("", written[found[0]].lower()) for found in places if len(found))
