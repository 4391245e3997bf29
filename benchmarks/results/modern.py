"""Ranking on the seven modern sets, beside four peers."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.fitting.development import FITTED_MODERN_SETS
from benchmarks.fitting.prior import fit
from benchmarks.modern_sets import FOLDERS, TOP, ModernSet, load
from benchmarks.results.peers import PEERS
from benchmarks.results.study import Study
from rerank.common.model_files import write_model
from rerank.learned.weights import FORMAT, named_weights
from searcher import Document, Index
from searcher.cli.output import say

DEPTH = TOP + 1  # the query's own document is found too, and is then left out
OURS = {"searcher": False, "searcher `--encoder`": True}


def run(study: Study) -> None:
    sets = [load(study.data, name) for name in FOLDERS]
    rows = [_row(peer, (peer_ndcg(study, each, peer) for each in sets)) for peer in PEERS]
    for name, encoder in OURS.items():
        rows.append(_row(name, (searcher_ndcg(study, each, encoder) for each in sets)))
    study.table("modern", ["nDCG@10", *FOLDERS, "Mean"], rows)


def peer_ndcg(study: Study, modern: ModernSet, peer: str) -> float:
    """A figure that is kept with the indexes is used as it is."""
    kept = study.indexes / "peers" / f"{modern.name}-{peer}.json"
    if not kept.exists():
        documents = modern.documents
        scores = PEERS[peer]([q.text for q in modern.queries], [d.text for d in documents])
        best = np.argsort(-scores, kind="stable")[:, :DEPTH]
        ndcg = modern.mean_ndcg([documents[column].id for column in row] for row in best)
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(ndcg))
    return json.loads(kept.read_text())


def searcher_ndcg(study: Study, modern: ModernSet, encoder: bool) -> float:
    is_fitted = modern.name in FITTED_MODERN_SETS
    model = _model_without(study, modern.name, encoder) if is_fitted else None
    with (
        study.index(FOLDERS[modern.name], encoder=encoder) as engine,
        Index(engine.collection.location) as index,
    ):
        queries = (Document("", query.text) for query in modern.queries)  # never read for names
        found = index.search_many(queries, DEPTH, measure=model)
        return modern.mean_ndcg([hit.id for hit in hits or ()] for hits in found)


def _model_without(study: Study, task: str, encoder: bool) -> Path:
    """Fitted as the shipped one is, but to the other tasks alone."""
    examples, path = study.examples(encoder=encoder), study.indexes / "left-out.json"
    others = [each for each in examples.rankings() if each.task != task]
    _, weights = fit(others, examples.ratings(), encoder)
    write_model(path, "learned", {"weights": named_weights(weights)}, FORMAT)
    return path


def _row(system: str, figures: Iterator[float]) -> Sequence[object]:
    row = []
    for name, figure in zip(FOLDERS, figures, strict=True):
        say(f"{system}, {name}: {figure:.3f}")
        row.append(figure)
    return system, *row, fmean(row)
