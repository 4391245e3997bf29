/* The innermost loops of the compiled core. They are plain C, which the compiler vectorises.
 *
 * One build must run on every processor of its family. So on x86-64 each loop is compiled three
 * times, and a call takes the widest version that the processor has. All give the same result.
 * Nothing here checks bounds: the caller has. */

#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __GNUC__
#define LOOP static inline __attribute__((always_inline)) void
#define prefetch(address) __builtin_prefetch(address)
#define count_bits(word) __builtin_popcountll(word)
#else
#include <intrin.h>
#define LOOP static __forceinline void
#define prefetch(address)
#define count_bits(word) (int)__popcnt64(word)
#endif

#if defined(__GNUC__) && defined(__x86_64__)
#define HAS_VERSIONS
#define AVX512 \
    __attribute__((target("avx512bw,avx512dq,avx512vl,avx512vnni,avx512vpopcntdq,popcnt")))
#define AVX2 __attribute__((target("avx2,popcnt")))
#define CHOOSE(name, parameters, arguments)                                                     \
    static inline void name parameters {                                                        \
        if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vpopcntdq"))  \
            name##_avx512 arguments;                                                            \
        else if (__builtin_cpu_supports("avx2"))                                                \
            name##_avx2 arguments;                                                              \
        else                                                                                    \
            name##_loop arguments;                                                              \
    }
#define DISPATCH(name, parameters, arguments)                                                   \
    AVX512 static inline void name##_avx512 parameters { name##_loop arguments; }               \
    AVX2 static inline void name##_avx2 parameters { name##_loop arguments; }                   \
    CHOOSE(name, parameters, arguments)
#else
#define CHOOSE(name, parameters, arguments) \
    static inline void name parameters { name##_loop arguments; }
#define DISPATCH CHOOSE
#endif

#define CODES_TOGETHER 256
#define LANES 16 /* A compiler may not reorder a sum of floats, so the partial sums are explicit. */

/* Find a vector's inner product with a quantised one, and the square of the latter's length. */
LOOP project_loop(const float *vector, const int8_t *quantised, ptrdiff_t width, float *product,
                  int32_t *square) {
    float sums[LANES] = {0}, sum = 0;
    int32_t squares = 0;
    ptrdiff_t at = 0;
    for (; at + LANES <= width; at += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += vector[at + lane] * quantised[at + lane];
    for (; at < width; at++) sum += vector[at] * quantised[at];
    for (int lane = 0; lane < 4; lane++)
        sum += (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]);
    for (at = 0; at < width; at++) squares += quantised[at] * quantised[at];
    *product = sum;
    *square = squares;
}
DISPATCH(project, (const float *vector, const int8_t *quantised, ptrdiff_t width, float *product,
                   int32_t *square),
         (vector, quantised, width, product, square))

/* Find 1 + the number of bits that `code` shares with each column of a matrix of codes. */
LOOP count_shared_bits_loop(const uint64_t *code, ptrdiff_t words, const uint64_t *codes,
                            ptrdiff_t stride, ptrdiff_t count, float *shared) {
    uint64_t differing[CODES_TOGETHER];
    for (ptrdiff_t first = 0; first < count; first += CODES_TOGETHER) {
        ptrdiff_t size = count - first < CODES_TOGETHER ? count - first : CODES_TOGETHER;
        for (ptrdiff_t at = 0; at < size; at++) differing[at] = 0;
        ptrdiff_t word = 0;
        for (; word + 4 <= words; word += 4) { /* Four words share one load and one store. */
            const uint64_t *a = code + word, *b = codes + word * stride + first;
            for (ptrdiff_t at = 0; at < size; at++)
                differing[at] += count_bits(a[0] ^ b[at]) + count_bits(a[1] ^ b[stride + at])
                                 + count_bits(a[2] ^ b[2 * stride + at])
                                 + count_bits(a[3] ^ b[3 * stride + at]);
        }
        for (; word < words; word++)
            for (ptrdiff_t at = 0; at < size; at++)
                differing[at] += count_bits(code[word] ^ codes[word * stride + first + at]);
        for (ptrdiff_t at = 0; at < size; at++)
            shared[first + at] = (int32_t)(1 + 64 * words - differing[at]);
    }
}
DISPATCH(count_shared_bits, (const uint64_t *code, ptrdiff_t words, const uint64_t *codes,
                             ptrdiff_t stride, ptrdiff_t count, float *shared),
         (code, words, codes, stride, count, shared))

/* Raise each of the maxima to the value in the same place, if that is higher. */
LOOP raise_to_loop(float *maxima, const float *values, ptrdiff_t count) {
    for (ptrdiff_t at = 0; at < count; at++)
        maxima[at] = values[at] > maxima[at] ? values[at] : maxima[at];
}
DISPATCH(raise_to, (float *maxima, const float *values, ptrdiff_t count), (maxima, values, count))

/* Add a multiple of a quantised vector to a sum. */
LOOP add_scaled_loop(float factor, const int8_t *vector, ptrdiff_t width, float *__restrict sum) {
    for (ptrdiff_t at = 0; at < width; at++) sum[at] += factor * vector[at];
}
DISPATCH(add_scaled, (float factor, const int8_t *vector, ptrdiff_t width, float *sum),
         (factor, vector, width, sum))

/* Do the same for a vector whose last quarter is hidden in the low bits of the other three. */
LOOP add_packed_loop(float factor, const int8_t *vector, ptrdiff_t quarter, float *__restrict sum) {
    add_scaled_loop(factor, vector, 3 * quarter, sum);
    for (ptrdiff_t at = 0; at < quarter; at++)
        sum[3 * quarter + at] += factor * (int8_t)((vector[at] & 3) << 6
            | (vector[quarter + at] & 3) << 4 | (vector[2 * quarter + at] & 3) << 2);
}
DISPATCH(add_packed, (float factor, const int8_t *vector, ptrdiff_t quarter, float *sum),
         (factor, vector, quarter, sum))

/* Find a quantised vector's inner products with two others. */
LOOP project_twice_loop(const int8_t *quantised, const float *first, const float *second,
                        ptrdiff_t width, float *products) {
    enum { BLOCK = 4 * LANES }; /* So many bytes fill the widest register. */
    float sums[2][BLOCK] = {{0}};
    for (; width >= BLOCK; width -= BLOCK, quantised += BLOCK, first += BLOCK, second += BLOCK)
        for (int lane = 0; lane < BLOCK; lane++) {
            sums[0][lane] += first[lane] * quantised[lane];
            sums[1][lane] += second[lane] * quantised[lane];
        }
    for (int lane = 0; lane < width; lane++) {
        sums[0][lane] += first[lane] * quantised[lane];
        sums[1][lane] += second[lane] * quantised[lane];
    }
    for (int side = 0; side < 2; side++) {
        float *sum = sums[side];
        for (int lane = 0; lane < 32; lane++) sum[lane] += sum[lane + 32];
        for (int lane = 0; lane < 16; lane++) sum[lane] += sum[lane + 16];
        for (int lane = 0; lane < 4; lane++)
            sum[lane] += sum[lane + 4] + (sum[lane + 8] + sum[lane + 12]);
        products[side] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
}
DISPATCH(project_twice, (const int8_t *quantised, const float *first, const float *second,
                         ptrdiff_t width, float *products),
         (quantised, first, second, width, products))

/* Add a multiple of a vector to a sum. */
LOOP add_multiple_loop(float factor, const float *vector, ptrdiff_t width, float *__restrict sum) {
    for (ptrdiff_t at = 0; at < width; at++) sum[at] += factor * vector[at];
}
DISPATCH(add_multiple, (float factor, const float *vector, ptrdiff_t width, float *sum),
         (factor, vector, width, sum))

/* Add the product of two matrices to a third. A row's result does not depend on the other rows. */
LOOP add_product_loop(const float *left, ptrdiff_t height, ptrdiff_t depth, const float *right,
                      ptrdiff_t width, float *__restrict sums) {
    ptrdiff_t step = 0;
    for (; step + 4 <= depth; step += 4) /* Four steps share one load and one store of a sum. */
        for (ptrdiff_t row = 0; row < height; row++) {
            const float *a = left + row * depth + step, *b = right + step * width;
            for (ptrdiff_t at = 0; at < width; at++)
                sums[row * width + at] += (a[0] * b[at] + a[1] * b[width + at])
                                          + (a[2] * b[2 * width + at] + a[3] * b[3 * width + at]);
        }
    for (; step < depth; step++)
        for (ptrdiff_t row = 0; row < height; row++)
            for (ptrdiff_t at = 0; at < width; at++)
                sums[row * width + at] += left[row * depth + step] * right[step * width + at];
}
DISPATCH(add_product, (const float *left, ptrdiff_t height, ptrdiff_t depth, const float *right,
                       ptrdiff_t width, float *sums),
         (left, height, depth, right, width, sums))
