"""A document's rows: one if it is short; else one for its whole, and then one for each passage."""

from dataclasses import replace

import numpy as np

from index.base.arrays import Ints, offsets_of, owners_of, sizes_of
from index.text.bags import FAR, Bags


def row_offsets(passages: Ints) -> Ints:
    """From each document's number of passages, its rows."""
    return offsets_of(passages + (passages > 1))


def passage_offsets(offsets: Ints) -> Ints:
    """From each document's rows, its passages."""
    return offsets_of(np.maximum(sizes_of(offsets) - 1, 1))


def passage_rows(offsets: Ints) -> Ints:
    """The rows that are passages. A short document's one row is its passage."""
    is_passage = np.ones(offsets[-1], bool)
    is_passage[offsets[:-1][sizes_of(offsets) > 1]] = False
    return is_passage.nonzero()[0]


def with_wholes(passages: Bags, offsets: Ints) -> Bags:
    """From a bag a passage to a bag a row: each long document's sum goes before its passages'."""
    if offsets[-1] == len(passages):
        return passages
    rows = passage_rows(offsets)
    documents = owners_of(offsets)[rows]
    parts = (sizes_of(offsets)[documents] > 1).nonzero()[0]
    is_later = (rows - offsets[documents] > 1).repeat(passages.sizes)  # only the first has a lead
    firsts = np.where(is_later, np.maximum(passages.firsts, FAR), passages.firsts)
    passages = replace(passages, firsts=firsts)
    long = passages.take(parts)
    owners = documents[parts][long.owners]
    wholes = Bags.count(len(offsets) - 1, owners, long.terms, long.counts, long.firsts)
    order = len(passages) + owners_of(offsets)
    order[rows] = np.arange(len(passages))
    return Bags.join([passages, wholes]).take(order)
