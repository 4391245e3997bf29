"""The builder on small dumps, and the bundled knowledge base."""

import bz2
import gzip
import lzma
import math
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.knowledge.build.build import build_knowledge_base
from index.knowledge.knowledge import Knowledge
from searcher import Index, SearcherError, concepts
from tests.support import EXAMPLES, GENSIM_DATA, QUERY

BUNDLED = Knowledge.open().wikipedia
PAGES = {
    "Comet": "A '''comet''' orbits the [[Sun]]. {{Infobox|a={{nested|[[Hidden]]}}}} [[planet]]s",
    "Planet": "It orbits [[Sol|the Sun]] like [[Comet#Tail|comets]]. [[de:Planet]] [[Category:X]]",
    "Sun": "With [[planet]]s and a [[comet]]. [[Loop]] [[Mercury]] [[List of stars]] [[1999]]",
    "Moon": "{|\n| [[Tabled]]\n|}\nLit by [[Helios]]. [[File:M.jpg|thumb|A [[Caption]]]] [[Comet]]",
    "Sol": "#REDIRECT [[Sun]]",
    "Helios": "#redirect [[Sol]]",
    "Loop": "#REDIRECT [[Knot]]",
    "Knot": "#REDIRECT [[Loop]]",
    "Mercury": "'''Mercury''' may refer to: [[Planet]] {{disambiguation}}",
    "List of stars": "* [[Sun]]",
}


def dump(pages):
    body = "".join(
        f"<page><title>{title}</title><ns>0</ns><revision><text>{escape(text)}</text></revision></page>"
        for title, text in pages.items()
    )
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">{body}</mediawiki>'.encode()
    )


def build(*contents):
    paths = [Path(f"part{number}.xml") for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    return build_knowledge_base(paths, Path("kb"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_links_lead_through_redirects_to_topics_only(pack):
    pages = list(PAGES.items())
    built = build(pack(dump(dict(pages[:3]))), pack(dump(dict(pages[3:]))))
    assert set(built.titles) == {"Comet", "Planet", "Sun", "Moon"}
    (sun,) = built.named("helios")
    assert built.title(sun) == "Sun"
    assert np.diff(built.graph.in_offsets)[sun] == 3


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (dump(PAGES)[:-40], "cut off|truncated"),
        (bz2.compress(dump(PAGES))[:-40], "cut off|truncated"),
        (b"<html></html>", "not a MediaWiki"),
        (b"plain words", "not a MediaWiki"),
    ],
)
def test_a_truncated_or_foreign_dump_is_named(content, words):
    with pytest.raises(SearcherError, match=words):
        build(content)
    assert not Path("kb").exists()


@pytest.mark.slow
def test_an_untouched_dump_gives_a_knowledge_base_that_indexes_and_serves_esa(run):
    (real,) = GENSIM_DATA.glob("enwiki-latest-pages-articles1*")
    (facts,) = run("kb", "build", real, "--esa", "--out", "kb", "--json").rows
    assert facts["concepts"] > 1000
    assert "Anarchism" in [each.concept for each in concepts("Anarchism spread", kb="kb")]
    with Index() as index:
        index.update(EXAMPLES / "documents", kb="kb")
        for measure in "learned", "huang", "esa", "esa-g":
            assert "health" in [hit.label for hit in index.search(QUERY, 3, measure=measure)]


def test_the_bundled_data_keeps_its_budget():
    """The limit on the whole is that on the wheel, which .ci/run checks."""
    sizes = [path.stat().st_size for path in EXAMPLES.parent.rglob("*") if path.is_file()]
    assert len(BUNDLED) >= 100_000
    assert max(sizes) < 45e6


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("Mercury is the planet nearest the Sun, inside the orbit of Venus.", "Mercury (planet)"),
        ("Mercury is a toxic liquid metal, once used in thermometers.", "Mercury (element)"),
        ("ZIMBABWE HOLDS ELECTION", "Zimbabwe"),
        ("the president of zimbabwe visited south africa", "South Africa"),
    ],
)
def test_context_picks_the_sense_in_any_letter_case(text, concept):
    assert concept in [each.concept for each in concepts(text)]


def test_a_phrase_does_not_cross_a_sentence_or_a_paragraph():
    for text in "They went south. Africa was next.", "Far South\n\nAfrica is large":
        assert "South Africa" not in [each.concept for each in concepts(text)]


@given(st.lists(st.sampled_from(["😀", "Zimbabwe", "e\u0301", "\n\n", "New York", "* ", " ", "."])))
def test_offsets_count_code_points(pieces):
    text = " ".join(pieces)
    assert all(text[each.start : each.end] == each.mention for each in concepts(text))


def plain_wlm(a, b):
    graph = BUNDLED.graph

    def incoming(concept):
        return set(graph.in_links[slice(*graph.in_offsets[concept : concept + 2])].tolist())

    def outgoing(concept):
        targets = graph.out_links[slice(*graph.out_offsets[concept : concept + 2])].tolist()
        return {target: math.log(graph.articles / len(incoming(target))) for target in targets}

    if a == b:
        return 1
    (fewer, more), shared = sorted(map(len, map(incoming, (a, b)))), len(incoming(a) & incoming(b))
    by_in = shared and max(1 - math.log(more / shared) / math.log(graph.articles / fewer), 0)
    x, y = outgoing(a), outgoing(b)
    if not (x and y):
        return by_in
    by_out = sum(x[t] * y[t] for t in x.keys() & y.keys())
    return (by_in + by_out / math.hypot(*x.values()) / math.hypot(*y.values())) / 2


@given(*[st.lists(st.integers(0, 3000), min_size=1, max_size=3)] * 2)
def test_wlm_equals_its_formula(rows, columns):
    expected = np.array([[plain_wlm(a, b) for b in columns] for a in rows])
    for copies in 1, 40:  # Many concepts take another path than few.
        found = BUNDLED.relatedness(np.array(rows * copies), np.array(columns))
        assert found[: len(rows)] == pytest.approx(expected, abs=1e-5)
