"""Listing by a filter, quoted phrases, and spelling."""

from searcher import Index
from tests.support import example_documents, ids

SPACE = sorted(each.id for each in example_documents() if each.label == "space")


def test_a_filter_alone_lists_what_passes_by_id(any_backend):
    assert ids(any_backend.search(where="label:space", top=None)) == SPACE
    assert ids(any_backend.search(where="label:space", top=2)) == SPACE[:2]
    assert any_backend.search(where="label:nothing") == []


def test_a_listing_that_is_cut_says_so(run):
    Index().add(example_documents())
    cut = run("search", "--where", "label:space", "--top", 5)
    assert cut.out.split()[:4] == ["id", "label", "title", SPACE[0]] and "--all" in cut.err
    whole = run("search", "--where", "label:space", "--top", 6, "--json")
    assert ([row["id"] for row in whole.rows], whole.err) == (SPACE, "")
    assert run("search").code == 2
