"""The baselines of Huang et al.'s Table 2."""

from benchmarks.results.study import Study
from searcher.cli.output import say
from searcher.evaluation.correlation import pearson
from searcher.evaluation.similarity import open_pairs
from searcher.evaluation.validation import scores_of

PUBLISHED = {"cosine:words": "0.42", "cosine": "0.57", "lsa": "0.6", "esa": "0.72", "esa-g": "0.77"}


def run(study: Study) -> None:
    if study.esa is None:
        say("rivals: left as they are, for want of --esa")
        return
    rows = []
    for measure, published in PUBLISHED.items():
        dataset = study.dataset("lee", kb=str(study.esa))
        with (
            open_pairs(dataset, background=measure == "lsa") as (engine, pairs),
            engine.ranker(measure) as ranker,
        ):
            rows.append(
                (f"`{measure}`", published, pearson(scores_of(ranker, pairs), pairs.ratings))
            )
    study.table("rivals", ["Measure", "Published", "Ours"], rows)
