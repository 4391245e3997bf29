"""The contract that every backend keeps."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from searcher import Document, Index, Rating, SearcherError
from tests.support import EXAMPLES, QUERY, example_documents, ids, write, write_records

COMET = "The comet's tail of dust and ice glowed as it passed the Sun."
BANK = "The central bank raised interest rates to curb inflation."
GOAL = "The striker scored a late goal and the stadium roared."


@pytest.fixture(params=["embedded", "opensearch"])
def location(request, tmp_path):
    if request.param == "embedded":
        return str(tmp_path / "index")
    return request.getfixturevalue("opensearch_url")(shards=2)


@pytest.fixture
def index(location):
    with Index(location) as opened:
        yield opened


@pytest.fixture
def filled(index):
    index.add(example_documents())
    return index


def statuses(outcomes):
    return {outcome.source.rpartition("/")[2]: outcome.status for outcome in outcomes}


def test_search_related_and_compare_give_a_pair_one_score(filled):
    hit, *_ = filled.related("angina")
    angina = filled.get("angina").text
    copy, found, *_ = filled.search(angina)
    assert (copy.id, copy.score, found.id) == ("angina", 1, hit.id)
    scores = [
        found.score,
        filled.compare(filled.get(hit.id).text, angina).score,
        *(each.score for each in filled.compare_pairs([("angina", hit.id), (hit.id, "angina")])),
    ]
    assert scores == pytest.approx([hit.score] * 4, abs=2e-6)


def test_filter_applies_before_the_top_k_is_cut(filled):
    assert [hit.label for hit in filled.search(QUERY, 3, where="label:space")] == ["space"] * 3
    assert ids(filled.search(QUERY, where="concept:Malaria AND title:malaria")) == ["malaria"]


def test_classifies_and_clusters_and_describes_itself(filled):
    assert filled.classify(QUERY).label == "health"
    assert sum(len(cluster.ids) for cluster in filled.cluster(7)) == 40
    facts = filled.info()
    assert (facts["documents"], facts["format"], facts["labels"]["space"]) == (40, 3, 6)


def test_only_what_changed_is_touched(index, tmp_path):
    for name, text in ("a/comet", COMET), ("a/bank", BANK), ("b/goal", GOAL):
        write(f"docs/{name}.txt", text)
    assert set(statuses(index.update("docs")).values()) == {"added"}
    write("docs/a/bank.txt", "Whales sing across the ocean.")
    write("docs/b/new.txt", BANK + " Again.")
    (tmp_path / "docs/b/goal.txt").unlink()
    assert statuses(index.update()) == {
        "comet.txt": "unchanged",
        "bank.txt": "updated",
        "goal.txt": "removed",
        "new.txt": "added",
    }
    hit = index.search("whale song")[0]
    assert (len(index), hit.id, hit.label) == (3, str(tmp_path / "docs/a/bank.txt"), "a")
    assert len(index.search(COMET + BANK, under="docs/b")) == 1


def test_ratings_follow_a_rename_and_survive_a_removal(index, tmp_path):
    comet, bank = write("docs/comet.txt", COMET), write("docs/bank.txt", BANK)
    index.update("docs")
    index.judge(str(comet), str(bank), 0.25)
    index.judge(str(comet), str(bank), 0.5)
    moved = comet.rename("docs/halley.txt").resolve()
    index.update()
    index.remove(str(bank))
    assert index.undo_rating().score == 0.5
    assert index.ratings() == [Rating(str(moved), str(bank.resolve()), 0.25)]


def test_a_missing_source_is_an_error_and_deletes_nothing(index):
    write("docs/comet.txt", COMET)
    index.update("docs")
    shutil.rmtree("docs")
    with pytest.raises(SearcherError, match="is missing"):
        index.update()
    assert len(index) == 1
    assert len(index.remove("docs")) == 1
    assert index.info()["sources"] == []


def test_a_record_whose_id_another_source_has_is_kept_under_its_files_name(index):
    write_records("one.jsonl", [{"id": "x", "text": COMET}])
    write_records("two.jsonl", [{"id": "x", "text": BANK}, {"id": "y", "text": GOAL}])
    *_, second = index.update("one.jsonl", "two.jsonl")
    assert (len(index), index.get("x").text) == (3, COMET)
    assert index.get(f"{second.source}#x").text == BANK


def test_shards_together_index_each_document_once(index):
    write_records("docs/news.jsonl", [{"id": n, "text": f"{BANK} {n}"} for n in range(30)])
    shutil.copytree(EXAMPLES / "documents", "docs/files")
    sizes = []
    for number in (1, 2, 3):
        index.update("docs", shard=(number, 3))
        sizes.append(len(index))
    assert 0 < sizes[0] < sizes[1] < sizes[2] == 70
    write_records("docs/news.jsonl", [{"id": n, "text": f"{BANK} {n}"} for n in range(20)])
    shutil.rmtree("docs/files/space")
    for number in (3, 1, 2):
        index.update(shard=(number, 3))
    assert len(index) == 54


def test_export_moves_everything_there_and_back(index, location, run):
    odd = Document(
        "Ünï/1", COMET, "T", "l", "/x.pdf", {"n": 2**70, "a.b": [1.5]}, 1e9 + 0.5, (0, 9)
    )
    with Index("origin") as origin:
        origin.add([odd, Document("2", BANK)])
        origin.judge("Ünï/1", "2", 0.25)
    for source, target in ("origin", location), (location, "back"):
        write("documents.jsonl", run("export", "--index", source).out)
        write("ratings.jsonl", run("export", "--ratings", "--index", source).out)
        assert run("index", "documents.jsonl", "--strict", "--index", target).code == 0
        assert run("judge", "--pairs", "ratings.jsonl", "--index", target).code == 0
    with Index("back") as back:
        assert sorted(back.documents(), key=lambda each: each.id) == [Document("2", BANK), odd]
        assert back.ratings() == [Rating("Ünï/1", "2", 0.25)]


def test_rebuild_changes_no_result(filled):
    before = filled.search(QUERY)
    filled.rebuild()
    assert filled.search(QUERY) == before


def test_a_trained_model_becomes_the_default_and_can_be_dropped(filled):
    before = filled.search(QUERY)
    for hit in filled.related("angina", 6):
        filled.judge("angina", hit.id, hit.rank / 6)
    filled.train(adapt=True, use=True)
    assert filled.search(QUERY) != before
    filled.use_measure()
    assert filled.search(QUERY) == before


def test_a_match_at_the_end_of_a_long_document_is_found_and_shown(filled):
    filler = "\n\n".join(each.text for each in example_documents() if each.label == "finance")
    filled.add([Document("report", f"{filler * 4}\n\nBeekeepers smoke a hive to take its honey.")])
    hit = filled.search("smoking a hive: beekeepers and honey")[0]
    assert hit.id == "report"
    assert "Beekeepers" in hit.passage.text


def test_an_emptied_or_missing_index_says_so(index):
    with pytest.raises(SearcherError, match="no index at"):
        index.search(COMET)
    index.add([Document("only", COMET)])
    assert ids(index.search("a comet")) == ["only"]
    assert index.related("only") == []
    index.add([replace(index.get("only"), text=BANK)])
    assert ids(index.search(BANK)) == ["only"]
    index.remove("only")
    with pytest.raises(SearcherError, match="is empty"):
        index.search(COMET)


@pytest.mark.parametrize("measure", ["lsa", "common", "huang-wordnet"])
def test_a_measure_that_reads_the_collection_outlives_the_connection_it_was_loaded_with(
    filled, measure
):
    assert filled.search(COMET, measure=measure, where="label:none") == []  # loads, scores nothing
    filled.close()
    assert filled.search(COMET, 1, measure=measure)[0].label == "space"


def test_a_measure_reads_the_collection_through_its_own_threads_snapshot(filled, monkeypatch):
    readers = []
    with filled._engine.ranker("lsa") as first, ThreadPoolExecutor(1) as thread:
        texts = type(first.snapshot).texts
        monkeypatch.setattr(type(first.snapshot), "texts", lambda s: readers.append(s) or texts(s))
        assert thread.submit(filled.search, COMET, measure="lsa").result()
    assert readers and first.snapshot not in readers


def test_a_short_document_with_pages_names_its_page_whatever_its_path(index):
    text = f"{BANK} {COMET}"
    index.add([Document("scan", text, page_starts=(0, len(BANK))), Document("note", text + GOAL)])
    passages = {hit.id: hit.passage for hit in index.search(COMET)}
    assert (passages["scan"].page, passages["note"]) == (2, None)


def test_ratings_in_bulk_keep_their_order_and_a_bad_one_stores_none(filled):
    ratings = [Rating("angina", f"gone-{number}", number / 20) for number in range(20)]
    for bad in Rating("a", "b", 1.5), Rating("a", "", 1), Rating("a\udcff", "b", 1):
        with pytest.raises(SearcherError, match=r"out of range|two ids"):
            filled.add_ratings([*ratings, bad])
    filled.add_ratings(iter(ratings))
    assert filled.ratings() == ratings
    assert filled.undo_rating() == ratings[-1]
