"""The default measure: agreement with people, retrieval, and an ablation."""

from dataclasses import replace

import numpy as np

from benchmarks.fitting.prior import ranking_prior
from benchmarks.results.study import Study
from rerank.learned.evidence import KINDS
from rerank.learned.measure import PLAIN_WORDS
from rerank.learned.regimes import LENGTHS
from rerank.learned.weights import inputs_of
from searcher.evaluation.judgements import read_topics
from searcher.evaluation.retrieval import compare_rankings
from searcher.evaluation.similarity import Design, evaluate_similarity
from searcher.evaluation.validation import Split
from searcher.search.ranking import Queries, Request

RETRIEVAL = ("cranfield", "csfcube")
TOP = 10


def run(study: Study) -> None:
    rows = []
    for encoder in (False, True):
        lee, sts = (study.dataset(name, encoder=encoder) for name in ("lee", "stsb"))
        row = []
        for found in evaluate_similarity(lee, ["learned"], Design(repeats=5)).rows:
            row.append("{pearson:.3f} ({pearson_low:.2f} to {pearson_high:.2f})".format(**found))
        (found,) = evaluate_similarity(sts, ["learned"], Design([Split.NONE])).rows
        rows.append((_name(encoder), *row, found["pearson"]))
    study.table("learned-people", ["", "Lee, split by pair", "By document", "STS-B test"], rows)
    rows = [_retrieval(study, name, encoder) for name in RETRIEVAL for encoder in (False, True)]
    header = ["Set", "", "Candidates", "Reranked", "p", "Share of the exhaustive top 10"]
    study.table("learned-retrieval", header, rows)
    study.table("learned-ablation", ["Without", "Development nDCG@10", "Lee r"], _ablation(study))


def _name(encoder: bool) -> str:
    return "`--encoder`" if encoder else "Default"


def _retrieval(study: Study, name: str, encoder: bool) -> tuple:
    dataset, shares = study.dataset(name), []
    topics = read_topics(dataset)
    with study.index(name, encoder=encoder) as engine:
        before, after = compare_rankings(engine, dataset, topics, ["learned"], TOP).rows
        with engine.ranker("learned") as ranker:
            doc_ids, texts = ranker.snapshot.doc_ids(), [topic.text for topic in topics]
            every = ranker.measure.score(
                ranker.snapshot.analyse(texts), ranker.snapshot.batch(doc_ids)
            )
            for text, scores in zip(texts, every, strict=True):
                found = ranker.scored(Queries(ranker.analyse_query(text)), Request(top=TOP))[
                    0
                ].doc_ids
                shares.append(np.isin(doc_ids[np.argsort(-scores)[:TOP]], found).mean())
    figures = before["ndcg_at_10"], after["ndcg_at_10"], after["p"], float(np.mean(shares))
    return name, _name(encoder), *figures


def _ablation(study: Study) -> list[tuple]:
    """The prior alone, so that Lee's ratings are unseen."""
    examples = study.examples()
    tasks, rows = examples.rankings(), []
    lee = next(each for each in examples.ratings() if (each.name, each.size) == ("lee", 50))
    for dropped in [None, *(kind for kind in KINDS if kind != "encoder")]:
        kept = np.array([kind != dropped for kind in (*KINDS, *LENGTHS)])
        own = [replace(task, evidence=task.evidence * kept) for task in tasks]
        weights = ranking_prior(own).weights
        ndcg = np.average([task.ndcg(weights) for task in own], weights=[t.weight for t in own])
        scores = inputs_of(lee.kinds * kept[: len(KINDS)], lee.lengths, lee.size) @ weights
        r = np.corrcoef(scores, lee.ratings)[0, 1]
        rows.append((PLAIN_WORDS.get(dropped, "nothing"), f"{ndcg:.4f}", r))
    return rows
