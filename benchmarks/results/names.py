"""Whether groups' names say what their documents were labelled."""

from collections import Counter

from benchmarks.pages import write_table
from benchmarks.results.study import Study
from index.text.language import ENGLISH
from index.text.words import split_words
from searcher import Index

SET, K, SEEDS = "short-stackoverflow", 20, range(5)


def run(study: Study) -> None:
    with study.index(SET) as engine, Index(engine.collection.location) as index:
        labels = {document.id: document.label or "" for document in index.documents()}
        rows = []
        for seed in SEEDS:
            missed = []
            for cluster in index.cluster(K, seed=seed):
                ((label, _),) = Counter(labels[id] for id in cluster.ids).most_common(1)
                if not _stems(label) & _stems(cluster.name):
                    missed.append(f"{cluster.name} ({label})")
            rows.append((seed, K - len(missed), "; ".join(missed)))
    header = ["Seed", "Names with a word of the label", "The others (label)"]
    write_table(study.docs / "explanations.md", "names", header, rows)


def _stems(text: str) -> set[str]:
    return {*filter(None, map(ENGLISH.stem, split_words(text)))}
