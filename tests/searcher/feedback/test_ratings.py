"""Replacing and taking back ratings, and rating a text that is not in the collection."""

from pathlib import Path

import pytest

from searcher import Document, Index, QueryRating, Rating, SearcherError
from tests.support import QUERY, example_documents, ids, write

PASTED = Document("", QUERY)


@pytest.fixture
def index(on_each_backend):
    on_each_backend.add(example_documents()[:8])
    return on_each_backend


def some_ids(index):
    return sorted(document.id for document in index.documents())


def test_a_pair_is_rated_again_or_taken_back_alone(index):
    a, b, c, *_ = some_ids(index)
    index.judge(a, b, 0.2)
    index.judge(b, a, 0.4)
    other = index.judge(a, c, 1)
    assert index.ratings_of(a) == {b: 0.4, c: 1}
    assert index.rate(a, b, 0) == Rating(a, b, 0)
    assert index.ratings() == [other, Rating(a, b, 0)]
    index.remove(b)
    assert index.rate(b, a, None) is None
    assert index.ratings() == [other]
    with pytest.raises(SearcherError, match="out of range"):
        index.rate(a, c, 2)
    assert index.undo_rating() == other


def test_a_rated_text_is_kept_once_and_is_no_document(index):
    before = some_ids(index)
    a, b, *_ = before
    index.rate(PASTED, a, 0)
    index.rate(PASTED, a, 1)
    index.rate(Document("", QUERY.replace("\n", "\r\n") + " "), b, 0)
    assert index.ratings_of(PASTED) == {a: 1, b: 0}
    assert index.ratings_of(Document("", "Another text.")) == {}
    first, second = index.ratings()
    assert first.id_a == second.id_a
    assert first.text.split() == second.text.split() == QUERY.split()
    assert some_ids(index) == before
    assert set(ids(index.search(QUERY, 20))) <= set(before)

    index.rate(PASTED, a, None)
    assert index.undo_rating() == second
    index.add_ratings([Rating(first.id_a, a, 1)])
    assert not isinstance(index.undo_rating(), QueryRating), "the text outlived its ratings"


def test_training_learns_from_a_rated_text(index):
    best, *others = ids(index.search(QUERY, 6))
    before = {hit.id: hit.score for hit in index.search(QUERY, 8)}
    index.rate(PASTED, best, 0)
    index.rate(PASTED, others[-1], 1)
    index.judge(*others[:2], 0.5)
    assert index.train(adapt=True, use=True).pairs == 3
    after = {hit.id: hit.score for hit in index.search(QUERY, 8)}
    assert after[others[-1]] - after[best] > before[others[-1]] - before[best] + 0.05


def test_exported_ratings_bring_their_texts(run):
    with Index() as index:
        index.add(example_documents()[:2])
        a, b = some_ids(index)
        ratings = [index.rate(PASTED, a, 1), index.judge(a, b, 0)]
        write("ratings.jsonl", run("export", "--ratings").out)
        assert [index.undo_rating(), index.undo_rating()] == ratings[::-1]
        run("judge", "--pairs", "ratings.jsonl")
        assert index.ratings() == ratings


def test_relative_paths_in_a_file_of_pairs_are_stored_as_ids(run):
    for name in "abc":
        write(f"docs/{name}.txt", f"The comet {name} passed the Sun.")
    write("record", "A file whose name is also an id.")
    with Index() as index:
        index.update("docs", exclude="c.txt")
        index.add([Document("record", "A bank.")])
        rows = "docs/a.txt\t./docs/b.txt\t1\ndocs/c.txt\trecord\t0\nunknown\trecord\t0\n"
        run("judge", "--pairs", write("pairs.tsv", f"id_a\tid_b\tscore\n{rows}"))
        a, b, c = (str(Path(f"docs/{name}.txt").resolve()) for name in "abc")
        expected = [Rating(a, b, 1), Rating(c, "record", 0), Rating("unknown", "record", 0)]
        assert index.ratings() == expected
