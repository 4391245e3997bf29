import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from index.base.arrays import hash64
from index.text.bags import BOILERPLATE, Bags
from searcher import Document, Index
from searcher.explanation import usage
from searcher.explanation.usage import MAX_BRIEF_WORDS, TITLE_WORDS, Usage, usage_of
from tests.support import news


@given(st.integers(0, 2**32), st.integers(1, 12))
def test_the_uses_of_a_term_equal_a_plain_count(seed, size):
    random = np.random.default_rng(seed)
    vocabulary, owners = random.integers(-(2**63), 2**63, 20), random.integers(size, size=25 * size)
    positions = random.choice([*range(40), BOILERPLATE], len(owners))
    bags = Bags.count(size, owners, random.choice(vocabulary[1:], len(owners)), None, positions)
    sample = Usage(dict.fromkeys(["words", "concepts", "pairs"], bags))
    is_brief = np.bincount(owners, minlength=size) <= MAX_BRIEF_WORDS
    ends = np.where(is_brief, MAX_BRIEF_WORDS, TITLE_WORDS)
    uses = sample.count("words", vocabulary)
    for at, term in enumerate(vocabulary):
        own = (bags.terms == term) & (bags.firsts != BOILERPLATE)
        counts, in_title = bags.counts[own], bags.firsts[own] < ends[bags.owners[own]]
        expected = len(counts), sum(counts), sum(in_title), sum(in_title | (counts > 1))
        assert (uses.texts[at], uses.mentions[at], uses.titles[at], uses.stresses[at]) == expected


def test_the_sample_has_every_opening_before_it_has_later_passages(monkeypatch):
    monkeypatch.setattr(usage, "SAMPLED_PASSAGES", 6)
    words = "walrus", "zeppelin", "quokka"
    with Index() as index:
        index.add(Document(word, "\n\n".join([word, *news()[:20], "wombat"])) for word in words)
        with index._collection.snapshot() as snapshot:
            sample = usage_of.__wrapped__(snapshot)
    uses = sample.count(
        "words", np.array([*map(hash64, ("walru", "zeppelin", "quokka", "wombat"))])
    )
    assert (sample.texts, uses.titles.tolist(), uses.texts.tolist()) == (6, *[[1, 1, 1, 0]] * 2)
