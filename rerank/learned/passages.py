"""The search for two documents' closest parts, in time linear in the sum of their lengths."""

import numpy as np

from index.analysis.batch import Batch
from index.analysis.fit import concatenated, searched
from index.base.arrays import Ints, Matrix, entry_rows, gather_rows, largest, row_sizes, to_offsets
from rerank.common.chunks import runs_within
from rerank.learned.cosines import RowPairs

WORDS_WEIGHT = 2  # beside 1 for the vectors: a short text's rare words must decide
MAX_COMPARED = 400
"""The most rows of a long text to compare. Of more, those nearest the other text are chosen."""
PAIRS_AT_ONCE = 2**18


def closest_rows(
    left: Batch, right: Batch, lefts: Ints, rights: Ints, *, passages_only: bool = False
) -> tuple[Ints, Ints]:
    """Return the closest row of each document in each pair: a passage, or the whole text.

    With `passages_only`, the row of a long right document is always a passage.
    """
    ours, theirs = left.offsets[lefts], right.offsets[rights]
    heights, widths = row_sizes(left.offsets)[lefts], row_sizes(right.offsets)[rights]
    are_long = (heights > 1) & (widths > 1)
    if passages_only:
        theirs, widths = theirs + (widths > 1), widths - (widths > 1)

    sizes = heights * widths
    mixed = ((sizes > 1) & ~are_long).nonzero()[0]
    for run in runs_within(sizes[mixed], PAIRS_AT_ONCE):
        at = mixed[run]
        offsets = to_offsets(sizes[at])
        owners = entry_rows(offsets)
        pair = at[owners]
        down, across = np.divmod(np.arange(len(owners)) - offsets[owners], widths[pair])
        rows, columns = ours[pair] + down, theirs[pair] + across
        pairs = RowPairs.of(left.views, right.views, rows, columns)
        closeness = WORDS_WEIGHT * pairs.tfidf_cosines("words") + pairs.inner_products(
            *(concatenated(searched(side.vectors)) for side in (pairs.left, pairs.right))
        )
        best = np.lexsort((-closeness, owners))[offsets[:-1]]
        ours[at], theirs[at] = rows[best], columns[best]

    if len(long := are_long.nonzero()[0]):
        a, b = _points(left, lefts[long]), _points(right, rights[long])
        for one in long.tolist():
            row, column = _nearest(a[int(lefts[one])], b[int(rights[one])][int(passages_only) :])
            ours[one] += row
            theirs[one] += column
    return ours, theirs


def closest_passages(left: Batch, right: Batch, lefts: Ints, rights: Ints) -> Ints:
    """Return the number, from 0, of each right document's passage that is closest to the left."""
    _, rows = closest_rows(left, right, lefts, rights, passages_only=True)
    passages: Ints = np.maximum(rows - right.offsets[rights] - 1, 0)
    return passages


def _points(batch: Batch, documents: Ints) -> dict[int, Matrix]:
    """Return each document's rows as vectors."""
    documents = np.array(sorted(set(documents.tolist())))
    offsets, rows = gather_rows(batch.offsets, documents)
    points = concatenated(searched(batch.views.take(rows).vectors))
    return dict(zip(documents.tolist(), np.split(points, offsets[1:-1]), strict=True))


def _nearest(a: Matrix, b: Matrix) -> tuple[int, int]:
    if max(len(a), len(b)) <= MAX_COMPARED:
        return divmod(int((a @ b.T).argmax()), len(b))
    rows, columns = (np.sort(largest(x @ y[0], MAX_COMPARED)) for x, y in ((a, b), (b, a)))
    row, column = _nearest(a[rows], b[columns])
    return int(rows[row]), int(columns[column])
