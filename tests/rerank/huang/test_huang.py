import json

import numpy as np
import pytest

from index.base.errors import SearcherError
from index.base.files import bundled
from index.knowledge.wordnet import WordNet
from rerank.common.measure import Trainable
from rerank.common.options import Options
from rerank.huang import measure as huang
from rerank.huang.measure import Variant
from rerank.huang.table import REDUCED, numbered
from rerank.measures import load_measure
from tests.rerank.fakes import Collection

random = np.random.default_rng(0)
TEXTS = [
    " ".join(random.choice([*(f"c{n}" for n in range(12)), "fox", "dog", "hen"], size=7))
    for _ in range(16)
]
COLLECTION = Collection(TEXTS)
LEFT, RIGHT = np.triu_indices(len(TEXTS), 1)
RATINGS = load_measure("ratio", COLLECTION).score(COLLECTION.all, COLLECTION.all)[LEFT, RIGHT]


def trained(name="huang", collection=COLLECTION):
    measure = load_measure(name, collection)
    return measure.fit(measure.evidence(COLLECTION.all, LEFT, RIGHT), RATINGS)


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    """An empty folder in place of the shipped models."""
    (tmp_path / "models").mkdir()
    monkeypatch.setattr(
        huang, "bundled", lambda *at: tmp_path.joinpath(*at) if "models" in at else bundled(*at)
    )
    return tmp_path / "models"


def test_scores_are_the_predictions_of_the_evidence_and_follow_the_ratings():
    measure = trained()
    scores = measure.score(COLLECTION.all, COLLECTION.all)
    rows, columns = np.indices(scores.shape).reshape(2, -1)
    predicted = measure.predict(measure.evidence(COLLECTION.all, rows, columns))
    assert isinstance(measure, Trainable)
    np.testing.assert_allclose(scores.ravel(), predicted, atol=1e-4)
    assert np.corrcoef(scores[LEFT, RIGHT], RATINGS)[0, 1] > 0.8


@pytest.mark.parametrize("indexed", [0, 1, 2, 16])
def test_scores_are_symmetric_from_0_to_1_and_1_for_copies(indexed, tmp_path):
    trained().save(tmp_path / "model.json")
    collection = Collection(TEXTS[:indexed])
    batch = collection.batch([*TEXTS[:4], "fox dog", "the", ""])
    measure = load_measure(str(tmp_path / "model.json"), collection)
    scores = measure.score(batch, batch)
    np.testing.assert_allclose(scores, scores.T, atol=1e-4)
    np.testing.assert_allclose(
        measure.score(batch, batch.take(np.array([2]))), scores[:, [2]], 0, 1e-4
    )
    assert (scores.diagonal() == 1).all() and scores.min() >= 0 and scores.max() <= 1
    assert measure.score(batch, collection.batch([])).shape == (7, 0)


def test_texts_without_concepts_are_ordered_by_their_words():
    others = COLLECTION.batch(["fox dog hen hen", "fox dog c1", "fox c1 c2", "c1 c2"])
    scores = trained().score(COLLECTION.batch(["fox dog hen"]), others)[0]
    assert (np.diff(scores) < 0).all()


def test_pairs_without_any_concepts_are_enough_to_train_on(tmp_path):
    batch = COLLECTION.batch(["fox dog", "fox dog hen", "owl"])
    measure = load_measure("huang", COLLECTION)
    evidence = measure.evidence(batch, np.array([0, 0]), np.array([1, 2]))
    measure.fit(evidence, np.array([0.8, 0.1])).save(tmp_path / "m.json")
    scores = load_measure(str(tmp_path / "m.json"), COLLECTION).score(batch, batch)
    assert scores[0, 1:] == pytest.approx([0.8, 0.1], abs=0.01)


@pytest.mark.parametrize(
    "options", ["", "weighted,full,all-features,gaussian", "F2+F8,linear,additive", "MaxRel"]
)
def test_a_saved_model_keeps_its_variant_and_its_scores(options, tmp_path):
    measure = trained(f"huang:{options}")
    measure.save(tmp_path / "model.json")
    loaded = load_measure(str(tmp_path / "model.json"), COLLECTION)
    assert loaded.variant == measure.variant
    np.testing.assert_allclose(
        *(each.score(COLLECTION.all, COLLECTION.all) for each in (loaded, measure)), atol=1e-5
    )


def test_the_default_variant_is_the_papers():
    variant = Variant.parse(Options("huang"))
    assert (str(variant), variant.features) == ("binary,strict,reduced,svr", REDUCED)


def test_a_subset_of_features_reads_only_its_columns():
    measure = load_measure("huang", COLLECTION).using(numbered(2))
    evidence = measure.evidence(COLLECTION.all, LEFT, RIGHT)
    fitted, blanked = measure.fit(evidence, RATINGS), evidence.copy()
    blanked[:, 2:25] = 0
    np.testing.assert_array_equal(fitted.predict(blanked), fitted.predict(evidence))


def test_only_the_default_variant_has_the_shipped_model(shipped):
    with pytest.raises(SearcherError, match="searcher train"):
        load_measure("huang", COLLECTION).score(COLLECTION.all, COLLECTION.all)
    trained().save(shipped / "huang.json")
    assert load_measure("huang:strict", COLLECTION).model
    with pytest.raises(SearcherError, match=r"searcher train .* huang:weighted,strict"):
        load_measure("huang:weighted", COLLECTION).score(COLLECTION.all, COLLECTION.all)


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model.pop("options"),
        lambda model: model["regression"]["centres"].pop(),
        lambda model: model["regression"].update(means=[None] * 16),
        lambda model: model["regression"].update(deviations=[0] * 16),
        lambda model: model["words_only"].update(power=-1),
        lambda model: model.update(regression=3),
    ],
)
def test_a_model_with_a_damaged_part_is_refused(damage, tmp_path):
    path = tmp_path / "model.json"
    trained().save(path)
    model = json.loads(path.read_text())
    damage(model)
    path.write_text(json.dumps(model))
    with pytest.raises(SearcherError, match=r"model\.json is damaged"):
        load_measure(str(path), COLLECTION)


def test_huang_wordnet_relates_synonyms_whatever_the_index_holds():
    collection = Collection(["The physician's car.", "A doctor's automobile.", "Seven violins."])
    measure = load_measure("huang-wordnet", collection)
    evidence = measure.evidence(collection.all, np.array([0, 0]), np.array([1, 2]))
    assert evidence[0, :2] == pytest.approx([0, 1])
    assert evidence[1, 1] < 0.5


def test_an_index_of_wordnets_concepts_never_gets_a_model_of_wikipedias(tmp_path):
    collection = Collection(["dog"], WordNet.open(bundled("wordnet")))
    assert load_measure("huang", collection).name == "huang-wordnet"
    trained().save(tmp_path / "model.json")
    with pytest.raises(SearcherError, match="fitted to Wikipedia's concepts"):
        load_measure(str(tmp_path / "model.json"), collection)
