"""A cache may make an answer quicker, never different, on either backend."""

import random
import shutil
from pathlib import Path

import pytest

from index.analysis import fit
from index.store.collection import Filter
from index.store.opensearch.cache import clear_cache
from index.store.opensearch.writer import OpenSearchWriter
from searcher import Document, Index
from searcher.clustering import grouping
from searcher.explanation import sampled, usage
from searcher.search import neighbour_graph
from tests.support import news

STORIES = [text[:600] for text in dict.fromkeys(news())]
LABELS = "red", "green", None


@pytest.fixture
def index(on_each_backend, monkeypatch):
    """A small collection in which no write makes a new fit."""
    monkeypatch.setattr(fit, "ALWAYS_REFIT", 0)
    monkeypatch.setattr(fit, "REFIT_SHARE", 100)
    on_each_backend.add(Document(str(n), STORIES[n], label=LABELS[n % 3]) for n in range(16))
    return on_each_backend


def answers_of(index):
    """Return an answer from each thing that is cached."""
    with index._collection.snapshot() as snapshot:
        learnt = sampled.key_phrases_of(snapshot), sampled.senses_of(snapshot)
    return {
        "learnt": [{name: a.tolist() for name, a in each.arrays().items()} for each in learnt],
        "related": list(index.related_many()),
        "clusters": [index.cluster(3), index.cluster(2, where="label:red")],
        "reworded": index.duplicates(reworded=True, where="label:red"),
        "classified": [index.classify(STORIES[-1], k) for k in (None, 2)],
        "explained": index.search(STORIES[0], 3, explain=True),
        "spelt": index.did_you_mean("goverment ministr"),
        "lsa": index.search(STORIES[1], 3, measure="lsa"),
    }


def without_cache(index):
    sampled.key_phrases_of.cache_clear()
    sampled.senses_of.cache_clear()
    usage.usage_of.cache_clear()
    if state := getattr(index._collection, "_state", None):
        clear_cache(state)
    else:
        shutil.rmtree("index/cache")
    return Index(index.location)


def cached_things(index):
    if state := getattr(index._collection, "_state", None):
        state.client.refresh(state.index)
        return list(state.values("cache"))
    return [path for path in Path("index/cache").iterdir() if path.suffix in (".arrays", ".kept")]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_after_any_change_the_answers_are_those_of_an_empty_cache(index, seed):
    chance = random.Random(seed)

    def some_id():
        return chance.choice(sorted(each.id for each in index.documents()))

    changes = [
        lambda: index.add([Document("new", chance.choice(STORIES), label="red")]),
        lambda: index.add([Document(some_id(), chance.choice(STORIES), label="green")]),
        lambda: index.remove(some_id()),
        lambda: index.labels.set([some_id() for _ in range(4)], "blue"),
        lambda: index.labels.set([some_id(), some_id()], None),
        index.labels.undo,
    ]
    answers_of(index)
    for change in chance.sample(changes, len(changes))[: 6 if Path("index").exists() else 3]:
        change()
        assert answers_of(index) == answers_of(without_cache(index))


def test_a_label_leaves_what_does_not_depend_on_labels(index, monkeypatch):
    def read():
        sampled.key_phrases_of.cache_clear()
        fresh = Index(index.location)
        fresh.search(STORIES[0], where="phrase:government")
        return [hits[0].id for _, hits in fresh.related_many()]

    before = read()
    index.labels.set("2", "blue")
    monkeypatch.delattr(neighbour_graph, "_find_nearest")
    monkeypatch.delattr(sampled, "mine")
    assert read() == before


def test_clusters_are_computed_again_only_for_other_options(index, monkeypatch):
    asked, compute = [], grouping.cluster
    monkeypatch.setattr(grouping, "cluster", lambda *given: asked.append(1) or compute(*given))
    first = index.cluster(3)
    index.labels.set("2", "blue")
    assert (Index(index.location).cluster(3), len(asked)) == (first, 1)
    changes = {"k": 2}, {"seed": 1}, {"method": "kmeans"}, {"measure": "cosine"}
    options = {"k": 3}
    for count, change in enumerate(changes, 2):
        index.cluster(**(options := options | change))
        assert len(asked) == count


def test_clusters_have_the_new_id_of_a_file_that_moved():
    Path("notes").mkdir()
    for number, story in enumerate(STORIES[:4]):
        Path(f"notes/{number}.txt").write_text(story)
    index = Index()
    index.update("notes")
    index.cluster(2)
    Path("notes/0.txt").rename("notes/zero.txt")
    index.update()
    clustered = {id for cluster in index.cluster(2) for id in cluster.ids}
    assert clustered == {each.id for each in index.documents()}


def test_an_explanation_mines_nothing_and_stores_nothing(index, monkeypatch):
    monkeypatch.delattr(sampled, "mine")
    monkeypatch.delattr(sampled, "learn_senses")
    index.did_you_mean("goverment")
    before = cached_things(index)
    assert index.related("0", 3, explain=True)[0].explanation
    assert len(cached_things(index)) == len(before)


def test_labelling_does_not_make_the_cache_grow(index):
    sizes = []
    for id in "2", "5", "8":
        index.labels.set(id, "blue")
        index.classify(STORIES[-1])
        sizes.append(len(cached_things(index)))
    assert sizes == [2, 2, 2]


def test_a_removal_leaves_nothing_that_was_learnt_from_the_document(index):
    index.search(STORIES[0], explain=True), index.did_you_mean("goverment")
    index.cluster(2)
    assert cached_things(index)
    index.remove("0")
    assert not cached_things(index)


def test_lists_found_while_the_labels_changed_are_not_cached(index, monkeypatch):
    engine, search = index._engine, neighbour_graph._search_lists

    def graph():
        with engine.ranker() as ranker:
            found = neighbour_graph.NeighbourGraph.of(engine, ranker, None, Filter(labelled=True))
        return found.nearest.tolist()

    def search_after_a_change(*arguments):
        index.labels.set("0", None)
        return search(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(neighbour_graph, "_search_lists", search_after_a_change)
        graph()
    index.labels.undo()
    after = graph()
    without_cache(index)
    assert after == graph()


def test_a_run_that_is_cut_off_leaves_no_stale_answer(opensearch_url, monkeypatch):
    index = Index(opensearch_url())
    index.add(Document(str(n), STORIES[n]) for n in range(4))
    list(index.related_many())
    monkeypatch.setattr(OpenSearchWriter, "_publish", lambda _: None)
    index.add([Document("0", STORIES[1])])
    assert dict(index.related_many())["1"] == index.related("1")
