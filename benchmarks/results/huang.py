"""Huang et al. on Lee's ratings: their Tables 3 and 4, and Figures 5 and 6."""

from functools import cache
from itertools import product

from benchmarks.results.study import Study
from searcher.evaluation.reports import Plot
from searcher.evaluation.similarity import distribution, open_pairs, scatter
from searcher.evaluation.validation import Split, Validation, cross_validate, evidence_of, folds_of

REPEATS = 5
SCHEMES = [*map(",".join, product(["binary", "weighted"], ["strict", "full"]))]
TABLE_3 = {
    "F1": "0.57*",
    "F2": "0.717 / 0.710",
    "F3": "-0.039 / -0.001",
    "F4": "-0.043 / 0.038",
    "F5": "0.374* / 0.045",
    "F6": "0.022 / 0.004",
    "LocalCentralityCombined": "0.155 / 0.174",
    "F7": "0.691* / 0.685",
    "F8": "0.703 / 0.707",
    "F9": "0.327 / 0.320",
    "F10": "0.679* / 0.657",
    "RelativeCentralityCombined": "0.725 / 0.711",
    "CentralityCombined": "0.774 / 0.759",
    "F11": "0.62*",
    "F12": "0.643",
    "MaxRelatednessCombined": "0.688*",
    "F13": "0.176 / 0.137 / 0.176 / 0.137",
    "F14": "0.655 / 0.481 / 0.655 / 0.489",
    "F15": "0.002 / 0.001 / 0.001 / 0.001",
    "F16": "0.664 / 0.608 / 0.674 / 0.665",
    "F17": "0.474 / 0.618 / 0.451 / 0.624",
    "GroupRelatednessCombined": "0.7 / 0.689 / 0.703 / 0.718",
}
"""A star marks a figure whose digits are damaged in our copy of the paper."""
TABLE_4 = {"all-features": "0.808 / 0.799 / 0.805 / 0.801", "reduced": "0.808 / 0.8 / 0.807 / 0.8"}


def run(study: Study) -> None:
    with open_pairs(study.dataset("lee")) as (engine, pairs):

        @cache
        def evidence(name: str, scheme: str):
            with engine.ranker(f"{name}:{scheme}") as ranker:
                return evidence_of(ranker, pairs)

        @cache
        def tested(
            options: str, scheme=SCHEMES[0], repeats=REPEATS, name="huang", split=Split.PAIRS
        ) -> Validation:
            with engine.ranker(f"{name}:{scheme},{options}") as ranker:
                folds = folds_of(pairs, split, repeats=repeats)
                return cross_validate(ranker.measure, evidence(name, scheme), pairs.ratings, folds)

        rows = []
        for feature, published in TABLE_3.items():
            schemes = SCHEMES if published.count("/") == 3 else SCHEMES[::2]
            r = {scheme: tested(feature, scheme, 1).by_fold.mean() for scheme in schemes}
            rows.append((feature, published, *map(r.get, SCHEMES)))
        study.table("huang-features", ["Feature", "Published", *SCHEMES], rows)
        rows = [
            (features, published, *(tested(features, s).by_fold.mean() for s in SCHEMES))
            for features, published in TABLE_4.items()
        ]
        study.table("huang-sets", ["Features", "Published", *SCHEMES], rows)

        rows, svr = [], tested("svr", repeats=1)
        for options in map("".join, product(["svr", "linear", "gaussian"], ["", ",additive"])):
            result = tested(options, repeats=1)
            rows.append((options, result.by_fold.mean(), result.p_against(svr)))
        study.table("huang-regressors", ["Regressor", "r", "p against svr"], rows)

        rows = []
        for name, published in ("huang", "0.808"), ("huang-wordnet", "0.611"):
            by_pair = tested("reduced", name=name).by_fold.mean()
            by_document = tested("reduced", SCHEMES[0], 1, name, Split.DOCUMENTS).pooled
            rows.append((f"`{name}`", published, by_pair, by_document))
        study.table("huang", ["Measure", "Published", "Split by pair", "By document"], rows)
        agreement = scatter("huang, held-out pairs", pairs, tested("reduced").scores[0])
        study.plot(Plot("huang", [*distribution(pairs).panels, agreement], same_scale=False))
