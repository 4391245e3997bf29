"""Reworded duplicates, margins, and shared passages."""

import random
from itertools import combinations
from statistics import median

import pytest

from searcher import Document, Index, SearcherError
from tests.support import QUERY, news

PRINTER = "The office printer jams whenever I print on both sides, and the paper tears inside it."
REWORDED = "Paper keeps tearing and jamming in our printer if a job is printed double-sided."
SITES = [
    "bank",
    "shop",
    "library",
    "airline",
    "cinema",
    "museum",
    "school",
    "clinic",
    "garage",
    "bakery",
    "hotel",
    "gym",
]
FORM = "The {} page does not load. I opened the {} site and saw a blank window in the browser."


def words(seed, count):
    """Text that shares no run with any other."""
    vocabulary = sorted({word for word in " ".join(news()[:40]).lower().split() if word.isalpha()})
    return random.Random(seed).choices(vocabulary, k=count)


@pytest.fixture
def tracker(any_backend):
    forms = [Document(site, FORM.format(site, site), label="form") for site in SITES]
    pair = [Document("jam-1", PRINTER), Document("jam-2", REWORDED)]
    copy = Document("comets-copy", any_backend.get("comets").text + " Indeed.")
    any_backend.add([*forms, *pair, copy])
    return any_backend


def test_a_reworded_pair_stands_out_where_a_template_only_scores_high(tracker):
    pairs = tracker.duplicates(reworded=True)
    first = pairs[0]
    assert (first.id_a, first.id_b) == ("jam-1", "jam-2")
    assert tracker.related("bank")[0].score > 0.6
    assert not [
        p for p in pairs if p.id_a in SITES or (p.id_a, p.id_b) == ("comets", "comets-copy")
    ]
    usual = [median(hit.score for hit in tracker.related(id)[1:6]) for id in ("jam-1", "jam-2")]
    assert first.margin == pytest.approx(first.score - sum(usual) / 2, abs=1e-6)
    others = tracker.duplicates(reworded=True, where="NOT id:jam-2")
    assert "jam-2" not in [each.id_b for each in others]


def test_search_gives_a_hit_the_same_margin(tracker):
    listed = tracker.duplicates(reworded=True)[0]
    _, hit = tracker.search(REWORDED, 2, margin=True)
    assert (hit.id, hit.margin) == ("jam-1", pytest.approx(listed.margin, abs=0.002))
    (similar,) = tracker.search(FORM.format("zoo", "zoo"), 1, margin=True)
    assert similar.score > 0.6 and similar.margin < 0.05 < hit.margin
    assert tracker.search(REWORDED)[0].margin is None


def test_options_that_do_not_go_together_are_refused(examples):
    with pytest.raises(SearcherError, match="two lists"):
        examples.duplicates(reworded=True, passages=True)
    with pytest.raises(SearcherError, match="plain scores"):
        examples.search(QUERY, rerank=False, margin=True)
    with pytest.raises(SearcherError, match="from 0 to 1"):
        examples.duplicates(reworded=True, min_score=2)


@pytest.mark.parametrize("kind", ["reworded", "passages"])
@pytest.mark.parametrize("texts", [[], ["Bees."], ["The.", "Of."]])
def test_next_to_no_documents_have_no_pairs(kind, texts):
    with Index() as index:
        index.add(Document(str(at), text) for at, text in enumerate(texts))
        assert index.duplicates(**{kind: True}) == []


def test_a_shared_section_is_found_whole_across_an_edit(any_backend):
    clause, footer = words(0, 80), " ".join(words(1, 60))
    edited = [*clause[:40], *words(2, 8), *clause[42:]]
    first = f"{' '.join(words(3, 300))}.\n\n{' '.join(clause)}.\n\n{' '.join(words(4, 200))}"
    second = f"{' '.join(edited).upper()}! {' '.join(words(5, 400))}"
    footed = [Document(f"mail-{n}", f"{' '.join(words(10 + n, 150))}\n{footer}") for n in range(9)]
    copies = [Document(f"copy-{n}", " ".join(words(6, 100))) for n in range(2)]
    paged = Document("a", first, page_starts=(0, 100))
    any_backend.add([paged, Document("b", second), *footed, *copies])
    (found,) = any_backend.duplicates(passages=True)
    assert (found.id_a, found.id_b, found.words, found.passage_a.page) == ("a", "b", 80, 2)
    assert (
        found.passage_a.text
        == " ".join(clause)
        == first[found.passage_a.start : found.passage_a.end]
    )
    assert (found.passage_b.text, round(found.score, 2)) == (" ".join(edited).upper(), 0.84)
    assert any_backend.duplicates(passages=True, min_score=0.9) == []
    assert any_backend.duplicates(passages=True, where="NOT id:b") == []


def test_every_planted_section_is_found_and_no_other():
    draw, texts, planted = random.Random(0), [[] for _ in range(30)], []
    for section in range(25):
        own, holders = (
            words(section, draw.randint(30, 90)),
            draw.sample(range(30), draw.randint(2, 4)),
        )
        for holder in holders:
            texts[holder].append(own)
        if len(own) >= 40:
            planted += [
                (f"{a:02}", f"{b:02}", " ".join(own)) for a, b in combinations(sorted(holders), 2)
            ]
    documents = []
    for at, sections in enumerate(texts):
        draw.shuffle(sections)
        parts = [
            [*words(f"{at} {n}", 100), f"x{at}", *own, f"y{at}"] for n, own in enumerate(sections)
        ]
        documents.append(Document(f"{at:02}", " ".join(sum(parts, words(f"{at}", 50)))))
    with Index() as index:
        index.add(documents)
        found = index.duplicates(passages=True)
    assert sorted((each.id_a, each.id_b, each.passage_b.text) for each in found) == sorted(planted)
    assert [each.words for each in found] == sorted((each.words for each in found), reverse=True)


def test_each_list_has_only_its_own_keys(run):
    quoting = Document("quote", f"{news()[0]} {QUERY}")
    texts = {"a": QUERY, "b": QUERY, "jam-1": PRINTER, "jam-2": REWORDED}
    Index().add([quoting, *(Document(*each) for each in texts.items())])
    for flags, more in {
        (): [],
        ("--reworded",): ["margin"],
        ("--passages",): ["words", "passage_a", "passage_b"],
    }.items():
        (row,) = run("duplicates", *flags, "--top", 1, "--json").rows
        assert list(row) == ["id_a", "id_b", "score", *more]
    assert PRINTER in run("duplicates", "--reworded").out
    assert QUERY.split(".")[0][:30] in run("duplicates", "--passages").out
