"""Names each group by the terms that cover it and set it apart from the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from index.analysis.profile import Profile
from index.base.arrays import Ints, Mask, Vector, to_offsets
from index.knowledge.knowledge import Knowledge
from index.text.bags import Bags
from index.text.language import Language
from index.text.words import split_words
from searcher.clustering.terms import Terms
from searcher.explanation.key_phrases.corpus import Corpus
from searcher.explanation.key_phrases.mining import mine_corpus

MAX_DISTINCTIVE = 10
TERMS_PER_NAME = 3
NAMELESS = "(no words)"
MAX_CANDIDATES = 60  # Only this many terms are considered for a group.
PHRASE_BONUS = 2.0  # A phrase says more than a word, and fewer texts have it.
RIVAL_PENALTY = 0.3  # This scales a term that suits another group better.
OVERLAP_PENALTY = 0.4  # A term loses this share if all its texts have an earlier term of the name.
ONE_TEXT_DISCOUNT = 0.9  # The text that uses a term most loses this share of its weight.
MAX_TINY = 2  # A group of so few documents may be named after one of them.
MIN_RELATIVE_SCORE = 0.3  # A later term needs this share of the first term's score.
# A phrase replaces a word if it is in a share of the word's texts that lies between these.
MIN_PHRASE_SHARE, MAX_PHRASE_SHARE = 0.15, 0.6
MIN_COMMON_LETTERS = 5  # A stem repeats another if that holds this many of its first letters.


@dataclass(frozen=True)
class Group:
    """A cluster that is to be named."""

    size: int
    openings: Sequence[str]
    """The openings of an even sample of its members."""
    languages: Sequence[Language]
    """The language of each opening."""
    concepts: tuple[str, ...]
    """The titles of the group's distinctive concepts."""


def distinctive(bags: Bags, labels: Ints, are_fit: Callable[[Ints], Mask]) -> list[Ints]:
    """Return, for each label, the terms that are common in its rows and rare in the others.

    `are_fit` says which terms may be chosen.
    """
    terms, overall = np.unique(bags.terms, return_counts=True)
    sizes = np.bincount(labels)
    held = Bags.count(len(sizes), labels[bags.owners], bags.terms)
    inside = held.counts / sizes[held.owners]
    elsewhere = overall[terms.searchsorted(held.terms)] - held.counts
    outside = (elsewhere + 1) / (len(labels) - sizes[held.owners] + 2)
    scores = inside * np.log1p(inside / outside) * (inside > outside / 2) * are_fit(held.terms)
    order = np.lexsort((-scores, held.owners))
    groups = np.split(order, held.offsets[1:-1])
    return [held.terms[own[scores[own] > 0][:MAX_DISTINCTIVE]] for own in groups]


def name_groups(groups: Sequence[Group], profile: Profile, knowledge: Knowledge) -> list[str]:
    """Return a different name for each group."""
    corpus = Corpus(
        [opening for group in groups for opening in group.openings],
        [language for group in groups for language in group.languages],
        profile.languages.stop_words,
    )
    concepts = [title for group in groups for title in group.concepts]
    terms = Terms.from_corpus(corpus, concepts, mine_corpus(corpus, profile, knowledge))
    bounds = to_offsets([len(group.openings) for group in groups]).tolist()
    samples = [terms.presence[first:last] for first, last in pairwise(bounds)]
    sized = [(group.size, sample) for group, sample in zip(groups, samples, strict=True)]
    total = sum(size for size, _ in sized)
    overall = sum(size * sample.mean(axis=0) for size, sample in sized)
    holders = sum(size * sample.sign().mean(axis=0) for size, sample in sized)

    def f1(size: int, sample: Any) -> Vector:
        """Return each term's F1 for finding the group, less what it would find in any group."""
        inside = sample.mean(axis=0)
        outside = (overall - size * inside) / (total - size + 1)
        if size > MAX_TINY:  # any one text's words would fit a small group by chance
            inside -= ONE_TEXT_DISCOUNT * sample.max(axis=0).toarray() / sample.shape[0]
        scores: Vector = 2 * size * (inside - outside) / (overall + size)
        return scores

    best = reduce(np.maximum, (f1(*group) for group in sized))
    names: list[str] = []
    for number, (size, sample) in enumerate(sized, 1):
        scores = f1(size, sample)
        scores *= terms.quality * np.where(scores < best, RIVAL_PENALTY, 1)
        precision = size * sample.sign().mean(axis=0) / holders
        chosen = _best_terms(terms, sample, scores, precision, profile.language)
        name = ", ".join(chosen) or NAMELESS
        names.append(f"{name} ({number})" if name in names else name)
    return names


def _best_terms(
    terms: Terms, sample: Any, scores: Vector, precision: Vector, language: Language
) -> list[str]:
    """Choose the terms of one name greedily.

    No term repeats an earlier one, and a term is worth more if it covers other texts.
    """
    worth = scores * PHRASE_BONUS**terms.is_phrase
    candidates = (worth > 0).nonzero()[0]
    candidates = candidates[np.argsort(-worth[candidates], kind="stable")[:MAX_CANDIDATES]]
    spellings = [terms.spellings[term] for term in candidates]
    stems = [{*filter(None, map(language.stem, split_words(each)))} for each in spellings]
    scores, worth, has = scores[candidates], worth[candidates], sample[:, candidates].toarray() > 0
    counts, covered = has.sum(axis=0), np.zeros(len(has), bool)
    # "Type" is in every group, so "type hints" replaces it sooner than "gold coins" does "gold".
    needed = counts * np.clip(precision[candidates] ** 2, MIN_PHRASE_SHARE, MAX_PHRASE_SHARE)
    enough, chosen = MIN_RELATIVE_SCORE * worth.max(initial=0), dict[str, float]()
    while len(chosen) < TERMS_PER_NAME and (worth > enough).any():
        overlaps = has[covered].sum(axis=0) / counts.clip(1)
        best = int(((worth > enough) * worth * (1 - OVERLAP_PENALTY * overlaps)).argmax())
        left = (worth > 0).nonzero()[0].tolist()
        core = max([best, *(at for at in left if stems[at] < stems[best])], key=scores.item)
        longer = (at for at in left if stems[at] > stems[core] and counts[at] >= needed[core])
        best = next(
            (at for at in longer if len(split_words(spellings[at])) == len(stems[at])), core
        )
        chosen[spellings[best]] = scores[core]
        covered |= has[:, best]
        said = stems[best] | {
            "".join(split_words(spellings[best])).lower()
        }  # "OSX" after "Mac OS X"
        worth[[_repeats(own, said) for own in stems]] = worth[best] = worth[core] = 0
    return sorted(chosen, key=chosen.__getitem__, reverse=True)


def _repeats(ours: set[str], theirs: set[str]) -> bool:
    """Return whether two sets of stems overlap, as "email" does with "mail"."""
    pairs = (sorted((a, b), key=len) for a in ours for b in theirs)
    return any(a == b or (len(a) > 2 and a[:MIN_COMMON_LETTERS] in b) for a, b in pairs)
