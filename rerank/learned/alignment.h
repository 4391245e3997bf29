/* The products of one quantised vector with a text's key terms: a third of a search's arithmetic.
 *
 * The terms' vectors are interleaved in tiles of TILE_TERMS terms by TILE_DEPTH dimensions. One
 * instruction then multiplies a tile by the vector's next dimensions, and adds to each term's sum.
 * No compiler finds that instruction here, so x86-64 has versions in intrinsics. */

#include "simd.h"

#define TILE_TERMS 16
#define TILE_DEPTH 4
#define TILE (TILE_TERMS * TILE_DEPTH)
#define TILES_TOGETHER 4 /* A vector is padded to fill a multiple of so many tiles. */

/* Copy a quantised vector, and find the square of its length. */
LOOP copy_vector_loop(const int8_t *vector, ptrdiff_t width, int8_t *__restrict copy,
                      int32_t *square) {
    int32_t sum = 0;
    for (ptrdiff_t at = 0; at < width; at++) {
        copy[at] = vector[at];
        sum += vector[at] * vector[at];
    }
    *square = sum;
}
DISPATCH(copy_vector, (const int8_t *vector, ptrdiff_t width, int8_t *copy, int32_t *square),
         (vector, width, copy, square))

/* Multiply TILE_TERMS terms by a vector. `totals` has the sum of each term's own bytes. */
#define MULTIPLY (const int8_t *tiles, ptrdiff_t count, const int32_t *totals, \
                  const int8_t *vector, int32_t *products)

LOOP multiply_loop MULTIPLY {
    int32_t sums[TILE_TERMS] = {0};
    for (; count--; tiles += TILE, vector += TILE_DEPTH)
        for (int term = 0; term < TILE_TERMS; term++)
            for (int at = 0; at < TILE_DEPTH; at++)
                sums[term] += tiles[TILE_DEPTH * term + at] * vector[at];
    memcpy(products, sums, sizeof sums);
}

#ifdef HAS_VERSIONS
#include <immintrin.h>

static inline int32_t four_bytes(const int8_t *at) {
    int32_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* One factor must be unsigned. So 128 is added to the vector, and taken off again by `totals`. */
AVX512 static inline void multiply_avx512 MULTIPLY {
    __m512i sums[TILES_TOGETHER] = {0}, offset = _mm512_set1_epi8(-128);
    for (; count; count -= TILES_TOGETHER)
        for (int at = 0; at < TILES_TOGETHER; at++, tiles += TILE, vector += TILE_DEPTH) {
            __m512i raised = _mm512_xor_si512(_mm512_set1_epi32(four_bytes(vector)), offset);
            sums[at] = _mm512_dpbusd_epi32(sums[at], raised, _mm512_loadu_si512(tiles));
        }
    __m512i sum = _mm512_mullo_epi32(_mm512_loadu_si512(totals), _mm512_set1_epi32(-128));
    for (int at = 0; at < TILES_TOGETHER; at++) sum = _mm512_add_epi32(sum, sums[at]);
    _mm512_storeu_si512(products, sum);
}

/* Here that would overflow 16 bits, so the vector's signs move to the tile instead. */
AVX2 static inline void multiply_avx2 MULTIPLY {
    __m256i sums[2] = {0}, ones = _mm256_set1_epi16(1);
    for (; count--; tiles += TILE, vector += TILE_DEPTH) {
        __m256i signs = _mm256_set1_epi32(four_bytes(vector)), sizes = _mm256_abs_epi8(signs);
        for (int half = 0; half < 2; half++) {
            __m256i tile = _mm256_sign_epi8(_mm256_loadu_si256((__m256i *)tiles + half), signs);
            __m256i pairs = _mm256_maddubs_epi16(sizes, tile);
            sums[half] = _mm256_add_epi32(sums[half], _mm256_madd_epi16(pairs, ones));
        }
    }
    memcpy(products, sums, sizeof sums);
}
#endif

CHOOSE(multiply, MULTIPLY, (tiles, count, totals, vector, products))

/* Turn inner products into cosines of at least 0, and find the highest. */
LOOP scale_products_loop(const int32_t *products, const float *scales, float scale, ptrdiff_t count,
                         float *__restrict cosines, float *highest) {
    int32_t bits, most = 0; /* Such floats sort as their bits do. */
    for (ptrdiff_t at = 0; at < count; at++) {
        float cosine = (products[at] & ~(products[at] >> 31)) * scales[at] * scale;
        memcpy(&bits, &cosine, sizeof bits);
        most = bits > most ? bits : most;
        cosines[at] = cosine;
    }
    memcpy(highest, &most, sizeof most);
}
DISPATCH(scale_products, (const int32_t *products, const float *scales, float scale,
                          ptrdiff_t count, float *cosines, float *highest),
         (products, scales, scale, count, cosines, highest))
