"""Encodes documents as OpenSearch records. A record depends on no other, only on the profile."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields

import numpy as np

from index.analysis.analysis import GRAMS, Analysis
from index.analysis.pieces import Pieces
from index.analysis.rows import passage_rows
from index.base.arrays import Array, Vector, hash64, largest, reduce_rows, unit_rows
from index.base.files import decode_arrays, encode_arrays
from index.base.ragged import Ragged
from index.retrieval.keywords import keywords_of
from index.retrieval.query_terms import B
from index.store.collection import Entry
from index.store.opensearch.client import Json
from index.text.bags import FIELDS, Bags, Field
from index.text.documents import Document

USUAL_LENGTHS: dict[Field, int] = {"words": 100, "concepts": 20}
"""The mean lengths of a passage for BM25. They are fixed, since each shard's would differ."""
SEARCHED_DIMENSIONS = 48  # Only a vector's largest parts are kept, so that postings can hold it.

_STORED_ONLY = {"type": "object", "enabled": False}
MAPPING = {
    "dynamic": "strict",
    "properties": {
        "key": {"type": "long"},
        "file": {"type": "keyword"},
        "root": {"type": "keyword"},
        "label": {"type": "keyword"},
        "digest": {"type": "long"},
        "entry": _STORED_ONLY,
        "content": _STORED_ONLY,
        "analysis": {"type": "binary"},
        "words": {"type": "rank_features"},
        "concepts": {"type": "rank_features"},
        "directions": {"type": "rank_features"},
        "wording": {"type": "text", "analyzer": "whitespace", "norms": False},
        "keywords": {"type": "keyword", "doc_values": False},
    },
}
ALIGNMENT = 8  # a record has many small arrays, and is never memory-mapped


def encode_records(
    documents: Sequence[tuple[Document, str, str]], analysis: Analysis
) -> Iterator[Json]:
    """Yield the records of documents, each given with its file and the root of its source."""
    for position, (document, file, root) in enumerate(documents):
        own = analysis.take(np.array([position]))
        record: Json = {"key": hash64(document.id), "file": file, "root": root, "directions": {}}
        arrays: dict[str, Array] = {"spans": own.spans, **own.pieces.arrays()}
        arrays["languages"] = own.languages
        for name, bags in own.bags.items():
            arrays |= bags.arrays(name, np.int32 if name in GRAMS else np.int64)
        for field in FIELDS:
            passages = own.bags[field].take(passage_rows(own.offsets))
            record[field] = _normalised_counts(passages, USUAL_LENGTHS[field])
        for space, vectors in own.vectors.items():
            arrays[f"vectors.{space}"] = vectors
            record["directions"] |= vector_features(space, unit_rows(vectors[:1])[0])
        content = asdict(document)
        entry = {name: content.pop(name) for name in ("id", "title", "label", "path")}
        entry |= {"has_pages": bool(document.page_starts), "suggested": document.suggested}
        entry["recognised"] = document.recognised
        yield record | {
            "label": document.label,
            "digest": int(own.digests[0]),
            "entry": entry | {"fingerprint": document.fingerprint, "modified": document.modified},
            "content": {"json": json.dumps(content)},  # as text, which no parser rounds
            "analysis": pack(arrays),
            "wording": " ".join(map(str, own.token_sequence.values.tolist())),
            "keywords": [*keywords_of(document, *own.document_languages), *_descriptor_words(own)],
        }


def decode_document(record: Json) -> Document:
    content = json.loads(record["content"]["json"])
    entry = {name: record["entry"][name] for name in ("id", "title", "label", "path")}
    return Document(**entry, **content | {"page_starts": tuple(content["page_starts"])})


def decode_entry(record: Json) -> Entry:
    defaults = {"has_pages": True, "suggested": False, "recognised": False}  # for earlier formats
    entry = defaults | record["entry"]
    return Entry(*(entry[field.name] for field in fields(Entry)))


def decode_analysis(records: Sequence[Json]) -> Analysis:
    """Return the analysis of one or more records, without their token sequences."""
    parts = []
    for record in records:
        arrays = unpack(record["analysis"])
        parts.append(
            Analysis(
                np.array([0, len(arrays["spans"])]),
                np.array([record["digest"]], np.int64),
                arrays["spans"],
                arrays["languages"],
                {name: Bags.read(arrays, name) for name in (*FIELDS, *GRAMS)},
                {n.removeprefix("vectors."): rows for n, rows in arrays.items() if "vectors." in n},
                Pieces.read(arrays),
                Ragged(np.zeros(2, np.int64), np.empty(0, np.uint32)),
            )
        )
    return Analysis.join(parts)


def vector_features(space: str, vector: Vector) -> dict[str, float]:
    """Return a vector's largest parts, named by dimension and sign: a feature must be positive."""
    chosen = largest(abs(vector), SEARCHED_DIMENSIONS)
    parts = zip(chosen.tolist(), vector[chosen].tolist(), strict=True)
    return {
        f"{space[0]}{'+-'[part < 0]}{dimension}": round(abs(part), 4)
        for dimension, part in parts
        if abs(part) >= 1e-4
    }


def _descriptor_words(document: Analysis) -> list[str]:
    """Return the words that only a name or tag has, which a filter on words must not match."""
    words = document.bags["words"].take(np.array([0]))
    return [str(term) for term in words.terms[words.counts == 0].tolist()]


def _normalised_counts(passages: Bags, usual_length: int) -> dict[str, float]:
    """Return each term's count over BM25's length factor, in the passage where that is greatest."""
    counts = np.maximum(passages.counts, 1)
    lengths = reduce_rows(np.add, counts, passages.offsets)
    values = counts / (1 - B + B * lengths / usual_length)[passages.owners]
    order = values.argsort()
    return dict(
        zip(map(str, passages.terms[order].tolist()), values[order].round(3).tolist(), strict=True)
    )


def pack(arrays: Mapping[str, Array]) -> str:
    pieces, _ = encode_arrays(arrays, alignment=ALIGNMENT)
    return base64.b64encode(b"".join(pieces)).decode()


def unpack(text: str) -> dict[str, Array]:
    return decode_arrays(memoryview(base64.b64decode(text)))[0]
