"""The cosine of two texts' glosses: the English words that their own words translate to."""

import numpy as np

from index.analysis.batch import Views
from index.analysis.fit import DocumentFrequencies
from index.analysis.summaries import SUMMARY, tfidf_norms
from index.base.arrays import Ints, Vector, distinct
from index.knowledge.translations import NO_GLOSS, bundled_translations
from index.text.bags import Bags
from rerank.learned.cosines import RowPairs

COMMON_SHARE = 0.1  # of the documents: a word in more weighs less, and one in all of them nothing
UNSEEN_DOCUMENTS = 10  # added to a collection, so that two texts may share a word at little cost


def gloss_cosines(pairs: RowPairs, frequencies: DocumentFrequencies) -> Vector:
    """Return each pair's tf-idf cosine of glosses."""
    left, right = (_glossed(side, frequencies) for side in (pairs.left, pairs.right))
    return RowPairs(left, right, pairs.lefts, pairs.rights).tfidf_cosines("words")


def _glossed(views: Views, frequencies: DocumentFrequencies) -> Views:
    """Return views whose words are the rows' glosses."""
    table, pieces = bundled_translations(), views.read_pieces(np.arange(len(views)))
    glosses = table.glosses(pieces.terms)
    kept = glosses != NO_GLOSS
    bags = Bags.count(
        len(views), pieces.owners[kept], glosses[kept], pieces.counts[kept], pieces.firsts[kept]
    )
    idf, summaries = _idf(bags.terms, frequencies), np.zeros(len(views), SUMMARY)
    summaries["norm of words"] = tfidf_norms(bags, idf)
    return Views({"words": bags}, {"words": idf}, {}, summaries)


def _idf(glosses: Ints, frequencies: DocumentFrequencies) -> Vector:
    """Return Wikipedia's idf, lowered for a word that is common in the collection.

    The collection's own would not do, since it may have few English texts or none.
    """
    table, (used, places) = bundled_translations(), distinct(glosses)
    counts = frequencies.count("words", np.array([*map(table.stem, used.tolist())], np.int64))
    shares = np.maximum(counts / (frequencies.sampled + UNSEEN_DOCUMENTS), COMMON_SHARE)
    idf: Vector = (table.idf[used] * np.log(shares) / np.log(COMMON_SHARE))[places]
    return idf.astype(np.float32)
