"""Examples and ratings reorder a query's hits."""

from statistics import fmean

import pytest

from searcher import Document, Index
from tests.support import QUERY, example_documents, ids, write

MIXED = "disease, comets, planets and infections"


@pytest.fixture
def index():
    with Index() as index:
        index.add(example_documents())
        yield index


def places(hits, label, *left_out):
    return fmean(hit.rank for hit in hits if hit.label == label and hit.id not in left_out)


@pytest.mark.parametrize("typed", [MIXED, "diseese, comets, planets and infections"])
def test_thumbs_reorder_the_other_hits_of_their_query_alone(index, typed):
    before, other = index.search(typed, 15), index.search(QUERY)
    up, down = (next(h.id for h in before if h.label == label) for label in ("health", "space"))
    index.rate(Document("", typed), up, 1)
    index.rate(Document("", typed), down, 0)
    after = index.search(typed, 15)
    assert after[0].id == up and down not in ids(after)
    assert places(after, "health", up) < places(before, "health", up)
    assert [*index.search_many([QUERY, typed], 15)][1] == after
    assert index.search(QUERY) == other
    assert index.search(typed, 15, measure="learned") == before


def test_a_rated_pair_counts_from_both_sides_in_every_list(any_backend):
    nearest = any_backend.related("malaria")[0].id
    before = dict(any_backend.related_many())
    any_backend.judge(nearest, "malaria", 0)
    any_backend.judge("malaria", "comets", 0.8)
    hits = any_backend.related("malaria")
    assert hits[0].id == "comets" and 0.72 <= hits[0].score <= 0.82 and nearest not in ids(hits)
    assert any_backend.related("comets")[0].id == "malaria"
    assert ids(any_backend.related("malaria", where="label:space"))[0] == "comets"
    assert "comets" not in ids(any_backend.related("malaria", where="label:health"))
    after = dict(any_backend.related_many())
    assert after["malaria"] == hits
    assert {id for id in before if before[id] != after[id]} == {"malaria", "comets", nearest}


def test_the_explanation_says_what_the_ratings_added(index):
    index.judge("malaria", "comets", 1)
    hits = index.related("malaria", 3, explain=True)
    assert next(iter(hits[0].explanation.evidence)) == "your ratings of these hits"
    for hit in hits:
        assert sum(hit.explanation.evidence.values()) == pytest.approx(hit.score, abs=0.005)


def test_the_rating_of_a_removed_document_changes_nothing(index):
    index.judge("malaria", "comets", 1)
    index.remove("comets")
    assert index.related("malaria") == index.related("malaria", measure="learned")


def test_unliked_near_misses_do_not_sink_the_good_hits(index):
    best = index.search(QUERY)
    hits = index.search(QUERY, unlike=ids(best[2:7]))
    assert {*ids(hits[:2])} == {*ids(best[:2])} and hits[0].score > 0.5
    assert {*ids(hits)}.isdisjoint(ids(best[2:7]))


def test_the_query_still_counts_beside_many_likes(index):
    hits = index.search("comets and their tails", 3, like_where="label:health")
    assert "comets" in ids(hits)


def test_a_file_has_its_ratings_by_any_spelling_of_its_path():
    for name, text in ("a", "Comets orbit"), ("b", "Comets have tails"), ("c", "Bonds pay"):
        write(f"notes/{name}.txt", text)
    with Index() as index:
        index.update("notes")
        index.judge("notes/a.txt", "notes/c.txt", 1)
        assert index.related("notes/../notes/a.txt")[0].id.endswith("c.txt")
