"""Finds the key phrases that two texts share.

The texts show what is a noun phrase and how it is spelt. The collection's `Usage` shows whether
its words belong together, and whether texts that have it are about it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace

import numpy as np

from index.analysis.analysis import PAIRS
from index.analysis.statistics import is_widespread
from index.base.arrays import Ints, Mask, Vector, are_among, run_starts, to_offsets, union
from index.knowledge.knowledge import Knowledge
from index.text.grams import word_pairs
from index.text.language import Language
from index.text.phrases import MAX_PHRASE_TOKENS, phrase_keys
from index.text.tokens import NO_STEM, Tokens
from searcher.explanation.key_phrases.abbreviations import (
    find_long_forms,
    guess_long_forms,
)
from searcher.explanation.key_phrases.collocations import (
    MAX_SAME_NEIGHBOUR,
    MIN_ASSOCIATION,
    Occurrences,
    can_be_collocations,
    count_support,
    normalised_pmi,
)
from searcher.explanation.key_phrases.corpus import Corpus
from searcher.explanation.key_phrases.lemmas import find_sequence, lemma_keys
from searcher.explanation.key_phrases.lexicon import general_idf
from searcher.explanation.key_phrases.mining import (
    MIN_PROMINENCE,
    MIN_TEXTS,
    MIN_WORD_PROMINENCE,
    are_uncommon,
    count_stresses,
)
from searcher.explanation.key_phrases.noun_phrases import NounPhrases
from searcher.explanation.keyness import (
    MIN_KEYNESS,
    PHRASE_BONUS,
    emphasis,
    specificity,
    title_length,
    title_share,
)
from searcher.explanation.usage import Usage, Uses

MAX_SHARED = 8
MAX_CANDIDATES = 3 * MAX_SHARED
MIN_ATTESTED = 4  # texts
POSSESSIVES = ("'s", "’s", "'S", "’S")
TOKENS_PER_WORD = 2  # Stop words and punctuation are about half of all tokens.


def shared_phrases(
    corpus: Corpus, said: Iterable[str], usage: Usage, knowledge: Knowledge
) -> tuple[str, ...]:
    """Return the key phrases that both texts of the corpus have, the most telling first.

    No phrase is part of another, or of one of the names in `said`.
    """
    found, is_defined = _find_candidates(corpus)
    if not len(found.starts):
        return ()
    language, spelt = corpus.languages[0], _spelt_out(found)
    firsts = spelt.firsts
    wordings = [*map(corpus.wording, spelt.starts[firsts], spelt.ends[firsts])]
    is_phrase = (spelt.ends - spelt.starts)[firsts] > 1
    tokens = Tokens.from_texts(wordings, language)
    uses, association = _measure(found, tokens, usage)

    prominence = uses.stresses / (uses.texts + 1)
    is_key = prominence >= np.where(is_phrase, MIN_PROMINENCE, MIN_WORD_PROMINENCE)
    is_key &= (uses.texts >= MIN_TEXTS) & (association >= MIN_ASSOCIATION)
    is_key &= is_phrase | are_uncommon(spelt, knowledge)
    # Where both texts have the same sentence, only the collection can vouch for a phrase.
    content_words = np.diff(to_offsets(tokens.stems != NO_STEM)[tokens.offsets])
    is_attested = (uses.texts >= MIN_ATTESTED) & (content_words <= 2)
    is_key &= (count_support(found) >= MIN_TEXTS) | is_attested
    is_key &= np.array([not each.endswith(POSSESSIVES) for each in wordings])
    is_key = (is_key & NounPhrases(corpus).among(spelt)) | is_defined
    is_key &= ~_are_fragments(found, is_key) & ~is_widespread(uses.texts, usage.texts)

    shares = title_share(uses.titles, uses.texts)
    keyness = specificity(uses.texts, usage.texts, general_idf(wordings, knowledge), shares)
    keyness += PHRASE_BONUS * is_phrase + _emphasis(found, 0) + _emphasis(found, 1)
    is_key &= keyness >= MIN_KEYNESS
    if not is_key.any():
        return ()
    chosen = spelt.of_groups(is_key)
    spellings = corpus.usual_spellings(chosen.groups, chosen.starts, chosen.ends)
    ranked = sorted(zip(-keyness[is_key].round(6), spellings, strict=True))[:MAX_CANDIDATES]
    return _without_repeats([spelling for _, spelling in ranked], said, language)


def _find_candidates(corpus: Corpus) -> tuple[Occurrences, Mask]:
    """Return the word sequences that both texts have, and whether each defines an abbreviation.

    An abbreviation counts as its long form.
    """
    starts, ends, keys = map(np.concatenate, zip(*_find_in_both(corpus), strict=True))
    is_kept = can_be_collocations(corpus, starts, ends)
    starts, ends, keys = starts[is_kept], ends[is_kept], keys[is_kept]
    defined, defined_keys = find_long_forms(corpus), []
    for short, long in (guess_long_forms(corpus) | defined).items():
        shorts, longs = (find_sequence(corpus.keys, np.array(each)) for each in ([short], long))
        if len(longs):  # The corpus lacks a long form that a symbol breaks, as in "input/output".
            key = phrase_keys(corpus.keys, longs[:1], longs[:1] + len(long))
            others = (keys != short) & (keys != key)
            starts = np.concatenate([starts[others], longs, shorts])
            ends = np.concatenate([ends[others], longs + len(long), shorts + 1])
            keys = np.append(keys[others], key.repeat(len(longs) + len(shorts)))
            defined_keys += key.tolist() * (short in defined)
    groups = union(keys)
    found = Occurrences(corpus, starts, ends, groups.searchsorted(keys))
    is_shared = found.distinct(corpus.owners[starts]) > 1
    is_shared &= found.share(corpus.stand_alone(starts, ends)) > 0
    is_defined = are_among(groups[is_shared], np.array(defined_keys, np.int64))
    return found.of_groups(is_shared), is_defined


def _find_in_both(corpus: Corpus) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Yield the starts, ends and keys of the word sequences of each length that both texts have."""
    starts = np.arange(len(corpus.keys))
    for length in range(1, MAX_PHRASE_TOKENS + 1):
        starts = starts[corpus.is_word[starts + length - 1]]
        keys = phrase_keys(corpus.keys, starts, starts + length)
        ours, theirs = np.split(keys, [starts.searchsorted(corpus.offsets[1])])
        is_shared = np.append(are_among(ours, theirs), are_among(theirs, ours))
        starts = starts[is_shared]
        yield starts, starts + length, keys[is_shared]
        if not len(starts):
            return


def _spelt_out(found: Occurrences) -> Occurrences:
    """Return each group's unabbreviated spans: if possible, those that stand alone and in prose."""
    corpus, starts, ends = found.corpus, found.starts, found.ends
    ranks = 4 * (ends - starts) + 2 * corpus.stand_alone(starts, ends) + ~corpus.in_headline[starts]
    best = np.zeros(len(found.counts), np.int64)
    np.maximum.at(best, found.groups, ranks)
    return found.take(ranks == best[found.groups])


def _measure(found: Occurrences, wordings: Tokens, usage: Usage) -> tuple[Uses, Vector]:
    """Return the uses of each group, and its NPMI at its weakest joint.

    A phrase is used as its rarest pair of words is, and at least as much as in the two texts.
    """
    corpus, is_content = found.corpus, wordings.stems != NO_STEM
    owners, pairs = wordings.owners[is_content], word_pairs(wordings)
    of_words = usage.count("words", wordings.stems[is_content])
    of_pairs = usage.count(PAIRS, pairs.terms)
    sampled = np.zeros((len(fields(Uses)), len(wordings)), np.int64)
    for groups, uses in (owners, of_words), (pairs.owners, of_pairs):
        order = np.lexsort((uses.texts, groups))
        rarest = order[run_starts(groups[order])]
        sampled[:, groups[rarest]] = np.array([*vars(uses).values()])[:, rarest]
    usual, uses = Uses(*sampled), Uses(*np.maximum(sampled, _count_at_hand(found)))
    uses = replace(uses, titles=np.where(usual.texts > len(corpus), usual.titles, uses.titles))

    # A pair's position in its bag is that of its second word.
    second = to_offsets(is_content)[wordings.offsets][pairs.owners] + pairs.firsts
    own = found.counts[pairs.owners]
    mentions = of_pairs.mentions, of_words.mentions[second - 1], of_words.mentions[second]
    total = max(TOKENS_PER_WORD * usage.words, len(corpus.keys))
    association = np.ones(len(wordings))
    together, left, right = np.maximum(mentions, own)
    np.minimum.at(association, pairs.owners, normalised_pmi(together, left, right, total))
    return uses, association


def _count_at_hand(found: Occurrences) -> Ints:
    """Return the rows of `Uses` for the two texts. One that only abbreviates a phrase lacks it."""
    corpus, lengths = found.corpus, found.ends - found.starts
    is_spelt_out = (lengths > 1) | (found.share(lengths > 1) == 0)[found.groups]
    owned = [corpus.owners[found.starts] == text for text in range(len(corpus))]
    texts, titles = (
        np.sum([found.share(spans & is_own) > 0 for is_own in owned], axis=0)
        for spans in (is_spelt_out, corpus.in_title[found.starts])
    )
    return np.array([texts, found.counts, titles, count_stresses(found)])


def _are_fragments(found: Occurrences, is_key: Mask) -> Mask:
    """Return whether each group is nearly always inside a longer key phrase."""
    lengths, is_inside = found.ends - found.starts, np.zeros(len(found.starts), bool)
    for length in union(lengths[is_key[found.groups]])[1:].tolist():
        is_outer = is_key[found.groups] & (lengths == length)
        starts = np.append(-length, np.sort(found.starts[is_outer]))
        last_end = starts[starts.searchsorted(found.starts, "right") - 1] + length
        is_inside |= (lengths < length) & (found.ends <= last_end)
    return found.share(is_inside) > MAX_SAME_NEIGHBOUR


def _emphasis(found: Occurrences, text: int) -> Vector:
    """Return the keyness that one of the two texts adds to each group."""
    corpus, size = found.corpus, len(found.counts)
    first, last = corpus.offsets[text : text + 2]
    is_own = corpus.owners[found.starts] == text
    in_title = is_own & (found.starts < first + title_length(corpus.texts[text]))
    counts = np.bincount(found.groups[is_own], minlength=size)
    return emphasis(counts, found.share(in_title) > 0, last - first)


def _without_repeats(
    ranked: Sequence[str], said: Iterable[str], language: Language
) -> tuple[str, ...]:
    """Return the first phrases that repeat neither a name in `said` nor one another."""
    names, lemmas = lemma_keys(", ".join(said), language), dict[str, frozenset[int]]()
    for phrase in ranked:
        if not len(find_sequence(names, keys := lemma_keys(phrase, language)[:-1])):
            lemmas[phrase] = frozenset(keys.tolist())
    chosen: list[str] = []
    for phrase, own in lemmas.items():
        is_part = len(own) == 1 and any(own < other for other in lemmas.values())
        if not is_part and not any(own <= lemmas[at] or own >= lemmas[at] for at in chosen):
            chosen.append(phrase)
    return tuple(chosen[:MAX_SHARED])
