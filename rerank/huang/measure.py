"""The learned measure of Huang, Milne, Frank and Witten (2012)."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from index.analysis.batch import Batch
from index.analysis.statistics import Statistics
from index.base.arrays import Ints, Matrix, Vector
from index.base.errors import SearcherError
from index.base.files import bundled
from index.base.parallel import on_one_thread
from index.knowledge.wordnet import WordNet
from rerank.common.measure import MIN_PAIRS, Measure, check_ratings
from rerank.common.model_files import interpreting, read_model, write_model
from rerank.common.options import Options
from rerank.huang.attributes import Attributes
from rerank.huang.curve import RisingCurve
from rerank.huang.profiles import Scheme
from rerank.huang.regression import Regression
from rerank.huang.regressors import REGRESSORS, fit_regression
from rerank.huang.sources import ConceptSource, IndexedConcepts, LinkedConcepts
from rerank.huang.table import ATTRIBUTES, COMBINATIONS, FEATURES, REDUCED, Feature, columns_of

COSINE_WORDS, IDENTICAL = 0, ATTRIBUTES
"""Columns of the evidence, which is all of Table 1 and then a 1 for identical texts."""

_FEATURE_SETS = {
    "reduced": REDUCED,
    "all-features": FEATURES,
    **{name.lower(): features for name, features in COMBINATIONS.items()},
    **{name.lower(): (feature,) for feature in FEATURES for name in (feature.id, feature.name)},
}


@dataclass(frozen=True)
class Variant:
    """The options of the measure. The defaults are the paper's final model."""

    scheme: Scheme = field(default_factory=Scheme)
    features: tuple[Feature, ...] = REDUCED
    regressor: str = "svr"
    additive: bool = False

    @classmethod
    def parse(cls, options: Options) -> "Variant":
        weighted = options.choice(["binary", "weighted"], "binary") == "weighted"
        full = options.choice(["strict", "full"], "strict") == "full"
        sets = options.matching(
            lambda word: all(name in _FEATURE_SETS for name in word.split("+")),
            "reduced | all-features | any of F1 to F17, as in F2+F8",
            "reduced",
        )
        chosen = {feature for name in sets.split("+") for feature in _FEATURE_SETS[name]}
        features = tuple(feature for feature in FEATURES if feature in chosen)
        regressor, additive = options.choice(REGRESSORS, "svr"), options.flag("additive")
        options.finish()
        return cls(Scheme(weighted, full), features, regressor, additive)

    def __str__(self) -> str:
        """Return the options that `parse` reads."""
        named = {REDUCED: "reduced", FEATURES: "all-features"}
        words = [
            "weighted" if self.scheme.weighted else "binary",
            "full" if self.scheme.full else "strict",
            named.get(self.features, "+".join(feature.id for feature in self.features)),
            self.regressor,
        ]
        return ",".join(words + ["additive"] * self.additive)


@dataclass(frozen=True)
class Model:
    regression: Regression | None
    """The regression on the features, or None if the training pairs had no concepts."""
    words_only: RisingCurve
    """The predictor from CosineWords alone, for pairs in which a document has no concepts."""


@dataclass(frozen=True)
class Huang(Measure):
    """Huang et al.'s measure: a regression on features of two documents' words and concepts."""

    name: str
    """The name, `huang` or `huang-wordnet`, since a model suits only one concept system."""
    variant: Variant
    attributes: Attributes
    model: Model | None = None

    @classmethod
    def load(
        cls,
        statistics: Statistics,
        options: Options,
        content: Mapping[str, Any] | None = None,
        *,
        wordnet: bool = False,
    ) -> "Huang":
        """Load the model in `content`, or else the shipped model if it is of this variant."""
        source: ConceptSource = IndexedConcepts(statistics)
        if wordnet:
            source = LinkedConcepts(statistics, WordNet.open(bundled("wordnet")))
        name = "huang-wordnet" if isinstance(source.system, WordNet) else "huang"
        variant = Variant.parse(Options(name, str(content["options"])) if content else options)
        measure = cls(name, variant, Attributes(statistics, source, variant.scheme))
        if content:
            return measure._with_model(content)
        shipped = bundled("models", f"{name}.json")
        if variant != Variant() or not shipped.exists():
            return measure
        with interpreting(shipped):
            return measure._with_model(read_model(shipped))

    def using(self, features: tuple[Feature, ...]) -> Self:
        """Return this measure, unfitted, on other features. The same evidence can fit it."""
        ordered = tuple(feature for feature in FEATURES if feature in features)
        return replace(self, variant=replace(self.variant, features=ordered), model=None)

    @on_one_thread()
    def score(self, left: Batch, right: Batch) -> Matrix:
        if len(left) > len(right):
            return self.score(right, left).T
        self._require_model()
        scores = np.empty((len(left), len(right)))
        for rows, columns, attributes in self.attributes.tiles(left, right):
            identical = left.digests[rows, None] == right.digests[columns]
            evidence = np.dstack([attributes, identical]).reshape(identical.size, -1)
            scores[rows, columns] = self.predict(evidence).reshape(identical.shape)
        return scores

    def evidence(self, documents: Batch, left: Ints, right: Ints) -> Matrix:
        """Return all 25 attributes, whichever the variant uses. They are NaN without concepts."""
        identical = documents.digests[left] == documents.digests[right]
        return np.column_stack([self.attributes.of_pairs(documents, left, right), identical])

    def fit(self, evidence: Matrix, ratings: Vector) -> Self:
        check_ratings(ratings)
        attributes = evidence[:, columns_of(self.variant.features)]
        known = ~np.isnan(attributes).any(axis=1)
        regression = None
        if known.sum() >= MIN_PAIRS:
            regressor, additive = self.variant.regressor, self.variant.additive
            regression = fit_regression(
                attributes[known], ratings[known], regressor, additive=additive
            )
        words_only = RisingCurve.fit(evidence[:, COSINE_WORDS], ratings)
        return replace(self, model=Model(regression, words_only))

    def predict(self, evidence: Matrix) -> Vector:
        model = self._require_model()
        scores = model.words_only.predict(evidence[:, COSINE_WORDS])
        if model.regression:
            attributes = evidence[:, columns_of(self.variant.features)]
            known = ~np.isnan(attributes).any(axis=1)
            scores[known] = model.regression.predict(attributes[known])
        return np.where(evidence[:, IDENTICAL] == 1, 1.0, scores.clip(0, 1))

    def save(self, path: Path) -> None:
        model = self._require_model()
        content = {
            "options": str(self.variant),
            "words_only": asdict(model.words_only),
            "regression": model.regression.content() if model.regression else None,
        }
        write_model(path, self.name, content)

    def _with_model(self, content: Mapping[str, Any]) -> Self:
        if content["measure"] != self.name:
            raise SearcherError(
                "the model was fitted to Wikipedia's concepts, and this index has WordNet's",
                "Fit one here with: searcher train --measure huang-wordnet --out FILE",
            )
        width = len(columns_of(self.variant.features))
        numbers = content["regression"]
        regression = None if numbers is None else Regression.read(numbers, width)
        return replace(self, model=Model(regression, RisingCurve.read(content["words_only"])))

    def _require_model(self) -> Model:
        if self.model is None:
            name = f"{self.name}:{self.variant}"
            raise SearcherError(
                f"no model is shipped for {name}",
                f"Fit one with: searcher train PAIRS.tsv --measure {name} --out FILE, and then use "
                "--measure FILE",
            )
        return self.model
