"""The weights of `learned`, which model files hold by the name of each kind of evidence."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from index.analysis.analysis import SUBWORD_SPACE
from index.base.arrays import Array, Matrix, Vector
from index.base.files import bundled
from rerank.common.model_files import from_numbers, interpreting, read_model, to_numbers
from rerank.learned.evidence import KINDS
from rerank.learned.gaussian import Gaussian
from rerank.learned.regimes import LENGTHS, SIZES, size_shares

FORMAT = 2
"""The current format. Format 1 had weights for each of `SIZES`, but not for `LENGTHS`."""
TERMS = (*KINDS, "constant")
SHAPE = len(SIZES), len(LENGTHS), len(TERMS)
"""The shape of the weights, which are fitted and kept as a flat array."""
SUCCESSORS = {"wikipedia": SUBWORD_SPACE, "concepts": "words"}
"""The kinds of evidence that older models weigh, and the kind that takes each one's weight."""


def inputs_of(kinds: Matrix, lengths: Matrix, documents: int) -> Array:
    """Return the inputs that the weights multiply, from each pair's `KINDS` and `LENGTHS`."""
    terms = np.column_stack([kinds, np.ones(len(kinds))])
    inputs: Array = np.einsum("s,pl,pt->pslt", size_shares(documents), lengths, terms)
    return inputs.reshape(len(kinds), np.prod(SHAPE))


def read_weights(by_name: Mapping[str, Any]) -> Vector:
    """Read a model's weights, within `interpreting`. A kind that the model lacks weighs 0."""
    weights = np.zeros(SHAPE, np.float32)
    for name, numbers in dict(by_name).items():
        if (term := SUCCESSORS.get(name, name)) not in TERMS:
            raise ValueError(f"it weighs {name!r}, which this release does not know")
        if (own := from_numbers(numbers, len(SIZES), -1)).min(initial=0) < 0:
            raise ValueError("a weight is negative")
        weights[..., TERMS.index(term)] += own
    if not by_name:
        raise ValueError("it has no weights")
    return weights.ravel()


def named_weights(weights: Vector) -> dict[str, Any]:
    by_term = np.moveaxis(weights.reshape(SHAPE), -1, 0)
    return dict(zip(TERMS, to_numbers(by_term), strict=True))


def shipped_path(has_encoder: bool, part: str = "") -> Path:
    return bundled("models", f"learned{'-encoder' * has_encoder}{part}.json")


@cache
def shipped_weights(has_encoder: bool) -> Vector:
    with interpreting(path := shipped_path(has_encoder)):
        return read_weights(read_model(path)["weights"])


@cache
def shipped_prior(has_encoder: bool) -> Gaussian:
    """Return the shipped model as it was before Lee's ratings. Only training reads it."""
    with interpreting(path := shipped_path(has_encoder, "-prior")):
        content, size = read_model(path), int(np.prod(SHAPE))
        precision = from_numbers(content["precision"], size, size)
        return Gaussian(read_weights(content["weights"]), precision)
