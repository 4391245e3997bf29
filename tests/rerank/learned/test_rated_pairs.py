import json
from pathlib import Path

import numpy as np
import pytest

import searcher
from rerank.learned import rated_pairs
from rerank.measures import load_measure
from searcher import Index, Rating, SearcherError
from tests.support import QUERY, example_documents

DOCUMENTS = example_documents()


def by_label(wanted):
    """A user for whom only one subject's documents are alike, and who has rated half of each."""
    rated = DOCUMENTS[::2]
    pairs = [(a, b) for a in rated for b in rated if a.id < b.id and a.label == b.label]
    return [Rating(a.id, b.id, float(a.label == wanted)) for a, b in pairs]


@pytest.fixture
def index():
    with Index() as index:
        index.add(DOCUMENTS)
        yield index


def test_ratings_carry_over_to_unrated_documents_on_the_same_subject(index):
    unrated = DOCUMENTS[1::2]
    pairs = [(a, b) for a in unrated for b in unrated if a.id < b.id and a.label == b.label]

    def gain(wanted):
        index.train(by_label(wanted), out="model.json", adapt=True)
        own = [(a.id, b.id) for a, b in pairs if a.label == "finance"]
        before, after = (index.compare_pairs(own, measure=m) for m in ("learned", "model.json"))
        return np.mean([new.score - old.score for old, new in zip(before, after, strict=True)])

    assert gain("finance") > 0.01 > gain(DOCUMENTS[-1].label) + 0.01


def test_a_hit_that_was_rated_down_falls_and_the_explanation_says_why(index):
    hits = index.related("angina", 4)
    index.train([Rating("angina", h.id, float(h.rank > 1)) for h in hits], adapt=True, use=True)
    (after,) = index.compare_pairs([("angina", hits[0].id)], explain=True)
    assert index.related("angina")[0].id != hits[0].id
    assert after.explanation.evidence["your ratings of like pairs"] < -0.05
    assert sum(after.explanation.evidence.values()) == pytest.approx(after.score, abs=0.005)


def test_the_bilinear_form_equals_a_plain_sum_over_the_rated_pairs(index, monkeypatch):
    monkeypatch.setattr(rated_pairs, "MAX_PAIRS", 12)
    index.train(by_label("finance"), out="model.json", adapt=True)
    with index._collection.snapshot() as snapshot:
        rated, views = load_measure("model.json", snapshot).rated_pairs, snapshot.analyse([QUERY])
        others = snapshot.analyse([each.text for each in DOCUMENTS])
        correction = rated.in_collection(snapshot)
        space, anchors = rated_pairs.KernelSpace.of(rated.documents, snapshot)
    (x,) = space.points(views.whole)
    plain = [
        sum(
            coefficient * ((x @ a) * (y @ b) + (x @ b) * (y @ a))
            for (a, b), coefficient in zip(anchors[rated.pairs], rated.coefficients, strict=True)
        )
        for y in space.points(others.whole)
    ]
    assert len(rated.pairs) == 12
    rights = np.arange(len(others))
    found = correction.of_pairs(views.whole, others.whole, 0 * rights, rights)
    assert found == pytest.approx(plain, abs=1e-5)


def test_an_adapted_model_works_without_its_documents_and_names_its_damage(index):
    index.train(by_label("finance"), out="model.json", adapt=True)
    a, b = (each.text for each in DOCUMENTS[:2])
    assert 0 < searcher.compare(a, b, measure="model.json").score < 1
    whole = json.loads(Path("model.json").read_text())
    for damage in {"vectors": "zz"}, {"pairs": [[0, 999]], "coefficients": [1]}, {"vectors": "00"}:
        model = whole | {"rated_pairs": whole["rated_pairs"] | damage}
        Path("model.json").write_text(json.dumps(model))
        with pytest.raises(SearcherError, match="is damaged"):
            index.search(QUERY, measure="model.json")


def trained(index, ratings, **options):
    index.train(ratings, out="model.json", **options)
    return json.loads(Path("model.json").read_text())


def test_the_order_within_a_rated_pair_does_not_matter(index):
    ratings, pairs = by_label("finance"), [(DOCUMENTS[0].id, each.id) for each in DOCUMENTS]
    swapped = [Rating(r.id_b, r.id_a, r.score) if n % 2 else r for n, r in enumerate(ratings)]
    scores = []
    for each in ratings, swapped:
        trained(index, each, adapt=True)
        scores.append([c.score for c in index.compare_pairs(pairs, measure="model.json")])
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)


def test_past_the_limit_the_latest_ratings_are_kept(index, monkeypatch):
    monkeypatch.setattr(rated_pairs, "MAX_PAIRS", 1)
    ratings = [Rating("angina", "diabetes", 0), Rating("bonds", "tennis", 1)]
    (coefficient,) = trained(index, ratings, adapt=True)["rated_pairs"]["coefficients"]
    assert coefficient > 0


def test_a_fit_from_scratch_keeps_none_of_the_earlier_rated_pairs(index):
    index.train(by_label("finance"), out="adapted.json", adapt=True)
    ratings = by_label("sport")
    assert trained(index, ratings, measure="adapted.json") == trained(index, ratings)


def test_a_model_with_a_negative_weight_is_refused(index):
    model = trained(index, by_label("finance"))
    model["weights"]["words"][0][0] = -0.1
    Path("model.json").write_text(json.dumps(model))
    with pytest.raises(SearcherError, match="a weight is negative"):
        index.search(QUERY, measure="model.json")


def test_a_model_that_lacks_a_kind_of_evidence_loads_without_it(index):
    model = trained(index, by_label("finance"))
    model["weights"] = {"words": model["weights"]["words"], "constant": [0.1, 0.1, 0.1]}
    Path("model.json").write_text(json.dumps(model))
    (hit,) = index.search(QUERY, 1, measure="model.json", explain=True)
    assert hit.explanation.evidence.keys() == {"shared words", "baseline"}
    assert hit.explanation.evidence["baseline"] == pytest.approx(0.1, abs=0.02)
