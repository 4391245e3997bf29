import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from benchmarks.fitting import subwords as fitting
from index.base.arrays import unit_rows
from index.base.errors import SearcherError
from index.base.files import ArrayFile, write_arrays
from index.knowledge.subwords import (
    BUCKET_LENGTH,
    BUCKETS,
    FORMAT,
    Subwords,
    Vocabulary,
    bundled_subwords,
)
from index.knowledge.term_vectors import pack, unpack

PIECES = ["un", "unbind", "bind", "##bind", "##ing", "##i", "##n", "##g", "2", "##4"]
VOCABULARY = Vocabulary(PIECES)
VECTORS = np.random.default_rng(0).standard_normal((len(PIECES), 256), np.float32)


def embed(*texts):
    table = bundled_subwords()
    cuts = [[p for word in text.split() for p in table.vocabulary.cut(word)] for text in texts]
    return unit_rows(np.array([table.vectors(np.array(cut)).sum(axis=0) for cut in cuts]))


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("unbinding", ["unbind", "##ing"]),
        ("bindbind", ["bind", "##bind"]),
        ("bindgin", ["bind", "##g", "##i", "##n"]),
        ("2.4", ["2", "##4"]),
        ("", []),
    ],
)
def test_a_word_is_cut_into_the_longest_pieces_from_the_left(word, pieces):
    assert [PIECES[piece] for piece in VOCABULARY.cut(word)] == pieces


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"abeinst.7", "ization", "ological", "ing"]), max_size=60))
def test_a_long_word_is_cut_as_by_trying_every_length(parts):
    vocabulary = bundled_subwords().vocabulary
    rest, mark, expected = f"a{''.join(parts)}", "", []
    while rest:
        sizes = [n for n in range(1, len(rest) + 1) if mark + rest[:n] in vocabulary.numbers]
        expected += [vocabulary.numbers[mark + rest[:n]] for n in sizes[-1:]]
        rest, mark = rest[max(sizes, default=1) :], "##"
    assert vocabulary.cut(f"a{''.join(parts)}") == expected


@settings(derandomize=True)
@given(st.text(st.characters(), min_size=1, max_size=80))
def test_no_word_is_unknown(word):
    pieces = VOCABULARY.cut(word)
    assert pieces
    assert all(0 <= piece < len(PIECES) + BUCKETS for piece in pieces)


def test_hashed_pieces_never_change_since_indexes_store_them():
    pieces = np.array(VOCABULARY.cut("мир"))
    signs = Subwords.of(VOCABULARY, VECTORS).vectors(pieces) > 0
    assert (pieces - len(PIECES)).tolist() == [19688, 24061, 7560]
    assert np.packbits(signs[0]).tobytes().hex()[::8] == "5cecf7a4"


def test_buckets_have_one_length_and_are_nearly_orthogonal():
    vectors = Subwords.of(VOCABULARY, VECTORS).vectors(np.arange(100) + len(PIECES))
    cosines = vectors @ vectors.T / BUCKET_LENGTH**2
    assert cosines.diagonal() == pytest.approx(1)
    assert np.abs(cosines - np.eye(100)).max() < 0.3


def test_a_written_table_opens_with_its_pieces_and_their_relative_lengths(tmp_path):
    vectors = VECTORS * np.arange(1, len(PIECES) + 1)[:, None]
    Subwords.of(VOCABULARY, vectors).write(tmp_path / "table")
    table = Subwords.open(tmp_path / "table")
    expected = vectors / np.sqrt((vectors**2).sum() / len(vectors))
    assert list(table.vocabulary.numbers) == PIECES
    assert table.vectors(np.arange(len(PIECES))) == pytest.approx(expected, abs=0.007)
    assert table.vectors(np.empty(0, int)).shape == (0, 256)


def test_a_table_of_a_later_format_is_refused(tmp_path):
    Subwords.of(VOCABULARY, VECTORS).write(tmp_path / "table")
    arrays = ArrayFile.open(tmp_path / "table").arrays
    write_arrays(tmp_path / "later", arrays, {"format": FORMAT + 1})
    with pytest.raises(SearcherError, match="Upgrade searcher"):
        Subwords.open(tmp_path / "later")


@pytest.mark.parametrize(
    ("text", "related", "unrelated"),
    [
        ("my card was declined", "payment refused", "my cat was sleeping"),
        ("browser crashes", "firefox segfault", "wheat harvest"),
        ("heart attack", "myocardial infarction", "exchange rate"),
        ("библиотека", "библиотеки", "велосипед"),
    ],
)
def test_the_bundled_table_relates_texts_that_share_no_word(text, related, unrelated):
    vectors = embed(text, related, unrelated)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1


def test_the_bundled_table_gives_stop_words_little_weight():
    plain, padded = embed("volcano", "it is of the volcano")
    assert plain @ padded > 0.9


def test_the_fit_recovers_a_table_from_sums_of_its_rows(monkeypatch):
    monkeypatch.setattr(fitting, "BATCH", 32)
    rng = np.random.default_rng(0)
    truth, start = (unit_rows(rng.standard_normal((30, 8))) for _ in range(2))
    bags = csr_array((rng.random((2_100, 30)) < 0.2).astype(np.float32))
    targets = unit_rows(bags @ truth)
    table = fitting.fit_table(start, bags[:2_000], targets[:2_000])
    assert np.vecdot(unit_rows(bags[2_000:] @ table), targets[2_000:]).mean() > 0.98


SHAPES = st.tuples(st.integers(0, 4), st.sampled_from([4, 8, 256]))


@given(arrays(np.int8, SHAPES, elements=st.integers(-127, 127)))
def test_packed_rows_take_three_quarters_and_come_back_nearly_the_same(rows):
    packed = pack(rows)
    assert 4 * packed.nbytes == 3 * rows.nbytes
    errors = np.abs(unpack(packed).astype(int) - rows)
    assert (errors <= np.where(np.abs(rows) < 125, 2, 3)).all()
