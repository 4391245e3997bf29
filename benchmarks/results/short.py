"""Short texts beside MiniLM: ranking CLINC's requests, and people's ratings of sentences."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np
from scipy.stats import pearsonr, spearmanr

from benchmarks.fitting.development import INTENTS, fitted_intents
from benchmarks.modern_sets import TOP, ndcg
from benchmarks.results.peers import PEERS
from benchmarks.results.study import Study
from benchmarks.results.triage import Record, read
from index.base.arrays import Vector
from searcher import Document
from searcher.evaluation.judgements import Topic
from searcher.evaluation.pairs import PairSet, read_pairs

OURS = {"searcher": False, "searcher `--encoder`": True}
HEADER = ["", "clinc, nDCG@10", "Its unfitted intents", "STS-B test, Pearson", "Spearman"]


def run(study: Study) -> None:
    requests = [record for record in read(study, INTENTS) if record["split"] == "train"]
    pairs = read_pairs(study.data / "stsb" / "pairs.tsv")
    pairs = pairs.take(pairs.parts == "test")
    texts, rows = [record["text"] for record in requests], []
    for peer in ("tf-idf", "MiniLM"):
        best = np.argsort(-PEERS[peer](texts, texts), kind="stable")[:, : TOP + 1]
        rankings = ([requests[column]["id"] for column in row] for row in best)
        scores = PEERS[peer](pairs.names, pairs.names)[pairs.left, pairs.right]
        rows.append((peer, *_ndcgs(requests, rankings), *_agreement(scores, pairs)))
    for name, encoder in OURS.items():
        documents = [Document(record["id"], record["text"]) for record in requests]
        with study.index_of("requests", documents, encoder=encoder) as index:
            found = index.search_many([Document("", text) for text in texts], TOP + 1)
            ndcgs = _ndcgs(requests, ([hit.id for hit in hits or ()] for hits in found))
        documents = [Document(str(row), text) for row, text in enumerate(pairs.names)]
        with study.index_of("sentences", documents, encoder=encoder) as index:
            compared = index.compare_pairs(
                (str(a), str(b)) for a, b in zip(pairs.left, pairs.right, strict=True)
            )
        rows.append((name, *ndcgs, *_agreement(np.array([c.score for c in compared]), pairs)))
    study.table("short", HEADER, rows)


def _ndcgs(requests: Sequence[Record], rankings: Iterable[Iterable[str]]) -> tuple[float, float]:
    """Return the mean over all the requests, and over those whose intent the fit never saw."""
    figures = [ndcg(*pair) for pair in zip(_topics(requests), rankings, strict=True)]
    fitted = fitted_intents(requests)
    unseen = (f for f, r in zip(figures, requests, strict=True) if r["label"] not in fitted)
    return fmean(figures), fmean(unseen)


def _topics(requests: Sequence[Record]) -> Iterator[Topic]:
    for query in requests:
        alike = (r["id"] for r in requests if r["label"] == query["label"] and r is not query)
        yield Topic(query["id"], query["text"], dict.fromkeys(alike, 1), own=query["id"])


def _agreement(scores: Vector, pairs: PairSet) -> tuple[float, float]:
    return float(pearsonr(scores, pairs.ratings)[0]), float(spearmanr(scores, pairs.ratings)[0])
