"""The compiled twin of `graph.keep_nearest`."""

import numpy as np

cdef enum:
    BLOCK = 32  # The compiler tests a block of scores against their floors in a few instructions.


def keep_nearest(float[:, ::1] scores, terms, postings, int[:, ::1] nearest, float[:, ::1] best):
    cdef Py_ssize_t height = scores.shape[0], width = scores.shape[1], count = best.shape[1]
    has_rows = 0 < height <= width <= best.shape[0] == nearest.shape[0]
    if not (has_rows and 0 < count == nearest.shape[1]):
        raise ValueError("the scores and the lists do not fit together")
    cdef const int[::1] offsets = np.asarray(terms.indptr, np.intc)
    cdef const int[::1] columns = np.asarray(terms.indices, np.intc)
    cdef const float[::1] values = terms.data
    cdef const int[::1] starts = np.asarray(postings.indptr, np.intc)
    cdef const int[::1] documents = np.asarray(postings.indices, np.intc)
    cdef const float[::1] weights = postings.data
    cdef float[::1] floors = np.array(best[:, count - 1])
    cdef Py_ssize_t row, entry, first, last
    with nogil:
        for row in range(height):
            for entry in range(offsets[row], offsets[row + 1]):
                first, last = starts[columns[entry]], starts[columns[entry] + 1]
                if last > min(documents.shape[0], weights.shape[0]):
                    raise IndexError("a term's postings are out of range")
                if first < last:
                    _add(&scores[row, 0], width, values[entry],
                         &documents[first], &weights[first], last - first)
            _offer(&scores[row, 0], width - height + row, width - height, width,
                   &nearest[0, 0], &best[0, 0], &floors[0], count)


cdef inline void _add(
    float* scores, size_t width, float value,
    const int* documents, const float* weights, Py_ssize_t size,
) noexcept nogil:
    """Add a term's ascending postings to a row of scores, as far as the row goes."""
    cdef Py_ssize_t at
    for at in range(size):
        if <size_t>documents[at] >= width:
            return
        scores[documents[at]] += value * weights[at]


cdef void _offer(
    const float* scores, Py_ssize_t own, Py_ssize_t earlier, Py_ssize_t width,
    int* nearest, float* best, float* floors, Py_ssize_t count,
) noexcept nogil:
    """Offer a document's scores to its own list, and to those of the `earlier` documents."""
    cdef Py_ssize_t block, first, last, other
    cdef float floor
    cdef int above
    for block in range((width + BLOCK - 1) // BLOCK):
        first = block * BLOCK
        last, floor, above = min(first + BLOCK, width), floors[own], 0
        for other in range(first, last):
            above |= (scores[other] > floor) | (scores[other] > floors[other])
        if not above:
            continue
        for other in range(first, last):
            if scores[other] > floors[own]:
                floors[own] = _insert(nearest + own * count, best + own * count, count,
                                      other, scores[other])
            if scores[other] > floors[other] and other < earlier:
                floors[other] = _insert(nearest + other * count, best + other * count, count,
                                        own, scores[other])


cdef inline float _insert(
    int* nearest, float* best, Py_ssize_t count, Py_ssize_t document, float score
) noexcept nogil:
    """Put a document in its place in a list, and return the list's lowest score."""
    cdef Py_ssize_t place = count - 1
    while place and score > best[place - 1]:
        nearest[place], best[place] = nearest[place - 1], best[place - 1]
        place -= 1
    nearest[place], best[place] = <int>document, score
    return best[count - 1]
