"""How good a reason a shared term is: the log odds that it says why two texts match.

The weights are rounded from a logistic regression on model-labelled terms: see
docs/explanations.md.
"""

import numpy as np

from index.base.arrays import Array, Ints, Mask, Vector
from index.text.bags import Bags
from index.text.language import Language
from index.text.tokens import Tokens

MAX_TITLE_TOKENS = 25
MAX_SHORT_TOKENS = 600  # a longer text mentions all sorts of things once
ARTICLE_TOKENS = 3_000  # and a still longer one repeats them, so its counts are scaled down
TITLE_MENTIONS = 4  # what a place in the title is worth
MIN_DOCUMENTS = 1_000  # a smaller collection counts as this many, or no term would be rare in it
MAX_GENERAL_IDF = 7.0  # a typo is no better a reason than a term of art
USUAL_TITLE_SHARE = 0.1  # for a term of which it is not known

INTERCEPT = -3.9
IDF_WEIGHT = 0.6
GENERAL_IDF_WEIGHT = 0.4
TITLE_SHARE_WEIGHT = 0.7
EMPHASIS_WEIGHT = 0.6
PHRASE_BONUS = 1.3  # for several words, or the name of a concept
MIN_KEYNESS = 0.6  # odds of about two to one


def specificity(
    frequencies: Ints,
    documents: int,
    general_idf: Vector,
    title_shares: Vector | float = USUAL_TITLE_SHARE,
) -> Vector:
    """The keyness of a word that each text mentions once. `general_idf` is Wikipedia's."""
    log_odds: Vector = (
        INTERCEPT
        + IDF_WEIGHT * np.log(max(documents, MIN_DOCUMENTS) / np.maximum(frequencies, 2))
        + GENERAL_IDF_WEIGHT * np.minimum(general_idf, MAX_GENERAL_IDF)
        + TITLE_SHARE_WEIGHT * np.log(title_shares)
    )
    return log_odds


def title_share(titles: Array, texts: Ints) -> Vector:
    """Smoothed. Many texts mention a "spokesman" or "Windows 10", and none is about that."""
    shares: Vector = (titles + 0.5) / (texts + 3)
    return shares


def emphasis(counts: Ints, in_title: Mask, tokens: int) -> Vector:
    """What one text adds to each term's keyness, by repeating it or having it in its title."""
    mentions = np.maximum(counts, 1) / np.sqrt(max(tokens / ARTICLE_TOKENS, 1))
    mentions[counts <= 1] /= max(tokens / MAX_SHORT_TOKENS, 1)
    log_odds: Vector = EMPHASIS_WEIGHT * np.log(mentions + TITLE_MENTIONS * in_title)
    return log_odds


def emphasis_in(text: str, bag: Bags, terms: Ints, language: Language) -> Vector:
    """The `emphasis` of terms that the text's bag of words or concepts has."""
    at = bag.terms.searchsorted(terms)
    title = Tokens.of([_first_line(text)], language).positions[: MAX_TITLE_TOKENS + 1]
    return emphasis(bag.counts[at], bag.firsts[at] < title.max(initial=0), len(text.split()))


def title_length(text: str) -> int:
    """In tokens: its first line, or the start of that."""
    return min(len(Tokens.of([_first_line(text)]).keys), MAX_TITLE_TOKENS)


def _first_line(text: str) -> str:
    return text.lstrip()[: 20 * MAX_TITLE_TOKENS].partition("\n")[0]
