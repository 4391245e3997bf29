"""Each experiment's constants, and the other values to try."""

from benchmarks.constants.variants import Change


def _of(module: str, **values: list[object]) -> list[Change]:
    return [Change(module, name, repr(value)) for name, own in values.items() for value in own]


TRIALS = {
    "candidates": [
        *_of(
            "index.retrieval.fusion",
            TERM_OVERSAMPLING=[1, 4],
            VECTOR_OVERSAMPLING=[2, 10],
            BM25_WEIGHT=[0, 0.15, 0.6],
            PASSAGE_SHARE=[0, 0.5],
            MAX_PASSAGE_SHARE=[0.5, 5],
        ),
        *_of(
            "index.retrieval.query_terms",
            MAX_TERMS=[{"words": 14, "concepts": 4}, {"words": 56, "concepts": 16}],
            FIELD_BOOSTS=[{"words": 1, "concepts": 0}, {"words": 1, "concepts": 1}],
        ),
    ],
    "ranking": [
        *_of(
            "index.analysis.tuning",
            MAX_STEPS=[0, 200],
            TEMPERATURE=[0.15, 0.5],
            LEARNING_RATE=[0.1, 0.4],
            OPENING_SHARE=[0],
            NEIGHBOUR_SHARE=[0],
        ),
        *_of("index.analysis.fit", CENTROIDS=[64, 256]),
        *_of("index.analysis.fit", PRIOR_DOCUMENTS=[10, 1000]),
        *_of(
            "index.analysis.summaries",
            IDF_POWER=[0.5, 1],
            KEY_TERMS=[{"words": 24, "concepts": 8}, {"words": 96, "concepts": 32}],
        ),
        *_of("index.knowledge.subwords", BUCKETS=[2048]),
        *_of("index.text.bags", LEAD_WEIGHT=[0, 3], LEAD_WORDS=[10, 40], BOILERPLATE_WEIGHT=[1]),
        *_of("rerank.learned.evidence", POWERS=[{}], PASSAGE_DISCOUNTS=[[0.0] * 4, [1.0] * 4]),
        *_of("rerank.learned.passages", WORDS_WEIGHT=[0]),
    ],
    "classification": _of("searcher.classification.voting", SHARPNESS=[0, 8], HUB_DISCOUNT=[0, 1]),
    "clustering": [
        *_of("searcher.clustering.graph", MAX_NEIGHBOURS=[10, 30]),
        *_of("searcher.clustering.spectral", STEPS=[12, 48], OUTLIER_SHARE=[0]),
    ],
    "adapting": [
        *_of("rerank.learned.measure", ADAPTING_PRECISION=[1.0, 100.0]),
        *_of("rerank.learned.rated_pairs", STRENGTH=[0, 1]),
    ],
}
