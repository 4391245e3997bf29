"""WLM against people's ratings of pairs of concepts."""

from benchmarks.results.study import Study
from searcher.evaluation.similarity import Design, evaluate_concepts


def run(study: Study) -> None:
    rows = []
    for name in ("wikipediasimilarity353", "kore"):
        (row,) = evaluate_concepts(study.dataset(name), Design()).rows
        rows.append((name, row["pairs"], row["coverage"], row["spearman"]))
    study.table("relatedness", ["Set", "Pairs known", "Coverage", "Spearman"], rows)
