"""Classification and clustering: Tables 6 and 7 and Figure 7 of Huang et al."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.results.study import Study
from index.base.arrays import Matrix
from searcher.evaluation.classification import compare_classifiers
from searcher.evaluation.clustering import compare_clusterings
from searcher.evaluation.labelled import Labelled
from searcher.evaluation.reports import Plot
from searcher.search.engine import Engine

MEASURES = ("cosine", "huang", "learned")
ENCODED = "learned, encoder"
PUBLISHED_F1 = {
    "smallreuters": "0.881 / 0.924",
    "med100": "0.515 / 0.591",
    "newssim3": "0.860 / 0.833",
    "newsdiff3": "0.971 / 0.976",
}
PUBLISHED_NMI = {
    "agglomerative": ["0.588 / 0.696", "0.276 / 0.365", "0.027 / 0.167", "0.180 / 0.613"],
    "kmeans": ["0.687 / 0.792", "0.209 / 0.348", "0.008 / 0.298", "0.149 / 0.724"],
    "graph": [None] * 4,
}


def run(study: Study) -> None:
    f1, few_labels, nmi, curves = [], [], [], []
    for number, (name, published) in enumerate(PUBLISHED_F1.items()):
        with study.index(name) as engine, study.index(name, encoder=True) as encoded:
            documents = Labelled.of(engine, study.dataset(name))
            scores = {each: _scores(documents, engine, each) for each in MEASURES}
            with_encoder = {"learned": _scores(documents, encoded, "learned")}
            grouped = [
                *compare_clusterings(engine, documents, scores).rows,
                *compare_clusterings(encoded, documents, with_encoder).rows,
            ]
        report = compare_classifiers(documents, scores | {ENCODED: with_encoder["learned"]})
        f1.append((name, published, *(_starred(row["f1"], row["p"]) for row in report.rows)))
        few_labels.append((name, *(row["f1_at_5_percent"] for row in report.rows)))
        curves.append(replace(report.plots[0].panels[0], title=name))
        for method, figures in PUBLISHED_NMI.items():
            ours = (row["nmi"] for row in grouped if row["method"] == method)
            nmi.append((name, method, figures[number], *ours))
    columns = ["Published: cosine / huang", *MEASURES, ENCODED]
    study.table("classification", ["Set", *columns], f1)
    study.table("few-labels", ["Set", *columns[1:]], few_labels)
    study.table("clustering", ["Set", "Method", *columns], nmi)
    study.plot(Plot("learning-curves", curves, same_scale=False))


def _scores(documents: Labelled, engine: Engine, measure: str) -> Matrix:
    """They are kept beside the index, and used again as they are."""
    kept = Path(f"{engine.collection.location}-{measure}.npy")
    if not kept.exists():
        np.save(kept, documents.scores(engine, measure))
    return np.load(kept)


def _starred(value: float, p: float | None) -> str:
    return f"{value:.3f}{'*' * (p is not None and p < 0.05)}"
