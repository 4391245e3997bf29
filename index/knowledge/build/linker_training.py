"""The training of the linker on held-out articles' links, and its test on other articles."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from index.base.arrays import Ints, Mask, Matrix, entry_rows, gather_rows, run_starts, to_offsets
from index.knowledge.build.chunks import Chunk
from index.knowledge.build.concepts import Catalogue
from index.knowledge.wikipedia.classifier import LinkerModel
from index.knowledge.wikipedia.linker import (
    MIN_CONFIDENCE,
    PRUNING_FEATURES,
    SENSE_FEATURES,
    AnchorCandidates,
    Linker,
    Spotter,
)
from index.text.tokens import Tokens
from index.text.words import Shape

PASSAGE_TOKENS = 200  # the linker sees a passage at a time in use, so it learns on those
MIN_EXAMPLES = 500  # of each class; with fewer, a plain rule does better than a fit
HIDDEN_UNITS = 16


@dataclass(frozen=True)
class LinkerExamples:
    """Articles cut into passages, and what their authors linked."""

    passages: Tokens
    articles: Ints
    """The article of each passage."""
    linked: Ints
    """`article << 32 | concept`, for the targets of links and for each article's own subject."""
    link_starts: Ints
    link_ends: Ints
    link_concepts: Ints

    def in_lower_case(self) -> "LinkerExamples":
        shapes = self.passages.shapes
        lowered = np.where(shapes <= Shape.UPPER, Shape.LOWER.value, shapes)
        return replace(self, passages=replace(self.passages, shapes=lowered))

    def is_linked(self, passages: Ints, concepts: Ints) -> Mask:
        return np.isin(self.articles[passages] << 32 | concepts, self.linked)

    def true_senses(self, found: AnchorCandidates) -> Ints:
        """Return each candidate's linked concept: -1 if it is not one of ours, -2 if not linked."""
        _, matches, links = np.intersect1d(
            found.matches.starts << 32 | found.matches.ends,
            self.link_starts << 32 | self.link_ends,
            return_indices=True,
        )
        senses = np.full(len(found.anchors), -2)
        senses[found.of_match[matches]] = self.link_concepts[links]
        return senses


def held_out_examples(chunks: Sequence[Path], catalogue: Catalogue, half: int) -> LinkerExamples:
    empty: Ints = np.empty(0, np.int64)
    streams, links, subjects = [np.empty((3, 0), np.int64)], [np.empty((4, 0), np.int64)], [empty]
    sizes = [empty]
    for chunk in map(Chunk, chunks):
        chosen = chunk.is_held_out(catalogue.held_out_share) & (chunk.articles >> 40 & 1 == half)
        if not chosen.any():
            continue
        offsets, places = gather_rows(chunk.offsets, chosen.nonzero()[0])
        own, tokens = chosen[chunk.links.articles], chunk.tokens
        articles = to_offsets(chosen)[chunk.links.articles[own]]
        shift = (
            offsets[articles] - chunk.offsets[chunk.links.articles[own]] + sum(map(np.sum, sizes))
        )
        columns = [
            articles + sum(map(len, sizes)),
            chunk.links.starts[own] + shift,
            chunk.links.ends[own] + shift,
            catalogue.concept_of(chunk.links.targets[own]),
        ]
        links.append(np.array(columns))
        streams.append(np.array([tokens.keys[places], tokens.stems[places], tokens.shapes[places]]))
        subjects.append(catalogue.concept_of(chunk.articles[chosen]))
        sizes.append(np.diff(offsets))
    (keys, stems, shapes), (articles, starts, ends, concepts) = np.hstack(streams), np.hstack(links)
    subject, offsets = np.concatenate(subjects), to_offsets(np.concatenate(sizes))

    sentences = (shapes == Shape.SENTENCE_END).nonzero()[0] + 1
    cuts = np.union1d(offsets, sentences[run_starts(sentences // PASSAGE_TOKENS)])
    linked = np.append(articles << 32 | concepts, np.arange(len(subject)) << 32 | subject)
    owners = offsets.searchsorted(cuts[:-1], "right") - 1
    passages = Tokens(cuts, keys, stems, shapes)
    return LinkerExamples(passages, owners, np.unique(linked[linked >= 0]), starts, ends, concepts)


def train_linker(spotter: Spotter, examples: LinkerExamples) -> Linker:
    """Train the linker, showing it each passage twice: as written and in lower case."""
    variants = [examples, examples.in_lower_case()]
    found = [spotter.candidates(variant.passages) for variant in variants]

    features, labels = [], []
    for candidates in found:
        truth = examples.true_senses(candidates)[entry_rows(candidates.sense_offsets)]
        features.append(candidates.features[truth > -2])
        labels.append((candidates.concepts == truth)[truth > -2])
    disambiguator = _fit(features, labels) or _by_one_feature(SENSE_FEATURES, "log commonness")

    features, labels = [], []
    for candidates in found:
        concepts, evidence = spotter.disambiguate(candidates, disambiguator)
        features.append(evidence)
        labels.append(examples.is_linked(candidates.texts, concepts))
    pruner = _fit(features, labels) or _by_one_feature(PRUNING_FEATURES, "log link probability")
    return Linker(spotter, disambiguator, pruner)


def measure_linker(linker: Linker, examples: LinkerExamples) -> dict[str, float]:
    """Return the linker's sense accuracy, and its precision and recall of articles' concepts."""
    found = linker.spotter.candidates(examples.passages)
    truth = examples.true_senses(found)
    chosen, _ = linker.spotter.disambiguate(found, linker.disambiguator)
    commonest, _ = linker.spotter.disambiguate(
        found, _by_one_feature(SENSE_FEATURES, "commonness in any case")
    )
    scores = {
        "sense_accuracy": _share((chosen == truth)[truth >= 0]),
        "commonest_sense_accuracy": _share((commonest == truth)[truth >= 0]),
    }
    for suffix, confidence in (("", MIN_CONFIDENCE), ("_at_even_odds", 0.5)):
        mentions = linker.link(examples.passages, confidence)
        articles = examples.articles[examples.passages.owners[mentions.starts]]
        predicted = np.unique(articles << 32 | mentions.concepts)
        scores[f"precision{suffix}"] = _share(np.isin(predicted, examples.linked))
        scores[f"recall{suffix}"] = _share(np.isin(examples.linked, predicted))
    return scores


def _share(outcomes: Mask) -> float:
    return round(int(outcomes.sum()) / max(len(outcomes), 1), 3)


def _fit(parts: list[Matrix], outcomes: list[Mask]) -> LinkerModel | None:
    features, labels = np.vstack(parts), np.concatenate(outcomes)
    if min(labels.sum(), (~labels).sum()) < MIN_EXAMPLES:
        return None
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    network = MLPClassifier(
        (HIDDEN_UNITS,), batch_size=512, learning_rate_init=0.004, max_iter=25, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((features - mean) / spread, labels)
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    hidden = hidden / spread[:, None]
    return LinkerModel(
        np.vstack([hidden, hidden_bias - mean @ hidden]), np.append(output, output_bias)
    )


def _by_one_feature(features: tuple[str, ...], name: str) -> LinkerModel:
    """Return a fixed model whose log odds are one feature plus 1, for a dump too small to fit."""
    hidden = np.zeros((len(features) + 1, 2), np.float32)
    hidden[features.index(name)] = 1, -1
    return LinkerModel(hidden, np.array([1, -1, 1], np.float32))
