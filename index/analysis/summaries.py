"""Summaries of texts: the length, norms and key terms that every comparison needs.

They use the idf of the `CollectionFit`, so an index computes them once for each fit.
"""

from collections.abc import Mapping

import numpy as np

from index.analysis.analysis import BAGS
from index.base.arrays import Array, Ints, Vector, reduce_rows
from index.base.kernels import kernel
from index.knowledge.knowledge import Knowledge
from index.text.bags import BOILERPLATE, Bags, Field

IDF_POWER = 0.75  # in a cosine, which squares the weights and so overrates the rarest terms
KEY_TERMS: dict[Field, int] = {"words": 48, "concepts": 16}
"""The number of key terms kept. Twice as many words add 0.004 to nDCG, and double the cost."""
WEIGHT_BITS = 8
"""The low bits of a key term, which hold its weight.

The high bits hold its number from `Knowledge.numbers`, and 0 pads a row.
"""
TIE_BITS = 2**18 - 1

SUMMARY = np.dtype(
    [
        ("length", "<i4"),  # content words, without those that only the boilerplate has
        ("language", "<i4"),  # a `Language.number`, in four bytes so that the rest stay aligned
        *((f"norm of {name}", "<f4") for name in BAGS),  # of tf-idf
        *((field, "<u4", count) for field, count in KEY_TERMS.items()),
    ]
)


def summarise(
    bags: Mapping[str, Bags], idf: Mapping[str, Vector], languages: Ints, knowledge: Knowledge
) -> Array:
    """Return one `SUMMARY` per row."""
    summaries = np.empty(len(languages), SUMMARY)
    summaries["language"], summaries["length"] = languages, own_lengths(bags["words"])
    for name in BAGS:
        summaries[f"norm of {name}"] = tfidf_norms(bags[name], idf[name])
    for field, count in KEY_TERMS.items():
        numbers = knowledge.numbers(field, bags[field].terms)
        summaries[field] = pack_key_terms(bags[field], idf[field], numbers, count)
    return summaries


@kernel
def own_lengths(words: Bags) -> Ints:
    """Return each row's number of content words, without those that only its boilerplate has."""
    own = np.maximum(words.counts, 1, dtype=np.int64) * (words.firsts < BOILERPLATE)
    return reduce_rows(np.add, own, words.offsets)


@kernel
def tfidf_norms(bags: Bags, idf: Vector) -> Vector:
    squares = np.square(bags.term_weights * idf**IDF_POWER, dtype=np.float32)
    norms: Vector = np.sqrt(reduce_rows(np.add, squares, bags.offsets))
    return norms


@kernel
def pack_key_terms(bags: Bags, idf: Vector, numbers: Ints, count: int) -> Ints:
    """Return each row's `count` heaviest terms, as `WEIGHT_BITS` describes.

    A term's low bits break ties.
    """
    weights, owners = bags.term_weights * idf.astype(np.float32), bags.owners
    # Positive floats sort as their bits do, and one sort of integers is far quicker than a lexsort.
    descending = (~weights.view(np.uint32) >> 8).astype(np.int64)
    order = (owners << 42 | descending << 18 | bags.terms & TIE_BITS).argsort()
    ranks = np.arange(len(order)) - bags.offsets[owners]
    shares = weights[order] / np.maximum(weights[order[bags.offsets[owners]]], np.float32(1e-20))
    shares = np.minimum(shares, 1)  # The order ignores a weight's last bits.
    terms = numbers[order] << WEIGHT_BITS | np.ceil(shares * (2**WEIGHT_BITS - 1)).astype(np.int64)
    packed, kept = np.zeros((len(bags), count), np.uint32), ranks < count
    packed[owners[kept], ranks[kept]] = terms[kept]
    return packed
