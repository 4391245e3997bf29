"""Builds the explanation of a pair: its shared concepts, phrases and words, and their links."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from index.analysis.batch import Batch, Views
from index.analysis.rows import passage_rows
from index.base.arrays import Ints, are_among, locate, values_at
from index.knowledge.knowledge import Knowledge
from index.store.collection import Snapshot
from index.text.bags import BOILERPLATE, Field
from index.text.language import Language
from index.text.passages import passage_spans
from index.text.tokens import Tokens
from rerank.common.measure import Explaining, Measure
from searcher.explanation.corresponding import corresponding_words
from searcher.explanation.key_phrases.corpus import Corpus
from searcher.explanation.key_phrases.mentions import find_phrase_mentions
from searcher.explanation.key_phrases.shared import shared_phrases
from searcher.explanation.keyness import MIN_KEYNESS, PHRASE_BONUS
from searcher.explanation.shared_words import is_typed, shared_words
from searcher.explanation.shown_concepts import ShownConcepts, find_mentions
from searcher.results import Explanation, Link, Mark

MAX_SHARED = 8
MAX_LINKS = 5
MIN_RELATEDNESS = 0.3  # A weaker link is mostly chance.
MIN_COSINE = 0.5  # The vectors must agree too: WLM overrates pairs such as Wool and Black Death.
MAX_LINKED = 12  # Links are sought among this many top concepts of each text.
MAX_PASSAGES = 64  # About 30 pages. Reading a whole manual for each hit takes seconds.
LIKED, UNLIKED = "examples you liked", "examples you did not like"
RATED = "your ratings of these hits"
ROUNDING_ERROR = 0.004  # of a sum of parts that have three decimals


def explain(a: Batch, b: Batch, measure: Measure, shown: ShownConcepts) -> Explanation:
    """Return why two documents are alike. `a` and `b` hold one document each."""
    knowledge = shown.knowledge
    shared = shown.distinctive(_shared(a.whole, b.whole, "concepts"))
    stems = _shared(a.whole, b.whole, "words")
    prose = [shown.profile.extract_prose(_part_to_read(one, stems)) for one in (a, b)]
    key = _key_concepts(shared, a, b, prose, shown)
    (right_here, ours), (right_there, theirs) = (
        shown.judge_in(one, np.append(key, shown.distinctive(_own(one.whole, other.whole))))
        for one, other in ((a, b), (b, a))
    )
    # The linker's confidence in one mention varies, so a concept need be telling in only one text.
    key = key[are_among(key, right_here) & are_among(key, right_there)]
    key = key[are_among(key, np.append(ours, theirs))][:MAX_SHARED]
    titles = [*map(knowledge.concepts.title, key.tolist())]
    phrases = _shared_phrases(prose, [a.language_of(), b.language_of()], titles, shown)
    titles = [title for title in titles if not _is_part(title, [*titles, *phrases], prose)]
    words = shared_words(stems, a, b, prose, shown)
    return Explanation(
        tuple(titles),
        strongest_links(
            ours[~are_among(ours, shared)], theirs[~are_among(theirs, shared)], knowledge
        ),
        tuple(words),
        measure.contributions(a, b) if isinstance(measure, Explaining) else {},
        phrases,
        corresponding_words(prose, [*a.languages.tolist(), *b.languages.tolist()]),
    )


def steered(why: Explanation, score: float, *, has_examples: bool) -> Explanation:
    """Return the explanation with a part for what examples or ratings did to the score."""
    parts = dict(why.evidence)
    if abs(shift := score - sum(parts.values())) > ROUNDING_ERROR:
        parts[(LIKED if shift > 0 else UNLIKED) if has_examples else RATED] = shift
    ranked = ((name, round(parts[name], 3)) for name in sorted(parts, key=lambda n: -parts[n]))
    return replace(why, evidence={name: part for name, part in ranked if part})


def named_in(text: str, span: tuple[int, int], why: Explanation, snapshot: Snapshot) -> list[Mark]:
    """Return a mark for each concept and phrase of the explanation in a span of the hit's text."""
    start, passage = span[0], text[slice(*span)]
    concepts = {*why.concepts, *(link.concept_b for link in why.links)}
    marks = [
        Mark(start + each.start, start + each.end, "concept", each.concept)
        for each in (find_mentions(passage, snapshot.knowledge) if concepts else [])
        if each.concept in concepts
    ]
    return marks + [
        Mark(start + each.start, start + each.end, "phrase", each.phrase)
        for each in find_phrase_mentions(passage, why.phrases, snapshot.profile)
    ]


def _shared(a: Views, b: Views, field: Field) -> Ints:
    """Return the terms that both documents have outside boilerplate, the strongest first."""
    (ours, idf), (theirs, _) = a.field(field), b.field(field)
    places = locate(theirs.terms, ours.terms)
    here = (places >= 0).nonzero()[0]
    terms, there = ours.terms[here], places[here]
    weights = ours.term_weights[here] * theirs.term_weights[there] * idf[here] ** 2
    is_own = (ours.firsts[here] < BOILERPLATE) & (theirs.firsts[there] < BOILERPLATE)
    return terms[is_own][np.argsort(-weights[is_own], kind="stable")]


def _part_to_read(document: Batch, stems: Ints) -> str:
    """Return the document's text, abridged if it has over `MAX_PASSAGES` passages.

    The abridgement keeps the opening, and the passages that are richest in the first `stems`.
    """
    text, rows = document.texts[0], passage_rows(document.offsets)
    if len(rows) <= MAX_PASSAGES:
        return text
    bags, order = document.views.words.take(rows), stems.argsort()
    weights = values_at(1 / (1 + order), locate(stems[order], bags.terms))
    richest = (-np.bincount(bags.owners, weights, len(rows))).argsort(kind="stable")
    spans = passage_spans(text)
    return "\n\n".join(text[slice(*spans[at])] for at in sorted({0, *richest[:MAX_PASSAGES]}))


def _key_concepts(
    concepts: Ints, a: Batch, b: Batch, prose: Sequence[str], shown: ShownConcepts
) -> Ints:
    """Return the shared concepts whose keyness is high enough to show.

    A proper name gets the bonus of a phrase, and a common noun counts as a single word.
    """
    if is_typed(a) or not len(concepts):
        return concepts
    titles = map(shown.knowledge.concepts.title, concepts.tolist())
    is_name = np.array([not _is_noun(title.partition(" (")[0], prose) for title in titles], bool)
    keyness = shown.keyness(concepts, a, b) + PHRASE_BONUS * is_name
    return concepts.compress(keyness >= MIN_KEYNESS)


def _shared_phrases(
    prose: Sequence[str], languages: Sequence[Language], said: Sequence[str], shown: ShownConcepts
) -> tuple[str, ...]:
    """Return the key phrases that both texts have, except those that repeat a name in `said`."""
    corpus = Corpus(prose, languages, shown.profile.languages.stop_words)
    found = shared_phrases(corpus, said, shown.usage, shown.knowledge)
    if shown.snapshot is None or not found:
        return found
    system = shown.knowledge.concepts
    # "Malaysian" only repeats the concept Malaysia.
    phrases = [each for each in found if {*map(system.title, system.named(each))}.isdisjoint(said)]
    # A sample of openings may miss that a word is common.
    words = Tokens.from_texts(phrases, languages[0]).words
    is_rare = are_among(words.terms, shown.distinctive(words.terms, "words"))
    is_common = np.bincount(words.owners, ~is_rare, len(words)) > 0
    return tuple(compress(phrases, ~is_common | (words.sizes > 1)))


def _is_part(title: str, names: Sequence[str], texts: Sequence[str]) -> bool:
    """Return whether the title is a common noun inside a longer name, maybe in another sense."""
    is_held = any(title.lower() in name.lower().split() for name in names if " " in name)
    return is_held and _is_noun(title, texts)


def _is_noun(title: str, texts: Sequence[str]) -> bool:
    """Return whether the title is one word that some text writes without a capital."""
    return " " not in title and any(title.lower() in text for text in texts)


def _own(views: Views, other: Views) -> Ints:
    """Return the top concepts that the other text lacks, the strongest first."""
    concepts, idf = views.field("concepts")
    alone = ~are_among(concepts.terms, other.concepts.terms) & (concepts.firsts < BOILERPLATE)
    order = np.argsort(-(concepts.term_weights * idf)[alone], kind="stable")
    return concepts.terms[alone][order[:MAX_LINKED]]


def strongest_links(ours: Ints, theirs: Ints, knowledge: Knowledge) -> tuple[Link, ...]:
    """Pair the most related concepts of two texts. No concept is in two links."""
    if not len(ours) or not len(theirs):
        return ()
    system, links = knowledge.concepts, list[Link]()
    cosines = knowledge.directions("concepts", ours) @ knowledge.directions("concepts", theirs).T
    # WordNet has no vectors, so its relatedness alone decides.
    cosines = cosines * (cosines >= MIN_COSINE) if cosines.any() else np.ones_like(cosines)
    rows, columns = cosines.any(axis=1), cosines.any(axis=0)
    if not rows.any():
        return ()
    ours, theirs = ours[rows], theirs[columns]
    relatedness = system.relatedness(ours, theirs)
    strength = relatedness * (relatedness >= MIN_RELATEDNESS) * cosines[rows][:, columns]
    while len(links) < MAX_LINKS and strength.max() > 0:
        row, column = divmod(int(strength.argmax()), len(theirs))
        titles = system.title(int(ours[row])), system.title(int(theirs[column]))
        links.append(Link(*titles, round(float(relatedness[row, column]), 2)))
        strength[row], strength[:, column] = 0, 0
    return tuple(links)
