import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.analysis import summaries
from index.analysis.analysis import BAGS
from index.text.bags import FIELDS
from rerank.learned import alignment, cosines, evidence, passages
from rerank.learned import measure as learned
from rerank.learned.evidence import KINDS, PASSAGE_DISCOUNTS, POWERS, SPACES, TFIDF
from rerank.learned.measure import Learned
from rerank.learned.regimes import LENGTHS, length_shares
from rerank.learned.weights import shipped_prior
from rerank.measures import describe_measures, load_measure
from searcher import Document, Index, SearcherError
from tests.support import example_documents, require

PARAGRAPHS = [each.text for each in example_documents()[::4]] + ["the", "qzx vbn", "東京の天気"]
SIZE = st.integers(0, 2000)
TEXTS = st.lists(st.sampled_from(PARAGRAPHS), min_size=1, max_size=7, unique=True).map("\n\n".join)


@pytest.fixture(scope="module")
def snapshot(examples):
    with examples._collection.snapshot() as opened:
        yield opened


def plain_rows(text, snapshot):
    """For each row: by field, each term's weight and idf; and its vectors."""
    views = snapshot.analyse([text]).views
    spaces = {**views.vectors, "neighbours": evidence.neighbourhoods(views, snapshot.fit)}
    for row in range(len(views)):
        fields = {}
        for field in BAGS:
            bags, idf = views.field(field)
            entries = range(*bags.offsets[row : row + 2])
            fields[field] = {bags.terms[at]: (bags.term_weights[at], idf[at]) for at in entries}
        yield fields, {space: vectors[row] for space, vectors in spaces.items()}


def plain_cosine(a, b):
    a, b = ({t: count * idf**summaries.IDF_POWER for t, (count, idf) in x.items()} for x in (a, b))
    lengths = np.linalg.norm([*a.values()]) * np.linalg.norm([*b.values()])
    return sum(a[term] * b[term] for term in a.keys() & b.keys()) / lengths if lengths else 0


def plain_alignment(a, b, field, knowledge):
    def key_terms(terms):
        weights = {term: (count * idf) ** 2 for term, (count, idf) in terms.items()}
        kept = sorted(weights, key=lambda term: (-weights[term], term & summaries.TIE_BITS))[
            : summaries.KEY_TERMS[field]
        ]
        vectors = knowledge.directions(field, np.array(kept, np.int64))
        return [(term, weights[term], vector) for term, vector in zip(kept, vectors, strict=True)]

    def covered(ours, theirs):
        best = [max(1 if t == u else max(v @ w, 0) for u, _, w in theirs) ** 2 for t, _, v in ours]
        return np.average(best, weights=[weight for _, weight, _ in ours])

    a, b = key_terms(a), key_terms(b)
    return (covered(a, b) + covered(b, a)) / 2 if a and b else 0


def plain_evidence(left, right, snapshot):
    def kinds(pair):
        (a, u), (b, v) = pair
        sparse = [plain_cosine(a[field], b[field]) for field in TFIDF]
        dense = [max(u[space] @ v[space], 0) if space in u else 0 for space in SPACES]
        aligned = [plain_alignment(a[f], b[f], f, snapshot.knowledge) for f in FIELDS]
        return np.array(sparse + dense + aligned) ** [POWERS.get(kind, 1) for kind in KINDS]

    def closeness(pair):
        (a, u), (b, v) = pair
        words = plain_cosine(a["words"], b["words"]) * (min(len(ours), len(theirs)) == 1)
        return passages.WORDS_WEIGHT * words + u["collection"] @ v["collection"]

    ours, theirs = ([*plain_rows(text, snapshot)] for text in (left, right))
    pairs = [(a, b) for a in ours for b in theirs]
    lengths = (snapshot.analyse([text]).whole.words.counts.sum() for text in (left, right))
    discount = length_shares(*lengths) @ PASSAGE_DISCOUNTS
    top = max(map(closeness, pairs))
    closest = (pair for pair in pairs if closeness(pair) > top - 1e-5)
    return [np.maximum(kinds(pairs[0]), discount * kinds(pair)) for pair in closest]


@given(st.lists(TEXTS, min_size=1, max_size=3), st.data(), st.sampled_from([1, 2**17]))
@pytest.mark.slow
def test_block_evidence_equals_a_plain_loop(snapshot, texts, data, at_once):
    document = st.integers(0, len(texts) - 1)
    pairs = data.draw(st.lists(st.tuples(document, document), min_size=1, max_size=4))
    batch = snapshot.analyse(texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cosines, "ENTRIES_AT_ONCE", at_once)
        patch.setattr(alignment, "ROWS_AT_ONCE", at_once)
        patch.setattr(passages, "PAIRS_AT_ONCE", at_once)
        found, _ = evidence.evidence(batch, batch, *np.array(pairs).T, snapshot)
    for (a, b), row in zip(pairs, found, strict=True):
        differences = abs(row - plain_evidence(texts[a], texts[b], snapshot))
        # The alignments come last. Their terms' weights are kept in a byte.
        assert (differences < [*[1e-4] * (len(KINDS) - 2), 5e-3, 5e-3]).all(axis=1).any()


def test_stored_documents_give_the_evidence_of_their_texts():
    texts = [*PARAGRAPHS, " ".join(PARAGRAPHS), " ".join(PARAGRAPHS[3:][::-1])]
    with Index() as index:
        index.add(Document(str(number), text) for number, text in enumerate(texts))
        with index._collection.snapshot() as snapshot:
            measure, stored = Learned.load(snapshot), snapshot.batch(snapshot.doc_ids()[::-1])
            fresh = snapshot.analyse(texts[::-1])
            assert measure.score(stored, stored) == pytest.approx(measure.score(fresh, fresh))


def test_two_books_are_compared_by_the_passages_nearest_to_each_others_whole(snapshot, monkeypatch):
    monkeypatch.setattr(passages, "MAX_COMPARED", 3)
    long = [f"{paragraph} {paragraph[:600]}" for paragraph in PARAGRAPHS[:10]]
    books = snapshot.analyse(["\n\n".join(long[:6]), "\n\n".join(long[5:])])
    rows = np.ravel(passages.closest_rows(books, books, np.array([0]), np.array([1])))
    a, b = books.views.vectors["collection"][rows]
    assert a @ b > 0.9


@pytest.mark.parametrize("name", [m.name for m in describe_measures() if "esa" not in m.name])
def test_every_measure_is_symmetric_and_ignores_the_rest_of_the_batch(snapshot, name, monkeypatch):
    measure, batch = (
        load_measure(name, snapshot),
        snapshot.analyse([*PARAGRAPHS, " ".join(PARAGRAPHS)]),
    )
    scores = measure.score(batch, batch)
    assert np.isfinite(scores).all()
    assert scores == pytest.approx(scores.T, abs=1e-5)
    monkeypatch.setattr(learned, "PAIRS_AT_ONCE", 2)
    assert measure.score(batch.take(np.array([3])), batch)[0] == pytest.approx(scores[3], abs=1e-4)
    if name.startswith(("learned", "huang")):
        assert 0 <= scores.min() <= scores.max() == scores.diagonal().min() == 1


@given(st.lists(st.floats(0, 0.9), min_size=len(KINDS), max_size=len(KINDS)), SIZE, SIZE)
def test_more_evidence_never_lowers_the_score_nor_flattens_it(snapshot, kinds, a, b):
    lengths = length_shares(np.array(a), np.array(b))
    assert lengths.min() >= -1e-9 and lengths.sum() == pytest.approx(1)
    rows = np.array([*kinds, *lengths, 0])
    rows = rows + np.eye(len(KINDS) + 1, len(KINDS) + len(LENGTHS) + 1, k=-1) / 10
    before, *after = Learned.load(snapshot).predict(rows)
    assert 0 <= before <= min(after) <= max(after) < 1
    assert after[KINDS.index("aligned words")] > before


def test_training_starts_from_no_ones_ratings_and_its_file_gives_the_same_scores(
    snapshot, tmp_path
):
    batch, (left, right) = snapshot.analyse(PARAGRAPHS), np.triu_indices(len(PARAGRAPHS), 1)
    shipped = Learned.load(snapshot)
    found = shipped.evidence(batch, left, right)
    fitted = shipped.fit(found, found[:, 2].astype(float))
    other = Learned(snapshot, shipped_prior(False).weights * 0)
    assert (other.fit(found, found[:, 2].astype(float)).weights == fitted.weights).all()
    fitted.save(tmp_path / "model.json")
    scores = load_measure(str(tmp_path / "model.json"), snapshot).score(batch, batch)
    assert scores[left, right] == pytest.approx(fitted.predict(found), abs=1e-5)


def test_ratings_that_agree_with_the_prior_leave_it_so_lees_ratings_cannot_leak_in(snapshot):
    batch, (left, right) = snapshot.analyse(PARAGRAPHS[:8]), np.triu_indices(8, 1)
    shipped, prior = Learned.load(snapshot), shipped_prior(False).weights
    found = shipped.evidence(batch, left, right)
    agreeing = shipped.inputs(found) @ prior
    found, agreeing = found[agreeing <= 1], agreeing[agreeing <= 1]
    assert shipped.weights != pytest.approx(prior, abs=0.01)
    assert shipped.fit(found, agreeing).weights == pytest.approx(prior, abs=1e-4)


def test_an_encoder_that_cannot_be_had_is_an_error(tmp_path):
    (tmp_path / "a.txt").write_text("A comet.")
    with pytest.raises(SearcherError, match="cannot load the encoder"):
        Index().update("a.txt", encoder=str(tmp_path))


def test_an_encoder_adds_its_evidence_and_is_remembered():
    with Index() as index:
        index.add(example_documents()[::4])
        try:
            index.update(encoder=True)
        except SearcherError as error:
            require(False, str(error))
    hit = Index().search(PARAGRAPHS[0][:200], explain=True)[0]
    assert hit.id == example_documents()[0].id
    assert hit.explanation.evidence["sentence meaning"] > 0.05
