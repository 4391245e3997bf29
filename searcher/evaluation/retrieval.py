"""The evaluation of searches against relevance judgements, scored by ir_measures."""

from ast import literal_eval
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from index.base.arrays import Vector
from index.base.errors import SearcherError
from index.base.progress import tracked
from searcher.evaluation.correlation import defined
from searcher.evaluation.datasets import Dataset, open_documents
from searcher.evaluation.judgements import Topic, read_topics, resolve_topics
from searcher.evaluation.reports import Panel, Plot, Report, Series, corrected_t_test
from searcher.search.engine import Engine
from searcher.search.ranking import Ranker, Request

TOP = 100  # the depth at which BEIR reports MAP and recall
NDCG = "nDCG@10"
RECALL_LEVELS = [tenth / 10 for tenth in range(11)]
CANDIDATES = "candidates"
"""The `measure` of the row that has no reranking."""

Run = Mapping[str, Mapping[str, float]]
"""The score of each document, by query."""


def evaluate_retrieval(
    dataset: Dataset, measures: Sequence[str | None], top: int = TOP, part: str = "test"
) -> Report:
    """Score searches against relevance judgements, before and after reranking.

    Args:
        dataset: Queries and judgements in BEIR's layout, with or without their documents.
        measures: Names or model files to rerank with. None stands for the index's default.
        top: The number of hits to score for each query.
        part: The name of the file in qrels/ to read, if there are several.

    Returns:
        A row for the candidates and one for each measure, with precision-recall curves.

    Raises:
        SearcherError: If the judgements or a measure are unusable, or ir_measures is missing.
    """
    judge([], {}, [])  # a missing extra should be known before the indexing, not after it
    topics = read_topics(dataset, part)
    with open_documents(dataset, [dataset.documents] if dataset.documents else []) as engine:
        return compare_rankings(engine, dataset, topics, measures, top)


def compare_rankings(
    engine: Engine,
    dataset: Dataset,
    topics: list[Topic],
    measures: Sequence[str | None],
    top: int = TOP,
) -> Report:
    """Return a row for the candidates' own order, then one for each measure, tested against it."""
    for name in measures:  # load each now, so that a mistyped name fails before any long run
        with engine.ranker(name):
            pass
    with engine.ranker("cosine") as ranker:
        ranker.require_documents()
        topics = resolve_topics(ranker.snapshot, dataset, topics)

    def run_of(name: str, measure: str | None, request: Request) -> Run:
        found = engine.each(partial(_scores_for, request), topics, measure)
        scores = tracked(found, dataset.progress, f"Searching: {name}", len(topics))
        return {topic.id: scored for topic, scored in zip(topics, scores, strict=True)}

    runs = {CANDIDATES: run_of(CANDIDATES, "cosine", Request(top=top, rerank=False))}
    for measure in measures:
        name = measure or engine.default_name()
        runs[name] = run_of(name, measure, Request(top=top))

    precisions = [f"IPrec@{level}" for level in RECALL_LEVELS]
    metrics = [NDCG, "AP", "SetR", *precisions]
    judged = {name: judge(topics, _cut(run, top), metrics) for name, run in runs.items()}
    rows, curves = [], []
    for name, values in judged.items():
        # Queries are independent, so there is nothing to correct for: it is the plain paired test.
        p = corrected_t_test(values[NDCG], judged[CANDIDATES][NDCG], test_to_train=0)
        row: dict[str, Any] = {"measure": name, "queries": len(topics)}
        for key, metric in ("ndcg_at_10", NDCG), ("map", "AP"), ("recall", "SetR"):
            row[key] = defined(values[metric].mean())
        reach = judge(topics, runs[name], ["SetR"])["SetR"].mean()
        row |= {"candidate_recall": defined(reach), "p": None if name == CANDIDATES else defined(p)}
        rows.append(row)
        curves.append(Series(name, RECALL_LEVELS, [values[level].mean() for level in precisions]))
    panel = Panel(f"The top {top}", "Recall", "Interpolated precision", curves)
    return Report(rows, [Plot("precision-recall", [panel])])


def judge(topics: Sequence[Topic], run: Run, metrics: Sequence[str]) -> dict[str, Vector]:
    """Return each metric for each topic. A query that finds nothing scores 0."""
    try:
        import ir_measures
    except ImportError as error:
        raise SearcherError(
            "evaluating retrieval needs ir_measures",
            "In a clone of searcher, run: pip install '.[evaluate]'",
        ) from error
    names = {}
    for metric in metrics:  # its own `parse_measure` fails from Python 3.14 on
        name, _, cutoff = metric.partition("@")
        measure = getattr(ir_measures, name)
        names[measure @ literal_eval(cutoff) if cutoff else measure] = metric
    places = {topic.id: place for place, topic in enumerate(topics)}
    values: dict[str, Vector] = {metric: np.zeros(len(topics)) for metric in metrics}
    if answered := {query: scores for query, scores in run.items() if scores}:
        qrels = {topic.id: topic.grades for topic in topics}
        for result in ir_measures.iter_calc(list(names), qrels, answered):
            values[names[result.measure]][places[result.query_id]] = result.value
    return values


def _scores_for(
    request: Request, ranker: Ranker, topics: Sequence[Topic]
) -> list[dict[str, float]]:
    """Return the score of every candidate, by id. A topic's own document is left out."""
    texts = [topic.text for topic in topics]
    answers = ranker.answer_texts(texts, partial(ranker.scored, request=request))
    found = []
    for topic, scored in zip(topics, answers, strict=True):
        scores = dict[str, float]()
        if scored:
            ids = (entry.id for entry in ranker.snapshot.entries(scored.doc_ids))
            scores.update(zip(ids, scored.scores.tolist(), strict=True))
        found.append({id: score for id, score in scores.items() if id != topic.own})
    return found


def _cut(run: Run, top: int) -> Run:
    """Return each query's top documents, as `search` would list them."""
    return {
        query: dict(sorted(scores.items(), key=lambda hit: (-hit[1], hit[0]))[:top])
        for query, scores in run.items()
    }
