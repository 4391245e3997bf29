"""Naming a group by what sets it apart."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from index.base.arrays import Ints
from index.text.bags import Bags
from index.text.language import Language
from index.text.words import TOKEN

MAX_DISTINCTIVE = 10
TERMS_PER_NAME = 3
NAMING_CHARACTERS = 2_000  # of each typical text


def distinctive(bags: Bags, labels: Ints) -> list[Ints]:
    """For each label, the terms that are common in its rows and rare in the others."""
    terms, overall = np.unique(bags.terms, return_counts=True)
    sizes = np.bincount(labels)
    held = Bags.count(len(sizes), labels[bags.owners], bags.terms)
    inside = held.counts / sizes[held.owners]
    elsewhere = overall[terms.searchsorted(held.terms)] - held.counts
    outside = (elsewhere + 1) / (len(labels) - sizes[held.owners] + 2)
    scores = inside * np.log1p(inside / outside) * (inside > outside / 2)
    order = np.lexsort((-scores, held.owners))
    groups = np.split(order, held.offsets[1:-1])
    return [held.terms[own[scores[own] > 0][:MAX_DISTINCTIVE]] for own in groups]


def name_of(concepts: Sequence[str], typical_texts: Sequence[str], language: Language) -> str:
    """The top concepts. With none, as in another language, the commonest words."""
    if concepts:
        return ", ".join(concepts[:TERMS_PER_NAME])
    spelt = (TOKEN.findall(text[:NAMING_CHARACTERS].lower()) for text in typical_texts)
    words = Counter(word for own in spelt for word in own if language.stem(word))
    return ", ".join(word for word, _ in words.most_common(TERMS_PER_NAME)) or "(no words)"
