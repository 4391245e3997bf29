import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.analysis.summaries import WEIGHT_BITS
from index.base import arrays
from index.base.arrays import unit_rows
from index.text.bags import Bags
from rerank.learned import alignment
from rerank.learned.alignment import align
from rerank.learned.cosines import Sparse, dense_products, nearness, sparse_cosines
from tests.kernels.twins import assert_twins_agree, survive_damage
from tests.support import require

seeds = st.integers(0, 2**32)
ROWS = 6


def pairs_of(chance, count=25):
    return chance.integers(ROWS, size=count), chance.integers(ROWS, size=count)


def sparse_of(chance, vocabulary, size):
    bags = Bags.count(ROWS, chance.integers(ROWS - 1, size=size), chance.choice(vocabulary, size))
    return Sparse(bags, chance.random(len(bags.terms), np.float32), chance.random(ROWS, "f") + 1)


@given(seeds, st.sampled_from([0, 5, 900]))
def test_both_versions_find_the_same_sparse_cosines(seed, size):
    chance = np.random.default_rng(seed)
    vocabulary = chance.integers(-(2**63), 2**63, size // 3 + 2)
    sides = [sparse_of(chance, vocabulary, size) for _ in range(2)]
    assert_twins_agree(sparse_cosines, *sides, *pairs_of(chance), tolerance=1e-5)


@given(seeds, st.sampled_from([1, 17, 256]))
def test_both_versions_find_the_same_dense_products(seed, width):
    chance = np.random.default_rng(seed)
    sides = chance.random((2, ROWS, width), np.float32)
    assert_twins_agree(dense_products, *sides, *pairs_of(chance), tolerance=1e-5)


@given(seeds, st.sampled_from([0, 1, 70]), st.sampled_from([3, 18, 256]), st.sampled_from([1, 128]))
def test_both_versions_find_the_same_nearness_to_centroids(seed, points, depth, centroids):
    chance = np.random.default_rng(seed)
    ours, theirs = (unit_rows(chance.normal(size=(rows, depth))) for rows in (points, centroids))
    assert_twins_agree(nearness, ours, theirs.T.copy(), 0.5, tolerance=1e-5)


def key_terms_of(chance, vocabulary, most):
    key_terms = np.zeros((ROWS, most), np.uint32)
    for row in key_terms:
        terms = chance.choice(vocabulary, chance.integers(most + 1), replace=False)
        row[: len(terms)] = terms << WEIGHT_BITS | chance.integers(1, 2**WEIGHT_BITS, len(terms))
    return key_terms


def alignment_of(chance, most, width, known):
    # Numbers 2,048 apart share a slot of the compiled cache, and some have no vector.
    vocabulary = (np.arange(1, 21) + 2048 * np.arange(4)[:, None]).ravel()
    directions = chance.integers(-127, 128, (known, width), np.int8)
    sides = [key_terms_of(chance, vocabulary, most) for _ in range(2)]
    return *sides, *pairs_of(chance), directions


@given(seeds, st.sampled_from([1, 16, 48]), st.sampled_from([3, 100, 256]), st.booleans())
def test_both_versions_find_the_same_alignments(seed, most, width, has_vectors):
    arguments = alignment_of(np.random.default_rng(seed), most, width, 5_000 * has_vectors)
    assert_twins_agree(align, *arguments, tolerance=1e-5)


def test_damaged_arrays_do_not_crash_the_evidence():
    chance = np.random.default_rng(0)
    survive_damage(align, *alignment_of(chance, 16, 70, 3_000))
    survive_damage(dense_products, *chance.random((2, ROWS, 40), np.float32), *pairs_of(chance))
    survive_damage(nearness, chance.random((40, 9), np.float32), chance.random((9, 5), "f"), 0.5)
    sound = sparse_of(chance, np.arange(50), 200)

    def cosines(offsets, terms, values, norms, lefts, rights):
        damaged = Sparse(Bags(offsets, terms, terms, terms), values, norms)
        try:
            sparse_cosines(damaged, sound, lefts, rights)
        finally:
            sparse_cosines(sound, damaged, lefts, rights)

    survive_damage(cosines, sound.bags.offsets, sound.bags.terms, *sound[1:], *pairs_of(chance))


VERSIONS = """
#include <stdlib.h>
#include "alignment.h"

static int drawn(int step) { return rand() % (254 / step + 1) * step - 127; }

int main(void) {
    int8_t tiles[64 * TILE], vector[64 * TILE_DEPTH];
    for (int trial = 0; trial < 200; trial++) {
        int32_t totals[TILE_TERMS] = {0}, plain[TILE_TERMS], fast[TILE_TERMS];
        int step = trial % 2 ? 1 : 254;  /* The extremes are what would overflow. */
        for (int at = 0; at < 64 * TILE_DEPTH; at++) vector[at] = drawn(step);
        for (int at = 0; at < 64 * TILE; at++)
            totals[at / TILE_DEPTH % TILE_TERMS] += tiles[at] = drawn(step);
        multiply_loop(tiles, 64, totals, vector, plain);
        multiply(tiles, 64, totals, vector, fast);
        if (memcmp(plain, fast, sizeof fast)) return 1;
#ifdef HAS_VERSIONS
        if (__builtin_cpu_supports("avx2")) multiply_avx2(tiles, 64, totals, vector, fast);
        if (memcmp(plain, fast, sizeof fast)) return 2;
#endif
    }
    return 0;
}
"""


@pytest.mark.slow
def test_each_processors_version_of_the_products_gives_the_same(tmp_path):
    require(shutil.which("cc"), "no C compiler")
    (tmp_path / "versions.c").write_text(VERSIONS)
    headers = [f"-I{Path(module.__file__).parent}" for module in (alignment, arrays)]
    subprocess.run(["cc", "-O2", *headers, "versions.c", "-o", "versions"], check=True)
    assert subprocess.run([tmp_path / "versions"]).returncode == 0
