"""The seven modern sets of tickets, technical documents, news, papers and short texts."""

import gzip
import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from math import log2
from pathlib import Path
from statistics import fmean

from searcher import Document
from searcher.evaluation.datasets import Dataset
from searcher.evaluation.judgements import Topic, read_topics

FOLDERS = {
    "eclipse": "bugs-eclipse",
    "seamonkey": "bugs-seamonkey",
    "peps": "links-peps",
    "10kgnad": "news-de-10kgnad",
    "nudging": "screen-nudging",
    "software": "screen-software",
    "stackoverflow": "short-stackoverflow",
}
TOP = 10
MAX_QUERIES = 300  # drawn from a labelled set
EXCLUDED = "excluded"  # papers that a review left out share no topic, so they are not queries


@dataclass(frozen=True)
class ModernSet:
    name: str
    documents: Sequence[Document]
    queries: Sequence[Topic]
    """Each has `text`, `grades` by document id, and `own`, the id of the document that it is."""

    def mean_ndcg(self, rankings: Iterable[Iterable[str]]) -> float:
        """`rankings` has one for each query."""
        return fmean(ndcg(*pair) for pair in zip(self.queries, rankings, strict=True))


def load(data: Path, name: str) -> ModernSet:
    """`data` has a folder for each data set, and `name` is a key of FOLDERS."""
    folder = data / FOLDERS[name]
    with gzip.open(folder / "docs.jsonl.gz", "rt", encoding="utf-8") as lines:
        documents = [
            Document(row["id"], row["text"], title=row["title"] or None, label=row.get("label"))
            for row in map(json.loads, lines)
        ]
    is_judged = (folder / "qrels.tsv").exists()
    queries = read_topics(Dataset(folder)) if is_judged else _sampled(documents)
    return ModernSet(name, documents, queries)


def ndcg(query: Topic, ranking: Iterable[str]) -> float:
    """nDCG@10 of ids in ranked order, less the query's own. The gain is the grade."""
    gains = (query.grades.get(id, 0) for id in ranking if id != query.own)
    return _dcg(gains) / _dcg(sorted(query.grades.values(), reverse=True))


def _dcg(gains: Iterable[int]) -> float:
    return sum(gain / log2(rank + 1) for rank, gain in enumerate(islice(gains, TOP), 1))


def _sampled(documents: Sequence[Document]) -> list[Topic]:
    """Documents as queries, to which the others with the same label are relevant."""
    eligible = [document for document in documents if document.label != EXCLUDED]
    return [
        Topic(
            query.id,
            query.text,
            {
                other.id: 1
                for other in eligible
                if other.label == query.label and other is not query
            },
            own=query.id,
        )
        for query in random.Random(0).sample(eligible, min(MAX_QUERIES, len(eligible)))
    ]
