"""The loops of simd.h, which describes them."""

from libc.stdint cimport int8_t, int16_t, int32_t, uint64_t

cdef enum:
    CACHE_LINE = 64  # bytes

cdef extern from "simd.h" nogil:
    void prefetch(const void *address)
    void project(
        const float *vector, const int8_t *quantised, Py_ssize_t width, float *product,
        int32_t *square,
    )
    void count_shared_bits(
        const uint64_t *code, Py_ssize_t words, const uint64_t *codes, Py_ssize_t stride,
        Py_ssize_t count, float *shared,
    )
    void raise_to(float *maxima, const float *values, Py_ssize_t count)
    void add_scaled(float factor, const int8_t *vector, Py_ssize_t width, float *sum)
    void add_packed(float factor, const int8_t *vector, Py_ssize_t quarter, float *sum)
    void project_twice(
        const int8_t *quantised, const float *first, const float *second, Py_ssize_t width,
        float *products,
    )
    void add_multiple(float factor, const float *vector, Py_ssize_t width, float *sum)
    void add_product(
        const float *left, Py_ssize_t height, Py_ssize_t depth, const float *right,
        Py_ssize_t width, float *sums,
    )
