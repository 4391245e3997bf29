"""A document as the cluster holds it. Nothing in it depends on the rest of the collection."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from index.analysis.analysis import Analysis, passage_rows
from index.backends.opensearch.client import Json
from index.backends.opensearch.packing import pack, unpack
from index.base.arrays import Array, Vector, largest, narrowed, offsets_of, reduce_rows, unit_rows
from index.base.hashing import key_of
from index.retrieval.keywords import keywords_of
from index.retrieval.query_terms import B
from index.text.bags import Bags
from index.text.documents import Document
from index.text.fields import FIELDS, Field

USUAL_LENGTHS: dict[Field, int] = {"words": 100, "concepts": 20}
"""Of a passage. BM25 takes these for the mean, which a shard would know only of its own part."""
SEARCHED_DIMENSIONS = 48  # of a vector, the largest; an inverted index can then search it

_KEPT = {"type": "object", "enabled": False}
MAPPING = {
    "dynamic": "strict",
    "properties": {
        "key": {"type": "long"},
        "file": {"type": "keyword"},
        "root": {"type": "keyword"},
        "label": {"type": "keyword"},
        "digest": {"type": "long"},
        "entry": _KEPT,
        "content": _KEPT,
        "analysis": {"type": "binary"},
        "words": {"type": "rank_features"},
        "concepts": {"type": "rank_features"},
        "directions": {"type": "rank_features"},
        "wording": {"type": "text", "analyzer": "whitespace", "norms": False},
        "keywords": {"type": "keyword", "doc_values": False},
    },
}


def records_of(
    documents: Sequence[tuple[Document, str, str]], analysis: Analysis
) -> Iterator[Json]:
    """Each document comes with its file and the root of that file's source."""
    for place, (document, file, root) in enumerate(documents):
        rows = np.arange(*analysis.offsets[place : place + 2])
        arrays: dict[str, Array] = {"spans": analysis.spans[rows]}
        record: Json = {"key": key_of(document.id), "file": file, "root": root}
        passages = passage_rows(np.array([0, len(rows)]))
        for field in FIELDS:
            bags = getattr(analysis, field).take(rows)
            for name in ("sizes", "counts", "firsts"):
                arrays[f"{field}.{name}"] = narrowed(getattr(bags, name))
            arrays[f"{field}.terms"] = bags.terms
            record[field] = _normalised_counts(bags.take(passages), USUAL_LENGTHS[field])
        record["directions"] = {}
        for space, vectors in analysis.vectors.items():
            arrays[f"vectors.{space}"] = vectors[rows]
            record["directions"] |= directions_of(space, unit_rows(vectors[rows[:1]])[0])
        token_sequence = analysis.token_sequence[slice(*analysis.token_offsets[place : place + 2])]
        content = asdict(document)
        entry = {name: content.pop(name) for name in ("id", "title", "label", "path")}
        entry["has_pages"] = bool(document.page_starts)
        yield record | {
            "label": document.label,
            "digest": int(analysis.digests[place]),
            "entry": entry | {"fingerprint": document.fingerprint, "modified": document.modified},
            "content": {"json": json.dumps(content)},  # as text, which no parser rounds
            "analysis": pack(arrays),
            "wording": " ".join(map(str, token_sequence.tolist())),
            "keywords": keywords_of(document),
        }


def document_of(record: Json) -> Document:
    content = json.loads(record["content"]["json"])
    entry = {name: record["entry"][name] for name in ("id", "title", "label", "path")}
    return Document(**entry, **content | {"page_starts": tuple(content["page_starts"])})


def analysis_of(records: Sequence[Json]) -> Analysis:
    """For at least one record. It lacks the wording, which only the cluster reads."""
    parts = [unpack(record["analysis"]) for record in records]
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    words, concepts = (
        Bags(
            offsets_of(joined[f"{field}.sizes"]),
            joined[f"{field}.terms"],
            joined[f"{field}.counts"].astype(np.int32),
            joined[f"{field}.firsts"],
        )
        for field in FIELDS
    )
    return Analysis(
        offsets_of([len(part["spans"]) for part in parts]),
        np.array([record["digest"] for record in records], np.int64),
        joined["spans"],
        words,
        concepts,
        {name[len("vectors.") :]: rows for name, rows in joined.items() if "vectors." in name},
        np.zeros(len(parts) + 1, np.int64),
        np.empty(0, np.uint32),
    )


def directions_of(space: str, vector: Vector) -> dict[str, float]:
    """Its largest parts, named by dimension and sign, since a feature must be positive."""
    chosen = largest(abs(vector), SEARCHED_DIMENSIONS)
    parts = zip(chosen.tolist(), vector[chosen].tolist(), strict=True)
    return {
        f"{space[0]}{'+-'[part < 0]}{dimension}": round(abs(part), 4)
        for dimension, part in parts
        if abs(part) >= 1e-4
    }


def _normalised_counts(passages: Bags, usual_length: int) -> dict[str, float]:
    """Each term's count over BM25's length factor, in the passage where that is greatest."""
    lengths = reduce_rows(np.add, passages.counts, passages.offsets)
    values = passages.counts / (1 - B + B * lengths / usual_length)[passages.owners]
    order = values.argsort()
    return dict(
        zip(map(str, passages.terms[order].tolist()), values[order].round(3).tolist(), strict=True)
    )
