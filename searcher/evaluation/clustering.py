"""The evaluation of clusters against the documents' labels, by normalised mutual information."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from index.base.arrays import Ints, Matrix, Vector
from searcher.clustering.grouping import (
    MAX_GRAPH_DOCUMENTS,
    METHODS,
    QUADRATIC,
    Grouping,
    graph_for,
)
from searcher.clustering.quadratic import MAX_DOCUMENTS
from searcher.clustering.spectral import spectral
from searcher.evaluation.correlation import defined
from searcher.evaluation.datasets import Dataset, open_dataset
from searcher.evaluation.labelled import Labelled, with_baseline
from searcher.evaluation.reports import Panel, Plot, Report, Series, corrected_t_test
from searcher.search.engine import Engine

RUNS = 5


def evaluate_clustering(
    dataset: Dataset, measures: list[str] | None, methods: Sequence[str] = (), seed: int = 0
) -> Report:
    """Cluster the documents, and compare the clusters with their labels.

    Args:
        dataset: The labelled documents.
        measures: Names or model files to compare with word cosine. None means the default.
        methods: The clustering methods to try. Empty means all of them.
        seed: The seed of the first run.

    Returns:
        A row of NMI for each method and measure, with a bar chart.

    Raises:
        SearcherError: If a measure or method is unknown, or there are fewer than two labels.
    """
    methods = list(dict.fromkeys(methods or METHODS))
    for method in methods:
        Grouping(method=method)
    is_quadratic = bool(QUADRATIC.keys() & set(methods))
    with open_dataset(dataset) as engine:
        documents = Labelled.of(
            engine, dataset, MAX_DOCUMENTS if is_quadratic else MAX_GRAPH_DOCUMENTS
        )
        names = with_baseline(engine, measures)
        scores = {name: documents.scores(engine, name) if is_quadratic else None for name in names}
        return compare_clusterings(engine, documents, scores, methods, seed)


def compare_clusterings(
    engine: Engine,
    documents: Labelled,
    scores: Mapping[Any, Matrix | None],
    methods: Sequence[str] = METHODS,
    seed: int = 0,
) -> Report:
    """Return each method's and measure's mean NMI over seeds, tested against the first measure."""
    rows: list[dict[str, Any]] = []
    for method in methods:
        first = None
        for measure, square in scores.items():
            engine.progress(f"{method}: {measure or engine.default_name()}", 0, None)
            runs = _runs(engine, documents, measure, square, method, range(seed, seed + RUNS))
            nmi: Vector = np.array(
                [normalized_mutual_info_score(documents.labels, r) for r in runs]
            )
            p = np.nan if first is None or len(runs) < 2 else corrected_t_test(nmi, first, 0)
            first = nmi if first is None else first
            row = {"method": method, "measure": measure or engine.default_name()}
            figures = {"nmi": nmi.mean(), "nmi_sd": nmi.std(), "p": p}
            rows.append(row | {key: defined(value) for key, value in figures.items()})
    bars = [
        Series(name, list(methods), [row["nmi"] for row in rows if row["measure"] == name], "bars")
        for name in dict.fromkeys(row["measure"] for row in rows)
    ]
    return Report(rows, [Plot("clustering", [Panel("Clustering", "Method", "NMI", bars)])])


def _runs(
    engine: Engine,
    documents: Labelled,
    measure: str | None,
    square: Matrix | None,
    method: str,
    seeds: range,
) -> list[Ints]:
    k = len(documents.names)
    if method in QUADRATIC:
        assert square is not None
        seeds = seeds[:1] if method == "agglomerative" else seeds  # it draws nothing at random
        return [QUADRATIC[method](square, k, seed) for seed in seeds]
    with engine.ranker(measure) as ranker:
        doc_ids = ranker.doc_ids_of(documents.ids)
        neighbours = graph_for(ranker, doc_ids, ranker.snapshot.batch(doc_ids), scores=square)
    return [spectral(neighbours, k, seed) for seed in seeds]
