"""The layout of rows.

A short document has one. A long one has a row for its whole text, and then one for each passage.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from index.base.arrays import Ints, entry_rows, row_sizes, to_offsets
from index.text.bags import FAR, Bags


def row_offsets(passages: Iterable[int]) -> Ints:
    """Return the documents' row offsets, given each one's number of passages."""
    return to_offsets([count + (count > 1) for count in passages])


def passage_offsets(offsets: Ints) -> Ints:
    """Return the documents' passage offsets, given their row offsets."""
    return to_offsets(np.maximum(row_sizes(offsets) - 1, 1))


def passage_rows(offsets: Ints) -> Ints:
    """Return the rows that are passages. A short document's one row is its passage."""
    is_passage = np.ones(offsets[-1], bool)
    is_passage[offsets[:-1][row_sizes(offsets) > 1]] = False
    return is_passage.nonzero()[0]


def with_wholes(passages: Bags, offsets: Ints) -> Bags:
    """Turn one bag per passage into one per row, by adding each long document's sum first."""
    if offsets[-1] == len(passages):
        return passages
    rows = passage_rows(offsets)
    documents = entry_rows(offsets)[rows]
    parts = (row_sizes(offsets)[documents] > 1).nonzero()[0]
    is_later = (rows - offsets[documents] > 1).repeat(passages.sizes)  # only the first has a lead
    firsts = np.where(is_later, np.maximum(passages.firsts, FAR), passages.firsts)
    passages = replace(passages, firsts=firsts)
    long = passages.take(parts)
    owners = documents[parts][long.owners]
    wholes = Bags.count(len(offsets) - 1, owners, long.terms, long.counts, long.firsts)
    order = len(passages) + entry_rows(offsets)
    order[rows] = np.arange(len(passages))
    return Bags.join([passages, wholes]).take(order)
