"""The cosine of two texts' glosses: the English words that their own words translate to."""

import numpy as np

from index.analysis.batch import Views
from index.analysis.summaries import SUMMARY, tfidf_norms
from index.base.arrays import Vector
from index.knowledge.translations import NO_GLOSS, bundled_translations
from index.text.bags import Bags
from rerank.learned.cosines import RowPairs


def gloss_cosines(pairs: RowPairs) -> Vector:
    """Return each pair's tf-idf cosine of glosses, by Wikipedia's idf."""
    glossed = RowPairs(_glossed(pairs.left), _glossed(pairs.right), pairs.lefts, pairs.rights)
    return glossed.tfidf_cosines("words")


def _glossed(views: Views) -> Views:
    """Return views whose words are the rows' glosses."""
    table, pieces = bundled_translations(), views.read_pieces(np.arange(len(views)))
    glosses = table.glosses(pieces.terms)
    kept = glosses != NO_GLOSS
    bags = Bags.count(
        len(views), pieces.owners[kept], glosses[kept], pieces.counts[kept], pieces.firsts[kept]
    )
    idf, summaries = table.idf[bags.terms], np.zeros(len(views), SUMMARY)
    summaries["norm of words"] = tfidf_norms(bags, idf)
    return Views({"words": bags}, {"words": idf}, {}, summaries)
