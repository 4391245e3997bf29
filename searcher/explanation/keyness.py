"""Computes keyness: the log odds that a shared term says why two texts match.

The weights are rounded from a logistic regression on model-labelled terms: see
docs/internals/explanations.md.
"""

import numpy as np

from index.base.arrays import Array, Ints, Mask, Vector
from index.text.bags import Bags
from index.text.language import Language
from index.text.tokens import Tokens

MAX_TITLE_TOKENS = 25
MAX_SHORT_TOKENS = 600  # One mention counts for less in a longer text.
ARTICLE_TOKENS = 3_000  # A longer text repeats even side topics, so its counts are scaled down.
TITLE_MENTIONS = 4  # A place in the title is worth this many mentions.
MIN_DOCUMENTS = 1_000  # A smaller collection counts as this size, or no term would be rare.
MAX_GENERAL_IDF = 7.0  # The cap keeps a typo from outranking a technical term.
USUAL_TITLE_SHARE = 0.1  # This is assumed for a term that the sample lacks.

INTERCEPT = -3.9
IDF_WEIGHT = 0.6
GENERAL_IDF_WEIGHT = 0.4
TITLE_SHARE_WEIGHT = 0.7
EMPHASIS_WEIGHT = 0.6
PHRASE_BONUS = 1.3  # A term of several words gets this, and so does a proper name.
MIN_KEYNESS = 0.6  # odds of about two to one


def specificity(
    frequencies: Ints,
    documents: int,
    general_idf: Vector,
    title_shares: Vector | float = USUAL_TITLE_SHARE,
) -> Vector:
    """Return the keyness of terms that both texts mention once.

    `general_idf` holds their idf in Wikipedia.
    """
    log_odds: Vector = (
        INTERCEPT
        + IDF_WEIGHT * np.log(max(documents, MIN_DOCUMENTS) / np.maximum(frequencies, 2))
        + GENERAL_IDF_WEIGHT * np.minimum(general_idf, MAX_GENERAL_IDF)
        + TITLE_SHARE_WEIGHT * np.log(title_shares)
    )
    return log_odds


def title_share(titles: Array, texts: Ints) -> Vector:
    """Return the smoothed share of a term's texts that have it in their title.

    Many texts mention a "spokesman" or "Windows 10", but none is about that, so the share is low.
    """
    shares: Vector = (titles + 0.5) / (texts + 3)
    return shares


def emphasis(counts: Ints, in_title: Mask, tokens: int) -> Vector:
    """Return the keyness that a text adds to each term by repetition or a place in the title."""
    mentions = np.maximum(counts, 1) / np.sqrt(max(tokens / ARTICLE_TOKENS, 1))
    mentions[counts <= 1] /= max(tokens / MAX_SHORT_TOKENS, 1)
    log_odds: Vector = EMPHASIS_WEIGHT * np.log(mentions + TITLE_MENTIONS * in_title)
    return log_odds


def emphasis_in(text: str, bag: Bags, terms: Ints, language: Language) -> Vector:
    """Return the `emphasis` that a text gives these terms, which must be in its bag."""
    at = bag.terms.searchsorted(terms)
    title = Tokens.from_texts([_first_line(text)], language).positions[: MAX_TITLE_TOKENS + 1]
    return emphasis(bag.counts[at], bag.firsts[at] < title.max(initial=0), len(text.split()))


def title_length(text: str) -> int:
    """Return the number of tokens in the text's first line, up to `MAX_TITLE_TOKENS`."""
    return min(len(Tokens.from_texts([_first_line(text)]).keys), MAX_TITLE_TOKENS)


def _first_line(text: str) -> str:
    return text.lstrip()[: 20 * MAX_TITLE_TOKENS].partition("\n")[0]
