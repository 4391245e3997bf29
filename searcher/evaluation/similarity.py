"""The evaluation of measures against people's ratings of pairs, as in both papers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from index.base.arrays import Vector
from index.base.errors import SearcherError
from index.base.progress import Progress, silently
from index.knowledge.knowledge import WIKIPEDIA, Knowledge
from index.knowledge.system import ConceptSystem
from index.store.collection import QueryRating
from index.text.documents import Document
from rerank.common.measure import Trainable
from rerank.measures import names_a_measure
from searcher.evaluation.correlation import agreement, defined
from searcher.evaluation.datasets import Dataset, open_documents
from searcher.evaluation.pairs import PairSet, read_pairs
from searcher.evaluation.reports import Panel, Plot, Report, Series
from searcher.evaluation.validation import (
    TRAINING_PART,
    Split,
    Validation,
    cross_validate,
    evidence_of,
    folds_of,
    scores_of,
)
from searcher.feedback.folds import FOLDS
from searcher.feedback.training import usable_ratings
from searcher.search.engine import Engine

TEST_PART = "test"


@dataclass(frozen=True)
class Design:
    """The way in which rated pairs are divided for training and testing."""

    splits: Sequence[Split] = ()
    """The splits to try. Empty means those that suit the measures and the data set."""
    part: str | None = None
    """The part to test on, where the data set has parts. By default `test`."""
    folds: int = FOLDS
    repeats: int = 1
    seed: int = 0


def evaluate_similarity(
    dataset: Dataset, measures: Sequence[str | None], design: Design, *, background: bool = False
) -> Report:
    """Correlate measures with people's ratings of pairs of documents.

    Args:
        dataset: The rated pairs. Without a folder, the index's own ratings are used.
        measures: Names or model files. None stands for the index's default.
        design: How to divide the pairs for a measure that is fitted.
        background: Whether to index the data set's background documents too.

    Returns:
        A row of correlations for each split and measure, with scatter plots.

    Raises:
        SearcherError: If the pairs are too few or name unknown documents, or a measure is unknown.
    """
    with open_pairs(dataset, design.part, background=background) as (engine, pairs):
        return compare_measures(engine, pairs, measures, design, dataset.progress)


def evaluate_concepts(dataset: Dataset, design: Design) -> Report:
    """Correlate the knowledge base's relatedness with people's ratings of pairs of concepts.

    Args:
        dataset: The rated pairs, and the knowledge base to test.
        design: The part to test on, and the seed of the confidence intervals.

    Returns:
        One row of correlations over the pairs whose two concepts are known, with plots.

    Raises:
        SearcherError: If the table is missing, or too few of its pairs are known.
    """
    pairs = _tested(_in_parts(read_pairs(_table_of(dataset), concepts=True), design.part))
    knowledge = Knowledge.open(dataset.kb or WIKIPEDIA)
    known, scores = relate_concepts(knowledge.concepts, pairs)
    name = "wlm" if knowledge.concepts is knowledge.wikipedia else "lch"
    row = {"measure": name, "pairs": len(known), "coverage": round(len(known) / len(pairs), 4)}
    plots = [Plot("agreement", [scatter(name, known, scores)]), distribution(known)]
    return Report([row | agreement(scores[None], known, design.seed)], plots)


def relate_concepts(system: ConceptSystem, pairs: PairSet) -> tuple[PairSet, Vector]:
    """Return the pairs whose two names are known concepts, and their relatedness."""
    concepts = np.array(
        [next(iter(system.named(name) if name else []), -1) for name in pairs.names]
    )
    sides = np.column_stack([concepts[pairs.left], concepts[pairs.right]])
    covered = sides.min(axis=1) >= 0
    known = pairs.take(covered)
    known.require_enough("pairs of known concepts")
    return known, np.array([system.relatedness(a, b)[0, 0] for a, b in sides[covered, :, None]])


@contextmanager
def open_pairs(
    dataset: Dataset, part: str | None = None, *, background: bool = False
) -> Iterator[tuple[Engine, PairSet]]:
    """Yield an index and the pairs by its ids. Without a data set, use the index's ratings."""
    pairs = _in_parts(read_pairs(_table_of(dataset)), part) if dataset.folder else None
    paths, texts = [], []
    if pairs is not None:
        _tested(pairs).require_enough()
        if pairs.are_texts:
            texts = [Document(f"text {place}", text) for place, text in enumerate(pairs.names)]
            pairs = replace(pairs, names=[text.id for text in texts])
        elif dataset.documents:
            paths.append(dataset.documents)
    if background:
        if not (path := dataset.find("background")) or not (paths or texts):
            raise SearcherError(
                "--background needs a data set with its documents and a background.jsonl",
                "Give one, or leave the option out",
            )
        paths.append(path)
    with open_documents(dataset, paths, texts) as engine:
        with engine.ranker("cosine") as ranker:
            if pairs is None:
                recorded = engine.collection.annotations.ratings()
                of_documents = [each for each in recorded if not isinstance(each, QueryRating)]
                pairs = PairSet.of(usable_ratings(ranker, of_documents))
                pairs.require_enough()
            ids = [dataset.id_in(ranker.snapshot, name) for name in pairs.names]
        if None in ids:
            raise SearcherError(
                f"the pairs name {pairs.names[ids.index(None)]!r}, which is not among the "
                f"documents of {paths[0] if paths else 'the index'}",
                "Add it, or remove its pairs",
            )
        yield engine, replace(pairs, names=list(filter(None, ids)))


def compare_measures(
    engine: Engine,
    pairs: PairSet,
    measures: Sequence[str | None],
    design: Design,
    progress: Progress = silently,
) -> Report:
    """Return a row for each split and measure, on the same folds, tested against the first."""
    refitted = [name for name in measures if _is_refitted(engine, name)]
    splits = design.splits or _usual_splits(pairs, bool(refitted))
    if Split.GIVEN in splits and TRAINING_PART not in pairs.parts:
        raise SearcherError(
            f"--split given needs pairs whose split column says {TRAINING_PART}, and others to "
            "test on",
            "Choose another split",
        )
    rows: list[dict[str, Any]] = []
    panels = []
    for split in splits:
        used = pairs if split is Split.GIVEN else _tested(pairs)
        tested = used.parts != TRAINING_PART
        folds = folds_of(used, split, design.folds, design.repeats, design.seed)
        first = None
        for name in measures:
            shown = name or engine.default_name()
            progress(f"{shown}, split by {split}", 0, None)
            with engine.ranker(name) as ranker:
                if name in refitted and split is not Split.NONE:
                    assert isinstance(ranker.measure, Trainable)
                    evidence = evidence_of(ranker, used)
                    result = cross_validate(ranker.measure, evidence, used.ratings, folds)
                else:
                    result = Validation.unfitted(scores_of(ranker, used), used.ratings, folds)
            row = {"measure": shown, "split": split.value, "pairs": int(tested.sum())}
            figures = agreement(result.scores[:, tested], _tested(used), design.seed)
            by_pair = split is Split.PAIRS
            figures["fold_pearson"] = defined(result.by_fold.mean()) if by_pair else None
            figures["p"] = defined(result.p_against(first)) if by_pair and first else None
            first = first or result
            rows.append(row | figures)
            panels.append(
                scatter(f"{shown}, split: {split}", _tested(used), result.scores[0, tested])
            )
    plots = [Plot("agreement", panels, same_scale=False), distribution(_tested(pairs))]
    return Report(rows, plots)


def scatter(title: str, pairs: PairSet, scores: Vector) -> Panel:
    """Plot scores against ratings, as in Lee et al.'s Figure 5 and Huang et al.'s Figure 6."""
    return Panel(title, "Mean rating", "Score", [Series("", pairs.ratings, scores, "points")])


def distribution(pairs: PairSet) -> Plot:
    """Plot the distribution of the ratings, as in Huang et al.'s Figure 5."""
    counts, edges = np.histogram(pairs.ratings.round(6), np.linspace(0, 1, 11).round(6))
    bars = Series("", (edges[:-1] + edges[1:]) / 2, counts, "bars")
    return Plot("ratings", [Panel("Distribution of the ratings", "Mean rating", "Pairs", [bars])])


def _is_refitted(engine: Engine, name: str | None) -> bool:
    """Return whether each fold refits the measure. A model that the user trained is left as is."""
    choice = name or engine.collection.annotations.default_measure()
    with engine.ranker(name) as ranker:
        return isinstance(ranker.measure, Trainable) and (not choice or names_a_measure(choice))


def _usual_splits(pairs: PairSet, refitting: bool) -> list[Split]:
    if not refitting:
        return [Split.NONE]
    return [Split.GIVEN] if TRAINING_PART in pairs.parts else [Split.PAIRS, Split.DOCUMENTS]


def _table_of(dataset: Dataset) -> Path:
    if dataset.folder and dataset.folder.is_file():
        return dataset.folder
    if path := dataset.find("pairs"):
        return path
    raise SearcherError(
        f"no pairs.tsv in {dataset.folder or 'the index'}",
        "Give a folder that has one, or the file",
    )


def _in_parts(pairs: PairSet, part: str | None) -> PairSet:
    """Keep only the pairs of the part to test on and of the training part."""
    offered = sorted(set(pairs.parts.tolist()) - {""})
    if part and part.lower() not in offered:
        raise SearcherError(
            f"no pair has {part!r} in a column named split. "
            + (f"Choose from: {', '.join(offered)}" if offered else "Leave out --part")
        )
    part = (part or TEST_PART).lower()
    if part in offered:
        pairs = pairs.take(np.isin(pairs.parts, [part, TRAINING_PART]))
    all_training = (pairs.parts == TRAINING_PART).all()
    return replace(pairs, parts=np.full(len(pairs), "")) if all_training else pairs


def _tested(pairs: PairSet) -> PairSet:
    return pairs.take(pairs.parts != TRAINING_PART)
