"""The models of Lee et al.: their Figures 2 to 5."""

from itertools import product

from benchmarks.results.study import Study
from searcher.evaluation.correlation import pearson
from searcher.evaluation.pairs import PairSet
from searcher.evaluation.reports import Panel, Plot, Series
from searcher.evaluation.similarity import open_pairs, scatter
from searcher.evaluation.validation import scores_of
from searcher.search.engine import Engine

REPRESENTATIONS = ["words", "stopped", *(f"{n}-grams" for n in range(3, 11))]
FAMILIES = {
    "binary": ["common", "ratio", "distinctive"],
    "count": ["correlation", "jaccard", "cosine", "overlap"],
}
WEIGHTINGS = [*map(",".join, product(["binary", "log", "tf"], ["entropy", "normal", "idf"]))]
DIMENSIONS = {False: [10, 20, 30, 40, 50], True: [10, 20, 30, 40, 50, 100, 150, 200, 250, 300]}
"""Without and with the background documents."""
PUBLISHED = {"ratio": "about 0.5", "distinctive": "near 0", "cosine": "0.42 (words)"}
RATERS = 0.605


def run(study: Study) -> None:
    rows, panels = [], []
    with open_pairs(study.dataset("lee")) as (engine, pairs):
        for family, models in FAMILIES.items():
            lines = []
            for model in models:
                r = {of: _r(engine, pairs, f"{model}:{of}") for of in REPRESENTATIONS}
                best = max(r, key=r.__getitem__)
                rows.append((model, PUBLISHED.get(model), r["words"], r["stopped"], r[best], best))
                lines.append(Series(model, REPRESENTATIONS, [*r.values()]))
            panel = Panel(f"The {family} models", "", "Pearson's r", lines, RATERS)
            study.plot(Plot(f"lee-{family}", [panel]))
        for model in ("distinctive:8-grams", "common:8-grams"):
            with engine.ranker(model) as ranker:
                panels.append(scatter(model, pairs, scores_of(ranker, pairs)))
    header = ["Model", "Published", "All words", "Stopped", "Best", "With"]
    study.table("lee-models", header, rows)
    study.plot(Plot("lee-scatter", panels, same_scale=False))
    _latent(study)


def _latent(study: Study) -> None:
    rows, panels = [], []
    for background, dimensions in DIMENSIONS.items():
        with open_pairs(study.dataset("lee"), background=background) as (engine, pairs):
            for words in ("words", "stopped"):
                r = {
                    (weighting, size): _r(engine, pairs, f"lsa:{weighting},{size},{words}")
                    for weighting, size in product(WEIGHTINGS, dimensions)
                }
                corpus = f"{350 if background else 50} documents, {words}"
                best = max(r, key=r.__getitem__)
                rows.append((corpus, "about 0.6" if background else None, r[best], *best))
                lines = [Series(w, dimensions, [r[w, d] for d in dimensions]) for w in WEIGHTINGS]
                panels.append(Panel(corpus, "Dimensions", "Pearson's r", lines, RATERS))
    study.table("lee-lsa", ["Corpus", "Published", "Best", "Weighting", "Dimensions"], rows)
    study.plot(Plot("lee-lsa", panels))


def _r(engine: Engine, pairs: PairSet, measure: str) -> float:
    with engine.ranker(measure) as ranker:
        return pearson(scores_of(ranker, pairs), pairs.ratings)
