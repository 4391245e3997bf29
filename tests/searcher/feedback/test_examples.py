"""Ranking from examples."""

from collections import Counter
from dataclasses import replace

import pytest

from index.readers.id_lists import read_ids
from searcher import Document, Index, SearcherError
from searcher.feedback import example_ranking
from searcher.feedback import examples as examples_module
from tests.support import EXAMPLES, QUERY, example_documents, ids, news, write


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("stories") / "index") as index:
        index.add(Document(f"n{at:03}", text) for at, text in enumerate(news()))
        yield index


def test_examples_rank_all_the_other_documents(any_backend):
    hits = any_backend.search(like=["malaria", "comets"], top=None)
    scores = [hit.score for hit in hits]
    assert set(ids(hits)) == {each.id for each in example_documents()} - {"malaria", "comets"}
    assert scores[0] < 1 and scores == sorted(set(scores), reverse=True) and scores[-1] > 0
    nearest = {(hit.label, hit.nearest_example) for hit in hits[:5]}
    assert nearest >= {("health", "malaria"), ("space", "comets")}
    assert any_backend.search(like=["comets", "malaria", "comets"], top=5) == hits[:5]


def test_examples_come_from_filters_and_from_outside(any_backend):
    space = [each.id for each in example_documents() if each.label == "space"]
    assert any_backend.search(like_where="label:space") == any_backend.search(like=space)
    (hit,) = any_backend.search(like=Document("mine", QUERY), top=1, where="label:health")
    assert (hit.label, hit.nearest_example) == ("health", "mine")
    assert "angina" not in ids(any_backend.search(like=any_backend.get("angina")))


def test_unlike_lowers_its_own_kind_most_and_the_parts_add_up(any_backend):
    before = {hit.id: hit.score for hit in any_backend.search(like=["malaria", "comets"], top=None)}
    after = any_backend.search(
        like=["malaria", "comets"], unlike_where="id:angina", top=None, explain=True
    )
    assert set(before) - set(ids(after)) == {"angina"}
    assert min(after, key=lambda hit: hit.score / before[hit.id]).label == "health"
    for hit in after:
        assert hit.score < before[hit.id]
        assert sum(hit.explanation.evidence.values()) == pytest.approx(hit.score, abs=0.002)
    assert after[0].explanation.words and after[0].excerpt


def test_scores_are_those_of_a_plain_loop(stories, monkeypatch):
    monkeypatch.setattr(examples_module, "DOCUMENTS_AT_ONCE", 70)
    monkeypatch.setattr(example_ranking, "DOCUMENTS_AT_ONCE", 70)
    liked = ["n003", "n050", "n200"]
    hits = stories.search(like=liked, top=None)

    def unit(weights):
        length = sum(weight**2 for weight in weights.values()) ** 0.5
        return Counter({term: weight / length for term, weight in weights.items()})

    def vectors(id):
        whole = ranker.snapshot.batch(ranker.doc_ids_of([id])).whole
        found = [unit(dict(enumerate(whole.vectors["collection"][0].tolist())))]
        for bags, idf in map(whole.field, ("words", "concepts")):
            found.append(unit(dict(zip(bags.terms, bags.term_weights * idf**0.75, strict=True))))
        return found

    def likeness(a, b):
        cosines = [sum(x[term] * y[term] for term in x) for x, y in zip(a, b, strict=True)]
        return 0.4 * ((1 + cosines[0]) / 2) ** 3 + 0.4 * cosines[1] + 0.2 * cosines[2]

    with stories._engine.ranker() as ranker:
        own, sums = {id: vectors(id) for id in liked}, [Counter(), Counter(), Counter()]
        for example in own.values():
            for total, vector in zip(sums, example, strict=True):
                total.update(vector)
        for hit in hits[::15]:
            ours = vectors(hit.id)
            assert hit.score == pytest.approx(likeness(ours, [*map(unit, sums)]), abs=1e-5)
            assert hit.nearest_example == max(liked, key=lambda id: likeness(ours, own[id]))


def test_the_centroids_candidates_hold_the_best(stories, monkeypatch):
    liked = ["n003", "n050", "n200"]
    best = ids(stories.search(like=liked, top=None)[:5])
    monkeypatch.setattr(example_ranking, "MIN_CANDIDATES", 1)
    assert ids(stories.search(like=liked, top=5)) == best


def test_many_unlikes_rank_as_screening_does(any_backend):
    decided = [each for each in example_documents() if each.id not in ("malaria", "comets")][::2]
    any_backend.labels.set([*ids(decided), "comets"], "exclude")
    any_backend.labels.set("malaria", "include")
    examples = {"like_where": "label:include", "unlike_where": "label:exclude"}
    hits = any_backend.search(**examples, top=None, explain=True)
    assert [(x.id, x.score) for x in hits] == [
        (x.id, x.score) for x in any_backend.screening.next(40)
    ]
    assert hits[0].explanation.evidence == {example_ranking.LEARNED: round(hits[0].score, 3)}


@pytest.mark.slow
def test_the_learner_scores_a_few_candidates_as_it_scores_all(stories, monkeypatch):
    examples = {"like": ["n003", Document("mine", news()[50])], "unlike_where": "id:n29*"}
    best = stories.search(**examples, top=None, explain=False)[:3]
    for name in "MIN_CANDIDATES", "LEARNER_CANDIDATES":
        monkeypatch.setattr(example_ranking, name, 1)
    hits = stories.search(**examples, top=3, explain=True)
    assert [(x.id, x.score) for x in hits] == [
        (x.id, pytest.approx(x.score, abs=1e-5)) for x in best
    ]
    evidence = hits[0].explanation.evidence
    assert sum(evidence.values()) == pytest.approx(hits[0].score, abs=0.003)
    assert {example_ranking.LEARNED, "shared words"} <= evidence.keys()


def test_a_long_hit_has_the_passage_that_is_like_its_example_and_copies_fold():
    documents = example_documents()
    comets = next(each for each in documents if each.id == "comets")
    long = Document("long", "\n\n".join([*news()[:4], comets.text, *news()[4:7]]))
    with Index() as index:
        index.add([*documents, long, replace(long, id="long copy"), Document("empty", "The.")])
        hits = index.search(like=["malaria", "comets", "empty"], top=None, fold_copies=True)
    hit = next(hit for hit in hits if hit.id == "long")
    assert (hit.nearest_example, hit.copies) == ("comets", ("long copy",))
    assert "comet" in hit.passage.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to search for"),
        ({"unlike": ["n001"]}, "unlike alone"),
        ({"like": ["n001", "n999"]}, "no document 'n999'"),
        ({"like_where": "id:x*"}, "no document passes"),
        ({"like_where": "id:n*"}, "300 examples. Give at most 200"),
        ({"like": [Document("a", "of the")]}, "only stop words"),
        ({"like": ["n001"], "measure": "cosine"}, "against a query"),
        ({"like": ["n001"], "rerank": False}, "reranking on"),
    ],
)
def test_a_search_that_cannot_rank_says_why(stories, monkeypatch, options, message):
    monkeypatch.setattr(examples_module, "MAX_EXAMPLES", 200)
    with pytest.raises(SearcherError, match=message):
        stories.search(**options)


def test_the_command_takes_ids_files_and_lists(run):
    Index().add(example_documents())
    rows = run("search", "--like", "malaria", "--like", "comets", "--all", "--json").rows
    listed = write("ids.txt", "comets\n\nmalaria\n")
    assert len(rows) == 38 and run("search", "--like-ids", listed, "--all", "--json").rows == rows
    assert (rows[0]["query"], rows[0]["nearest_example"] in ("malaria", "comets")) == (
        "examples",
        1,
    )
    table = run("search", "--like", EXAMPLES / "query.txt", "--unlike-ids", listed).out
    assert "nearest example" in table and "query.txt" in table and "malaria" not in table
    assert run("search", "--like-ids", write("bad.txt", "nope")).failed_with("no document 'nope'")


@pytest.mark.parametrize(
    "content",
    [
        "a, b.txt\n17\n",
        '\ufeff"a, b.txt";;\r\n;;\r\n 17 \r\n',
        'ID\n"a, b.txt"\n17',
        "Kept\n\nrank;Id;title\n1;a, b.txt;One\n2;17;Two\n",
    ],
)
def test_a_list_of_ids_is_read_as_people_save_it(content):
    assert read_ids(write("ids.txt", content)) == ["a, b.txt", "17"]


def test_a_table_of_hits_is_a_list_of_ids_but_one_without_that_column_is_not(run):
    Index().add(example_documents())
    run("search", "--where", "label:space", "--out", "space.xlsx")
    by_filter = run("search", "--like-where", "label:space", "--json").rows
    assert run("search", "--like-ids", "space.xlsx", "--json").rows == by_filter
    table = write("keys.csv", "Key,Title\ncomets,Comets\n")
    assert run("search", "--like-ids", table).failed_with("no column")
